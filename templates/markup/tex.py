"""LaTeX's mathematics as Typst's.

Every letter and sign is written as an escape or a string, so nothing in it can become Typst code.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from latex2mathml.symbols_parser import convert_symbol

from perceptutor.templates.documents.maths import Typst, string
from perceptutor.templates.markup import source
from perceptutor.templates.markup import vocabulary as known
from perceptutor.templates.markup.macros import TAG
from perceptutor.templates.markup.source import CLOSE, DEEPEST, HOLE, OPEN, Unsettable

NOTHING = '""'
TIGHT = "/**/"  # Typst would print a space that stood beside words
# Markdown's authors write x\_1 for a subscript, lest it begin italics. n\_layers is a name.
ESCAPED_SUBSCRIPT = re.compile(r"\\text\w*\{[^{}]*\}|(\\_)(?=[{\\]|[^\W_](?![A-Za-z]))")
TOKEN = re.compile(rf"\s*({HOLE}|\\[A-Za-z]+|\\.|[0-9]+(?:\.[0-9]+)?|\S)", re.DOTALL)
SIZED = re.compile(r"\\[bB]igg?[lrm]?")
WHOLE = re.compile(r"\s*\\begin *\{([a-z]+\*?)\}")
INDICES = re.compile(rf"\s*\{{((?:[A-Za-z0-9, ]|{OPEN}[0-9]+{CLOSE})+)\}}")
DIFFERENTIAL = re.compile(r"\s*\\[,;: ]\s*(d|\\mathrm\{d)")
SIGNS_BEFORE_A_NUMBER = set("+−±∓⋅×÷∗/⊙∘·")
SIGNS_THAT_END_A_TERM = set(")]}!′⟩⌋⌉∂∇∑∏")


@lru_cache(maxsize=4096)
def from_latex(latex: str) -> Typst:
    latex, depth = source.without_comments(latex).strip(), 0
    if comment := re.search(r"(?<!\\)% *[A-Za-z]{2}.*", latex):  # which follows a number
        raise Unsettable(source.MAY_BE_A_COMMENT, comment[0])
    latex = ESCAPED_SUBSCRIPT.sub(lambda found: "_" if found[1] else found[0], latex)
    # Typst lines up equations best when they are the whole formula.
    while (whole := WHOLE.match(latex)) and whole[1].rstrip("*") in known.EQUATIONS:
        body, end = source.environment(latex, whole.end(), whole[1])
        if end < len(latex) or (depth := depth + 1) > DEEPEST:
            break
        latex = _equations(whole[1], body).strip()
    return Typst(" \\ ".join(" & ".join(row) for row in _rows(latex, 0, aligned=True)) or NOTHING)


def _equations(name: str, body: str) -> str:
    if name.startswith("alignat"):
        return body[source.argument(body, 0)[1] :]
    if name.startswith(("align", "flalign")):
        return r" \\ ".join(map(_pairs_apart, source.split(body, source.ROW_END)))
    return re.sub(r"&([^&]{1,12})&", r"&\1 ", body) if name.startswith("eqnarray") else body


def _pairs_apart(row: str) -> str:
    """Each two cells are one equation, and Typst leaves no gap before the next."""
    cells = source.split(row, "&")
    cells[2::2] = [rf"\qquad {cell}" for cell in cells[2::2]]
    return "&".join(cells)


def _rows(latex: str, depth: int, aligned: bool = False) -> list[list[str]]:
    rows = source.split(latex, source.ROW_END)
    rows = rows if rows[-1].strip() else rows[:-1]
    written = []
    for row in rows:
        # Wherever it is written, it is printed at the end. An inner environment moves its own.
        if (tag := TAG.search(row)) and _is_outermost(row[: tag.start()]):
            row = f"{row[: tag.start()]} {row[tag.end() :]} {tag[0]}"
        cells, before = [], ""
        for cell in source.split(row, "&"):
            reader = _Reader(cell, depth + 1, before=before if aligned else "")
            cells.append(reader.row())
            before = reader.before
        written.append(cells)
    return written


def _is_outermost(before: str) -> bool:
    return before.count(r"\begin") == before.count(r"\end")


def _sign(token: str) -> str:
    """The character that a token stands for, or ""."""
    if token in known.SIGNS or len(token) == 1:
        return known.SIGNS.get(token, token).strip("\\")
    code = convert_symbol(token) if token.startswith("\\") else None
    sign = chr(int(code, 16)) if code else ""
    return "" if sign and unicodedata.category(sign).startswith("M") else sign


def _escaped(sign: str) -> str:
    if sign.isascii() and sign.isalnum():
        return sign
    escape = f"\\u{{{ord(sign):x}}}"
    # Typst would set these apart like relations.
    return f'class("normal", {escape})' if sign in "|‖⊤⊥" else escape


def _needs_brackets(value: str, before: str, after: str) -> bool:
    """Whether it could be misread: 3 - -2, -2^2, η - 4 for η times -4, or 23 for 2 times 3."""
    if value.startswith((r"\begin", r"\left(", r"\text")):
        return False
    is_plain = bool(re.fullmatch(r"[\d.]+", value))
    is_sum = bool(re.search(r".[-+]", re.sub(r"\{[^{}]*\}", "", value)))
    if before == "term" or re.match(r"[0-9]|\\[dt]?frac", after):
        return True
    if is_plain:
        return False
    if after in ("^", "!", "'") or (before == "/") or (after == "/" and value[0] != "-"):
        return True
    is_factor = bool(re.match(rf"[A-Za-z({OPEN}/]|\\(?!right|quad|text|[,;])", after))
    return (bool(before) and (value.startswith("-") or is_sum)) or (is_sum and is_factor)


def _indices(latex: str) -> str:
    """Side by side they are no product. Commas keep 1 and 12 from reading as 11 and 2."""
    if re.search(rf"{OPEN}\d\d", latex):
        latex = ",".join(re.findall(r"[A-Za-z]+|[0-9]+", latex))
    return latex.replace(OPEN, "").replace(CLOSE, "")


def _is_in_a_product(token: str) -> bool:
    commands = {*known.FONTS, *known.WITH_ARGUMENTS, "sqrt", *",;: "} - known.WORDS
    if token.startswith("\\") and token[1:] in {*commands, *known.OPERATORS}:
        return token[1:] in commands
    return token[0] in f"{OPEN}0123456789^_'!/" or _sign(token).isalpha()


@dataclass
class _Reader:
    """Reads one cell, from left to right."""

    latex: str
    depth: int
    before: str = ""  # what a number would follow: a "term", "sign", "function", "/", or none
    after: str = ""  # the token that follows all of it
    at: int = 0
    bars: int = 0  # every second one closes

    def peek(self) -> str:
        found = TOKEN.match(self.latex, self.at)
        return found[1] if found else ""

    def take(self) -> str:
        found = TOKEN.match(self.latex, self.at)
        self.at = found.end() if found else len(self.latex)
        return found[1] if found else ""

    def raw(self) -> str:
        text, self.at = source.argument(self.latex, self.at)
        return text

    def refuse(self, why: str, quote: str = "") -> Unsettable:
        shown = " ".join(self.latex.split()).replace(OPEN, "").replace(CLOSE, "")
        return Unsettable(f"the formula {shown[:60]} cannot be set: {why}", quote or self.latex)

    def apart(self, latex: str) -> str:
        """Something that stands by itself, such as a numerator."""
        return _Reader(latex, self.depth + 1).row()

    def argument(self) -> str:
        if self.peek()[1:] in {*known.FONTS, *known.WITH_ARGUMENTS, "sqrt", "operatorname"}:
            self.deeper()
            written = self.atom()  # as in x_\text{old}
            self.depth -= 1
            return written
        return self.apart(self.raw())

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST:
            raise self.refuse(f"it is nested more than {DEEPEST} deep. Simplify it.")

    def in_line(self, latex: str) -> str:
        """A group whose edges cannot be seen."""
        inner = _Reader(latex, self.depth + 1, self.before, self.peek() or self.after)
        written = inner.row()
        self.before = inner.before
        return written

    def row(self, until: str = "") -> str:
        self.deeper()
        written: list[str] = []
        while (token := self.peek()) not in ("", until):
            if token in (r"\over", r"\choose"):
                self.take()
                form = "frac" if token == r"\over" else "binom"
                written = [f"{form}({' '.join(written) or NOTHING}, {self.row(until)})"]
            elif token[1:] in known.SWITCHES:
                written.append(known.FONTS[self.take()[1:]] % self.row(until))
            elif token == r"\color":
                self.take()
                written.append(f"tinted(#{colour(self.raw())}, {self.row(until)})")
            else:
                written.append(self.scripted(NOTHING if token in "_^'" else self.atom()))
        self.depth -= 1
        return TIGHT.join(filter(None, written)) or NOTHING

    def scripted(self, base: str) -> str:
        scripts, before, primes = {}, self.before, 0
        while (token := self.peek()) in ("_", "^", "'", r"\limits", r"\nolimits"):
            self.take()
            if token == "'":
                primes += 1
                scripts["tr"] = f"primes(#{primes})"
            elif token.startswith("\\"):
                base = f"{'scripts' if 'no' in token else 'limits'}({base or NOTHING})"
            elif (place := "b" if token == "_" else "t") in scripts:
                raise self.refuse(f"it has {token} twice in a row. Add braces.")
            elif place == "b" and (indices := INDICES.match(self.latex, self.at)):
                scripts[place], self.at = self.apart(_indices(indices[1])), indices.end()
            else:
                scripts[place] = self.argument()
        self.before = before
        listed = ", ".join(f"{place}: {script}" for place, script in scripts.items())
        return f"attach({base or NOTHING}, {listed})" if scripts else base

    def atom(self) -> str:
        if self.peek() == "{":
            return self.in_line(self.raw())
        token = self.take()
        if token.startswith(OPEN):
            return self.value(token[1:-1])
        if token[0] in "0123456789":
            self.before = "term"
            return token
        if token == "~":
            return "space"
        if token in ("}", "$", "#", "&", "\\\\", r"\right", r"\end"):
            raise self.refuse(f"{token} is out of place. Remove it, or add what it pairs with.")
        if token.startswith("\\") and (written := self.command(token[1:])) is not None:
            return written
        if not (sign := _sign(token)):
            raise self.refuse(unknown(token), token)
        self.bars += sign in "|‖"
        if sign.isalnum() or sign in SIGNS_THAT_END_A_TERM or (sign in "|‖" and not self.bars % 2):
            self.before = "term"
        else:
            self.before = "/" if sign == "/" else "sign" if sign in SIGNS_BEFORE_A_NUMBER else ""
        return _escaped(sign)

    def value(self, latex: str) -> str:
        # No factor is written 00, so these are the last digits of the value.
        if zeros := re.compile(r"0[0-9]*+(?!\.[0-9])").match(self.latex, self.at):
            if not re.fullmatch(r"-?[0-9]+", latex):
                raise self.refuse("only a whole number can go on in digits. Multiply in the {{ }}.")
            latex, self.at = latex + zeros[0], zeros.end()
        rest = re.sub(r"^(\s|\\[,;:! ])*", "", self.latex[self.at : self.at + 40])
        after = _Reader(rest, 0).peek() or self.after
        if _needs_brackets(latex, self.before, after):
            # All of -3x is the argument in \tanh -3x, so the brackets go round all of it.
            if self.before == "function" and (product := self.rest_of_product()):
                latex = f"{OPEN}{latex}{CLOSE}{product}"
            latex = rf"\left({latex}\right)"
        self.before = "term"
        return self.apart(latex)

    def rest_of_product(self) -> str:
        start, depth, bars = self.at, 0, 0
        while token := self.peek():
            if token == "{":
                self.raw()
                continue
            if token in ("(", "[", r"\left"):
                depth += 1
            elif depth:
                depth -= token in (")", "]", r"\right")
            elif token in ("|", r"\|") and not self.bars % 2:
                bars += 1
            elif not bars % 2 and (
                not _is_in_a_product(token) or DIFFERENTIAL.match(self.latex, self.at)
            ):
                break
            if self.take() in (r"\left", r"\right"):
                self.take()
        return self.latex[start : self.at]

    def command(self, name: str) -> str | None:
        """First those that are no term, and so leave `before` as they see fit."""
        if name in known.IDLE or SIZED.fullmatch(f"\\{name}"):
            if name not in known.IDLE and self.peek() == ".":
                self.take()
            return ""
        if name in known.SETTINGS or name == "hspace":
            self.at += self.latex.startswith("*", self.at)
            self.raw()
            return "quad" if name == "hspace" else ""
        if name in known.SPACES:
            self.before = "" if "quad" in name else self.before
            return known.SPACES[name]
        if name in known.WORDS:
            words = self.raw()
            self.before = "" if words.endswith(" ") else "term"
            return known.FONTS[name] % self.words(words)
        if name in known.FONTS:
            letters = self.raw() if self.peek()[1:] not in known.FONTS else None
            if letters and name == "mathrm" and re.fullmatch(r"[A-Za-z]{2,}", letters):
                self.before = "term"
                return string(letters)
            return known.FONTS[name] % (
                self.argument() if letters is None else self.in_line(letters)
            )
        if name == "textcolor":
            return f"tinted(#{colour(self.raw())}, {self.in_line(self.raw())})"
        if name == "not":
            self.before = ""
            if not (sign := _sign(self.take())):
                raise self.refuse(r"\not must be followed by a sign.", r"\not")
            struck = unicodedata.normalize("NFC", f"{sign}\u0338")
            return _escaped(struck) if len(struck) == 1 else f'marked("cancel", {_escaped(sign)})'
        if name == "middle":
            self.before = ""
            return f"mid({_escaped(self.delimiter() or '|')})"
        if name in known.STACKED:
            script, base = self.argument(), self.argument()
            return f"attach(limits({base}), {known.STACKED[name]}: {script})"
        if name in known.OPERATORS or name == "operatorname":
            self.before = "sign" if name in ("mod", "bmod") else "function"
            return self.operator(name)
        written = self.term(name)
        self.before = self.before if written is None else "term"
        return written

    def term(self, name: str) -> str | None:
        if form := known.WITH_ARGUMENTS.get(name):
            return form % tuple(self.argument() for _ in range(form.count("%s")))
        match name:
            case "sqrt":
                index, self.at = source.option(self.latex, self.at)
                root = f"root({self.apart(index)}, " if index else "sqrt("
                return f"{root}{self.argument()})"
            case "tag":
                is_bare = self.peek() == "*" and bool(self.take())
                return f"wide {self.words(self.raw() if is_bare else f'({self.raw()})')}"
            case "substack":
                return _table(_rows(self.raw(), self.depth), "", "")
            case "left":
                return self.fenced()
            case "begin":
                return self.environment(self.raw())
        return None

    def operator(self, name: str) -> str:
        has_limits = name in known.WITH_LIMITS
        if name == "operatorname":
            has_limits = self.peek() == "*" and bool(self.take())
            latex = self.raw()
            name = re.sub(r"\\[,;: ]", " ", latex)
            if not re.fullmatch(r"[\w .-]+", name):
                return f"op(upright({self.apart(latex)}), limits: #{str(has_limits).lower()})"
        name = "mod" if name == "bmod" else name
        return f"op({string(name)}, limits: #{str(has_limits).lower()})"

    def words(self, text: str) -> str:
        """What \\text holds, which may be mathematics again."""
        written, words, at = [], "", 0
        special = re.compile(rf"\$([^$]*)\$|\\\((.*?)\\\)|({HOLE})|\\([A-Za-z]+|.)|[{{}}~]", re.S)
        while found := special.search(text, at):
            words, at, name = words + text[at : found.start()], found.end(), found[4]
            if maths := found[1] or found[2] or found[3]:
                inner = self.apart(maths)
                inner = inner if found[3] else f"italic({inner})"
            elif name in known.WORDS or name in known.SWITCHES:
                end = source.argument(text, at)[1] if name in known.WORDS else len(text)
                inner, at = self.apart(text[found.start() : end]), end
            elif name and name not in known.IDLE:
                if not (sign := known.CHARACTERS.get(name) or _sign(found[0])):
                    raise self.refuse(unknown(found[0]), found[0])
                words += sign
                continue
            else:
                words += " " * (found[0] == "~")
                continue
            written += [_phrase(words), inner]
            words = ""
        return TIGHT.join(filter(None, [*written, _phrase(words + text[at:])])) or NOTHING

    def delimiter(self) -> str:
        token = self.take()
        sign = {"<": "⟨", ">": "⟩"}.get(token) or _sign(token)
        if not sign or sign not in "()[]{}|‖⟨⟩⌊⌋⌈⌉/.∣∥":
            raise self.refuse(rf"\left and \right need a bracket or a full stop, not {token}.")
        return {".": "", "∣": "|", "∥": "‖"}.get(sign, sign)

    def fenced(self) -> str:
        left, self.before = self.delimiter(), ""
        start, inside = self.at, self.row(until=r"\right")
        latex = self.latex[start : self.at].strip()
        if not self.take():
            raise self.refuse(r"a \left has no \right. Add one.")
        right = self.delimiter()
        if latex.startswith("{") and source.argument(latex, 0)[1] == len(latex):
            latex = latex[1:-1].strip()  # MathType puts braces round everything
        lone = re.match(r"\\begin *\{(array|matrix)\}", latex)
        if lone and source.environment(latex, lone.end(), lone[1])[1] == len(latex):
            return _Reader(latex[lone.end() :], self.depth).environment(lone[1], (left, right))
        return f"lr({' '.join([*map(_escaped, left), inside, *map(_escaped, right)])})"

    def environment(self, name: str, brackets: tuple[str, str] | None = None) -> str:
        body, self.at = source.environment(self.latex, self.at, name)
        if name.rstrip("*") in known.EQUATIONS:
            rows = _rows(_equations(name, body), self.depth, aligned=True)
            steps = (" & ".join(f"display({cell})" for cell in row) for row in rows)
            return f"mat(delim: #none, {'; '.join(steps)})"
        if name.rstrip("*") not in known.MATRICES:
            begin = f"\\begin{{{name}}}"
            raise self.refuse(f"{begin} is not known here. Use array, bmatrix or aligned.", begin)
        columns = ""
        if name == "array" or name.endswith("*"):
            body = body[source.option(body, 0)[1] :]
        if name == "array":
            columns, at = source.argument(body, 0)
            body = body[at:]
        lines = source.split(body, source.ROW_END)
        across = [i for i, line in enumerate(lines) if r"\hline" in line]
        rows = _rows(body.replace(r"\hline", ""), self.depth)
        columns = re.sub(
            r"\*\{(\d\d?)\}\{([^{}]*)\}", lambda found: int(found[1]) * found[2], columns
        )
        letters = re.sub(r"\{[^{}]*\}|[^lcrp|]", "", columns)
        down = [len(letters[: bar.start()].replace("|", "")) for bar in re.finditer(r"\|", letters)]
        side = {"l": "left", "c": "center"}.get(letters.strip("|")[:1], "right")
        left, right = brackets or known.MATRICES[name.rstrip("*")]
        if name == "array" and not (left or down):  # its columns may be whole formulas
            rows = [[f"{cell} thick thick" for cell in row[:-1]] + row[-1:] for row in rows]
        return _table(rows, left, right, side, across, down)


def _phrase(words: str) -> str:
    return string(re.sub(r"\s+", " ", words)) if words else ""


def _table(
    rows: list[list[str]],
    left: str,
    right: str,
    side: str = "right",
    across: list[int] | None = None,
    down: list[int] | None = None,
) -> str:
    """`across` and `down` are the rows and columns after which a line is drawn."""
    rows = rows or [[NOTHING]]
    if (left, right) == ("{", ""):
        return f"cases({', '.join(' quad & '.join(row) for row in rows)})"
    width = max(map(len, rows))
    cells = "; ".join(", ".join(row + [NOTHING] * (width - len(row))) for row in rows)
    brackets = ", ".join(string(sign) if sign else "none" for sign in (left, right))
    inner = [
        "".join(f"{n}, " for n in sorted(set(lines or ())) if 0 < n < count)
        for lines, count in ((across, len(rows)), (down, width))
    ]
    table = f"mat(delim: #({brackets}), align: #{side}, {cells})"
    return f"divided(#({inner[0]}), #({inner[1]}), {table})" if any(inner) else f"display({table})"


def colour(name: str) -> str:
    if re.fullmatch(r"#[0-9a-fA-F]{6}", name):
        return string(name)
    if name.strip().lower() not in known.COLOURS:
        said = f"the colour {name[:30]} is not known here. Use {', '.join(known.COLOURS)}."
        raise Unsettable(said, f"{{{name}}}")
    return string(known.COLOURS[name.strip().lower()])


def unknown(command: str) -> str:
    if known.CONDITIONAL.fullmatch(command[1:]):
        return f"{command} cannot be set here. Keep only what students are to see."
    if remedy := known.REFUSED.get(command[1:]):
        return f"{command} cannot be set here. {remedy}"
    return rf"{command} is not a command that is known here. Define it with \newcommand."
