r"""\newcommand and its like, and the numbers of labelled equations."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from perceptutor.problems.kind import Problem
from perceptutor.templates.markup import source
from perceptutor.templates.markup.source import DEEPEST, Unsettable, argument, hidden, option

LONGEST = 500_000  # characters that a text's commands may expand to, all told
UNTOUCHED = "|".join([source.FENCE, source.VERBATIM, source.VERB, source.COMMENT, source.SPAN])
COMMAND = re.compile(
    rf"(?P<quote>``(?=[^`]{{1,400}}''))|{UNTOUCHED}|\\(?P<name>[A-Za-z]+)|\\.", re.M
)
DEFINERS = {
    "newcommand", "renewcommand", "providecommand", "def", "DeclareMathOperator",
    "DeclarePairedDelimiter", "let",
}  # fmt: skip
EQUATION = re.compile(
    r"(?s)\\begin\{(equation|align|gather|multline|eqnarray)(\*?)\}(.*?)(?:\\end\{\1\2\}|\Z)"
)
LABEL = re.compile(r"\\label\{([^{}]*)\}")
TAG = re.compile(r"\\tag\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")


@dataclass(frozen=True)
class Macro:
    name: str
    body: str
    arguments: int = 0
    default: str | None = None  # of the first, which is then optional
    is_copy: bool = False  # by \let, which keeps the meaning that a command had then


def _defined(text: str, definer: str, at: int) -> tuple[Macro, int]:
    is_starred = text.startswith("*", at)
    name, at = argument(text, at + is_starred)
    name = name.strip().removeprefix("\\")
    if definer == "DeclareMathOperator":
        words, at = argument(text, at)
        return Macro(name, rf"\operatorname{'*' * is_starred}{{{words}}}"), at
    if definer == "let":
        meaning, at = argument(text, at + text.startswith("=", at))
        return Macro(name, meaning, is_copy=True), at
    if definer == "DeclarePairedDelimiter":
        left, at = argument(text, at)
        right, at = argument(text, at)
        return Macro(name, rf"\left{left} #1 \right{right} ", 1), at
    count, at = option(text, at)
    default, at = option(text, at)
    while definer == "def" and re.match(r"#\d", text[at : at + 2]):
        count, at = text[at + 1], at + 2
    body, at = argument(text, at)
    if not re.fullmatch(r"\s*[0-9]?\s*", count or ""):
        raise Unsettable(f"\\{name} must take from 0 to 9 arguments. Correct that.", f"[{count}]")
    return Macro(name, hidden(body), int((count or "").strip() or 0), default), at


def _definitions(text: str) -> Iterator[tuple[Macro, int, int]]:
    """Each with its start and end."""
    at = 0
    while found := COMMAND.search(text, at):
        at = found.end()
        if found["name"] in DEFINERS:
            macro, at = _defined(text, found["name"], at)
            yield macro, found.start(), at


def definitions_in(text: str) -> str:
    return "".join(f"{text[start:end]}\n" for _, start, end in _definitions(text))


@lru_cache(maxsize=256)
def _known(shared: tuple[str, ...]) -> tuple[dict[str, Macro], dict[str, int | str]]:
    macros: dict[str, Macro] = {}
    for macro in (macro for text in shared for macro, _, _ in _definitions(text)):
        macros[macro.name] = macros.get(macro.body[1:], macro) if macro.is_copy else macro
    return macros, _labels(shared)


def _labels(texts: tuple[str, ...]) -> dict[str, int | str]:
    """Each one's number, or the tag that its author gave to its row."""
    taken = {tag for text in texts for tag in TAG.findall(text)}
    free = (number for number in itertools.count(1) if str(number) not in taken)
    labels: dict[str, int | str] = {}
    for kind, star, body in (found for text in texts for found in EQUATION.findall(text)):
        is_one = kind in ("equation", "multline")
        for row in [body] if is_one else source.split(body, source.ROW_END):
            tag = TAG.search(hidden(row))
            for label in LABEL.findall(row):
                if label not in labels and (tag or not star):
                    labels[label] = tag[1] if tag else next(free)
    return labels


def shared_texts(problem: Problem, opening: str = "") -> tuple[str, ...]:
    """Those that may define commands for any text of this problem."""
    kind = problem.kind
    return kind.question.macros if kind.question else "", opening, kind.text, *kind.more_texts


@lru_cache(maxsize=1024)
def public_part(text: str, shared: tuple[str, ...]) -> str:
    """Its source, without what a comment or a command keeps off the page."""
    with suppress(Unsettable):  # a sheet from 0.2.0 prints it as it was typed
        text = expanded(text, shared)
    return source.revealed(source.without_notes(text))


def expanded(text: str, shared: tuple[str, ...]) -> str:
    """With its {{ }} hidden, and its commands replaced. The `shared` texts may define those too."""
    macros, numbers = _known((*shared, text))
    kept, at = [], 0
    for _, start, end in _definitions(text):
        kept.append(text[at:start])
        at = end
    text = _replaced(hidden("".join([*kept, text[at:]])), macros, [LONGEST], 0)

    def numbered(found: re.Match[str]) -> str:
        if found[2] not in numbers:
            return found[0]
        if isinstance(number := numbers[found[2]], str):
            return {"eqref": rf"\text{{({number})}}", "ref": rf"\text{{{number}}}"}.get(
                found[1], ""
            )
        return {"label": r"\tag{%d}", "eqref": "(%d)", "ref": "%d"}[found[1]] % number

    return re.sub(r"\\(label|eqref|ref)\{([^{}]*)\}", numbered, text)


def _replaced(text: str, macros: dict[str, Macro], room: list[int], depth: int) -> str:
    pieces, copied, at = [], 0, 0
    while found := COMMAND.search(text, at):
        at = found.end()
        if not (macro := macros.get(found["name"])):
            continue
        given = []
        if macro.arguments and text.startswith("*", at):
            at += 1
        if macro.default is not None:
            first, at = option(text, at)
            given.append(macro.default if first is None else first)
        while len(given) < macro.arguments:
            one, at = argument(text, at)
            given.append(one)
        body = _filled(macro.body, given)
        room[0] -= len(body) + 10
        if room[0] < 0 or depth > DEEPEST:
            said = f"{found[0]} is defined by itself, or grows too long. Simplify it."
            raise Unsettable(said, found[0])
        body = body if macro.is_copy else _replaced(body, macros, room, depth + 1)
        before = text[copied : found.start()]
        # As authors mean it, x^\T raises all of \T, and \hat\vx puts a hat on all of \vx.
        if re.search(r"([_^]|\\(hat|bar|tilde|vec|dot)) *$", before[-12:]):
            body = f"{{{body}}}"
        pieces += [_ended(before), _ended(body)]
        copied = at
    return "".join([*pieces, text[copied:]])


def _filled(body: str, given: list[str]) -> str:
    pieces = re.split(r"(?<!\\)#([1-9])", body)
    pieces[1::2] = ["".join(given[int(n) - 1 : int(n)]) for n in pieces[1::2]]
    return "".join([*map(_ended, pieces[:-1]), pieces[-1]])


def _ended(latex: str) -> str:
    """So that letters which follow do not lengthen its last command."""
    return f"{latex} " if re.search(r"\\[A-Za-z]+\Z", latex[-40:]) else latex
