"""Reading a table as people save it. Every cell stays text: `007` and `NA` are what was typed."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from toolkit.data.listing import workbook
from toolkit.errors import InputError

MOST_BYTES = 64_000_000
MOST_ROWS = 500_000
SUFFIXES = frozenset({".csv", ".tsv", ".tab", *workbook.SUFFIXES})
# A table may be saved under these too, and so may anything else.
PLAIN_SUFFIXES = frozenset({".txt", ""})

_SEPARATORS = ",;\t|"
_HEAD_ROWS = 50
_HEAD_CHARACTERS = 100_000
_PADDING = re.compile(r"^[\s\u200b\ufeff]+|[\s\u200b\ufeff]+$")


@lru_cache(maxsize=1024)
def column_key(header: str) -> str:
    """Return what is left of a header without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


@dataclass(frozen=True)
class Row:
    """One row. `row[header]` is its text in that column, or empty."""

    origin: str
    """The table and the row number that a spreadsheet shows."""
    cells: Mapping[str, str]
    overflows: bool
    """Whether it has more cells than the header."""

    def __getitem__(self, header: str) -> str:
        return self.cells.get(column_key(header), "")


@dataclass(frozen=True)
class Table:
    """A text table or one sheet of a workbook. Its rows are read when asked for."""

    path: Path
    name: str
    head: Sequence[Sequence[str]]
    """Its first records, among them any title and the header."""
    header_index: int
    records: Callable[[], Iterator[Sequence[str]]]
    separator: str | None = None

    @property
    def headers(self) -> list[str]:
        return [_trim(cell) for cell in self.head[self.header_index] if column_key(cell)]

    def has(self, *headers: str) -> bool:
        return set(map(column_key, headers)) <= set(map(column_key, self.headers))

    def rows(self) -> Iterator[Row]:
        """Yield the rows under the header, except empty ones and repeats of the header."""
        keys = [column_key(cell) for cell in self.head[self.header_index]]
        start = self.header_index + 1
        for index, record in enumerate(islice(self.records(), start, None)):
            texts = [_trim(cell) for cell in record]
            cells = {key: text for key, text in zip(keys, texts, strict=False) if key and text}
            overflows = any(texts[len(keys) :])
            if overflows or any(column_key(text) != key for key, text in cells.items()):
                yield Row(f"{self.name} row {start + index + 1}", cells, overflows)


def open_tables(path: Path, is_header: Callable[[str], bool]) -> list[Table]:
    """Return the table in a text file, or those on a workbook's sheets.

    The header row and the separator are those that show the most cells that `is_header` knows.
    """
    if path.suffix.lower() in workbook.SUFFIXES:
        sheets = workbook.read_sheets(path, MOST_BYTES, MOST_ROWS)
        return [
            Table(
                path,
                f"{path} sheet {title!r}",
                head,
                _best_header(head, is_header)[1],
                rows.__iter__,
            )
            for title, rows in sheets.items()
            if (head := rows[:_HEAD_ROWS])
        ]
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            lines = file.read(_HEAD_CHARACTERS).splitlines(keepends=True)
        except UnicodeDecodeError as error:
            raise _not_utf8(path) from error
    if not lines:
        return []
    heads = {
        mark: list(islice(csv.reader(lines, delimiter=mark, skipinitialspace=True), _HEAD_ROWS))
        for mark in _SEPARATORS
    }
    best = {mark: _best_header(head, is_header) for mark, head in heads.items()}
    mark = max(best, key=lambda mark: best[mark][0])
    return [Table(path, str(path), heads[mark], best[mark][1], partial(_records, path, mark), mark)]


def _best_header(
    head: Sequence[Sequence[str]], is_header: Callable[[str], bool]
) -> tuple[tuple[int, int], int]:
    """Return the score and the index of the first record that looks most like a header."""
    scores = [(sum(map(is_header, cells)), sum(map(bool, cells))) for cells in head]
    return max(scores), scores.index(max(scores))


def _records(path: Path, separator: str) -> Iterator[Sequence[str]]:
    too_large = InputError(
        f"{path} is past the limit for a table of {MOST_BYTES // 10**6} MB and {MOST_ROWS:,} rows. "
        "Keep only the rows and columns that you need."
    )
    if path.stat().st_size > MOST_BYTES:
        raise too_large
    with path.open(encoding="utf-8-sig", newline="") as file:
        count = 0
        try:
            if sum(1 for line in file if line.strip(_SEPARATORS + " \r\n")) > MOST_ROWS:
                raise too_large
            file.seek(0)
            for record in csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True):
                count += 1
                yield record
        except UnicodeDecodeError as error:
            raise _not_utf8(path) from error
        except csv.Error as error:
            raise InputError(
                f"{path} row {count + 1} can't be read ({error}). Look for a stray quotation mark."
            ) from error


def _not_utf8(path: Path) -> InputError:
    return InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as an Excel workbook.')


def _trim(cell: str) -> str:
    return _PADDING.sub("", cell)
