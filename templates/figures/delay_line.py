"""Where the parts of an adaptive filter go, and the same diagram in words."""

from typing import Any

from perceptutor.problems.figures import DelayLine

LEFT, GAP = 78, 64  # the first tap, and from each tap to the next


def lay_out(line: DelayLine) -> dict[str, Any]:
    taps = [LEFT + GAP * j for j in range(line.taps)]
    end = taps[-1] + 46  # of the bar that adds up the taps
    return {"line": line, "book": line.book, "taps": taps, "gap": GAP, "end": end}


def describe(line: DelayLine) -> str:
    said = (
        f"A filter with {line.taps} taps. The {line.source} passes along a line of delays. Each "
        f"tap is multiplied by its weight, and the products{' and the bias' * line.bias} are added "
        "to give the output."
    )
    return said + line.adapts * (
        f" The output is taken from the {line.target} to give the error, which adjusts the weights."
    )
