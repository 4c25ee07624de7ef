"""MVWE for search, and the rankers that it is compared with. Lesson 05 teaches them.

A ranker maps a list of queries to (queries, documents) scores.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from operator import itemgetter
from os import PathLike
from typing import Any, Self

import bm25s
import numpy as np
import pandas as pd
import torch
from gensim.models import KeyedVectors
from scipy.sparse import eye_array

from ..evaluation.tasks import Ranker, checked_scores, ndcg
from ..files.search import SearchTask, Tokenizer
from ..model_file import read_model, write_model
from ..vocabulary import make_vectors, numbered, unit_rows
from . import stored
from .dssm import DocumentVectors
from .inputs import Examples, ViewMeans, document_table, tokenize_all
from .network import Recipe, TwoSides, changed_recipe, train_network

REG_PENALTY = 1e-3
HYBRID_SHARES = (0.0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


class MVWERanker:
    """Luo et al.'s two-side network, which combines the views of a query's words for search. Lesson 05 teaches it.

    Call a fitted ranker with a list of queries to get their (queries, documents) cosines. Words that no view has
    are ignored, so a query with no known word scores 0 everywhere.

    Parameters
    ----------
    recipe : {"ours", "paper", "mended"}, default "ours"
        ``"paper"`` is the paper's network and training. ``"mended"`` trains the same network in fewer steps,
        with Adam and a scaled cosine. ``"ours"`` gives the documents a tower too.
    seed : int, default 0
        Fixes the random choices, so that a run repeats.
    **changes
        Settings that replace the recipe's. See the notes.

    Attributes
    ----------
    document_ids : pandas.Index
        The document of each column of the scores.

    Notes
    -----
    These are the settings. Passing one that is unused is an error.

    ================ ====== ====== ======= ================================================================
    Setting          paper  mended ours    Meaning
    ================ ====== ====== ======= ================================================================
    hidden           576    576    None    Hidden units
    squash           False  False  False   A last hard tanh
    query_side       tower  tower  tower   ``"tower"``, or ``"fixed"`` for the click view
    document_side    fixed  fixed  tower   ``"tower"``, or ``"fixed"`` for the DSSM vector
    start            random random concat  The first weights: ``"random"`` or ``"concat"``
    weighted         False  True   True    Unit-length means, weighted by inverse document frequency
    rescaled         True   unused unused  Plain means, divided by their view's mean length
    loss             neg    neg    softmax ``"neg"``, or ``"softmax"`` over the batch's documents
    negatives        1      64     unused  Noise documents for each example
    shared_negatives False  True   unused  One draw of noise for a whole batch
    scale            1      15     10      Multiplies the cosine
    offset           0      8      unused  Is subtracted from the scaled cosine
    span_share       0      0      0.5     The part of a batch that is runs of a document's words
    click_dropout    0      0      0.2     The part whose click view is hidden, if there is another view
    optimiser        sgd    adam   adam    ``"sgd"`` or ``"adam"``
    learning_rate    64     0.003  0.0005  On a batch's mean loss. It falls linearly
    batch            256    512    512     Examples in a step
    steps            2000   300    300     Steps of training
    ================ ====== ====== ======= ================================================================

    References
    ----------
    Luo, Tang, Yan, Xu and Chen (2014). Pre-Trained Multi-View Word Embedding Using Two-side Neural Network. AAAI.

    Examples
    --------
    >>> task = mv.load_wikipedia_search()  # doctest: +SKIP
    >>> ranker = mv.MVWERanker().fit(task, *mv.train_views(task))  # doctest: +SKIP
    >>> mv.top_results(task, {"MVWE": ranker}, "swedish actress")  # doctest: +SKIP
    """

    def __init__(self, recipe: str = "ours", *, seed: int = 0, **changes: Any) -> None:
        self._recipe, self._seed = changed_recipe(recipe, changes), seed
        self.document_ids = pd.Index([])

    def fit(self, task: SearchTask, views: Mapping[str, KeyedVectors], documents: KeyedVectors) -> Self:
        """Train the towers on a task's clicks. The views and the document vectors stay frozen.

        Parameters
        ----------
        task : SearchTask
            The documents, and the clicks to train on.
        views : dict of KeyedVectors
            Word vectors by name. One must be called ``"click"`` and lie in the documents' space.
        documents : KeyedVectors
            A vector for each document id. ``index`` needs those of ``train_views`` or ``train_dssm``, as they are.

        Returns
        -------
        MVWERanker
            This ranker.
        """
        recipe, examples = self._recipe, Examples(task, self._seed + 1)  # not the batches that the views saw
        means = ViewMeans.of_views(views, examples, recipe.weighted)
        if recipe.rescaled and not recipe.weighted:
            means.rescale(examples.queries)
        fixed = document_table(task, documents, views["click"])
        as_words = means.of_counts(examples.documents) if recipe.document_side == "tower" else []
        document_inputs = _side_by_side([fixed, *as_words])
        network = TwoSides(recipe, means.width, fixed.shape[1], self._seed)
        train_network(network, recipe, examples, means, document_inputs)

        self._means, self._network = means, network.requires_grad_(False)
        self._encoder = documents.encoder if isinstance(documents, DocumentVectors) else None
        self._tokenizer_note = stored.describe_tokenizer(task)
        self._document_vectors, self.document_ids = network.documents(document_inputs), task.documents.index
        return self

    def __call__(self, queries: Sequence[str]) -> np.ndarray:
        self._check_fitted()
        unified = self._network.queries(_side_by_side(self._means.of_texts(queries)))
        return (unified @ self._document_vectors.T).numpy()

    def word_vectors(self) -> KeyedVectors:
        """Give the unified word embedding.

        Returns
        -------
        KeyedVectors
            Each word as a one-word query, at unit length.
        """
        self._check_fitted()
        each = eye_array(len(self._means.index), dtype=np.float32, format="csr")
        unified = self._network.queries(_side_by_side(self._means.of_counts(each)))
        return make_vectors(list(self._means.index), unified.numpy())

    def index(self, documents: Mapping[str, str] | pd.Series) -> Self:
        """Make a ranker for other documents, with no training. This one is not changed.

        Parameters
        ----------
        documents : dict or pandas.Series
            Texts by id. To add documents, pass the old ones too.

        Returns
        -------
        MVWERanker
            A ranker over just these documents.
        """
        self._check_fitted()
        if self._encoder is None:
            raise ValueError(
                "This ranker cannot encode new documents: the document vectors that it was fitted with did not "
                "carry their DSSM. Fit it with those that train_views or train_dssm return, as they are."
            )
        texts = _checked_documents(documents)
        fixed = self._encoder.encode(tokenize_all(texts, self._means.tokenizer))
        as_words = self._means.of_texts(texts) if self._recipe.document_side == "tower" else []
        document_inputs = _side_by_side([fixed, *as_words])
        ranker = copy.copy(self)
        ranker._document_vectors, ranker.document_ids = self._network.documents(document_inputs), texts.index
        return ranker

    def save(self, path: str | PathLike[str]) -> None:
        """Write the ranker to one file, with its views, its DSSM and its documents' ids and vectors.

        Parameters
        ----------
        path : str or path
            The ``.npz`` file to write. It holds plain arrays and JSON, and no pickle.
        """
        self._check_fitted()
        settings = {
            "views": list(self._means.tables),
            "words": list(self._means.index),
            "weighted": bool(self._means.weighted),
            # A setting may be a numpy number, which JSON cannot hold.
            "recipe": {name: np.asarray(value).item() for name, value in asdict(self._recipe).items()},
            "seed": int(self._seed),
            "tokenizer": self._tokenizer_note,
            "document_ids": self.document_ids.tolist(),
        }
        arrays = {key: weights.numpy() for key, weights in stored.keyed_weights(self._network).items()}
        arrays |= stored.pack_tables(self._means.tables) | stored.pack_encoder(self._encoder)
        write_model(path, "MVWERanker", settings, arrays | {"documents": self._document_vectors.numpy()})

    @classmethod
    def load(cls, path: str | PathLike[str], tokenizer: Tokenizer | None = None) -> Self:
        """Read a ranker that ``save`` wrote.

        Parameters
        ----------
        path : str or path
            The file.
        tokenizer : callable, optional
            The task's tokenizer, if it had its own. A file holds no code.

        Returns
        -------
        MVWERanker
            A ranker that gives the same scores.
        """
        with read_model(path, "MVWERanker") as (settings, arrays):
            recipe, words = Recipe(**settings["recipe"]), numbered(settings["words"])
            tokenizer = stored.matching_tokenizer(path, settings["tokenizer"], tokenizer)
            tables = stored.unpack_tables(arrays, settings["views"], len(words))
            means = ViewMeans(tables, words, settings["weighted"], tokenizer)
            network = TwoSides(recipe, means.width, tables["click"].shape[1], seed=0).requires_grad_(False)
            for key, weights in stored.keyed_weights(network).items():
                weights.copy_(torch.tensor(arrays[key]))

            ranker = cls(seed=settings["seed"])
            ranker._recipe, ranker._means, ranker._network = recipe, means, network
            ranker._encoder = stored.unpack_encoder(arrays) if arrays.keys() & stored.ENCODER_KEYS else None
            ranker._tokenizer_note = settings["tokenizer"]
            ranker._document_vectors = torch.tensor(arrays["documents"])
            ranker.document_ids = pd.Index(settings["document_ids"])
        return ranker

    def _check_fitted(self) -> None:
        if self.document_ids.empty:
            raise ValueError("The ranker is not trained yet. Call fit(task, views, documents) first.")


def _side_by_side(parts: list[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.hstack(parts))


def _checked_documents(documents: Mapping[str, str] | pd.Series) -> pd.Series:
    if not isinstance(documents, Mapping | pd.Series):
        raise TypeError(
            'Give the documents as a dict or a Series from id to text, such as {"d1": "Some text"}.'
        )
    texts = documents if isinstance(documents, pd.Series) else pd.Series(dict(documents))
    if texts.empty:
        raise ValueError("There are no documents to index.")
    if texts.index.has_duplicates:
        raise ValueError(f"The document id {texts.index[texts.index.duplicated()][0]!r} is used twice.")
    for name, text in texts.items():
        if not isinstance(text, str):
            raise TypeError(f'The document {name!r} is {text!r:.60}, not text. Use "" for an empty one.')
    return texts


@dataclass(frozen=True, eq=False, repr=False)
class _Baseline:
    """A ranker that knows which documents its columns stand for."""

    rank: Ranker
    document_ids: pd.Index
    share: float | None = None  # of the dense ranker, in a hybrid

    def __call__(self, queries: Sequence[str]) -> np.ndarray:
        return self.rank(queries)


def baseline_rankers(
    task: SearchTask, views: Mapping[str, KeyedVectors], documents: KeyedVectors, *, weighted: bool = True
) -> dict[str, Ranker]:
    """Make the baselines of Luo et al.'s Table 2. Lesson 05 teaches them.

    "click", AVG and REG compare a query with the fixed document vectors. The other views lie in spaces of their
    own, so there a document is the mean of its words, as it is in "click, both sides".

    Parameters
    ----------
    task : SearchTask
        The documents to rank, and the clicks that REG is fitted on.
    views : dict of KeyedVectors
        Word vectors by name. One must be called ``"click"`` and lie in the documents' space.
    documents : KeyedVectors
        A frozen vector for each document id, as from ``train_dssm``.
    weighted : bool, default True
        Centre the views other than ``"click"``, weight their words by inverse document frequency, and give every
        view's mean length 1. ``False`` gives the paper's plain means.

    Returns
    -------
    dict of callable
        A ranker for each view, and for ``"CONCAT"``, ``"AVG"``, ``"REG"`` and ``"click, both sides"``.

    References
    ----------
    Luo, Tang, Yan, Xu and Chen (2014). Pre-Trained Multi-View Word Embedding Using Two-side Neural Network. AAAI.

    Examples
    --------
    >>> task = mv.load_wikipedia_search()  # doctest: +SKIP
    >>> rankers = mv.baseline_rankers(task, *mv.train_views(task))  # doctest: +SKIP
    >>> mv.evaluate_rankers(task, rankers, baseline="click")  # doctest: +SKIP
    """
    examples = Examples(task)
    means = ViewMeans.of_views(views, examples, weighted)
    fixed = document_table(task, documents, views["click"])
    if any(table.shape[1] != fixed.shape[1] for table in means.tables.values()):
        raise ValueError(
            f"AVG and REG add views together, so every view must be {fixed.shape[1]} wide. Leave out the others."
        )
    as_words = means.of_counts(examples.documents)
    targets = [fixed, *as_words[1:]]  # the click view comes first
    alpha = _regression_weights(means, examples, fixed)

    def ranker(merge: Callable[[list[np.ndarray]], np.ndarray], vectors: np.ndarray) -> Ranker:
        vectors = unit_rows(vectors)
        return _Baseline(
            lambda queries: unit_rows(merge(means.of_texts(queries))) @ vectors.T, task.documents.index
        )

    return {
        **{name: ranker(itemgetter(i), targets[i]) for i, name in enumerate(means.tables)},
        "CONCAT": ranker(np.hstack, np.hstack(targets)),
        "AVG": ranker(lambda z: np.mean(z, axis=0), fixed),
        "REG": ranker(lambda z: np.tensordot(alpha, z, axes=1), fixed),
        "click, both sides": ranker(itemgetter(0), as_words[0]),
    }


def _regression_weights(means: ViewMeans, examples: Examples, fixed: np.ndarray) -> np.ndarray:
    """The α that minimises mean |Z α − y|² + γ|α|² over clicks, where Z has a query's views as columns."""
    z = np.stack(means.of_counts(examples.queries))  # (views, queries, dim)
    clicks, clicked = np.bincount(examples.click_query), np.zeros_like(z[0])
    np.add.at(clicked, examples.click_query, fixed[examples.click_document])
    gram = np.einsum("aqd,bqd->abq", z, z) @ clicks / clicks.sum()
    cross = np.einsum("aqd,qd->aq", z, clicked).sum(axis=1, dtype=float) / clicks.sum()
    return np.linalg.solve(gram + REG_PENALTY * np.eye(len(z)), cross).astype(np.float32)


def bm25_ranker(task: SearchTask) -> Ranker:
    """Make a BM25 ranker, the standard lexical baseline. Lesson 05 teaches it.

    It is that of the bm25s library, with its default settings and no stemming.

    Parameters
    ----------
    task : SearchTask
        The documents to rank, and the tokenizer.

    Returns
    -------
    callable
        From a list of queries to (queries, documents) scores. Its ``document_ids`` names the columns.

    Examples
    --------
    >>> bm25 = mv.bm25_ranker(mv.load_wikipedia_search())
    >>> bm25.document_ids[bm25(["greta garbo"]).argmax()]
    'Greta Garbo'
    """
    index = bm25s.BM25()
    index.index(tokenize_all(task.documents, task.tokenizer), show_progress=False)

    def rank(queries: Sequence[str]) -> np.ndarray:
        scores = np.zeros((len(queries), len(task.documents)), dtype=np.float32)
        for row, words in zip(scores, tokenize_all(queries, task.tokenizer), strict=True):
            if words:
                row[:] = index.get_scores(words)
        return scores

    return _Baseline(rank, task.documents.index)


def hybrid_ranker(task: SearchTask, lexical: Ranker, dense: Ranker) -> Ranker:
    """Mix a lexical and a dense ranker, in the proportion with the best NDCG@5 on dev queries.

    Parameters
    ----------
    task : SearchTask
        The documents, and the dev queries.
    lexical : callable
        A ranker such as BM25. Its scores are scaled to a maximum of 1 for each query.
    dense : callable
        A ranker that gives cosines.

    Returns
    -------
    callable
        A ranker. Its ``share`` is the dense ranker's part of the mix.

    Examples
    --------
    >>> task = mv.load_wikipedia_search()  # doctest: +SKIP
    >>> dense = mv.MVWERanker().fit(task, *mv.train_views(task))  # doctest: +SKIP
    >>> hybrid = mv.hybrid_ranker(task, mv.bm25_ranker(task), dense)  # doctest: +SKIP
    """
    ids = task.documents.index

    def both(queries: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        words = checked_scores("lexical", lexical, queries, ids)
        scaled = words / np.maximum(words.max(axis=1, keepdims=True), 1e-9)
        return scaled, checked_scores("dense", dense, queries, ids)

    def mixed(share: float, words: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        return (1 - share) * words + share * cosines

    dev, grades = task.split("dev")
    on_dev = both(list(dev["text"]))
    share = max(HYBRID_SHARES, key=lambda share: ndcg(mixed(share, *on_dev), grades, at=[5])["@5"].mean())
    return _Baseline(lambda queries: mixed(share, *both(queries)), ids, share)
