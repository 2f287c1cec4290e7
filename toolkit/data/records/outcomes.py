"""Joining a table of outcomes, such as biopsy results, to the lesions that were screened."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from toolkit.data.dataset import Columns, Role
from toolkit.data.listing.columns import candidates, is_header
from toolkit.data.listing.folder import name_key
from toolkit.data.listing.table import Row, RowError, Table, column_key, open_tables
from toolkit.data.listing.values import clean_id
from toolkit.data.records.codes import read_code
from toolkit.data.records.lesions import LesionRecord
from toolkit.errors import InputError, bullets
from toolkit.labels import fold, is_no_diagnosis, recognise
from toolkit.text import printable

_OUTCOME = re.compile("(final)?outcome|result")
_CODE = re.compile("(case|referral)?code")
_CLINIC = re.compile("clinic(name|id)?")


@dataclass(frozen=True)
class Diagnosis:
    """The outcome of one lesion."""

    text: str
    """As it was typed."""
    origin: str
    """The row that gave it."""


@dataclass(frozen=True)
class Diagnoses:
    by_lesion: dict[str, Diagnosis]
    """By the lesion's id."""
    notes: tuple[str, ...]


def join_outcomes(paths: Sequence[Path], lesions: Sequence[LesionRecord]) -> Diagnoses:
    """Return the outcomes of `lesions` in the tables at `paths`.

    A row names its lesion by its code, or else by its lesion, image, patient and clinic.
    """
    index = _Index(lesions)
    joined: dict[str, Diagnosis] = {}
    notes, problems, strangers = [], [], []
    for table, rows, headers in (found for path in paths for found in _tables(path)):
        if rows := [row for row in rows if not is_no_diagnosis(row[headers["outcome"]])]:
            taken = "; ".join(f"{role} = {header}" for role, header in headers.items())
            notes.append(f"Columns of {table.name}: {taken}.")
        for row in rows:
            outcome = Diagnosis(row[headers["outcome"]], row.origin)
            try:
                if row.overflows:
                    raise RowError("it has more cells than the header")
                if lesion := index.find({role: row[header] for role, header in headers.items()}):
                    _require_same(joined.setdefault(lesion.id, outcome), outcome)
                else:
                    strangers.append(row.origin)
            except RowError as error:
                problems.append(printable(f"{row.origin}: {error}."))
    if problems:
        raise InputError(f"The outcomes have problems:\n{bullets(problems)}\nMend these rows.")
    if strangers:
        notes.append(
            f"{len(strangers)} outcome(s) are of no lesion here, and are left out: "
            f"{', '.join(strangers[:3])}{', ...' if strangers[3:] else ''}."
        )
    return Diagnoses(joined, tuple(map(printable, notes)))


def _require_same(first: Diagnosis, second: Diagnosis) -> None:
    meanings = {recognise(x.text) or fold(x.text) for x in (first, second)}
    if len(meanings) > 1:
        raise RowError(
            f"the outcome is {second.text!r}, but {first.origin} has {first.text!r} "
            "for the same lesion"
        )


def _tables(path: Path) -> Iterator[tuple[Table, list[Row], dict[str, str]]]:
    """Yield each table of outcomes at `path`, with its rows and the header for each role."""
    if not path.is_file():
        raise InputError(f"{path} is no file. Name a table of outcomes.")
    tables, found = open_tables(path, _is_header), False
    for table in tables:
        rows = list(table.rows())
        outcome, names = _outcome_header(table, rows), _naming_headers(table, rows)
        if outcome and names.keys() - {"clinic"}:
            found = True
            yield table, rows, {"outcome": outcome, **names}
    if not found:
        seen = ", ".join(header for table in tables for header in table.headers[:30])
        raise InputError(
            f"{path} needs a column `outcome`, and a column `code` or `lesion`. "
            f"Its columns are: {seen or 'none'}."
        )


def _is_header(text: str) -> bool:
    key = column_key(text)
    return is_header(text, Columns()) or bool(_OUTCOME.fullmatch(key) or _CODE.fullmatch(key))


def _outcome_header(table: Table, rows: Sequence[Row]) -> str | None:
    """Return the column of outcomes. One that was added to a worklist beats its empty one."""
    usual = [*_matching(_OUTCOME, table), *candidates(Role.LABEL, table.headers, Columns())]
    filled = [header for header in usual if any(row[header] for row in rows)]
    if len(filled) > 1 and "outcome" not in map(column_key, filled):
        raise InputError(
            f"{table.name} has several columns that could hold the outcome: {', '.join(filled)}. "
            "Give the one with the final diagnosis the header `outcome`."
        )
    return min(filled or usual, key=lambda header: column_key(header) != "outcome", default=None)


def _naming_headers(table: Table, rows: Sequence[Row]) -> dict[str, str]:
    """Return the columns that say which lesion a row is of."""

    def holds_codes(header: str) -> bool:
        cells = [row[header] for row in rows if row[header] and not row[header].isdecimal()]
        # Other text of nine symbols passes the check once in 32 times.
        return len(cells) > 2 and 2 * sum(map(bool, map(read_code, cells))) > len(cells)

    codes = _matching(_CODE, table) or list(filter(holds_codes, table.headers))
    rest = [header for header in table.headers if header not in codes]
    found = {
        "code": codes,
        **{x.value: candidates(x, rest, Columns()) for x in (Role.LESION, Role.PATIENT)},
        "clinic": _matching(_CLINIC, table),
    }
    images = candidates(Role.IMAGE, rest, Columns())
    # Beside a lesion's id, "Name" or "ID" is more likely the patient's or the row's.
    found["image"] = [] if codes or found["lesion"] else images
    return {role: headers[0] for role, headers in found.items() if headers}


def _matching(pattern: re.Pattern[str], table: Table) -> list[str]:
    return [header for header in table.headers if pattern.fullmatch(column_key(header))]


class _Index:
    """Finds the lesion that a row names."""

    def __init__(self, lesions: Sequence[LesionRecord]) -> None:
        self._lesions = {lesion.id: lesion for lesion in lesions}
        self._ids: dict[tuple[str, str], set[str]] = defaultdict(set)
        for lesion in lesions:
            names = [
                *(("code", code) for code in (lesion.code, *lesion.earlier_codes)),
                *(("image", name_key(photo.image)) for photo in lesion.photos),
                *((x, _key(getattr(lesion, x) or "")) for x in ("lesion", "patient", "clinic")),
            ]
            for name in names:
                self._ids[name].add(lesion.id)

    def find(self, cells: dict[str, str]) -> LesionRecord | None:
        names = {role: _key(cells.get(role, "")) for role in ("lesion", "patient", "clinic")}
        names["image"] = name_key(cells.get("image", ""))
        # The app's referral gives a code, which people may file under any header.
        known = (x for x in map(read_code, cells.values()) if x and ("code", x) in self._ids)
        if typed := clean_id(cells.get("code", "")) or next(known, None):
            if not (code := read_code(typed)):
                raise RowError(f"the code {typed!r} fails its check, so it was mistyped")
            found = self._ids.get(("code", code), set())
            return self._only(self._narrowed(found, names) if len(found) > 1 else found)
        if not (role := next((x for x in ("lesion", "image", "patient") if names[x]), None)):
            raise RowError("it has an outcome, but names no lesion")
        return self._only(self._narrowed(self._ids.get((role, names[role]), set()), names))

    def _narrowed(self, found: set[str], names: dict[str, str]) -> set[str]:
        """Drop the lesions that are known to be of another patient or clinic."""
        for role in (role for role in ("patient", "clinic") if names[role]):
            same, blank = (self._ids.get((role, name), set()) for name in (names[role], ""))
            found = found & same or found & blank
        return found

    def _only(self, found: set[str]) -> LesionRecord | None:
        if len(found) > 1:
            raise RowError(f"it fits {len(found)} lesions; add its code, patient or clinic")
        return next((self._lesions[one] for one in found), None)


def _key(cell: str) -> str:
    """Return an id without what a spreadsheet adds to it or drops."""
    text = (clean_id(cell.removeprefix("'").strip()) or "").casefold()
    return re.sub(r"^0+(?=\d+$)", "", text)
