"""Adding what other tables say of the images or lesions that a label table lists."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

from toolkit.data.dataset import Role
from toolkit.data.layouts.layout import Layout
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.table import Row, RowError, Table, column_key
from toolkit.errors import InputError


def all_headers(*tables: Table) -> list[str]:
    """Return the headers of `tables`, each in its first spelling."""
    headers: dict[str, str] = {}
    for header in (header for table in tables for header in table.headers):
        headers.setdefault(column_key(header), header)
    return list(headers.values())


def images_of_lesions(table: Table, layout: Layout, others: Sequence[Table]) -> Table:
    """Return the one of `others` that lists the images of the lesions in `table`."""
    needed = (*layout.columns.headers(Role.LESION), *layout.columns.headers(Role.IMAGE))
    lesions = {row[needed[0]] for row in table.rows()}
    for other in others:
        if other.has(*needed) and any(row[needed[0]] in lesions for row in other.rows()):
            return other
    raise InputError(
        f"{table.name} names lesions, not images. Put {layout.name}'s metadata table beside it."
    )


def row_for_each_image(rows: Sequence[Row], images: Table, layout: Layout) -> list[Row]:
    (lesion,) = layout.columns.headers(Role.LESION)
    of_lesion: dict[str, list[Row]] = defaultdict(list)
    for row in images.rows():
        of_lesion[row[lesion]].append(row)
    return [
        replace(row, cells={**image.cells, **row.cells})
        for row in rows
        for image in of_lesion.get(row[lesion], [row])
    ]


def with_cells_of(sides: Sequence[Table], rows: list[Row], image: str, folder: Folder) -> list[Row]:
    """Return `rows` with the cells that `sides` have for the same image file."""

    def key(row: Row) -> Hashable:
        with suppress(RowError):
            return folder.find(row[image])[0]
        return row[image]

    extra: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for row in (row for side in sides for row in side.rows()):
        extra[key(row)].update(row.cells)
    return [replace(row, cells={**extra[key(row)], **row.cells}) for row in rows] if sides else rows
