"""The playgrounds' numbers, against published examples and plain numpy."""

import re

import numpy as np
import pytest
from msgspec import convert

from perceptutor.practice import create_app, learning
from perceptutor.practice.playgrounds import PRESETS
from perceptutor.practice.scene import Sketch, read_scene
from perceptutor.solutions.textbooks import TEXTBOOKS

TO_THE_END = 1440


@pytest.fixture(scope="module")
def client():
    return create_app().test_client()


def scene(preset="Two classes", **changes):
    return {"textbook": "hagan", "steps": TO_THE_END} | PRESETS[preset] | changes


def run(values):
    suited = learning.suited(read_scene(convert(values, Sketch)), values["rule"])
    return learning.run(suited, values["rule"], values["rate"], values["steps"])


def words(html):
    return " ".join(re.sub(r"<.*?>|&ensp;", "", html).replace("&nbsp;", " ").split())


def test_the_worked_example_of_hagans_chapter_4(client):
    points = [[1, 2, 1], [-1, 2, 0], [0, -1, 0]]
    values = scene(points=points, w=[1, -0.8], bias=False)
    for steps, W in enumerate(["[2, 1.2]", "[3, −0.8]", "[3, 0.2]"], 1):
        said = words(client.post("/learning", json=values | {"steps": steps}).json["html"])
        assert said.endswith(f"= {W}")
    assert "n = (3)(0) + (−0.8)(−1) = 0.8 a = hardlim(0.8) = 1, e = 0 − 1 = −1" in said
    assert run(values).errors == [3, 0]


@pytest.mark.parametrize(("rule", "rate"), [("learnp", 0.5), ("learnpn", 1), ("lms", 0.01)])
def test_each_rule_agrees_with_numpy(rule, rate):
    values = scene(rule=rule, rate=rate, steps=12)
    w, b, errors = np.array(values["w"], float), values["b"], []
    for *p, fires in values["points"] * 2:
        p = np.array(p)
        e = 2 * fires - 1 - (w @ p + b) if rule == "lms" else fires - int(w @ p + b >= 0)
        for_w, for_b = {
            "learnp": (1, 1), "learnpn": ((1 + p @ p) ** -0.5, 2**-0.5), "lms": (2, 2),
        }[rule]  # fmt: skip
        w, b = w + rate * for_w * e * p, b + rate * for_b * e
        errors.append(e**2 / 6 if rule == "lms" else abs(e))
    made = run(values)
    assert [*made.step.W[0], *made.step.b] == pytest.approx([*w, b])
    assert made.errors == pytest.approx([sum(errors[:6]), sum(errors[6:])])


@pytest.mark.parametrize(("textbook", "wrong"), [("hagan", False), ("nielsen", True)])
def test_a_point_on_the_line_is_on_it_whatever_floats_say(client, textbook, wrong):
    for sign in (1, -1):  # 0.1 + 0.2 - 0.3 is not 0 in floats
        w, b = [0.1 * sign, 0.2 * sign], -0.3 * sign
        values = scene(points=[[1, 1, 1]], w=w, b=b, textbook=textbook)
        assert ("misclassified" in client.post("/boundary", json=values).json["status"]) == wrong
        assert run(values | {"steps": 1}).errors == [wrong]


def test_each_preset_shows_what_it_says():
    assert run(scene()).ending == "converged"
    plain, normalised = (run(scene("An outlier", rule=rule)) for rule in ("learnp", "learnpn"))
    assert plain.ending == normalised.ending == "converged"
    assert len(plain.errors) > 5 * len(normalised.errors)
    xor = run(scene("XOR"))
    assert xor.ending == "stopped" and xor.repeats and all(xor.errors)
    assert run(scene("LMS")).errors[-1] < 0.2
    too_large = run(scene("A rate that is too large"))
    assert too_large.ending == "diverged" and too_large.growing


@pytest.mark.parametrize("textbook", TEXTBOOKS)
def test_every_textbook_and_rule_draws_even_at_the_limits(client, textbook):
    crowd = [[15 - q, 15 * (-1) ** q, int(q % 3 == 0)] for q in range(24)]
    for rule in learning.RULES:
        values = scene(textbook=textbook, rule=rule, reach=15, rate=10)
        for changes in ({"points": crowd}, {"points": []}, {"w": [0, 0], "steps": 0}):
            reply = client.post("/learning", json=values | changes).json
            assert not re.search(r"\b(nan|inf)\b", reply["plot"] + reply["chart"] + reply["html"])
            assert reply["ended"] == ("points" in changes)
    assert "<table>" in client.post("/boundary", json=values).json["html"]


@pytest.mark.parametrize(
    "changes",
    [
        {"points": [[0, 0, 1]] * 25}, {"points": [[6, 0, 1]]}, {"points": [[0, 0]]},
        {"points": [[0, 0, 2]]}, {"points": None}, {"w": [1]}, {"w": [None, 1]},
        {"w": [float("nan"), 1]}, {"b": 1e308}, {"b": "1"}, {"reach": 1e9},
        {"textbook": []}, {"rule": "adam"}, {"rate": 0}, {"rate": 11}, {"steps": 10**9},
        {"steps": -1}, {"steps": 1.5},
    ],
    ids=lambda changes: str(changes)[:30],
)  # fmt: skip
def test_a_scene_past_its_limits_is_refused(client, changes):
    reply = client.post("/learning", json=scene(**changes))
    assert reply.status_code == 400 and re.search("must be|cannot be", reply.json["error"])
