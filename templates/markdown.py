"""Our own HTML as a notebook's Markdown. An answer box becomes its name; figures are left out."""

import re
import textwrap
from html import escape

from perceptutor.templates.latex import latex
from perceptutor.templates.plain import UNSEEN, Node, Writer

MATHS = re.compile(r"<math\b.*?</math>", re.DOTALL)
# Parsing these would take longer than all the rest.
UNSHOWN = re.compile(r"<svg\b.*?</svg>|<select\b.*?</select>|<input\b[^>]*>", re.DOTALL)
# Entities, because Jupyter and Colab disagree about backslashes. The spans hide from MathJax.
AS_TEXT = str.maketrans(
    {sign: f"&#{ord(sign)};" for sign in "`*_[]<>#|~&"}
    | {sign: f"<span>&#{ord(sign)};</span>" for sign in "$\\"}
)
EMPHASIS = {"strong": "**", "em": "*"}


def markdown(html: str) -> str:
    html = MATHS.sub(_formula, UNSHOWN.sub("", html))
    return re.sub(r"(`\d+\.\w+`) \1", r"\1", _Markdown().write(html))  # a box, then its label


def _formula(mathml: re.Match[str]) -> str:
    fence = "$$" if mathml[0].startswith('<math display="block"') else "$"
    formula = latex(mathml[0])
    return f"<tex>{fence}{escape(formula)}{fence}</tex>" if formula else ""


class _Markdown(Writer):
    def inline(self, node: Node | str) -> str:
        if isinstance(node, str):
            return node.translate(AS_TEXT)
        if node.tag in UNSEEN:
            return ""
        if node.tag == "tex":
            return node.text
        if name := node.attributes.get("data-field"):
            return f"`{name}`"
        if node.tag == "code" and "`" not in node.text:
            return f"`{node.text}`"
        words = " " if node.tag == "br" else "".join(map(self.inline, node.children))
        if node.tag in EMPHASIS and words.strip():
            return f"{EMPHASIS[node.tag]}{words.strip()}{EMPHASIS[node.tag]}"
        return words + "; " * ("asked" in node.classes)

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
