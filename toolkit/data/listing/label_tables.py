"""Choosing the tables that list a data set's images, and the column for each role."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolkit.data.dataset import Columns
from toolkit.data.layouts import class_folders, public_layout
from toolkit.data.layouts.layout import Layout
from toolkit.data.listing.columns import Role, candidates, column
from toolkit.data.listing.folder import Folder, name_key
from toolkit.data.listing.table import Row, Table, column_key
from toolkit.errors import InputError
from toolkit.labels import recognise

_NEEDED = (Role.IMAGE, Role.LABEL)


@dataclass(frozen=True)
class LabelTable:
    table: Table
    layout: Layout
    sides: list[Table]
    """Other tables that say more of its images."""
    rows: list[Row]
    """With the cells that `sides` add."""
    columns: dict[Role, str]


def choose_label_tables(
    path: Path, tables: Sequence[Table], folder: Folder, named: Columns
) -> list[LabelTable]:
    """Return the tables that list the images at `path`. Class folders need none."""
    found = _with_layouts(path, tables, folder, named)
    others = [table for table in tables if all(table is not used for used, _ in found)]
    return [_joined(table, layout, others, named) for table, layout in found]


def _with_layouts(
    path: Path, tables: Sequence[Table], folder: Folder, named: Columns
) -> list[tuple[Table, Layout]]:
    if public := [(table, layout) for table in tables if (layout := public_layout(table))]:
        return [(table, _adjusted(layout, table, named)) for table, layout in public]
    if own := [t for t in tables if all(candidates(role, t.headers, named) for role in _NEEDED)]:
        # A table deeper in the folder than another is more likely a backup.
        depth = min(len(table.path.parts) for table in own)
        return [(t, _own_layout(t, named)) for t in own if len(t.path.parts) == depth]
    # No header says "label", so the labels are in the folders' names or in an unusual column.
    for table in (t for t in tables if t.path == path or _names_images(t, folder)):
        image = column(Role.IMAGE, table.headers, named, table.name)
        if image and any(map(recognise, set(class_folders.classes(folder).values()))):
            return [(table, class_folders.layout(folder, image))]
        lacking = [role for role in _NEEDED if not candidates(role, table.headers, named)]
        raise InputError(
            f"{table.name} has no column that is plainly the {' or the '.join(lacking)}. "
            f"Its header reads: {', '.join(table.headers[:30])}. Add a header row if it has none, "
            f"and pass {' and '.join(f'--{role}-column' for role in lacking)}."
        )
    return []


def _own_layout(table: Table, named: Columns) -> Layout:
    image, label = (column(role, table.headers, named, table.name) for role in _NEEDED)
    return Layout("table", (image, label), lambda row: row[label])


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


def _joined(table: Table, layout: Layout, others: Sequence[Table], named: Columns) -> LabelTable:
    image = layout.columns[0]
    sides = [other for other in others if layout.is_aided_by(other)]
    keyed = [side for side in sides if side.has(image)]
    extra: dict[str, dict[str, str]] = defaultdict(dict)
    for row in (row for side in keyed for row in side.rows()):
        extra[name_key(row[image])].update(row.cells)
    rows = [replace(r, cells={**extra[name_key(r[image])], **r.cells}) for r in table.rows()]
    added = {column_key(h): h for side in keyed for h in side.headers if not table.has(h)}
    columns = {
        role: column(role, [*table.headers, *added.values()], named, table.name)
        for role in (Role.LESION, Role.PATIENT, Role.SPLIT)
    }
    return LabelTable(table, layout, sides, rows, {Role.IMAGE: image, **columns})
