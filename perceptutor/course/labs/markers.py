"""Reads otter's and nbgrader's markers. What they mean is guessed nowhere: a slip is refused."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from perceptutor.errors import BadInput

SOLUTION, PROMPT = "SOLUTION", "PROMPT"
WORDS = r"(BEGIN|END)[ _]+(?:YOUR )?(SOLUTION|HIDDEN[ _]TEST|MARK[ _]SCHEME|PROMPT)S?\b(.*)"
IN_CODE = re.compile(rf"""\s*(?:["']{{3}};?\s*)?#[#\s=*-]*{WORDS}""", re.I)
IN_TEXT = re.compile(rf"\s*(?:<!--|[#=*_%-])*[#\s=*-]*{WORDS}", re.I)
ONE_LINE = re.compile(r"\s*[^\s#].*#+\s*SOLUTION\b(.*)")
# Only beside other markers, since `x = solve(A, b)  # solution` may well be a plain comment.
ONE_LINE_IN_ANY_CASE = re.compile(r"\s*[^\s#].*#+\s*solution((?: no prompt)?)\s*$", re.I)
# What other courses write round a gap. These comments stay, and make no script a marked one.
STARTS = re.compile(r"\s*#.*\b((START|BEGIN)( OF)? (YOUR )?CODE|CODE (STARTS|BEGINS))\b", re.I)
ENDS = re.compile(r"\s*#.*\b(END( OF)? (YOUR )?CODE|CODE ENDS)\b", re.I)
SKELETON = re.compile(r"\s*(#.*|pass|raise NotImplementedError.*|(.*[= ])?(None|\.\.\.)\s*(#.*)?)?")
SLIP = re.compile(
    r"#[#\s=*-]*(?:(?i:(?:BEG\w*|START|END|STOP)[ _]*(?:OF )?(?:SOL[NU]|HID+EN)\w*"
    r"|SOLUTION[ _](?:BEGIN|START|END)S?\b)|SOL[UT]\w*\b)"
)


@dataclass(frozen=True)
class Region:
    sort: str
    first: int  # the markers' own lines, from 1; a single marked line is both
    last: int
    has_prompt: bool = True  # students are shown where it was


def has_markers(text: str) -> bool:
    return any(IN_CODE.match(line) or ONE_LINE.match(line) for line in text.split("\n"))


def unmarked(text: str) -> str:
    lines = (line for line in text.split("\n") if not IN_CODE.match(line) or '"""' in line)
    return "\n".join(re.sub(r"\s*#+\s*SOLUTION\b.*", "", line) for line in lines)


def regions(text: str, where: str, is_code: bool = True) -> Iterator[Region]:
    """`where` names the file, or the cell."""
    opened: tuple[str, int, str] | None = None
    for number, line in enumerate(text.split("\n"), 1):
        at = f"{where}, line {number}"
        if marker := (IN_CODE if is_code else IN_TEXT).match(line):
            sort = marker[2].upper().replace("_", " ").replace("TEST", "TESTS")
            if marker[1].upper() == "BEGIN" and not opened:
                opened = sort, number, marker[3]
            elif not opened:
                raise BadInput(f"{at}: END {sort} ends nothing. Put BEGIN {sort} above it.")
            elif marker[1].upper() == "END" and sort == opened[0]:
                yield Region(sort, opened[1], number, "NO PROMPT" not in opened[2].upper())
                opened = None
            else:
                raise _never_ends(where, *opened[:2])
        elif opened or not is_code:
            continue
        elif single := ONE_LINE.match(line) or ONE_LINE_IN_ANY_CASE.match(line):
            yield Region(SOLUTION, number, number, "NO PROMPT" not in single[1].upper())
        elif SLIP.search(line):
            raise BadInput(
                f"{at}: this looks like a marker, but is none. Put # BEGIN SOLUTION and "
                "# END SOLUTION on lines of their own, or # SOLUTION after a line of code. If it "
                "is only a comment, reword it."
            )
    if opened:
        raise _never_ends(where, *opened[:2])


def asked_for(text: str) -> Iterator[range]:
    """The lines between such comments, if they hold an answer and no marker of their own."""
    lines, first = text.split("\n"), 0
    for number, line in enumerate(lines, 1):
        if STARTS.match(line):
            first = number + 1
        elif ENDS.match(line) and first:
            inside = lines[first - 1 : number - 1]
            if not (has_markers("\n".join(inside)) or all(map(SKELETON.fullmatch, inside))):
                yield range(first, number)
            first = 0


def _never_ends(where: str, sort: str, line: int) -> BadInput:
    return BadInput(f"{where}, line {line}: BEGIN {sort} never ends. Put END {sort} below it.")
