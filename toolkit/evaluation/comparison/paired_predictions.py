"""Getting every run's predictions for the same images."""

from collections.abc import Sequence
from dataclasses import dataclass

from toolkit.calibration.validation import infer_validation
from toolkit.data.cases import Case, data_hash, load_cases
from toolkit.data.dataset import Dataset, DataSource, Split
from toolkit.data.reading import read_dataset
from toolkit.errors import InputError
from toolkit.evaluation import tables
from toolkit.evaluation.answers import decide
from toolkit.evaluation.comparison.comparability import (
    images_in,
    require_same_labels,
    require_same_split,
)
from toolkit.evaluation.comparison.entries import Entry
from toolkit.evaluation.comparison.predictions import Predictions
from toolkit.progress import say
from toolkit.runs.held_out import fitted_groups, own_source, stored_partition
from toolkit.runs.run import Run
from toolkit.screening.inference import infer
from toolkit.text import printable

_PREDICTIONS = "predictions.csv"


@dataclass(frozen=True)
class Outside:
    """Data that is not every run's own."""

    dataset: Dataset
    left_out: int
    """Images of lesions that some run was fitted on."""


@dataclass(frozen=True)
class PairedPredictions:
    """One test, sat by every entry."""

    split: Split
    predictions: Sequence[Sequence[Predictions]]
    """For each entry, those of each of its runs."""
    outside: Outside | None = None


def sit(entries: Sequence[Entry], data: DataSource | None, split: Split) -> PairedPredictions:
    """Judge the runs on their own `split`, or on `data` if that is not the data of them all."""
    require_same_labels(entries)
    runs = [run for entry in entries for run in entry.runs]
    if data is None:
        require_same_split(entries, split)
        if split is Split.TEST:
            return PairedPredictions(split, [list(map(_stored, entry.runs)) for entry in entries])

    source = data or own_source(runs[0])
    dataset = read_dataset(source)
    cases = {side: load_cases(dataset, side) for side in {run.recipe.canvas for run in runs}}
    every = cases[runs[0].recipe.canvas]
    found = data_hash(every)
    strangers = [run for run in runs if run.provenance.data_hash != found]
    if not strangers:
        require_same_split(entries, split)
        own = [[_own(run, cases[run.recipe.canvas], split) for run in x.runs] for x in entries]
        return PairedPredictions(split, own)
    if split is Split.VALIDATION:
        raise InputError(
            f"{source.paths[0]} is not the data that {strangers[0].folder.path} was made from, so "
            "it doesn't hold that run's validation split. Give that data with --data, or leave "
            "out --split to compare on the images that no run has seen."
        )

    memory = frozenset().union(*(run.folder.read_fitted_ids() for run in runs))
    seen = fitted_groups(every, memory)
    left_out = sum(case.group in seen for case in every)
    if left_out == len(every):
        raise InputError(
            f"Each of the {len(every)} images of {source.paths[0]} is of a lesion or patient that "
            "some run was fitted on. Give other lesions, with ids that their data doesn't use."
        )
    unseen = {side: [case for case in cases[side] if case.group not in seen] for side in cases}
    screened = [[_screen(run, unseen[run.recipe.canvas], split) for run in x.runs] for x in entries]
    return PairedPredictions(split, screened, Outside(dataset, left_out))


def _own(run: Run, cases: Sequence[Case], split: Split) -> Predictions:
    if split is Split.TEST and (run.folder.report / _PREDICTIONS).is_file():
        return _stored(run)
    return _screen(run, stored_partition(run.folder, cases).parts()[split], split)


def _stored(run: Run) -> Predictions:
    file = run.folder.report / _PREDICTIONS
    if not file.is_file():
        raise InputError(
            f"The run {run.folder.path} keeps no {file.name}, so its images must be screened. "
            f"Give its {run.provenance.layout} data, or other labelled images, with --data."
        )
    damaged = f"{file} is damaged, or is not of this run's test split. Copy the run again."
    try:
        predictions = Predictions.parse(file.read_bytes().decode("utf-8-sig"), run.labels)
    except ValueError as error:
        raise InputError(damaged) from error
    if predictions.images.tolist() != sorted(images_in(run, Split.TEST)):
        raise InputError(damaged)
    return predictions


def _screen(run: Run, cases: Sequence[Case], split: Split) -> Predictions:
    say(printable(f"Screening {len(cases)} images with {run.folder.path}"))
    if split is Split.VALIDATION:
        raw = infer_validation(run.predictor, cases, run.labels, run.recipe)
    else:
        raw = infer(run.predictor, cases, "Screening")
    return Predictions.parse(tables.predictions(decide(run, cases, raw)), run.labels)
