"""The small changes to a formula that students make, each with its name and its words."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from perceptutor.solutions.formulas import Scope, parse
from perceptutor.solutions.formulas.arrays import rank
from perceptutor.solutions.formulas.chain_rule import chain_of
from perceptutor.solutions.formulas.meter import spend
from perceptutor.solutions.formulas.rewriting import (
    FAILURES,
    called,
    factors,
    filled,
    mapped,
    multiplied,
    operands,
    parameters,
    spelt_out,
    substituted,
    summed,
    terms,
)
from perceptutor.solutions.notation.names import GREEK
from perceptutor.solutions.notation.symbols import PRIME

LONGEST_QUOTED = 60  # characters of a formula
LONGEST_SUM = 3  # products of a dot product, any of whose signs may be wrong
THROUGHOUT, ONCE = " throughout", ", in just one of its places"
WHOLE_SIGN = "reverse the sign of the result"
SKIPPED = (
    "relu", "abs", "satlin", "satlins", "clip", "round", "floor", "ceil",
    "sigmoid", "logsig", "tanh", "tansig", "softplus", "softmax", "exp", "log", "ln",
    "log2", "log10", "sqrt", "hardlim", "hardlims", "sign", "inv",
)  # fmt: skip
# Functions, the one that is taken for them, the mistake's name, and its words.
MIXED_UP = (
    ("mean", "sum", "sum-for-mean", "take the sum of {} in place of its mean"),
    ("sum", "mean", "mean-for-sum", "take the mean of {} in place of its sum"),
    ("log ln", "log10", "other-logarithm", "take logarithms to base 10, not natural ones"),
    ("log ln", "log2", "other-logarithm", "take logarithms to base 2, not natural ones"),
    ("log2 log10", "log", "other-logarithm", "take natural logarithms"),
    ("sigmoid logsig", "tanh", "other-function", "use tanh in place of the sigmoid"),
    ("tanh tansig", "sigmoid", "other-function", "use the sigmoid in place of tanh"),
    ("hardlims sign", "hardlim", "other-function", "give 0 in place of −1"),
    ("hardlim", "hardlims", "other-function", "give −1 in place of 0"),
    ("relu", "hardlim", "other-function", "let relu give 1 in place of its input"),
    ("floor", "ceil", "other-function", "round up, not down"),
    ("ceil", "floor", "other-function", "round down, not up"),
    ("max amax maximum", "min", "other-function", "take the smallest in place of the largest"),
    ("min amin minimum", "max", "other-function", "take the largest in place of the smallest"),
    ("max amax", "mean", "other-function", "take the mean of {} in place of its largest entry"),
    ("max_pool", "mean_pool", "other-function", "take each window's mean, not its largest entry"),
    ("mean_pool", "max_pool", "other-function", "take each window's largest entry, not its mean"),
)


@dataclass(frozen=True)
class Change:
    name: str
    words: str  # they end the sentence "That is what you get if you"
    tree: ast.expr


def changes(formula: str, scope: Scope) -> Iterator[Change]:
    """Each is made in one place, or in all the places that the same words fit.

    `scope` only tells numbers from lists, so the changes serve any numbers of the same shapes.
    """
    tree = _opened(parse(formula), scope)
    places: dict[tuple[str, str], dict[ast.expr, ast.expr]] = defaultdict(dict)
    for node, change in _anywhere(tree, scope, in_derivative=False):
        places[change.name, change.words].setdefault(node, change.tree)
    for (name, words), found in places.items():
        if len(found) > 1:
            yield Change(name, words + THROUGHOUT, _replaced(tree, found))
        for node, new in found.items():
            where = ONCE if len(found) > 1 and isinstance(node, ast.Call) else ""
            yield Change(name, words + where, _replaced(tree, {node: new}))
    yield from _inputs_for_outputs(tree, scope)


def changes_of_result(formula: str, scope: Scope) -> Iterator[Change]:
    tree = _opened(parse(formula), scope)
    yield Change("sign-reversed", WHOLE_SIGN, filled("-a", tree))
    if _rank(tree, scope) == 2:
        yield Change("transposed", "swap its rows and columns", filled("a.T", tree))


def quoted(node: ast.expr) -> str:
    """As plain text for a student."""
    text = ast.unparse(node).replace(" ** ", "^").replace(" * ", "·").replace(" @ ", " ")
    text = re.sub(r"\bsigmoid\(", "σ(", re.sub(r"\.T\b", "ᵀ", text)).replace("-", "−")
    text = re.sub("[a-z]+", lambda word: GREEK.get(word[0], word[0]), text.replace(PRIME, "′"))
    text = re.sub(r"\^2(?![\d.])", "²", text)
    text = re.sub(r"\[(\d+)\]", lambda index: f"[entry {int(index[1]) + 1}]", text)
    return text if len(text) <= LONGEST_QUOTED else f"{text[:LONGEST_QUOTED]}…"


def _opened(node: ast.expr, scope: Scope) -> ast.expr:
    """With losses and derivatives written out, as far as there are rules for that."""
    spend(10)
    with suppress(*FAILURES):
        if called(node) == "diff":
            # A leading plus changes no value, so it can mark where a derivative begins.
            return ast.UnaryOp(ast.UAdd(), _copied(chain_of(node, scope).written_out()))
        node = spelt_out(node, scope)
    return mapped(node, lambda operand: _opened(operand, scope))


def _copied(node: ast.expr) -> ast.expr:
    """A place is known by its node, so no node may stand in two places."""
    spend(10)
    return mapped(node, _copied)


def _replaced(node: ast.expr, new: dict[ast.expr, ast.expr]) -> ast.expr:
    spend(2)
    if node in new:
        return _replaced(new[node], {old: one for old, one in new.items() if old is not node})
    return mapped(node, lambda operand: _replaced(operand, new))


def _anywhere(
    node: ast.expr, scope: Scope, in_derivative: bool
) -> Iterator[tuple[ast.expr, Change]]:
    if len(signed := terms(node)) > 1:
        found, inner = _of_sum(node), [term for _, term in signed]
    elif len(inner := factors(node)) > 1:
        found = _of_product(inner, in_derivative)
    elif isinstance(node, ast.Call):
        found, inner = _of_call(node, scope), operands(node)
    else:
        found, inner = _of_operation(node, scope), operands(node)
    yield from ((node, change) for change in found)
    match node:
        case ast.UnaryOp(ast.UAdd()):
            in_derivative = True
        case ast.Subscript(whole):
            inner = [whole]  # an index counts from 0, which is no part of a student's working
    for operand in inner:
        yield from _anywhere(operand, scope, in_derivative)


def _of_sum(node: ast.expr) -> Iterator[Change]:
    signed = terms(node)
    if [sign for sign, _ in signed] == [1, -1]:
        other_way = summed([(1, signed[1][1]), (-1, signed[0][1])])
        words = f"take {quoted(other_way)} in place of {quoted(node)}"
        yield Change("sign-reversed", words, other_way)
    for i, (sign, term) in enumerate(signed):
        before, after, said = signed[:i], signed[i + 1 :], quoted(term)
        # A bare number could be anywhere in the formula.
        place = f" in {quoted(node)}" if isinstance(term, ast.Constant) else ""
        yield Change("term-left-out", f"leave out the term {said}{place}", summed(before + after))
        if sign < 0:
            words = f"add {said} where it should be subtracted"
        else:
            words = (
                f"subtract {said} where it should be added" if i else f"reverse the sign of {said}"
            )
        if i or sign < 0 or not isinstance(term, ast.Name | ast.Constant):
            yield Change("sign-reversed", words + place, summed([*before, (-sign, term), *after]))


def _of_product(found: list[ast.expr], in_derivative: bool) -> Iterator[Change]:
    name = "derivative-factor-left-out" if in_derivative else "factor-left-out"
    for start, end in sorted(combinations(range(len(found) + 1), 2), key=lambda r: r[1] - r[0]):
        run, rest = found[start:end], found[:start] + found[end:]
        is_upstream = in_derivative and start == 0
        if rest and (len(run) <= 2 or is_upstream):
            whose = "the derivative's" if in_derivative else "the"
            words = f"leave out {whose} factor {quoted(multiplied(run))}"
            yield Change(name, words, multiplied(rest))


def _of_operation(node: ast.expr, scope: Scope) -> Iterator[Change]:
    match node:
        case ast.UnaryOp(ast.USub(), a):
            yield Change("sign-reversed", f"lose the minus sign of {quoted(node)}", a)
        case ast.BinOp(a, ast.Div() | ast.FloorDiv(), b):
            yield Change("factor-left-out", f"do not divide by {quoted(b)}", a)
            words = f"divide {quoted(b)} by {quoted(a)}, which is upside down"
            yield Change("upside-down", words, filled("b/a", a, b))
            if isinstance(node.op, ast.FloorDiv):
                yield Change("function-skipped", "do not round down", filled("a/b", a, b))
                yield Change("other-function", "round up, not down", filled("ceil(a/b)", a, b))
        case ast.BinOp(a, ast.Pow(), b):
            words = "do not square {}" if quoted(b) == "2" else "leave out the power of {}"
            yield Change("power-left-out", words.replace("{}", quoted(a)), a)
        case ast.BinOp(a, ast.MatMult(), b):
            yield from _of_matrices(a, b, scope)
        case ast.Attribute(a, "T"):
            yield Change("transposed", f"do not transpose {quoted(a)}", a)


def _of_matrices(a: ast.expr, b: ast.expr, scope: Scope) -> Iterator[Change]:
    ranks = _rank(a, scope), _rank(b, scope)
    for operand, size, pattern in zip((a, b), ranks, ("a.T @ b", "a @ b.T"), strict=True):
        if size == 2 and not _is_transposed(_meant(operand, scope)):
            yield Change("transposed", f"transpose {quoted(operand)}", filled(pattern, a, b))
    if ranks == (1, 1) and (length := len(scope.value(a))) <= LONGEST_SUM:
        for i in range(length):
            words = f"get the sign of product {i + 1} wrong in {quoted(a)}·{quoted(b)}"
            yield Change("sign-reversed", words, filled(f"a @ b - 2*a[{i}]*b[{i}]", a, b))
    if ranks == (2, 2):
        both = f"{quoted(a)} and {quoted(b)}"
        yield Change("order-reversed", f"multiply {both} in the other order", filled("b @ a", a, b))
        yield Change("entry-by-entry", f"multiply {both} entry by entry", filled("a*b", a, b))


def _of_call(call: ast.Call, scope: Scope) -> Iterator[Change]:
    name = called(call)
    if not call.args:
        return
    a, *others = call.args

    def with_arguments(*first: ast.expr) -> ast.expr:
        return ast.Call(call.func, [*first, *call.args[len(first) :]], call.keywords)

    if name in SKIPPED or len(parameters(name, scope)) == 1:
        yield Change("function-skipped", f"skip the function {name}", a)
    if parameters(name, scope):
        return
    if name.endswith(PRIME):
        function = ast.Call(ast.Name(name.removesuffix(PRIME)), call.args, [])
        words = f"use {quoted(function)} in place of its slope {quoted(call)}"
        yield Change("slope-not-taken", words, function)
    for functions, other, mistake, words in MIXED_UP:
        if name in functions.split():
            new = ast.Call(ast.Name(other), call.args, call.keywords)
            yield Change(mistake, words.format(quoted(a)), new)
    match name, others:
        case "sigmoid" | "logsig", [] if not _is_negated(a, scope):
            words = f"lose the minus sign in the exponent of {quoted(call)}"
            yield Change("sign-reversed", words, with_arguments(filled("-a", a)))
        case "max" | "maximum" | "min" | "minimum", [b] if "0" in (quoted(a), quoted(b)):
            kept = b if quoted(a) == "0" else a
            yield Change("function-skipped", f"do not cut {quoted(kept)} off at 0", kept)
        case "softmax", [] if _rank(a, scope) == 1:
            yield Change(
                "factor-left-out", "do not divide by the softmax's sum", filled("exp(a)", a)
            )
            words = "leave out the softmax's exponentials"
            yield Change("function-skipped", words, filled("a/sum(a)", a))
            verb = "lose the" if _is_negated(a, scope) else "put a"
            words = f"{verb} minus sign in the softmax's exponents"
            yield Change("sign-reversed", words, with_arguments(filled("-a", a)))
        case "mean", [] if _is_square(a):
            words = "divide by one less than the number of entries"
            yield Change("other-convention", words, filled("sum(a)/(size(a) - 1)", a))
            yield Change("other-convention", "halve the mean of the squares", filled("a/2", call))
        case "dot" | "matmul", [b]:
            yield from _of_matrices(a, b, scope)
        case "outer", [b]:
            words = f"take the outer product of {quoted(a)} and {quoted(b)} in the other order"
            yield Change("transposed", words, with_arguments(b, a))
        case "transpose", []:
            yield Change("transposed", f"do not transpose {quoted(a)}", a)
        case "conv", [kernel, *_]:
            meant = _meant(kernel, scope)
            yield Change(*_flipping(meant), with_arguments(a, filled("flip(a)", kernel)))
            if not any(map(_is_transposed, ast.walk(meant))):
                turned_over = with_arguments(a, filled("a.T", kernel))
                yield Change("transposed", "transpose the kernel", turned_over)
        case "iterate", [start, over]:
            is_list = _rank(over, scope) > 0
            fewer = with_arguments(a, start, filled("a[:-1]" if is_list else "a - 1", over))
            yield Change("steps-miscounted", "stop one step early", fewer)
            if not is_list:
                more = with_arguments(a, start, filled("a + 1", over))
                yield Change("steps-miscounted", "take one step too many", more)
    for keyword in call.keywords:
        if keyword.arg in ("axis", "dim"):
            axis = ast.keyword("axis", filled("1 - abs(a)", keyword.value))
            turned = [axis if one is keyword else one for one in call.keywords]
            words = f"mix up rows and columns in the {name} of {quoted(a)}"
            yield Change("other-axis", words, ast.Call(call.func, call.args, turned))


def _meant(node: ast.expr, scope: Scope) -> ast.expr:
    """With each `let` written out. To add a flip, a transpose or a minus may be to undo one."""
    spend(2)
    match node:
        case ast.Name(name) if name in scope.definitions.keys() - {*scope.values, *scope.local}:
            if not scope.definitions[name].parameters:
                return _meant(parse(scope.definitions[name].formula), scope)
    return mapped(node, lambda operand: _meant(operand, scope))


def _is_transposed(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(_, "T") | ast.Call(ast.Name("transpose")):
            return True
    return False


def _is_negated(node: ast.expr, scope: Scope) -> bool:
    return ast.unparse(_meant(node, scope)).startswith("-")


def _is_square(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(_, ast.Pow(), ast.Constant(2)):
            return True
    return False


def _flipping(kernel: ast.expr) -> tuple[str, str]:
    """The name and the words for one more flip of this kernel."""
    flips = re.findall(r"\bflip\(|::-1", ast.unparse(kernel))
    match kernel:
        case ast.Call(ast.Name("flip"), [_], []) if len(flips) == 1:
            return "kernel-not-flipped", "do not flip the kernel"
    return "kernel-flipped", "have the kernel the wrong way round" if flips else "flip the kernel"


def _inputs_for_outputs(tree: ast.expr, scope: Scope) -> Iterator[Change]:
    """Where y = sigmoid(z) was found earlier, z may be used in place of y."""
    for name in sorted({node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}):
        if name in scope.definitions and name in scope.values and name not in scope.local:
            match parse(scope.definitions[name].formula):
                case ast.Call(ast.Name(function), [a], []) if function in SKIPPED:
                    words = f"use {quoted(a)} in place of {name}"
                    yield Change("function-skipped", words, substituted(tree, {name: a}))


def _rank(node: ast.expr, scope: Scope) -> int:
    try:
        return rank(scope.value(node))
    except FAILURES:  # it may use a loop's own name
        return 0
