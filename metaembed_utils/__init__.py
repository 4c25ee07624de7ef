"""Word meta-embeddings. What is public is listed in `__all__` and described in docs/api.md."""

from . import plots
from .datasets.benchmarks import load_analogies, load_benchmark, load_similarity
from .datasets.bundled import load_free_text, load_sources
from .datasets.downloads import use_full_data
from .datasets.tagged import load_conllu, load_ewt, load_masc
from .ensembles.combine import combine, extend, one_to_n_plus
from .ensembles.tuning import choose_weights
from .evaluation.intervals import compare
from .evaluation.report import evaluate
from .evaluation.summaries import score_table, verdict
from .evaluation.tags import evaluate_tags
from .progress_bar import progress
from .tagging.tagger import FlorsTagger
from .vectors.reading import load_vectors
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
from .vectors.writing import save_vectors

__all__ = [
    "FlorsTagger",
    "choose_weights",
    "combine",
    "compare",
    "evaluate",
    "evaluate_tags",
    "extend",
    "load_analogies",
    "load_benchmark",
    "load_conllu",
    "load_ewt",
    "load_free_text",
    "load_masc",
    "load_similarity",
    "load_sources",
    "load_vectors",
    "make_vectors",
    "neighbours",
    "one_to_n_plus",
    "overlap",
    "plots",
    "progress",
    "restrict",
    "save_vectors",
    "score_table",
    "shared_words",
    "tokenize",
    "union_words",
    "unit_rows",
    "use_full_data",
    "verdict",
]
