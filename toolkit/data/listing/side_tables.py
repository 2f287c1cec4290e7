"""Adding what other tables say of the images or lesions that a label table lists."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from toolkit.data.dataset import Role
from toolkit.data.layouts.layout import Layout
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.table import Row, RowError, Table, column_key
from toolkit.data.listing.values import clean_id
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
    return [_with(row, image.cells) for row in rows for image in of_lesion.get(row[lesion], [row])]


def with_cells_of_image(
    sides: Mapping[Table, str], rows: list[Row], image: str, folder: Folder
) -> list[Row]:
    """Return `rows` with what `sides`, each by its column of images, say of the same file."""

    def file(row: Row, header: str) -> Hashable:
        with suppress(RowError):
            return folder.find(row[header])[0]
        return row[header]

    extra: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for side, header in sides.items():
        for row in side.rows():
            extra[file(row, header)].update(row.cells)
    return [_with(row, extra[file(row, image)]) for row in rows] if sides else rows


def with_cells_of_lesion(side: Table, rows: list[Row], ids: Sequence[str]) -> list[Row]:
    """Return `rows` with what `side` says of the same lesion, which the columns `ids` identify."""

    def lesion(row: Row) -> tuple[str, ...]:
        return tuple((clean_id(row[header]) or "").upper() for header in ids)

    extra: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for row in side.rows():
        if all(lesion(row)):
            extra[lesion(row)].update(row.cells)
    return [_with(row, extra[lesion(row)]) for row in rows]


def _with(row: Row, cells: Mapping[str, str]) -> Row:
    return replace(row, cells={**cells, **row.cells})
