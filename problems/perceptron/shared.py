"""Mistakes with the normalised rule, on paper and in code."""

from perceptutor.problems.kind import Mistake
from perceptutor.solutions.rule import NORMALISED

NOT_NORMALISED = Mistake(
    "not-normalised",
    "You used the plain perceptron rule. The normalised rule divides each change by a length.",
    "Work out the square root for this pattern first, and divide by it.",
    {"scale": lambda p: (1, 1)},
    applies=lambda problem: problem["rule"] == "learnpn",
)
OTHER_READINGS = [
    Mistake(
        "other-normalisation",
        "You divided the bias's change as another version of the normalised rule does.",
        "Books differ here. Read the sheet's rule for the bias again.",
        {"scale": NORMALISED[reading]},
        applies=lambda problem, reading=reading: (  # type: ignore[misc]
            problem["rule"] == "learnpn" and problem["reading"] != reading
        ),
    )
    for reading in NORMALISED
]
