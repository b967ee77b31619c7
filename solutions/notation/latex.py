"""Rewrites LaTeX into our own notation. Braces stay, as brackets, and the grammar knows \\frac."""

import re
from typing import TypeAlias

from perceptutor.solutions.notation.names import GREEK

Rules: TypeAlias = list[tuple[re.Pattern[str], str]]


def rules(replacements: dict[str, str]) -> Rules:
    return [(re.compile(pattern), replacement) for pattern, replacement in replacements.items()]


def rewritten(text: str, by: Rules) -> str:
    for pattern, replacement in by:
        text = pattern.sub(replacement, text)
    return text


_GREEK = re.compile(rf"\\(?:var)?({'|'.join(GREEK)})(?![a-z])", re.IGNORECASE)
_WORDS = rules({
    r"\\(?:left|right|[bB]igg?[lrm]?|displaystyle)(?![a-z])\.?|\\[()\[\]!]|\\(?=[{}%_])": "",
    r"(?<=\d)\\,(?=\d{3}(?!\d))": "_",  # 25\,000
    r"\\[,;: ]|\\q?quad\b": " ",
    r"\\(?:cdot|times|ast|odot)(?![a-z])": "*",
    r"\\div(?![a-z])": "/",
    r"\\(?:approx|simeq)(?![a-z])": "=",
    r"\\leq?(?![a-z])": "≤",
    r"\\geq?(?![a-z])": "≥",
    r"\\infty": "∞",
    r"\\(?:leftarrow|gets)(?![a-z])": "←",
    r"\\(?:[rR]ightarrow|to|implies)(?![a-z])": "→",
    r"\\langle": "(",
    r"\\rangle": ")",
    r"\\l[vV]ert ?| ?\\r[vV]ert|\\[vV]ert|\\mid|\\\|": "|",
    r"\\l(floor|ceil) ?": r"\1(",
    r" ?\\r(?:floor|ceil)": ")",
    r"\^\{\\prime ?\\prime\}": "''",
    r"\^\\prime|\^\{\\prime\}": "'",
    r"\\(?:top|intercal)": "T",
    r"\\[dtc](frac|binom)": r"\\\1",
    r"\\frac ?(\d) ?(\d)": r"\\frac{\1}{\2}",
    r"\\frac ?(\d)": r"\\frac{\1}",
    r" ?\\sqrt ?(\d)": r"sqrt(\1)",
    r" ?\\sqrt\[(\w+)\]": r"sqrt_(\1)",
    r" \\sqrt": r"\\sqrt",
    r"\{,\}": ".",
})  # fmt: skip
_STYLE = r"\\(?:boxed|text[a-z]{0,2}|math[a-z]{2,3}|operatorname|vec|bm|boldsymbol) ?"
_GROUPS = rules({  # innermost first, so each is tried more than once
    _STYLE + r"\{([^{}]*)\}": r"\1",
    r"\\(?:wide)?(hat|tilde|bar) ?(?:\{([^\W_]+)(_\w+|_\{\w+\})?\}|([^\W_]))": r"\2\4\1\3",
    r"\\overline ?\{([^\W\d_])\}": r"\1bar",
})  # fmt: skip
_LAST = rules({
    _STYLE + r"(?=\{)": "",  # around a fraction, say
    _STYLE + r"(?:(?<= )(?=[A-Za-z])|(?=[Α-ω]))": "",  # one letter needs no braces
    r"(?<![a-z])1_\{([^{}]*[<>≤≥][^{}]*)\}": r"(\1)",  # an indicator
    r"\^\{T\}": "^T",
    r"\bif +(?=(?:if|for|when|otherwise|else)\b)": "",  # a case that has its own word
})  # fmt: skip
_BODY = r"((?:(?!\\begin|\\end).)*+)\\end\{\w+\}"
_MATRIX = re.compile(  # with the brackets that sympy draws around it, which are the matrix's own
    r"(\\left ?\[\s*)? ?\\begin\{(?:(?:[bpB]|small)?matrix|array\}\{[lcr| ]*)\}"
    + _BODY
    + r"(?(1)\s*\\right ?\])",
    re.DOTALL,
)
_CASES = re.compile(r"\\begin\{d?cases\}" + _BODY, re.DOTALL)
_ROW_END = re.compile(r"\\\\(?:\[[\d.]+(?:pt|e[mx]|mm)\])?")


def from_latex(text: str) -> str:
    text = _MATRIX.sub(_matrix, _CASES.sub(_cases, _GREEK.sub(_greek, text)))
    return rewritten(text, _WORDS + 3 * _GROUPS + _LAST)


def _greek(found: re.Match[str]) -> str:
    letter = GREEK.get(found[1].lower(), found[1])
    return letter.upper() if found[1][0].isupper() else letter


def _rows(body: str) -> list[str]:
    return [row.rstrip(" ,.") for row in _ROW_END.split(body) if row.strip()]


def _cases(found: re.Match[str]) -> str:
    return "(" + ", ".join(row.replace("&", " if ") for row in _rows(found[1])) + ")"


def _matrix(found: re.Match[str]) -> str:
    rows = ";".join(_rows(found[2])).replace("&", ",")
    return "[" + "".join(rewritten(rows, _WORDS).split()).replace(",", ", ") + "]"
