"""Listing a data set or folder that `--close-ups` names."""

from dataclasses import replace
from pathlib import Path

from toolkit.data.dataset import NONE, Columns, Dataset, DataSource, Sample
from toolkit.data.listing.contents import open_set
from toolkit.data.listing.label_tables import choose_label_tables
from toolkit.data.listing.patients import with_patients
from toolkit.data.listing.samples import make_samples
from toolkit.errors import InputError


def read_close_up_set(path: Path) -> Dataset:
    """Read a data set for its close-ups. Where nothing gives a picture's type, each one counts."""
    source = DataSource(paths=(path,), columns=Columns(label=NONE), image_type="all")
    folder, tables = open_set(path, source)
    if chosen := choose_label_tables(path, tables, folder, source.columns):
        dataset = make_samples(chosen, folder, source)
    else:
        files = (Sample(str(x.relative_to(folder.root)), x, "") for x in folder.images)
        dataset = Dataset("folder", tuple(files))
    if not any(table.image_type or table.terms for table in chosen) and not dataset.close_ups:
        dataset = replace(dataset, close_ups=dataset.samples)
    if not dataset.close_ups:
        raise InputError(
            f"{path} has no clinical close-ups. Give --close-ups a data set that has some, such as "
            "MILK10k, or a folder of photos that were taken without a dermatoscope."
        )
    return with_patients(dataset, folder)
