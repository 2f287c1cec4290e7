"""Reading the file in which the app exports its cases. docs/app-export.md gives its format."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal, TypeAlias
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from toolkit.archive import MIB, Archive, FormatError, Limits, open_archive
from toolkit.data.records.codes import read_code
from toolkit.data.records.lesions import DecisionName, LesionRecord, PhotoRecord
from toolkit.errors import InputError
from toolkit.text import printable

FORMAT_VERSION = 1

_LISTING = "cases.json"
_MOST_LISTING_BYTES, _MOST_PHOTO_BYTES = 128 * MIB, 16 * MIB
_MOST_CASES, _MOST_PHOTOS = 20_000, 50_000
# A parser needs memory for each value. A full listing of seven classes has a quarter of these.
_MOST_CONTAINERS, _MOST_COMMAS = 1_200_000, 6_000_000

_Text: TypeAlias = Annotated[str, Field(max_length=200)]
# A float32 sum of probabilities may pass 1 by a hair.
_Concern: TypeAlias = Annotated[float, Field(ge=0, le=1.001)]


class _Part(BaseModel):
    """A part of the listing. A later app may add keys."""

    model_config = ConfigDict(allow_inf_nan=False)


class _Result(_Part):
    decision: DecisionName
    model: _Text
    reasons: tuple[_Text, ...] = Field(max_length=50, fail_fast=True)
    label: _Text | None
    concern: _Concern | None


class _Photo(_Part):
    id: UUID
    file: str | None
    result: _Result


class _Case(_Part):
    id: UUID
    revision: int = Field(ge=1)
    code: _Text
    time: AwareDatetime
    clinic: _Text
    health_worker: _Text | None
    patient: _Text | None
    body_site: _Text | None
    decision: DecisionName
    cleared: bool
    concern: _Concern | None
    urgent: bool
    photos: tuple[_Photo, ...] = Field(min_length=1, max_length=10, fail_fast=True)


class _Label(_Part):
    label: _Text
    name: _Text


class _Model(_Part):
    model: _Text
    synthetic: bool
    labels: tuple[_Label, ...] = Field(fail_fast=True)


class _Header(_Part):
    format: Literal["dermscreen-cases"]
    format_version: int


class _Listing(_Part):
    exported: AwareDatetime
    cases: tuple[_Case, ...] = Field(max_length=_MOST_CASES, fail_fast=True)
    models: tuple[_Model, ...] = Field(fail_fast=True)


def is_export(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def read_export(path: Path) -> tuple[AwareDatetime, list[LesionRecord]]:
    """Return when the export at `path` was written, and its cases with the phone's answers."""
    with _opened(path) as archive:
        listing = _listing(archive.read(_LISTING), path)
        _check(listing, archive)
    models = {model.model: model for model in listing.models}
    return listing.exported, [_lesion(case, models, path.resolve()) for case in listing.cases]


def exported_pictures(photos: Iterable[PhotoRecord]) -> Iterator[tuple[PhotoRecord, bytes]]:
    """Yield those of `photos` that lie in an export, each with its file's bytes."""
    kept = sorted((x for x in photos if x.file and x.member), key=lambda photo: str(photo.file))
    for file, own in groupby(kept, key=lambda photo: str(photo.file)):
        with _opened(Path(file)) as archive:
            yield from ((photo, archive.read(str(photo.member))) for photo in own)


@contextmanager
def _opened(path: Path) -> Iterator[Archive]:
    limits = Limits(
        # A photo may come with the canvas that the phone screened.
        members=2 * _MOST_PHOTOS + 1,
        directory=16 * MIB,
        # Only the listing is deflated.
        unpacked=path.stat().st_size + _MOST_LISTING_BYTES,
        member=lambda name: _MOST_LISTING_BYTES if name == _LISTING else _MOST_PHOTO_BYTES,
        zip64=True,
    )
    try:
        with open_archive(path, limits) as archive:
            yield archive
    except FormatError as error:
        raise InputError(
            printable(f"{path} is not an export of the app's cases: {error}. ")
            + "Export them again, or if this is a data set, unpack it."
        ) from error


def _listing(content: bytes, path: Path) -> _Listing:
    containers = content.count(b"{") + content.count(b"[")
    if containers > _MOST_CONTAINERS or content.count(b",") > _MOST_COMMAS:
        raise FormatError(f"{_LISTING} holds more than {_MOST_PHOTOS:,} photos can need")
    try:
        version = _Header.model_validate_json(content).format_version
        if version != FORMAT_VERSION:
            raise InputError(
                f"{path} has format {version}, and this release reads format "
                f"{FORMAT_VERSION}. Upgrade dermscreen."
            )
        return _Listing.model_validate_json(content)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, (_LISTING, *first["loc"])))
        raise FormatError(f"{place}: {first['msg']}") from error


def _check(listing: _Listing, archive: Archive) -> None:
    photos = [photo for case in listing.cases for photo in case.photos]
    if len(photos) > _MOST_PHOTOS:
        raise FormatError(f"it has over {_MOST_PHOTOS:,} photos")
    for ids in ([case.id for case in listing.cases], [photo.id for photo in photos]):
        if len(set(ids)) < len(ids):
            raise FormatError("it repeats an id")
    for photo in photos:
        if photo.file is not None and photo.file not in {_member(photo)} & archive.names:
            raise FormatError(f"it has no file for the photo {photo.id}")
    for case in listing.cases:
        if read_code(case.code) != case.code:
            raise FormatError(f"the code {case.code!r} fails its check")
        usable = {photo.result.decision for photo in case.photos} - {"retake"}
        if case.cleared and (case.decision, usable) != ("accept", {"accept"}):
            raise FormatError(f"the case {case.code} is cleared, though its photos are not")


def _member(photo: _Photo) -> str:
    return f"photos/{photo.id}.jpg"


def _lesion(case: _Case, models: Mapping[str, _Model], path: Path) -> LesionRecord:
    used = (models.get(photo.result.model) for photo in case.photos)
    return LesionRecord(
        **case.model_dump(exclude={"id", "time", "photos"}),
        id=str(case.id),
        lesion=case.code,
        date=case.time.date(),
        photos=tuple(_photo(photo, models.get(photo.result.model), path) for photo in case.photos),
        synthetic=any(model.synthetic for model in used if model),
    )


def _photo(photo: _Photo, model: _Model | None, path: Path) -> PhotoRecord:
    label = photo.result.label
    names = (x.name for x in (model.labels if model else ()) if x.label == label)
    return PhotoRecord(
        **photo.result.model_dump(exclude={"label"}),
        id=str(photo.id),
        image=_member(photo),
        file=photo.file and str(path),
        member=photo.file,
        most_likely=next(names, label),
    )
