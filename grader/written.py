"""Marks typed answers. A slip costs once, and dodging the work earns next to nothing."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

from perceptutor.grader.answers import Typed
from perceptutor.grader.diagnose import diagnose, other_textbook
from perceptutor.grader.verdict import Cell, Mark, Verdict
from perceptutor.problems.kind import Field, Judgement, Mistake, Note, Problem, Values, swapped
from perceptutor.problems.working import (
    agreement,
    attempt,
    choices,
    explains,
    follow,
    habits,
    is_filler,
    is_rough,
    native,
)
from perceptutor.solutions.notation import show
from perceptutor.solutions.textbooks import Textbook

IMPERFECT = 0.9  # the most that a calculation with any wrong answer keeps
ROUGH = 0.5  # for a right answer with too few digits
INVENTED = 0.4  # scales the credit for a table whose rows start from nothing

TOO_FEW_DIGITS = Note.for_all(
    "You rounded too much, and such an answer earns half. Give as many decimal places as the "
    "problem asks for. Where it asks for none, give the exact value, such as 1/3."
)
STANDS_STILL = Note.for_all(
    "Your working stands still where it should move, so most of it earns no credit."
)
UNFOUNDED = Note.for_all(
    "Several of your numbers do not come from the problem's, so what you built on them earns "
    "little. Start again from your first error."
)


def mark_written(problem: Problem, typed: Mapping[str, Typed]) -> Verdict:
    """`typed` holds the student's answers by field name."""
    answers = native(problem, {n: t.value for n, t in typed.items() if t.value is not None})
    chosen = _chosen(problem, answers)
    judgement, works = _judge(problem, chosen, answers)
    if chosen is None:
        working = _mark_without_design(problem, answers)
    else:
        working = _mark_working(problem, answers | chosen)

    marked = {cell.field.name: cell for cell in working.cells}
    cells = [
        _cell(problem, field, typed.get(name), marked.get(name), works or name in judgement.right)
        for name, field in problem.fields.items()
        if not (field.optional and name not in typed)
    ]
    calculated = any(not field.chosen for field in problem.fields.values())
    share = 0 if not problem.judge else problem.kind.judged_share if calculated else 1
    if judgement.credit == working.credit == 1:
        return Verdict(1, notes=judgement.notes, cells=cells)
    credit = share * judgement.credit + (1 - share) * working.credit * judgement.effort

    # The working of a trivial design, such as all zeros, fits many mistakes by chance.
    earnest = judgement.effort == 1
    mistakes = [*judgement.mistakes, *(working.mistakes if earnest else ())]
    notes = [*judgement.notes, *working.notes]
    complete = all(cell.mark not in (Mark.BLANK, Mark.UNREADABLE) for cell in cells)
    if complete and earnest and (other := _right_elsewhere(problem, answers)):
        if mistakes:
            notes.append(Note.for_all(other.explanation))
        else:
            mistakes.append(other)
    return Verdict(credit, mistakes, notes, cells, judgement.figure, slips=working.slips)


def _chosen(problem: Problem, answers: Values) -> Values | None:
    """The student's choices, or None if one that is needed is neither readable nor implied."""
    needed = [n for n, field in problem.fields.items() if field.chosen and not field.optional]
    if answers and not answers.keys() >= set(needed):
        answers = native(problem, problem.kind.infer(problem.quick, answers)) | answers
    chosen = {n: answers[n] for n, field in problem.fields.items() if field.chosen and n in answers}
    return chosen if chosen.keys() >= set(needed) else None


def _judge(problem: Problem, chosen: Values | None, answers: Values) -> tuple[Judgement, bool]:
    """The judgement, less the share of choices that had to be inferred; and whether they work."""
    if not problem.judge:
        return Judgement(1), True
    if not chosen:
        lack = "Your design is incomplete, so the answers that depend on it cannot be checked."
        return Judgement(0, [Note.for_all(lack)] if answers else []), False
    judgement = problem.judge(problem.quick, chosen)
    written = len(chosen.keys() & answers.keys()) / len(chosen)
    return replace(judgement, credit=judgement.credit * written), judgement.credit == 1


def _mark_without_design(problem: Problem, answers: Values) -> Verdict:
    """Most calculations rest on the choices, and without those cannot be checked."""
    free = {n: v for n, v in answers.items() if problem.fields[n].unique}
    if not free:
        return Verdict(0)
    marked = _mark_working(problem, free | native(problem, problem.design.answers))
    return replace(marked, cells=[cell for cell in marked.cells if cell.field.unique])


def _mark_working(problem: Problem, answers: Values) -> Verdict:
    """Marks each calculated answer against the key, and against the student's own earlier ones."""
    fields = [field for field in problem.fields.values() if not field.chosen]
    key = follow(problem, choices(problem, answers))
    if all(key[field.name] == answers.get(field.name) for field in fields):
        return Verdict(1, cells=[Cell(f, Mark.RIGHT, expected=key[f.name]) for f in fields])
    dues = [follow(problem, answers, unrounded=habit) for habit in habits(problem)]
    slips = 0  # an answer that matches the key by luck or by copying may still follow from nothing
    cells, rough, carried, right, clean = [], [], [], 0.0, True
    for field in fields:
        mark, name, as_key, as_own = Mark.BLANK, field.name, 0.0, 0.0
        if name in answers:
            as_key = agreement(field, answers[name], key[name])
            as_own = max(agreement(field, answers[name], due[name]) for due in dues)
            slips += as_own < 1
            if clean:  # so far they differ from the key by honest rounding at most
                as_key = max(as_key, as_own)
            mark = Mark.RIGHT if as_key == 1 else Mark.CARRIED if as_own == 1 else Mark.WRONG
            clean = clean and mark is Mark.RIGHT
        if mark is Mark.WRONG and any(
            is_rough(problem, field, answers[name], due[name]) for due in dues
        ):
            rough.append(name)
            as_own = max(as_own, ROUGH)
        right += as_key
        carried.append(max(as_own - as_key, 0))
        cells.append(Cell(field, mark, expected=key[name], due=dues[0][name]))
    if all(cell.mark is Mark.RIGHT for cell in cells):
        return Verdict(1, cells=cells)

    wrong = [cell for cell in cells if cell.mark is Mark.WRONG]
    # Among so many pairs of mistakes, one will fit a few stray answers by chance.
    pairs = slips > 2 and 2 * sum(field.name in answers for field in fields) >= len(fields)
    mistakes = _diagnose(problem, answers, pairs) if wrong else []
    effort = problem.kind.effort(problem, answers) if wrong and slips > 1 else 1
    notes = [TOO_FEW_DIGITS] * bool(rough and not mistakes)
    if mistakes:
        trust, effort = 1.0, (effort if effort < 0.5 else 1)
    else:
        errors = {cell.field.name for cell in wrong}.difference(rough)
        # Invented answers can be carried too, so each fresh error makes carrying worth less.
        trust = max(0, 1 - max(len(errors) - 1, 0) / max(len(fields) / 6, 3))
        filler = _first_filler(cells, answers)
        if _table_is_invented(cells, answers, errors):
            carried, effort = [], min(effort, INVENTED)
        elif any(carried[filler:]):
            carried = carried[:filler]
            notes.append(UNFOUNDED)
    if effort < 1:
        notes.append(UNFOUNDED if effort == INVENTED else STANDS_STILL)
    if wrong:
        notes.insert(0, _first_error(wrong[0], answers, alone=len(wrong) == 1 and any(carried)))
    credit = IMPERFECT * effort * (right + trust * sum(carried)) / len(fields)
    return Verdict(credit, mistakes, notes, cells, slips=slips)


def _first_filler(cells: list[Cell], answers: Values) -> int:
    """The place of the first list, outside a table, that is just one number over and over."""
    for place, cell in enumerate(cells):
        listed = cell.mark is Mark.WRONG and not cell.field.step
        if listed and is_filler(answers[cell.field.name], cell.due):
            return place
    return len(cells)


def _table_is_invented(cells: list[Cell], answers: Values, errors: set[str]) -> bool:
    """Each row hangs on its first answer. After a guess there, half the rest is right by luck."""
    rows = groupby((cell for cell in cells if cell.field.step), lambda cell: cell.field.step)
    firsts = [cell for _, (cell, *_) in rows if cell.field.name in answers]
    written = [answers[cell.field.name] for cell in firsts]
    founded = sum(
        agreement(cell.field, typed, cell.due) if cell.field.name in errors else 1
        for cell, typed in zip(firsts, written, strict=True)
    )
    filled = is_filler(written, [cell.due for cell in firsts])
    return len(firsts) >= 3 and (filled or founded <= len(firsts) / 4)


def _diagnose(problem: Problem, answers: Values, pairs: bool) -> list[Mistake]:
    def fits(*mistakes: Mistake) -> bool:
        return explains(problem, answers, swapped(mistakes))

    return diagnose(problem.mistakes, fits, lambda *found: attempt(problem, *found), pairs)


def _right_elsewhere(problem: Problem, answers: Values) -> Mistake | None:
    def is_right_under(book: Textbook) -> bool:
        moved = problem.under(book)
        judge = problem.judge
        chosen = choices(problem, answers)
        return explains(moved, answers) and (not judge or judge(moved.quick, chosen).credit == 1)

    # Other books name the two classes differently, which says nothing about a design alone.
    if all(field.chosen for field in problem.fields.values()):
        return None
    return other_textbook(problem.book, is_right_under)


def _first_error(cell: Cell, answers: Values, alone: bool) -> Note:
    field = cell.field
    symbol = field.name.removesuffix(str(field.step))
    where = f" at step {field.step}" if field.step else f" ({field.about})" * bool(field.about)
    place = f"Your first error is in “{symbol}”{where}."
    after = " Everything after that follows correctly from your own line." if alone else ""
    return Note(
        f"{place} You wrote {symbol} = {show(answers[field.name])}, but your own numbers up to "
        f"there give {symbol} = {show(cell.due, field.digits)}.{after}",
        place + after,
    )


def _cell(
    problem: Problem, field: Field, typed: Typed | None, marked: Cell | None, works: bool
) -> Cell:
    if marked is None:
        right = field.chosen and works
        known = (field.chosen or field.unique) and not right
        expected = problem.key.answers.get(field.name) if known else None
        marked = Cell(field, Mark.RIGHT if right else Mark.WRONG, expected=expected)
    if typed is None:
        return replace(marked, mark=Mark.BLANK)
    mark = Mark.UNREADABLE if typed.value is None else marked.mark
    return Cell(field, mark, typed.text, marked.expected, marked.due, typed.error)
