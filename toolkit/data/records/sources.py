"""Reading screened lesions from the app's exports and from the folders that `triage` wrote."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import AwareDatetime

from toolkit.data.listing.table import SUFFIXES
from toolkit.data.records.app_export import is_export, read_export
from toolkit.data.records.lesions import LesionRecord, distinct
from toolkit.errors import InputError
from toolkit.frozen import Frozen
from toolkit.pictures.files import is_hidden
from toolkit.storage import PathLike

TRIAGE_FILE = "triage.json"
WORKLIST_TABLE = "worklist.csv"
FORMAT_VERSION = 1


class TriageFile(Frozen):
    """What `triage.json` says."""

    format_version: int = FORMAT_VERSION
    written: AwareDatetime
    lesions: tuple[LesionRecord, ...]

    def to_json(self) -> str:
        # Unlike pydantic, `json` can write a file's name that is not valid text.
        return json.dumps(self.model_dump(), default=str) + "\n"


def distinct_paths(paths: Iterable[PathLike]) -> list[Path]:
    """Return `paths` with each place once, however it is spelt."""
    return list({path.resolve(): path for path in map(Path, paths)}.values())


def is_triage_folder(path: Path) -> bool:
    return (path / TRIAGE_FILE).is_file()


def holds_records(path: Path) -> bool:
    """Whether `path` is the app's export, or a folder that `triage` wrote."""
    return is_export(path) or is_triage_folder(path)


def records_at(path: Path) -> list[Path]:
    """Return `path` if it holds records, or else what does among a folder's entries."""
    return [path] if holds_records(path) else sorted(filter(holds_records, path.glob("[!.]*")))


def find_records(paths: Iterable[PathLike]) -> list[Path]:
    """Return `paths`, with any other folder replaced by the exports and worklists in it."""
    found = []
    for path in map(Path, paths):
        if not (own := records_at(path)):
            fault = "holds no screened lesions" if path.exists() else "does not exist"
            raise InputError(
                f"{path} {fault}. Name the app's export, or a folder that `toolkit triage` wrote."
            )
        found += own
    return distinct_paths(found)


def worklist_tables(paths: Iterable[Path]) -> list[Path]:
    """Return the worklists in the folders among `paths`, with the copies saved beside them."""
    files = (file for path in paths if path.is_dir() for file in sorted(path.iterdir()))
    tables = (x for x in files if x.suffix.lower() in SUFFIXES and not is_hidden(x.name))
    return [table for table in tables if Path(WORKLIST_TABLE).stem in table.stem.casefold()]


def read_records(paths: Sequence[Path]) -> list[LesionRecord]:
    """Return each lesion of `paths` once. One without a date has that of its first triage."""
    read = [read_export(path) if is_export(path) else _read_triage(path) for path in paths]
    read.sort(key=lambda part: part[0])
    copies = [(written, lesion) for written, lesions in read for lesion in lesions]
    first_seen = {lesion.id: written.date() for written, lesion in reversed(copies)}
    return [
        lesion if lesion.date else lesion.model_copy(update={"date": first_seen[lesion.id]})
        for lesion in distinct(lesion for _, lesion in copies)
    ]


def _read_triage(folder: Path) -> tuple[AwareDatetime, Sequence[LesionRecord]]:
    file = folder / TRIAGE_FILE
    try:
        content = json.loads(file.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"{file} is from a later release. Upgrade dermscreen.")
        stored = TriageFile.model_validate(content)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{file} is damaged. Run `toolkit triage` again.") from error
    return stored.written, stored.lesions
