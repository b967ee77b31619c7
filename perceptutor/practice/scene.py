"""What both playgrounds show: labelled points on a plane, and one neuron."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from msgspec import Meta, Struct

from perceptutor.errors import BadInput
from perceptutor.problems.engine import posing
from perceptutor.problems.figures import Boundary, Plot, Point
from perceptutor.solutions.exact import Vector, dot
from perceptutor.solutions.textbooks import Textbook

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


Weight = Annotated[float, Meta(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)]


class Sketch(Struct):
    """A scene as the page sends it."""

    textbook: str
    points: Annotated[list[tuple[float, float, Literal[0, 1]]], Meta(max_length=MOST_POINTS)]
    w: tuple[Weight, Weight]
    bias: bool
    reach: Annotated[int, Meta(ge=5, le=FARTHEST)]
    b: Weight = 0


def read_scene(sketch: Sketch) -> Scene:
    book = posing.textbook(sketch.textbook)
    inputs: list[tuple[float, ...]] = [(round(x, 3), round(y, 3)) for x, y, _ in sketch.points]
    if not all(abs(x) <= sketch.reach for point in inputs for x in point):
        raise BadInput(f"an input must be from -{sketch.reach} to {sketch.reach}.")
    return Scene(
        replace(book, band=float(book.band), lms_factor=float(book.lms_factor)),
        inputs,
        [bool(fires) for _, _, fires in sketch.points],
        [round(w_j, 2) for w_j in sketch.w],
        round(sketch.b, 2) if sketch.bias else 0,
        sketch.bias,
        sketch.reach,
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
