"""Finding the files and the tables that belong to a data set's path."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from toolkit.data.cache import frames_folder
from toolkit.data.dataset import Columns, DataSource
from toolkit.data.layouts import public_layout
from toolkit.data.listing.columns import is_header
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.table import PLAIN_SUFFIXES, SUFFIXES, Table, open_tables
from toolkit.errors import InputError
from toolkit.pictures.files import is_picture

_SIDE_TABLE = re.compile(r"(isic|milk10k).*(metadata|groupings|duplicates|supplement)\.csv", re.I)


def open_set(path: Path, source: DataSource) -> tuple[Folder, list[Table]]:
    """Return the files and the tables of the data set at `path`, a folder or a table."""
    for needed in filter(None, (path, source.image_folder)):
        if not needed.exists():
            raise InputError(f"{needed} does not exist. Name a data set's folder or its table.")
    if path.is_dir():
        folder = Folder(path)
        tables = _tables_among(folder.others, source.columns)
        folder = Folder(source.image_folder) if source.image_folder else folder
        if not folder.images and not tables:
            raise InputError(f"{folder.root} holds no images. Name a data set's unpacked folder.")
        return folder, tables
    if not path.is_file() or path.suffix.lower() == ".zip" or is_picture(path):
        raise InputError(f"{path} is no table. Name a data set's unpacked folder or its table.")
    if not (tables := open_tables(path, partial(is_header, named=source.columns))):
        raise InputError(f"{path} is empty. Name a data set's folder or its table.")
    if frames_folder().resolve() in path.resolve().parents and not source.image_folder:
        cells = {Path(cell) for row in tables[0].rows() for cell in row.cells.values()}
        files = sorted(cell for cell in cells if cell.is_absolute() and cell.is_file())
        root = os.path.commonpath([file.parent for file in files] or [Path()])
        return Folder(Path(root), files), tables
    beside = sorted(p for p in path.parent.iterdir() if _SIDE_TABLE.fullmatch(p.name) and p != path)
    sides = [table for table in _tables_among(beside, source.columns) if not public_layout(table)]
    return Folder(source.image_folder or path.parent), [*tables, *sides]


def _tables_among(files: Iterable[Path], named: Columns) -> list[Table]:
    return [
        table
        for path in files
        if path.suffix.lower() in SUFFIXES | PLAIN_SUFFIXES and path.is_file()
        for table in open_tables(path, partial(is_header, named=named))
    ]
