"""Choosing the tables that list a data set's images, and the columns for each role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from toolkit.data.dataset import Columns, Role, Trait
from toolkit.data.layouts import PUBLIC_LAYOUTS, class_folders, public_layout
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.column_content import class_columns, rival_diagnoses
from toolkit.data.listing.columns import ambiguous, candidates, choose, named_among
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.shared_ids import filled_down, looks_like_shared_id
from toolkit.data.listing.side_tables import (
    all_headers,
    images_of_lesions,
    row_for_each_image,
    with_cells_of_image,
    with_cells_of_lesion,
)
from toolkit.data.listing.table import Row, Table, column_key
from toolkit.data.listing.values import image_type_column, marked_class, trait_columns
from toolkit.errors import InputError
from toolkit.labels import Risk, risk_of
from toolkit.pictures.files import SUFFIXES

_OWN = Layout("table", (), Columns())
_BY_FOLDER = Layout(class_folders.NAME, (), Columns())
_CASE = re.compile("case|record")


@dataclass(frozen=True, eq=False)
class LabelTable:
    """A table that lists images, and how to read it."""

    table: Table
    layout: Layout
    folder: Folder
    sides: list[Table]
    """Other tables that say more of its images."""
    headers: list[str]
    rows: list[Row]
    """These two include what `sides` add."""
    roles: Mapping[Role, tuple[str, ...]]
    traits: Mapping[str, tuple[str, ...]]
    image_type: str
    """The header of the column that tells dermoscopy from other pictures, if there is one."""
    notes: tuple[str, ...] = ()
    """What was concluded from its cells."""

    @cached_property
    def terms(self) -> Terms | None:
        return self.layout.terms(self.rows) if self.layout.terms else None

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The headers that were taken for each role and trait."""
        roles = {str(role): headers for role, headers in self.roles.items() if headers}
        traits = {
            str(trait): headers for trait, headers in self.traits.items() if trait not in roles
        }
        return roles | traits | ({"image_type": (self.image_type,)} if self.image_type else {})

    @property
    def unused(self) -> list[str]:
        used = {header for headers in self.columns.values() for header in headers}
        return [header for header in self.headers if header not in used]

    def header(self, role: Role) -> str:
        return self.roles[role][0] if self.roles[role] else ""

    def label(self, row: Row, image: Path | None = None) -> str:
        """Return the label of `row` as typed. Only class folders need to know its `image`."""
        if self.layout is _BY_FOLDER:
            return self._classes[image or self.find(row[self.header(Role.IMAGE)])[0]]
        if self.layout.label:
            return self.layout.label(row)
        headers = self.roles[Role.LABEL]
        return marked_class(row, headers) if len(headers) > 1 else row[self.header(Role.LABEL)]

    def find(self, name: str) -> list[Path]:
        return self.folder.find(name, near=self.table.path.parent)

    @cached_property
    def _classes(self) -> dict[Path, str]:
        return class_folders.classes(self.folder)


def choose_label_tables(
    path: Path, tables: Sequence[Table], folder: Folder, named: Columns
) -> list[LabelTable]:
    """Return the tables that list the images at `path`. Class folders need none."""
    layouts = _public(tables) or _own(tables, named) or _unlabelled(path, tables, folder, named)
    others = [table for table in tables if table not in layouts]
    chosen = [_label_table(t, layout, others, folder, named) for t, layout in layouts.items()]
    for one in chosen:
        if not (one.terms or one.layout.label or named_among(Role.LABEL, one.headers, named)):
            _refuse_rival_diagnoses(one)
    if named.lacks(Role.PATIENT):
        return chosen
    return [_with_patients_filled_down(one) for one in _with_patients(chosen, named)]


def _public(tables: Sequence[Table]) -> dict[Table, Layout]:
    """Return the tables of public layouts. Of a set that comes in two forms, the first."""
    found = {table: layout for table in tables if (layout := public_layout(table))}
    first = {x.name: x for x in reversed(PUBLIC_LAYOUTS) if x in found.values()}
    return {table: layout for table, layout in found.items() if layout is first[layout.name]}


def _own(tables: Sequence[Table], named: Columns) -> dict[Table, Layout]:
    """Return the tables with images and labels. One deeper in the folder is likely a backup."""
    own = [
        table
        for table in tables
        if (images := candidates(Role.IMAGE, table.headers, named))
        and (
            candidates(Role.LABEL, table.headers, named)
            or class_columns([x for x in table.headers if x not in images], table.first_rows())
            or named.lacks(Role.LABEL)
        )
    ]
    depth = min((len(table.path.parts) for table in own), default=0)
    return {table: _OWN for table in own if len(table.path.parts) == depth}


def _unlabelled(
    path: Path, tables: Sequence[Table], folder: Folder, named: Columns
) -> dict[Table, Layout]:
    """Return the tables that give ids for images in class folders, or refuse an unclear one."""
    listing = [
        table
        for table in tables
        if table.path == path
        or (len(table.headers) > 1 and any(_names_images(table, x, folder) for x in table.headers))
    ]
    for table in listing[:1]:
        lacking = [r for r in (Role.IMAGE, Role.LABEL) if not candidates(r, table.headers, named)]
        risks = set(map(risk_of, set(class_folders.classes(folder).values())))
        if Role.IMAGE in lacking or risks <= {Risk.UNKNOWN}:
            raise InputError(
                f"{table.name} has no column that is plainly the {' or the '.join(lacking)}. "
                f"Its columns are: {', '.join(table.headers[:30])}. "
                f"Pass {' and '.join(f'--{role}-column' for role in lacking)}."
            )
    return dict.fromkeys(listing[:1], _BY_FOLDER)


def _names_images(table: Table, header: str, folder: Folder) -> bool:
    """Whether most of a column's first cells name an image."""
    cells = [row[header] for row in table.first_rows() if row[header]]
    return 2 * sum(bool(folder.namesakes(cell)) for cell in cells) > len(cells)


def _label_table(
    table: Table, layout: Layout, others: Sequence[Table], folder: Folder, named: Columns
) -> LabelTable:
    rows, headers, sides = list(table.rows()), table.headers, []
    if layout.lesions_only:
        sides.append(images_of_lesions(table, layout, others))
        rows, headers = row_for_each_image(rows, sides[0], layout), all_headers(table, *sides)
    images = _headers(Role.IMAGE, headers, layout, named, table.name)
    if not images:
        raise InputError(f"{table.name} needs a column of images. Name it with --image-column.")
    # A table that repeats the labels' columns is a backup, and says nothing new.
    own = layout.headers or candidates(Role.LABEL, headers, named)
    news = [x for x in others if not (own and x.has(*own))]
    keyed = {x: header for x in news if (header := _image_header(x, images[0], layout, folder))}
    rows = with_cells_of_image(keyed, rows, images[0], folder)
    sides += keyed
    lesions = () if layout.headers else candidates(Role.LESION, headers, named)[:1]
    for side in (x for x in news if lesions and x.has(*lesions) and x not in keyed):
        # Lesions may be numbered within each patient.
        patients = filter(side.has, candidates(Role.PATIENT, headers, named))
        rows = with_cells_of_lesion(side, rows, [*lesions, *patients])
        sides.append(side)
    repeated = {header for header in keyed.values() if not table.has(header)} - {images[0]}
    headers = [x for x in all_headers(table, *sides) if x not in repeated]
    sides += [x for x in others if layout.duplicates and x.has(*layout.duplicates)]

    roles = {role: _headers(role, headers, layout, named, table.name) for role in Role}
    if layout is _BY_FOLDER or named.lacks(Role.LABEL):
        roles[Role.LABEL] = ()
    elif not roles[Role.LABEL]:
        roles[Role.LABEL] = tuple(
            class_columns([x for x in table.headers if x not in images], rows)
        )
    if layout.label and (named_among(Role.LABEL, headers, named) or named.lacks(Role.LABEL)):
        layout = replace(layout, label=None)
    image_type = image_type_column(headers, rows)
    traits = trait_columns([x for x in headers if x != image_type and not _holds_paths(rows, x)])
    usual = {header for found in traits.values() for header in found}
    wanted = set(map(column_key, named.traits))
    traits |= {x: (x,) for x in headers if column_key(x) in wanted and x not in usual}
    return LabelTable(table, layout, folder, sides, headers, rows, roles, traits, image_type)


def _image_header(side: Table, image: str, layout: Layout, folder: Folder) -> str:
    """Return the header under which `side` names images, given the label table's `image`."""
    if side.has(image):
        return image
    usual = [] if layout.headers else candidates(Role.IMAGE, side.headers, Columns())
    return next((header for header in usual if _names_images(side, header, folder)), "")


def _headers(
    role: Role, headers: Sequence[str], layout: Layout, named: Columns, table: str
) -> tuple[str, ...]:
    """Return the headers for `role` that the user names, or the layout, or else the usual ones."""
    if named_among(role, headers, named) or named.lacks(role) or not layout.columns.headers(role):
        return choose(role, headers, named, table)
    return tuple(named_among(role, headers, layout.columns))


def _holds_paths(rows: Sequence[Row], header: str) -> bool:
    cells = [row[header] for row in rows[:50] if row[header]]
    return 2 * sum(Path(cell).suffix.lower() in SUFFIXES for cell in cells) > len(cells)


def _refuse_rival_diagnoses(table: LabelTable) -> None:
    # A column that is taken for something else may turn out to hold the diagnosis.
    others = [*table.unused, *table.roles[Role.LESION], *table.traits.get(Trait.CONFIRMATION, ())]
    others = [header for header in others if not _holds_paths(table.rows, header)]
    if rivals := rival_diagnoses(others, table.rows, table.label):
        ours = " / ".join(table.roles[Role.LABEL]) or "the folders' names"
        raise ambiguous(Role.LABEL, [ours, *rivals], table.table.name, next(iter(rivals.values())))


def _with_patients(tables: Sequence[LabelTable], named: Columns) -> list[LabelTable]:
    """Where no header plainly names the patient, take a column of ids that rows share."""
    unsure = [table for table in tables if not (table.terms or _names_patients(table, named))]
    rows = [row for table in unsure for row in table.rows]
    cases = [x for table in unsure for x in table.roles[Role.PATIENT] if any(r[x] for r in rows)]
    known = next(iter(cases or (table.header(Role.LESION) for table in unsure)), "")
    unused = {column_key(header): header for table in unsure for header in table.unused}
    sex = next((x for table in unsure for x in table.traits.get(Trait.SEX, ())), "")
    shared = [
        header
        for header in unused.values()
        if looks_like_shared_id(header, rows, known, sex) and not _holds_paths(rows, header)
    ]
    if not shared:
        return list(tables)
    if len(found := [*cases[:1], *shared]) > 1:
        raise ambiguous(Role.PATIENT, found, unsure[0].table.name, "Each looks like an id. ")
    note = (
        f"{shared[0]} looks like an id that rows share, so it is taken for the patient. "
        "If it is none, pass --patient-column none."
    )
    return [
        replace(table, roles={**table.roles, Role.PATIENT: tuple(shared)}, notes=(note,))
        if table in unsure
        else table
        for table in tables
    ]


def _with_patients_filled_down(table: LabelTable) -> LabelTable:
    header = table.header(Role.PATIENT)
    if table.terms or not (rows := filled_down(table.rows, header)):
        return table
    note = f"{header} names each patient once, so a row without one takes the one above."
    return replace(table, rows=rows, notes=(*table.notes, note))


def _names_patients(table: LabelTable, named: Columns) -> bool:
    """Whether the patient's column is certain. One patient may have several cases or records."""
    header = table.header(Role.PATIENT)
    plain = any(row[header] for row in table.rows) and not _CASE.match(column_key(header))
    return plain or bool(named_among(Role.PATIENT, table.headers, named))
