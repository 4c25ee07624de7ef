"""What the package says while it works: warnings, progress bars, and notes on a notebook's claims."""

import inspect
import os
import warnings
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """A warning that points at the user's own line, however deep in the package it arises."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show a progress bar once a loop has run for two seconds. ``TQDM_DISABLE=1`` hides every bar.

    Parameters
    ----------
    items : iterable
        What to loop over.
    description : str
        The bar's label.
    total : int, optional
        The number of items, if ``items`` has no length.

    Returns
    -------
    iterable
        The same items.

    Examples
    --------
    >>> sum(mu.progress(range(4), "Adding"))
    6
    """
    return tqdm(items, desc=description, total=total, delay=2, leave=False)


def expect(condition: object, claim: str) -> None:
    """Check a claim that a notebook's text makes.

    If it is false, print a note and go on, so that a changed setting never stops a lesson. With
    ``METAEMBED_STRICT=1``, as in the course's tests, raise ``AssertionError`` instead.

    Parameters
    ----------
    condition : bool
        Whether the claim holds in this run.
    claim : str
        The claim, worded to follow "the text says that".

    Examples
    --------
    >>> mu.expect(0.71 > 0.65, "the ensemble beats its best source")
    """
    if condition:
        return
    if os.environ.get("METAEMBED_STRICT") == "1":
        raise AssertionError(f"The text says: {claim}")
    print(
        f"Note: the text says that {claim.rstrip('.')}. In this run that is not so.\n"
        "If you changed a setting, nothing is broken: you have found a case where it differs."
    )
