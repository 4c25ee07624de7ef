"""The tagger."""

from collections.abc import Collection
from typing import Self

import numpy as np
from gensim.models import KeyedVectors
from scipy.sparse import csr_array

from ..datasets.tagged import Tagged
from ..vectors.vocabulary import check_finite, named_sets
from .features import BLOCKS, FeatureSpace, Sentences


class FlorsTagger:
    """Tags each word from a window of five, with one-vs-rest squared-hinge SVMs.

    embeddings: an optional fifth block. A word is looked up as it is, then lower-cased; else it gets zeros.
    blocks: which of "left", "right", "suffix" and "shape" to use. C: the cost of a margin error.
    tolerance: training stops when each tag's objective is provably within this share of the least.

    After `fit`, `tags_` lists the tags and `objective_` is the SVM objective summed over them.
    """

    def __init__(
        self,
        embeddings: KeyedVectors | None = None,
        *,
        blocks: Collection[str] = BLOCKS,
        C: float = 1.0,
        tolerance: float = 0.02,
    ) -> None:
        self._blocks = [blocks] if isinstance(blocks, str) else list(blocks)
        if unknown := set(self._blocks) - set(BLOCKS):
            raise ValueError(f"Unknown block {min(unknown)!r}. Choose from {', '.join(BLOCKS)}.")
        if not (0 < C < np.inf and 0 < tolerance < 1):
            raise ValueError(f"C must be positive and tolerance between 0 and 1; got {C} and {tolerance}.")
        if embeddings is not None:
            check_finite("embeddings", named_sets({"embeddings": embeddings})["embeddings"])
        self._embeddings, self._c, self._tolerance = embeddings, C, tolerance
        self.tags_: list[str] = []

    def fit(
        self, tagged: Tagged, unlabelled: Sentences = (), *, warm_start: "FlorsTagger | None" = None
    ) -> Self:
        """Train on sentences of (word, tag). Neighbours are counted in these and in `unlabelled`.

        `warm_start` is a tagger fitted on the same tagged sentences, with any features: it only saves time.
        """
        from .svm import train_svm  # numba is slow to import

        words, tags = _unzipped(tagged)
        if not tags:
            raise ValueError("There are no tagged words to train on.")
        names, codes = np.unique(np.array(tags, dtype=object), return_inverse=True)
        if warm_start is not None and not (warm_start.tags_ and np.array_equal(warm_start._codes, codes)):
            raise ValueError("warm_start was not fitted on these tagged sentences. Leave it out.")
        space = FeatureSpace(words, _checked(unlabelled), self._blocks)
        start = None if warm_start is None else warm_start._duals.toarray()
        self._weights, duals, self.objective_ = train_svm(
            space.describe(words, self._embeddings), codes, self._c, self._tolerance, start
        )
        self._space = space
        self._duals: csr_array = csr_array(duals)
        self._codes: np.ndarray = codes
        self.tags_ = names.tolist()
        return self

    def predict(self, sentences: Sentences) -> list[list[str]]:
        """One tag per word. An empty sentence gets an empty list."""
        from .svm import token_scores

        if not self.tags_:
            raise ValueError("The tagger is not trained yet. Call fit(tagged) first.")
        sentences = _checked(sentences)
        best = iter(
            token_scores(self._space.describe(sentences, self._embeddings), self._weights).argmax(axis=1)
        )
        return [[self.tags_[next(best)] for _ in sentence] for sentence in sentences]


def _checked(sentences: Sentences) -> list[list[str]]:
    checked = []
    for number, sentence in enumerate(sentences, 1):
        checked.append(list(sentence))
        if isinstance(sentence, str) or not all(isinstance(word, str) for word in checked[-1]):
            raise TypeError(
                f'Sentence {number} is {sentence!r:.60}. Give lists of words, as in [["time", "flies"]].'
            )
    return checked


def _unzipped(tagged: Tagged) -> tuple[list[list[str]], list[str]]:
    """The sentences' words, and all their tags in one list."""
    words: list[list[str]] = []
    tags = []
    for number, sentence in enumerate(tagged, 1):
        words.append([])
        for token in sentence:
            if (
                not isinstance(token, tuple | list)
                or len(token) != 2
                or not all(isinstance(part, str) for part in token)
            ):
                raise TypeError(
                    f'Sentence {number} holds {token!r:.60}. Give pairs of text, as in [[("time", "NN")]].'
                )
            words[-1].append(token[0])
            tags.append(token[1])
    return words, tags
