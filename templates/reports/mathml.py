"""Typed mathematics as MathML, written directly so that grading need not wait for Typst.

It sets each sign where it was typed, and works nothing out. What it does not know stays text.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup, escape

from perceptutor.grader.brief import MATHS, plain_maths
from perceptutor.templates.documents.wrapping import wrappable

LONGEST = 1200  # characters that are typeset
DEEPEST = 12  # brackets inside one another

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "eta": "η",
    "theta": "θ", "lambda": "λ", "mu": "μ", "pi": "π", "rho": "ρ", "sigma": "σ", "tau": "τ",
}  # fmt: skip
SIGNS = {"-": "−", "*": "·", ".*": "⊙", "**": "^", ">=": "≥", "<=": "≤", "!=": "≠", "==": "="}
POWERS = {"²": "2", "³": "3", "ᵀ": "T", ".T": "T"}
CLOSING = {"(": ")", "[": "]", "{": "}"}
LETTER = "A-Za-zΑ-Ωα-ω𝐀-𝐳"
NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
TOKEN = re.compile(
    rf"(?P<number>{NUMBER})|(?P<name>[{LETTER}][{LETTER}0-9_]*'*)|(?P<power>[²³ᵀ]|\.T\b)"
    r"|(?P<sign>\.\*|\*\*|[<>!=]=|[-+*/^=<>,;|@×·−≈≥≤≠⊙∗∂])|(?P<bracket>[][(){}])|(?P<space> +)"
)


class _NotMathematics(Exception):
    pass


@dataclass(frozen=True)
class Piece:
    html: str
    sign: str = ""  # if it is one, and not a term
    inside: str = ""  # if it is in brackets that a fraction, a root or a power makes needless
    name: str = ""
    cells: tuple[str, ...] = ()  # if it is a list

    @property
    def bare(self) -> str:
        return f"<mrow>{self.inside}</mrow>" if self.inside else self.html


@lru_cache(maxsize=8192)
def formula(text: str, bold: tuple[str, ...] = (), stop: str = "") -> Markup | None:
    """`bold` has the letters that stand for vectors. None if the text is not plain mathematics."""
    tokens = list(TOKEN.finditer(text[:LONGEST]))
    if not tokens or sum(len(token[0]) for token in tokens) != len(text):
        return None
    try:
        inner = _joined(_pieces(tokens, bold)) + (stop and f"<mtext>{stop}</mtext>")
    except _NotMathematics:
        return None
    # Whatever turns a page into plain text takes data-text.
    html = wrappable(f"<math>{inner}</math>")
    return Markup(f'<span class="maths" data-text="{escape(text)}{stop}">{html}</span>')


def answer(text: str, has_matrices: bool = False) -> Markup | None:
    """None where typesetting could suggest a reading that the grader did not take."""
    text = text.strip()
    has_decimal_comma = re.search(r"\d,\d", text) and (text[0] != "[" or re.search(", |;", text))
    if has_decimal_comma or re.search(r"\d ++[-+]\d|[A-Za-z]{2} +[A-Za-z]{2}", text):
        return None
    if re.search(rf"(?:\^|\*\*) ?-?(?:1/|\d*[3579]/2|[{LETTER}][\w^]*/)", text):  # as in x^-1/2
        return None
    # In X^TX only the T is raised.
    html = formula(re.sub(rf"\^T(?=[{LETTER}])", "ᵀ", text) if has_matrices else text)
    if html and has_matrices and "*" in text:  # which is not always what a dot stands for
        return Markup(str(html).replace("·</mo>", "∗</mo>"))
    return html


def _pieces(tokens: list[re.Match[str]], bold: tuple[str, ...]) -> list[Piece]:
    levels: list[list[Piece]] = [[]]
    opened: list[str] = []
    for token in tokens:
        text, sort = token[0], token.lastgroup
        if text in CLOSING and len(opened) < DEEPEST:
            opened.append(text)
            levels.append([])
        elif sort == "bracket":
            if not opened or CLOSING[opened[-1]] != text:
                raise _NotMathematics
            _add_group(levels[-2], _group(opened.pop(), levels.pop()))
        elif sort == "number":
            levels[-1].append(_number(text))
        elif sort == "name":
            levels[-1].append(Piece(_name(text, bold), name=text))
        elif sort == "power":
            raised = POWERS[text]
            levels[-1] += [_sign("^"), _number(raised) if raised.isdigit() else Piece("<mi>T</mi>")]
        elif sort == "sign":
            levels[-1].append(Piece("<mi>∂</mi>") if text == "∂" else _sign(SIGNS.get(text, text)))
        elif _parts_terms(token):
            levels[-1].append(Piece('<mspace width="0.25em"></mspace>', sign=" "))
    if opened:
        raise _NotMathematics
    return levels[0]


def _parts_terms(space: re.Match[str]) -> bool:
    before, after = space.string[: space.start()][-1:], space.string[space.end() :][:1]
    return (before.isalnum() or before in (")", "]")) and (after.isalnum() or after == ".")


def _sign(sign: str) -> Piece:
    fixed = ' stretchy="false" lspace="0" rspace="0"' if sign in "|/" else ""
    return Piece(f"<mo{fixed}>{escape(sign)}</mo>", sign=sign)


def _number(text: str) -> Piece:
    digits, _, power = text.partition("e")
    if not power:
        return Piece(f"<mn>{digits}</mn>")
    power = str(int(power)).replace("-", "−")  # Python prints 1e+08
    ten = f"<msup><mn>10</mn><mn>{power}</mn></msup>"
    return Piece(f"<mrow><mn>{digits}</mn><mo>×</mo>{ten}</mrow>", name="×")


def _name(text: str, bold: tuple[str, ...]) -> str:
    text = re.sub("_prime$", "'", text)
    plain = text.rstrip("'")
    primes = "′" * (len(text) - len(plain))
    stem, _, index = plain.partition("_")
    if numbered := re.fullmatch(r"([^\d_]+)(\d+)", plain):
        stem, index = numbered.groups()
    elif len(GREEK.get(stem, stem)) > 1 and not index.isdigit():
        stem, index = plain, ""
    if stem in bold and "_" not in plain and len(stem) == 1 and stem.isascii():
        stem = chr(ord(stem) + (ord("𝐀") - ord("A") if stem.isupper() else ord("𝐚") - ord("a")))
    html = f"<mi>{GREEK.get(stem, stem)}</mi>"
    if index:
        tag = "mn" if index.isdigit() else "mi"
        html = f"<msub>{html}<{tag}>{index}</{tag}></msub>"
    return f'<mrow>{html}<mo lspace="0" rspace="0">{primes}</mo></mrow>' if primes else html


def _group(opening: str, pieces: list[Piece]) -> Piece:
    items: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece.sign == ",":
            items.append([])
        else:
            items[-1].append(piece)
    if opening == "[" and all(items) and not any(piece.sign == ";" for piece in pieces):
        rows = [item[0].cells for item in items if len(item) == 1 and item[0].cells]
        if len(rows) == len(items):
            return Piece(_matrix(rows))
        cells = tuple(map(_joined, items))
        return Piece(_matrix([cells]), cells=cells)
    inside = _joined(pieces)
    fence = "<mo>" if re.search("<mfrac|<mtable", inside) else '<mo stretchy="false">'
    html = f"<mrow>{fence}{opening}</mo><mrow>{inside}</mrow>{fence}{CLOSING[opening]}</mo></mrow>"
    return Piece(html, inside=inside if opening != "[" and len(items) == 1 else "")


def _matrix(rows: list[tuple[str, ...]]) -> str:
    table = "".join(f"<mtr><mtd>{'</mtd><mtd>'.join(row)}</mtd></mtr>" for row in rows)
    return f'<mrow><mo>[</mo><mtable class="right-align">{table}</mtable><mo>]</mo></mrow>'


def _add_group(pieces: list[Piece], group: Piece) -> None:
    """A function and its argument are one term."""
    called = pieces[-1].name if pieces else ""
    if called == "sqrt" and group.inside:
        pieces[-1] = Piece(f"<msqrt>{group.inside}</msqrt>")
    elif len(called) > 1:
        pieces[-1] = Piece(f"<mrow>{pieces[-1].html}{group.html}</mrow>")
    else:
        pieces.append(group)


def _joined(pieces: list[Piece]) -> str:
    html, follows_term = [], False
    for piece in _with_fractions(_with_powers(pieces)):
        is_prefix = piece.sign in ("−", "+") and not follows_term
        html.append(f'<mo form="prefix" rspace="0">{piece.sign}</mo>' if is_prefix else piece.html)
        follows_term = piece.sign in ("", " ", "|")
    return "".join(html)


def _is_term(pieces: list[Piece], place: int) -> bool:
    return 0 <= place < len(pieces) and not pieces[place].sign


def _with_powers(pieces: list[Piece]) -> list[Piece]:
    pieces = list(pieces)
    for at in reversed([i for i, piece in enumerate(pieces) if piece.sign == "^"]):
        is_negative = at + 1 < len(pieces) and pieces[at + 1].sign == "−"
        end = at + 1 + is_negative
        if not (at and _is_term(pieces, end)) or pieces[at - 1].sign not in ("", "|"):
            raise _NotMathematics
        if pieces[at - 1].name == "×":  # 2e3^2 would read as a power of the 10
            raise _NotMathematics
        power = f"<mrow><mo>−</mo>{pieces[end].html}</mrow>" if is_negative else pieces[end].bare
        pieces[at - 1 : end + 1] = [Piece(f"<msup>{pieces[at - 1].html}{power}</msup>")]
    return pieces


def _with_fractions(pieces: list[Piece]) -> list[Piece]:
    """A slash stays where it is not clear what is over and under it, as in 1/2x."""
    made: list[Piece] = []
    for at, piece in enumerate(pieces):
        around = [one.sign for one in (*made[-3:], piece, *pieces[at + 1 : at + 2])]
        before, after = around[: len(made[-3:])], around[len(made[-3:]) + 1 :]
        is_fraction = before[-2:] == ["", "/"] and not piece.sign
        if is_fraction and not {*before[:-2], *after} & {"", " ", "/"}:
            made[-2:] = [Piece(f"<mfrac>{made[-2].bare}{piece.bare}</mfrac>")]
        else:
            made.append(piece)
    return made


def label(text: str, bold: tuple[str, ...] = ()) -> Markup:
    """Words, with mathematics between dollar signs."""
    parts = text.split("$")
    return Markup("").join(
        (formula(part, bold) if i % 2 else None) or part for i, part in enumerate(parts)
    )


def with_latex(text: str) -> Markup:
    """A marker's words, in which LaTeX may stand between dollar signs."""
    parts = [plain_maths(part) if i % 2 else part for i, part in enumerate(MATHS.split(text))]
    return Markup("").join(
        (formula(part) if i % 2 and "_(" not in part else None) or part
        for i, part in enumerate(parts)
    )
