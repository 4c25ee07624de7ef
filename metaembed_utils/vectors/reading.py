"""Opening a vector file: undoing its compression, and telling its format from its content."""

import codecs
import gzip
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import IO, cast

import numpy as np
from gensim.models import KeyedVectors

from .binary_format import read_binary
from .limits import MAX_LINE_BYTES, MAX_WIDTH
from .text_format import read_text, trailing_numbers
from .vocabulary import make_vectors

_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(\r\n|\n|\r|\Z)")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
_MAX_GZIP_RATIO = 1032
_OTHER_FORMATS = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "is a pickle, which can run code and so is never opened here. If you trust it, use gensim's KeyedVectors.load"
    ),
    (b"\xba\x16\x4f\x2f",): "is a fastText model. Use its .vec file, or gensim's load_facebook_vectors",
    (b"\x93NUMPY",): "is a numpy array and has no words. Use make_vectors(words, numpy.load(path))",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "is UTF-16 text. Save it again as UTF-8",
    (b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf"): "is compressed in a way other than gzip or zip. Unpack it first",
}


def load_vectors(
    path: str | PathLike[str], *, limit: int | None = None, member: str | None = None
) -> KeyedVectors:
    """Read word2vec text or binary, GloVe or fastText .vec; plain, gzipped or in a zip.

    `limit` reads only the first words, and `member` names the file in a zip of several. A repeated word keeps
    its first vector and bytes that are not UTF-8 become U+FFFD, each with a warning. A broken file is refused.
    """
    if limit is not None and (not isinstance(limit, Integral) or limit < 1):
        raise ValueError(f"limit is {limit!r}. Give a positive whole number, or leave it out.")
    path = Path(path).expanduser()
    try:
        with _opened(path, member) as (stream, name, most_bytes):
            words, vectors = _read(stream, name, most_bytes, limit)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path.name} is damaged or cut short ({error}). Is the download complete?"
        ) from None
    if mangled := [word for word in words if "\ufffd" in word]:
        warnings.warn(
            f"{name}: {len(mangled)} words, such as {mangled[0]!r}, hold bytes that are not UTF-8.",
            stacklevel=2,
        )
    if len(set(words)) < len(words):
        first = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
        repeats = [word for row, word in enumerate(words) if first[word] != row]
        warnings.warn(
            f"{name}: {len(repeats)} rows repeat a word, such as {repeats[0]!r}. The first vector is kept.",
            stacklevel=2,
        )
        words, vectors = list(dict.fromkeys(words)), vectors[sorted(first.values())]
    return make_vectors(words, vectors)


@contextmanager
def _opened(path: Path, member: str | None) -> Iterator[tuple[IO[bytes], str, int]]:
    """The plain bytes, a name for messages, and the most bytes there can be."""
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(path.open("rb"))
        name, size = path.name, path.stat().st_size
        if _peek(stream, 4) in (b"PK\x03\x04", b"PK\x05\x06"):
            archive = stack.enter_context(zipfile.ZipFile(stream))
            chosen = _choose_member(archive, name, member)
            try:
                stream = stack.enter_context(archive.open(chosen))
            except RuntimeError as error:
                raise ValueError(f"{name} cannot be opened ({error}). Unpack it first.") from None
            name, size = f"{name}/{chosen.filename}", chosen.file_size
        elif member is not None:
            raise ValueError(f"{name} is not a zip file, so it has no members. Leave member out.")
        if _peek(stream, 2) == b"\x1f\x8b":
            stream, size = cast(IO[bytes], stack.enter_context(gzip.open(stream))), size * _MAX_GZIP_RATIO
        yield stream, name, size


def _peek(stream: IO[bytes], count: int) -> bytes:
    head = stream.read(count)
    stream.seek(0)
    return head


def _choose_member(archive: zipfile.ZipFile, name: str, member: str | None) -> zipfile.ZipInfo:
    files = [
        f
        for f in archive.infolist()
        if not f.is_dir() and not re.search(r"(^|/)(__MACOSX/|\.DS_Store)", f.filename)
    ]
    matches = [f for f in files if member in (None, f.filename)] or [
        f for f in files if f.filename.endswith(f"/{member}")
    ]
    if len(matches) != 1:
        raise ValueError(
            f"{name} holds {', '.join(f.filename for f in files) or 'no files'}. Name one with member=."
        )
    return matches[0]


def _read(stream: IO[bytes], name: str, most_bytes: int, limit: int | None) -> tuple[list[str], np.ndarray]:
    head = _peek(stream, MAX_LINE_BYTES)
    for signatures, advice in _OTHER_FORMATS.items():
        if head.startswith(signatures):
            raise ValueError(f"{name} {advice}.")
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    # A carriage return ends a line only in a file with no line feeds; elsewhere it may be part of a word.
    newline = b"\r" if b"\r" in head and b"\n" not in head.rstrip(b"\r\n") else b"\n"
    header = _HEADER.match(head, start)
    if header is None:
        stream.seek(start)
        return read_text(stream, name, newline, first_line=1, count=None, width=None, limit=limit)

    count, width, body = int(header[1]), int(header[2]), head[header.end() :]
    if not 0 < width <= MAX_WIDTH:
        raise ValueError(
            f"{name}, line 1: the header gives a width of {width:,}; the limits are 1 and {MAX_WIDTH:,}."
        )
    if min(count, limit or count) * 2 * width > most_bytes:
        raise ValueError(
            f"{name}, line 1: the header promises {count:,} words of width {width}, more than the file can hold. "
            "Is the download complete?"
        )
    stream.seek(header.end())
    if _is_binary(body, width, newline):
        return read_binary(stream, name, count, width, limit)
    return read_text(stream, name, newline, header[0].count(newline) + 1, count, width, limit)


def _is_binary(body: bytes, width: int, newline: bytes) -> bool:
    """Text has numbers after its words. Failing that, it is binary unless it looks like text with a fault."""
    lines = [line for line in body.split(newline, 3)[:3] if line.strip()]
    if not lines or any(trailing_numbers(line) >= max(width, 2) for line in lines):
        return False
    if all(trailing_numbers(line) for line in lines):
        return False
    after_words = b"".join(line.strip(b" \t\r").partition(b" ")[2] for line in lines)
    return bool(_NOT_TEXT.search(after_words.decode(errors="replace"))) or (
        not any(map(trailing_numbers, lines)) and width < 3
    )
