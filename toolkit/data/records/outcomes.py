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


def join_outcomes(
    paths: Sequence[Path], lesions: Sequence[LesionRecord], worklists: Sequence[Path] = ()
) -> Diagnoses:
    """Return the outcomes of `lesions` in the tables at `paths`, or else in `worklists`.

    A row names its lesion by its code, or else by its lesion, image, patient and clinic.
    """
    index, given = _Index(lesions), {path.resolve() for path in paths}
    named = _joined(paths, index)
    typed = _joined([path for path in worklists if path.resolve() not in given], index)
    overruled = (
        printable(f"{new.origin} has {new.text!r}, which replaces {old.text!r} of {old.origin}.")
        for key, old in typed.by_lesion.items()
        if (new := named.by_lesion.get(key)) and _differ(old, new)
    )
    return Diagnoses(typed.by_lesion | named.by_lesion, (*named.notes, *typed.notes, *overruled))


def _joined(paths: Sequence[Path], index: "_Index") -> Diagnoses:
    joined: dict[str, Diagnosis] = {}
    notes: list[str] = []
    problems, strangers = [], []
    for table, rows, headers in (found for path in paths for found in _tables(path)):
        notes += _passed_over(table, rows, headers["outcome"])
        if rows := [row for row in rows if not is_no_diagnosis(row[headers["outcome"]])]:
            taken = "; ".join(f"{role} = {header}" for role, header in headers.items())
            notes.append(f"Columns of {table.name}: {taken}.")
        for row in rows:
            outcome = Diagnosis(row[headers["outcome"]], row.origin)
            try:
                if row.overflows:
                    raise RowError("it has too many cells; quote a cell that holds a separator")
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


def _passed_over(table: Table, rows: Sequence[Row], outcome: str) -> Iterator[str]:
    """Yield a note for each other column that has a diagnosis where `outcome` has none."""
    lacking = [row for row in rows if is_no_diagnosis(row[outcome])]
    for header in _outcome_headers(table):
        if own := [row for row in lacking if not is_no_diagnosis(row[header])]:
            yield (
                f"{len(own)} row(s), such as {own[0].origin}, have a diagnosis under {header} "
                f"only, and are left out. If it is final, copy it to the column {outcome}."
            )


def _differ(first: Diagnosis, second: Diagnosis) -> bool:
    return len({recognise(x.text) or fold(x.text) for x in (first, second)}) > 1


def _require_same(first: Diagnosis, second: Diagnosis) -> None:
    if _differ(first, second):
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


def _outcome_headers(table: Table) -> list[str]:
    return [*_matching(_OUTCOME, table), *candidates(Role.LABEL, table.headers, Columns())]


def _outcome_header(table: Table, rows: Sequence[Row]) -> str | None:
    """Return the column of outcomes. One that was added to a worklist beats its empty one."""
    usual = _outcome_headers(table)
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
    vague = ("name", "id") if codes or found["lesion"] else ()
    found["image"] = [header for header in images if column_key(header) not in vague]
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
                ("lesion", _key(lesion.name)),
                *((x, _key(getattr(lesion, x) or "")) for x in ("patient", "clinic")),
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
            return self._only(self._narrowed(found, names) if len(found) > 1 else found, names)
        if not (role := next((x for x in ("lesion", "image", "patient") if names[x]), None)):
            raise RowError("it has an outcome, but names no lesion")
        return self._only(self._narrowed(self._ids.get((role, names[role]), set()), names), names)

    def _narrowed(self, found: set[str], names: dict[str, str]) -> set[str]:
        """Drop the lesions that are known to be of another patient, clinic or photo."""
        for role in (role for role in ("patient", "clinic") if names[role]):
            same, blank = (found & self._ids.get((role, x), set()) for x in (names[role], ""))
            if blank and not same and blank != found:
                raise RowError(f"its id repeats, and no such lesion has its {role}; add its code")
            found = same or blank
        return found & self._ids.get(("image", names["image"]), set()) or found

    def _only(self, found: set[str], names: dict[str, str]) -> LesionRecord | None:
        """Return the one lesion that was `found`, unless the row also names another."""
        if len(found) > 1:
            raise RowError(f"it fits {len(found)} lesions; add its code, patient or clinic")
        if not (lesion := next((self._lesions[one] for one in found), None)):
            return None
        for role in ("patient", "image") if lesion.patient else ("image",):
            theirs = self._ids.get((role, names[role])) if names[role] else None
            if theirs and lesion.id not in theirs:
                raise RowError(f"it names the lesion {lesion.code}, but another lesion's {role}")
        return lesion


def _key(cell: str) -> str:
    """Return an id without what a spreadsheet adds to it or drops."""
    text = (clean_id(cell.removeprefix("'").strip()) or "").casefold()
    return re.sub(r"^0+(?=\d+$)", "", text)
