"""Solutions that are worked out from a question's formulas."""

import re
from random import Random

import numpy as np
import pytest
import slips
from marks import given
from pages import assert_working_reaches_the_key
from posed_questions import question
from sweeps import sized

from perceptutor.problems.sheet import Item, Sheet
from perceptutor.solutions.formulas import parse
from perceptutor.solutions.formulas.chain_rule import chain_of
from perceptutor.solutions.notation import read_value
from perceptutor.templates.documents.document import document
from perceptutor.templates.text.plain import Writer, plain_text
from perceptutor.templates.text.plain import parse as page_of

NUMBERS = {
    "W": "[[1, -2], [3, 4]]", "x": "[2, -1]", "t": "[0, 1]", "a": "-3", "b": "1/2", "c": "2",
    "X": "[[1, 2, 0], [0, 1, 3], [2, 2, 1]]", "P": "[[1, -1, 1, 1], [1, 1, -1, 1]]",
}  # fmt: skip


def solved(problem):
    return document(Sheet("Test", [Item(problem)]), solved=True)


def said(problem):
    """The solution's text, with no spaces."""
    return re.sub(r"\s", "", plain_text(solved(problem).html().body).partition("Solution")[2])


def assert_says(problem, *pieces):
    text = said(problem)
    assert [piece for piece in pieces if piece.replace(" ", "") not in text] == [], text


@pytest.mark.parametrize(
    ("formula", "working"),
    [
        ("dot(x, x) + c", "(2)(2) + (−1)(−1) + 2 = 4 + 1 + 2 = 7"),
        ("W @ x", "[(1)(2) + (−2)(−1); (3)(2) + (4)(−1)] = [4; 2]"),
        ("vstack([P, P, P]) @ P.T", "row 1, column 2 = (1)(1) + (−1)(1) + (1)(−1) + (1)(1) = 0"),
        ("x*t", "x⊙t = [2; −1]⊙[0; 1] = [0; −1]"),
        ("(W @ x)*t", "(W x)⊙t"),
        ("-a^2", "−(−3)² = −9"),
        ("a - (a - c)", "−3 − (−3 − 2) = −3 − (−5) = 2"),
        ("mean(x == [2, 5])", "mean([1; 0]) = (1 + 0)/2"),
        ("sigmoid(c)", "σ(2) = 1/(1 + e⁻²)"),
        ("sum([k*a for k in x])", "−6 + 3 = −3"),
        ("conv(X, W)", "(1)(1) + (2)(−2) + (0)(3) + (1)(4) = 1"),
        ("conv(X, W, padding=1)", "(0)(1) + (0)(−2) + (0)(3) + (1)(4) = 4"),
        ("max_pool(X, 2, 1)", "first entry = max([1 2; 0 1]) = 2"),
    ],
)
def test_the_arithmetic_is_written_out(formula, working):
    assert_says(question({"q": formula}, draw=NUMBERS), working)


def arithmetic(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "c", "3", "7", "0.5"])
    form = rng.choice(["({}) + ({})", "({}) - ({})", "({})*({})", "({})*({})", "-({})", "({})^2"])
    return form.format(*(arithmetic(rng, rng.randrange(depth)) for _ in range(2)))


def test_every_side_with_numbers_reads_as_the_result():
    """As a student would read it, so that 3 times 5² is never printed as 35²."""
    rng = Random(0)
    formulas = ["3*c^2", *(arithmetic(rng, 4) for _ in range(sized(40, 600)))]
    for formula in formulas:
        key = eval(formula.replace("^", "**"), {"a": -3, "b": 0.5, "c": 2})
        sides = said(question({"q": formula}, draw=NUMBERS)).split("=")
        for side in (side for side in sides if not re.search("[a-z]", side)):
            side = re.sub(r"(?<=\d)\(", "*(", side.replace("²", "^2").replace("⋅", "*"))
            assert float(read_value(side)) == pytest.approx(key), (formula, sides)


def test_each_step_of_iterate_has_a_row():
    problem = question({"q": "iterate(f, 1, [5, 7])"}, let={"f(h, u)": "2*h + u"})
    html = solved(problem).html().body
    rows = [row.find("th", "td") for row in page_of(html).find("tr")]
    assert [[Writer().line([cell]) for cell in row] for row in rows] == [
        ["step", "u", "h"], ["0", "", "1"], ["1", "5", "7"], ["2", "7", "21"],
    ]  # fmt: skip
    assert_says(problem, "f(1, 5) = 2(1) + 5")


def test_a_choice_shows_the_values_that_it_compares():
    part = {"choices": ["3", "5"], "answer": "1 + argmin([(r - 4.5)^2 for r in [3, 5]])"}
    assert_says(question({"q": part | {"shuffle": False}}), "2.25", "0.25", "The answer is b.")


def test_an_expression_with_no_rule_for_its_slope_still_has_its_key():
    part = {"answer": "diff(sinh(u), u)", "variables": ["u"]}
    assert re.search(r"q=.*e.*u", said(question({"q": part})).replace("cosh", "e"))


def test_the_chain_rule_goes_through_the_questions_own_names():
    let = {"z": "a*c + 7", "y": "3*z", "L": "(y - b)^2"}
    assert_says(
        question({"q": "diff(L, a)"}, draw=NUMBERS, let=let),
        "(∂L)/(∂y) = 2(y − b) = 2(3 − 0.5)",
        "(∂y)/(∂z) = 3",
        "(∂z)/(∂a) = c = 2",
        "(15)(2) = 30",
    )


def test_an_expression_keeps_its_sigma():
    part = {"answer": "diff(sigmoid(c*u), u)", "variables": ["u"]}
    text = said(question({"q": part}, draw=NUMBERS))
    assert text.endswith("=2σ(2u)(1−σ(2u))")


def soft(z):
    return np.exp(z) / np.exp(z).sum()


x, t = np.array([2, -1]), np.array([0, 1])
LOSSES = {
    "sum(sigmoid(W @ x))": lambda W: slips.sig(W @ x).sum(),
    "mse(tanh(x @ W/9), t)": lambda W: np.mean((np.tanh(x @ W / 9) - t) ** 2),
    "cross_entropy(softmax(W @ x), t)": lambda W: -np.log(soft(W @ x)[1]),
    "cross_entropy(softmax(W @ x), 0)": lambda W: -np.log(soft(W @ x)[0]),
    "dot(softmax(W @ x), x)": lambda W: soft(W @ x) @ x,
    "binary_cross_entropy(sigmoid(dot(t, W @ x)), 1)": lambda W: -np.log(slips.sig(t @ W @ x)),
    "mean(relu(W @ W.T - 3)*W)": lambda W: (np.maximum(W @ W.T - 3, 0) * W).mean(),
    "sum((X[:2, :2] + W @ x)^3)": lambda W: ((np.array([[1, 2], [0, 1]]) + W @ x) ** 3).sum(),
    "norm(W @ x - sum(W))": lambda W: np.linalg.norm(W @ x - W.sum()),
    "max((W @ x)[0], 1)/sum(abs(W))": lambda W: max((W @ x)[0], 1) / abs(W).sum(),
    "-log(sum(exp(-W))) + 2^mean(W)": lambda W: -np.log(np.exp(-W).sum()) + 2 ** W.mean(),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_the_chain_rules_formulas_give_the_slopes_that_numpy_measures(loss):
    scope = question({"q": "diff(L, W)"}, draw=NUMBERS, let={"L": loss}).key.steps
    ours = scope.value(chain_of(parse("diff(L, W)"), scope).written_out())
    W, nudges = np.array([[1, -2], [3, 4]]), np.eye(4).reshape(4, 2, 2) * 1e-6
    measured = [(LOSSES[loss](W + h) - LOSSES[loss](W - h)) / 2e-6 for h in nudges]
    assert np.array(ours, float).ravel() == pytest.approx(measured, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize(
    ("formula", "ending"),
    [
        ("diff(det(W), W)", "=[4−3;21]"),
        ("sum(k^2 for k in range(40))", "q=20540"),
        ("len(['one', 'two'])", "q=2"),
        ("sum(ones(2, 2, 2))", "=8"),
        ("sum(ones(60, 60) @ ones(60))", "=3600"),
    ],
)
def test_what_cannot_be_written_out_is_given_by_its_value(formula, ending):
    problem = question({"q": formula}, draw=NUMBERS)
    assert said(problem).endswith(ending)
    assert solved(problem).pdf().startswith(b"%PDF")


@pytest.mark.parametrize("file", ["courses", "later"])
def test_every_solution_reaches_its_key(file):
    for title in slips.kinds(file):
        for seed in range(sized(1, 20)):
            problem = slips.sheet(file, title, seed)
            if not problem.kind.question.variables:
                assert_working_reaches_the_key(problem, solved(problem).html().body)


def test_hopfield_shows_each_outer_product_and_their_sum():
    problem = given("hopfield", {"inputs": [[1, -1], [1, 1]], "probe": [-1, 1]})
    assert_says(problem, "=[1 −1; −1 1]", "=[1 1; 1 1]", "Their sum is [2 0; 0 2]")


def test_graph_shows_the_slopes_of_squares_and_differences():
    problem = given("graph", {"at": [2, 5]}, formula="(x - y)^2")
    assert_says(problem, "2 − 5 = −3", "∂f / ∂q1 = 2 × q1 = −6", "∂q1 / ∂y = −1")


def test_an_entry_of_a_result_has_the_working_of_the_whole():
    let = {"move(s)": "[s[0] + s[1], 2*s[1]]"}
    problem = question({"q": "iterate(move, [1, 3], 3)[0]"}, let=let)
    assert_says(problem, "Each step applies", "[4 6]", "[10 12]", "[22 24]")
    assert_says(question({"q": "(W @ x)[1]"}, draw=NUMBERS), "(3)(2) + (4)(−1)")


def test_a_gradient_by_entries_is_one_list_and_keeps_the_authors_subscripts():
    parts = {"g": "diff(w[0]^2 + 3*w[0]*w[1], w)"}
    assert_says(question(parts, draw={"w": "[2, 5]"}), "[2w₁ + 3w₂; 3w₁]")
    assert_says(question(parts, draw={"w": "[2, 5]"}, text="Take $w_0$ first."), "2w[0] + 3w[1]")


def test_a_later_gradient_goes_on_from_an_earlier_one():
    let = {"z": "a*b + c", "y": "tanh(z)", "L": "(y - 2)^2"}
    problem = question({"da": "diff(L, a)", "dc": "diff(L, c)"}, draw=NUMBERS, let=let)
    assert said(problem).count("2(y−2)") == 1
    assert_says(problem, "from what is found above")


def test_a_solution_shows_the_test_that_picks_a_branch():
    problem = question({"w": "x + t if dot(x, t[:2]) <= 0 else x"}, draw=NUMBERS)
    assert_says(problem, "(2)(0) + (−1)(1)", "≤ 0 is true")


@pytest.mark.parametrize("loss", ["-sum(t*log(p))", "-dot(t, log(p))", "-log(p[1])"])
def test_softmax_and_its_loss_are_one_step_however_that_is_written(loss):
    let = {"z": "W @ x/4", "p": "softmax(z)", "L": loss}
    assert_says(question({"g": "diff(L, z)"}, draw=NUMBERS, let=let), "softmax(z)", "−[0;1]")


def test_an_inner_derivative_is_one_factor():
    part = {"answer": "diff(sin(u^2 + 3*u), u)", "variables": ["u"]}
    assert_says(question({"g": part}), "cos(u² + 3u)(2u + 3)")
