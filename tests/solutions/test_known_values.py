"""The solvers' corners, against values from the books or from a line of arithmetic."""

from fractions import Fraction
from itertools import islice, product
from random import Random

import pytest
from sympy import Integer, Rational, sqrt

from perceptutor.errors import Unsolvable
from perceptutor.solutions.design import lines
from perceptutor.solutions.design.inequalities import solve_or_refute
from perceptutor.solutions.design.separate import Separator, conflict, separate, small_separator
from perceptutor.solutions.exact import exact, shape, whole
from perceptutor.solutions.perceptron import margin
from perceptutor.solutions.rule import Rule, learn, passes
from perceptutor.solutions.textbooks import HAGAN, TEXTBOOKS
from perceptutor.solutions.transfer import TRANSFER

HALF = Rational(1, 2)
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
FAUSETT = TEXTBOOKS["fausett"]


@pytest.mark.parametrize(
    ("name", "threshold", "lms_factor", "loss_factor"),
    [
        ("hagan", "1 if n >= 0, 0 if n < 0", 2, 1),
        ("matlab", "1 if n >= 0, 0 if n < 0", 1, 1),
        ("tlu", "1 if n > 0, -1 if n <= 0", 1, HALF),
        ("mitchell", "1 if n > 0, -1 if n <= 0", 1, HALF),
        ("nielsen", "1 if n > 0, 0 if n <= 0", 1, HALF),
        ("rosenblatt", "1 if n > 0, 0 if n = 0, -1 if n < 0", 1, HALF),
        ("fausett", "1 if n > 0.2, 0 if |n| <= 0.2, -1 if n < -0.2", 1, HALF),
    ],
)
def test_each_books_convention(name, threshold, lms_factor, loss_factor):
    book = TEXTBOOKS[name]
    assert book.step_in_words() == threshold
    assert (book.lms_factor, book.loss_factor) == (lms_factor, loss_factor)


def test_both_edges_belong_to_the_band():
    assert [FAUSETT.step(Rational(n, 100)) for n in (-21, -20, 20, 21)] == [-1, 0, 0, 1]


def test_two_steps_of_the_rule_each_use_the_newest_weights():
    first, second = islice(learn(Rule(HAGAN), [[0]], [0], [[2], [1]], [[0], [1]]), 2)
    assert (first.n, first.W, first.b) == ([0], [[-2]], [-1])
    assert (second.n, second.W, second.b) == ([-3], [[-1]], [0])


@pytest.mark.parametrize(
    ("restarts", "order", "presented"),
    [(False, (), [[0, 1], [0, 1]]), (False, (1, 1, 0), [[1, 1], [0, 1]]), (True, (), [[0], [0]])],
)
def test_which_patterns_each_pass_presents(restarts, order, presented):
    rule = Rule(HAGAN, restarts=restarts)
    made = passes(rule, learn(rule, [[-3]], [0], [[1], [2]], [[1], [1]], order), 2)
    assert [[step.q for step in steps] for steps in made] == presented
    assert [steps[0].epoch for steps in made] == [1, 2]


@pytest.mark.parametrize(
    ("name", "outputs", "slopes"),
    [
        ("poslin", [0, 0, HALF, 1, 2], [0, 0, 1, 1, 1]),
        ("satlin", [0, 0, HALF, 1, 1], [0, 0, 1, 0, 0]),
    ],
)
def test_transfer_functions_with_corners(name, outputs, slopes):
    assert [TRANSFER[name].value(HAGAN, n) for n in (-1, 0, HALF, 1, 2)] == outputs
    assert [TRANSFER[name].slope(a) for a in outputs] == slopes


def test_the_two_steps_and_the_two_sigmoids():
    assert [TRANSFER[name].value(HAGAN, -1) for name in ("hardlim", "hardlims")] == [0, -1]
    assert {name for name in TRANSFER if TRANSFER[name].irrational} == {
        "logsig",
        "tansig",
        "bipolar-sigmoid",
    }


def test_rows_of_different_lengths_have_no_shape():
    assert [shape([[1], [2, 3]]), shape([[[1], [2, 3]]]), shape([])] == [None, None, (0,)]


@pytest.mark.parametrize(
    ("w", "side"),
    [([-1, HALF], "above"), ([1, -HALF], "below"), ([HALF, 0], "right"), ([-HALF, 0], "left")],
)
def test_the_side_that_the_weights_point_to(w, side):
    assert lines.positive_side(w) == side


def test_weights_from_a_line_are_in_lowest_terms():
    found = lines.weights_of(*exact([[0, 6], [4, 0], [0, 0]]))  # 3x + 2y = 12
    assert (found.w, found.b) == ([-3, -2], 12)


def test_a_boundarys_easy_point_is_on_it():
    assert Separator(exact([0, 3, 2]), Integer(-6)).point == [0, 0, 3]


@pytest.mark.parametrize(
    ("P", "fires", "w", "b"),
    [
        ([[2], [6]], [True, False], [-1], 4),
        (SQUARE, [False, False, False, True], [2, 2], -3),
        ([[0, 2], [-4, -2]], [True, False], [1, 1], 2),
        ([[7, 2], [1, 0]], [True, False], [1, 0], -4),  # room 6, and 8 / √2 along (1, 1)
        ([[0, 1], [3, -5], [0, -1], [-3, 5]], [True, True, False, False], [2, 1], 0),
    ],
)
def test_the_smallest_weights_with_most_room_are_chosen(P, fires, w, b):
    assert small_separator(P, fires, True) == (w, b)
    assert separate(HAGAN, P, fires) == Separator(w, b)


def test_weights_too_large_to_search_for_are_still_short():
    P = [[101, 0, 0, 0, 0, 1], [-97, 0, 0, 0, 0, 3]]
    assert max(map(abs, separate(HAGAN, P, [True, False]).w)) == 1


def test_weights_are_stretched_just_clear_of_a_band():
    P = [[Rational(21, 20)], [Rational(19, 20)]]  # x - 1 is ±1/20, and the band is 4/20
    assert separate(FAUSETT, P, [True, False]) == Separator([5], -5)


def test_a_conflict_is_judged_with_a_bias_unless_told_otherwise():
    assert conflict(HAGAN, [[1], [2]], [True, False]) == []
    assert conflict(HAGAN, [[1], [2]], [True, False], bias=False) == [0, 1]


def test_inequalities_in_lowest_terms_and_of_bounded_length():
    assert whole([Fraction(4, 3), Fraction(-2)]) == [2, -3]
    assert solve_or_refute([[-3]], [True]) == (True, [-1])
    assert solve_or_refute([[2], [-6]], [True, True]) == (False, [3, 1])
    with pytest.raises(Unsolvable, match="too many digits"):
        solve_or_refute([[2**800, 1], [1, 1]], [True, True])


def test_a_students_own_numbers_may_hold_roots_or_make_no_sense():
    assert margin.ratio(2, 1 + sqrt(3)) == sqrt(3) - 1
    assert (margin.ratio(1, 0), margin.root(-4), margin.root(0)) == (0, 0, 0)
    assert margin.root(Rational(8, 9)) == 2 * sqrt(2) / 3
    assert float(margin.root(sqrt(2))) == pytest.approx(2**0.25)
    assert [margin.whole_part(x) for x in (sqrt(8), 3 - Rational(1, 10**40))] == [2, 2]


def test_the_widest_margin_comes_with_its_proof():
    """No share is negative, the rows with one are tight, and they add up to v."""
    rng = Random(0)
    rows = [list(z) for z in product(range(1, 4), range(-3, 4), range(-3, 4))]
    for _ in range(60):
        Z = rng.sample(rows, 8)
        v, shares = margin.widest(Z)
        reach = [sum(x * y for x, y in zip(z, v, strict=True)) for z in Z]
        assert min(reach) == 1
        assert all(share > 0 and reach[q] == 1 for q, share in shares.items())
        assert v == [sum(share * Z[q][j] for q, share in shares.items()) for j in range(3)]


def test_one_pattern_is_enough_to_learn_from():
    made = margin.from_zero(HAGAN, ((2, 1),), (0,), True, 9)
    assert (len(made), made[-1][-1].W, made[-1][-1].b) == (2, [[-2, -1]], [-1])
