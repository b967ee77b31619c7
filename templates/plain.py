"""Our own HTML as plain text, for a terminal or a platform that takes no HTML."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import groupby

WIDTH = 96
UNSEEN = {"head", "style", "script", "svg", "figure", "button"}
VOID = {"br", "input", "meta", "mspace", "img"}
BLOCKS = {
    "html",
    "body",
    "main",
    "header",
    "div",
    "p",
    "ul",
    "ol",
    "table",
    "pre",
    "h1",
    "h2",
    "h3",
}
RAISED = str.maketrans("0123456789T−+", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ⁻⁺")
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass
class Node:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list["Node | str"] = field(default_factory=list)

    def find(self, *tags: str) -> list["Node"]:
        nodes = [child for child in self.children if isinstance(child, Node)]
        return [found for n in nodes for found in ([n] if n.tag in tags else n.find(*tags))]


class _Tree(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Node("body")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.open[-1].children.append(node := Node(tag, dict(attrs)))
        if tag not in VOID:
            self.open.append(node)

    def handle_endtag(self, tag: str) -> None:
        if tag == self.open[-1].tag:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)


def parse(html: str) -> Node:
    tree = _Tree()
    tree.feed(html)
    return tree.open[0]


def plain_text(html: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", _block(parse(html))).strip("\n") + "\n"


def _block(node: Node) -> str:
    if node.tag == "table":
        return _table(node)
    if node.tag == "pre":
        return textwrap.indent(_inline(node), "    ")
    if node.tag in ("ul", "ol"):
        bullets = (f"({chr(97 + i)})" if node.tag == "ol" else "  -" for i in range(10**6))
        items = (textwrap.indent(_block(item), "    ").lstrip() for item in node.find("li"))
        return "\n".join(f"{bullet} {item}" for bullet, item in zip(bullets, items, strict=False))
    parts: list[str] = []
    for is_block, run in groupby(node.children, lambda c: isinstance(c, Node) and c.tag in BLOCKS):
        if is_block:
            parts += [_block(child) for child in run if isinstance(child, Node)]
        else:
            words = " ".join("".join(map(_inline, run)).split()).removesuffix(";")
            parts.append(textwrap.fill(words, WIDTH, break_on_hyphens=False))
    is_working = "working" in (node.attributes.get("class") or "")
    text = ("\n" if is_working else "\n\n").join(part for part in parts if part.strip())
    if node.tag in ("h1", "h2"):
        return f"{text}\n{'-' * min(len(text), WIDTH)}"
    return textwrap.indent(text, "    ") if is_working else text


def _table(node: Node) -> str:
    rows = [[" ".join(_inline(c).split()) for c in r.find("td", "th")] for r in node.find("tr")]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    return "\n".join("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _inline(node: Node | str) -> str:
    if isinstance(node, str):
        return node
    if node.tag in UNSEEN:
        return ""
    parts = [_inline(child) for child in node.children]
    match node.tag:
        case "mi":
            letters = unicodedata.normalize("NFKC", "".join(parts))
            return letters if len(letters) == 1 else f" {letters}"
        case "mo":
            sign = "".join(parts)
            return f" {sign} " if sign in "=+−≈≤≥<>≠←→⋅×" else f"{sign} " if sign in ",:" else sign
        case "mrow" | "mtd" | "math":
            return re.sub(r"(^ *|[=≈,(<>≤≥] +)([−+]) +", r"\1\2", "".join(parts)) + " " * (
                node.tag == "mtd"
            )
        case "mtr":
            return "".join(parts).strip()
        case "mtable":
            return "; ".join(parts) + "}" * (node.attributes.get("class") == "cases")
        case "mfrac":
            return "/".join(map(_grouped, parts))
        case "msqrt":
            return f"√{_grouped(''.join(parts))}"
        case "msub" | "munder":
            return parts[0] + _script(parts[1], LOWERED, "_")
        case "msup":
            return parts[0] + _script(parts[1], RAISED, "^")
        case "msubsup" | "munderover":
            return parts[0] + _script(parts[1], LOWERED, "_") + _script(parts[2], RAISED, "^")
        case "mspace" | "br":
            return " "
    asked = node.attributes.get("class") == "asked"
    return "".join(parts) + ("; " if asked else "")


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\w.√]+|√\([^()]*\)", text) else f"({text})"


def _script(text: str, table: dict[int, int], mark: str) -> str:
    text = text.strip()
    if text in ("′", "∗", "*"):
        return text
    return text.translate(table) if all(ord(c) in table for c in text) else mark + _grouped(text)
