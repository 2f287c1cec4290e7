"""From the rows of label tables to samples, with a problem for each row or image left over."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from toolkit.data.dataset import Dataset, DataSource, Sample, Split
from toolkit.data.layouts.layout import Terms
from toolkit.data.listing.columns import Role
from toolkit.data.listing.folder import Folder, RowError, name_key
from toolkit.data.listing.label_tables import LabelTable
from toolkit.data.listing.table import SUFFIXES, Row, Table
from toolkit.data.listing.values import known, split_named, traits_of
from toolkit.data.public_ids import UNSCORED, isic_id
from toolkit.labels import contradict


def make_samples(
    chosen: Sequence[LabelTable], tables: Sequence[Table], folder: Folder, source: DataSource
) -> Dataset:
    """List the images of the `chosen` among `tables`, labelled as typed."""
    samples: list[Sample] = []
    problems: list[str] = []
    notes: list[str] = []
    listed: set[Path] = set()
    names: dict[str, Terms | None] = {}
    copies = 0
    for one in chosen:
        terms = one.layout.terms(one.rows) if one.layout.terms else None
        names["table" if one.layout.terms and not terms else one.layout.name] = terms
        links, split = _duplicate_links(one), _split_in_name(one.table)
        for row in one.rows:
            name = row[one.columns[Role.IMAGE]]
            if isic_id(name) == UNSCORED:
                listed.update(folder.namesakes(UNSCORED))
                notes.append(f"{UNSCORED} is left out, as it is from ISIC 2018's scores.")
                continue
            try:
                if not name:
                    raise RowError(f"no image is named under {one.columns[Role.IMAGE]!r}")
                files = folder.find(name)
                listed.update(files)
                copies += len(files) - 1
                sample = _sample(one, row, files[0], folder, split)
                ties = frozenset(links.get(name_key(name), ()))
                samples.append(replace(sample, links=ties, published=bool(terms)))
            except RowError as error:
                problems.append(f"{row.origin}: {error}.")
    unlisted = [path for path in folder.images if path not in listed]
    if copies:
        notes.append(f"{copies} files are identical copies of listed images.")
    used = {table.name for one in chosen for table in (one.table, *one.sides)}
    unused = [t for t in tables if t.name not in used and t.path.suffix.lower() in SUFFIXES]
    notes += [f"{table.name} is not used." for table in unused]
    if not source.only_listed:
        advice = "Add one, move it away, or pass --only-listed."
        problems += [f"{path}: no row names this image. {advice}" for path in unlisted]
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


def _sample(table: LabelTable, row: Row, path: Path, folder: Folder, split: Split | None) -> Sample:
    if row.overflows:
        raise RowError("it has more cells than the header; quote a cell that holds a separator")
    if not (label := table.layout.label(row)):
        raise RowError(f"{path.name} has no label")
    folders = folder.folders_of(path)
    if folders and contradict(label, folders[-1]):
        raise RowError(f"{path} has different labels: {label!r} here, {folders[-1]!r} by folder")
    if (text := row[table.columns[Role.SPLIT]]) and not (split := split_named(text)):
        raise RowError(f"the split is {text!r}, not train, val or test")
    sample = Sample(
        image="/".join((*folders, path.name)),
        path=path,
        label=label,
        lesion=known(row[table.columns[Role.LESION]]),
        patient=known(row[table.columns[Role.PATIENT]]),
        mask=folder.mask_of(path),
        split=split or next(filter(None, map(split_named, folders)), None),
        traits=traits_of(row),
        origin=row.origin,
    )
    return table.layout.refine(sample, row)


def _split_in_name(table: Table) -> Split | None:
    words = re.split(r"[\W_]+", table.name.removeprefix(str(table.path.parent)))
    splits = set(filter(None, map(split_named, words)))
    return splits.pop() if len(splits) == 1 else None


def _duplicate_links(table: LabelTable) -> dict[str, set[str]]:
    links: dict[str, set[str]] = defaultdict(set)
    if headers := table.layout.duplicates:
        for row in (row for side in table.sides if side.has(*headers) for row in side.rows()):
            first, second = (name_key(row[header]) for header in headers)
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
