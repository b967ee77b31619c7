"""Mistakes that are made from a question's formulas."""

from dataclasses import replace
from random import Random

import pytest
import slips
from course import Course
from marks import mark, names
from posed_questions import question
from sweeps import sized

from perceptutor.grader.answers import parts
from perceptutor.problems.engine import posing
from perceptutor.templates.reports.marked import verdict_html
from perceptutor.templates.text.plain import plain_text

UNIT = {"w": "[3, -7]", "x": "[5, 4]", "b": "19", "W": "[[1, 2], [3, 5]]"}


def made(verdict):
    return [(mistake.name, mistake.explanation) for mistake in verdict.made]


@pytest.mark.parametrize(
    ("formula", "answer", "name", "words"),
    [
        ("dot(w, x) + b", -13, "term-left-out", "leave out the term b"),
        ("dot(w, x) + b", -32, "sign-reversed", "subtract b where it should be added"),
        ("dot(w, x) + b", 62, "sign-reversed", "get the sign of product 2 wrong in w·x"),
        ("b*x + w", [8, -3], "factor-left-out", "leave out the factor b"),
        ("sqrt(b) + 1", 20, "function-skipped", "skip the function sqrt"),
        ("W @ x", [17, 30], "transposed", "transpose W"),
        ("mse(w, x)", 125, "sum-for-mean", "take the sum of (w − x)² in place of its mean"),
        (
            "diff((5*b - 2)^2, b)",
            186,
            "derivative-factor-left-out",
            "leave out the derivative's factor 5",
        ),
    ],
)
def test_a_small_change_to_the_formula_is_named(formula, answer, name, words):
    verdict = mark(question({"z": formula}, draw=UNIT), {"z": answer})
    assert made(verdict) == [(name, f"Your z is what you get if you {words}.")]
    assert names(verdict) == []


def test_a_mistake_is_found_in_a_function_of_the_authors():
    let = {"step(u)": "u - diff(3*u^2, u)/10"}
    problem = question({"z": "iterate(step, 10, 2)"}, let=let)
    assert [name for name, _ in made(mark(problem, {"z": 25.6}))] == ["sign-reversed"]
    assert [name for name, _ in made(mark(problem, {"z": 4}))] == ["steps-miscounted"]


def test_a_mistake_goes_on_from_the_students_own_numbers():
    problem = question({"z": "b + 4", "y": "3*z + 7"}, draw=UNIT)
    assert made(mark(problem, {"z": 100, "y": 300})) == [
        ("term-left-out", "Your y is what you get if you leave out the term 7 in 3·z + 7.")
    ]


def test_nothing_is_named_where_two_different_mistakes_give_the_answer():
    assert not mark(question({"z": "a + b + 9"}, draw={"a": "4", "b": "4"}), {"z": 13}).made
    assert mark(question({"z": "a + b + 9"}, draw={"a": "4", "b": "6"}), {"z": 13}).made


def test_equal_formulas_count_as_one():
    """To take b - a is to reverse the sign of the result."""
    verdict = mark(question({"z": "a - b"}, draw={"a": "4", "b": "11"}), {"z": 7})
    assert made(verdict)[0][1].endswith("take b − a in place of a − b.")


def test_the_authors_own_mistake_comes_first():
    own = [{"name": "no-bias", "answer": "dot(w, x)", "say": "The bias."}]
    problem = question({"z": {"answer": "dot(w, x) + b", "mistakes": own}}, draw=UNIT)
    verdict = mark(problem, {"z": -13})
    assert (names(verdict), verdict.made) == (["no-bias"], [])


def test_they_change_no_score(monkeypatch):
    """As one named mistake, these three errors would cancel nothing."""
    chain = {"p": "b + 4", "q": "3*p + 7", "r": "5*q + 11", "s": "2*r"}
    problem, answers = question(chain, draw=UNIT), {"p": 19, "q": 57, "r": 285, "s": 570}
    verdict = mark(problem, answers)
    assert [mistake.name for mistake in verdict.made] == ["term-left-out"] * 3
    monkeypatch.setattr(parts, "made_mistake", lambda *_: None)
    assert verdict.credit == mark(problem, answers).credit == 0


def test_the_wrong_entry_is_pointed_to_but_not_under_hints():
    problem = question({"M": "W @ W"}, draw=UNIT)
    verdict = mark(problem, {"M": [[7, 12], [19, 31]]})
    assert "wrong only in row 2, column 1." in verdict_html(problem, verdict, hints=False)
    assert "row 2" not in verdict_html(problem, verdict, hints=True)


def test_an_expression_is_expected_as_its_author_wrote_it():
    part = {"answer": "diff(sigmoid(k*u), u)", "variables": ["u"]}
    problem = question({"d": part}, draw={"k": "3"})
    verdict = mark(problem, {"d": "sigmoid(3u)(1 - sigmoid(3u))"})
    assert made(verdict)[0][0] == "derivative-factor-left-out"
    assert "3*sigmoid(3*u)*(1 - sigmoid(3*u))" in verdict_html(problem, verdict, hints=False)


QUESTION = '[[problem]]\nkind = "question"\ndraw = { a = "pick(23, 29)" }\nanswer = "7*a + 1000"\n'


@pytest.mark.parametrize(
    ("settings", "is_shown"),
    [("", True), ('feedback = "hints"\n', False), ("deadline = 2999-01-01T12:00:00Z\n", False)],
)
def test_the_instructor_always_sees_one_and_a_student_only_with_the_key(
    tmp_path, settings, is_shown
):
    course = Course.create(tmp_path, settings + QUESTION, students=("ann",))
    key = int(course.sheets()["ann"]["problems"][0]["answers"]["answer"])
    course.hand_in("ann", {"answers.txt": f"1.answer = {key - 1000}\n"})
    course.grade()
    assert course.results()["ann"]["problems"][0]["mistakes"] == ["term-left-out"]
    said = plain_text(course.feedback("ann"))
    assert [words in said for words in ("the term 1000", "tick off")] == [is_shown] * 2


def _draws(problem, count):
    posed = replace(problem, given={})
    return [posing.draw(posed, Random(seed)) for seed in range(count)]


def test_draws_on_which_the_mistakes_show_are_preferred():
    """Drawn plainly, half of the sheets have a bias of 0. The best of three leaves an eighth."""
    problem = question({"z": "7*x + b"}, draw={"x": "integers(20, 30)", "b": "pick(0, 3)"})
    assert sum(one["b"] == 0 for one in _draws(problem, 80)) < 20


@pytest.mark.parametrize("formula", ["hardlim(x)", "relu(x) + 1", "(x > 0)*1"])
def test_draws_are_not_driven_to_one_side_of_a_threshold(formula):
    problem = question({"a": formula}, draw={"x": "pick(-5, -4, 4, 5)"})
    assert 28 < sum(bool(one["x"] > 0) for one in _draws(problem, 80)) < 52


@pytest.mark.parametrize("file", ["ready", "courses"])
def test_most_simulated_slips_are_named_and_hardly_any_random_answer(file):
    counts = slips.slips_named(file, sized(2, 40))
    assert slips.share(counts, "named") >= sized(0.75, 0.8)
    assert slips.share(counts, "otherwise") < 0.03
    named, tried = slips.strays_named(file, sized(2, 40))
    assert named < tried / 100


@pytest.mark.parametrize(
    ("formula", "slip", "words"),
    [
        ("conv(X, flip(W))", "conv(X, W)", "do not flip the kernel"),
        ("conv(X, flipped)", "conv(X, W)", "do not flip the kernel"),
        ("conv(X, W)", "conv(X, flipped)", "flip the kernel"),
        ("conv(X, flip(flip(W, 0), 1))", "conv(X, W)", "have the kernel the wrong way round"),
        ("conv(X, W.T)", "conv(X, W)", "do not transpose W"),
        ("transpose(W) @ x", "W @ x", "do not transpose W"),
        ("turned @ x", "W @ x", "do not transpose W"),
        ("sigmoid(-b/10)", "sigmoid(b/10)", "lose the minus sign of −b"),
        ("softmax(-x)", "softmax(x)", "lose the minus sign in the softmax's exponents"),
        ("diff(7*b^2, b)", "7*b", "leave out the derivative's factor 2"),
    ],
)
def test_the_words_are_true_where_the_key_has_what_a_change_adds(formula, slip, words):
    table = {
        "draw": UNIT | {"X": "[[1, 2, 0], [7, 1, 3], [2, 9, 1]]"},
        "let": {"flipped": "flip(W)", "turned": "W.T"},
    }
    answer = question({"z": slip}, **table).key.answers["z"]
    verdict = mark(question({"z": formula}, **table), {"z": answer})
    assert [said for _, said in made(verdict)] == [f"Your z is what you get if you {words}."]


def test_an_expected_expression_has_no_two_signs_in_a_row():
    part = {"answer": "diff(c*u^2 + d*u - d/u, u)", "variables": ["u"]}
    problem = question({"e": part}, draw={"c": "3", "d": "-4"})
    assert "6*u - 4 - 4/u^2" in verdict_html(problem, mark(problem, {"e": "u"}), hints=False)


def test_one_mistake_is_named_though_it_could_be_in_more_places_or_fewer():
    given = {"y": "1", "p": "1/4"}
    problem = question({"L": "-y*log(p) - (1 - y)*log(1 - p)"}, draw=given)
    assert made(mark(problem, {"L": "0.6021"}))[0][0] == "other-logarithm"
