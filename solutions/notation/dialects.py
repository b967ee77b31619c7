"""Rewrites a value from the way that a program or a person wrote it into our own notation.

Only what has one meaning is rewritten. What could mean two things is refused, with both named.
"""

import re
import unicodedata

from perceptutor.solutions.notation.roots import Unreadable

MAX_NESTING = 20  # brackets, signs, roots and powers inside one another

_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]"
)
_KEYBOARD = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # East Asian keyboards
    | dict.fromkeys("−–—‐‑‒﹣", "-")
    | dict.fromkeys("×∗", "*")
    | dict.fromkeys("÷∕", "/")
    | dict.fromkeys("‘’′´", "'")
    | dict.fromkeys("“”„″〃", '"')
    | dict.fromkeys("≈≃≅≐", "=")
    | {"ᵀ": "^T", "⊤": "T", "⟨": "(", "⟩": ")", "【": "[", "】": "]", "、": ",", "。": "."}
    | {"…": "...", "٫": "."}
)
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_VULGAR = re.compile(rf"(?:(?<![\d.])(\d+) ?)?([¼-¾⅐-⅞]|[{_RAISED}]+[⁄/][{_LOWERED}]+)")

# What numpy, torch, TensorFlow and sympy print around their numbers.
_PRINTED = re.compile(
    r"""(?<![^\s\[(,=])'([^']*)'  # quotes, as opposed to a transpose
    | ["`$] | \A\s*Out\s?\[\d+\]: | (?m:^[ ]*>>.*$) | \bParameter[ ]containing:
    | ,\s*(?:dtype|device|requires_grad|grad_fn|shape)\s?=\s?(?:<[^<>]*>|\([^()]*\)|[\w.:']+)
    | \b(?:np|numpy|jnp|torch|tf|math|sympy|sp)\.
    | (?<!\w)(?:array|matrix|tensor|(?:float|int)(?:16|32|64)?)(?=\s?\()""",
    re.VERBOSE | re.IGNORECASE,
)
_COLUMNS = re.compile(r"\bColumns? \d+(?: (?:through|and|to) \d+)?:?", re.IGNORECASE)
_COMMON_FACTOR = re.compile(r"(?:\A|(?<==))\s*+\[? *(1\.0+e[-+]\d+) *\*\s([-+.\de\s;]++)\]?\Z")

_LATEX_WORDS = {
    r"\\(?:left|right|big|Big|displaystyle)\b|\\[()\[\]!]": "",
    r"\\[,;: ]|\\q?quad\b": " ",
    r"\\(?:cdot|times)(?![a-z])": "*",
    r"\\(?:approx|simeq)(?![a-z])": "=",
    r"\\(?:top|intercal|mathsf\{T\}|mathrm\{T\})": "T",
    r"\\[dt]frac": r"\\frac",
    r"\\frac ?(\d) ?(\d)": r"\\frac{\1}{\2}",
    r"(?<![\d.])(\d+) ?\\frac\{(\d+)\}\{(\d+)\}": r"(\1+\2/\3)",
    r" ?\\sqrt ?(\d)": r"sqrt(\1)",
    r"\{,\}": ".",
}
_LATEX_GROUPS = {  # innermost first, so each is tried again until none is left
    r"\\frac ?\{([^{}]*)\} ?\{([^{}]*)\}": r"((\1)/(\2))",
    r" ?\\sqrt ?\{([^{}]*)\}": r"sqrt(\1)",
    r"\\(?:boxed|text|textbf|math[a-z]{2}|vec|boldsymbol) ?\{([^{}]*)\}": r"\1",
    r"\^\{T\}": "^T",
    r"([_^])\{([^{}]*)\}": r"\1(\2)",
}
_LATEX_MATRIX = re.compile(
    r" ?\\begin\{(?:[bpB]?matrix|array\}\{[lcr ]*)\}((?:(?!\\begin).)*?)\\end\{\w+\}", re.DOTALL
)

_RECURRING = re.compile(r"(?<![\d.])(\d*\.\d{0,20}?)(\d)\2{2,20}\.\.\.")
_BY_HAND = {
    r"(?i)\A\s*(?:about|approx(?:imately|\.)?|roughly)|~=?": "=",
    r"\b(?:Fraction|Rational)\((-?\d+), ?(\d+)\)": r"(\1/\2)",
    r"(?<=\d) ?[xX] ?(?=10 ?(?:\^|\*\*))": "*",
    r"(?<=[\])])[Tt]\b": "^T",
    r"\A<([^<>]*)>\Z": r"[\1]",
    r"= *[^\W\d]\w*\Z": "",  # -0.5 = b
    r"(?<=\d)\s+(?=[^\W\d]\w* ?=)": ", ",  # w1 = 2 w2 = 3
    r"(?<=\d)\.\.\.": "",
    r"(?<=[\d\])T'])\.\Z": "",  # a final full stop
}


def visible(text: str) -> str:
    """Without the characters that come along, unseen, with pasted text."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def plain(text: str) -> str:
    """The text with a keyboard's minus, times and quotes in place of typographic ones."""
    return text if text.isascii() else visible(text).translate(_KEYBOARD)


def standard(text: str) -> str:
    text = plain(text).strip()
    if not text.isascii():
        text = _unicode(text)
    if "\\" in text:
        text = _latex(text)
    text = _matlab(_PRINTED.sub(r"\1", text).strip())
    text = _RECURRING.sub(_recurring, text)
    for pattern, replacement in _BY_HAND.items():
        text = re.sub(pattern, replacement, text)
    _check_order(text)
    return text


def _unicode(text: str) -> str:
    def fraction(found: re.Match[str]) -> str:
        return f"({found[1] or 0}+{unicodedata.normalize('NFKC', found[2])})"

    def power(found: re.Match[str]) -> str:
        return f"^({plain(unicodedata.normalize('NFKC', found[0]))})"

    text = _VULGAR.sub(fraction, text).replace("⁄", "/")
    text = re.sub(rf"[⁺⁻]?[{_RAISED}]+", power, text)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)  # those of other scripts
    # A raised dot between digits is left for the parser to refuse, unless it is only working.
    return re.sub(r"(?<!\d)[·⋅∙]|[·⋅∙](?!\d)|[·⋅∙](?=10\^)", "*", text)


def _latex(text: str) -> str:
    def matrix(found: re.Match[str]) -> str:
        cells = "".join(found[1].split()).removesuffix(r"\\")
        return "[" + cells.replace("&", ",").replace(r"\\", ";") + "]"

    text = _LATEX_MATRIX.sub(matrix, text)
    for pattern, replacement in _LATEX_WORDS.items():
        text = re.sub(pattern, replacement, text)
    for _ in range(MAX_NESTING):
        for pattern, replacement in _LATEX_GROUPS.items():
            text = re.sub(pattern, replacement, text)
    return text


def _matlab(text: str) -> str:
    """A wide matrix is printed in blocks of columns, and a common factor stands above them all."""
    head, *blocks = _COLUMNS.split(text)
    if blocks:
        rows = [block.strip().split("\n") for block in blocks]
        if len({len(block) for block in rows}) > 1:
            raise Unreadable("These blocks of columns have different numbers of rows.")
        text = head + "\n".join(" ".join(parts) for parts in zip(*rows, strict=True))
    return _COMMON_FACTOR.sub(r"\1*(\2)", text)


def _recurring(found: re.Match[str]) -> str:
    """0.1666... is 0.1 and six ninths of a tenth."""
    start, digit = found[1], found[2]
    return f"({start}0+{digit}/9{'0' * len(start.partition('.')[2])})"


def _check_order(text: str) -> None:
    indices = re.findall(r"(?:\A|[,;\[(])\s*[^\W\d]+?_?(\d{1,3}) ?=", text)
    if indices != sorted(indices, key=int):
        raise Unreadable("These entries are not in order. List them from the first to the last.")
