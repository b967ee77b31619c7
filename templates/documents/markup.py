"""An instructor's Markdown as Typst. Whatever is not Markdown or mathematics stays text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import sympy
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from perceptutor.solutions.exact import Value, exact, shape
from perceptutor.solutions.notation import show
from perceptutor.templates.documents.maths import Typst, string
from perceptutor.templates.documents.tex import from_latex

PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}")
TALLEST = 4  # entries of a vector that is set as a column
WRAPPED = {"strong": "strong", "em": "emph", "s": "strike"}
# Code is matched first, so that brackets in it stay as they are.
BRACKETED = re.compile(r"(?s)(`+).*?\1|(?<!\\)\\\((.{1,4000}?)\\\)|(?<!\\)\\\[(.{1,4000}?)\\\]")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # Without digits next to its dollars, "$5 or $6" is money.
    dollars = {"allow_digits": False, "double_inline": True, "allow_labels": False}
    return parser.use(dollarmath_plugin, **dollars).use(amsmath_plugin)


@lru_cache(maxsize=1024)
def _tree(text: str) -> Node:
    def with_dollars(found: re.Match[str]) -> str:
        return f"${found[2]}$" if found[2] else f"$${found[3]}$$" if found[3] else found[0]

    return Node(_parser().parse(BRACKETED.sub(with_dollars, text)))


def latex(value: Value) -> str:
    if isinstance(value, list):
        if len(shape(value) or ()) == 1 and len(value) > TALLEST:
            return rf"\left({', '.join(map(latex, value))}\right)"
        rows = value if len(shape(value) or ()) == 2 else [[x] for x in value]
        cells = r" \\ ".join(" & ".join(map(latex, row)) for row in rows)
        return rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"
    if isinstance(value, str | bool):
        return rf"\text{{{re.sub(r'[{}$]', '', str(value))}}}".replace("\\\\", "")
    text = show(value)
    return text if re.fullmatch(r"[-\d.]+", text) else str(sympy.latex(exact(value)))


@dataclass(frozen=True)
class Markup:
    values: Mapping[str, Value]  # for {{name}}
    picture: Callable[[str, str], str]  # Typst code for a file, given its description

    def typst(self, text: str) -> Typst:
        return Typst(self._children(_tree(text), "\n\n"))

    def _children(self, node: Node, between: str = "") -> str:
        return between.join(map(self._node, node.children))

    def _node(self, node: Node) -> str:
        match node.type:
            case "text":
                return self._words(node.content)
            case "softbreak":
                return " "
            case "hardbreak":
                return "#linebreak();"
            case "code_inline":
                return f"#raw({string(self._code(node.content))});"
            case "fence" | "code_block":
                return f"#raw({string(self._code(node.content).rstrip())}, block: true);"
            case "math_inline":
                return f"${self._maths(node.content)}$"
            case "math_block" | "math_inline_double" | "amsmath":
                return f"$ {self._maths(node.content)} $"
            case "image":
                file = _parser().normalizeLinkText(str(node.attrs["src"]))
                return f"#centred({self.picture(file, node.content)});"
            case "link":  # on paper an address must be legible, and a sheet leads nowhere
                words, address = self._children(node), str(node.attrs["href"])
                return words if node.markup == "autolink" else words + self._words(f" ({address})")
            case "bullet_list" | "ordered_list":
                items = "".join(f"[{self._children(item, chr(10) * 2)}]" for item in node.children)
                if node.type == "bullet_list":
                    return f"#list{items};"
                return f"#numbered({int(node.attrs.get('start', 1))}){items};"
            case "heading":
                return f"#strong[{self._children(node)}];"
            case "blockquote":
                return f"#quote(block: true)[{self._children(node, chr(10) * 2)}];"
            case "table":
                head, *rows = (
                    "".join(f"[{self._children(cell)}], " for cell in row.children)
                    for part in node.children
                    for row in part.children
                )
                columns = len(node.children[0].children[0].children)
                return f"#table(columns: {columns}, table.header({head}), {''.join(rows)});"
            case kind if kind in WRAPPED:
                return f"#{WRAPPED[kind]}[{self._children(node)}];"
        return self._children(node)

    def _words(self, text: str) -> str:
        written = []
        for i, piece in enumerate(PLACEHOLDER.split(text)):
            value = self.values.get(piece, f"{{{{{piece}}}}}") if i % 2 else piece
            if not isinstance(value, str):
                written.append(f"${from_latex(latex(value))}$")
            elif value:
                written.append(f"#{string(value)};")
        return "".join(written)

    def _code(self, text: str) -> str:
        return PLACEHOLDER.sub(
            lambda found: show(self.values[found[1]]) if found[1] in self.values else found[0], text
        )

    def _maths(self, source: str) -> str:
        def put(found: re.Match[str]) -> str:
            if found[1] not in self.values:
                return found[0]
            value = self.values[found[1]]
            text, before = latex(value), source[: found.start()].rstrip()
            if not isinstance(value, list | str) and _needs_brackets(
                text, before, source[found.end() :].lstrip()
            ):
                text = rf"\left({text}\right)"
            return f"{{{text}}}"

        return from_latex(PLACEHOLDER.sub(put, source))


def _needs_brackets(number: str, before: str, after: str) -> bool:
    """Whether it would otherwise read as something else: 3 - -2, -2^2, or 23 for 2 times 3."""
    if after.startswith("^") and not re.fullmatch(r"[\d.]+", number):
        return True
    if re.search(r"(?<![_^])\d$|(?<![{])\{\{ *\w+ *\}\}$", before):
        return True
    follows = re.search(r"([-+*/)]|\\(cdot|times|pm|div)|(?<![\\A-Za-z])[A-Za-z]+)$", before)
    return number.startswith("-") and bool(follows)
