"""Published perceptron examples. Most figures are recalled from the books and were recomputed."""

import pytest
from marks import given, mark

from perceptutor.errors import Unsolvable
from perceptutor.solutions.notation import show

EIGHT = [[1, 1], [1, 2], [2, -1], [2, 0], [-1, 2], [-2, 1], [-1, -1], [-2, -2]]
CODES = [[0, 0], [0, 1], [1, 0], [1, 1]]
OUTLIER = {
    "inputs": [["-0.5", "-0.5"], ["-0.5", "0.5"], ["0.3", "-0.5"], ["-0.1", 1], [-40, 50]],
    "targets": [1, 1, 0, 0, 1],
    "probe": ["0.7", "1.2"],
}

TRACES = {
    "MathWorks user guide; Hagan P4.4": (
        {"inputs": [[2, 2], [1, -2], [-2, 2], [-1, 1]], "targets": [0, 1, 0, 1]},
        {"converge": True},
        "W1=[-2, -2]; b1=-1; W2=[-2, -2]; W4=[-3, -1]; b4=0; W6=[-2, -3]; b6=1; epochs=3",
    ),
    "MathWorks, one step of learnp": (
        {"inputs": [[1, 2]], "targets": [1], "W": [1, "-0.8"]},
        {"steps": 1, "learn_bias": False},
        "a1=0; e1=1; W1=[2, 1.2]",
    ),
    "Hagan, chapter 4's test problem": (
        {"inputs": [[1, 2], [-1, 2], [0, -1]], "targets": [1, 0, 0], "W": [1, "-0.8"]},
        {"bias": False},
        "W1=[2, 1.2]; W2=[3, -0.8]; W3=[3, 0.2]; W6=[3, 0.2]",
    ),
    "Hagan P4.5": (
        {
            "inputs": EIGHT,
            "targets": [c for c in CODES for _ in "12"],
            "W": [[1, 0], [0, 1]],
            "b": [1, 1],
        },
        {"steps": 16},
        "W1=[[0, -1], [-1, 0]]; b1=[0, 0]; W3=[[-2, 0], [1, -1]]; b8=[-1, 1]; "
        "W9=[[-2, 0], [0, -2]]; b9=[-1, 0]; W16=[[-2, 0], [0, -2]]",
    ),
    "Fausett 2.3.3": (
        {"inputs": [[1, 1], [1, 0], [0, 1], [0, 0]], "targets": [1, -1, -1, -1]},
        {"textbook": "fausett", "steps": 8, "converge": True},
        "W1=[1, 1]; b1=1; W4=[0, 0]; b4=-1; W8=[0, 0]; b8=-2; W=[2, 3]; b=-4; epochs=10",
    ),
    "Negnevitsky, table 6.3, which floats get wrong": (
        {
            "inputs": [[0, 0], [0, 1], [1, 0], [1, 1]],
            "targets": [0, 0, 0, 1],
            "W": ["0.3", "-0.1"],
            "b": "-0.2",
        },
        {"steps": 12, "converge": True, "rate": "0.1", "learn_bias": False},
        "W4=[0.3, 0]; W8=[0.2, 0]; W12=[0.2, 0.1]; W=[0.1, 0.1]; epochs=5",
    ),
    "MathWorks' outlier: three passes that update, then a clean one": (
        OUTLIER,
        {"rule": "learnpn", "batch": True, "converge": True},
        "epochs=4; a_new=0",
    ),
}


@pytest.mark.parametrize("source", TRACES)
def test_trace(source):
    numbers, options, published = TRACES[source]
    key = given("learnp-trace", numbers, **options).key.answers
    for name, value in (pair.split("=") for pair in published.split("; ")):
        assert show(key[name]) == value, name


def test_both_of_hagans_four_class_designs_are_right():
    problem = given("four-classes", {"inputs": EIGHT, "classes": [1, 1, 2, 2, 3, 3, 4, 4]})
    assert mark(problem, {"W": [[-3, -1], [1, -2]], "b": [1, 0], "codes": CODES}).credit == 1
    assert mark(problem, {"W": [[-2, 0], [0, -2]], "b": [-1, 0], "codes": CODES}).credit == 1


def test_hagans_apples_and_oranges():
    fruit = {"inputs": [[1, -1, -1], [1, 1, -1], [-1, -1, -1]], "targets": [-1, 1, -1]}
    problem = given("design-neuron", fruit, convention={"low": -1})
    assert mark(problem, {"W": [0, 1, 0], "b": 0, "n": [-1, 1, -1], "a": [-1, 1, -1]}).credit == 1


def test_without_a_bias_opposite_points_can_share_a_class_only_on_the_boundary():
    touching = {"inputs": [[1, 1], [-1, -1], [1, -1]], "targets": [1, 1, 0]}
    assert given("design-neuron", touching, bias=False).key.answers["n"][:2] == [0, 0]
    with pytest.raises(Unsolvable, match="not linearly separable without a bias"):
        given("design-neuron", touching, "nielsen", bias=False)
