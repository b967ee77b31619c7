"""Cuts the marked lines out of a script, or out of one cell of a notebook."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from perceptutor.course.labs.markers import PROMPT, SOLUTION, Region, asked_for, regions, unmarked
from perceptutor.errors import BadInput
from perceptutor.grader.python.mending import UNPARSABLE
from perceptutor.grader.python.statements import without_magics
from perceptutor.problems.lab import UNWRITTEN

ASK = "# write your code here"
OTTERS_SEED = re.compile(r"#\s*SEED\s*$")


@dataclass(frozen=True)
class Cut:
    starter: str
    solved: str  # with the gaps filled
    filled: str  # the same, but every line has the number that it has in the instructor's file
    lines: frozenset[int] = frozenset()  # of code, in the gaps


@dataclass(frozen=True)
class Gap:
    first: int
    last: int
    fillers: tuple[str, ...]  # what may stand in its place, the best first


def cut(text: str, where: str, private: Collection[int] = (), unasked: Collection[int] = ()) -> Cut:
    """The `private` lines are left out of every version. Gaps on `unasked` lines stay unsolved."""
    lines, tree, found = text.split("\n"), parsed(text), list(regions(text, where))
    secret, only_solved = set(private), set()
    gaps: list[Gap] = []
    for region in found:
        span = range(region.first, region.last + 1)
        if region.sort == PROMPT:  # otter's: text in a string, which students get as code
            only_solved |= {region.first, region.last}
        elif region.sort != SOLUTION:
            secret |= {*span}
        elif region.first < region.last:
            gaps.append(_between_markers(region, lines, tree))
        else:
            gap = _round_a_line(region, lines, tree)
            gaps = [one for one in gaps if not gap.first <= one.first <= gap.last]
            gaps += [] if gaps and gaps[-1].last >= gap.last else [gap]
    for span in asked_for(text):
        if not any(gap.first <= span.start <= gap.last for gap in gaps):
            gaps.append(_between_markers(Region(SOLUTION, span[0], span[-1]), lines, tree))
    gaps = [gap for gap in gaps if not secret >= {*range(gap.first, gap.last + 1)}]
    only_solved |= {n for n, line in enumerate(lines, 1) if OTTERS_SEED.search(line)}
    numbers = range(1, len(lines) + 1)
    cut_out = {n for gap in gaps for n in range(gap.first, gap.last + 1)}
    later = [gap for gap in gaps if any(n in unasked for n in range(gap.first, gap.last + 1))]
    return Cut(
        starter=_starter(lines, gaps, secret | only_solved, where, must_parse=bool(tree)),
        solved=unmarked(_starter(lines, later, secret, where, must_parse=bool(tree and later))),
        filled="\n".join("" if n in secret else lines[n - 1] for n in numbers),
        lines=frozenset(n for n in cut_out if _is_code(lines[n - 1])),
    )


def parsed(text: str) -> ast.Module | None:
    for version in text, without_magics(text):
        try:
            return ast.parse(version)
        except UNPARSABLE:
            continue
    return None


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _between_markers(region: Region, lines: Sequence[str], tree: ast.Module | None) -> Gap:
    code = [n for n in range(region.first, region.last + 1) if _is_code(lines[n - 1])]
    start = lines[(code[0] if code else region.first) - 1]
    indent = start[: len(start) - len(start.lstrip())]
    fillers = [indent + _filler(code[0], tree, region.first)] if code and tree else []
    fillers.append(indent + ASK)  # between brackets, no statement can stand
    return Gap(region.first, region.last, (*fillers,) if region.has_prompt else ("", *fillers))


def _round_a_line(region: Region, lines: Sequence[str], tree: ast.Module | None) -> Gap:
    """The whole statement goes, even if only one of its lines is marked."""
    statements = [node for node in ast.walk(tree or ast.Pass()) if isinstance(node, ast.stmt)]
    round_it = [s for s in statements if tree and _start(s) <= region.first <= (s.end_lineno or 0)]
    if not round_it:
        return Gap(region.first, region.last, (ASK,))
    node = max(round_it, key=lambda s: (_start(s), s.col_offset))
    first, last = _start(node), node.end_lineno or region.last
    before = lines[first - 1].encode()[: node.col_offset].decode()
    filler = _filler(first, tree, first + bool(before.strip()))
    if isinstance(node, ast.Assign):
        filler = f"{' = '.join(map(ast.unparse, node.targets))} = ...  # replace the dots"
    fillers = (before + filler,)
    return Gap(first, last, fillers if region.has_prompt else (before.rstrip(), *fillers))


def _start(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])


def _filler(line: int, tree: ast.Module | None, cut_from: int) -> str:
    """Outside a function nothing may be raised, or the starter would not load."""
    functions = [n for n in ast.walk(tree or ast.Pass()) if isinstance(n, ast.FunctionDef)]
    is_inside = any(f.lineno < cut_from and line <= (f.end_lineno or 0) for f in functions)
    return UNWRITTEN if is_inside else f"...  {ASK}"


def _starter(
    lines: Sequence[str], gaps: Sequence[Gap], left_out: set[int], where: str, must_parse: bool
) -> str:
    def with_gaps(fillers: Mapping[Gap, str]) -> str:
        starts = {gap.first: filler for gap, filler in fillers.items()}
        gone = left_out.union(*(range(gap.first, gap.last + 1) for gap in fillers))
        kept: list[str] = []
        for number, line in enumerate(lines, 1):
            if starts.get(number) and kept[-1:] != [starts[number]]:
                kept.append(starts[number])
            elif number not in gone:
                kept.append(line)
        return _joined(kept)

    fillers = {gap: gap.fillers[0] for gap in gaps}
    if not must_parse or parsed(with_gaps(fillers)):
        return with_gaps(fillers)
    fillers = {}
    for gap in gaps:
        fitting = [one for one in gap.fillers if parsed(with_gaps(fillers | {gap: one}))]
        if not fitting:
            raise BadInput(
                f"{where}, line {gap.first}: without this gap's lines, the rest is not Python. "
                "Move its markers so that they enclose whole statements."
            )
        fillers[gap] = fitting[0]
    return with_gaps(fillers)


def _joined(lines: Iterable[str]) -> str:
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).strip("\n")
