"""Marks a question by the rule of any other problem, but gives each part its own points."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from perceptutor.grader import credit
from perceptutor.grader.answers.cells import as_typed, mark_cells, reasons, stands_still
from perceptutor.grader.answers.pointers import made_mistake, with_key_as_written, wrong_entries
from perceptutor.grader.answers.stillness import standing_still
from perceptutor.grader.reading.fields import Typed
from perceptutor.grader.results.misses import box_words
from perceptutor.grader.verdict import Cell, Mark, Verdict
from perceptutor.problems.engine.working import UNWORKABLE, agrees, follow, habits, is_rough
from perceptutor.problems.kind import Field, Mistake, Note, Problem, Values
from perceptutor.problems.own_question import Part, Question
from perceptutor.problems.question import holds, letters_in, scope_of, shown_order
from perceptutor.problems.question.links import links_of
from perceptutor.solutions.exact import Value, entries
from perceptutor.solutions.formulas import names_in
from perceptutor.solutions.formulas.expressions import difference
from perceptutor.solutions.formulas.steps import shapes_in_words
from perceptutor.solutions.notation import show


def mark_parts(problem: Problem, typed: Mapping[str, Typed], answers: Values) -> Verdict:
    question = problem.kind.question
    assert question
    cells = {n: as_typed(c, typed.get(n)) for n, c in _cells(problem, question, answers).items()}
    named, notes, made = dict[str, Mistake](), list[Note](), list[Mistake]()
    for name, cell in cells.items():
        if cell.mark is Mark.ROUGH and _named(problem, cell.field, answers):
            cells[name] = replace(cell, mark=Mark.WRONG)  # a wrong method is not a rounding
    for part in question.parts:
        is_read = part.name in answers and not cells[part.name].error
        if is_read and (cell := cells[part.name]).mark is Mark.WRONG:
            named |= _named(problem, cell.field, answers)
            if part.name not in named and (found := made_mistake(problem, part, answers, cell.due)):
                made.append(found)
            if part.check:
                cells[part.name] = replace(
                    cell, same_as_example=answers[part.name] == cell.expected
                )
                if (note := _failed(question, part, answers)) not in notes:
                    notes.append(note)
            with suppress(*UNWORKABLE):  # what is due from a wild answer may have no value
                notes += _explained(problem, part, answers[part.name], cell.due)

    # Earlier sheets promise credit for whatever follows, and state no limit to that.
    chain = [c for n, c in cells.items() if n in links_of(problem.kind).chain and problem.is_recent]
    wrong = [cell.field.name for cell in chain if cell.mark is Mark.WRONG]
    errors = len({named[name].name if name in named else name for name in wrong})
    unexplained = [name for name in wrong if name in answers and name not in named]
    still = standing_still(problem, {c.field.name: c for c in chain}, unexplained, answers)
    moving = [cell for cell in chain if cell.field.name not in still]
    lost = credit.cancelled([cell.mark for cell in moving], errors)
    cancelled = [cell for cell in reversed(moving) if cell.mark is Mark.CARRIED][:lost]
    cancelled += [cells[name] for name in still if cells[name].mark is Mark.CARRIED]

    marks, parts = [cell.mark for cell in cells.values()], []
    whole = sum(part.weight for part in question.parts)
    for part in question.parts:
        name, weight = part.name, part.weight / whole
        if part.rubric:
            parts.append(credit.for_part(name, weight, None))
            continue
        share = _share(cells[name], answers.get(name), marks)
        parts.append(
            credit.for_answer(name, weight, share, cells[name] in cancelled, name in still)
        )
    guesses = list(dict.fromkeys(still.values()))
    notes += reasons(marks, errors, lost, stands_still(guesses) if guesses else None)
    slips = marks.count(Mark.WRONG)
    shown = [with_key_as_written(problem, p, cells[p.name]) for p in question.parts if not p.rubric]
    return Verdict(parts, [*named.values()], notes, shown, slips=slips, made=made, answers=answers)


def tied_to(problem: Problem, picked: Collection[str]) -> set[str]:
    """These parts, any that shares a name with their formulas, and any that could prove them."""
    links = links_of(problem.kind)
    behind = {*picked}.union(*(links.uses[name] for name in picked))
    tied = {name for name, used in links.uses.items() if name in behind or used & behind}
    return tied | {name for name, used in links.uses.items() if links.checked & {name, *used}}


def _cells(problem: Problem, question: Question, answers: Values) -> dict[str, Cell]:
    """For every part but those that a person marks, in order."""
    cells, passed = {}, {}
    for part in question.parts:
        if part.check:
            field, mark = replace(problem.fields[part.name], chosen=True), Mark.WRONG
            if part.name in answers and _passes(problem, question, part, answers):
                passed[part.name], mark = answers[part.name], Mark.RIGHT
            elif part.name in answers and _is_too_rough(problem, question, part, answers):
                mark = Mark.ROUGH
            cells[part.name] = Cell(field, mark, expected=problem.key.answers[part.name])
    calculated = [f for name, f in problem.fields.items() if name not in cells and not f.by_hand]
    is_built_on = passed.keys() & links_of(problem.kind).chain
    key = follow(problem, passed) if is_built_on else problem.key.answers
    cells |= mark_cells(problem, calculated, answers, key)[0]
    return {name: cells[name] for name in problem.fields if name in cells}


def _share(cell: Cell, answer: Value, marks: Sequence[Mark]) -> float:
    if cell.mark is Mark.ROUGH:
        return credit.for_rough(marks)
    if cell.mark is Mark.WRONG and cell.field.form == "several" and answer:
        ticked, right = set(letters_in(answer)), set(letters_in(cell.due))
        return credit.for_ticks(ticked, right, len(cell.field.choices))
    return float(cell.mark in (Mark.RIGHT, Mark.CARRIED))


def _judged_together(question: Question, part: Part) -> list[str]:
    """This part, and any other free one that its condition names."""
    named = {part.name, *names_in(part.check)}
    return [other.name for other in question.parts if other.check and other.name in named]


def _failed(question: Question, part: Part, answers: Values) -> Note:
    together = _judged_together(question, part)
    if lacking := [name for name in together if name not in answers]:
        return Note.for_all(f"Your {part.name} cannot be checked without {' and '.join(lacking)}.")
    if len(together) == 1:
        return Note.for_all(f"Your {part.name} does not do what the question asks. Try it out.")
    return Note.for_all(
        f"Together, your {' and '.join(together)} do not do what the question asks. Try them out. "
        "A ✗ does not mean that each one needs changing."
    )


def _is_too_rough(problem: Problem, question: Question, part: Part, answers: Values) -> bool:
    """Whether it has fewer places than the sheet asks for, and only that seems to make it fail."""
    field = problem.fields[part.name]
    if field.digits is None:
        return False
    is_rounded_example = is_rough(field, answers[part.name], problem.key.answers[part.name])
    return is_rounded_example or _passes(problem, question, part, answers, places=2)


def _passes(
    problem: Problem, question: Question, part: Part, answers: Values, places: int = 3
) -> bool:
    """Decimals may stand for what cannot be typed exactly, such as the entries of a unit vector."""
    free = [other.name for other in question.parts if other.check]
    if any(name not in answers for name in _judged_together(question, part)):
        return False
    numbers = [x for n in free for x in entries(answers.get(n, [])) if not isinstance(x, str)]
    rounded = any(not x.is_Rational or x.q > 10 ** (places - 1) for x in numbers)
    slack = min(max(map(abs, numbers)), 1) / 10**places if rounded else 0
    # The condition is about the sheet's own numbers, so no slip elsewhere makes it easier.
    scope = scope_of(question, problem).changed(
        {n: _value(answers[n]) for n in free if n in answers}
    )
    with suppress(*UNWORKABLE):
        return holds(scope, part.check) or holds(replace(scope, slack=slack), part.check)
    return False


def _value(answer: Value) -> Value:
    return answer == "true" if isinstance(answer, str) else answer


def _named(problem: Problem, field: Field, answers: Values) -> dict[str, Mistake]:
    for mistake in problem.mistakes:
        if field.name in mistake.swap:
            for habit in habits(problem, answers):
                with suppress(*UNWORKABLE):
                    made = follow(problem, answers, mistake.swap, unrounded=habit)[field.name]
                    if agrees(field, answers[field.name], made):
                        return {field.name: mistake}
    return {}


def _about_shapes(name: str, theirs: str, ours: str) -> list[Note]:
    if not theirs:
        said = f"The shapes in your {name} do not fit together. Check the order and the transposes."
        return [Note.for_all(said)]
    if theirs == ours:
        return [Note.for_all(f"Your {name} has the right shape, but its entries are not right.")]
    said = f"Your {name} is {theirs}"
    return [Note(f"{said}, but it should be {ours}.", f"{said}, which is not the right shape.")]


def _explained(problem: Problem, part: Part, value: Value, due: Value) -> list[Note]:
    field = problem.fields[part.name]
    if field.shapes:
        return _about_shapes(part.name, *shapes_in_words(value, due))
    # Values would be those of an example, which the student has never seen.
    if field.functions:
        return []
    if part.variables and (found := difference(value, due, field.variables)):
        point, theirs, ours = found
        place = ", ".join(f"{name} = {x:g}" for name, x in point.items())
        # Values that are close need more places, or they would look the same.
        digits = next((d for d in range(4, 30) if show(theirs, d) != show(ours, d)), 4)
        has = "has no value" if theirs is None else f"gives {show(theirs, digits)}"
        said = f"At {place}, your {part.name} {has}"
        full = f"{said}, but it should give {show(ours, digits)}."
        return [Note(full, f"{said}, which is not right.")]
    if part.choices:
        order, options = shown_order(problem, part), part.options
        wrong = [letter for letter in letters_in(value) if letter not in letters_in(due)]
        said_of = {letter: options[order[field.choices.index(letter)] - 1].say for letter in wrong}
        box = box_words(problem, field)
        whose = f"In {box}, you" if box else "You"
        return [
            Note.for_all(f"{whose} chose ({letter}). {say}")
            for letter, say in said_of.items()
            if say
        ]
    return [] if part.check else wrong_entries(field, value, due)
