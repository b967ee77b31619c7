"""A text as Typst, with holes for what differs between students. It is read once for a class.

Mathematics, code and LaTeX's commands are set first, and one private character stands in for each.
Markdown then reads what is left, and so never sees a bar or a minus that is not its own.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from perceptutor.templates.documents.maths import string
from perceptutor.templates.markup import layouts, source
from perceptutor.templates.markup import vocabulary as known
from perceptutor.templates.markup.macros import expanded
from perceptutor.templates.markup.source import (
    CLOSE,
    HOLE,
    OPEN,
    Hole,
    Unsettable,
    argument,
    option,
)
from perceptutor.templates.markup.tex import colour, unknown

FIRST = 0x100000  # of the characters that stand in
DEEPEST_MARKDOWN = 16  # of markdown-it's levels; it drops what is past its 20th
STAND_IN = "[\U00100000-\U0010ffff]"
SPECIAL = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "fence": source.FENCE,
            "address": r"\]\([^()\s]*\)|https?://[^\s<>{}|]+",
            "comment": f"{source.COMMENT}|{source.NOTE}",
            "verb": source.VERB,
            "quoted": source.QUOTED,
            "span": source.SPAN,
            "doubled": r"\\\\\((?:[^\n]|\n(?!\n)){1,2000}?\\\\\)|\\\\\[(?s:.{1,2000}?)\\\\\]",
            "command": r"\\(?:[A-Za-z]+\*?|(?s:.))",
            "dollar": r"\$\$?",
            "tag": r"<(?P<element>[a-z]+\d?)\b[^<>]{0,500}>",
            "foreign": r"\[\^\w+\]|\{% *[a-z]+ |\{[.:=][a-z .-]+\}|^:::+",
            "group": r"\{",
            "percent": "%",
            "tie": r"(?<=[^\s\d~(])~(?=[^\s~])",
            "times": rf"(?<=[\w){CLOSE}])\*{{1,2}}(?=[\w({OPEN}])",
        }.items()
    ),
    re.MULTILINE,
)
IS_LATEX = re.compile(r"\\(text(bf|it|tt)|emph|item|noindent|(sub)*section|begin\{tabular)")
# Braces that can only be LaTeX's.
GROUP = r"\{(\s*\\[A-Za-z]|[][]?\}|[^{}$\n]*\\(emph|text[a-z]*)\{)"
BLANK = '#"________";'  # to fill in
WRAPPED = {"strong": "strong", "em": "emph", "s": "strike"}


@lru_cache(maxsize=2048)
def read(text: str, shared: tuple[str, ...] = ()) -> list[str | Hole]:
    reader = Reader(bool(IS_LATEX.search(text)))
    text = source.RESERVED.sub("\ufffd", text.replace("\r\n", "\n"))
    pieces = reader.blocks(expanded(text, shared)).split("\0")
    return [reader.holes[int(piece)] if i % 2 else piece for i, piece in enumerate(pieces)]


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@dataclass
class Reader:
    is_latex: bool  # so its indents are not code
    depth: int = 0  # in LaTeX's arguments and environments
    lists: int = 0  # of numbered items, round this place
    holes: list[Hole] = field(default_factory=list)
    set_aside: list[tuple[str, str]] = field(default_factory=list)  # as written, and as Typst

    def hole(self, hole: Hole) -> str:
        self.holes.append(hole)
        return f"\0{len(self.holes) - 1}\0"

    def fault(self, written: str, error: Unsettable) -> str:
        return self.hole(Hole("fault", self.restored(written), str(error), error.quote))

    def restored(self, text: str) -> str:
        return re.sub(STAND_IN, lambda found: self.set_aside[ord(found[0]) - FIRST][0], text)

    def inner(self, latex: str) -> str:
        if self.depth >= source.DEEPEST:
            raise Unsettable(f"this is nested more than {source.DEEPEST} deep. Simplify it.", latex)
        self.depth += 1
        try:
            return self.blocks(latex)
        finally:
            self.depth -= 1

    def blocks(self, text: str) -> str:
        left = self._without_latex(text)
        if self.depth:
            left = re.sub(r"(?m)^[ \t]+", "", left)
        return self._markdown(left)

    def _without_latex(self, text: str) -> str:
        left, at = [], 0
        while found := SPECIAL.search(text, at):
            left.append(text[at : found.start()])
            try:
                typst, at = self._special(text, found)
            except Unsettable as error:
                typst, at = self.fault(text[found.start() :], error), len(text)
            written = text[found.start() : at]
            if typst is None:
                left.append(written)
            elif typst:
                if len(self.set_aside) > 0xFFF0:
                    raise Unsettable("this text has too many formulas. Split it.", text)
                left.append(chr(FIRST + len(self.set_aside)))
                self.set_aside.append((written, typst))
        return "".join([*left, text[at:]])

    def _special(self, text: str, found: re.Match[str]) -> tuple[str | None, int]:
        """Its Typst, or None if it is left to Markdown; and where it ends."""
        written, at = found[0], found.end()
        match found.lastgroup:
            case "fence" if re.match(r"\s*```math\s", written):
                return self.hole(Hole("display", written.strip()[7:].strip("`"))), at
            case "comment":
                return "", at
            case "verb":
                return self.hole(Hole("code", written.split(found["edge"])[1])), at
            case "span":
                return self.hole(Hole("code", " ".join(written.strip("`").split("\n")).strip())), at
            case "quoted":
                marks = "“”" if written.startswith("``") else "‘’"
                words = self.blocks(re.sub(r"^`+|(''|['\"])$", "", written))
                return f"{marks[0]}{words}{marks[1]}", at
            case "doubled":  # as Jekyll's pages have their mathematics
                return self.hole(
                    Hole("inline" if "(" in written[:3] else "display", written[3:-3])
                ), at
            case "command":
                return self._command(text, written[1:].removesuffix("*") or "*", at)
            case "dollar":
                return self._dollars(text, found.start(), written)
            case "group":
                return self._group(text, found.start())
            case "tag":
                return self._tag(text, found["element"], found)
            case "foreign":
                said = f"{written} is of a Markdown that is not read here. Put it in plain words."
                return self.fault(written, Unsettable(said, written)), at
            case "percent":
                return self._percent(text, at)
            case "tie":
                return "~", at
            case "times" if written == "*" or text[at].isdigit():
                return f"#{string(written)};", at
        return None, at

    def _percent(self, text: str, at: int) -> tuple[str | None, int]:
        """A pasted comment often holds the answer, so words after a % are never printed."""
        before, rest = text[max(at - 3, 0) : at - 1], text[at:].partition("\n")[0]
        number = re.search(rf"[\d{CLOSE}][$ ]?$", before)
        if not number and (self.depth or (self.is_latex and not rest.strip())):
            return "", at + len(rest)
        if not rest.strip() or rest[0] in ")].,;:?":  # as in "accuracy (%)"
            return None, at
        if number and not (before.endswith(" ") or self.depth):  # as in "5% of it"
            return None, at
        return self.fault("%", Unsettable(source.MAY_BE_A_COMMENT, f"%{rest}")), at

    def _dollars(self, text: str, start: int, opening: str) -> tuple[str | None, int]:
        at = start + len(opening)
        if opening == "$$":
            return self._formula(text, start, at, "$$")
        # Inside \text, a dollar begins mathematics again.
        closed = re.compile(r"(?:\\(?:text\w*|mbox)\{[^{}]*\}|\\.|[^$\n]|\n(?!\s*\n))*+\$", re.S)
        found = closed.match(text, at)
        latex, end = (found[0][:-1], found.end()) if found else ("", at)
        amount = rf"\d|{OPEN}"
        if re.match(amount, text[at : at + 1]):
            next_opens = re.search(r"[\s(]$", latex) and re.match(
                r"[^\s,.;:)]", text[end : end + 1]
            )
            next_is_price = re.match(amount, text[end : end + 1]) and not re.search(
                r"[\\^_]", latex
            )
            if not found or next_opens or next_is_price:
                return None, at
        if re.fullmatch(rf"[\d{CLOSE}]\$[\s,.]?", text[max(start - 1, 0) : at + 1]):
            return None, at
        if not found:
            said = r"this $ is never closed. Add another, or write \$ for a dollar."
            return self.fault("$", Unsettable(said, text[start:])), at
        return self.hole(Hole("inline", latex.strip("`"))), end

    def _formula(self, text: str, start: int, at: int, closing: str) -> tuple[str, int]:
        found = re.compile(rf"(?s)((?:\\.|[^\\])*?){re.escape(closing)}").match(text, at)
        if not found:
            raise Unsettable(f"{text[start:at]} is never closed. Add {closing}.", text[start:])
        is_quoted = text[text.rfind("\n", 0, start) + 1 : start].lstrip().startswith(">")
        latex = re.sub(r"\n *>", "\n", found[1]) if is_quoted else found[1]
        return self.hole(Hole("inline" if closing == r"\)" else "display", latex)), found.end()

    def _group(self, text: str, start: int) -> tuple[str | None, int]:
        """In Markdown a brace is a brace, as in {0, 1}."""
        if not (self.depth or re.match(GROUP, text[start : start + 200])):
            return None, start + 1
        latex, end = argument(text, start)
        if re.fullmatch(r"[-\w ]+(,[-\w ]+)+", latex):
            return None, start + 1
        if code := re.match(r"\s*\\(tt|ttfamily)\b\s*", latex):
            return self._code(latex[code.end() :]), end
        return self.inner(latex), end

    def _code(self, latex: str) -> str:
        if re.search(r"\\[A-Za-z]|(?<!\\)\$", latex):
            return self.inner(latex)
        return self.hole(Hole("code", re.sub(r"\\(.)|[{}]", r"\1", " ".join(latex.split()))))

    def _tag(self, text: str, name: str, found: re.Match[str]) -> tuple[str | None, int]:
        """Other things in angle brackets, such as <eos>, are text."""
        if name == "br":
            return "#linebreak();", found.end()
        end = text.find(f"</{name}>", found.end(), found.end() + 5000)
        if end >= 0 and name in (*known.TAGS, "code"):
            inside = text[found.end() : end]
            typst = (
                self._code(inside) if name == "code" else known.STYLES[name] % self.inner(inside)
            )
            return typst, end + len(name) + 3
        if name == "img" or (end >= 0 and name in layouts.HTML):
            said = f"HTML's <{name}> cannot be set. Write it in Markdown."
            return self.fault(found[0], Unsettable(said, found[0])), found.end()
        return None, found.end()

    def _command(self, text: str, name: str, at: int) -> tuple[str | None, int]:
        if name in ("(", "["):
            return self._formula(text, at - 2, at, {"(": r"\)", "[": r"\]"}[name])
        if name in ("\\", "newline", "linebreak", "\n"):
            row_end = re.compile(source.ROW_END).match(text, at - 2)
            return "#linebreak();", row_end.end() if row_end else at
        if name in known.ACCENTS and (
            letter := re.match(r"\{(\w)\}|([A-Za-z])", text[at : at + 3])
        ):
            accented = unicodedata.normalize("NFC", (letter[1] or letter[2]) + known.ACCENTS[name])
            return f"#{string(accented)};", at + letter.end()
        if name in known.CHARACTERS:
            return f"#{string(known.CHARACTERS[name])};", at
        if name in known.LAYOUT and name.isalpha():
            return "", at
        if not name.isalpha():
            return None, at  # Markdown has the same escapes
        if name in known.DECLARATIONS:
            return known.STYLES[name] % self.inner(text[at:]), len(text)
        if name in known.SETTINGS or name == "hspace":
            at = option(text, at)[1]
            for _ in range(known.SETTINGS.get(name, 1)):
                at = argument(text, at)[1]
            return " " * (name == "hspace"), at
        if name in known.STYLES and name not in known.TAGS:
            words, at = argument(text, option(text, at)[1])
            if re.fullmatch(r"\s*\\hspace\*?\{[^{}]*\}\s*", words):
                return BLANK, at
            return known.STYLES[name] % self.inner(words), at
        return self._other(text, name, at)

    def _other(self, text: str, name: str, at: int) -> tuple[str, int]:
        match name:
            case "par":
                return "\n\n", at
            case "hrulefill" | "dotfill":
                return BLANK, at
            case "rule":
                width, at = argument(text, option(text, at)[1])
                return "#dividing-line;" if "width" in width else BLANK, argument(text, at)[1]
            case "hypertarget":
                words, at = argument(text, argument(text, at)[1])
                return self.inner(words), at
            case "begin":
                kind, at = argument(text, at)
                body, at = source.environment(text, at, kind)
                return layouts.environment(self, kind, body), at
            case "texttt" | "url" | "lstinline":
                code, at = argument(text, at)
                return self._code(code), at
            case "ensuremath":
                latex, at = argument(text, at)
                return self.hole(Hole("inline", latex)), at
            case "href":
                address, at = argument(text, at)
                words, at = argument(text, at)
                return self.inner(words) + self._words(f" ({address})".replace("\\", "")), at
            case "color" | "textcolor":
                tint, at = argument(text, at)
                words, at = argument(text, at) if name == "textcolor" else (text[at:], len(text))
                return f"#coloured({colour(tint)})[{self.inner(words)}];", at
            case "includegraphics":
                file, at = argument(text, option(text, at)[1])
                return self.hole(Hole("picture", file.strip())), at
        command = f"\\{name}"
        said = f"{unknown(command)} Mathematics goes between dollars, and code between backticks."
        if name in known.REFUSED or known.CONDITIONAL.fullmatch(name):
            said = unknown(command)
        if name in ("ref", "eqref", "cite", "citep", "citet", "autoref", "cref"):
            said = r"only a labelled equation in this problem can be pointed to, by \ref or \eqref."
            said = f"{said} Write this {command} out."
            target = re.match(r"\{[^{}]*\}", text[at : at + 80])  # by which its line is found
            return self.fault(
                command, Unsettable(said, command + (target[0] if target else ""))
            ), at
        if name == "item":
            said = r"this \item is in no list. Remove it, or add \begin{enumerate} and its end."
        return self.fault(command, Unsettable(said, command)), at

    def _markdown(self, text: str) -> str:
        if "\n" not in self.restored(text).strip() and not re.match(r"\s*#+ ", text):
            # One line is no list and no quotation, so the choices "- 1" and "> 0" keep their signs.
            return self._children(Node(_parser().parseInline(text.strip())))
        tokens = _parser().parse(layouts.with_signs_kept(text))
        lines = text.split("\n")
        for token in tokens:
            if token.level >= DEEPEST_MARKDOWN and token.map:
                raise Unsettable("this is nested too deeply. Simplify it.", lines[token.map[0]])
            if token.type == "table_open" and token.map:
                rows = lines[token.map[0] : token.map[1]]
                if row := layouts.overfull(rows):
                    said = r"this row has more cells than its table. Write \| for a bar."
                    quote = source.revealed(self.restored(row))
                    return self.fault(text, Unsettable(said, quote))
        return self._children(Node(tokens), "\n\n")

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
            case "hr":
                return "#dividing-line;"
            case "code_inline":
                return self.hole(Hole("code", self.restored(node.content)))
            case "code_block" if self.is_latex or self._has_maths(node.content):
                return self._markdown(re.sub(r"(?m)^[ \t]+", "", node.content))
            case "fence" | "code_block":
                return self.hole(Hole("listing", self.restored(node.content).rstrip()))
            case "image":
                file = self.restored(_parser().normalizeLinkText(str(node.attrs["src"])))
                about = source.revealed(self.restored(node.content))
                return self.hole(Hole("picture", file, about))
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

    def _has_maths(self, text: str) -> bool:
        written = (self.restored(one) for one in re.findall(STAND_IN, text))
        return any(one.startswith(("$", r"\(", r"\[", r"\begin")) for one in written)

    def _words(self, text: str) -> str:
        written = []
        for i, piece in enumerate(re.split(f"({STAND_IN})", text)):
            piece = piece if i % 2 else _with_dashes(piece)
            if i % 2:
                written.append(self.set_aside[ord(piece) - FIRST][1])
            elif re.search(HOLE, piece):
                written.append(self.hole(Hole("words", piece)))
            elif piece:
                written.append(f"#{string(piece)};")
        return "".join(written)


def _with_dashes(words: str) -> str:
    """An option such as --seed keeps its hyphens."""
    words = re.sub(r"(?<!-)---(?!-)", "—", words)
    return re.sub(r"(?<=\d)--(?=\d)|(?<!\S)--(?!\S)", "–", words)
