"""Rows of a word and its numbers: word2vec text, GloVe and fastText .vec."""

import os
import re
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, takewhile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .limits import MAX_LINE_BYTES, MAX_WIDTH

_NUMBER = re.compile(rb"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_BLANK = b" \t\r"  # only these separate: any other character may be in a word
_GAP = re.compile(rb"[ \t]+")
Block = list[tuple[int, bytes]]  # line numbers and lines, none blank


def trailing_numbers(line: bytes) -> int:
    """How many numbers end a line. Its first field is a word, whatever it looks like."""
    fields = _GAP.split(line.strip(_BLANK))[1:]
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields)))


def read_text(
    stream: IO[bytes],
    name: str,
    newline: bytes,
    first_line: int,
    count: int | None,
    width: int | None,
    limit: int | None,
) -> tuple[list[str], np.ndarray]:
    """`count` and `width` come from the header, or are None."""
    blocks = _blocks(stream, name, newline, first_line, limit)
    first = next(blocks, None)
    if first is None and count is None:
        raise ValueError(f"{name} is empty.")
    width = width or _usual_width(first or [], name)
    words: list[str] = []
    numbers = bytearray()  # grows in place, so nothing is reserved on a header's word
    last_line = first_line - 1
    workers = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(workers) as pool:
        waiting: deque[Future] = deque()
        seen = 0
        for block in chain([first] if first else [], blocks):
            if count is not None and seen + len(block) > count:
                raise ValueError(
                    f"{name}, line {block[count - seen][0]}: more rows than the {count:,} in the header."
                )
            seen, last_line = seen + len(block), block[-1][0]
            waiting.append(pool.submit(_parse, block, name, width))
            if len(waiting) > 2 * workers:
                _collect(waiting.popleft(), words, numbers)
        for future in waiting:
            _collect(future, words, numbers)
    if count is not None and len(words) < min(count, limit or count):
        raise ValueError(
            f"{name}, line {last_line}: the file ends after {len(words):,} of the {count:,} words that its header "
            "promises. Is the download complete?"
        )
    return words, np.frombuffer(numbers, dtype=np.float32).reshape(-1, width)


def _collect(parsed: Future, words: list[str], numbers: bytearray) -> None:
    more_words, more_numbers = parsed.result()
    words += more_words
    numbers += more_numbers.data


def _blocks(stream: IO[bytes], name: str, newline: bytes, number: int, limit: int | None) -> Iterator[Block]:
    unfinished, taken = b"", 0
    while limit is None or taken < limit:
        chunk = stream.read(MAX_LINE_BYTES)
        lines = chunk.split(newline)
        lines[0] = unfinished + lines[0]
        if len(lines[0]) > MAX_LINE_BYTES:
            raise ValueError(
                f"{name}, line {number}: longer than the limit of {MAX_LINE_BYTES:,} bytes. Is this a vector file?"
            )
        if chunk:
            unfinished = lines.pop()
        else:
            _check_last_number(lines[0], name, number)
        block = [(i, kept) for i, line in enumerate(lines, number) if (kept := line.strip(_BLANK + b"\n"))]
        if block := block[: None if limit is None else limit - taken]:
            yield block
        if not chunk:
            return
        number, taken = number + len(lines), taken + len(block)


def _check_last_number(unended_line: bytes, name: str, number: int) -> None:
    """A last line may lack its line end, but then its last number must have as many decimals as the others."""
    decimals = [len(field.partition(b".")[2]) for field in unended_line.split()[1:]]
    if len(decimals) > 4 and len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0] and decimals[0] > 3:
        raise ValueError(
            f"{name}, line {number}: the file stops inside its last number. Is the download complete?"
        )


def _usual_width(block: Block, name: str) -> int:
    number, line = block[0]
    if trailing_numbers(line) == 0:
        raise ValueError(
            f"{name}, line {number}: expected a word and its numbers, with spaces or tabs between them and a point "
            f"for decimals, found {line[:60].decode(errors='replace')!r}. Is this a vector file, with no title?"
        )
    width = Counter(filter(None, (trailing_numbers(line) for _, line in block[:9]))).most_common(1)[0][0]
    if width > MAX_WIDTH:
        raise ValueError(f"{name}, line {number}: {width:,} numbers in a row; the limit is {MAX_WIDTH:,}.")
    return width


def _parse(block: Block, name: str, width: int) -> tuple[list[str], np.ndarray]:
    rows = [line.partition(b" ") for _, line in block]
    words, numbers = [row[0] for row in rows], None
    if b"\t" not in b"".join(words):
        numbers = _numbers([row[2] for row in rows], width)
    if numbers is None:  # a tab, a word with a space in it, or a fault
        tidy = [_tidied(line, width, f"{name}, line {number}") for number, line in block]
        words, numbers = [word for word, _ in tidy], _numbers([rest for _, rest in tidy], width)
        assert numbers is not None
    if not (finite := np.isfinite(numbers)).all():
        row = int(finite.argmin()) // width
        raise ValueError(
            f"{name}, line {block[row][0]}: the vector of {words[row].decode(errors='replace')!r} holds NaN or "
            "infinity. Mend or remove the line."
        )
    return [word.decode(errors="replace") for word in words], numbers


def _numbers(rows: list[bytes], width: int) -> np.ndarray | None:
    """All the rows' numbers, or None unless each row is exactly `width` of them."""
    fields = pc.split_pattern(pa.array(rows, pa.binary()), " ")
    if (np.diff(fields.offsets.to_numpy()) != width).any():
        return None
    try:
        return fields.values.view(pa.string()).cast(pa.float32()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _tidied(line: bytes, width: int, place: str) -> tuple[bytes, bytes]:
    """A line's word, and its numbers with single spaces between them."""
    fields, found = _GAP.split(line), trailing_numbers(line)
    if found == width and sum(b"." in f and bool(_NUMBER.fullmatch(f)) for f in fields[1:-width]) > 1:
        raise ValueError(f"{place}: two rows seem to have run together. Is a line end missing?")
    # In "route 66 0.1 0.2" the whole number can only be part of the word. Other extra numbers are a fault.
    ends_in_integer = found > width and all(f.isdigit() for f in fields[-found:-width])
    if found == width or (ends_in_integer and not any(f.lstrip(b"-").isdigit() for f in fields[-width:])):
        word_end = list(_GAP.finditer(line))[-width].start()
        return line[:word_end], b" ".join(field.lstrip(b"+") for field in fields[-width:])
    word_text = fields[0][:40].decode(errors="replace")
    strays = [field for field in fields[-width:][len(fields) <= width :] if not _NUMBER.fullmatch(field)]
    problem = f"{strays[0][:20].decode(errors='replace')!r}, which is not a number" if strays else found
    raise ValueError(
        f'{place}: expected {width} numbers after "{word_text}", as in the header or the other rows, found {problem}. '
        + ("Is the download complete?" if found < width and not strays else "Mend or remove the line.")
    )
