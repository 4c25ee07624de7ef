"""Reading small tables as people save them: any usual separator, with or without a title or a header."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

SEPARATORS = ("\t", ";", ",", "|", " ")
MAX_TITLE_ROWS = 20
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
Row = tuple[int, list[str]]  # line number, cells


@dataclass(frozen=True)
class Layout:
    """The columns of a kind of table, in order, each with a pattern for what a header may call it."""

    columns: Mapping[str, str]
    ends_in_number: bool = False
    has_sections: bool = False  # lines such as ": family" name the rows below them
    separators: tuple[str, ...] = SEPARATORS


@dataclass
class _Reading:
    """What one separator makes of a file."""

    records: dict[int, list[str]] = field(default_factory=dict)
    skipped: list[Row] = field(default_factory=list)
    faults: list[Row] = field(default_factory=list)
    has_header: bool = False


def read_text(path: str | PathLike[str]) -> str:
    try:
        return Path(path).expanduser().read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{Path(path).name} is not UTF-8 text ({error.reason}). Save it again as UTF-8."
        ) from None


def read_table(path: str | PathLike[str], layout: Layout) -> pd.DataFrame:
    """The table, indexed by line. A row that does not fit is an error; a skipped title is a warning."""
    name = Path(path).name
    text = read_text(path)
    readings = [_read(_split(text, separator), layout, separator) for separator in layout.separators]
    best = max(readings, key=lambda reading: (reading.has_header, len(reading.records)))
    if best.faults or not best.records:
        bad = best.faults or best.skipped
        if not bad:
            raise ValueError(f"{name} has no rows of data. Expected rows of {', '.join(layout.columns)}.")
        number = " (a number)" if layout.ends_in_number else ""
        raise ValueError(
            f"{name}, line {bad[0][0]}: expected {', '.join(layout.columns)}{number}, found {bad[0][1]!r:.120}. "
            "Mend or remove the row. If the file has other columns too, name these in a header row."
        )
    for line, cells in best.skipped:
        warnings.warn(f"{name}, line {line}: skipped {cells!r:.120} as a title or header.", stacklevel=3)
    columns = [*layout.columns, "section"] if layout.has_sections else list(layout.columns)
    table = pd.DataFrame(list(best.records.values()), index=list(best.records), columns=columns)
    if layout.ends_in_number:
        table[columns[-1]] = _numbers(table[columns[-1]], name)
    return table


def _numbers(cells: pd.Series, name: str) -> pd.Series:
    commas = cells[cells.str.contains(",")]
    if len(commas) and cells.str.contains(".", regex=False).any():
        raise ValueError(
            f"{name}, line {commas.index[0]}: {commas.iloc[0]!r} has a comma, but other numbers have a point. "
            "Use one decimal mark and no thousands separator."
        )
    return cells.str.replace(",", ".").astype(float)


def _split(text: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    if separator in "\t ":
        # No quoting is assumed here, so that a lone " can be a word. Spreadsheets' own quotes are undone.
        for number, line in enumerate(text.split("\n"), 1):
            cells = line.split("\t") if separator == "\t" else re.split("[ \t]+", line.strip(" \t"))
            quoted = [re.fullmatch(r'"((?:[^"]|"")+)"', cell.strip(" ")) for cell in cells]
            rows.append(
                (number, [q[1].replace('""', '"') if q else c for q, c in zip(quoted, cells, strict=True)])
            )
    else:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                rows.append((reader.line_num, cells))
        except csv.Error:
            rows.append((reader.line_num, ["a quotation mark that is never closed"]))
    rows = [(number, [cell.strip() for cell in cells]) for number, cells in rows]
    rows = [(number, cells) for number, cells in rows if any(cells)]
    used = {i for _, cells in rows for i, cell in enumerate(cells) if cell}
    for _, cells in rows:
        while not cells[-1]:
            cells.pop()
    return [(number, [cell for i, cell in enumerate(cells) if i in used]) for number, cells in rows]


def _named_columns(cells: list[str], layout: Layout) -> list[int] | None:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    found = [
        [i for i, name in enumerate(names) if re.fullmatch(pattern, name)]
        for pattern in layout.columns.values()
    ]
    places = [matches[0] for matches in found if len(matches) == 1]
    return places if len(set(places)) == len(layout.columns) else None


def _unnamed_columns(rows: list[Row], layout: Layout, separator: str) -> tuple[list[int], int]:
    """The wanted columns of a table without a header, and the width of its rows."""
    count = len(layout.columns)
    if rows and layout.ends_in_number and separator != " ":
        width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
        example = next(cells for _, cells in reversed(rows) if len(cells) == width)
        numeric = [i for i in range(count - 1, width) if NUMBER.fullmatch(example[i])]
        if len(numeric) == 1:
            return [*range(count - 1), *numeric], width
    return list(range(count)), count


def _read(rows: list[Row], layout: Layout, separator: str) -> _Reading:
    reading = _Reading()
    for i, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
        if places := _named_columns(cells, layout):
            reading.has_header, width, above, rows = True, len(cells), rows[:i], rows[i + 1 :]
            reading.skipped = [row for row in above if len(row[1]) == width and separator != " "]
            break
    else:
        places, width = _unnamed_columns(rows, layout, separator)

    def fits(cells: list[str]) -> bool:
        shortest = max(places) + 1 if reading.has_header and separator != " " else width
        complete = shortest <= len(cells) <= width and all(cells[i] for i in places)
        return complete and (not layout.ends_in_number or bool(NUMBER.fullmatch(cells[places[-1]])))

    def is_section(cells: list[str]) -> bool:
        return layout.has_sections and cells[0].startswith(":") and not fits(cells)

    section = ""
    # Above the first section, a line of four words is more likely a title than a question.
    first_section = next((i for i, (_, cells) in enumerate(rows[:2]) if is_section(cells)), 0)
    if separator == " " and not reading.has_header:
        reading.skipped, rows = rows[:first_section], rows[first_section:]
    for line, cells in rows:
        if is_section(cells):
            section = " ".join(cells)[1:].strip()
        elif fits(cells):
            reading.records[line] = [cells[i] for i in places] + [section] * layout.has_sections
        elif cells[0].startswith("#") and not reading.records:
            continue
        elif reading.records or reading.has_header or section or len(reading.skipped) == MAX_TITLE_ROWS:
            reading.faults.append((line, cells))
        else:
            reading.skipped.append((line, cells))
    return reading
