"""Combining synthetic random sets of the paper's five sizes and widths, against the bare matrix products."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from gensim.models import KeyedVectors
from measure import measure, report

import metaembed_utils as mu

SHAPES = [(246_122, 100), (100_232, 50), (1_193_514, 300), (268_810, 200), (929_022, 300)]
SHARED = 35_965
WORK = {
    "1TON+": {"method": "1ton+", "dim": 200},
    "SVD + MutualLearning": {"method": "svd", "dim": 200, "fill": "mutual"},
    "1TON + MutualLearning": {"method": "1ton", "dim": 200, "fill": "mutual"},
    "default (300 wide)": {},
}


def random_sets(scale: float, uneven: bool) -> list[KeyedVectors]:
    """Beyond the shared words, each set has words of its own or, if uneven, draws from a common pool."""
    rng, shared, sets = np.random.default_rng(0), int(SHARED * scale), []
    for i, (size, width) in enumerate(SHAPES):
        rest = int(size * scale) - shared
        ids = rng.permutation(int(2e6 * scale))[:rest] if uneven else np.arange(rest) + i * 10**7
        words = [f"w{n}" for n in rng.permutation(np.r_[-1 - np.arange(shared), ids]).tolist()]
        sets.append(mu.make_vectors(words, rng.standard_normal((len(words), width), dtype=np.float32)))
    return sets


def bare_products(sets: list[KeyedVectors]) -> None:
    for one in sets:
        weights = np.ones((one.vector_size, 200), dtype=np.float32)
        for start in range(0, len(one), 8192):
            chunk = one.vectors[start : start + 8192]
            chunk.T @ chunk, chunk @ weights


def run(scale: float, uneven: bool, names: list[str]) -> list[list[str]]:
    sets = random_sets(scale, uneven)
    bare, rows = measure(partial(bare_products, sets), repeats=2).seconds, []
    for name in names:
        union, seconds, peak = measure(lambda name=name: len(mu.combine(sets, **WORK[name])))
        layout = f"{scale:.0%}, {'all 31 patterns' if uneven else 'shared or own'}"
        rows.append(
            [
                name,
                layout,
                f"{union:,}",
                f"{seconds:.1f}",
                f"{bare:.1f}",
                f"{seconds / bare:.1f}",
                f"{peak:.1f}",
            ]
        )
    return rows


def analogies() -> list[list[str]]:
    words = list(dict.fromkeys(mu.load_benchmark("analogies")[["a", "b", "c", "d"]].to_numpy().ravel()))
    questions, rows = {"sample": mu.load_benchmark("analogies").iloc[::20]}, []
    for size in (200_000, 2_000_000):
        table = np.random.default_rng(0).standard_normal((size, 100), dtype=np.float32)
        vectors = mu.make_vectors(words + [f"w{i}" for i in range(size - len(words))], table)
        before = measure(lambda: None).peak_gb
        _, seconds, peak = measure(partial(mu.evaluate, vectors, questions, words="own"))
        rows.append([f"{size:,}", f"{seconds:.1f}", f"{peak - before:.2f}"])
    return rows


if __name__ == "__main__":
    cases = [(0.1, False, ["1TON+"]), (0.3, False, ["1TON+"]), (1, False, list(WORK)), (1, True, list(WORK))]
    # A fresh process for each case, so that one case's memory does not count in the next.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        table = [row for case in cases for row in pool.submit(run, *case).result()]
        report(
            "scale", ["Work", "Size, overlap", "Words", "Seconds", "Bare products", "Ratio", "Peak GB"], table
        )
        report("analogies", ["Words", "Seconds", "Extra GB"], pool.submit(analogies).result())
