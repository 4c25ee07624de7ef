"""Rebuild the bundled data of lessons 10, 11 and 13. README.md beside this file says how to run it."""

import json
import re
from pathlib import Path

import numpy as np

from metaembed_utils.datasets.bundled import load_sources
from metaembed_utils.datasets.tasks import load_wikipedia_search, smaller_task
from metaembed_utils.language_models.encoders import encode_texts
from metaembed_utils.language_models.token_tables import read_input_table, read_tokenizer

DATA = Path(__file__).parent
T5 = "google-t5/t5-small"
LESSON_05_DOCUMENTS = 2500
LOWER_CASE_PIECE = re.compile(r"▁?[a-z'-]*")


def quantised(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 codes, and the scale of each row."""
    scales = np.abs(table).max(axis=1) / 127
    return np.round(table / scales[:, None]).astype(np.int8), scales


def build_t5_pieces() -> None:
    vocabulary = json.loads(read_tokenizer(T5).to_str())["model"]["vocab"]  # (piece, log-probability)
    tokens = {piece: i for i, (piece, _) in enumerate(vocabulary) if LOWER_CASE_PIECE.fullmatch(piece)}
    stored_already = {f"▁{word}" for word in load_sources()["t5"].index_to_key}
    others = [piece for piece in tokens if piece not in stored_already]
    codes, scales = quantised(read_input_table(T5)[[tokens[piece] for piece in others]])
    np.savez_compressed(
        DATA / "vectors/t5_pieces.npz",
        pieces=np.array(list(tokens)),
        log_p=np.array([vocabulary[token][1] for token in tokens.values()]),
        words=np.array(others),
        codes=codes,
        scales=scales,
    )


def build_search_vectors(encoder: str) -> None:
    """Encode every dev and test query, their own articles, and the articles that lesson 05 searches."""
    task = load_wikipedia_search()
    in_lesson = task.documents.index.isin(smaller_task(task, LESSON_05_DOCUMENTS).documents.index)
    rows = np.union1d(task.grades.argmax(axis=1), np.flatnonzero(in_lesson))
    vectors = {"documents": encode_texts(task.documents.iloc[rows], encoder, role="document", cache=True)}
    for split in ("dev", "test"):
        vectors[split] = encode_texts(task.split(split)[0]["text"], encoder, cache=True)
    codes = {part: quantised(table)[0] for part, table in vectors.items()}  # the length is always 1
    (DATA / "sentences").mkdir(exist_ok=True)
    np.savez_compressed(DATA / f"sentences/wikipedia-{encoder}.npz", allow_pickle=False, rows=rows, **codes)


if __name__ == "__main__":
    build_t5_pieces()
    build_search_vectors("minilm")
    build_search_vectors("e5")
