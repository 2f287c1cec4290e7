"""Taking patient ids from DICOM files and from folders' names, where no table gives them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from toolkit.data.dataset import Dataset, Sample
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.values import clean_id
from toolkit.pictures.dicom import patient_id

# What an anonymiser writes into every file.
_PLACEHOLDER = re.compile(r"anon[a-z]*|removed|0+", re.IGNORECASE)
_PATIENT_FOLDER = re.compile(r"(p|pt|pat|pa[tcz]iente?|subject|mrn)[\W_]*(id[\W_]*)?\d+", re.I)
_MOST_IMAGES_ON_AVERAGE = 100


def with_patients(dataset: Dataset, folder: Folder) -> Dataset:
    in_dicom = {x.path: _in_dicom(x.path) for x in _without_patient(dataset)}
    dataset = _identified(dataset, in_dicom, "DICOM's Patient ID")
    in_folders = {
        sample.path: next(filter(_PATIENT_FOLDER.fullmatch, folder.folders_of(sample.path)), None)
        for sample in _without_patient(dataset)
    }
    sizes = Counter(filter(None, in_folders.values()))
    # `p1` and `p2` may be the parts of a download.
    if sizes.total() > _MOST_IMAGES_ON_AVERAGE * len(sizes):
        return dataset
    return _identified(dataset, in_folders, "their folders' names")


def _without_patient(dataset: Dataset) -> list[Sample]:
    return [x for x in (*dataset.samples, *dataset.close_ups) if not x.patient]


def _identified(dataset: Dataset, patients: Mapping[Path, str | None], by: str) -> Dataset:
    if not (found := list(filter(None, patients.values()))):
        return dataset

    def filled(samples: Sequence[Sample]) -> tuple[Sample, ...]:
        return tuple(replace(x, patient=x.patient or patients[x.path]) for x in samples)

    note = (
        f"{len(found)} images are grouped by {by}, as {len(set(found))} patients. "
        "If those ids mean nothing, pass --patient-column none."
    )
    samples, close_ups = filled(dataset.samples), filled(dataset.close_ups)
    return replace(dataset, samples=samples, close_ups=close_ups, notes=(*dataset.notes, note))


def _in_dicom(image: Path) -> str | None:
    patient = clean_id(patient_id(image) or "")
    return patient if patient and not _PLACEHOLDER.fullmatch(patient) else None
