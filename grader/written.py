"""Marks typed answers. A slip costs once, and dodging the work earns next to nothing."""

from collections.abc import Mapping
from dataclasses import replace

from perceptutor.grader.answers import Typed
from perceptutor.grader.diagnose import diagnose, other_textbook
from perceptutor.grader.verdict import Cell, Mark, Verdict
from perceptutor.problems.kind import Field, Judgement, Mistake, Note, Problem, Values
from perceptutor.problems.working import agreement, attempt, explains, follow, habits, native
from perceptutor.solutions.notation import show
from perceptutor.solutions.textbooks import Textbook

IMPERFECT = 0.9  # the most that a calculation with any wrong answer keeps


def mark_written(problem: Problem, typed: Mapping[str, Typed]) -> Verdict:
    """`typed` holds the student's answers by field name."""
    answers = native(problem, {n: t.value for n, t in typed.items() if t.value is not None})
    chosen = _chosen(problem, answers)
    judgement, works = _judge(problem, chosen, answers)
    # Calculations rest on the choices, so without those there is nothing to check them against.
    working = Verdict(0) if chosen is None else _mark_working(problem, answers | chosen)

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

    mistakes = [*judgement.mistakes, *working.mistakes]
    notes = [*judgement.notes, *working.notes]
    complete = all(cell.mark not in (Mark.BLANK, Mark.UNREADABLE) for cell in cells)
    if credit < 1 and complete and (other := _right_elsewhere(problem, answers)):
        if mistakes:
            notes.append(Note(other.explanation, other.explanation))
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
        return Judgement(0, [Note(lack, lack)] if answers else []), False
    judgement = problem.judge(problem.quick, chosen)
    written = len(chosen.keys() & answers.keys()) / len(chosen)
    return replace(judgement, credit=judgement.credit * written), judgement.credit == 1


def _mark_working(problem: Problem, answers: Values) -> Verdict:
    """Marks each calculated answer against the key, and against the student's own earlier ones."""
    fields = [field for field in problem.fields.values() if not field.chosen]
    key = follow(problem, {n: v for n, v in answers.items() if problem.fields[n].chosen})
    if all(key[field.name] == answers.get(field.name) for field in fields):
        return Verdict(1, cells=[Cell(f, Mark.RIGHT, expected=key[f.name]) for f in fields])
    dues = [follow(problem, answers, unrounded=habit) for habit in habits(problem)]
    slips = 0  # an answer that matches the key by luck or by copying may still follow from nothing
    cells, right, carried, clean = [], 0.0, 0.0, True
    for field in fields:
        mark, name = Mark.BLANK, field.name
        if name in answers:
            as_key = agreement(field, answers[name], key[name])
            as_own = max(agreement(field, answers[name], due[name]) for due in dues)
            slips += as_own < 1
            if clean:  # so far they differ from the key by honest rounding at most
                as_key = max(as_key, as_own)
            mark = Mark.RIGHT if as_key == 1 else Mark.CARRIED if as_own == 1 else Mark.WRONG
            right, carried = right + as_key, carried + max(as_own - as_key, 0)
            clean = clean and mark is Mark.RIGHT
        cells.append(Cell(field, mark, expected=key[name], due=dues[0][name]))
    if all(cell.mark is Mark.RIGHT for cell in cells):
        return Verdict(1, cells=cells)

    wrong = [cell for cell in cells if cell.mark is Mark.WRONG]
    mistakes = _diagnose(problem, answers, pairs=slips > 2) if wrong else []
    notes = (
        [_first_error(wrong[0], answers, alone=len(wrong) == 1 and carried > 0)] if wrong else []
    )
    effort = problem.kind.effort(problem, answers) if wrong and slips > 1 else 1
    if mistakes:
        trust, effort = 1.0, (effort if effort < 0.5 else 1)
    else:
        # Invented answers can be carried too, so each fresh error makes carrying worth less.
        trust = max(0, 1 - max(len(wrong) - 1, 0) / max(len(fields) / 6, 3))
    if effort < 1:
        dodge = "Your working stands still where it should move, so most of it earns no credit."
        notes.append(Note(dodge, dodge))
    credit = IMPERFECT * effort * (right + trust * carried) / len(fields)
    return Verdict(credit, mistakes, notes, cells, slips=slips)


def _diagnose(problem: Problem, answers: Values, pairs: bool) -> list[Mistake]:
    def fits(*mistakes: Mistake) -> bool:
        return explains(problem, answers, {k: v for m in mistakes for k, v in m.swap.items()})

    return diagnose(problem.mistakes, fits, lambda *found: attempt(problem, *found), pairs)


def _right_elsewhere(problem: Problem, answers: Values) -> Mistake | None:
    def is_right_under(book: Textbook) -> bool:
        moved = problem.under(book)
        judge = problem.judge
        chosen = {n: v for n, v in answers.items() if problem.fields[n].chosen}
        return explains(moved, answers) and (not judge or judge(moved.quick, chosen).credit == 1)

    # Other books name the two classes differently, which says nothing about a design alone.
    if all(field.chosen for field in problem.fields.values()):
        return None
    return other_textbook(problem.book, is_right_under)


def _first_error(cell: Cell, answers: Values, alone: bool) -> Note:
    field = cell.field
    symbol = field.name.removesuffix(str(field.step))
    place = f"Your first error is in “{symbol}”{f' at step {field.step}' * bool(field.step)}."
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
        expected = None if right else problem.key.answers.get(field.name)
        marked = Cell(field, Mark.RIGHT if right else Mark.WRONG, expected=expected)
    if typed is None:
        return replace(marked, mark=Mark.BLANK)
    mark = Mark.UNREADABLE if typed.value is None else marked.mark
    return Cell(field, mark, typed.text, marked.expected, marked.due, typed.error)
