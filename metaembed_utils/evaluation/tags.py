"""Scoring part-of-speech tags."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..datasets.tagged import Tagged
from ..vectors.vocabulary import composed
from .intervals import compare, stacked


def evaluate_tags(
    predictions: Mapping[str, Sequence[Sequence[str]]], reference: Tagged, training: Tagged, baseline: str
) -> pd.DataFrame:
    """Accuracy in percent on "all" words and on "unknown" ones, whose exact form is not in `training`.

    The rows are (system, kind of word), and the columns those of `compare`. Whole sentences are resampled.
    A reference tag that training lacks cannot be predicted, and counts as an error.
    """
    words = [[composed(word) for word, _ in sentence] for sentence in reference]
    tags = np.array([tag for sentence in reference for _, tag in sentence], dtype=object)
    seen = {composed(word) for sentence in training for word, _ in sentence}
    lengths = [len(sentence) for sentence in words]
    right = {}
    for name, sentences in predictions.items():
        if [len(sentence) for sentence in sentences] != lengths:
            raise ValueError(
                f"The predictions of {name!r} do not have one tag for each word of the reference."
            )
        right[name] = tags == np.array([tag for sentence in sentences for tag in sentence], dtype=object)
    sentence_of = np.repeat(np.arange(len(words)), np.array(lengths, dtype=int))
    unknown = np.array([word not in seen for sentence in words for word in sentence], dtype=bool)
    tables = {}
    for kind, counted in {"all": np.ones_like(unknown), "unknown": unknown}.items():
        totals = {
            name: 100 * np.bincount(sentence_of, hits & counted, len(words)) for name, hits in right.items()
        }
        tables[kind] = compare(totals, baseline, sizes=np.bincount(sentence_of, counted, len(words)))
    return stacked(tables)
