"""The commands of LaTeX that are known, other than its signs. %s stands for an argument."""

import re


def _each(names: str, meaning: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), meaning)


# In mathematics

FONTS = {
    **_each("mathbf bf textbf", "bold(upright(%s))"),
    **_each("boldsymbol bm pmb bold mathbfit", "bold(%s)"),
    **_each("mathrm rm textrm textnormal textup text mbox hbox", "upright(%s)"),
    **_each("mathit it textit emph", "italic(%s)"),
    **_each("mathcal cal mathscr", "cal(%s)"),
    **_each("mathbb Bbb mathbbm mathds", "std.math.bb(%s)"),
    **_each("mathsf sf textsf", "sans(upright(%s))"),
    **_each("mathtt tt texttt", "mono(upright(%s))"),
    "mathfrak": "frak(%s)",
}
SWITCHES = {"bf", "rm", "it", "cal", "sf", "tt"}  # each holds to the end of its group
WORDS = {name for name in FONTS if name.startswith("text")} | {"mbox", "hbox", "emph"}
WITH_ARGUMENTS = {
    **_each("frac tfrac nicefrac sfrac", "frac(%s, %s)"),
    **_each("dfrac cfrac", "display(frac(%s, %s))"),
    **_each("binom dbinom tbinom", "binom(%s, %s)"),
    **_each("hat widehat", "hat(%s)"),
    **_each("tilde widetilde", "tilde(%s)"),
    **_each("vec overrightarrow", "arrow(%s)"),
    **_each("boxed fbox", 'marked("boxed", %s)'),
    **_each("phantom hphantom", 'marked("phantom", %s)'),
    **_each("ensuremath mathord mathclap smash", "%s"),
    "bar": "macron(%s)", "dot": "dot(%s)", "ddot": "dot.double(%s)", "check": "caron(%s)",
    "breve": "breve(%s)", "acute": "acute(%s)", "grave": "grave(%s)",
    "overleftarrow": "arrow.l(%s)", "overline": 'marked("overline", %s)',
    "underline": 'marked("underline", %s)', "cancel": 'marked("cancel", %s)',
    "underbrace": "limits(underbrace(%s))", "overbrace": "limits(overbrace(%s))",
    "mathop": "op(%s, limits: #true)", "mathrel": 'class("relation", %s)',
    "mathbin": 'class("binary", %s)', "pmod": r'quad \u{28} op("mod") %s \u{29}',
    "xrightarrow": r"attach(limits(\u{27f6}), t: %s)",
    "xleftarrow": r"attach(limits(\u{27f5}), t: %s)",
}  # fmt: skip
STACKED = {"overset": "t", "stackrel": "t", "underset": "b"}
WITH_LIMITS = {"lim", "liminf", "limsup", "max", "min", "sup", "inf", "argmax", "argmin"}
OPERATORS = WITH_LIMITS | {
    "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "arcsin", "arccos",
    "arctan", "exp", "log", "ln", "lg", "arg", "det", "dim", "ker", "deg", "gcd", "Pr", "mod",
    "bmod", "softmax", "sign", "sgn", "relu",
}  # fmt: skip
SPACES = {
    ",": "thin", ":": "med", ">": "med", ";": "thick", " ": "space", "\n": "space", "quad": "quad",
    "qquad": "wide", "enspace": "space", "thinspace": "thin", "space": "space", "hfill": "quad",
}  # fmt: skip
# These change only sizes and gaps.
IDLE = {
    "!", "/", "displaystyle", "textstyle", "scriptstyle", "nonumber", "notag", "strut", "mathstrut",
    "allowbreak", "xspace", "relax", "protect", "tiny", "scriptsize", "footnotesize", "small",
    "normalsize", "large", "Large", "LARGE", "huge", "Huge",
}  # fmt: skip
SIGNS = {
    "-": "−", "*": "∗", r"\cdot": "⋅", r"\hdots": "…", r"\dotsc": "…", r"\dotsb": "⋯",
    r"\bullet": "∙", r"\setminus": "∖", r"\square": "□", r"\triangle": "△", r"\lvert": "|",
    r"\rvert": "|", r"\varnothing": "∅", r"\intercal": "⊤", r"\degree": "°", r"\R": "ℝ",
    **{f"\\{sign}": sign for sign in "{}%$#&_"},
}  # fmt: skip
MATRICES = {
    "matrix": ("", ""), "smallmatrix": ("", ""), "array": ("", ""), "pmatrix": ("(", ")"),
    "bmatrix": ("[", "]"), "Bmatrix": ("{", "}"), "vmatrix": ("|", "|"), "Vmatrix": ("‖", "‖"),
    "cases": ("{", ""), "dcases": ("{", ""),
}  # fmt: skip
EQUATIONS = {
    "equation", "displaymath", "align", "aligned", "alignat", "flalign", "split", "gather",
    "gathered", "multline", "eqnarray",
}  # fmt: skip
COLOURS = {
    "red": "#c00000", "blue": "#0040c0", "green": "#007a30", "orange": "#b85c00",
    "purple": "#7a1fa2", "violet": "#7a1fa2", "magenta": "#b0007a", "cyan": "#00788a",
    "teal": "#00786e", "brown": "#7a4a1e", "gray": "#666666", "black": "#000000",
}  # fmt: skip

# In prose

STYLES = {
    **_each("textbf bf bfseries b strong", "#strong[%s];"),
    **_each("textit emph textsl it em sl itshape i", "#emph[%s];"),
    **_each("underline uline u", "#underline[%s];"),
    **_each("textsc sc scshape", "#smallcaps[%s];"),
    **_each("textsuperscript sup", "#super[%s];"),
    **_each("textsubscript sub", "#sub[%s];"),
    **_each("text textrm textsf textnormal textup mbox fbox rm sf normalfont", "%s"),
    **_each("section subsection subsubsection", "\n\n#strong[%s];\n\n"),
    **_each("caption centerline center", "\n\n#centred[%s];\n\n"),
    "paragraph": "#strong[%s]; ",
    "footnote": ' #"(";%s#")";',
}
TAGS = ("b", "strong", "i", "em", "u", "sup", "sub", "center")  # of HTML
DECLARATIONS = {
    "bf", "bfseries", "it", "em", "sl", "itshape", "sc", "scshape", "rm", "sf", "normalfont",
}  # fmt: skip
LAYOUT = IDLE | {
    "-", "@", "noindent", "indent", "centering", "raggedright", "smallskip", "medskip", "bigskip",
    "newpage", "clearpage", "pagebreak", "vfill", "tightlist",
}  # fmt: skip
# With the number of their arguments.
SETTINGS = {"vspace": 1, "label": 1, "usepackage": 1, "setlength": 2, "index": 1, "vphantom": 1}
CHARACTERS = {
    **dict.fromkeys(SPACES, " "), "ldots": "…", "dots": "…", "LaTeX": "LaTeX", "TeX": "TeX",
    "textbackslash": "\\", "textasciitilde": "~", "textless": "<", "textgreater": ">", "S": "§",
    "ss": "ß", "textendash": "–", "textemdash": "—", "checkmark": "✓", "textdegree": "°",
}  # fmt: skip
ACCENTS = {'"': "\u0308", "'": "\u0301", "^": "\u0302", "~": "\u0303", "`": "\u0300"}
# With the number of their arguments, which say how wide they are.
WRAPPERS = {
    "table": 0, "figure": 0, "flushleft": 0, "subequations": 0, "small": 0, "footnotesize": 0,
    "minipage": 1, "subfigure": 1, "multicols": 1, "wrapfigure": 2,
}  # fmt: skip
CONDITIONAL = re.compile(r"newif|else|fi|if[a-zA-Z]{2,}")
# LaTeX's own, which no \newcommand could stand in for. Each has its remedy.
REFUSED = {
    **_each("setcounter addtocounter", r"Begin a list with [start=4], or give an equation a \tag."),
    **_each("intertext shortintertext", "End the equations, write the words, and begin again."),
}
