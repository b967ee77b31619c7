"""Makes a case's key: runs it with the solution, and watches what the solution is given.

The arguments go into the feedback. They also show where the usual margin is too wide: round a
result that is nearly an argument, and round one that is tiny without being rounding noise.
"""

import contextlib
import functools
import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from .comparing import Margin, mismatch
from .results import as_array, unpacked
from .values import as_text

Exercises = Mapping[str, Callable[..., Any]]
RunCase = Callable[[Exercises], str]

WATCHED_CALLS, SHOWN_CALLS = 20, 6
MOST_ARRAYS, LARGEST_ARRAY, DEEPEST = 200, 1_000_000, 6
NEAR = 0.01  # a result this near an argument is judged by its change, to this share of that
FLOAT32_NOISE = 1e-6
TINY = 1e-5  # below this, the usual margin is over a tenth of the result
SHAKES = 3


def key_of(run: RunCase, exercises: Exercises, tolerance: float) -> str:
    spy = Spy()
    result = spy.watch(run, exercises)
    value = unpacked(result)
    caps = dict(_caps_for_changes(value, spy.arrays, tolerance))
    if tiny := {at: x for at, x in _floats(value) if 0 < _size(x) < TINY}:
        for place in _steady(tiny, run, exercises):
            size = _size(tiny[place])
            # An epsilon inside a logarithm can move a loss of 1e-7 by a tenth.
            cap = size * max(tolerance, 0.1 if size > 1e-8 else 0.01)
            caps[place] = min(cap, caps.get(place, cap))
    margin = Margin(tolerance, caps=caps)
    return json.dumps(
        {
            "result": result,
            "caps": caps,
            "counts": sorted(
                {int(n) for x in spy.arrays for n in (*x.shape, x.size)} | spy.lengths
            ),
            "calls": "\n".join(spy.calls),
            "is_an_argument": any(not mismatch(x, value, margin) for x in spy.arrays),
        }
    )


def _floats(value: Any, place: str = "result") -> Iterator[tuple[str, Any]]:
    """Named as `mismatch` names them."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _floats(item, f"{place}[{key!r}]")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _floats(item, f"{place}[{index}]")
    elif isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f":
        yield place, np.asarray(value)


def _size(array: Any) -> float:
    return float(np.abs(array[np.isfinite(array)]).max(initial=0))


def _caps_for_changes(
    value: Any, arguments: list[Any], tolerance: float
) -> Iterator[tuple[str, float]]:
    for place, result in _floats(value):
        size = _size(result)
        changes = [_size(np.asarray(result - x)) for x in arguments if x.shape == result.shape]
        # With no change at all, a student's own way there may leave more noise than ours.
        if near := [change for change in changes if FLOAT32_NOISE * size < change < NEAR * size]:
            yield place, max(near) * max(tolerance, NEAR) + FLOAT32_NOISE * size


def _steady(tiny: Mapping[str, Any], run: RunCase, exercises: Exercises) -> list[str]:
    """Shake the arguments' last digits. A real result moves a little, and noise jumps or stays."""
    steady = list(tiny)
    for seed in range(SHAKES):
        try:
            shaken = dict(_floats(unpacked(Spy(np.random.default_rng(seed)).watch(run, exercises))))
            moves = {place: _size(np.asarray(shaken[place] - tiny[place])) for place in steady}
        except Exception:  # the solution needs its arguments exactly as they are
            return []
        steady = [place for place in steady if 0 < moves[place] < 1e-3 * _size(tiny[place])]
    return steady


class Spy:
    """Sees the calls that a case makes itself, and not those that the solution makes in turn."""

    def __init__(self, shaker: np.random.Generator | None = None) -> None:
        self.shaker = shaker
        self.calls: list[str] = []
        self.arrays: list[Any] = []  # the numbers that it was given, as they were then
        self.lengths: set[int] = set()
        self.count = self.depth = 0
        self.undo = contextlib.ExitStack()

    def watch(self, run: RunCase, exercises: Exercises) -> str:
        with self.undo:
            return run({name: self._watched(name, one) for name, one in exercises.items()})

    def _watched(self, name: str, exercise: Callable[..., Any]) -> Callable[..., Any]:
        if not isinstance(exercise, type):
            return self._wrapped(name, exercise) if inspect.isfunction(exercise) else exercise
        for attribute, method in list(vars(exercise).items()):
            if inspect.isfunction(method):
                label = name if attribute == "__init__" else f"{name}.{attribute}"
                setattr(exercise, attribute, self._wrapped(label, method))
                self.undo.callback(setattr, exercise, attribute, method)
        return exercise

    def _wrapped(self, label: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            if not self.depth and self.count < WATCHED_CALLS:
                self._note(label, function, arguments, options)
                arguments = tuple(map(self._shaken, arguments))
            self.depth += 1
            try:
                return function(*arguments, **options)
            finally:
                self.depth -= 1

        return wrapper

    def _note(
        self, label: str, function: Any, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> None:
        self.count += 1
        if self.count <= SHOWN_CALLS:
            self.calls.append(_call_text(label, function, arguments, options))
        for array in self._numbers_in([*arguments, *options.values()], depth=0):
            self.arrays.append(array.copy())
            if self.shaker and array.dtype.kind == "f" and array.flags.writeable:
                self.undo.callback(np.copyto, array, self.arrays[-1])
                array *= self._tremor(array)

    def _shaken(self, argument: Any) -> Any:
        if self.shaker and isinstance(argument, float):
            return argument * float(self._tremor(np.asarray(argument)))
        if self.shaker and type(argument) is list and argument:
            is_plain = all(isinstance(item, float) for item in argument)
            return [self._shaken(item) for item in argument] if is_plain else argument
        return argument

    def _tremor(self, array: Any) -> Any:
        """Whole numbers stay as they are, since they may be labels."""
        assert self.shaker
        size = 1e-12 if array.dtype == float else FLOAT32_NOISE
        return 1 + size * self.shaker.uniform(-1, 1, array.shape) * (array != np.round(array))

    def _numbers_in(self, value: Any, depth: int) -> Iterator[Any]:
        if len(self.arrays) >= MOST_ARRAYS or depth > DEEPEST or isinstance(value, type):
            return
        if isinstance(value, float) or hasattr(value, "__array__"):
            with contextlib.suppress(Exception):  # such as a lazy layer's weights
                array = as_array(value)
                if array.dtype.kind in "biuf" and array.size <= LARGEST_ARRAY:
                    yield array
            return
        if isinstance(value, list | tuple):
            self.lengths |= {len(value)} if depth else set()
            inside = list(value[:MOST_ARRAYS])
        elif isinstance(value, dict):
            inside = list(value.values())[:MOST_ARRAYS]
        elif inspect.isroutine(value) or inspect.ismodule(value):
            inside = []
        else:
            inside = list(getattr(value, "__dict__", {}).values())
        for item in inside:
            yield from self._numbers_in(item, depth + 1)


def _call_text(
    label: str, function: Any, arguments: tuple[Any, ...], options: dict[str, Any]
) -> str:
    try:
        named = inspect.signature(function).bind(*arguments, **options).arguments
    except TypeError:  # the call itself is about to say so
        return label
    state = getattr(named.pop("self", None), "__dict__", {})
    parts = [f"{name}={as_text(value)}" for name, value in named.items()]
    call = f"{label}({', '.join(parts)})"
    if len(call) > 80:
        call = "\n    ".join([f"{label}(", *(f"{part}," for part in parts)]) + "\n)"
    numbers = (
        name
        for name, kept in state.items()
        if hasattr(kept, "shape") or type(kept) in (float, bool)
    )
    return "\n".join(
        [*(f"# In the next call, self.{name} is {as_text(state[name])}" for name in numbers), call]
    )
