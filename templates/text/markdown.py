"""Our own HTML as a notebook's Markdown. An answer box becomes its name; figures are left out."""

import re
import textwrap
from functools import lru_cache
from itertools import count

from perceptutor.templates.text.latex import latex
from perceptutor.templates.text.plain import UNSEEN, Node, Writer

MATHS = re.compile(r"<math\b.*?</math>", re.DOTALL)
UNSHOWN = re.compile(r"<svg\b.*?</svg>|<select\b.*?</select>|<input\b[^>]*>", re.DOTALL)
# Entities, because Jupyter and Colab disagree about backslashes. The spans hide from MathJax.
AS_TEXT = str.maketrans(
    {sign: f"&#{ord(sign)};" for sign in "`*_[]<>#|~&"}
    | {sign: f"<span>&#{ord(sign)};</span>" for sign in "$\\"}
)
EMPHASIS = {"strong": "**", "em": "*"}


def markdown(html: str) -> str:
    # With its formulas set aside, a question is the same for most of the class.
    html, numbers = UNSHOWN.sub("", html), count()
    formulas = MATHS.findall(html)
    words = _words(MATHS.sub(lambda _: f"<tex>{next(numbers)}</tex>", html))
    return re.sub(r"<tex>(\d+)</tex>", lambda place: _formula(formulas[int(place[1])]), words)


@lru_cache(maxsize=256)
def _words(html: str) -> str:
    return re.sub(r"(`\d+\.\w+`) \1", r"\1", _Markdown().write(html))  # a box, then its label


def _formula(mathml: str) -> str:
    fence = "$$" if mathml.startswith('<math display="block"') else "$"
    return f"{fence}{formula}{fence}" if (formula := latex(mathml)) else ""


class _Markdown(Writer):
    def inline(self, node: Node | str) -> str:
        if isinstance(node, str):
            return node.translate(AS_TEXT)
        if node.tag in UNSEEN:
            return ""
        if node.tag == "tex":
            return f"<tex>{node.text}</tex>"
        if name := node.attributes.get("data-field"):
            return f"`{name}`"
        if node.tag == "code" and not re.search("[`<|$]", node.text):
            return f"`{node.text}`"
        words = " " if node.tag == "br" else "".join(map(self.inline, node.children))
        if "points" in node.classes:
            return f"({words})" if words else ""
        if node.tag in EMPHASIS and words.strip():
            return f"{EMPHASIS[node.tag]}{words.strip()}{EMPHASIS[node.tag]}"
        return f"{words}; " if "asked" in node.classes else words

    def paragraph(self, words: str) -> str:
        """Text that begins like an item of a list is still a paragraph."""
        return re.sub(r"^(\d*)([-+.)])(?= |-|$)", lambda m: f"{m[1]}&#{ord(m[2])};", words)

    def heading(self, text: str, level: int) -> str:
        return f"{'#' * level} {text}"

    def working(self, lines: list[str]) -> str:
        return "\n\n".join(lines)

    def items(self, items: list[str], ordered: bool) -> str:
        if ordered:  # the text refers to them by letter, which Markdown's lists cannot show
            return "\n\n".join(f"**({chr(97 + i)})** {item}" for i, item in enumerate(items))
        return "\n".join(f"- {textwrap.indent(item, '  ').lstrip()}" for item in items)

    def table(self, rows: list[list[str]], headed: bool) -> str:
        columns = max(map(len, rows))
        head, *body = rows if headed else [[], *rows]
        padded = (row + [""] * (columns - len(row)) for row in [head, [":-:"] * columns, *body])
        return "\n".join(f"| {' | '.join(row)} |" for row in padded)
