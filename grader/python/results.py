"""What a lab's case returned: how it is obtained, how it travels, and how it is compared."""

import base64
import inspect
import json
import random
from collections.abc import Callable
from typing import Any

import numpy as np

CASES_FILE = "the cases"  # as a traceback names it


def run_case(source: str, case: str, function: Callable[..., Any], seed: int) -> str:
    """Every source of chance starts afresh, so the solution and the student meet the same."""
    names: dict[str, Any] = {"__name__": "cases"}
    random.seed(seed)
    np.random.seed(seed)
    exec(compile(source, CASES_FILE, "exec"), names)
    takes_rng = len(inspect.signature(names[case]).parameters) > 1
    more = [np.random.default_rng(seed)] if takes_rng else []
    return json.dumps(_packed(names[case](function, *more)))


def _packed(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, dict):
        keys = (str(key.item() if isinstance(key, np.generic) else key) for key in value)
        return {"dict": dict(zip(keys, map(_packed, value.values()), strict=True))}
    if isinstance(value, list | tuple | range | set):
        return [_packed(item) for item in (sorted(value) if isinstance(value, set) else value)]
    if not hasattr(value, "__array__"):
        raise TypeError(
            f"a {type(value).__name__} came back, where numbers or arrays were expected"
        )
    array = np.asarray(value)
    if array.ndim == 0 or array.dtype.kind not in "biuf":
        return _packed(array.tolist())
    return {
        "shape": array.shape,
        "floats": base64.b64encode(array.astype("<f8").tobytes()).decode(),
    }


def unpacked(packed: str) -> Any:
    def restore(value: Any) -> Any:
        if isinstance(value, list):
            return [restore(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "dict" in value:
            return {key: restore(item) for key, item in value["dict"].items()}
        return np.frombuffer(base64.b64decode(value["floats"]), "<f8").reshape(value["shape"])

    return restore(json.loads(packed))


def mismatch(
    yours: Any, due: Any, tolerance: float, place: str = "result"
) -> tuple[str, str] | None:
    """What is wrong and where, then the values, which give an answer away. None if nothing is."""
    if yours is None and due is not None:
        return f"{place} is None. Did you forget to return?", ""
    if isinstance(due, dict):
        if not isinstance(yours, dict) or not due.keys() <= yours.keys():
            return f"{place} should be a dictionary with the keys {', '.join(due)}.", ""
        inside = [(yours[key], due[key], f"{place}[{key!r}]") for key in due]
    elif isinstance(due, list):
        is_sequence = isinstance(yours, list) or np.ndim(yours) > 0
        if not is_sequence or len(yours) != len(due):
            has = f"has {len(yours)}" if is_sequence else "is one value"
            return f"{place} should have {len(due)} items, but it {has}.", ""
        inside = [(yours[i], item, f"{place}[{i}]") for i, item in enumerate(due)]
    elif due is None or isinstance(due, str):
        same = type(yours) is type(due) and yours == due
        return None if same else (f"{place} is wrong.", f"It is {yours!r:.80}, not {due!r:.80}.")
    else:
        with np.errstate(all="ignore"):
            return _numbers(yours, np.asarray(due, float), tolerance, place)
    return next(filter(None, (mismatch(y, d, tolerance, at) for y, d, at in inside)), None)


def _numbers(value: Any, due: Any, tolerance: float, place: str) -> tuple[str, str] | None:
    try:
        yours = np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        return f"{place} should hold numbers, in the shape {due.shape}.", ""
    # Where every value is small, zeros must not pass for them.
    floor = tolerance * np.clip(np.abs(due[np.isfinite(due)]).max(initial=0), 0.01, 1)

    def close(guess: Any) -> Any:
        return np.isclose(guess, due, rtol=tolerance, atol=floor, equal_nan=True)

    if yours.ndim != due.ndim and yours.squeeze().shape == due.squeeze().shape:
        yours = yours.reshape(due.shape)  # a row or a column stands for a flat list
    if yours.shape != due.shape:
        turned = " Is it transposed?" if yours.shape == due.shape[::-1] else ""
        return f"{place} has shape {yours.shape}, but should have shape {due.shape}.{turned}", ""
    if close(yours).all():
        return None
    index = tuple(int(i) for i in np.argwhere(~np.atleast_1d(close(yours)))[0][: due.ndim])
    at = f"{place}{list(index) if index else ''}"
    factor, cause = np.sum(yours * due) / np.sum(due * due), ""
    if not np.isfinite(yours).all():
        cause = " It holds nan or inf: look for an overflow, log(0) or a division by zero."
    elif yours.T.shape == due.shape and close(yours.T).all():
        cause = " It is transposed."
    elif close(-yours).all():
        cause = " Its sign is reversed."
    elif factor > 0 and close(yours / factor).all():
        cause = _scaled(float(factor), due.size > 1)
    return f"{at} has the wrong value.{cause}", f"It is {yours[index]:.7g}, not {due[index]:.7g}."


def _scaled(factor: float, is_evident: bool) -> str:
    """Any one number is some multiple of another, so there only a whole factor means anything."""
    times = max(factor, 1 / factor)
    if not 1.5 < times < 1e6 or abs(times - round(times)) > 1e-5 * min(times, 100):
        return " Every entry is off by the same factor." if is_evident else ""
    size, did, due = ("large", "sum", "average") if factor > 1 else ("small", "average", "sum")
    return f" It is {round(times)} times too {size}. Did you {did} where you should {due}?"
