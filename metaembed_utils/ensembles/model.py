"""`MetaEmbedding`: what fitting does, and how the result is applied, translated with and saved."""

from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from gensim.models import KeyedVectors
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..vocabulary import as_array, check_choice
from . import storage, tuning
from .linear import LinearMap, RowMap
from .methods import method_for
from .neighbours import NeighbourFill, neighbour_fill
from .preparation import prepare
from .sources import Inputs, Sources
from .stack import LazyVectors, Members, Stack, columns_of
from .translation import Translator
from .weights import Weights


@dataclass(eq=False, repr=False)
class MetaEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A meta-embedding that is fitted once, and then applied to any words or rows (lessons 09 and 13).

    Its sources are a dict or list of embedding sets, or of arrays or data frames whose rows match. Those in
    a list are named "0", "1" and so on. They are never changed, and each vector is read at length 1. It is a
    scikit-learn transformer. A keyword that the method and its fill cannot use is an error.

    Parameters
    ----------
    method : str, optional
        Left out, the recommended recipe, which is built on GCCA. Yin & Schütze's methods are "conc", "svd"
        and "1ton", which keep the shared words, and "1ton+". That, "average", "procrustes", "gcca" and
        "autoencoder" cover the union.
    dim : int, optional
        The width of the result: 200 for the paper's methods and 300 for later ones, or less if the sources
        allow no more. On arrays, the default method is as wide as the widest, up to 1,024. CONC is always as
        wide as all the sources together, and the average as the widest.
    weights : dict, list or "auto", optional
        By name, with 1 for a source that is not named. "auto" is a rule that needs no labels, which the
        default method uses for sets. Otherwise they are equal, which suits sources of like quality; see
        `choose_weights`. A weight multiplies the vectors in CONC, SVD, averaging and Procrustes, the squared
        error in 1TON, 1TON+ and the autoencoder, and the whitened variance in GCCA and the default. If one
        array has all the weight, the default method gives it as it comes.
    fill : {"neighbours", "mutual", "average", "random", "none"}, optional
        How to place a word that some sets lack. The default method uses "neighbours", and the other methods
        for the union use "mutual" (MutualLearning). "none" leaves the word out. 1TON+ needs no fill.
    fold_case : bool
        Lower-case every word first, keeping the lower-case entry's vector, or else the title-case one's. This
        loses the sense of *Turkey*, and is seldom needed: cased and uncased sets are matched anyway.
    normalize_dimensions : bool or names
        The sets whose dimensions are first scaled to length 1, as the paper does for GloVe.
    all_but_the_top : bool or int, optional
        Remove each source's mean and this many principal directions. True is a hundredth of its width, and 0
        removes the mean alone. The default method uses True for sets, and 0 for arrays.
    solver : {"exact", "adagrad"}
        "adagrad" trains 1TON, 1TON+ and MutualLearning as the paper does, on a GPU if there is one.
    epochs : int, optional
        Passes for AdaGrad and the autoencoder. Sweeps for 1TON+ and Procrustes, which otherwise stop when
        they settle.
    learning_rate : float, optional
        For AdaGrad and the autoencoder.
    ridge : float, optional
        For GCCA and the default, in units of the mean variance: the larger, the less each source is
        whitened. For exact 1TON+, as a share of the smallest singular value that is kept.
    seed : int
        For the trained methods and the random fill.

    Attributes
    ----------
    weights_ : dict
        The weights that were used, by source.
    dim_ : int
        The width of the result.

    References
    ----------
    Yin & Schütze (2016). Learning Word Meta-Embeddings. ACL.

    Rastogi, Van Durme & Arora (2015). Multiview LSA: Representation Learning via Generalized CCA. NAACL.

    Mu & Viswanath (2018). All-but-the-Top: Simple and Effective Postprocessing for Word Representations. ICLR.

    Examples
    --------
    >>> sources = mu.load_sources()
    >>> model = mu.MetaEmbedding("svd", dim=50).fit({name: sources[name] for name in ("t5", "cbow")})
    >>> model.transform({"cbow": mu.restrict(sources["cbow"], ["cello"])})["cello"].shape
    (50,)
    >>> model.translate(sources["cbow"]["cello"], source="cbow", target="t5").shape
    (512,)
    """

    method: str | None = None
    dim: int | None = None
    _: KW_ONLY
    weights: Weights | Literal["auto"] | None = None
    fill: str | None = None
    fold_case: bool = False
    normalize_dimensions: bool | str | Collection[str] = False
    all_but_the_top: bool | int | None = None
    solver: str = "exact"
    # The methods' own options. `_fit` hands these on by name.
    epochs: int | None = None
    learning_rate: float | None = None
    ridge: float | None = None
    seed: int = 0

    def fit(self, sources: Sources, y: Any = None) -> Self:
        """Learn from the sources.

        Parameters
        ----------
        sources : dict or list
            Sets, arrays (memory-mapped ones and torch tensors too) or data frames. Arrays are paired by
            position and frames by index. A row of zeros stands for an item that the source lacks.
        y : array-like, optional
            A class for each row. The default method for arrays chooses its weights by them, as
            `choose_weights` does, unless `weights` is given. Any other kind of target is ignored.
        """
        self._fit(Inputs.of(sources), y, reusable=True)
        return self

    def transform(self, sources: Sources) -> Any:
        """Meta-vectors for new words or rows: a set for sets, a frame for frames, and an array for arrays.

        Parameters
        ----------
        sources : dict or list
            All of the fitted sources, or some of them by name. Rows that do not match are refused, if the
            batch is large enough to tell by. Frames need the columns that they had at `fit`.
        """
        self._check_fitted()
        inputs, names = Inputs.of(sources), list(self.weights_)
        if not isinstance(sources, Mapping) and len(inputs.names) != len(names):
            raise ValueError(
                f"Got {len(inputs.names)} of the {len(names)} sources, without names. "
                f"Say which they are, as in {{{names[0]!r}: vectors}}."
            )
        inputs.check_columns(names, self.widths_, self.columns_)
        stack = inputs.stack_like(names, self.widths_, self.matching_)
        self.translator_.check_batch(stack)
        return self._apply(inputs, stack.cleaned_by(self.cleaners_), None, self._wants_frame)

    def fit_transform(self, sources: Sources, y: Any = None) -> Any:
        """`fit` and then `transform`, with the work that they share done once.

        Parameters
        ----------
        sources, y
            As for `fit`.
        """
        inputs = Inputs.of(sources)
        return self._apply(inputs, *self._fit(inputs, y, reusable=True), self._wants_frame)

    def translate(self, rows: Any, source: str, target: str) -> Any:
        """Move vectors from one source's space into another's, to search that source's index (lesson 11).

        Never store translated documents in one index with native ones: they score lower, and are not found.

        Parameters
        ----------
        rows : vector, array, data frame or set
            Vectors from `source`. The result is of the same kind.
        source, target : str
            The names of two of the fitted sources. Their widths may differ.
        """
        self._check_fitted()
        if not isinstance(rows, KeyedVectors) and as_array(rows).ndim == 1:
            return self.translate(as_array(rows)[None], source, target)[0]
        names, inputs = list(self.weights_), Inputs.of({source: rows})
        inputs.check_columns(names, self.widths_, self.columns_)
        check_choice("source", str(target), names)
        i, j, [table] = names.index(str(source)), names.index(str(target)), inputs.tables
        moved = table.astype(np.float32) if i == j else self.translator_(table, i, j)
        if not self.matching_.literal:
            moved[inputs.lengths[0] == 0] = 0  # a row of zeros is a missing vector, and stays one
        words = None if inputs.keys is None else sorted(inputs.keys[0], key=inputs.keys[0].__getitem__)
        return inputs.like_the_input(moved, words)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one .npz file of plain arrays, whole or not at all. It is read without pickle.

        Parameters
        ----------
        path : str or Path
            The file to write or replace.
        """
        self._check_fitted()
        storage.save(self, self.get_params(), path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open what `save` wrote, in this release or an earlier one. It gives the vectors that it always gave.

        Parameters
        ----------
        path : str or Path
            The model's file.
        """
        keywords, fitted = storage.load(path)
        model = cls(**keywords)
        model.__dict__.update(fitted)
        return model

    def _combine(self, inputs: Inputs) -> Any:
        """`fit_transform`, without what only a model that is used again needs."""
        return self._apply(inputs, *self._fit(inputs, None, reusable=False))

    def _fit(self, inputs: Inputs, y: Any, reusable: bool) -> tuple[Stack, LazyVectors]:
        """Returns the cleaned sources, and the meta-vectors that were worked out on the way."""
        # 1. Line the sources up, side by side, and clean each of them.
        raw, matching = inputs.stack_to_fit(self.fold_case)
        options = {name: getattr(self, name) for name in ("epochs", "learning_rate", "ridge", "seed")}
        method = method_for(self.method, raw, self.fill, self.solver, **options)
        prepared = prepare(raw, method, self.dim, self.normalize_dimensions, self.all_but_the_top)

        # 2. Weigh them.
        if self.weights is None and method.weighs_by_labels and tuning.are_classes(y):
            weights = prepared.weights(tuning.weights_from_labels(prepared, inputs.in_row_order(y)))
        else:
            weights = prepared.weights(method.weights if self.weights is None else self.weights)
        prepared = prepared.for_weights(weights)
        stack, kept = prepared.stack, prepared.kept

        # 3. Learn the encoder: the method's map from a word's vectors in all the sets to its meta-vector.
        encoder, trained = prepared.learn(weights)
        if kept != stack.everyone:
            encoder = _ignoring_other_sets(encoder, stack, kept)

        # 4. Learn the fill, for the words that some sets lack. With fill="none", a model that is used again
        # still needs one, to stand in for a source that is absent.
        vectors = LazyVectors(stack.size, prepared.dim)
        fill: Any = None
        if method.fill == "neighbours":
            fill = neighbour_fill(stack, encoder, weights, method.unit, vectors)
        elif method.fill is not None and (method.fill != "none" or reusable or stack.words is None):
            fill = method.learn_fill(stack)

        if reusable:
            self.translator_ = Translator.of(stack)
        self.weights_ = dict(zip(stack.names, weights.tolist(), strict=True))
        self.widths_, self.dim_, self.shared_only_ = raw.widths, prepared.dim, method.fill == "none"
        self.matching_, self.columns_, self.cleaners_ = matching, inputs.columns, stack.cleaners
        self.encoder_, self.fill_, self.trained_ = encoder, fill, trained
        return stack, vectors

    def _apply(self, inputs: Inputs, stack: Stack, known: LazyVectors | None, as_frame: bool = False) -> Any:
        """The meta-vectors of a cleaned stack, as a set, frame or array like the inputs."""
        if self.shared_only_ and stack.words is not None:
            stack, known = stack.only_words(stack.known_to(tuple(map(stack.names.index, inputs.names)))), None
        result = known or LazyVectors(stack.size, self.dim_)
        result.compute(stack, slice(None), self._map_for, in_threads=isinstance(self.fill_, NeighbourFill))
        if self.trained_ is not None:
            self.trained_.put_into(result.vectors, stack)
        return inputs.like_the_input(result.vectors, stack.words, as_frame)

    def _map_for(self, members: Members) -> RowMap:
        """The map for words that just these sets know."""
        if self.fill_ is not None:
            return self.fill_.map_for(members, self.encoder_)
        return self.encoder_ if self.shared_only_ else self.encoder_.map_for(members)  # 1TON+ is its own fill

    @property
    def _n_features_out(self) -> int:  # for get_feature_names_out
        return self.dim_

    @property
    def _wants_frame(self) -> bool:
        """Whether `set_output` asks for a frame, which scikit-learn cannot make of a set."""
        own = getattr(self, "_sklearn_output_config", {})
        return own.get("transform", get_config()["transform_output"]) != "default"

    def _check_fitted(self) -> None:
        check_is_fitted(
            self, msg="This model is not fitted yet. Call fit(sources), or use MetaEmbedding.load(path)."
        )


def _ignoring_other_sets(encoder: LinearMap, stack: Stack, kept: Members) -> LinearMap:
    matrix = np.zeros((stack.width, encoder.matrix.shape[1]), dtype=np.float32)
    matrix[columns_of(stack.widths, kept)] = encoder.matrix
    return LinearMap(matrix, encoder.offset, encoder.unit)
