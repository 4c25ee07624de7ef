"""The exact solver, the text reader and writer, and the analogy scorer, each beside its usual alternative."""

import tempfile
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from measure import Measured, measure, report

import metaembed_utils as mu
from metaembed_utils.datasets.bundled import bundled_path


def row(work: str, rival: str, ours: Measured, theirs: Measured, check: str) -> list[str]:
    times = [f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.1f}"]
    return [work, rival, *times, f"{ours.peak_gb:.1f}", check]


def solver(sources: dict[str, KeyedVectors]) -> list[str]:
    exact = measure(lambda: mu.combine(sources, "1ton"), repeats=3)
    mu.combine(sources, "1ton", solver="adagrad", epochs=1)  # importing torch is not part of the time
    trained = measure(lambda: mu.combine(sources, "1ton", solver="adagrad", epochs=50))
    target = mu.combine(sources, "conc").vectors.astype(float)
    least, error = (
        np.linalg.lstsq(run.result.vectors.astype(float), target)[1].sum() for run in (exact, trained)
    )
    return row(
        "Exact 1TON, bundled sets",
        "AdaGrad, 50 epochs",
        exact,
        trained,
        f"AdaGrad's error is {error / least - 1:+.1%}",
    )


def reader() -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.txt")
        table = np.random.default_rng(0).normal(scale=0.3, size=(60_000, 300)).round(6)
        mu.save_vectors(mu.make_vectors([f"w{i}" for i in range(len(table))], table), path)
        ours = measure(lambda: mu.load_vectors(path), repeats=3)
        theirs = measure(lambda: KeyedVectors.load_word2vec_format(path), repeats=2)
    same = np.array_equal(ours.result.vectors, theirs.result.vectors)
    return row("Load 60,000 × 300 text", "gensim", ours, theirs, f"same vectors: {same}")


def writer(vectors: KeyedVectors) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "ours.txt"), Path(folder, "theirs.txt")
        ours = measure(lambda: mu.save_vectors(vectors, paths[0]), repeats=3)
        theirs = measure(lambda: vectors.save_word2vec_format(str(paths[1])))
        same = np.array_equal(*(mu.load_vectors(path).vectors for path in paths))
    work = f"Save {len(vectors):,} × {vectors.vector_size} text"
    return row(work, "gensim", ours, theirs, f"same vectors: {same}")


def analogies(vectors: KeyedVectors) -> list[str]:
    ours = measure(lambda: mu.evaluate({"set": vectors}, "analogies").loc["set", "analogies"], repeats=3)
    theirs = measure(lambda: vectors.evaluate_word_analogies(bundled_path("benchmarks/analogies.txt"))[1][-1])
    questions = mu.load_benchmark("analogies")
    right = (
        questions[["a", "b", "c", "d"]]
        .apply(lambda q: tuple(q.str.upper()), axis=1)
        .isin(set(theirs.result["correct"]))
    )
    parts = mu.evaluate({"set": vectors}, {"right": questions[right], "rest": questions[~right]}).score["set"]
    return row(
        "Google analogies, word2vec",
        "gensim",
        ours,
        theirs,
        f"same ones right: {parts['right'] == 100 and parts['rest'] == 0}",
    )


if __name__ == "__main__":
    bundled = mu.load_sources()
    rows = [reader(), writer(bundled["word2vec"]), analogies(bundled["word2vec"]), solver(bundled)]
    report(
        "rivals", ["Work", "Rival", "Seconds", "Rival's seconds", "Times faster", "Peak GB", "Check"], rows
    )
