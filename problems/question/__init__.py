"""An instructor's question, as an ordinary kind. Its formulas are its `work`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from string import ascii_lowercase as LETTERS
from typing import Any

import msgspec
import sympy

from perceptutor.errors import Unsolvable
from perceptutor.problems.choices import BY_LETTER, CLOSING, NAMES_A_CHOICE, as_several, own_letter
from perceptutor.problems.engine.posing import BadSetting
from perceptutor.problems.figures import Plot, Point
from perceptutor.problems.kind import Field, Kind, Mistake, Option, Problem, Values
from perceptutor.problems.own_question import Part, Question, difference
from perceptutor.problems.question.derivation import derived
from perceptutor.problems.question.following import (
    WAY,
    carrying,
    derivatives_in,
    other_ways,
    with_losses_named,
)
from perceptutor.problems.question.made_mistakes import may_steer, told_apart
from perceptutor.problems.question.texts import formulas_in
from perceptutor.solutions.exact import Number, Value, each, entries, exact, shape
from perceptutor.solutions.formulas import Scope, Unworkable, names_in
from perceptutor.solutions.formulas.arithmetic import integer, number, truth
from perceptutor.solutions.formulas.vocabulary import (
    EARLIER_FUNCTIONS,
    FUNCTIONS,
    ROUNDING_BY_HAND,
    random_functions,
)
from perceptutor.solutions.precision import RESIDUE
from perceptutor.solutions.rule import Write, unchanged
from perceptutor.solutions.textbooks import TEXTBOOKS

TRIES = 2000  # at numbers that meet `require`
ENOUGH = 25  # of those, among which the mistakes may show
PLACES = 4  # for an answer that is not a fraction

_known: dict[object, Value] = {}


def question_kind(question: Question) -> Kind:
    """Raises BadSetting unless a sheet can be drawn from it."""
    kind = Kind(
        "question",
        question.title or "Question",
        "A question of your own.",
        options={"question": Option(msgspec.json.encode(question).decode(), "", wording=True)},
        candidates=partial(_candidates, question),
        tries=ENOUGH if question.random else 1,
        prefer=partial(_rounds_as_by_hand, question),
        rating=partial(_rating, question) if any(map(may_steer, question.parts)) else None,
        work=partial(_work, question),
        mistakes=[
            Mistake(wrong.name, wrong.say, wrong.hint, {part.name: wrong.answer})
            for part in question.parts
            for wrong in part.mistakes
        ],
        other_ways=other_ways(question) if _differentiating(question) else [],
        question=question,
        more_texts=question.texts,
        parts=[Field(part.name, **_worth(part)) for part in question.parts],
        varies=bool(question.random),
        shares_key=partial(_has_shared_key, question),
        unlike=lambda options: difference(stored_question(options["question"]), question),
    )
    problem = Problem(kind, TEXTBOOKS["hagan"], {})
    try:
        next(_candidates(question, problem, Random(0)))
    except Unsolvable as error:
        if not _could_be_drawn_earlier(question, problem):
            cause = error.__cause__
            raise BadSetting("require", str(error), getattr(cause, "formula", "")) from None
    return kind


def _could_be_drawn_earlier(question: Question, problem: Problem) -> bool:
    """A sheet that has gone out may rest on a function's earlier meaning, and must still open."""
    changed = {name for name, function in FUNCTIONS.items() if EARLIER_FUNCTIONS[name] != function}
    if not changed & _names(question):
        return False
    try:
        next(_candidates(question, replace(problem, terms=1), Random(0)))
    except Unsolvable:
        return False
    return True


def _names(question: Question) -> set[str]:
    """All that its formulas use."""
    formulas = [*question.draw.values(), *question.require, *(p.check for p in question.parts)]
    formulas += [definition.formula for definition in question.definitions().values()]
    return {name for formula in formulas if formula for name in names_in(formula)}


def _rounds_as_by_hand(question: Question, problem: Problem) -> Iterator[bool]:
    """numpy rounds 2.5 to 2, and a student to 3. Numbers on which that matters are a trap."""
    if problem.is_recent and "round" in _names(question):
        ours = scope_of(question, problem)
        theirs = replace(ours, functions=ROUNDING_BY_HAND, known={})
        parts = [part for part in question.parts if not (part.check or question.has_matrices(part))]
        formulas = [part.answer for part in parts if part.answer]
        try:
            yield all(ours.work_out(formula) == theirs.work_out(formula) for formula in formulas)
        except Unworkable:
            yield False


def _rating(question: Question, problem: Problem) -> int:
    return told_apart(problem, _work(question, problem, unchanged))


def _functions(problem: Problem) -> dict[str, Callable[..., Value]]:
    return FUNCTIONS if problem.is_recent else EARLIER_FUNCTIONS


def stored_question(stored: str) -> Question:
    return msgspec.json.decode(stored, type=Question)


def _worth(part: Part) -> dict[str, Any]:
    """What its field says of how a part is marked."""
    if not part.rubric:
        return {"weight": part.weight}
    rubric = [(criterion.points, criterion.about) for criterion in part.rubric]
    return {"weight": part.weight, "rubric": rubric, "form": part.form}


def _plot(question: Question, problem: Problem, part: Part) -> Plot:
    """Each row of the part's `points` is x, y and perhaps a class."""
    rows = scope_of(question, problem).work_out(part.points) if part.points else []
    classes = sorted({row[2] for row in rows if len(row) > 2})
    points = [Point(row[:2], classes.index(row[2]) if len(row) > 2 else 1) for row in rows]
    return Plot(points, groups=[f"class {c}" for c in classes], axes=("", ""), limits=part.axes)


def _candidates(question: Question, problem: Problem, rng: Random) -> Iterator[Values]:
    failure, misses = Unworkable("", ""), 0
    shown = _in_its_texts(question, problem) if problem.is_recent else []
    while misses < (TRIES if question.random else 1):
        try:
            drawn = _numbers(question, problem, rng)
            scope = _work(question, problem.having(drawn), unchanged)
            for formula in (*question.require, *(p.check for p in question.parts if p.check)):
                if not holds(scope, formula):
                    raise Unworkable(formula, "it is false for every draw that was tried")
            for formula in shown:
                scope.work_out(formula)
        except Unworkable as error:
            failure, misses = error, misses + 1
        else:
            misses = 0
            yield drawn
    raise Unsolvable(str(failure)) from failure


def _in_its_texts(question: Question, problem: Problem) -> list[str]:
    """The {{formulas}} that a draw must give a value. Typesetting refuses those that have none."""
    waiting = set(formulas_in([*question.texts, *question.sayings])) - {*question.draw}
    workable, rng = [], Random(0)
    for _ in range(ENOUGH if waiting and question.random else 0):
        for formula in sorted(waiting):
            with suppress(Unworkable):
                drawn = problem.having(_numbers(question, problem, rng))
                scope_of(question, drawn).work_out(formula)
                workable.append(formula)
                waiting.remove(formula)
    return workable


def holds(scope: Scope, condition: str) -> bool:
    """A list of conditions holds if each does."""
    try:
        return all(map(truth, entries(scope.work_out(condition))))
    except TypeError as error:
        raise Unworkable(condition, str(error)) from None


def _numbers(question: Question, problem: Problem, rng: Random) -> Values:
    drawn: Values = {}
    chance, definitions = random_functions(rng), question.definitions()
    for name, formula in question.draw.items():
        value = Scope(drawn | chance, definitions, functions=_functions(problem)).work_out(formula)
        drawn[name] = each(lambda x: x if isinstance(x, str) else number(x), value)
        if not all(isinstance(x, str) or x.is_Rational for x in entries(drawn[name])):
            raise Unworkable(
                formula, "a drawn number must be a fraction. Round it, or move it to let"
            )
    for part in question.parts:
        if part.options and part.shuffle:
            drawn[f"{part.name}.order"] = exact(_shuffled(part, rng))
    return drawn


def _shuffled(part: Part, rng: Random) -> list[int]:
    """The places of its choices in the instructor's list, in the order for one sheet."""
    listed = list(range(1, len(part.options) + 1))
    order = rng.sample(listed, len(listed))
    # Items to put in order are not shown in order. A pair may be, or to swap it would always do.
    while order == listed and len(part.order) > 2:
        order = rng.sample(listed, len(listed))
    if not part.choices:
        return order
    texts = dict(zip(listed, (choice.text for choice in part.options), strict=True))
    about_them = [part.solution, *(choice.say for choice in part.options)]
    about_them += [words for wrong in part.mistakes for words in (wrong.say, wrong.hint)]
    if any(map(BY_LETTER.search, texts.values())) or any(map(NAMES_A_CHOICE.search, about_them)):
        return listed
    last = [n for n in listed if CLOSING.match(texts[n])]
    order = [n for n in order if n not in last]
    # The choice "c" stands at (c), so that c means the same as a letter and as words.
    for place, letter in enumerate(LETTERS[: len(order)]):
        for n in (n for n in listed if own_letter(texts[n]) == letter):
            order[order.index(n)], order[place] = order[place], n
    return order + last


def shown_order(problem: Problem, part: Part) -> list[int]:
    """For each letter on this sheet, its choice's place in the instructor's list, from 1."""
    listed = problem.given.get(f"{part.name}.order", range(1, len(part.options) + 1))
    return [int(place) for place in listed]


def scope_of(question: Question, problem: Problem) -> Scope:
    values = problem.given | question.unknowns()
    return Scope(values, question.definitions(), functions=_functions(problem))


def _work(question: Question, problem: Problem, write: Write, /, **swap: str) -> Scope:
    scope = traced = scope_of(question, problem)
    differentiating = _differentiating(question)
    for part in question.parts:
        if part.words:
            write(part.name, swap.get(part.name, part.words[0]), "", form="words", **_worth(part))
            continue
        if part.rubric:
            write(part.name, None, "", plot=partial(_plot, question, problem, part), **_worth(part))
            continue
        formula = swap.get(part.name, part.answer) or f"range(1, {len(part.order) + 1})"
        seen = traced if part.name in differentiating else scope
        try:
            due = None if question.has_matrices(part) else _worked_out(problem, formula, seen)
            value = _answer(problem, part, formula, due, write, scope)
            if differentiating:
                if part.name in swap and due is not None and part.answer:
                    due = _worked_out(problem, part.answer, seen)
                traced = carrying(question, traced, part, due, value, swap.get(WAY, ""))
        except Unworkable:
            raise
        except (TypeError, ValueError) as error:
            raise Unworkable(formula, str(error)) from None
        scope = Scope(
            {**scope.values, part.name: value}, scope.definitions, functions=scope.functions
        )
    return scope


def _differentiating(question: Question) -> set[str]:
    """The parts that take a derivative at the sheet's numbers."""
    parts = (part for part in question.parts if part.answer and not part.variables)
    return {part.name for part in parts if any(derivatives_in(question, part.answer))}


def _worked_out(problem: Problem, formula: str, scope: Scope) -> Value:
    """Marking goes through a question several times, mostly with the same numbers."""
    values = tuple(
        (n, shape(v), *((type(x), x) for x in entries(v))) for n, v in scope.values.items()
    )
    if (key := (problem.kind, problem.terms, formula, values)) not in _known:
        if len(_known) > 2000:
            _known.clear()
        _known[key] = scope.work_out(with_losses_named(formula, scope))
    return _known[key]


def _answer(
    problem: Problem, part: Part, formula: str, value: Value, write: Write, scope: Scope
) -> Value:
    """Writes a value as a student would, and gives back what they wrote as a formula's value."""
    put = partial(write, part.name, **_worth(part))
    if part.options:
        return _chosen(part, shown_order(problem, part), value, put)
    if isinstance(value, bool):
        return put(str(value).lower(), "", choices=("true", "false")) == "true"
    question = problem.kind.question
    assert question
    if question.has_matrices(part):
        return derived(question, part, formula, None, put, scope)
    value = each(number, value)
    variables = question.symbols(part).variables if part.variables else ()
    if stray := {str(s) for x in entries(value) for s in x.free_symbols} - {*variables}:
        raise ValueError(f"it depends on {min(stray)}. List that under this part's variables")
    if part.variables:
        return derived(question, part, formula, value, put, scope)
    if len(shape(value) or ()) > 2 or 0 in (shape(value) or ()):
        raise ValueError("an answer is a number, a list or a matrix, and is not empty")
    digits = part.digits
    if digits is None and not all(x.is_Rational and x.q < 10**12 for x in entries(value)):
        digits = PLACES
    due = each(_kept_tiny, value)
    typed = put(due, "", digits=digits)
    return value if typed == due else typed


def _kept_tiny(x: Number) -> Number:
    """Formulas clear away what rounding leaves of a zero, so a tiny result of theirs is real."""
    return sympy.Rational(str(x)) if x.is_Float and RESIDUE > abs(x) > 1e-300 else x


def _chosen(part: Part, order: list[int], value: Value, put: Any) -> Value:
    letters = tuple(LETTERS[: len(order)])
    words = tuple(part.options[n - 1].text for n in order)
    put = partial(put, choices=letters, words=words)
    if isinstance(value, list) and value and all(isinstance(x, bool) for x in value):
        if len(value) != len(order):
            raise ValueError(f"it must say true or false for each of {len(order)} choices")
        value = [place for place, is_right in enumerate(value, 1) if is_right]
    if any(isinstance(x, bool | str) or x not in order for x in entries(value)):
        raise ValueError(f"it must give a choice's place in the list, from 1 to {len(order)}")
    picked = [letters[order.index(integer(x))] for x in entries(value)]
    if part.order:
        if sorted(picked) != list(letters):
            raise ValueError("it must give the place of every item once")
        typed = put(", ".join(picked), "", form="order")
    elif isinstance(value, list):
        typed = put(as_several(picked, letters, words), "", form="several")
    else:
        return sympy.Integer(order[letters.index(put(picked[0], ""))])
    places = [order[letters.index(letter)] for letter in letters_in(typed)]
    return exact(places if part.order else sorted(places))


def letters_in(answer: str) -> list[str]:
    return [] if answer == "none" else answer.split(", ")


def _has_shared_key(question: Question) -> bool:
    """Whether some part has the same right answer for everyone, however it is lettered."""
    if not question.random:
        return True
    scope = Scope({}, question.definitions())
    with_one_answer = (part for part in question.parts if not (part.rubric or part.check))
    return any(not scope.depends(part.name, question.random) for part in with_one_answer)
