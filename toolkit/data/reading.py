"""Reading data: list the files, open the tables, choose the columns, and make samples."""

from dataclasses import replace
from pathlib import Path

from toolkit.data.dataset import Dataset, DataSource
from toolkit.data.layouts import class_folders, ham10000
from toolkit.data.listing.combine import combine
from toolkit.data.listing.contents import open_set
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.label_tables import choose_label_tables
from toolkit.data.listing.relabel import relabel
from toolkit.data.listing.samples import make_samples
from toolkit.data.listing.table import Table
from toolkit.data.public_ids import in_ham10000
from toolkit.errors import InputError


def read_dataset(source: DataSource) -> Dataset:
    """List the labelled images of `source`, and every problem with its rows and files."""
    opened = [(path, *open_set(path, source)) for path in source.paths]
    tables = [table for _, _, found in opened for table in found]
    for role, header in source.columns:
        if header and not any(table.has(header) for table in tables):
            seen = "".join(f" {t.name} has: {', '.join(t.headers[:30])}." for t in tables[:3])
            raise InputError(f"No table has the column {header!r} of --{role}-column.{seen}")
    return combine(relabel([_read_set(*one, source) for one in opened], source.label_map))


def _read_set(path: Path, folder: Folder, tables: list[Table], source: DataSource) -> Dataset:
    if chosen := choose_label_tables(path, tables, folder, source.columns):
        dataset = make_samples(chosen, tables, folder, source)
    else:
        dataset = class_folders.read(folder)
    if not dataset.samples and not dataset.problems:
        raise InputError(f"The table for {folder.root} has no rows. Add a row for each image.")
    # `..._Training_GroundTruth.csv` on its own is a data set, not a split of one.
    if len({sample.split for sample in dataset.samples}) == 1:
        dataset = replace(dataset, samples=tuple(replace(s, split=None) for s in dataset.samples))
    if any(file.name == "SYNTHETIC.txt" for file in folder.others):
        return replace(dataset, synthetic=True, licence=None, credit=None)
    if not dataset.licence and any(in_ham10000(sample.path.name) for sample in dataset.samples):
        return replace(dataset, licence=ham10000.TERMS.licence, credit=ham10000.TERMS.credit)
    return dataset
