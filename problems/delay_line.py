"""The figure of an adaptive filter, as data."""

from dataclasses import dataclass

from perceptutor.solutions.textbooks import Textbook


@dataclass(frozen=True)
class DelayLine:
    book: Textbook  # for its symbols
    taps: int
    bias: bool
    adapts: bool  # the output is taken from a target, and the error goes back to the weights
    source: str  # what the input is, in a word or two
    target: str
