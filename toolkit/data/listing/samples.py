"""From the rows of label tables to samples, with a problem for each row or image left over."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from toolkit.data.dataset import Dataset, DataSource, Role, Sample, Split
from toolkit.data.layouts import class_folders
from toolkit.data.listing.folder import Folder, name_key
from toolkit.data.listing.label_tables import LabelTable
from toolkit.data.listing.table import Row, RowError, Table
from toolkit.data.listing.values import (
    clean_id,
    is_close_up,
    is_of_type,
    split_named,
    splits_among,
    traits_of,
)
from toolkit.data.public_ids import UNSCORED, isic_id
from toolkit.errors import InputError
from toolkit.labels import Risk, contradict, mentioned_risks, risk_of, spells_diagnosis


@dataclass
class _Findings:
    """What the rows gave."""

    samples: list[Sample] = field(default_factory=list)
    close_ups: list[Sample] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    listed: set[Path] = field(default_factory=set)
    other_types: Counter[str] = field(default_factory=Counter)
    copies: int = 0


def make_samples(tables: Sequence[LabelTable], folder: Folder, source: DataSource) -> Dataset:
    """List the images of `tables`, labelled as typed."""
    found = _Findings()
    splits = splits_among(name for table in tables for name in _names(table.table))
    for table in tables:
        split = next(filter(None, map(splits.get, _names(table.table))), None)
        found.notes += _choices(table, split if len(tables) > 1 else None)
        _read_rows(table, split, source.image_type, found)
    if any(table.layout.name == class_folders.NAME for table in tables):
        found.problems += class_folders.conflicts(folder)
    _account_for_the_rest(found, folder, source)
    layouts = ("table" if x.layout.terms and not x.terms else x.layout.name for x in tables)
    terms = list(dict.fromkeys(table.terms for table in tables if table.terms))
    columns: dict[str, list[str]] = defaultdict(list)
    for role, headers in (item for table in tables for item in table.columns.items()):
        columns[role] += headers
    close_ups = {sample.path for sample in found.close_ups}
    shared = _shared_lesion_ids(found.samples)
    return Dataset(
        " + ".join(dict.fromkeys(layouts)),
        _with_distinct_lesions(found.samples, shared),
        tuple(found.problems),
        licence="; ".join(dict.fromkeys(one.licence for one in terms)) or None,
        credit="; ".join(one.credit for one in terms) or None,
        notes=tuple(found.notes),
        columns=columns,
        close_ups=_with_distinct_lesions(found.close_ups, shared),
        clinical=any(sample.path in close_ups for sample in found.samples),
    )


def _choices(table: LabelTable, split: Split | None) -> list[str]:
    """Return notes that say how `table` is read."""
    columns = [f"{role} = {', '.join(headers)}" for role, headers in table.columns.items()]
    notes = [f"Columns of {table.table.name}: {'; '.join(columns)}.", *table.notes]
    if split:
        notes.append(f"{table.table.name} is the {split} split, by its name.")
    return notes


def _read_rows(
    table: LabelTable, split: Split | None, image_type: str | None, found: _Findings
) -> None:
    links = _duplicate_links(table)
    for row in table.rows:
        names = [row[header] for header in table.roles[Role.IMAGE] if row[header]]
        found.close_ups += _close_ups(table, row, names)
        if (close_up := row[table.layout.close_up]) and close_up not in names:
            found.listed.update(_files_if_any(table, [close_up]))
            found.other_types["clinical"] += 1
        if UNSCORED in map(isic_id, names):
            found.listed.update(_files_if_any(table, names))
            found.notes.append(f"{UNSCORED} is left out, as it is from ISIC 2018's scores.")
            continue
        if table.image_type and not is_of_type(row[table.image_type], image_type):
            found.listed.update(_files_if_any(table, names))
            found.other_types[row[table.image_type]] += len(names)
            continue
        found.listed.update(_files_if_any(table, names[1:]))
        try:
            if not names:
                raise RowError(f"no image is named under {table.header(Role.IMAGE)!r}")
            photos = []
            for files in map(table.find, names):
                found.listed.update(files)
                found.copies += len(files) - 1
                photos.append(files[0])
            found.samples += [
                replace(sample, links=frozenset(links.get(name_key(sample.path.name), ())))
                for sample in _samples(table, row, photos, split)
            ]
        except RowError as error:
            found.problems.append(f"{row.origin}: {error}.")


def _close_ups(table: LabelTable, row: Row, names: Sequence[str]) -> Iterable[Sample]:
    """Yield the clinical photos of `row`, whose images are `names`."""
    if not (is_close_up(row[table.image_type]) or (table.layout.clinical and table.terms)):
        names = list(filter(None, [row[table.layout.close_up]]))
    for name in names:
        for path in _files_if_any(table, [name])[:1]:
            yield table.layout.refine(_unlabelled(table, row, path), row)


def _files_if_any(table: LabelTable, names: Iterable[str]) -> list[Path]:
    files: list[Path] = []
    for name in names:
        with suppress(RowError):
            files += table.find(name)
    return files


def _samples(
    table: LabelTable, row: Row, photos: Sequence[Path], split: Split | None
) -> Iterable[Sample]:
    if row.overflows:
        raise RowError("it has more cells than the header; quote a cell that holds a separator")
    if (text := row[table.header(Role.SPLIT)]) and not (split := split_named(text)):
        raise RowError(f"the split is {text!r}, not train, val or test")
    lesion = clean_id(row[table.header(Role.LESION)])
    if not lesion and len(table.roles[Role.IMAGE]) > 1:
        # The row's number or the photo's name would also be some lesion's in another data set.
        content = photos[0].read_bytes() if photos[0].exists() else row.origin.encode()
        lesion = hashlib.sha256(content).hexdigest()[:12]
    for path in photos:
        label, folders = table.label(row, path), table.folder.folders_of(path)
        if table.roles[Role.LABEL] and (other := _contradicting_folder(label, folders)):
            raise RowError(f"{path} has different labels: {label!r} here, {other!r} by folder")
        sample = replace(
            _unlabelled(table, row, path),
            label=label,
            lesion=lesion,
            mask=table.folder.mask_of(path),
            split=split or table.folder.split_of(path),
            traits=traits_of(row, table.traits),
        )
        yield table.layout.refine(sample, row)


def _unlabelled(table: LabelTable, row: Row, path: Path) -> Sample:
    return Sample(
        image="/".join((*table.folder.folders_of(path), path.name)),
        path=path,
        label="",
        lesion=clean_id(row[table.header(Role.LESION)]),
        patient=clean_id(row[table.header(Role.PATIENT)]),
        published=bool(table.terms),
        origin=row.origin,
    )


def _contradicting_folder(label: str, folders: Sequence[str]) -> str | None:
    """Return the image's own folder, if it is plainly a class of the opposite risk."""
    if not folders:
        return None
    *above, own = folders
    if spells_diagnosis(own):
        return own if contradict(label, own) else None
    # As in `nevus/turned out melanoma`, and unlike `melanoma study`.
    benign = all(risk_of(text) is Risk.BENIGN for text in (label, *above[-1:]))
    return own if above and benign and Risk.MALIGNANT in mentioned_risks(own) else None


def _account_for_the_rest(found: _Findings, folder: Folder, source: DataSource) -> None:
    """Add a note or a problem for the images that became no sample."""
    if found.copies:
        found.notes.append(f"{found.copies} files are copies of listed images.")
    if found.other_types:
        counts = ", ".join(f"{count} {kind!r}" for kind, count in found.other_types.items())
        message = f"Images that are not {source.image_type or 'dermoscopy'} are left out: {counts}."
        if not found.samples and not found.problems:
            raise InputError(f"{message} None remains. Choose a type with --image-type.")
        found.notes.append(message)
    unlisted = [path for path in folder.images if path not in found.listed]
    if not source.only_listed:
        advice = "Add one, move it away, or pass --only-listed."
        found.problems += [f"{path}: no row names this image. {advice}" for path in unlisted]
    elif unlisted:
        found.notes.append(f"{len(unlisted)} images in {folder.root} have no row and are left out.")


def _names(table: Table) -> list[str]:
    return [table.sheet, table.path.stem] if table.sheet else [table.path.stem]


def _duplicate_links(table: LabelTable) -> dict[str, set[str]]:
    links: dict[str, set[str]] = defaultdict(set)
    if headers := table.layout.duplicates:
        for row in (row for side in table.sides if side.has(*headers) for row in side.rows()):
            first, second = (name_key(row[header]) for header in headers)
            links[first].add(f"image {second.upper()}")
            links[second].add(f"image {first.upper()}")
    return links


def _shared_lesion_ids(samples: Sequence[Sample]) -> set[str]:
    """Return the lesion ids that several patients have, such as `1`, in upper case."""
    patients: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        if sample.lesion and sample.patient:
            patients[sample.lesion.upper()].add(sample.patient.upper())
    return {lesion for lesion, having in patients.items() if len(having) > 1}


def _with_distinct_lesions(samples: Sequence[Sample], shared: set[str]) -> tuple[Sample, ...]:
    """Put the patient's id before each lesion id that is `shared`."""
    return tuple(
        replace(sample, lesion=f"{sample.patient}/{sample.lesion}")
        if sample.lesion and sample.patient and sample.lesion.upper() in shared
        else sample
        for sample in samples
    )
