"""Reading data: list the files, open the tables, choose the columns, and make samples."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from toolkit.data.dataset import Dataset, DataSource, Role, Sample
from toolkit.data.layouts import class_folders, ham10000
from toolkit.data.listing.combine import combine
from toolkit.data.listing.contents import open_set
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.label_tables import LabelTable, choose_label_tables
from toolkit.data.listing.patients import with_patients
from toolkit.data.listing.relabel import relabel
from toolkit.data.listing.samples import make_samples
from toolkit.data.listing.table import SUFFIXES, Table
from toolkit.data.public_ids import in_ham10000
from toolkit.data.records.labelled import read_labelled, records_among
from toolkit.errors import InputError
from toolkit.labels import Risk, risk_of
from toolkit.pictures.files import skipped
from toolkit.text import printable


def read_dataset(source: DataSource) -> Dataset:
    """List the labelled images of `source`, and every problem with its rows and files."""
    records = records_among(source.paths, source.outcomes)
    opened = [(path, *open_set(path, source)) for path in source.paths if path not in records]
    tables = [table for _, _, found in opened for table in found]
    for header, role in source.columns.named().items():
        if not any(table.has(header) for table in tables):
            seen = "".join(f" {t.name} has: {', '.join(t.headers[:30])}." for t in tables[:3])
            raise InputError(
                f"No table has the column {header!r}. Give --{role}-column a header as the table "
                f"has it.{seen}"
            )
    sets = [_read_set(*one, source) for one in opened]
    sets += [read_labelled(records, source.outcomes)] if records else []
    dataset = combine(relabel(sets, source.label_map))
    return replace(
        dataset,
        problems=tuple(map(printable, dataset.problems)),
        notes=tuple(map(printable, (*dataset.notes, *_cautions(dataset.samples)))),
    )


def _read_set(path: Path, folder: Folder, tables: list[Table], source: DataSource) -> Dataset:
    chosen = choose_label_tables(path, tables, folder, source.columns)
    dataset = make_samples(chosen, folder, source) if chosen else class_folders.read(folder)
    if not dataset.samples and not dataset.problems:
        raise InputError(f"The table for {folder.root} has no rows. Add a row for each image.")
    if not source.columns.lacks(Role.PATIENT):
        dataset = with_patients(dataset, folder)
    samples = dataset.samples
    # `..._Training_GroundTruth.csv` on its own is a data set, not a split of one.
    if len({sample.split for sample in samples}) == 1 or source.columns.lacks(Role.SPLIT):
        samples = tuple(replace(sample, split=None) for sample in samples)
    notes = (*dataset.notes, *_unused(folder, tables, chosen))
    dataset = replace(dataset, samples=samples, notes=notes)
    if any(file.name == "SYNTHETIC.txt" for file in folder.others):
        return replace(dataset, synthetic=True, licence=None, credit=None)
    if not dataset.licence and any(in_ham10000(sample.path.name) for sample in samples):
        return replace(dataset, licence=ham10000.TERMS.licence, credit=ham10000.TERMS.credit)
    return dataset


def _unused(folder: Folder, tables: Sequence[Table], chosen: Sequence[LabelTable]) -> Iterator[str]:
    """Yield notes on the files that are neither an image, nor its mask, nor a table in use."""
    used = [table for one in chosen for table in (one.table, *one.sides)]
    unused = [x for x in tables if x not in used and x.path.suffix.lower() in SUFFIXES]
    yield from (f"{table.name} is not used." for table in unused)
    told = {table.path for table in (*used, *unused)}
    if others := [x for x in folder.others if x not in told and x.name != "SYNTHETIC.txt"]:
        yield skipped(others, "are no pictures")
    masks = set(map(folder.mask_of, folder.images)) if folder.annotations else set()
    if maps := [path for path in folder.annotations if path not in masks]:
        yield skipped(maps, "are named like masks or maps, and are no image's lesion mask")


def _cautions(samples: Sequence[Sample]) -> Iterator[str]:
    if splits := Counter(sample.split for sample in samples if sample.split):
        counts = ", ".join(f"{count} {split}" for split, count in splits.items())
        yield f"The data comes with its own split: {counts}."
    if unidentified := sum(not (sample.lesion or sample.patient) for sample in samples):
        yield (
            f"{unidentified} of {len(samples)} images have no lesion or patient id, "
            "so leakage between splits can't be ruled out. If you have such ids, give them in a "
            "table, with --lesion-column or --patient-column."
        )
    if unknown := sorted(x for x in {s.label for s in samples} if risk_of(x) is Risk.UNKNOWN):
        options = " ".join(f"--map-label {shlex.quote(f'{x}=CLASS')}" for x in unknown[:3])
        yield (
            f"The risk of {', '.join(unknown)} is unknown, and counts as serious unless the recipe "
            f"gives it. Or pass {options}, with mel, nv, benign or another class for CLASS."
        )
