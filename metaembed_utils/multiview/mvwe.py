"""MVWE for search: the two-side network, trained on clicks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from gensim.models import KeyedVectors
from scipy.sparse import eye_array
from torch.nn import functional

from ..datasets.search import SearchTask
from ..progress_bar import progress
from ..vectors.vocabulary import make_vectors
from .examples import Examples, document_table
from .inputs import ViewInputs
from .losses import neg_loss, softmax_loss
from .network import Tower
from .recipes import RECIPES

OTHER_VIEWS_START, DSSM_START = 0.35, 0.5  # beside the click view's 1
_OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "sgd": torch.optim.SGD,
    "adam": partial(torch.optim.Adam, fused=True),
}


class MVWERanker:
    """Call a fitted ranker with a list of queries to get their (queries, documents) cosines.

    `recipe` is "paper", "mended" (the paper's network, trained so that it works on little data) or "ours".
    Keywords change single settings; docs/api.md lists them. A query with no known word scores 0 everywhere.
    """

    def __init__(self, recipe: str = "ours", *, seed: int = 0, **changes: Any) -> None:
        if recipe not in RECIPES:
            raise ValueError(f"Unknown recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
        self._recipe, self._seed = replace(RECIPES[recipe], **changes), seed
        self._document_vectors: torch.Tensor | None = None

    def fit(self, task: SearchTask, views: Mapping[str, KeyedVectors], documents: KeyedVectors) -> Self:
        """Train the towers on the task's clicks. `views` and `documents` are frozen."""
        recipe, examples = self._recipe, Examples(task, self._seed + 1)  # not the batches that the views saw
        self._inputs = ViewInputs(views, examples, recipe.weighted)
        fixed = document_table(task, documents, views["click"])
        parts = self._inputs.of_counts(examples.documents) if recipe.document_side == "tower" else []
        document_inputs = torch.from_numpy(np.hstack([fixed, *parts]))
        self._query_tower, document_tower = self._towers(fixed.shape[1])

        parameters = [*self._query_tower.parameters(), *document_tower.parameters()]
        optimiser = _OPTIMISERS[recipe.optimiser](parameters, recipe.learning_rate)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 1e-4, recipe.steps)  # as in word2vec
        for _ in progress(range(recipe.steps), "MVWE"):
            counts, clicked = examples.batch(recipe.batch, recipe.span_share)
            z = self._inputs.of_counts(counts)
            if len(z) > 1:  # the click view has seen these pairs and looks better on them than it is
                z[0][examples.rng.random(recipe.batch) < recipe.click_dropout] = 0
            y1 = self._unified(z)
            if recipe.loss == "neg":
                rows = np.r_[clicked, examples.rng.integers(len(fixed), size=recipe.negatives)]
                y2 = functional.normalize(document_tower(document_inputs[rows]))
                right, wrong = (y1 * y2[: len(y1)]).sum(dim=1), y1 @ y2[len(y1) :].T
                loss = neg_loss(recipe.scale * right - recipe.offset, recipe.scale * wrong - recipe.offset)
            else:
                rows, answers = np.unique(clicked, return_inverse=True)
                y2 = functional.normalize(document_tower(document_inputs[rows]))
                loss = softmax_loss(y1, y2, answers, recipe.scale)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            self._document_vectors = functional.normalize(document_tower(document_inputs))
        return self

    def _towers(self, dim: int) -> tuple[torch.nn.Module, torch.nn.Module]:
        recipe, generator = self._recipe, torch.Generator().manual_seed(self._seed)
        width = sum(table.shape[1] for table in self._inputs.tables)
        outputs = width if recipe.start == "concat" and recipe.query_side == recipe.document_side else dim
        from_views = torch.eye(width, outputs) * torch.where(
            torch.arange(outputs) < dim, 1, OTHER_VIEWS_START
        )
        from_document = torch.vstack([DSSM_START * torch.eye(dim, outputs), from_views])

        def side(kind: str, start: torch.Tensor) -> torch.nn.Module:
            if kind == "fixed":
                return torch.nn.Identity()
            given = start if recipe.start == "concat" else None
            return Tower(
                len(start), outputs, generator, hidden=recipe.hidden, squash=recipe.squash, start=given
            )

        return side(recipe.query_side, from_views), side(recipe.document_side, from_document)

    def _unified(self, z: list[np.ndarray]) -> torch.Tensor:
        rows = torch.from_numpy(z[0] if self._recipe.query_side == "fixed" else np.hstack(z))
        return functional.normalize(self._query_tower(rows)) * rows.any(dim=1, keepdim=True)

    def _fitted(self) -> torch.Tensor:
        if self._document_vectors is None:
            raise ValueError("The ranker is not trained yet. Call fit(task, views, documents) first.")
        return self._document_vectors

    @torch.no_grad()
    def __call__(self, queries: Sequence[str]) -> np.ndarray:
        documents = self._fitted()
        return (self._unified(self._inputs.of_texts(queries)) @ documents.T).numpy()

    @torch.no_grad()
    def word_vectors(self) -> KeyedVectors:
        """The unified embedding: each word as a one-word query, at unit length."""
        self._fitted()
        each = eye_array(len(self._inputs.words), dtype=np.float32, format="csr")
        return make_vectors(self._inputs.words, self._unified(self._inputs.of_counts(each)).numpy())
