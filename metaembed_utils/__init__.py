"""Word meta-embeddings. What is public is listed in `__all__` and described in docs/api.md."""

from . import plots
from .datasets.benchmarks import load_analogies, load_benchmark, load_similarity
from .datasets.bundled import load_free_text, load_sources
from .datasets.downloads import use_full_data
from .ensembles.combine import combine, extend, one_to_n_plus
from .evaluation.intervals import compare
from .evaluation.report import evaluate
from .evaluation.summaries import score_table, verdict
from .progress_bar import progress
from .vectors.vocabulary import (
    make_vectors,
    neighbours,
    overlap,
    restrict,
    shared_words,
    tokenize,
    union_words,
    unit_rows,
)

__all__ = [
    "combine",
    "compare",
    "evaluate",
    "extend",
    "load_analogies",
    "load_benchmark",
    "load_free_text",
    "load_similarity",
    "load_sources",
    "make_vectors",
    "neighbours",
    "one_to_n_plus",
    "overlap",
    "plots",
    "progress",
    "restrict",
    "score_table",
    "shared_words",
    "tokenize",
    "union_words",
    "unit_rows",
    "use_full_data",
    "verdict",
]
