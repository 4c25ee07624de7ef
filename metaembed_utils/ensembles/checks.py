"""Refusing sources and arguments that cannot be combined, with the remedy in the message."""

import warnings
from collections.abc import Collection
from numbers import Integral

import numpy as np
from gensim.models import KeyedVectors

from ..vectors.vocabulary import Sets, check_finite, named_sets
from .methods import Method
from .stack import Stack

MAX_SOURCES = 16
MAX_TOTAL_WIDTH = 16_384  # one Gram matrix of this size takes 2 GB


def checked_stack(sources: Sets, *, union: bool, fold_case: bool) -> Stack:
    named = named_sets(sources)
    if len(named) < 2:
        raise ValueError(
            "Combining needs at least two sets, and got one. Add another, or use the set as it is."
        )
    if len(named) > MAX_SOURCES:
        raise ValueError(
            f"Got {len(named)} sets; the limit is {MAX_SOURCES}. Combine them in smaller groups."
        )
    if (width := sum(one.vector_size for one in named.values())) > MAX_TOTAL_WIDTH:
        raise ValueError(
            f"The sets' widths add up to {width:,}; the limit is {MAX_TOTAL_WIDTH:,}. Leave one out."
        )
    for name, one in named.items():
        check_finite(name, one)
    stack = Stack(named, union=union, fold_case=fold_case)
    folded = 0 if fold_case else _overlap_if_folded(named, stack.shared_count)
    advice = f"With letter case ignored they would share {folded:,}: pass fold_case=True."
    if stack.shared_count == 0:
        remedy = advice if folded else "See overlap(sources), and leave out the set that does not fit."
        raise ValueError(f"The sets have no shared words. {remedy}")
    if folded >= 1.25 * stack.shared_count:
        warnings.warn(f"The sets share only {stack.shared_count:,} words. {advice}", stacklevel=4)
    return stack


def _overlap_if_folded(sources: dict[str, KeyedVectors], shared_count: int) -> int:
    smallest, *others = sorted(sources.values(), key=len)
    if len(smallest) < 1.25 * shared_count:
        return shared_count
    words = set(map(str.lower, smallest.index_to_key))
    for other in others:
        words = words.intersection(map(str.lower, other.index_to_key))
    return len(words)


def checked_dim(dim: int | None, name: str, method: Method, stack: Stack) -> int:
    widest = int(method.max_dim(stack.widths))
    if method.dim is None:
        if dim not in (None, widest):
            warnings.warn(
                f"dim={dim} is ignored: {name} is always {widest} wide on these sets.", stacklevel=4
            )
        return widest
    words = len(stack.words) if method.fill is None else stack.shared_count
    if dim is None:
        return min(method.dim, widest, words)
    if isinstance(dim, bool) or not isinstance(dim, Integral) or dim < 1:
        raise ValueError(f"dim is {dim!r}. Give a positive whole number, or leave it out.")
    if dim > min(widest, words):
        raise ValueError(
            f"dim={dim} is too large: {name} has {widest} columns and {words:,} words to learn from. "
            f"Use dim={min(widest, words)} or less."
        )
    return int(dim)


def checked_names(request: bool | str | Collection[str], stack: Stack) -> set[str]:
    """The sets that normalize_dimensions applies to."""
    if isinstance(request, bool):
        return set(stack.names if request else [])
    names = {request} if isinstance(request, str) else set(request)
    for name in names:
        if name not in stack.names:
            raise ValueError(
                f"normalize_dimensions names {name!r}, which is not a set. Choose from {stack.names}."
            )
    return names


def checked_top_counts(request: bool | int, stack: Stack) -> np.ndarray:
    """How many directions all-but-the-top removes from each set. True is its authors' rule: width / 100."""
    room = np.minimum(stack.widths, max(stack.shared_count - 1, 1)) - 1
    if request is True:
        return np.minimum(stack.widths // 100, room)
    if not isinstance(request, Integral) or not 0 <= request <= room.min():
        raise ValueError(
            f"all_but_the_top is {request!r}. Use True, False or a count from 0 to {room.min()}."
        )
    return np.full(len(room), request)
