"""Bootstrap resampling. Scoring two methods on the same resamples makes their difference a paired one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd


def resample_counts(size: int, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """How often each item is drawn in each resample: (1 + resamples, size). Row 0 is the sample itself."""
    counts = np.ones((1 + resamples, size), dtype=np.float32)
    for row in counts[1:] if size else []:
        row[:] = np.bincount(rng.integers(size, size=size), minlength=size)
    return counts


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """top / bottom, and NaN without a warning where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def with_interval(scores: np.ndarray) -> tuple[float, float, float]:
    """From (1 + resamples,) scores: the sample's own, and the ends of its 95% percentile interval."""
    defined = scores[1:][np.isfinite(scores[1:])]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(scores[0]), float(low), float(high)


def compare(
    scores: pd.DataFrame | Mapping[str, np.ndarray],
    baseline: str,
    *,
    sizes: np.ndarray | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Each method's mean score and its gain over `baseline`, with paired 95% bootstrap intervals.

    `scores` has one column per method and one row per item, such as a query. With `sizes`, a row is a
    total over that many cases (the correct tags of a sentence) and the result is a rate per case.
    """
    table = pd.DataFrame(scores)
    if baseline not in table:
        raise ValueError(f"The baseline {baseline!r} is not among the methods: {', '.join(map(str, table))}.")
    counts = resample_counts(len(table), resamples, np.random.default_rng(seed)).astype(np.float64)
    cases = counts.sum(axis=1) if sizes is None else counts @ np.asarray(sizes, dtype=float)
    means = {name: ratio(counts @ table[name].to_numpy(dtype=float), cases) for name in table}
    rows = {
        name: (*with_interval(mean), *with_interval(mean - means[baseline])) for name, mean in means.items()
    }
    columns = ["score", "low", "high", "gain", "gain_low", "gain_high"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Several results of `compare` as one table with the rows (method, measure)."""
    methods = next(iter(tables.values())).index
    return pd.concat(tables).swaplevel().reindex(pd.MultiIndex.from_product([methods, list(tables)]))
