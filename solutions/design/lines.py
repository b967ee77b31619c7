"""A two-input neuron's boundary as a line in the plane, and back."""

from dataclasses import dataclass

import sympy

from perceptutor.solutions.exact import Number, Vector, dot, sign


@dataclass(frozen=True)
class Weighing:
    """The steps from a line to weights."""

    along: Vector  # the line's direction
    normal: Vector  # at right angles to it, in lowest terms
    test: Number  # normal · (a point on the positive side - a point of the line)
    w: Vector
    b: Number


def crossing(w: Vector, b: Number, axis: int) -> Number:
    """Where w·p + b = 0 meets an axis, counted from 0."""
    return -b / w[axis]


def slope(w: Vector) -> Number:
    return -w[0] / w[1]


def positive_side(w: Vector) -> str:
    if w[1]:
        return "above" if w[1] > 0 else "below"
    return "right" if w[0] > 0 else "left"


def bias_through(w: Vector, point: Vector) -> Number:
    return -dot(w, point)


def difference(u: Vector, v: Vector) -> Vector:
    return [u_j - v_j for u_j, v_j in zip(u, v, strict=True)]


def weights_of(point: Vector, other: Vector, positive: Vector) -> Weighing:
    """Weights for the line through two points, with n > 0 at a third that is off the line."""
    along = difference(other, point)
    factor = sympy.gcd(*along)
    normal = [along[1] / factor, -along[0] / factor]
    test = dot(normal, difference(positive, point))
    w = [sign(test) * entry for entry in normal]
    return Weighing(along, normal, test, w, bias_through(w, point))
