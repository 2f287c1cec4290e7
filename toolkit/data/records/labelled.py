"""Screened lesions and their outcomes as a data set."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from toolkit.data.cache import exports_folder
from toolkit.data.dataset import Dataset, Sample, Trait
from toolkit.data.records.app_export import exported_pictures
from toolkit.data.records.lesions import LesionRecord, PhotoRecord, file_id
from toolkit.data.records.outcomes import Diagnosis, join_outcomes
from toolkit.data.records.sources import find_records, holds_records, read_records, worklist_tables
from toolkit.errors import InputError
from toolkit.storage import private_folder, write_bytes

LAYOUT = "screening programme"


def records_among(paths: Sequence[Path], outcome_tables: Sequence[Path]) -> list[Path]:
    """Return those of `paths` that hold screened lesions, and not labelled images."""
    # Without outcomes, a folder with a zip is more likely a data set beside its download.
    return list(filter(holds_records, paths)) or (list(paths) if outcome_tables else [])


def read_labelled(paths: Sequence[Path], outcome_tables: Sequence[Path]) -> Dataset:
    """List the usable photos of the lesions at `paths` that have an outcome, labelled with it.

    The outcomes are those of `outcome_tables`, and those that were typed into the worklists.
    """
    sources = find_records(paths)
    lesions = read_records(sources)
    outcomes = join_outcomes(outcome_tables, lesions, worklist_tables(sources))
    labelled = [lesion for lesion in lesions if lesion.id in outcomes.by_lesion]
    if not labelled:
        raise InputError(
            f"No lesion of {paths[0]} has an outcome. Name a table of them with --outcomes, "
            "such as a filled-in worklist.csv."
        )
    photos = [(x, photo) for x in labelled for photo in x.photos if photo.usable and photo.file]
    unpacked = _unpacked(photo for _, photo in photos)
    samples = tuple(
        _sample(x, unpacked.get(photo.id) or Path(str(photo.file)), outcomes.by_lesion[x.id])
        for x, photo in photos
    )
    notes = [*outcomes.notes, f"{len(labelled)} of {len(lesions)} lesions have an outcome."]
    if unusable := sum(len(lesion.photos) for lesion in labelled) - len(photos):
        notes.append(f"{unusable} of their photos were unusable or not kept, and are left out.")
    cleared = sum(lesion.cleared for lesion in lesions)
    if (verified := sum(lesion.cleared for lesion in labelled)) < cleared:
        notes.append(
            f"Only {verified} of the {cleared} cleared lesions have an outcome, so this data lacks "
            "most of the cancers that were missed. It flatters the share of cancers cleared, "
            "which `toolkit monitor` estimates fairly."
        )
    problems = tuple(
        f"{photo.file} is gone, or is no longer the photo that was screened. Put that one back."
        for _, photo in photos
        if not photo.member and file_id(Path(str(photo.file))) != photo.id
    )
    return Dataset(LAYOUT, samples, problems, notes=tuple(notes))


def _unpacked(photos: Iterable[PhotoRecord]) -> dict[str, Path]:
    """Copy the photos that lie in exports to the private cache, and return each one's file."""
    files = {}
    for photo, content in exported_pictures(photos):
        folder = exports_folder() / hashlib.sha256(content).hexdigest()[:16]
        files[photo.id] = folder / Path(photo.image).name
        if not files[photo.id].exists():
            private_folder(exports_folder())
            folder.mkdir(exist_ok=True)
            write_bytes(files[photo.id], content)
    return files


def _sample(lesion: LesionRecord, path: Path, outcome: Diagnosis) -> Sample:
    traits = {Trait.SOURCE: lesion.clinic, Trait.SITE: lesion.body_site}
    return Sample(
        image=f"{lesion.code}/{path.name}",
        path=path,
        label=outcome.text,
        lesion=lesion.code,
        # Two clinics may use one reference for two patients. Taking them for one leaks nothing.
        patient=lesion.patient,
        traits={trait: text for trait, text in traits.items() if text},
        origin=outcome.origin,
    )
