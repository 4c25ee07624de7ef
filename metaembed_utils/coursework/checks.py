"""Checks of a student's answer. One that fails shows what it got, what it expected, and a hint."""

from typing import Any

import numpy as np


def check(got: Any, expected: Any, hint: str, tolerance: float = 1e-4) -> None:
    """Numbers must be close, and anything else equal. A list, a tuple and an array count as the same."""
    if not _matches(got, expected, tolerance):
        raise AssertionError(f"Got {_shown(got)}, but expected {_shown(expected)}.\n{hint}")


def check_between(got: Any, low: float, high: float, hint: str) -> None:
    if not (_is_numeric(got) and np.ndim(got) == 0 and low <= got <= high):
        raise AssertionError(f"Got {_shown(got)}, but expected a number from {low:g} to {high:g}.\n{hint}")


def _matches(got: Any, expected: Any, tolerance: float) -> bool:
    if _is_numeric(expected):
        same_shape = _is_numeric(got) and np.shape(got) == np.shape(expected)
        return same_shape and np.allclose(got, expected, rtol=0, atol=tolerance)
    if isinstance(expected, list | tuple):
        same_length = isinstance(got, list | tuple | np.ndarray) and len(got) == len(expected)
        return same_length and all(_matches(*pair, tolerance) for pair in zip(got, expected, strict=True))
    return isinstance(got, type(expected)) and got == expected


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
