"""Timing, peak memory and reporting for the benchmarks."""

import os
import platform
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

RESULTS = Path(__file__).resolve().parents[2] / "build/bench"


class Measured(NamedTuple):
    result: object
    seconds: float
    peak_gb: float  # of the whole process, inputs included


def measure(work: Callable[[], object], repeats: int = 1) -> Measured:
    """The fastest of some runs, with memory sampled every 20 ms."""
    process, finished = psutil.Process(), threading.Event()
    readings, times = [process.memory_info().rss], []

    def watch() -> None:
        while not finished.wait(0.02):
            readings.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    for _ in range(repeats):
        result = None  # free the last one first
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    finished.set()
    return Measured(result, min(times), max(readings) / 1e9)


def report(name: str, header: list[str], rows: list[list[str]]) -> None:
    """Print a table, and leave it for scripts/collect_results.py."""
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    memory = psutil.virtual_memory().total / 2**30
    machine = (
        f"{os.cpu_count()} cores ({platform.machine()}), {memory:.0f} GiB, Python {platform.python_version()}"
    )
    text = "\n".join([*lines, "", f"Measured on {machine}."])
    print(text, end="\n\n", flush=True)
    RESULTS.mkdir(parents=True, exist_ok=True)
    (RESULTS / f"bench-{name}.md").write_text(text, encoding="utf-8")
