"""Writing a set in word2vec's text or binary format."""

import gzip
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from gensim.models import KeyedVectors

from ..progress_bar import progress
from .limits import MAX_WIDTH, MAX_WORD_BYTES
from .vocabulary import check_finite, named_sets

ROWS_AT_ONCE = 2048
_UNWRITABLE = re.compile("[ \t\r\n\0\ud800-\udfff]")


def save_vectors(vectors: KeyedVectors, path: str | PathLike[str], *, binary: bool | None = None) -> None:
    """Write word2vec binary if the name ends in .bin or .bin.gz, else text; gzipped if it ends in .gz.

    Both keep every float32 exactly. A file already at `path` is only replaced once the new one is whole.
    """
    path = Path(path).expanduser().resolve()
    name = path.name.lower()
    if name.endswith((".zip", ".bz2", ".xz")):
        raise ValueError(f"{path.name}: only gzip compression is written. End the name in .bin, .txt or .gz.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist. Create it first.")
    _check(named_sets({"vectors": vectors})["vectors"])
    binary = name.removesuffix(".gz").endswith(".bin") if binary is None else binary
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            with (
                gzip.open(file, "wb", compresslevel=4)
                if name.endswith(".gz")
                else nullcontext(file) as stream
            ):
                stream.writelines(_pieces(vectors, binary))
            file.flush()
            os.fsync(file.fileno())
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)


def _check(vectors: KeyedVectors) -> None:
    check_finite("vectors", vectors)
    if not 0 < vectors.vector_size <= MAX_WIDTH:
        raise ValueError(f"The set is {vectors.vector_size:,} wide; files are limited to {MAX_WIDTH:,}.")
    for word in vectors.index_to_key:
        if (
            not isinstance(word, str)
            or not word
            or _UNWRITABLE.search(word)
            or len(word.encode()) >= MAX_WORD_BYTES
        ):
            raise ValueError(
                f"The word2vec formats cannot hold the word {word!r:.80}: a word is text of under 64 KB with no space, "
                "tab, line break or NUL. Rename it (spaces usually become _), or drop it with restrict()."
            )


def _pieces(vectors: KeyedVectors, binary: bool) -> Iterator[bytes]:
    yield f"{len(vectors)} {vectors.vector_size}\n".encode()
    for start in progress(range(0, len(vectors), ROWS_AT_ONCE), "Saving"):
        words = vectors.index_to_key[start : start + ROWS_AT_ONCE]
        rows = np.ascontiguousarray(vectors.vectors[start : start + len(words)], dtype="<f4")
        if binary:
            bodies = [row.tobytes() for row in rows]
        else:
            numbers = pa.array(rows.ravel()).cast(pa.string())  # the shortest digits that read back the same
            lists = pa.ListArray.from_arrays(
                np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32), numbers
            )
            bodies = pc.binary_join(lists, " ").cast(pa.binary()).to_pylist()
        yield b"".join(b"%s %s\n" % (word.encode(), body) for word, body in zip(words, bodies, strict=True))
