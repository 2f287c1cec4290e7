"""Reading a data set in whichever layout it has."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from toolkit.data.dataset import Columns, Dataset, DataSource
from toolkit.data.frames import is_saved_frame
from toolkit.data.isic_ids import in_ham10000
from toolkit.data.layouts import (
    class_folders,
    ham10000,
    isic_archive,
    isic_challenges,
    own_table,
    pad_ufes_20,
    ph2,
)
from toolkit.data.listing.columns import Role, column, is_header
from toolkit.data.listing.combine import combine
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.layout import Layout
from toolkit.data.listing.relabel import relabel, usual_labels
from toolkit.data.listing.rows import read_tables
from toolkit.data.listing.table import PLAIN_SUFFIXES, SUFFIXES, Table, open_tables
from toolkit.errors import InputError
from toolkit.labels import recognise
from toolkit.pictures.files import is_picture

PUBLIC_LAYOUTS = (
    ham10000.LAYOUT,
    isic_challenges.ISIC_2017,
    isic_challenges.ISIC_2018,
    isic_challenges.ISIC_2019,
    isic_challenges.ISIC_2020,
    isic_archive.LAYOUT,
    pad_ufes_20.LAYOUT,
    ph2.LAYOUT,
)

_LIKELY_TABLE = re.compile(r"label|metadata|diagnos|dataset", re.IGNORECASE)
_SIDE_TABLE = re.compile(r"isic.*(metadata|groupings|duplicates)\.csv", re.IGNORECASE)


def read_dataset(source: DataSource) -> Dataset:
    """List the labelled images of `source`, and every problem with its rows and files."""
    sets = []
    tables: list[Table] = []
    for path in source.paths:
        folder, found = _open(path, source)
        dataset = _finished(_read(path, folder, found, source), folder)
        # Folders keep their names as labels, unless they have to agree with another set's.
        by_folder = dataset.layout == class_folders.NAME
        alone = by_folder and len(source.paths) == 1
        sets.append((dataset, {} if alone else usual_labels(dataset, merge=not by_folder)))
        tables += found
    for role, header in source.columns:
        if header and not any(table.has(header) for table in tables):
            seen = "".join(f" {t.name} has: {', '.join(t.headers[:30])}." for t in tables[:3])
            raise InputError(f"No table has the column {header!r} of --{role}-column.{seen}")
    return combine(relabel(sets, source.label_map))


def _open(path: Path, source: DataSource) -> tuple[Folder, list[Table]]:
    """Return the files and the tables of the data set at `path`, a folder or a table."""
    for needed in filter(None, (path, source.image_folder)):
        if not needed.exists():
            raise InputError(f"{needed} does not exist. Name a data set's folder or its table.")
    if path.is_dir():
        folder = Folder(path)
        tables = _tables_among(folder.others, source.columns)
        return Folder(source.image_folder) if source.image_folder else folder, tables
    if path.suffix.lower() == ".zip" or is_picture(path):
        raise InputError(f"{path} is no table. Name a data set's unpacked folder or its table.")
    tables = open_tables(path, partial(is_header, named=source.columns))
    if not tables:
        raise InputError(f"{path} is empty. Name a data set's folder or its table.")
    if is_saved_frame(path) and not source.image_folder:
        return _files_named_in(tables[0]), tables
    beside = sorted(p for p in path.parent.iterdir() if _SIDE_TABLE.fullmatch(p.name) and p != path)
    sides = [table for table in _tables_among(beside, source.columns) if not _public(table)]
    return Folder(source.image_folder or path.parent), [*tables, *sides]


def _files_named_in(table: Table) -> Folder:
    cells = {cell for row in table.rows() for cell in row.cells.values()}
    files = sorted(
        Path(cell) for cell in cells if Path(cell).is_absolute() and Path(cell).is_file()
    )
    return Folder(Path(os.path.commonpath([file.parent for file in files] or ["."])), files)


def _tables_among(files: Iterable[Path], named: Columns) -> list[Table]:
    tables = []
    for path in files:
        suffix = path.suffix.lower()
        if suffix in SUFFIXES | PLAIN_SUFFIXES and path.is_file():
            try:
                tables += open_tables(path, partial(is_header, named=named))
            except InputError:
                if suffix in SUFFIXES or _LIKELY_TABLE.search(path.name):
                    raise
    return tables


def _public(table: Table) -> Layout | None:
    return next((layout for layout in PUBLIC_LAYOUTS if layout.fits(table)), None)


def _read(path: Path, folder: Folder, tables: Sequence[Table], source: DataSource) -> Dataset:
    if path.is_dir() and not folder.images and not tables:
        raise InputError(f"{folder.root} holds no images. Name a data set's unpacked folder.")
    if labelled := _label_tables(path, folder, tables, source.columns):
        others = [table for table in tables if all(table is not used for used, _ in labelled)]
        return read_tables(labelled, others, folder, source)
    return class_folders.read(folder)


def _label_tables(
    path: Path, folder: Folder, tables: Sequence[Table], named: Columns
) -> list[tuple[Table, Layout]]:
    """Return the tables that list the data set's images, each with its layout."""
    if public := [(table, layout) for table in tables if (layout := _public(table))]:
        return [(table, _adjusted(layout, table, named)) for table, layout in public]
    if own := [table for table in tables if own_table.fits(table, named)]:
        # A table deeper in the folder than another is more likely a backup.
        depth = min(len(table.path.parts) for table in own)
        return [(t, own_table.layout(t, named)) for t in own if len(t.path.parts) == depth]
    # No header says "label", so the labels are in the folders' names or in an unusual column.
    for table in tables:
        if table.path == path or _names_images(table, folder):
            image = column(Role.IMAGE, table.headers, named, table.name)
            if image and any(map(recognise, set(class_folders.classes(folder).values()))):
                return [(table, class_folders.layout(folder, image))]
            raise own_table.unclear(table, named)
    return []


def _adjusted(layout: Layout, table: Table, named: Columns) -> Layout:
    """Return `layout` with the image and label columns that the user named, if `table` has them."""
    if (image := named.image) and table.has(image):
        layout = replace(layout, columns=(image, *layout.columns[1:]))
    if (label := named.label) and table.has(label):
        layout = replace(layout, label=lambda row: row[label])
    return layout


def _names_images(table: Table, folder: Folder) -> bool:
    """Whether most rows at the top of `table` name an image."""
    records = [record for record in table.head[table.header_index + 1 :] if any(record)]
    naming = [r for r in records if any(cell and folder.namesakes(cell) for cell in r)]
    return len(table.headers) > 1 and 2 * len(naming) > len(records)


def _finished(dataset: Dataset, folder: Folder) -> Dataset:
    """Add what holds for every layout."""
    if not dataset.samples and not dataset.problems:
        raise InputError(f"The table for {folder.root} has no rows. Add a row for each image.")
    # `..._Training_GroundTruth.csv` on its own is a data set, not a split of one.
    if len({sample.split for sample in dataset.samples}) == 1:
        dataset = replace(dataset, samples=tuple(replace(s, split=None) for s in dataset.samples))
    if any(path.name == "SYNTHETIC.txt" for path in folder.others):
        return replace(dataset, synthetic=True, licence=None, credit=None)
    if not dataset.licence and any(in_ham10000(sample.path.name) for sample in dataset.samples):
        return replace(dataset, licence=ham10000.TERMS.licence, credit=ham10000.TERMS.credit)
    return dataset
