"""Follow-through that goes through `diff`.

`diff` works a formula out again from its definitions, which know nothing of a student's slip. So
each slip is written into the definitions, as a constant that moves a value and leaves its slope.
"""

import ast
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from zlib import crc32

from perceptutor.problems.own_question import Part, Question
from perceptutor.problems.question.layers import layer_of, slip_in_delta
from perceptutor.solutions.exact import Value, entries, shape
from perceptutor.solutions.formulas import Definition, Scope, Unworkable, parse
from perceptutor.solutions.formulas.rewriting import called, filled, mapped, parameters, substituted

# A key of `work`'s swap, which no part can be called. Each value is another fair way to go on.
WAY = "way of following"
OUTPUTS = "slopes from outputs"  # σ' is y(1 - y), with the student's own y
AFRESH = "afresh"  # everything after the variable is worked out again
LAYERS = "one δ for each layer"  # a bias's wrong gradient is the δ of the weights' too

# How a change {d} in each function's input changes its output {y}.
SLOPES = {
    **dict.fromkeys(("sigmoid", "logsig"), "{y}*(1 - {y})*{d}"),
    **dict.fromkeys(("tanh", "tansig"), "(1 - {y}^2)*{d}"),
    "exp": "{y}*{d}",
    "relu": "({y} > 0)*{d}",
    "softmax": "{y}*({d} - sum({y}*{d}, axis=-1, keepdims=true))",
}
# The left operand, and the right one, from the result {0} and the other operand {1}.
UNDONE: dict[type, tuple[str, str]] = {
    ast.Add: ("({0}) - ({1})", "({0}) - ({1})"),
    ast.Sub: ("({0}) + ({1})", "({1}) - ({0})"),
    ast.Mult: ("({0})/({1})", "({0})/({1})"),
    ast.Div: ("({0})*({1})", "({1})/({0})"),
}


def derivatives_in(question: Question, formula: str) -> Iterator[tuple[str, str]]:
    """What each diff in it, or in its helpers, is of and by. Only for those that go by numbers."""
    if not any("diff" in text for text in (formula, *question.let.values())):
        return
    helpers = question.definitions()
    for name in ("", *question.helpers_of(formula)):
        for node in ast.walk(parse(helpers[name].formula if name else formula)):
            match node:
                case ast.Call(ast.Name("diff"), [of, *_, ast.Name(by)]):
                    if by not in question.variables:
                        yield ast.unparse(of), by


def gradient_in(part: Part) -> tuple[str, str] | None:
    """What it is of and by, if its answer is only diff(L, z). L may be written out."""
    match parse(part.answer or "0"):
        case ast.Call(ast.Name("diff"), [of, ast.Name(by)]) if not part.variables:
            return ast.unparse(of), by
    return None


def other_ways(question: Question) -> list[dict[str, str]]:
    gradients = filter(None, map(gradient_in, question.parts[:-1]))
    has_layers = any(layer_of(question, *gradient) for gradient in gradients)
    ways = [OUTPUTS, AFRESH, *([LAYERS, f"{LAYERS}, {OUTPUTS}"] if has_layers else [])]
    return [{WAY: way} for way in ways]


def with_losses_named(formula: str, traced: Scope) -> str:
    """A loss that is written out inside diff gives way to its copy that carries the slips."""
    if not any(name.startswith("_loss_") for name in traced.definitions):
        return formula
    tree = deepcopy(parse(formula))
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("diff"), [of, *_]):
                if (name := _name_of(ast.unparse(of))) in traced.definitions:
                    node.args[0] = ast.Name(name)
    return ast.unparse(tree)


def _name_of(loss: str) -> str:
    return loss if loss.isidentifier() else f"_loss_{crc32(loss.encode())}"


def _activation_in(node: ast.expr, whole: str) -> tuple[ast.Call, str] | None:
    """The tanh(z) of k*tanh(z) + 1, and a formula for it from the value of the whole."""
    match node:
        case ast.Call(ast.Name(function), [_], []) if function in SLOPES:
            return node, whole
        case ast.UnaryOp(ast.USub(), operand):
            return _activation_in(operand, f"-({whole})")
        case ast.BinOp(left, sign, right) if type(sign) in UNDONE:
            for_left, for_right = UNDONE[type(sign)]
            in_left = _activation_in(left, for_left.format(whole, ast.unparse(right)))
            in_right = _activation_in(right, for_right.format(whole, ast.unparse(left)))
            if not (in_left and in_right):  # with two, the whole tells us neither
                return in_left or in_right
    return None


def _last_step(node: ast.expr, scope: Scope) -> ast.expr:
    """The author's own function written out, and a loop as its last turn round the rest."""
    match node:
        case ast.Call(ast.Name("iterate"), [ast.Name(name) as step, start, turns], []):
            is_counted = not shape(scope.work_out(ast.unparse(turns)))
            before = "iterate(a, b, c - 1)" if is_counted else "iterate(a, b, c[:-1]), c[-1]"
            return _last_step(filled(f"{name}({before})", step, start, turns), scope)
        case ast.Call(ast.Name(name), arguments, []) if own := parameters(name, scope):
            body = parse(scope.definitions[name].formula)
            return substituted(body, dict(zip(own, arguments, strict=True)))
    return node


def _from_its_output(part: Part, traced: Scope) -> tuple[Definition, dict[str, Value]] | None:
    """The part, with a slope that comes from the student's value for it, and what that needs."""
    tree = _last_step(parse(part.answer), traced)
    if not (found := _activation_in(tree, part.name)):
        return None
    call, undone = found
    output, start, inner = f"_output_{part.name}", f"_start_{part.name}", ast.unparse(call.args[0])
    try:
        values = {output: traced.work_out(undone), start: traced.work_out(inner)}
    except Unworkable:  # a factor of zero hides the output
        return None
    if shape(values[output]) != shape(values[start]):
        return None
    change = SLOPES[called(call)].format(y=output, d=f"(({inner}) - {start})")

    def swapped(node: ast.expr) -> ast.expr:
        return parse(f"{output} + {change}") if node is call else mapped(node, swapped)

    return Definition(ast.unparse(swapped(tree))), values


def carrying(
    question: Question, traced: Scope, part: Part, due: Value, given: Value, way: str
) -> Scope:
    """The scope for later derivatives, once `given` has been written where `due` was due."""
    name, values, definitions = part.name, dict(traced.values), dict(traced.definitions)
    values[name] = given
    is_numbers = all(getattr(x, "is_number", False) for x in entries([given, due]))
    is_calculated = part.answer and not (part.options or part.check or part.variables)
    if given == due or way == AFRESH or not (is_numbers and is_calculated):
        return replace(traced, values=values, known={})
    if shape(given) != shape(due):
        return replace(traced, values=values, known={})

    # No name of an author's starts with an underscore.
    slip, start = f"_slip_{name}", f"_start_{name}"
    written = replace(traced, values=values, known={})
    if OUTPUTS in way and (from_output := _from_its_output(part, written)):
        definitions[name], needed = from_output
        values |= needed
    else:
        values[slip] = Scope({"given": given, "due": due}).work_out("given - due")
        definitions[name] = Definition(f"({with_losses_named(part.answer, traced)}) + {slip}")

    # A wrong dL/dz is passed back, as if L had a further term with that slope and no value.
    of, by = gradient_in(part) or ("", "")
    is_loss = of in definitions or (of and not of.isidentifier())
    if is_loss and not shape(traced.work_out(of)):
        earlier = map(gradient_in, question.parts[: question.parts.index(part)])
        before = [one[1] for one in earlier if one and one[0] == of]
        if LAYERS in way and (layer := layer_of(question, of, by)):
            nets = [found.net for one in before if (found := layer_of(question, of, one))]
            if layer.net not in nets and (in_delta := slip_in_delta(layer, values[slip], traced)):
                by, slip = layer.net, f"_delta_{name}"
                values[slip] = in_delta
        if not any(traced.depends(by, [one]) for one in before if by.isidentifier()):
            values[start] = traced.work_out(by)
            more = f"sum({slip}*(({by}) - {start}))"
            so_far = definitions.get(_name_of(of), Definition(of)).formula
            definitions[_name_of(of)] = Definition(f"({so_far}) + {more}")
    return replace(traced, values=values, definitions=definitions, known={})
