"""The boundary playground and the learning playground. Their pages send the whole scene."""

from typing import Annotated, Any

from flask import Blueprint
from msgspec import Meta

from perceptutor.practice import learning
from perceptutor.practice.learning import EPOCHS, MAX_EPOCHS, RULES
from perceptutor.practice.scene import MOST_POINTS, Sketch, classify, picture, read_scene
from perceptutor.practice.sent import sent
from perceptutor.problems.engine import posing
from perceptutor.problems.figures import Boundary
from perceptutor.problems.kind import Option
from perceptutor.solutions.textbooks import TEXTBOOKS
from perceptutor.templates.figures.svg import draw
from perceptutor.templates.web import render

TWO_CLASSES = {
    "points": [[1, 3, 1], [-3, 1, 0], [3, 1, 1], [-1, -2, 0], [2, -1.5, 0], [-2, 3.5, 1]],
    "w": [2, -1], "b": 0, "bias": True, "reach": 5, "rule": "learnp", "rate": 1,
}  # fmt: skip
OUTLIER = TWO_CLASSES | {
    "points": [[-4, -2, 1], [4, -3, 1], [-3, 2, 0], [2, 4, 1], [-14, -12, 1]],
    "w": [1, -1], "reach": 15,
}  # fmt: skip
LMS = TWO_CLASSES | {"w": [1, -1], "rule": "lms", "rate": 0.01}
PRESETS = {
    "Two classes": TWO_CLASSES
    | {"about": "A line separates these points, and the rule finds one."},
    "An outlier": OUTLIER
    | {"about": "One long input swamps the others. Run it, then try the normalised rule."},
    "XOR": TWO_CLASSES
    | {
        "points": [[0, 0, 0], [0, 3, 1], [3, 0, 1], [3, 3, 0]],
        "about": "No line separates opposite corners, so the rule never finishes.",
    },
    "LMS": LMS | {"about": "LMS lowers the squared error, so it moves even when a point is right."},
    # The textbooks differ by a factor of 2 in an LMS step, so this one has a textbook of its own.
    "A rate that is too large": LMS
    | {
        "rate": 0.11,
        "textbook": "hagan",
        "about": "Each step overshoots, and the error grows. Run it, then lower the rate.",
    },
    "Your own points": TWO_CLASSES | {"points": [], "about": "Click the plot to add points."},
}

pages = Blueprint("playgrounds", __name__)


@pages.get("/boundary")
def boundary() -> str:
    start = TWO_CLASSES | {"w": [2, 1], "b": 3}
    return render("practice-boundary.html", books=TEXTBOOKS, start=start, most=MOST_POINTS)


@pages.post("/boundary")
def classified() -> dict[str, Any]:
    scene = read_scene(sent(Sketch))
    rows = classify(scene, scene.w, scene.b)
    return {
        "plot": draw(picture(scene, scene.w, scene.b)).svg,
        "html": render("practice-classified.html", scene=scene, rows=rows),
        "status": render("practice-score.html", rows=rows),
    }


@pages.get("/learning")
def learning_page() -> str:
    return render(
        "practice-learning.html", books=TEXTBOOKS, rules=RULES, presets=PRESETS, most=MOST_POINTS
    )


class Lesson(Sketch, kw_only=True):
    rule: str
    rate: Annotated[float, Meta(ge=0.0001, le=10)]
    steps: Annotated[int, Meta(ge=0, le=MAX_EPOCHS * MOST_POINTS)]
    epochs: Annotated[int, Meta(ge=1, le=MAX_EPOCHS)] = EPOCHS


@pages.post("/learning")
def stepped() -> dict[str, Any]:
    lesson = sent(Lesson)
    name, steps, epochs = (
        posing.option("rule", lesson.rule, Option("", "", list(RULES))),
        lesson.steps,
        lesson.epochs,
    )
    scene, rate = learning.suited(read_scene(lesson), name), round(lesson.rate, 4)
    run = learning.run(scene, name, rate, steps, epochs)
    obstacle = learning.obstacle(scene) if name != "lms" and (run.repeats or run.ending) else ""
    step = run.step
    w, b = (step.W[0], step.b[0]) if step else (scene.w, scene.b)
    before = []
    if step and step.e[0] and abs(step.b_old[0]) < scene.reach * sum(map(abs, step.W_old[0])):
        before = [Boundary(step.W_old[0], step.b_old[0], oriented=False, dashed=True)]
    context = {
        "scene": scene,
        "name": name,
        "run": run,
        "rows": classify(scene, w, b),
        "obstacle": obstacle,
    }
    return {
        "plot": draw(picture(scene, w, b, before)).svg,
        "html": render("practice-step.html", **context),
        "status": render("practice-progress.html", **context),
        "chart": draw(learning.error_chart(run.errors), small=True).svg,
        "measure": "Mean squared error per epoch" if name == "lms" else "Errors per epoch",
        "steps": step.k if step else 0,
        "point": step.q if step else None,
        "go_on": 10 * epochs
        if run.ending == "stopped" and not obstacle and epochs < MAX_EPOCHS
        else 0,
        "ended": bool(run.ending or not scene.inputs),
    }
