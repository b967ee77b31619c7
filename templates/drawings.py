"""Figures as SVG."""

from dataclasses import dataclass
from functools import singledispatch

from perceptutor.problems.delay_line import DelayLine
from perceptutor.problems.figures import Network, Plot
from perceptutor.templates import delay_line, network, plot
from perceptutor.templates.web import render


@dataclass(frozen=True)
class Drawing:
    svg: str
    alt: str


@singledispatch
def draw(figure: object, small: bool = False) -> Drawing:
    """A `small` figure has larger type and no legend."""
    raise TypeError(f"{type(figure).__name__} is not a figure")


@draw.register
def _plot(figure: Plot, small: bool = False) -> Drawing:
    alt = plot.describe(figure)
    return Drawing(render("plot.svg", alt=alt, **plot.lay_out(figure, small)), alt)


@draw.register
def _delay_line(figure: DelayLine, small: bool = False) -> Drawing:
    alt = delay_line.describe(figure)
    return Drawing(render("delay-line.svg", alt=alt, **delay_line.lay_out(figure)), alt)


@draw.register
def _network(figure: Network, small: bool = False) -> Drawing:
    alt = network.describe(figure)
    return Drawing(render("network.svg", alt=alt, **network.lay_out(figure)), alt)
