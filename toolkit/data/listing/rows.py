"""From the rows of label tables to samples, with a problem for each row or image left over."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolkit.data.dataset import Dataset, DataSource, Sample, Split
from toolkit.data.isic_ids import UNSCORED, isic_id
from toolkit.data.listing.columns import Role, column
from toolkit.data.listing.folder import Folder, RowError, name_key
from toolkit.data.listing.layout import Layout, Terms
from toolkit.data.listing.table import SUFFIXES, Row, Table, column_key
from toolkit.data.listing.values import known, split_named, traits_of
from toolkit.labels import contradict


def read_tables(
    tables: Sequence[tuple[Table, Layout]],
    side_tables: Sequence[Table],
    folder: Folder,
    source: DataSource,
) -> Dataset:
    """List the images of `tables`, labelled as typed. `side_tables` may add ids and traits."""
    samples: list[Sample] = []
    problems: list[str] = []
    notes: list[str] = []
    listed: set[Path] = set()
    names: dict[str, Terms | None] = {}
    copies = 0
    for table, layout in tables:
        reader, rows = _Reader.of(table, layout, side_tables, folder, source)
        terms = layout.terms(rows) if layout.terms else None
        names["table" if layout.terms and not terms else layout.name] = terms
        for row in rows:
            if isic_id(row[layout.columns[0]]) == UNSCORED:
                listed.update(folder.namesakes(UNSCORED))
                notes.append(f"{UNSCORED} is left out, as it is from ISIC 2018's scores.")
                continue
            try:
                files = reader.files(row)
                listed.update(files)
                copies += len(files) - 1
                samples.append(reader.sample(row, files[0], published=bool(terms)))
            except RowError as error:
                problems.append(f"{row.origin}: {error}.")
    unlisted = [path for path in folder.images if path not in listed]
    if copies:
        notes.append(f"{copies} files are identical copies of listed images.")
    notes += [
        f"{table.name} is not used."
        for table in side_tables
        if table.path.suffix.lower() in SUFFIXES
        and not any(layout.is_aided_by(table) for _, layout in tables)
    ]
    if not source.only_listed:
        problems += [
            f"{path}: no row names this image. Add one, move it away, or pass --only-listed."
            for path in unlisted
        ]
    elif unlisted:
        notes.append(f"{len(unlisted)} images in {folder.root} have no row and are left out.")
    public = [terms for terms in names.values() if terms]
    return Dataset(
        " + ".join(names),
        tuple(_with_distinct_lesions(samples)),
        tuple(problems),
        licence="; ".join(dict.fromkeys(terms.licence for terms in public)) or None,
        credit="; ".join(terms.credit for terms in public) or None,
        notes=tuple(notes),
    )


@dataclass(frozen=True)
class _Reader:
    """Reads the rows of one table."""

    layout: Layout
    folder: Folder
    columns: dict[Role, str]
    split: Split | None
    """The split that the table's own name gives."""
    links: dict[str, set[str]]

    @classmethod
    def of(
        cls,
        table: Table,
        layout: Layout,
        others: Sequence[Table],
        folder: Folder,
        source: DataSource,
    ) -> tuple["_Reader", list[Row]]:
        """Return a reader for `table`, and its rows with what `others` say of the same images."""
        image = layout.columns[0]
        sides = [other for other in others if other.has(image) and layout.is_aided_by(other)]
        extra: dict[str, dict[str, str]] = defaultdict(dict)
        for row in (row for side in sides for row in side.rows()):
            extra[name_key(row[image])].update(row.cells)
        rows = [
            replace(row, cells={**extra[name_key(row[image])], **row.cells}) if sides else row
            for row in table.rows()
        ]
        added = {column_key(h): h for side in sides for h in side.headers if not table.has(h)}
        headers = [*table.headers, *added.values()]
        columns = {
            role: column(role, headers, source.columns, table.name)
            for role in (Role.LESION, Role.PATIENT, Role.SPLIT)
        }
        words = re.split(r"[\W_]+", table.name.removeprefix(str(table.path.parent)))
        splits = set(filter(None, map(split_named, words)))
        split = splits.pop() if len(splits) == 1 else None
        return cls(layout, folder, columns, split, _duplicate_links(layout, others)), rows

    def files(self, row: Row) -> list[Path]:
        if not (name := row[self.layout.columns[0]]):
            raise RowError(f"no image is named under {self.layout.columns[0]!r}")
        return self.folder.find(name)

    def sample(self, row: Row, path: Path, *, published: bool) -> Sample:
        if row.overflows:
            raise RowError("it has more cells than the header; quote a cell that holds a separator")
        if not (label := self.layout.label(row)):
            raise RowError(f"{path.name} has no label")
        folders = self.folder.folders_of(path)
        if folders and contradict(label, folders[-1]):
            raise RowError(
                f"{path} has different labels: {label!r} here, {folders[-1]!r} by folder"
            )
        sample = Sample(
            image="/".join((*folders, path.name)),
            path=path,
            label=label,
            lesion=known(row[self.columns[Role.LESION]]),
            patient=known(row[self.columns[Role.PATIENT]]),
            mask=self.folder.mask_of(path),
            split=self._split(row, folders),
            traits=traits_of(row),
            links=frozenset(self.links.get(name_key(path.name), ())),
            published=published,
            origin=row.origin,
        )
        return self.layout.refine(sample, row)

    def _split(self, row: Row, folders: Sequence[str]) -> Split | None:
        if not (text := row[self.columns[Role.SPLIT]]):
            return self.split or next(filter(None, map(split_named, folders)), None)
        if not (split := split_named(text)):
            raise RowError(f"the split is {text!r}, not train, val or test")
        return split


def _duplicate_links(layout: Layout, tables: Sequence[Table]) -> dict[str, set[str]]:
    links: dict[str, set[str]] = defaultdict(set)
    for table in tables:
        if layout.duplicates and table.has(*layout.duplicates):
            for row in table.rows():
                first, second = (name_key(row[header]) for header in layout.duplicates)
                links[first].add(f"image {second.upper()}")
                links[second].add(f"image {first.upper()}")
    return links


def _with_distinct_lesions(samples: Sequence[Sample]) -> list[Sample]:
    """Put the patient's id before a lesion id that several patients have, such as `1`."""
    patients: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        if sample.lesion and sample.patient:
            patients[sample.lesion.upper()].add(sample.patient.upper())
    return [
        replace(sample, lesion=f"{sample.patient}/{sample.lesion}")
        if sample.lesion and sample.patient and len(patients[sample.lesion.upper()]) > 1
        else sample
        for sample in samples
    ]
