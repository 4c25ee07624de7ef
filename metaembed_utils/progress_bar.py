"""The one progress bar that all long work uses."""

import os
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once a loop has run for two seconds. Set TQDM_DISABLE=1 to hide it."""
    # tqdm's notebook bar ignores that variable, and stored notebooks should hold no bars.
    if os.environ.get("TQDM_DISABLE") == "1":
        return items
    from tqdm.auto import tqdm

    return tqdm(items, desc=description, total=total, delay=2, leave=False)
