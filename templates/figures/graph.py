"""Lays out nodes and arrows."""

from math import hypot
from typing import Any

from perceptutor.problems.figures import Graph

ACROSS, DOWN, RADIUS = 130, 84, 15


def describe(graph: Graph) -> str:
    labels = {node.name: node.label for node in graph.nodes}
    joins = (f"{labels[a.start]} to {labels[a.end]} {a.label}".strip() for a in graph.arrows)
    return f"A graph with arrows from {', '.join(joins)}."


def lay_out(graph: Graph) -> dict[str, Any]:
    columns = [
        [n for n in graph.nodes if n.column == c]
        for c in range(1 + max(n.column for n in graph.nodes))
    ]
    height = DOWN * max(map(len, columns))
    places = {
        node.name: (ACROSS * (node.column + 0.5), height / 2 + DOWN * (row - (len(column) - 1) / 2))
        for column in columns
        for row, node in enumerate(column)
    }
    arrows = []
    for arrow in graph.arrows:
        (x0, y0), (x1, y1) = places[arrow.start], places[arrow.end]
        dx, dy = ((d * RADIUS / hypot(x1 - x0, y1 - y0)) for d in (x1 - x0, y1 - y0))
        # An arrow that skips a column bends round whatever is in it.
        bend = 0 if x1 - x0 <= ACROSS else DOWN * (0.8 if y0 + y1 >= height else -0.8)
        path = (
            f"M{x0 + dx:.0f} {y0 + dy:.0f}Q{(x0 + x1) / 2:.0f} {(y0 + y1) / 2 + bend:.0f} "
            f"{x1 - dx:.0f} {y1 - dy:.0f}"
        )
        # Arrows cross at their middles, so a label stands nearer the start.
        arrows.append((path, x0 + 0.33 * (x1 - x0), y0 + 0.33 * (y1 - y0), arrow.label))
    nodes = [(node, *places[node.name]) for node in graph.nodes]
    return {"width": ACROSS * len(columns), "height": height, "nodes": nodes, "arrows": arrows}
