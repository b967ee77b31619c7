"""An instructor's question: honest slips, conditions, rounding, joint checks and remedies."""

import re
from time import process_time

import pytest
from marks import mark
from pages import words_of
from posed_questions import question

from perceptutor.problems.engine.posing import BadSetting
from perceptutor.solutions.formulas import Unworkable
from perceptutor.templates.reports.account import account_of
from perceptutor.templates.reports.marked import verdict_html

LOGISTIC = {"y": "sigmoid(z)", "L": "-log(y)", "g": "(y-1)*x"}
RELU = {"a": "relu(z)", "L": "a^2/2", "g": "a*x"}
HALVES = {"z": "0", "y": "0.5", "L": "0.6931", "g": "[-1, -0.5]"}
ZEROS = {"z": "0", "a": "0", "L": "0", "g": "[0, 0]"}


@pytest.mark.parametrize(
    ("z", "w", "b", "after_work", "after_zeros"),
    [
        ("w@x + b", "[1, -2]", "0.5", 0.75, 0.75),  # the bias is left out
        ("w@x - b", "[1, 1]", "-3", 0.75, 0.75),  # its sign is reversed
        ("w@x + 2*b", "[-1, 1]", "1", 0.75, 0.75),  # a factor is left out
        ("w@x + b", "[1, 3]", "1", 0.75, 0),  # a sign within the product is reversed
        ("relu(w@x + b)", "[1, -2]", "0.5", 0.75, 0),
        ("w@x + b", "[1, 4]", "0", 0, 0),  # no slip gives it
    ],
)
def test_a_zero_that_one_slip_gives_costs_once(z, w, b, after_work, after_zeros):
    let = {"w": w, "x": "[2, 1]", "b": b}
    assert mark(question({"z": z} | LOGISTIC, let=let), HALVES).credit == after_work
    assert mark(question({"z": z} | RELU, let=let), ZEROS).credit == after_zeros


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("np.where(z>0, z, 0.01*z)", "max(z, 0.01z)", "max(z, 0)"),
        ("z if z>0 else 0.01*z", "max(z, 0.01z)", "z"),
        ("log(abs(z)) if z > 0 else 0", "step(z)*ln(abs(z))", "ln(abs(z))"),
        ("(z>0)*1", "step(z)", "1"),
        ("diff(np.where(z>0, z, 0.01*z), z)", "0.01 + 0.99*step(z)", "step(z)"),
        ("diff(z^2/2 if -1 < z < 1 else abs(z) - 1/2, z)", "max(-1, min(1, z))", "z"),
        ("where((z < 0) | ~(z <= 1), 0, 1)", "step(z) - step(z - 1)", "step(z)"),
        ("1 if z > 0 and not z > 1 else 0", "step(z) - step(z - 1)", "step(z)"),
    ],
)
def test_a_key_with_variables_holds_a_condition(key, right, wrong):
    problem = question({"q": {"answer": key, "variables": ["z"]}})
    answers = (problem.key.answers["q"], right, wrong)
    assert [mark(problem, {"q": typed}).credit for typed in answers] == [1, 1, 0]


def test_a_condition_under_a_gradient_and_at_its_corner():
    parts = {
        "g": "diff(sum(where(v > 0, v, v/4)), v)",
        "f": {"answer": "z > 0", "variables": ["z"]},
    }
    parts["corner"] = "[at(f, z=0), at(z >= 0, z=0)]"
    key = question(parts, let={"v": "[2, -3]"}).key.answers
    assert ([*map(float, key["g"])], key["corner"]) == ([1, 0.25], [0, 1])


def test_earlier_sheets_keep_their_rounding_and_their_norms():
    parts = {"r": "round([5/2, -5/2, x])", "n": "norm([[1, -2], [3, 4]], 1)"}
    old, new = (question(parts, terms=terms, draw={"x": "round(1/2)"}) for terms in (1, 2))
    assert (old.key.answers["r"], old.key.answers["n"]) == ([3, -3, 1], 10)
    assert (new.key.answers["r"], new.key.answers["n"]) == ([2, -2, 0], 6)
    assert mark(old, {"r": "[3, -3, 1]", "n": "10"}).credit == 1


def test_new_draws_avoid_a_half_that_rounds_down():
    drawn = [question({"r": "round(n/2)"}, s, draw={"n": "integers(1, 9)"}) for s in range(20)]
    assert all(problem.key.answers["r"] == (problem["n"] + 1) // 2 for problem in drawn)


@pytest.mark.parametrize(
    ("typed", "said"),
    [({"w": "[1, 1]", "b": "5"}, "Together, your w and b"), ({"b": "-1.5"}, "without w")],
)
def test_a_failed_design_is_not_given_as_its_own_example(typed, said):
    check = "w@[1, 1] + b > 0 and w@[1, 0] + b < 0"
    parts = {"w": {"answer": "[1, 1]", "check": check}, "b": {"answer": "-1.5", "check": check}}
    problem = question(parts)
    html = verdict_html(problem, mark(problem, typed), hints=False)
    assert words_of(html).count(said) == 1
    assert not re.search(r"✗ (\S+|\[.*?\]) for example \1", words_of(html))


@pytest.mark.parametrize(
    ("formula", "remedy"),
    [
        ("np.cov(v)", "C.T @ C"),
        ("np.linalg.pinv(v)", "A.T @ A"),
        ("(v > 0).astype(float)", "astype. Leave it out"),
        ("np.cumprod(v)", "do not have the function cumprod"),
        ("np.where(v > 0)[0]", "enumerate"),
        ("diff(sum(where(v > 0, log(v), 0)), v)", "put abs"),
        ("dot(v)", r"Write dot\(u, v\)"),
        ("sigmod(v)", "Did you mean sigmoid"),
    ],
)
def test_a_refusal_gives_a_remedy_that_fits(formula, remedy):
    with pytest.raises((BadSetting, Unworkable), match=remedy):
        question({"q": formula}, let={"v": "[1, -2]"})


def test_a_dear_condition_that_is_never_true_is_soon_refused():
    start = process_time()
    with pytest.raises(Unworkable, match="false for every draw"):
        question({"q": "x"}, draw={"x": "integers(1, 9)"}, require="sum(range(2000)*x) < 0")
    assert process_time() - start < 6


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ([4], ["none", "d", "None of the above"], ["c", "a, b"]),
        ("[false, false, false, false]", ["none", "d"], ["a"]),
        ([3], ["c", "a, b", "a, b, c", "Positive and negative"], ["a", "none"]),
        ([1, 2], ["c", "a, b", "a, b, c"], ["b"]),
    ],
)
def test_picks_that_say_the_same_earn_the_same(key, right, wrong):
    choices = ["Positive (1)", "Negative (0)", "All of the above", "None of the above"]
    problem = question({"which": {"choices": choices, "answer": key, "shuffle": False}})
    assert [mark(problem, {"which": text}).credit for text in right] == [1] * len(right)
    assert all(mark(problem, {"which": text}).credit < 1 for text in wrong)


def test_hints_hide_a_mistakes_words_if_they_hold_the_word_that_is_due():
    wrong = [{"name": "many", "answer": "softmax", "say": "For two, use the sigmoid."}]
    problem = question({"f": {"words": ["sigmoid"], "mistakes": wrong}})
    account = account_of(problem, mark(problem, {"f": "softmax"}))
    assert account.named(hints=False) and not account.named(hints=True)


def test_a_long_fraction_is_expected_as_a_decimal():
    problem = question({"w": "0.96^5"})
    assert account_of(problem, mark(problem, {"w": "0.7"})).cells[0].expected == "0.815373"
    assert mark(problem, {"w": "0.815373"}).credit == 1


@pytest.mark.parametrize("typed", [r"\boldsymbol A + \boldsymbol A^T", r"\mathbf A^T+\mathbf{A}"])
def test_a_bold_letter_needs_no_braces(typed):
    problem = question({"H": {"answer": "A + A.T", "variables": {"A": "n n"}}})
    assert mark(problem, {"H": typed}).credit == 1
