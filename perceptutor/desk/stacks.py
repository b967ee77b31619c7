"""What the marking screen is given: each question's stack of papers, at the desk or in a packet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import msgspec

from perceptutor.course import marks
from perceptutor.course.assignment import Assignment
from perceptutor.course.dealing import derive
from perceptutor.course.record import Record
from perceptutor.desk.papers import Roll, key_html, likeness, take_roll, work_html
from perceptutor.errors import BadInput
from perceptutor.exports.choices import Choices, Exported
from perceptutor.grading.whole_class import grade_class
from perceptutor.people import file_name
from perceptutor.templates.web import render
from perceptutor.words import counted

Json = dict[str, Any]


class Returned(msgspec.Struct):
    """The file that a packet saves."""

    assignment: str
    events: list[marks.Ticked | marks.Worded]


def identity(record: Record) -> str:
    return derive(record.secret(), "packets").hex()[:16]


def stacks(roll: Roll, record: Record) -> list[Json]:
    """The order hides who is who, and is the same each time."""
    secret = record.secret()
    students = [s for s, job in roll.jobs.items() if job.work and (roll.rows[s] or job.pages)]
    students.sort(key=lambda student: derive(secret, "order", student))
    names = {student: record.file_names(roll.rows[student]) for student in students}

    def papers(question: str) -> Iterator[Json]:
        number = question.partition(".")[0]
        for student in students:
            job = roll.jobs[student]
            if int(number) <= len(roll.assignment.entries(job.stored.edition)):
                yield {
                    "student": student,
                    "name": job.student.name,
                    "section": job.student.section,
                    "alike": likeness(roll, student, question, names[student]),
                }

    rubrics = marks.rubrics(roll.assignment.settings).values()
    return [asdict(rubric) | {"papers": list(papers(rubric.name))} for rubric in rubrics]


def paper(roll: Roll, record: Record, student: str, question: str) -> Json:
    row = roll.rows[student]
    files = record.files(row) if row else {}
    return {
        "work": work_html(roll, student, files, question),
        "key": key_html(roll, student, question),
    }


def packets(assignment: Assignment, record: Record, choices: Choices) -> Exported:
    grade_class(assignment, record, choices.grading)
    roll, assistants = (
        take_roll(assignment, record),
        list(dict.fromkeys(choices.assistants or ["assistant"])),
    )
    every, events = stacks(roll, record), marks.read_events(assignment.folder)
    if not any(stack["papers"] for stack in every):
        raise BadInput("There is nothing for a person to mark. Grade the students' work first.")
    if not all(re.search(r"\w", name) for name in assistants):
        raise BadInput("Give each assistant a name, as in --assistant Kim.")
    rubrics, done = marks.rubrics(assignment.settings, events), marks.standing(events)
    files, said = {}, []
    for place, name in enumerate(assistants):
        own = []
        for stack in _share(every, choices.split, place, len(assistants)):
            left = [
                p | {"name": ""}
                for p in stack["papers"]
                if (stack["name"], p["student"]) not in done
            ]
            papers = [p | paper(roll, record, p["student"], stack["name"]) for p in left]
            own += (
                [stack | {"papers": papers, "items": rubrics[stack["name"]].items}]
                if papers
                else []
            )
        packet = {"assignment": identity(record), "who": name, "stacks": own}
        files[f"{file_name(name)}.html"] = render(
            "packet.html", title=assignment.settings.title, packet=packet
        ).encode()
        said.append(f"{name}: {counted(sum(len(stack['papers']) for stack in own), 'paper')}.")
    return files, [
        *said,
        "A packet holds students' work and its keys. Send each only to its assistant.",
    ]


def _share(every: Sequence[Json], split: str, place: int, count: int) -> list[Json]:
    if split == "question":
        return list(every[place::count])
    key = "section" if split == "section" else "alike"  # identical answers stay together
    shares = []
    for stack in every:
        groups = list(dict.fromkeys(paper[key] for paper in stack["papers"]))
        if split == "section" and not any(groups):
            raise BadInput("The roster has no column called section. Add one, or split by share.")
        own = set((sorted(groups) if split == "section" else groups)[place::count])
        shares.append(stack | {"papers": [paper for paper in stack["papers"] if paper[key] in own]})
    return shares
