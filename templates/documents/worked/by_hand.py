"""Works a formula out as a person would: numbers in, products written out, a step at a time."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from perceptutor.solutions.exact import Value, entries, shape
from perceptutor.solutions.formulas import Scope, parse
from perceptutor.solutions.formulas.arithmetic import number, settled, truth
from perceptutor.solutions.formulas.arrays import flat, rank
from perceptutor.solutions.formulas.chain_rule import Chain, chain_of, partial
from perceptutor.solutions.formulas.rewriting import (
    FAILURES,
    HAVE_SPELLINGS,
    called,
    factors,
    filled,
    mapped,
    multiplied,
    names,
    operands,
    parameters,
    spelt_out,
    summed,
    terms,
)
from perceptutor.templates.documents.maths import Typst
from perceptutor.templates.documents.worked.page import WIDEST, Page, Step
from perceptutor.templates.documents.worked.printing import CONDITION, Printer
from perceptutor.templates.documents.worked.products import MOST_TERMS, first_window, product

MOST_STEPS = 8  # of one equation
MOST_ROWS = 10  # of a table, or of a list that a loop makes
WRITTEN_OUT = {
    *HAVE_SPELLINGS, "dot", "matmul", "outer", "sum", "mean", "sigmoid", "logsig", "relu", "conv",
    "max_pool", "mean_pool", "det", "softmax",
}  # fmt: skip
BY_DEFINITION = {"sigmoid": "1/(1 + exp(-a))", "logsig": "1/(1 + exp(-a))", "relu": "max(0, a)"}


def work_out(
    page: Page, named: list[ast.expr], node: ast.expr, scope: Scope, result: Value
) -> None:
    """The sides that have names, then `node` with its numbers, step by step to the result."""
    sides: list[ast.expr] = []
    with suppress(*FAILURES):
        tree = _with_numbers(page, node, scope)
        while not page.is_number(tree) and len(sides) < MOST_STEPS:
            sides.append(tree)
            tree = _stepped(page, tree, is_whole=True)
        if not _is_near(page.value(tree), result):  # wrong working is worse than none
            sides = []
    page.write([*named, *sides, page.number(result)], scope)


def _with_numbers(page: Page, node: ast.expr, scope: Scope) -> ast.expr:
    match node:
        case ast.Call(ast.Name("diff")):
            return _derivative(page, node, scope)
        case ast.Call(ast.Name("iterate"), [function, start, over]):
            with suppress(*FAILURES):
                _table_of_steps(page, function, scope.value(start), scope.value(over))
            return page.number(settled(scope.value(node)))
        case ast.IfExp(test, yes, no):
            holds = truth(scope.value(test))
            with suppress(*FAILURES):
                _show_test(page, test, scope, holds)
            return _with_numbers(page, yes if holds else no, scope)
        case ast.ListComp() | ast.GeneratorExp():
            return _unrolled(page, node, scope)
        case ast.Subscript(whole) | ast.Attribute(whole):
            while isinstance(whole, ast.Subscript | ast.Attribute):
                whole = whole.value
            # Inside a loop, the same whole would be worked out for each of its entries.
            if not scope.local and (_has_work(page, whole) or {"iterate", "diff"} & names(whole)):
                work_out(page, [whole], whole, scope, settled(scope.value(whole)))
            return page.number(settled(scope.value(node)))
        case (
            ast.Name() | ast.BoolOp()
            | ast.Call(ast.Name("at" | "len" | "eye" | "ones" | "zeros" | "range"))
        ):  # fmt: skip
            return page.number(settled(scope.value(node)))
    return mapped(node, lambda operand: _with_numbers(page, operand, scope))


def _show_test(page: Page, test: ast.expr, scope: Scope, holds: bool) -> None:
    """The side of a comparison that needs working out, and so which branch is taken."""
    if isinstance(test, ast.Compare) and not _is_plain(test.left) and len(page.steps) < MOST_ROWS:
        condition = page.printer(scope).text(test, CONDITION)
        work_out(page, [test.left], test.left, scope, settled(scope.value(test.left)))
        page.steps.append(Step(Typst(f"So ${condition}$ is {'true' if holds else 'false'}.")))


def _unrolled(page: Page, loop: ast.ListComp | ast.GeneratorExp, scope: Scope) -> ast.expr:
    targets = (ast.walk(one.target) for one in loop.generators)
    bound = [name for found in targets for name in found if isinstance(name, ast.Name)]
    rounds = scope.value(ast.ListComp(ast.List([*bound]), loop.generators))
    if not 0 < len(rounds) <= MOST_ROWS:
        return page.number(settled(scope.value(loop)))
    values = [dict(zip((name.id for name in bound), one, strict=True)) for one in rounds]
    inner = (replace(scope, local={**scope.local, **one}) for one in values)
    return ast.List([_with_numbers(page, loop.elt, one) for one in inner])


def _is_plain(node: ast.expr) -> bool:
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.operand, ast.Constant)
    return isinstance(node, ast.Name | ast.Constant)


def _has_work(page: Page, node: ast.expr) -> bool:
    """Whether anything in it is written out before it is worked out."""
    name = called(node)
    is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
    is_own = is_product or name in WRITTEN_OUT or bool(parameters(name, page.scope))
    return is_own or any(_has_work(page, operand) for operand in operands(node))


def _stepped(page: Page, node: ast.expr, is_whole: bool = False) -> ast.expr:
    """The next side. Plain arithmetic is done at once, except for the last operation of all."""
    if _is_plain(node) and not is_whole:
        return node
    if not _has_work(page, node):
        if is_whole and (last := _last_operation(page, node)):
            return last
        return page.number(page.value(node))
    if all(map(_is_plain, operands(node))):
        return _written_out(page, node)
    return mapped(node, lambda operand: _stepped(page, operand))


def _last_operation(page: Page, node: ast.expr) -> ast.expr | None:
    signed = terms(node)
    inner = [term for _, term in signed] if signed[1:] else factors(node)
    inner = inner if inner[1:] else operands(node)
    if isinstance(node, ast.List | ast.UnaryOp) or all(map(_is_plain, inner)):
        return None
    if signed[1:]:
        return summed([(sign, _stepped(page, term)) for sign, term in signed])
    if factors(node)[1:]:
        return multiplied([_stepped(page, factor) for factor in inner])
    return mapped(node, lambda operand: _stepped(page, operand))


def _written_out(page: Page, node: ast.expr) -> ast.expr:
    """An operation on numbers, as the arithmetic that it stands for; or else its value."""
    with suppress(*FAILURES):
        if spelt := _spelling(page, node):
            page.value(spelt)  # it may take the logarithm of a 0 that does not count
            return spelt
    return page.number(page.value(node))


def _spelling(page: Page, node: ast.expr) -> ast.expr | None:
    name, inside = called(node), replace(page.scope, local=page.numbers)
    given = [inside.value(operand) for operand in operands(node)]
    if own := parameters(name, page.scope):
        body = parse(page.scope.definitions[name].formula)
        return _with_numbers(
            page, body, replace(page.scope, local=dict(zip(own, given, strict=True)))
        )
    if isinstance(node, ast.Call) and name in ("conv", "max_pool", "mean_pool"):
        first_window(page, name, node, inside)
        return None
    if isinstance(node, ast.Call) and node.keywords:
        return None
    match name, given:
        case "" | "dot" | "matmul", [left, right]:
            return product(page, left, right)
        case "outer", [left, right]:
            return product(page, [[x] for x in left], [right])
        case "sum" | "mean", [list() as values] if len(every := flat(values)) <= MOST_TERMS:
            total = summed([(1, page.number(x)) for x in every])
            return total if name == "sum" else filled("a/b", total, ast.Constant(len(every)))
        case "det", [[[a, b], [c, d]]]:
            return filled("a*d - b*c", *map(page.number, (a, b, c, d)))
        case _, [x] if name in BY_DEFINITION and not rank(x):
            return filled(BY_DEFINITION[name], page.number(x))
        case "softmax", [z] if rank(z) == 1:
            raised = [filled("exp(a)", page.number(x)) for x in z]
            return filled("a/b", ast.List(raised), summed([(1, x) for x in raised]))
        case "cross_entropy", [p, t] if rank(p) == 1 and (not rank(t) or {*t} == {0, 1}):
            return filled("-log(a)", page.number(p[t.index(1) if rank(t) else int(t)]))
    spelt = spelt_out(node, inside)
    return None if spelt is node else spelt


def _table_of_steps(page: Page, function: ast.expr, start: Value, over: Value) -> None:
    """Its rule with the first step worked out, and then a row for each step."""
    name, apply = ast.unparse(function), page.scope.value(function)
    own = parameters(name, page.scope)
    items = [[x] for x in over] if isinstance(over, list) else [[]] * int(over)
    states = [start]
    for more in items:
        states.append(settled(apply(states[-1], *more)))
    if own and items:
        k = next((k for k in range(len(items)) if states[k + 1] != states[k]), 0)
        which = f"step {k + 1}, the first that changes anything" if k else "the first"
        page.say(f"Each step applies the same rule to the result of the last. This is {which}.")
        body = parse(page.scope.definitions[name].formula)
        inner = replace(page.scope, local=dict(zip(own, [states[k], *items[k]], strict=True)))
        head = ast.Call(function, [page.number(x) for x in (states[k], *items[k])], [])
        work_out(page, [head], body, inner, states[k + 1])
    printer = page.printer(page.scope)
    headings = [*own[1:], own[0]] if own else [*["item"] * isinstance(over, list), "value"]
    rows = [['"step"', *(printer.text(ast.Name(name)) for name in headings)]]
    for k, state in enumerate(states):
        if k < MOST_ROWS - 1 or k == len(items):
            used = [_across(printer, x) for x in items[k - 1]] if k else ['""'] * len(headings[1:])
            rows.append([str(k), *used, _across(printer, state)])
        elif k == MOST_ROWS - 1:
            rows.append(["dots.v"] * len(rows[0]))
    if max(printer.width(page.number(state)) for state in states[:MOST_ROWS]) < WIDEST // 2:
        page.steps.append(Step(table=[[Typst(cell) for cell in row] for row in rows]))


def table_of_loop(page: Page, loop: ast.ListComp) -> None:
    """A row for each round: what the loop's name stands for, and the value that it gives."""
    (only,) = loop.generators
    both = ast.List([only.target, loop.elt])
    rounds, printer = page.scope.value(ast.ListComp(both, [only])), page.printer(page.scope)
    if len(rounds) <= MOST_ROWS:
        rows = [[printer.text(heading) for heading in both.elts]]
        rows += [[_across(printer, settled(x)) for x in row] for row in rounds]
        page.say("Work it out for each, and compare.")
        page.steps[-1].table = [[Typst(cell) for cell in row] for row in rows]


def _derivative(page: Page, call: ast.expr, scope: Scope) -> ast.expr:
    value = settled(scope.value(call))
    with suppress(*FAILURES):
        chain = chain_of(call, scope)
        if _is_near(settled(scope.value(whole := chain.written_out())), value):
            if len(chain.formulas) > 1:
                go_back(page, chain, with_numbers=True)
            else:
                explain_conditions(page, whole)
                work_out(page, [call, whole], whole, scope, value)
    return page.number(value)


def go_back(page: Page, chain: Chain, with_numbers: bool) -> None:
    """The chain rule: the derivative by each name on the way, from those before it."""
    earlier = [
        by for top, by in page.gradients if top == chain.top and top in page.scope.definitions
    ]
    done = [name for name in chain.way_back if name in earlier or page.scope.depends(name, earlier)]
    page.say(
        "Go on by the chain rule, from what is found above."
        if done and with_numbers
        else "Go back by the chain rule. Along a path the slopes multiply, and where a value is "
        "used more than once its paths add up."
    )
    if chain.top not in chain.scope.definitions:
        page.write([ast.Name(chain.top), chain.formulas[chain.top]], chain.scope)
    known = dict(chain.scope.local)
    scope = replace(chain.scope, local=known)
    for stage in chain.way_back:
        for name, formula in _links(chain, stage):
            known[name] = settled(scope.value(formula))
            if with_numbers and stage in done:
                continue
            explain_conditions(page, formula)
            if with_numbers:
                work_out(page, [ast.Name(name), formula], formula, scope, known[name])
            else:
                page.define(ast.Name(name), formula, scope)


def explain_conditions(page: Page, formula: ast.expr) -> None:
    if any(isinstance(node, ast.Compare) for node in ast.walk(formula)):
        page.say("A condition in square brackets is 1 where it holds, and 0 elsewhere.")


def _links(chain: Chain, name: str) -> Iterator[tuple[str, ast.expr]]:
    """The derivative by this name. Between plain numbers, every local slope comes before it."""
    users = chain.users(name)
    if users == [chain.top] or any(rank(chain.scope.value(ast.Name(n))) for n in (name, *users)):
        yield partial(chain.top, name), chain.gradient(name)
        return
    paths = []
    for user in users:
        if user == chain.top:  # its slope alone would have the same name as the whole
            paths.append(chain.through(user, name))
        else:
            yield partial(user, name), chain.through(user, name)
            paths.append(multiplied([chain.symbol(user), ast.Name(partial(user, name))]))
    yield partial(chain.top, name), summed([(1, path) for path in paths])


def _across(printer: Printer, value: Value) -> str:
    """In a table, a vector lies flat."""
    return printer.value([value] if rank(value) == 1 else value)


def _is_near(u: Value, v: Value) -> bool:
    pairs = zip(entries(u), entries(v), strict=True)
    return shape(u) == shape(v) and all(
        x == y or abs(number(x) - number(y)) <= abs(number(y)) * 1e-12 for x, y in pairs
    )
