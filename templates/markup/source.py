"""What Markdown and LaTeX have in common: braces, code, the holes for values, and refusals."""

import re
from dataclasses import dataclass
from typing import Literal

from perceptutor.problems.engine.posing import BadSetting
from perceptutor.problems.question.texts import PLACEHOLDER

DEEPEST = 40  # of braces and environments
# A {{formula}}, and later its value, stands between two characters that no text has.
OPEN, CLOSE = "\ue000", "\ue001"
HOLE = f"{OPEN}[^{CLOSE}]*{CLOSE}"
SHIFT = 0xF0000  # to private characters, which mean nothing to Markdown or LaTeX
RESERVED = re.compile(f"[\0-\b\v-\x1f{OPEN}{CLOSE}\U000f0000-\U0010ffff]")

FENCE = r"^[ \t>]*(?P<bars>```+|~~~+)[^`\n]*\n(?s:.*?)(?:^[ \t>]*(?P=bars)[`~]*[ \t]*$|\Z)"
VERBATIM = r"\\begin\{(?P<listing>verbatim|lstlisting|minted)\}(?s:.*?)(?:\\end\{(?P=listing)\}|\Z)"
QUOTED = (
    r"``[^`]{1,400}?(?:''|(?<!\\)\")(?!`)|`\w[^`'\n]{0,80}(?<=[\w.])'(?=[\s,.;:)])(?![^`\n]*\S`)"
)
SPAN = r"(?<!`)(?P<ticks>`{1,9})(?!`)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)(?P=ticks)(?!`)"
VERB = r"\\(?:verb|lstinline)(?P<edge>[^\w\s{\[]).*?(?P=edge)"
COMMENT = r"^[ \t]*%.*\n?"
NOTE = r"<!--(?s:.*?)(?:-->|\Z)|\\iffalse\b(?s:(?!\\(?:else|if\w+)\b).)*?\\fi\b"
MAY_BE_A_COMMENT = r"this % could be a comment. Write \%, or give the comment its own line."
# After a number, a per cent sign is not taken for a comment.
REST_OF_LINE = rf"(?<![\\\d{CLOSE}$])(?<![\d{CLOSE}] )%.*(?:\n[ \t]*(?=\S))?"


@dataclass(frozen=True)
class Hole:
    """A piece of a text that is set for each student."""

    kind: Literal["words", "inline", "display", "code", "listing", "picture", "fault"]
    text: str  # as it was written
    about: str = ""  # a picture's description, or what is wrong
    quote: str = ""  # where it is wrong


class Unsettable(BadSetting):
    """`quote` is how the faulty place begins, by which its line is found."""

    def __init__(self, complaint: str, quote: str) -> None:
        super().__init__("text", revealed(complaint), revealed(quote).strip().split("\n")[0][:40])


def hidden(text: str) -> str:
    def hide(found: re.Match[str]) -> str:
        return OPEN + "".join(chr(SHIFT + min(ord(c), 0xFFFD)) for c in found[1]) + CLOSE

    return PLACEHOLDER.sub(hide, text)


def revealed(text: str) -> str:
    text = re.sub("[\U000f0000-\U000fffff]", lambda found: chr(ord(found[0]) - SHIFT), text)
    return text.replace(OPEN, "{{").replace(CLOSE, "}}")


_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(rf"\s*(\\[A-Za-z]+|\\.|{HOLE}|[^\s}}])")
_OPTION = re.compile(r"[ \t]*\[((?:[^\[\]{}]|\{[^{}]*\}|\[[^\[\]]*\]){0,300})\]")


def argument(text: str, at: int) -> tuple[str, int]:
    """What is in the braces here, or else one letter or command; and where it ends."""
    first = _TOKEN.match(text, at)
    if not first:
        command = text[max(text.rfind("\\", 0, at), 0) : at]
        raise Unsettable(f"{command[:40]} lacks an argument. Give it one, in braces.", command)
    if first[1] != "{":
        return first[1], first.end()
    depth = 0
    for brace in _BRACE.finditer(text, first.start(1)):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return text[first.end() : brace.start()], brace.end()
    rest = text[first.start(1) :]
    raise Unsettable(f"the brace in {rest[:30]} is never closed. Add a }}.", rest)


def option(text: str, at: int) -> tuple[str | None, int]:
    """What is in square brackets here, if there are any."""
    found = _OPTION.match(text, at)
    return (found[1], found.end()) if found else (None, at)


def environment(text: str, at: int, name: str) -> tuple[str, int]:
    """The body of the environment that has just begun, and where it ends."""
    depth, begin = 1, f"\\begin{{{name}}}"
    for edge in re.compile(rf"\\(begin|end) *\{{{re.escape(name)}\}}").finditer(text, at):
        depth += 1 if edge[1] == "begin" else -1
        if not depth:
            return text[at : edge.start()], edge.end()
    raise Unsettable(f"{begin} never ends. Add \\end{{{name}}}.", begin)


def split(text: str, at: str) -> list[str]:
    """At this pattern, wherever it is outside braces and inner environments."""
    pieces, start, depth = [], 0, 0
    for found in re.finditer(rf"(?P<cut>{at})|\\(?:begin|end)\b|\\.|[{{}}]", text):
        depth += {"{": 1, r"\begin": 1, "}": -1, r"\end": -1}.get(found[0], 0)
        if found["cut"] and not depth:
            pieces.append(text[start : found.start()])
            start = found.end()
    return [*pieces, text[start:]]


ROW_END = r"\\\\\*?(?:\s*\[\s*-?[\d.]+\s*(?:pt|em|ex|mm|cm|in)\s*\])?|\\(?:cr|tabularnewline)\b"


def without_notes(text: str) -> str:
    """Markdown and LaTeX, less all that could be a comment in either. Code stays whole."""
    notes = rf"{NOTE}|\\begin\{{comment\}}(?s:.*?)(?:\\end\{{comment\}}|\Z)"
    pattern = rf"{COMMENT}|(?P<kept>{SPAN}|%(?=[)\]]|[.,;:?]?$))|{notes}|{REST_OF_LINE}"
    return re.sub(pattern, lambda found: found["kept"] or "", text, flags=re.M).strip()


def without_comments(latex: str) -> str:
    return re.sub(REST_OF_LINE, "", latex)
