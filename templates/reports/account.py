"""What is said about one problem, as plain data that the record can keep.

Accounts outlive the release that made them, so a field that is added here needs a default.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from perceptutor.errors import BadInput
from perceptutor.grader.python.values import as_source
from perceptutor.grader.verdict import Cell, Check, FailedCall, FailedCase, Mark, Verdict
from perceptutor.problems.function import function_of
from perceptutor.problems.kind import Mistake, Note, Problem
from perceptutor.solutions.exact import Value, each, entries
from perceptutor.solutions.notation import SHORT_DECIMAL, is_unwieldy, show
from perceptutor.templates.figures.svg import draw
from perceptutor.templates.reports.labels import has_neurons, label_of
from perceptutor.templates.reports.redone import Working, brief, working
from perceptutor.templates.reports.sayings import MARKUP, is_authors, is_telling, said

LONGEST_SHOWN = 400  # characters of what a function returned
MOST_WORKED = 3  # wrong answers of one problem


@dataclass(frozen=True)
class Named:
    name: str
    explanation: str
    hint: str = ""
    part: str = ""  # of a question, the one that it is about


@dataclass(frozen=True)
class Box:
    """One typed answer."""

    symbol: str
    step: int | None
    mark: Mark
    typed: str
    expected: str
    error: str
    chosen: bool
    unique: bool
    same_as_example: bool
    name: str = ""
    label: str | None = None  # see labels.py
    about: str = ""
    form: str = ""  # "words" are not mathematics, and "matrices" have their own signs
    words: Mapping[str, str] = field(default_factory=dict)  # of each choice, unless it has markup
    picked: str = ""  # the letters that were read from what was typed
    due: str = ""  # if it is wrong: what the student's own earlier answers give
    working: Working | None = None  # which leads to that
    is_due_key: bool = False  # the two differ by no more than the student's rounding


@dataclass(frozen=True)
class Call:
    source: str
    returned: str
    expected: str
    complaint: str
    unique: bool


@dataclass(frozen=True)
class Account:
    mistakes: Sequence[Named] = ()
    notes: Sequence[Note] = ()
    cells: Sequence[Box] = ()
    checks: Sequence[Check] = ()
    call: Call | None = None
    case: FailedCase | None = None
    figure: str = ""  # SVG
    has_rings: bool = False  # round the figure's points that the answer gets wrong
    by_parts: bool = False
    is_right: bool = False
    typeset: Mapping[str, str] = field(default_factory=dict)  # HTML for some of those words
    made: Sequence[Named] = ()  # mistakes whose words give a formula away
    telling: Sequence[str] = ()  # words with a value that is not on the sheet: hints hide them
    verbatim: Sequence[str] | None = None  # words in which to look for no formulas; None is all
    bold: tuple[str, ...] = ()  # the letters that stand for vectors
    symbols: tuple[str, ...] = ()  # the textbook's that have several letters
    part_order: Sequence[str] = ()  # of a question, with those that a person marks

    def named(self, hints: bool) -> list[Named]:
        """The mistakes that may be explained."""
        if hints:
            return [one for one in self.mistakes if one.explanation not in self.telling]
        return [*self.mistakes, *_once_each(self.made)]


def account_of(problem: Problem, verdict: Verdict) -> Account:
    figure, typeset, telling, verbatim = verdict.figure, {}, [], []
    book = problem.book

    def worded(text: str) -> str:
        if is_authors(problem, text):
            verbatim.append(text)
        try:
            words, html = said(problem, text)
        except BadInput:  # a slip in the wording holds up no mark, and `preview` reports it
            return text
        if html:
            typeset[words] = html
        if is_telling(problem, text):
            telling.append(words)
        return words

    def spelt(text: str) -> str:
        return worded(problem.spelt(text))

    notes = [replace(n, text=worded(n.text), hint=worded(n.hint)) for n in verdict.notes]
    if problem.kind.function:  # these quote code, and what it printed
        verbatim += [words for note in notes for words in (note.text, note.hint)]
    return Account(
        mistakes=[
            Named(m.name, spelt(m.explanation), spelt(m.hint), _part(problem, m))
            for m in verdict.mistakes
        ],
        notes=notes,
        typeset=typeset,
        telling=telling,
        made=[Named(m.name, m.explanation, m.hint) for m in verdict.made],
        cells=_boxes(problem, verdict),
        verbatim=verbatim,
        bold=(book.weight_symbol, book.input_symbol) if has_neurons(problem) else (),
        symbols=tuple(one for one in (book.net_symbol, book.rate_symbol) if len(one) > 1),
        part_order=[part.name for part in problem.kind.parts],
        checks=verdict.checks,
        call=_call(problem, verdict.call) if verdict.call else None,
        case=verdict.case,
        figure=str(draw(figure).svg) if figure else "",
        has_rings=bool(figure and any(point.ringed for point in figure.points)),
        by_parts=bool(problem.kind.parts),
        is_right=all(part.share >= 1 for part in verdict.parts if not part.awaited)
        and bool(verdict.parts),
    )


def _once_each(made: Sequence[Named]) -> list[Named]:
    """One slip in several parts is explained once."""
    found: dict[tuple[str, str], Named] = {}
    for mistake in made:
        whose, _, slip = mistake.explanation.partition(" is ")
        if earlier := found.get((mistake.name, slip)):
            also = whose.replace("Your", "So is your", 1)
            mistake = replace(earlier, explanation=f"{earlier.explanation} {also}.")
        found[mistake.name, slip] = mistake
    return list(found.values())


def _part(problem: Problem, mistake: Mistake) -> str:
    return next(iter(mistake.swap), "") if len(problem.kind.parts) > 1 else ""


def _boxes(problem: Problem, verdict: Verdict) -> list[Box]:
    """A table's later rows repeat an error, so only the first in each column is worked out."""
    boxes, columns = list[Box](), set[str]()
    for cell in verdict.cells:
        box = _box(problem, cell, verdict.answers.get(cell.field.name))
        is_calculated = cell.due is not None and not (cell.field.chosen or cell.field.form)
        if cell.mark is Mark.WRONG and is_calculated:
            is_key = all(earlier.mark is Mark.RIGHT and not earlier.chosen for earlier in boxes)
            box = replace(box, due=brief(cell.due, cell.field.digits), is_due_key=is_key)
            column = box.name.removesuffix(str(box.step))
            if not cell.error and column not in columns and len(columns) < MOST_WORKED:
                columns.add(column)
                box = replace(box, working=working(problem, verdict.answers, cell))
        boxes.append(box)
    return boxes


def _box(problem: Problem, cell: Cell, answer: Value) -> Box:
    field = cell.field
    is_shown = cell.expected is not None and cell.mark is not Mark.RIGHT
    form = "words" if field.form == "words" or field.choices else ""
    digits = field.digits
    if digits is None and problem.kind.question and any(map(is_unwieldy, entries(cell.expected))):
        digits = SHORT_DECIMAL
    words = zip(field.choices, field.words, strict=False)
    return Box(
        symbol=field.symbol,
        step=field.step,
        mark=cell.mark,
        typed=cell.typed,
        expected=show(cell.expected, digits) if is_shown else "",
        error=cell.error,
        chosen=field.chosen,
        unique=field.unique,
        same_as_example=cell.same_as_example,
        name=field.name,
        label=label_of(problem, field),
        about=field.about,
        form="matrices" if field.shapes else form,
        words={letter: "" if MARKUP.search(text) else text for letter, text in words},
        picked=answer if field.words and isinstance(answer, str) else "",
    )


def call_source(problem: Problem, arguments: Sequence[Value]) -> str:
    """A call to paste into a file or a notebook."""
    function = function_of(problem)
    names, lines = function.parameters(problem.book), []
    for name, value in zip(names, arguments, strict=True):
        if isinstance(value, dict) and "file" in value:
            lines += [f'{name} = "example.txt"', f'with open({name}, "w") as file:']
            lines.append(f"    file.write({value['file']!r})")
        else:
            lines.append(f"{name} = {as_source(value)}")
    return "\n".join([*lines, f"print({function.name}({', '.join(names)}))"])


def _call(problem: Problem, call: FailedCall) -> Call:
    names = function_of(problem).returns

    def named(value: Value) -> str:
        if names and isinstance(value, list) and len(value) == len(names):
            return "\n".join(f"{n} = {_brief(v)}" for n, v in zip(names, value, strict=True))
        return _brief(value)

    return Call(
        source=call_source(problem, call.arguments),
        returned="" if call.returned is None else named(call.returned),
        expected=named(call.expected),
        complaint=call.complaint,
        unique=call.unique,
    )


def _brief(value: Value) -> str:
    text = repr(
        each(
            lambda x: int(x) if isinstance(x, float) and abs(x) < 1e15 and x == int(x) else x, value
        )
    )
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]} …"
