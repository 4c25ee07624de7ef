"""The click view: CBOW in which a query's words predict the clicked document's frozen vector."""

import numpy as np
import torch
from gensim.models import KeyedVectors
from torch.nn import functional

from ..datasets.search import SearchTask
from ..progress_bar import progress
from ..vectors.vocabulary import make_vectors, unit_rows
from .examples import Examples, document_table
from .losses import neg_loss

BATCH = 1024
NEGATIVES = 256
SCALE, OFFSET = 15.0, 8.0
LEARNING_RATE = 0.01


def train_click_view(
    task: SearchTask, documents: KeyedVectors, *, steps: int = 800, seed: int = 0
) -> KeyedVectors:
    """A vector for each word of the documents and training queries, in the space of `documents`."""
    examples = Examples(task, seed)
    targets = document_table(task, documents)
    # Most words are too rare to get far from a random start, so each starts at the mean of its documents.
    from_clicks = examples.queries[examples.click_query].T @ targets[examples.click_document]
    start = (
        examples.documents.T @ targets + from_clicks * (examples.queries.shape[0] / len(task.clicks)) ** 0.5
    )
    table = torch.from_numpy(unit_rows(start) * examples.idf[:, None] / 8)  # rare words start near length 1
    frozen, history = torch.from_numpy(targets), torch.zeros(len(table))
    for _ in progress(range(steps), "Click view"):
        queries, clicked = examples.batch(BATCH, span_share=0.8)
        words, places = (torch.from_numpy(part) for part in np.unique(queries.indices, return_inverse=True))
        rows = table[words].requires_grad_()
        context = functional.normalize(
            functional.embedding_bag(places, rows, torch.from_numpy(queries.indptr[:-1]).long())
        )
        noise = frozen[examples.rng.integers(len(frozen), size=NEGATIVES)]
        neg_loss(
            SCALE * (context * frozen[clicked]).sum(dim=1) - OFFSET, SCALE * context @ noise.T - OFFSET
        ).backward()
        assert rows.grad is not None
        # AdaGrad with one step size per word, on just the batch's rows: the whole table is 30 times larger.
        history[words] += rows.grad.square().mean(dim=1)
        table[words] = rows.detach() - LEARNING_RATE * rows.grad / (history[words, None].sqrt() + 1e-12)
    return make_vectors(examples.words, table.numpy())
