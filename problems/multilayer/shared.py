"""The mistakes that learners make in a two-layer pass, each a swapped part of `Backprop`."""

from dataclasses import replace

from perceptutor.problems.kind import Mistake, Problem
from perceptutor.problems.shared import rule_mistakes
from perceptutor.solutions.exact import columns
from perceptutor.solutions.multilayer.backprop import activate, slope
from perceptutor.solutions.transfer import TRANSFER


def _sigmoid_output(problem: Problem) -> bool:
    return bool(problem.get("output_transfer") != "purelin")


def _square_output_weights(problem: Problem) -> bool:
    W = problem.get("W2", [[]])
    return len(W) == len(W[0]) > 1


# Forward

EXPONENT_SIGN = Mistake(
    "exponent-sign",
    "Your sigmoid falls where it should rise: the sign in its exponent is reversed.",
    "A large positive net input must give an output near 1.",
    {"fire": lambda name, n, layer: activate(name, -n if TRANSFER[name].irrational else n)},
)
NET_INPUT_PASSED_ON = Mistake(
    "net-input-passed-on",
    "You fed the second layer with the first layer's net inputs. It takes that layer's outputs.",
    "Apply the transfer function before you go on to the next layer.",
    {"passed_on": lambda n, a: n},
)
OUTPUT_LEFT_LINEAR = Mistake(
    "output-left-linear",
    "You left out the transfer function of the output layer.",
    "Here both layers end in a sigmoid.",
    {"fire": lambda name, n, layer: n if layer == 2 else activate(name, n)},
    applies=_sigmoid_output,
)
OUTPUT_SQUASHED = Mistake(
    "output-squashed",
    "You put the output through logsig, but the output layer is linear.",
    "Check which transfer function each layer has.",
    {"fire": lambda name, n, layer: activate("logsig" if layer == 2 else name, n)},
    applies=lambda problem: not _sigmoid_output(problem),
)

# Backward

UPDATED_WEIGHTS = Mistake(
    "updated-weights-used",
    "You sent the sensitivities back through output weights that you had already updated.",
    "Find the sensitivities of both layers first, from the old weights. Update only then.",
    {"backwards": lambda old, new: columns(new)},
)
OUTPUT_SLOPE_LEFT_OUT = Mistake(
    "output-slope-left-out",
    "You left the derivative of the output layer's sigmoid out of its sensitivity.",
    "With a squared error, the chain rule passes through the output's transfer function too.",
    {"slope": lambda name, n, a, layer: 1 if layer == 2 else slope(name, n, a, layer)},
    applies=_sigmoid_output,
)
HIDDEN_SLOPE_LEFT_OUT = Mistake(
    "hidden-slope-left-out",
    "You left the derivative of the hidden layer's sigmoid out of its sensitivities.",
    "What comes back to a hidden neuron is multiplied by the slope of its own transfer function.",
    {"slope": lambda name, n, a, layer: 1 if layer == 1 else slope(name, n, a, layer)},
)
SIGMOID_TWICE = Mistake(
    "slope-at-output",
    "You took the sigmoid's derivative at the output a, which applies the sigmoid twice.",
    "The formula for the slope already uses the output. Put a into it just as it is.",
    {"slope": lambda name, n, a, layer: slope(name, a, activate(name, a), layer)},
)
SLOPE_FROM_NET_INPUT = Mistake(
    "slope-from-net-input",
    "You put the net input into the formula for the sigmoid's slope. It takes the output.",
    "Use the value after the transfer function, not the one before it.",
    {"slope": lambda name, n, a, layer: slope(name, n, n, layer)},
)
LOSS_FACTOR = Mistake(
    "loss-factor",
    "Your sensitivities are out by a factor of 2. The derivative of e² is 2e, and that of e²/2 "
    "is e.",
    "Check whether this problem's loss is halved.",
    {"square_slope": lambda loss_factor: 1 if loss_factor == 1 else 2},
)
NOT_TRANSPOSED = Mistake(
    "weights-not-transposed",
    "You sent the sensitivities back through the output weights without transposing them.",
    "A hidden neuron's outgoing weights are a column of that matrix, not a row.",
    {"backwards": lambda old, new: old},
    applies=_square_output_weights,
)
UPHILL = Mistake(
    "gradient-added",
    "You moved the weights along the gradient, which makes the loss grow.",
    "The gradient points uphill, so subtract it. Check the sign of the error too.",
    {"move": lambda w, change: w + change},
)
ERROR_REVERSED = replace(
    rule_mistakes.ERROR_REVERSED,
    hint="When the output is too low, e must be positive.",
    swap={"error": lambda t, a: a - t},
)
INPUT_LEFT_OUT = replace(
    rule_mistakes.INPUT_LEFT_OUT,
    explanation="You gave all of a neuron's weights the same change. Each weight's change is "
    "multiplied by its own input.",
    hint="The first layer's inputs are the pattern, and the second's are the hidden outputs.",
    swap={"along": lambda p_j: 1},
)
BIAS_NOT_UPDATED = replace(rule_mistakes.BIAS_NOT_UPDATED, swap={"learns_bias": False})
RATE_IGNORED = replace(rule_mistakes.RATE_IGNORED, applies=lambda problem: problem.get("rate") != 1)

FORWARD = (
    rule_mistakes.BIAS_LEFT_OUT, rule_mistakes.BIAS_AS_THRESHOLD, EXPONENT_SIGN,
    NET_INPUT_PASSED_ON,
    OUTPUT_LEFT_LINEAR, OUTPUT_SQUASHED,
)  # fmt: skip
BACKWARD = (
    UPDATED_WEIGHTS, OUTPUT_SLOPE_LEFT_OUT, HIDDEN_SLOPE_LEFT_OUT, SIGMOID_TWICE,
    SLOPE_FROM_NET_INPUT, LOSS_FACTOR, NOT_TRANSPOSED, UPHILL, INPUT_LEFT_OUT, BIAS_NOT_UPDATED,
    RATE_IGNORED,
)  # fmt: skip
