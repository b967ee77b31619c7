"""The files about the whole class: grades.csv, results.json and class.html."""

import json
from collections.abc import Sequence

from perceptutor.course.assignment import Assignment
from perceptutor.files.tables import csv_bytes
from perceptutor.grader.result import Result
from perceptutor.grader.statistics import summarise
from perceptutor.grading.report import feedback_path
from perceptutor.templates.web import render


def reports(
    assignment: Assignment, results: Sequence[Result], unplaced: Sequence[str], trial: bool
) -> dict[str, bytes]:
    entries = assignment.settings.entries
    numbers = [
        f"problem_{i + 1}" for i in range(max(len(r.problems) for r in results) if results else 0)
    ]
    table = [("id", "name", "status", "score", "out_of", *numbers)] + [
        (
            r.student,
            r.name,
            r.status.value,
            *map(_tidy, (r.score, r.out_of, *(p.score for p in r.problems))),
        )
        for r in results
    ]
    public = [
        {
            "student": r.student, "status": r.status, "score": r.score, "out_of": r.out_of,
            "review": r.review,
            "problems": [
                {"id": p.id, "score": p.score, "out_of": p.out_of, "mistakes": p.mistakes}
                for p in r.problems
            ],
        }
        for r in results
    ]  # fmt: skip
    page = render(
        "class.html",
        title=assignment.settings.title,
        results=results,
        summary=summarise([entry.item(entry.slot.problem).heading for entry in entries], results),
        unplaced=unplaced,
        trial=trial,
        links={r.student: feedback_path(r.student) for r in results},
    )
    lines = ",\n".join(json.dumps(student) for student in public)
    return {
        "grades.csv": csv_bytes(table),
        "results.json": f"[\n{lines}\n]\n".encode(),
        "class.html": page.encode(),
    }


def _tidy(points: float | None) -> float | None:
    return int(points) if points is not None and points % 1 == 0 else points
