"""DSSM (Huang et al. 2013): document vectors from letter trigrams, trained on clicks."""

from typing import Any

import numpy as np
import torch
from gensim.models import KeyedVectors
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from torch.nn import functional

from ..datasets.search import SearchTask
from ..progress_bar import progress
from ..vectors.vocabulary import make_vectors, unit_rows
from .examples import Examples
from .losses import softmax_loss

MAX_TRIGRAMS = 8000
BATCH = 512
SCALE = 10.0


def letter_trigrams(word: str) -> list[str]:
    """ "cat" → ["#ca", "cat", "at#"]"""
    marked = f"#{word}#"
    return [marked[i : i + 3] for i in range(len(word))]


def _sparse_product(rows: csr_array, weight: torch.Tensor) -> torch.Tensor:
    indices, offsets, values = (
        torch.from_numpy(part) for part in (rows.indices, rows.indptr[:-1], rows.data)
    )
    return functional.embedding_bag(indices, weight, offsets, mode="sum", per_sample_weights=values.float())


class _SparseLayer(torch.autograd.Function):
    """rows @ weight. torch's own backward pass for this is several times slower on a CPU."""

    @staticmethod
    def forward(context: Any, rows: csr_array, weight: torch.Tensor) -> torch.Tensor:
        context.rows = rows
        return _sparse_product(rows, weight.detach())

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, _sparse_product(context.rows.T.tocsr(), gradient.contiguous())


def train_dssm(task: SearchTask, *, dim: int = 192, steps: int = 300, seed: int = 0) -> KeyedVectors:
    """One vector per document id, centred and of unit length.

    Queries and documents share one network: tf-idf trigrams, two tanh layers. The loss is a softmax over
    scaled cosines, with the batch's other documents as the wrong answers.
    """
    examples = Examples(task, seed)
    trigrams = CountVectorizer(analyzer=letter_trigrams, max_features=MAX_TRIGRAMS, dtype=np.float32)
    of_word = trigrams.fit_transform(examples.words)
    tfidf = TfidfTransformer(sublinear_tf=True).fit(examples.documents @ of_word)
    documents = csr_array(tfidf.transform(examples.documents @ of_word))

    generator = torch.Generator().manual_seed(seed)
    first = (0.1 * torch.randn(of_word.shape[1], 300, generator=generator)).requires_grad_()
    second = torch.nn.init.orthogonal_(torch.empty(300, dim), generator=generator).requires_grad_()

    def embed(rows: csr_array) -> torch.Tensor:
        return functional.normalize(torch.tanh(torch.tanh(_SparseLayer.apply(rows, first)) @ second))

    optimiser = torch.optim.Adam(
        [{"params": [first], "lr": 1e-2}, {"params": [second], "lr": 1e-3}], fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    for _ in progress(range(steps), "DSSM"):
        queries, clicked = examples.batch(BATCH, span_share=0.75)
        distinct, answers = np.unique(clicked, return_inverse=True)
        asked = embed(csr_array(tfidf.transform(queries @ of_word)))
        optimiser.zero_grad()
        softmax_loss(asked, embed(documents[distinct]), answers, SCALE).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        vectors = embed(documents).numpy()
    return make_vectors(list(task.documents.index), unit_rows(vectors - vectors.mean(axis=0)))
