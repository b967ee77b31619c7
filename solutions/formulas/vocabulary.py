"""The functions that a formula may call. docs/formulas.md lists them."""

import operator
from collections.abc import Callable
from functools import cmp_to_key, reduce
from random import Random

import sympy

from perceptutor.solutions.exact import Number, Value, columns, each, entries, rounded, shape
from perceptutor.solutions.formulas.arithmetic import (
    broadcast,
    count,
    divide,
    exponential,
    integer,
    matmul,
    modest,
    not_negative,
    number,
    power,
    rank,
    settled,
    shallow,
    sign,
    truth,
)

ONE, ZERO = sympy.S.One, sympy.S.Zero
CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "true": True, "false": False}


@cmp_to_key
def in_order(x: Number, y: Number) -> int:
    return sign(x - y)


def _larger(x: Number, y: Number) -> Number:
    return max(x, y, key=in_order) if x.is_number and y.is_number else sympy.Max(x, y)


def _smaller(x: Number, y: Number) -> Number:
    return -_larger(-x, -y)


def _sigmoid(x: Number) -> Number:
    return 1 / (1 + exponential(-x))


def _log(x: Number, *base: int) -> Number:
    return sympy.log(not_negative(x), *base)


def _hardlim(x: Number) -> Number:
    return number(sign(x) >= 0) if x.is_number else sympy.Heaviside(x)


def _floor(x: Number) -> Number:
    nearest = rounded(x, 0)
    return nearest if sign(x - nearest) >= 0 else nearest - 1


OF_A_NUMBER: dict[str, Callable[[Number], Number]] = {
    "exp": exponential, "abs": abs, "sqrt": lambda x: sympy.sqrt(not_negative(x)),
    "log": _log, "ln": _log, "log2": lambda x: _log(x, 2), "log10": lambda x: _log(x, 10),
    "sin": lambda x: sympy.sin(modest(x)), "cos": lambda x: sympy.cos(modest(x)),
    "tanh": sympy.tanh, "tansig": sympy.tanh,
    "sinh": lambda x: (exponential(x) - exponential(-x)) / 2,
    "cosh": lambda x: (exponential(x) + exponential(-x)) / 2,
    "sech": lambda x: 2 / (exponential(x) + exponential(-x)),
    "sigmoid": _sigmoid, "logsig": _sigmoid, "softplus": lambda x: sympy.log(1 + exponential(x)),
    "relu": lambda x: _larger(x, ZERO), "purelin": lambda x: x,
    "satlin": lambda x: _smaller(_larger(x, ZERO), ONE),
    "satlins": lambda x: _smaller(_larger(x, -ONE), ONE),
    "hardlim": _hardlim, "hardlims": lambda x: 2 * _hardlim(x) - 1,
    "sign": lambda x: number(sign(x)) if x.is_number else sympy.sign(x),
    "floor": _floor, "ceil": lambda x: -_floor(-x),
    "factorial": lambda x: sympy.factorial(count(x)),
}  # fmt: skip


def _entry_by_entry(function: Callable[[Number], Number]) -> Callable[[Value], Value]:
    return lambda value: each(lambda x: function(shallow(number(x))), value)


def _gathering(function: Callable[[list[Number]], Number]) -> Callable[..., Value]:
    def gather(value: Value, *, axis: Value = None) -> Value:
        if axis is None or rank(value) < 2:
            return function([number(x) for x in entries(value)])
        return [gather(line) for line in (value if integer(axis) else columns(value))]

    return gather


def _extreme(better: Callable[[Number, Number], Number]) -> Callable[..., Value]:
    def extreme(*values: Value, axis: Value = None) -> Value:
        if len(values) == 1:
            return _gathering(lambda xs: reduce(better, xs))(values[0], axis=axis)
        return reduce(lambda u, v: broadcast(better, u, v), each(number, values))

    return extreme


def _place_of(best: Callable[..., Number]) -> Callable[[list[Number]], Number]:
    def place(xs: list[Number]) -> Number:
        top = best(xs, key=in_order)
        first, *others = (i for i, x in enumerate(xs) if not sign(x - top))
        if others:  # a student could fairly name either
            raise ArithmeticError("there is a tie")
        return number(first)

    return place


total = _gathering(lambda xs: sympy.Add(*xs))
mean = _gathering(lambda xs: divide(sympy.Add(*xs), number(len(xs))))


def _softmax(z: Value) -> Value:
    if rank(z) > 1:
        return [_softmax(row) for row in z]
    raised = [exponential(number(x)) for x in z]
    return [x / total(raised) for x in raised]


def _surprise(p: Number, t: Number) -> Number:
    return ZERO if t == 0 else -t * sympy.log(p)


def _norm(v: Value, p: Number = 2 * ONE) -> Number:
    return power(total(each(lambda x: power(abs(number(x)), p), v)), 1 / p)


def _matrix(value: Value) -> sympy.Matrix:
    if rank(value) != 2 or len(value) > 12:
        raise ValueError("it needs a matrix of at most 12 rows")
    return sympy.Matrix(value)


def _inverse(A: Value) -> Value:
    if not sign(_matrix(A).det()):
        raise ArithmeticError("the matrix has no inverse")
    return _matrix(A).inv().tolist()


def _eigenvalues(A: Value) -> Value:
    if len(A) <= 2:
        found = _matrix(A).eigenvals(multiple=True)
    else:  # the exact roots of a cubic take seconds, and tell a student nothing
        found = _matrix(A).charpoly().real_roots()
    if len(found) < len(A):
        raise ArithmeticError("an eigenvalue is not real")
    return sorted(settled(found), key=in_order)


def _filled(fill: Callable[[], Value], *sizes: Value) -> Value:
    count(reduce(operator.mul, map(count, sizes), 1))
    return [_filled(fill, *sizes[1:]) for _ in range(sizes[0])] if sizes else fill()


def _diag(v: Value) -> Value:
    if rank(v) == 2:
        return [row[i] for i, row in enumerate(v)]
    count(len(v) ** 2)
    return [[x if i == j else ZERO for j in range(len(v))] for i, x in enumerate(v)]


def _outer(u: Value, v: Value) -> Value:
    count(len(u) * len(v))
    return [[number(x) * number(y) for y in v] for x in u]


def _reshape(value: Value, *sizes: Value) -> Value:
    flat = list(entries(value))
    if len(flat) != reduce(operator.mul, sizes):
        raise ValueError(f"{len(flat)} entries do not fill the shape {sizes}")
    return _filled(iter(flat).__next__, *sizes)


def _windows(x: Value, size: list[int], stride: Value, padding: Value = 0) -> Value:
    """Each patch of a list or a matrix, as a tuple of its entries."""
    rows, margin = x if rank(x) == 2 else [x], [ZERO] * count(padding)
    rows = [[*margin, *row, *margin] for row in rows]
    if rank(x) == 2:
        border = [[ZERO] * len(rows[0])] * len(margin)
        rows = [*border, *rows, *border]
    height, width = [1, *size][-2:]
    count(len(rows) * len(rows[0]))
    patches = [
        [
            tuple(entry for row in rows[i : i + height] for entry in row[j : j + width])
            for j in range(0, len(rows[0]) - width + 1, count(stride))
        ]
        for i in range(0, len(rows) - height + 1, count(stride))
    ]
    return patches if rank(x) == 2 else patches[0]


def _over(patches: Value, function: Callable[[list[Number]], Number]) -> Value:
    return (
        function(list(patches))
        if isinstance(patches, tuple)
        else [_over(p, function) for p in patches]
    )


def _conv(x: Value, kernel: Value, stride: Value = 1, padding: Value = 0) -> Value:
    patches = _windows(x, list(shape(kernel) or ()), stride, padding)
    return _over(patches, lambda patch: matmul(patch, list(entries(kernel))))


def _pool(gather: Callable[[list[Number]], Number]) -> Callable[..., Value]:
    def pool(x: Value, size: Value, stride: Value = None) -> Value:
        return _over(_windows(x, [count(size)] * rank(x), stride or size), gather)

    return pool


def _range(*ends: Value) -> Value:
    numbers = range(*map(integer, ends))
    return [number(x) for x in numbers[: count(len(numbers))]]


def _round(value: Value, digits: Value = 0) -> Value:
    return each(lambda x: rounded(x, count(digits)), value)


def _iterate(function: Callable[..., Value], start: Value, over: Value) -> Value:
    """Applies a function so many times, or once for each item of a list."""
    for more in [[x] for x in over] if isinstance(over, list) else [[]] * count(over):
        start = settled(function(start, *more))
    return start


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _entry_by_entry(function) for name, function in OF_A_NUMBER.items()},
    "round": _round,
    "binomial": lambda n, k: sympy.binomial(count(n), count(k)),
    "sum": total,
    "mean": mean,
    "prod": _gathering(lambda xs: sympy.Mul(*xs)),
    "variance": _gathering(lambda xs: mean([(x - mean(xs)) ** 2 for x in xs])),
    "max": _extreme(_larger),
    "min": _extreme(_smaller),
    "argmax": _gathering(_place_of(max)),
    "argmin": _gathering(_place_of(min)),
    "all": lambda value: all(map(truth, entries(value))),
    "any": lambda value: any(map(truth, entries(value))),
    "len": lambda value: number(len(value)),
    "range": _range,
    "zip": lambda *lists: columns(lists),
    "sorted": lambda value: sorted(value, key=in_order),
    "iterate": _iterate,
    "dot": matmul,
    "outer": _outer,
    "transpose": lambda A: columns(A) if rank(A) == 2 else A,
    "norm": _norm,
    "det": lambda A: _matrix(A).det(),
    "inv": _inverse,
    "rank": lambda A: number(_matrix(A).rank()),
    "trace": lambda A: _matrix(A).trace(),
    "eigenvalues": _eigenvalues,
    "eye": lambda n: _diag([ONE] * count(n)),
    "diag": _diag,
    "zeros": lambda *sizes: _filled(lambda: ZERO, *sizes),
    "ones": lambda *sizes: _filled(lambda: ONE, *sizes),
    "flatten": lambda value: list(entries(value)),
    "concat": lambda *parts: [x for part in parts for x in (part if rank(part) else [part])],
    "reshape": _reshape,
    "conv": _conv,
    "max_pool": _pool(_extreme(_larger)),
    "mean_pool": _pool(mean),
    "softmax": _softmax,
    "mse": lambda y, t: mean(broadcast(lambda a, b: (a - b) ** 2, y, t)),
    "cross_entropy": lambda p, t: mean(total(broadcast(_surprise, p, t), axis=1)),
    "binary_cross_entropy": lambda p, t: mean(
        broadcast(lambda a, b: _surprise(a, b) + _surprise(1 - a, 1 - b), p, t)
    ),
}


def random_functions(rng: Random) -> dict[str, Callable[..., Value]]:
    """Those that only a draw may call."""

    def decimals(low: Number, high: Number, places: Value, *sizes: Value) -> Value:
        unit = 10 ** min(count(places), 12)
        ends = integer(low * unit), integer(high * unit)
        return _filled(lambda: sympy.Rational(rng.randint(*ends), unit), *sizes)

    def sample(values: Value, size: Value) -> Value:
        return rng.sample(values, count(size))

    return {
        "integers": lambda low, high, *sizes: decimals(low, high, 0, *sizes),
        "decimals": decimals,
        "pick": lambda *values: rng.choice(values),
        "sample": sample,
    }
