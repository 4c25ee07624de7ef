"""The layout of a saved ranker and of cached views. Released files use these keys, so they must not change.

A ranker's settings are `views` (names), `words`, `weighted`, `recipe` (MVWERanker's keywords), `seed`,
`tokenizer` and `document_ids`. Its arrays are `documents`, and those that the functions here name.
"""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..files.search import SearchTask, Tokenizer
from ..model_file import Arrays
from ..vocabulary import tokenize
from .dssm import Encoder
from .network import TwoSides

ENCODER_KEYS = ("encoder.trigrams", "encoder.idf", "encoder.first", "encoder.second", "encoder.centre")


def pack_encoder(encoder: Encoder | None) -> dict[str, np.ndarray]:
    return {} if encoder is None else dict(zip(ENCODER_KEYS, encoder, strict=True))


def unpack_encoder(arrays: Arrays) -> Encoder:
    return Encoder(*(arrays[key] for key in ENCODER_KEYS))


def pack_tables(tables: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Most words are missing from some view, so only the rows that are not zero are kept."""
    arrays: dict[str, np.ndarray] = {}
    for number, table in enumerate(tables.values()):
        rows = np.flatnonzero(table.any(axis=1))
        arrays |= {f"view{number}.rows": rows, f"view{number}.vectors": table[rows]}
    return arrays


def unpack_tables(arrays: Arrays, names: list[str], word_count: int) -> dict[str, np.ndarray]:
    tables = {}
    for number, name in enumerate(names):
        vectors = arrays[f"view{number}.vectors"]
        tables[name] = np.zeros((word_count, vectors.shape[1]), dtype=np.float32)
        tables[name][arrays[f"view{number}.rows"]] = vectors
    return tables


def keyed_weights(network: TwoSides) -> dict[str, torch.Tensor]:
    """The network's own tensors by their keys. A weight is (outputs, inputs)."""
    weights: dict[str, torch.Tensor] = {}
    for side, tower in {"query": network.query_tower, "document": network.document_tower}.items():
        if tower is None:
            continue
        branch = 0 if tower.direct is None else 1
        layers = {"0": tower.direct, f"{branch}.0": tower.hidden, f"{branch}.2": tower.output}
        for key, layer in layers.items():
            if layer is not None:
                prefix = f"network.{side}_tower.branches.{key}"
                weights |= {f"{prefix}.weight": layer.weight, f"{prefix}.bias": layer.bias}
    return weights


def describe_tokenizer(task: SearchTask) -> dict[str, Any] | None:
    """A user's tokenizer cannot be saved. Its name and what it makes of one query let `load` ask for it."""
    if task.tokenizer is tokenize:
        return None
    text = max(task.clicks["query"], key=len)
    name = getattr(task.tokenizer, "__qualname__", type(task.tokenizer).__name__)
    return {"name": name, "text": text, "words": list(task.tokenizer(text))}


def matching_tokenizer(
    path: str | PathLike[str], note: dict[str, Any] | None, given: Tokenizer | None
) -> Tokenizer:
    """The tokenizer for a saved ranker, from what `describe_tokenizer` noted and what the user gave."""
    file = Path(path).name
    if note is None:
        if given not in (None, tokenize):
            raise ValueError(f"{file} was trained with the package's own tokenize. Leave out tokenizer.")
        return tokenize
    if given is None or list(given(note["text"])) != note["words"]:
        raise ValueError(
            f"{file} was trained with the tokenizer {note['name']}, which turns {note['text']!r:.100} into "
            f"{note['words']!r:.150}. A file holds no code, so pass that one: MVWERanker.load(path, tokenizer=...)."
        )
    return given
