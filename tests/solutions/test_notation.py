import time
from contextlib import suppress
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, sqrt

from perceptutor.solutions.exact import entries, sign
from perceptutor.solutions.notation import Unreadable, read_value, show

quick = settings(derandomize=True, deadline=None, max_examples=100)

SPELLINGS = [
    (Rational(1, 2), ["1/2", "0.5", ".50", "+ 1 / 2", "5e-1", "2^-1", '"1/2"', "'1/2'", "０．５"]),
    (-2, ["-2", "−2", "–2", "- 2", "-2.", "-2;", "(-2)", "1 - 3", "1-3", "np.float64(-2.0)"]),
    (-4, ["-2^2", "-2**2", "2×-2", "2(-2)", "\u200b-4\u00a0", "-2 -\n2"]),
    (512, ["2^3^2"]),
    (sqrt(2) / 2, ["sqrt(2)/2", "√2/2", "1/√2", "sqrt(0.5)", "1/np.sqrt(2)", "2^(-1/2)"]),
    (2 * sqrt(5), ["2*sqrt(5)", "2sqrt(5)", "2√5", "SQRT(20)", "sqrt(2^2 + 4^2)", "√2√10"]),
    (sqrt(2) - 1, ["1/(1 + sqrt(2))", "-1 + sqrt(2)"]),
    (0, ["(1 + √2)^2 - 3 - √8", "sqrt(0)", "-0.0", "sqrt(2*40009^2) - 40009√2"]),
    ([sqrt(2) / 2, sqrt(2)], ["1/√2[1, 2]", "[1 2]/sqrt(2)", "[1/√2 √2]"]),
    ([-1], ["[1 - 2]", "[1-2]"]),
    ([1, -2], ["[1 -2]", "1 -2", "[ 1, -2, ]", "[1,\n-2]", "-[-1, 2]", "[2, -4]/2", "{1, -2}"]),
    ([-2, -2], ["[-2 -2]", "(-2; -2)", "-2, -2", "np.array([-2., -2.])", "[-2 -2]'", "-2\n-2"]),
    ([-2, -2], ["[-2, -2]^T", "[-2,-2]ᵀ", "[-2, -2].", "['-2', '-2']", "[-2 -2]’", "[-2 -2].T"]),
    ([1, 2], ["array([1., 2.], dtype=np.float32)", "[np.int64(1), np.int64(2)]"]),
    ([[1, 2], [3, 4]], ["[[1,2],[3,4]]", "[1 2; 3 4]", "1 2\n3 4", "[1, 2]\n[3, 4]", "[1 3;2 4]'"]),
    (
        [[1, 2], [3, 4]],
        ["[[1 2]\n [3 4]]", "[\n[1, 2],\n[3, 4],\n]", "[[1 2][3 4]]", "(1,2),(3,4)"],
    ),
    ([[1], [2]], ["[[1], [2]]", "[[1, 2]]'"]),
]


@pytest.mark.parametrize(("value", "texts"), SPELLINGS, ids=str)
def test_spellings(value, texts):
    for text in texts:
        assert read_value(text) == value, text
        assert all(isinstance(x, sympy.Expr) for x in entries(read_value(text)))


REFUSED = {
    "": "missing",
    "1 +": "missing at the end",
    "[1,,2]": "missing before a ,",
    "[1, 2": "no ] to close",
    "[1, 2)": "no ] to close",
    "1, 2]": "no bracket to open",
    "1.2.3": "missing before .3",
    "1/0": "divides by zero",
    "1/(√8 - 2√2)": "divides by zero",
    "sqrt(-1)": "negative",
    "sqrt(1 + √2)": "inside another",
    "1/2sqrt(5)": "fraction line",
    "1½": '"½"',
    "2²": '"²"',
    "[0,5 1,5]": "decimals with a point",
    "[1, 2 -3]": "some by spaces",
    "[1,000, 2]": "thousands",
    "1 + 1 = 2": "final value",
    "[1, 2] + [3, 4]": "whole list",
    "[1 2]*[3 4]'": "whole list",
    "2^(1/3)": "whole number or a half",
    "__import__('os')": "cannot be read",
    "nan": "cannot be read",
    "9^9^9^9": "power is too large",
    "((9^20)^20)^20": "digits",
    "1e999999999": "digits",
    "9" * 5000: "digits",
    "sqrt(10^20)": "under the square root",
    "(1+√2+√3+√5+√7)^20": "too many different",
    "[" * 10_000: "deep",
    "[" + "1," * 2000 + "]" + "/√2" * 1600: "too many numbers",
    "[" + "[]," * 1500 + "]" + "*2" * 2000: "too many numbers",
    "(1+√2)^20," * 999: "too many numbers",
    "-" * 5000 + "1": "deep",
    "2^" * 4000 + "2": "deep",
    "[" * 10_000 + "]" * 10_000: "too long",
    ",".join(f"√{10**12 - n}" for n in range(600)): "too many different",
}


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:20])
def test_refusals_name_the_cause_at_once(text):
    start = time.process_time()
    with pytest.raises(Unreadable) as refusal:
        read_value(text)
    assert REFUSED[text] in str(refusal.value)
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        ([[1, -20], (0, Fraction(1, 3))], None, "[[1, -20], [0, 1/3]]"),
        ([Rational(-1, 2), Rational(2, 125), Rational(1, 1024)], None, "[-0.5, 0.016, 1/1024]"),
        ([0.1, -0.0, 20.0, float("nan"), "yes"], None, "[0.1, 0, 20, nan, yes]"),
        (1 / sqrt(2), None, "sqrt(2)/2"),
        ([sqrt(2), sympy.exp(-1), Rational(-1, 10**5), 10], 3, "[1.414, 0.368, 0, 10]"),
        ([2.675, Fraction(-1, 8), float("inf")], 2, "[2.68, -0.13, inf]"),
        ([Fraction(1, 3), Fraction(199, 2)], 8, "[0.33333333, 99.5]"),
        (Fraction(199, 2), 0, "100"),
    ],
)
def test_show(value, digits, text):
    assert show(value, digits) == text


rationals = st.builds(
    Rational, st.integers(), st.sampled_from([1, 2, 3, 125, 10**6, 10**7, 7**470])
)
terms = st.builds(lambda a, m: a * sqrt(m), rationals, st.integers(1, 10**6))
sums = st.lists(terms, max_size=4).map(lambda terms: sympy.Add(*terms))
values = st.recursive(rationals | sums, lambda inner: st.lists(inner, max_size=3), max_leaves=6)


@quick
@given(values)
def test_reads_back_what_is_printed_or_stored(value):
    assert read_value(show(value)) == value
    assert read_value(str(value)) == value


@quick
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_reads_back_floats(x):
    assert float(Fraction(str(read_value(show(x))))) == x


def combined(parts):
    return st.one_of(
        st.builds(lambda x, y: (f"({x[0]} + {y[0]})", x[1] + y[1]), parts, parts),
        st.builds(lambda x, y: (f"({x[0]}-{y[0]})", x[1] - y[1]), parts, parts),
        st.builds(lambda x, y: (f"{x[0]}*{y[0]}", x[1] * y[1]), parts, parts),
        st.builds(lambda x: (f"({x[0]})^2", x[1] ** 2), parts),
        st.builds(lambda x: (f"{x[0]}/(√3 - √2)", x[1] * (sqrt(3) + sqrt(2))), parts),
    )


@quick
@given(
    st.recursive(
        st.sampled_from([("0.3", Rational(3, 10)), ("-2", Rational(-2)), ("√12", sqrt(12))]),
        combined,
        max_leaves=6,
    )
)
def test_arithmetic_agrees_with_sympy(pair):
    text, value = pair
    assert read_value(text) == value.expand()
    assert sign(read_value(text) - value) == 0


PIECES = [*"0129.,;-+*/^()[]{}' \n√e=", "sqrt(", "^T", "np.array(", "[]", "1e300"]


@settings(quick, max_examples=400)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_real_numbers_or_a_refusal(text):
    with suppress(Unreadable):
        assert all(x.is_real for x in entries(read_value(text)))
