"""Lists and tables: LaTeX's environments, and the places where Markdown would lose something."""

import re
import textwrap
from typing import TYPE_CHECKING

from perceptutor.templates.documents.maths import string
from perceptutor.templates.markup import source
from perceptutor.templates.markup import vocabulary as known
from perceptutor.templates.markup.source import Unsettable, argument, option

if TYPE_CHECKING:
    from perceptutor.templates.markup.prose import Reader

HTML = {
    "a", "p", "div", "span", "font", "table", "ul", "ol", "pre", "details", "figure", "iframe",
    "h1", "h2", "h3", "h4", "small", "blockquote",
}  # fmt: skip
RULES = (
    r"\\(?:hline|toprule|midrule|bottomrule)\b(?:\(\))?|\\(?:endhead|endlastfoot)\b"
    r"|\\(?:noalign|cline|cmidrule)(?:\(\w*\))?\{[^{}]*\}"
)
COUNTERS = {r"\alph*": "a", r"\Alph*": "A", r"\roman*": "i", r"\Roman*": "I", r"\arabic*": "1"}
NESTED = ("1.", "(a)", "i.", "A.")  # as LaTeX numbers its lists


def environment(reader: "Reader", name: str, body: str) -> str:
    kind, begin = name.removesuffix("*"), f"\\begin{{{name}}}"
    if kind in known.EQUATIONS or kind in known.MATRICES:
        return reader.hole(source.Hole("display", f"{begin}{body}\\end{{{name}}}"))
    if kind == "comment":
        return ""
    if kind in ("center", "quote", "quotation"):
        form = "#centred[%s];" if kind == "center" else "#quote(block: true)[%s];"
        return _apart(form % reader.inner(body))
    settings, at = option(body, 0)
    for _ in range(known.WRAPPERS.get(kind, kind in ("minted", "tabularx") or name == "tabular*")):
        at = argument(body, at)[1]
    if kind in ("verbatim", "lstlisting", "minted"):
        code = textwrap.dedent(body if kind == "verbatim" else body[at:]).strip("\n")
        return _apart(reader.hole(source.Hole("listing", code.rstrip())))
    if kind in known.WRAPPERS:
        return _apart(reader.inner(body[at:]))
    if kind in ("itemize", "enumerate", "description", "compactitem", "compactenum"):
        return _apart(_list(reader, "enum" in kind, settings or "", body[at:]))
    if kind in ("tabular", "tabularx", "longtable"):
        return _apart(_table(reader, body[argument(body, at)[1] :]))
    remedy = "Save it as a picture." if "picture" in kind else "Remove it, or use Markdown."
    raise Unsettable(f"{begin} is not known here. {remedy}", begin)


def _apart(typst: str) -> str:
    return f"\n\n{typst}\n\n"


def _list(reader: "Reader", is_numbered: bool, settings: str, body: str) -> str:
    opening, *items = source.split(re.sub(f"(?m){source.COMMENT}", "", body), r"\\item\b")
    reader.lists += is_numbered
    labels, bodies = [], []
    for item in items:
        label, at = option(item, 0)
        labels.append(label if label is None else reader.inner(label))
        bodies.append(f"[{reader.inner(item[at:])}]")
    reader.lists -= is_numbered
    pattern = _numbering(settings, reader.lists) if is_numbered else ""
    number = int(found[1]) if (found := re.search(r"start *= *(\d{1,4})", settings)) else 1
    before = reader.inner(re.sub(r"\\itemsep *=? *[-\d.]+\w\w", "", opening))
    if pattern in ("", "1.") and all(label is None for label in labels):
        return f"{before}#{f'numbered({number})' if pattern else 'list()'}{''.join(bodies)};"
    rows = []
    for label, words in zip(labels, bodies, strict=True):
        if label is None:
            label = f"#numbering({string(pattern)}, {number});" if pattern else "•"
            number += 1
        rows.append(f"([{label}], {words})")
    return f"{before}#labelled({', '.join(rows)});"


def _numbering(settings: str, depth: int) -> str:
    """From [(a)] or [label=(\\alph*)]."""
    for counter, letter in COUNTERS.items():
        settings = settings.replace(counter, letter)
    found = re.search(r"(?:^|label *=)(?:[ {]|\\[a-z]+)*(\(?[aAiI1][.):]?)[ }]*(?:,|$)", settings)
    return found[1] if found else NESTED[depth % len(NESTED)]


def _table(reader: "Reader", body: str) -> str:
    lines = source.split(re.sub(RULES, "", source.without_comments(body)), source.ROW_END)
    rows = [[_cell(reader, cell) for cell in source.split(ln, "&")] for ln in lines if ln.strip()]
    widths = [sum(span for span, _ in row) for row in rows]
    width = max(widths, default=1)
    cells = "".join(
        "".join(f"{cell}, " for _, cell in row) + "[], " * (width - used)
        for row, used in zip(rows, widths, strict=True)
    )
    return f"#table(columns: {width}, {cells});"


def _cell(reader: "Reader", latex: str) -> tuple[int, str]:
    """With the number of columns that it takes."""
    found = re.match(r"\s*\\multi(column|row)\s*\{([1-9]\d?)\}", latex)
    if not found:
        return 1, f"[{reader.inner(latex)}]"
    span = int(found[2]) if found[1] == "column" else 1
    words = reader.inner(latex[argument(latex, found.end())[1] :])
    return span, f"table.cell(colspan: {span})[{words}]"


def overfull(rows: list[str]) -> str:
    """The first row of a Markdown table that has cells under no heading. Markdown drops those."""
    cells = [re.split(r"(?<!\\)\|", row.strip(" \t>").removeprefix("|")) for row in rows]
    width = len([cell for cell in cells[1] if cell.strip()])
    return next((r for r, own in zip(rows, cells, strict=True) if "".join(own[width:]).strip()), "")


def with_signs_kept(markdown: str) -> str:
    """A lone plus or minus that begins a line in the middle of a sentence is no bullet."""

    def kept(paragraph: str) -> str:
        if len(re.findall(r"(?m)^\s*([-+*]|\d+[.)]) ", paragraph)) != 1:
            return paragraph
        return re.sub(r"(?m)^([^#\n].*[^\s:.?!*]\n)([-+] )", r"\1\\\2", paragraph)

    return markdown if "```" in markdown else "\n\n".join(map(kept, markdown.split("\n\n")))
