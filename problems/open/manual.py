"""A question that a person marks: sketch, draw, explain."""

from perceptutor.problems.kind import Kind, Option

KIND = Kind(
    "manual",
    "Written answer",
    "A question that a person marks, such as a sketch or an explanation.",
    options={
        "prompt": Option("Explain your reasoning.", "the question", wording=True),
        "rubric": Option("", "for markers and the worked solution; not on the sheet", wording=True),
    },
    by_hand=True,
)
