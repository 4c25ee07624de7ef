"""The whole job as a user runs it: four bundled sets as text files to one saved text file, in a new process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import report

import metaembed_utils as mu

NAMES = ("word2vec", "spacy", "minilm", "t5")
RECIPES = {"default": "", "GCCA with a linear fill": "'gcca', all_but_the_top=True, weights='auto'"}
JOB = """
import time
marks = [time.perf_counter()]
from metaembed_utils import combine, load_vectors, save_vectors
marks.append(time.perf_counter())
sources = {{name: load_vectors(name + ".txt") for name in {names}}}
marks.append(time.perf_counter())
meta = combine(sources, {recipe})
marks.append(time.perf_counter())
save_vectors(meta, "meta.txt")
marks.append(time.perf_counter())
print(*[end - start for start, end in zip(marks, marks[1:])])
"""


def run(folder: str, recipe: str) -> list[float]:
    """The seconds of the whole process, and then of each stage."""
    start, code = time.perf_counter(), JOB.format(names=NAMES, recipe=recipe)
    stages = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, check=True).stdout
    return [time.perf_counter() - start, *map(float, stages.split())]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sources, rows = mu.load_sources(), []
        for name in NAMES:
            mu.save_vectors(sources[name], Path(folder, f"{name}.txt"))
        for title, recipe in RECIPES.items():
            fastest = min(run(folder, recipe) for _ in range(3))
            rows.append([title, *(f"{seconds:.1f}" for seconds in fastest)])
    report("whole-job", ["Method", "Seconds in all", "Import", "Load", "Combine", "Save"], rows)
