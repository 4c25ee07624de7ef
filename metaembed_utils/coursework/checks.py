"""Checks of a student's answer. One that fails shows what it got, what it expected, and a hint."""

from typing import Any

import numpy as np


def check(got: Any, expected: Any, hint: str, tolerance: float = 1e-4) -> None:
    """Numbers and arrays of numbers must have the expected shape and be close. Anything else must be equal."""
    if _is_numeric(expected):
        same_shape = _is_numeric(got) and np.shape(got) == np.shape(expected)
        right = same_shape and np.allclose(got, expected, rtol=0, atol=tolerance)
    else:
        right = isinstance(got, type(expected)) and got == expected
    if not right:
        raise AssertionError(f"Got {_shown(got)}, but expected {_shown(expected)}.\n{hint}")


def check_between(got: Any, low: float, high: float, hint: str) -> None:
    if not (_is_numeric(got) and np.ndim(got) == 0 and low <= got <= high):
        raise AssertionError(f"Got {_shown(got)}, but expected a number from {low:g} to {high:g}.\n{hint}")


def _is_numeric(value: Any) -> bool:
    try:
        return np.asarray(value).dtype.kind in "biuf"
    except ValueError:  # rows of different lengths
        return False


def _shown(value: Any) -> str:
    if value is None:
        return "None (is a return missing?)"
    if _is_numeric(value):
        return np.array2string(np.asarray(value), precision=4, separator=", ", threshold=30)
    return repr(value)
