"""A network with one input, a hidden layer and a linear output, built to follow given points."""

from dataclasses import dataclass
from itertools import count, pairwise

from perceptutor.solutions.exact import Matrix, Number, Vector, dot, exact, sign
from perceptutor.solutions.multilayer.backprop import activate
from perceptutor.solutions.multilayer.two_layers import as_fraction

STEEP = 10  # a sigmoid's net input changes by a multiple of this from one point to the next


@dataclass(frozen=True)
class Approximator:
    transfer: str
    W1: Vector
    b1: Vector
    W2: Vector
    b2: Number

    def hidden(self, p: Number) -> Vector:
        return [activate(self.transfer, w * p + b) for w, b in zip(self.W1, self.b1, strict=True)]

    def __call__(self, p: Number) -> Number:
        return dot(self.W2, self.hidden(p)) + self.b2

    def turns(self) -> Vector:
        """Where a hidden neuron's net input is 0: a ramp's bend, or the middle of a sigmoid."""
        return [exact(as_fraction(-b, w)) for w, b in zip(self.W1, self.b1, strict=True) if sign(w)]


def slopes(knots: Matrix) -> Vector:
    return [(y1 - y0) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(knots)]


def changes(values: Vector) -> Vector:
    return [after - before for before, after in pairwise(values)]


def ramps(knots: Matrix) -> Approximator:
    """The straight lines between the knots, exactly. Each ramp changes the slope at one knot."""
    b1 = [-x for x, _ in knots[:-1]]
    return Approximator(
        "poslin", exact([1] * len(b1)), b1, changes([0, *slopes(knots)]), knots[0][1]
    )


def stairs(knots: Matrix, tolerance: Number) -> Approximator:
    """A step halfway between each two knots, steep enough to pass well within the tolerance."""
    places, heights = zip(*knots, strict=True)
    for steepness in count(STEEP, STEEP):
        W1 = [steepness / gap for gap in changes(places)]
        b1 = [-w * (x0 + x1) / 2 for w, (x0, x1) in zip(W1, pairwise(places), strict=True)]
        net = Approximator("logsig", W1, b1, changes(heights), heights[0])
        if all(abs(net(x) - y) < tolerance * 0.9 for x, y in knots):
            break
    return net
