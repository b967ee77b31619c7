"""An instructor's LaTeX as Typst mathematics, by way of MathML.

Every letter and sign is written as an escape or a string, so nothing in it can become Typst code.
"""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from perceptutor.errors import BadInput
from perceptutor.templates.documents.maths import Typst, string

# What latex2mathml knows under another name.
SYNONYMS = {
    r"\\(begin|end)\{(?:aligned|align|split|gathered|gather\*?|eqnarray\*?)\}": r"\\\1{align*}",
    r"\\(?:begin|end)\{equation\*?\}|\\(?:label|tag)\{[^{}]*\}|\\no(?:number|tag)\b": "",
    r"\\bm\b": r"\\boldsymbol",
    r"\\(argmax|argmin|softmax|sign|sgn|relu)(?![A-Za-z])": r"\\operatorname{\1}",
}
ACCENTS = {
    "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "¯": "macron", "˙": "dot",
    "¨": "dot.double", "→": "arrow", "―": "overline", "‾": "overline", "⏞": "overbrace",
}  # fmt: skip
BELOW = {"⏟": "underbrace", "―": "underline", "_": "underline"}
STYLES = {
    "bold": "bold(upright({}))", "bold-italic": "bold({})", "normal": "upright({})",
    "script": "cal({})", "double-struck": "std.math.bb({})", "monospace": "mono({})",
    "sans-serif": "sans({})",
}  # fmt: skip
SCRIPTS = {
    "msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt",
}  # fmt: skip
OPENING, CLOSING = set("([{|‖"), set(")]}|‖")


@lru_cache(maxsize=4096)
def from_latex(source: str) -> Typst:
    known = source
    for pattern, synonym in SYNONYMS.items():
        known = re.sub(pattern, synonym, known)
    bare = re.sub(r"\\.", "", known)
    try:
        if bare.count("{") != bare.count("}"):
            raise ValueError("its braces do not pair up")
        return Typst(_node(convert_to_element(known)))
    except Exception as error:  # the library's errors have no common base
        why = str(error) if isinstance(error, ValueError) else "a part of it is missing"
        raise BadInput(f"the formula {source.strip()[:60]} cannot be set: {why}.") from None


def _text(node: Element) -> str:
    return html.unescape(node.text or "")


def _node(node: Element) -> str:
    written = _plain(node) or '""'
    return STYLES.get(node.get("mathvariant", ""), "{}").format(written)


def _plain(node: Element) -> str:
    match node.tag:
        case "mi" | "mo" | "mn":
            return _token(node.tag, _text(node))
        case "mtext":
            return string(_text(node).replace("\xa0", " "))
        case "mspace":
            return "quad" if re.match(r"[1-9]", node.get("width", "")) else "thin"
        case "mfrac" if node.get("linethickness") == "0":
            return f"mat(delim: #none, {_node(node[0])}; {_node(node[1])})"
        case "mfrac":
            return f"frac({_node(node[0])}, {_node(node[1])})"
        case "msqrt":
            return f"sqrt({_row(list(node))})"
        case "mroot":
            return f"root({_node(node[1])}, {_node(node[0])})"
        case "mover" if _text(node[1]) in ACCENTS:
            return f"{ACCENTS[_text(node[1])]}({_node(node[0])})"
        case "munder" if _text(node[1]) in BELOW:
            return f"{BELOW[_text(node[1])]}({_node(node[0])})"
        case tag if tag in SCRIPTS:
            # latex2mathml puts a matrix's brackets beside it, even where it carries a power.
            count = len(SCRIPTS[tag])
            base = _row(list(node[:-count]))
            scripts = zip(SCRIPTS[tag], map(_node, node[-count:]), strict=True)
            base = f"limits({base})" if tag.startswith(("munder", "mover")) else base
            return f"attach({base}, {', '.join(f'{place}: {what}' for place, what in scripts)})"
        case "mtable":
            return _table(node, "#none")
        case "mphantom":
            return "quad"
    return _row(list(node))


def _token(tag: str, text: str) -> str:
    if re.match(r"\\[A-Za-z]", text):
        raise ValueError(f"{text} is not a command that is known here")
    if text in ("|", "‖"):  # Typst would set a bar apart like a relation
        return f'class("normal", \\u{{{ord(text):x}}})'
    if text == "&":
        return '""'
    if len(text) == 1:
        return text if text.isascii() and text.isalnum() else f"\\u{{{ord(text):x}}}"
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return text
    return f"op({string(text)})" if text and tag != "mn" else string(text)


def _row(nodes: list[Element]) -> str:
    signs = [_text(node) if node.tag == "mo" else "" for node in nodes]
    written: list[str] = []
    closed = -1  # the bracket that the last matrix has taken
    for i, node in enumerate(nodes):
        if node.tag == "mtable" and i and i - 1 != closed and signs[i - 1] in OPENING:
            closing = "none"
            if i + 1 < len(nodes) and signs[i + 1] in CLOSING:
                closing, closed = string(signs[i + 1]), i + 1
            written[-1] = _table(node, f"#({string(signs[i - 1])}, {closing})")
            if (signs[i - 1], closing) == ("{", "none"):
                rows = (" quad & ".join(_row(list(cell)) for cell in row) for row in node)
                written[-1] = f"cases({', '.join(rows)})"
        elif i != closed:
            written.append(_node(node))
    stretches = len(written) > 1 and nodes[0].get("stretchy") == "true"
    return f"lr({' '.join(written)})" if stretches else " ".join(written)


def _table(node: Element, brackets: str) -> str:
    rows = [[_row(list(cell)) or '""' for cell in row] for row in node]
    sides = {cell.get("columnalign") for row in node for cell in row}
    if {"left", "right"} <= sides:  # equations, lined up at their signs
        return f"mat(delim: {brackets}, {'; '.join(' & '.join(row) for row in rows)})"
    side = "left" if "left" in sides else "right"
    cells = "; ".join(", ".join(row) for row in rows)
    return f"display(mat(delim: {brackets}, align: #{side}, {cells}))"
