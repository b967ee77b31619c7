"""What both playgrounds show: labelled points on a plane, and one neuron."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from perceptutor.practice.sent import listed, number, one_of
from perceptutor.problems.figures import Boundary, Plot, Point
from perceptutor.solutions.exact import Vector, dot
from perceptutor.solutions.textbooks import TEXTBOOKS, Textbook

MOST_POINTS = 24
FARTHEST = 100  # how far from the origin a point may be
LARGEST_WEIGHT = 100


@dataclass(frozen=True)
class Scene:
    book: Textbook
    inputs: list[tuple[float, ...]]
    fires: list[bool]
    w: list[float]
    b: float
    bias: bool
    reach: int

    @property
    def targets(self) -> list[int]:
        return [self.book.target(fires) for fires in self.fires]


def read_scene(values: dict[str, Any]) -> Scene:
    def weight(name: str, value: Any) -> float:
        return number(name, value, -LARGEST_WEIGHT, LARGEST_WEIGHT, places=2)

    reach = int(number("reach", values.get("reach"), 5, FARTHEST))
    bias = one_of("bias", values.get("bias"), (True, False))
    points = [
        listed("a point", point, 3, 3)
        for point in listed("the points", values.get("points"), 0, MOST_POINTS)
    ]
    book = TEXTBOOKS[one_of("textbook", values.get("textbook"), TEXTBOOKS)]
    return Scene(
        replace(book, band=float(book.band), lms_factor=float(book.lms_factor)),
        [tuple(number("an input", x, -reach, reach, places=3) for x in p[:2]) for p in points],
        [one_of("a class", p[2], (False, True)) for p in points],
        [weight("a weight", w_j) for w_j in listed("the weights", values.get("w"), 2, 2)],
        weight("the bias", values.get("b")) if bias else 0,
        bias,
        reach,
    )


def tidy(n: float) -> float:
    """Inputs have few decimals, so this restores a net input that is exactly on the threshold."""
    return round(n, 9)


def classify(scene: Scene, w: Vector, b: float) -> list[tuple[float, int, bool]]:
    """For each point: the net input, the output, and whether that is its target."""
    nets = [tidy(dot(w, p) + b) for p in scene.inputs]
    outputs = [scene.book.step(n) for n in nets]
    return [(n, a, a == t) for n, a, t in zip(nets, outputs, scene.targets, strict=True)]


def picture(scene: Scene, w: Vector, b: float, also: Sequence[Boundary] = ()) -> Plot:
    """The neuron's boundary, with a ring round each point that it gets wrong."""
    book, p = scene.book, scene.book.input_symbol
    rows = zip(scene.inputs, scene.fires, classify(scene, w, b), strict=True)
    edges = [Boundary(w, b - book.band)]
    if book.band:
        edges.append(Boundary(w, b + book.band, oriented=False, dashed=True))
    return Plot(
        [
            Point(at, int(fires), f"{p}_{q}", ringed=not right)
            for q, (at, fires, (_, _, right)) in enumerate(rows, 1)
        ],
        [*edges, *also],
        groups=[f"{book.target_symbol} = {t}" for t in (book.low, 1)],
        axes=(f"{p}_1", f"{p}_2"),
        reach=scene.reach,
    )
