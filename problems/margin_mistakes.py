"""The mistakes that learners make with Novikoff's bound, each a swapped part of `Theorem`."""

from dataclasses import replace
from math import sqrt

from perceptutor.problems import designing, mistakes
from perceptutor.problems.kind import Mistake, Problem
from perceptutor.solutions.exact import dot


def _finds_weights(problem: Problem) -> bool:
    return bool(problem["separator"] != "given")


RADIUS_NOT_EXTENDED = Mistake(
    "radius-not-extended",
    "You measured R without the bias's input.",
    "With a bias, every point has one more entry, which is 1. It counts towards the length.",
    {"square": lambda p, bias: dot(p, p)},
    applies=lambda problem: problem["bias"],
)
LENGTH_NOT_EXTENDED = Mistake(
    "length-not-extended",
    "You left the bias out of the length of the weights. That gives the distance to the boundary, "
    "which is not the margin that the theorem uses.",
    "The bias is one more weight, so its square belongs in the sum.",
    {"length": lambda w, b: dot(w, w)},
    applies=lambda problem: problem["bias"],
)
MARGIN_NOT_SCALED = Mistake(
    "margin-not-scaled",
    "You took the smallest m as the margin, without dividing by the length of the weights.",
    "Doubling the weights doubles every m but moves nothing, so the margin must not change.",
    {"length": lambda w, b: 1},
)
FARTHEST_POINT = Mistake(
    "farthest-point",
    "You took the margin from the largest m.",
    "The margin belongs to the point that is closest to the boundary.",
    {"closest": lambda m: max(m, key=float)},
)
SIDE_LEFT_OUT = Mistake(
    "side-left-out",
    "You wrote the net inputs themselves for m.",
    "Change the sign of n for each point that must not fire.",
    {"side": lambda t: 1},
)
TARGET_FOR_SIDE = Mistake(
    "target-for-side",
    "You multiplied each net input by its target, so a target of 0 wiped it out.",
    "The factor is 1 for a point that must fire and -1 for any other.",
    {"side": lambda t: t},
    applies=lambda problem: problem.book.low == 0,
)
BOUND_NOT_SQUARED = Mistake(
    "bound-not-squared",
    "Your bound is R divided by the margin. The theorem has the square of that.",
    "Divide the two squares, as the sheet does.",
    {"bound": lambda R2, gamma2: sqrt(abs(R2 / gamma2)) if gamma2 else 0},
)
PASSES_FOR_UPDATES = Mistake(
    "passes-for-updates",
    "You counted passes through the points. The theorem counts updates.",
    "Count one for each time that the weights change.",
    {"updates": len},
    applies=lambda problem: problem["train"],
)
STEPS_FOR_UPDATES = Mistake(
    "steps-for-updates",
    "You counted every point presented. The theorem counts updates.",
    "A point that gets its target changes nothing, and does not count.",
    {"updates": lambda passes: sum(map(len, passes))},
    applies=lambda problem: problem["train"],
)
TOUCHING = Mistake(
    "point-on-boundary",
    "A point lies on your boundary. Whatever its output, the margin is then 0 and gives no bound.",
    "Move the boundary clear of every point.",
    applies=_finds_weights,
)

MUST_SHOW = (RADIUS_NOT_EXTENDED, LENGTH_NOT_EXTENDED, MARGIN_NOT_SCALED, FARTHEST_POINT)
MISTAKES = (
    *MUST_SHOW, SIDE_LEFT_OUT, TARGET_FOR_SIDE, mistakes.BIAS_LEFT_OUT, BOUND_NOT_SQUARED,
    PASSES_FOR_UPDATES, STEPS_FOR_UPDATES, TOUCHING,
    replace(designing.BOUNDARY_REVERSED, applies=_finds_weights),
)  # fmt: skip
