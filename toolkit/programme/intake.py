"""Finding the lesions to screen, in a folder or in a table without labels."""

import datetime
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from toolkit.data.dataset import NONE, Columns, Role, Trait
from toolkit.data.listing.columns import choose, is_header
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.table import SUFFIXES, Row, RowError, Table, column_key, open_tables
from toolkit.data.listing.values import clean_id, trait_columns
from toolkit.data.records.lesions import Details
from toolkit.errors import InputError
from toolkit.pictures.files import is_picture, skipped
from toolkit.programme.dates import DateOrder, read_dates
from toolkit.progress import say
from toolkit.text import printable

MOST_PHOTOS = 50
"""Of one lesion. More are surely a folder of many lesions."""

# For each role, patterns for a header's key. A later one counts only if no earlier one matches.
_PATTERNS = {
    "date": (
        "date|(visit|screening|photo|image|capture|exam|examination)date"
        "|date(taken|seen|(of)?(visit|screening|photo))|fecha|data|datum",
        "taken(on|at)?|(date)?time|timestamp|day|month|when|visit(ed)?on|seen(on)?",
    ),
    "clinic": (
        "clinic(name|id)?|cl[ií]nica",
        "(health)?(centre|center|facility|post)(name|id)?|hospital",
    ),
    "worker": (
        "(health|healthcare|communityhealth)?worker(name|id)?|chw",
        "(nurse|operator|photographer|screener)(name|id)?|takenby",
    ),
}
_TABLE_ROLES = (Role.IMAGE, Role.LESION, Role.PATIENT)
ROLES = (*map(str, _TABLE_ROLES), *_PATTERNS)


@dataclass(frozen=True)
class Intake:
    """What the user says of the sources."""

    columns: Mapping[str, str]
    """The header for any of `ROLES`, or "none"."""
    image_folder: Path | None
    date_order: DateOrder | None
    clinic: str | None
    date: datetime.date | None
    """These two are for the lesions that have none."""


@dataclass(frozen=True)
class Missing:
    """A photo that a row names, and that can't be found."""

    name: str
    error: str


@dataclass(frozen=True)
class NewLesion:
    details: Details
    photos: Sequence[Path | Missing]


def list_lesions(paths: Sequence[Path], intake: Intake) -> list[NewLesion]:
    """Return the lesions at `paths`, each of which is a folder, a table or one picture.

    Names such as `lesion 1` recur from day to day, so only a patient ties two sources' lesions.
    """
    given = Details(clinic=intake.clinic, date=intake.date)
    parts: dict[object, list[NewLesion]] = defaultdict(list)
    for number, lesion in enumerate(x for path in paths for x in _at(path, intake)):
        own = _joined([lesion, NewLesion(given, ())]).details
        key = _Names.of(own) if own.lesion and own.patient else number
        parts[key].append(NewLesion(own, lesion.photos))
    return list(map(_joined, parts.values()))


def _at(path: Path, intake: Intake) -> list[NewLesion]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Name a folder, a table or the app's export.")
    if path.is_dir():
        lesions = _in_folder(Folder(path), intake)
    elif is_picture(path):
        lesions = [NewLesion(Details(lesion=printable(path.name)), [path])]
    else:
        lesions = _in_file(path, intake)
    if not lesions:
        raise InputError(f"{path} holds no photos. Name a folder, a table or the app's export.")
    if crowded := next((x for x in lesions if len(x.photos) > MOST_PHOTOS), None):
        raise InputError(
            f"The lesion {crowded.details.lesion!r} of {path} has {len(crowded.photos)} photos, "
            f"past the limit of {MOST_PHOTOS}. Give each lesion its own subfolder or id."
        )
    return lesions


def _in_folder(folder: Folder, intake: Intake) -> list[NewLesion]:
    """A table at the top lists its photos. Of the rest, each subfolder is one lesion."""
    beside = [x for x in folder.others if x.parent == folder.root and x.suffix.lower() in SUFFIXES]
    tables = [table for path in beside for table in _photo_tables(path, intake)]
    tables = [table for table in tables if intake.image_folder or _names_photos(table, folder)]
    lesions = [lesion for table in tables for lesion in _in_table(table, intake)]
    if others := [x for x in folder.others if all(x != table.path for table in tables)]:
        say(skipped(others, "are no pictures"))
    if folder.annotations:
        say(skipped(folder.annotations, "are named like masks or maps"))
    listed = {x.resolve() for lesion in lesions for x in lesion.photos if isinstance(x, Path)}
    unlisted = [photo for photo in folder.images if photo.resolve() not in listed]
    if tables and unlisted:
        say(f"{len(unlisted)} photo(s) have no row, so each is screened as a lesion of its own.")
    found: dict[Path, list[Path]] = defaultdict(list)
    for photo in unlisted:
        found[photo if tables or photo.parent == folder.root else photo.parent].append(photo)
    names = {path: printable(path.relative_to(folder.root).as_posix()) for path in found}
    return lesions + [NewLesion(Details(lesion=names[x]), own) for x, own in found.items()]


def _names_photos(table: Table, folder: Folder) -> bool:
    return any(folder.namesakes(x) for row in table.first_rows() for x in row.cells.values())


def _in_file(path: Path, intake: Intake) -> list[NewLesion]:
    if not (tables := _photo_tables(path, intake)):
        raise InputError(
            f"{path} is no table with a column of images. If it has one, name it with "
            "--image-column."
        )
    return [lesion for table in tables for lesion in _in_table(table, intake)]


def _photo_tables(path: Path, intake: Intake) -> list[Table]:
    named = _named(intake)
    tables = open_tables(path, partial(is_header, named=named)) if path.is_file() else []
    return [table for table in tables if choose(Role.IMAGE, table.headers, named, table.name)]


def _named(intake: Intake) -> Columns:
    return Columns.model_validate({role: intake.columns.get(role) for role in _TABLE_ROLES})


def _headers(table: Table, intake: Intake) -> dict[str, Sequence[str]]:
    """Return the headers for each role, and say which they are."""
    for role, header in intake.columns.items():
        if header.casefold() != NONE and not table.has(header):
            raise InputError(
                f"{table.name} has no column {header!r} for --{role}-column. "
                f"Its columns are: {', '.join(table.headers[:30])}."
            )
    found: dict[str, Sequence[str]] = {
        role: choose(role, table.headers, _named(intake), table.name) for role in _TABLE_ROLES
    }
    found |= {role: _usual(role, table, intake.columns.get(role)) for role in _PATTERNS}
    taken = {header for headers in found.values() for header in headers}
    found["site"] = trait_columns([x for x in table.headers if x not in taken]).get(Trait.SITE, ())
    said = "; ".join(f"{role} = {', '.join(own)}" for role, own in found.items() if own)
    say(printable(f"Columns of {table.name}: {said}."))
    if not found[Role.LESION]:
        say("It has no column of lesion ids, so each row is a lesion of its own.")
    return found


def _usual(role: str, table: Table, named: str | None) -> list[str]:
    if named:
        return [] if named.casefold() == NONE else [named]
    tiers = ([x for x in table.headers if re.fullmatch(p, column_key(x))] for p in _PATTERNS[role])
    found: list[str] = next(filter(None, tiers), [])
    if found[1:]:
        raise InputError(
            f"{table.name} has several columns that could hold the {role}: {', '.join(found)}. "
            f"Name one with --{role}-column."
        )
    return found


def _in_table(table: Table, intake: Intake) -> list[NewLesion]:
    headers, rows = _headers(table, intake), list(table.rows())
    folder = cache(lambda: Folder(intake.image_folder or table.path.parent))

    def cell(row: Row, role: str) -> str | None:
        text = row[headers[role][0]] if headers[role] else ""
        return text if clean_id(text) else None

    def photo(row: Row, name: str) -> Path | Missing:
        path = (intake.image_folder or table.path.parent) / name
        try:
            # Not `Path.is_file`, which raises an error for a long text.
            return path if os.path.isfile(path) else folder().find(name)[0]  # noqa: PTH113
        except RowError as error:
            return Missing(name, f"{row.origin}: {error}.")

    typed = {row.origin: text for row in rows if (text := clean_id(cell(row, "date") or ""))}
    dates = read_dates(typed, intake.date_order)
    lesions = {}
    for row in rows:
        if row.overflows:
            raise InputError(
                f"{row.origin} has more cells than the header. Quote a cell that holds a separator."
            )
        details = Details(
            lesion=cell(row, Role.LESION),
            patient=cell(row, Role.PATIENT),
            clinic=cell(row, "clinic"),
            health_worker=cell(row, "worker"),
            body_site=cell(row, "site"),
            date=dates.get(row.origin),
        )
        photos = [photo(row, row[header]) for header in headers[Role.IMAGE] if row[header]]
        nothing = Missing(row.origin, f"{row.origin}: no image is named.")
        lesions[row.origin] = NewLesion(details, photos or [nothing])
    return list(map(_joined, _by_lesion(lesions)))


class _Names(NamedTuple):
    """What tells a row's lesion from others. One that is not given is empty."""

    lesion: str
    clinic: str
    patient: str

    @classmethod
    def of(cls, details: Details) -> "_Names":
        given = (details.lesion, details.clinic, details.patient)
        return cls(*((clean_id(name or "") or "").casefold() for name in given))


def _by_lesion(rows: Mapping[str, NewLesion]) -> Iterable[list[NewLesion]]:
    """Return the rows of each lesion. An id such as `1` may recur for other patients or clinics.

    A row with a blank patient or clinic joins the lesion that has its id, if only one can be meant.
    """
    names = {origin: _Names.of(row.details) for origin, row in rows.items() if row.details.lesion}
    fuller: dict[_Names, list[_Names]] = defaultdict(list)
    for own in set(names.values()):
        no_clinic, no_patient = own._replace(clinic=""), own._replace(patient="")
        for vaguer in {no_clinic, no_patient, no_clinic._replace(patient="")} - {own}:
            fuller[vaguer].append(own)
    with_patient = {own for own in names.values() if own.patient}
    ids_recur = len({(own.lesion, own.clinic) for own in with_patient}) < len(with_patient)
    lesions: dict[_Names | str, list[NewLesion]] = defaultdict(list)
    for origin, row in rows.items():
        if origin not in names:
            lesions[origin].append(row)
            continue
        own = names[origin]
        meant, *others = [x for x in fuller.get(own, ()) if x not in fuller] or [own]
        if others or (ids_recur and meant.patient != own.patient):
            blank = " or ".join(role for role in ("patient", "clinic") if not getattr(own, role))
            raise InputError(
                printable(f"{origin} has no {blank}, and lesion ids repeat in this table, ")
                + f"so {row.details.lesion!r} could be one of several lesions. Fill in the row."
            )
        lesions[meant].append(row)
    return lesions.values()


def _joined(parts: Sequence[NewLesion]) -> NewLesion:
    """Return all the photos of `parts`, with the first that is known of each detail."""
    known = [part.details.model_dump(exclude_none=True) for part in reversed(parts)]
    details = Details.model_validate({key: value for own in known for key, value in own.items()})
    return NewLesion(details, list(dict.fromkeys(x for part in parts for x in part.photos)))
