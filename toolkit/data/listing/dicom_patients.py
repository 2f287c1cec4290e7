"""Taking patient ids from DICOM files, where no table gives them."""

import re
from dataclasses import replace

from toolkit.data.dataset import Dataset, Sample
from toolkit.data.listing.values import clean_id
from toolkit.pictures.dicom import patient_id

# What an anonymiser writes into every file.
_PLACEHOLDER = re.compile(r"anon[a-z]*|removed|0+", re.IGNORECASE)


def with_dicom_patients(dataset: Dataset) -> Dataset:
    samples = tuple(sample if sample.patient else _identified(sample) for sample in dataset.samples)
    found = [new.patient for new, old in zip(samples, dataset.samples, strict=True) if new != old]
    if not found:
        return dataset
    note = (
        f"{len(found)} images are grouped by DICOM's Patient ID, as {len(set(found))} patients. "
        "If those ids mean nothing, pass --patient-column none."
    )
    return replace(dataset, samples=samples, notes=(*dataset.notes, note))


def _identified(sample: Sample) -> Sample:
    patient = clean_id(patient_id(sample.path) or "")
    return (
        replace(sample, patient=patient)
        if patient and not _PLACEHOLDER.fullmatch(patient)
        else sample
    )
