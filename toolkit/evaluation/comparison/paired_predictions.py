"""Getting every run's predictions for the same images."""

from collections.abc import Sequence
from dataclasses import dataclass

from toolkit.calibration.validation import infer_validation
from toolkit.data.cases import Case
from toolkit.data.dataset import Split
from toolkit.data.loading import DataLike, load_data
from toolkit.errors import InputError
from toolkit.evaluation.comparison.comparability import (
    images_in,
    require_same_labels,
    require_same_split,
)
from toolkit.evaluation.comparison.entries import Entry
from toolkit.evaluation.screened import decide
from toolkit.evaluation.tables import read_predictions
from toolkit.metrics.predictions import Predictions
from toolkit.progress import say
from toolkit.runs.leakage import HeldOut, unseen
from toolkit.runs.own_data import is_own, own_source, stored_partition
from toolkit.runs.run import Run
from toolkit.screening.inference import infer
from toolkit.text import printable

_PREDICTIONS = "predictions.csv"


@dataclass(frozen=True)
class PairedPredictions:
    """What every run said of the same images."""

    split: Split
    predictions: Sequence[Sequence[Predictions]]
    """For each entry, those of each of its runs."""
    outside: HeldOut | None = None
    """The data, if it is not every run's own."""


def pair(entries: Sequence[Entry], data: DataLike | None, split: Split) -> PairedPredictions:
    """Judge the runs on their own `split`, or on `data` if that is not the data of them all."""
    require_same_labels(entries)
    runs = [run for entry in entries for run in entry.runs]
    if data is None:
        require_same_split(entries, split)
        if split is Split.TEST:
            return PairedPredictions(split, [list(map(_stored, entry.runs)) for entry in entries])

    source = own_source(runs[0]) if data is None else data
    loaded = {side: load_data(source, side) for side in {run.recipe.canvas for run in runs}}
    found = loaded[runs[0].recipe.canvas]
    strangers = [run for run in runs if not is_own(run, found)]
    if not strangers:
        require_same_split(entries, split)
        own = [[_own(r, loaded[r.recipe.canvas].cases, split) for r in x.runs] for x in entries]
        return PairedPredictions(split, own)
    if split is Split.VALIDATION:
        raise InputError(
            f"{found.source.paths[0]} is not the data that {strangers[0].folder.path} was made "
            "from, so it doesn't hold that run's validation split. Give that data with --data, or "
            "leave out --split to compare on the images that no run has seen."
        )
    new = {side: unseen(each, runs) for side, each in loaded.items()}
    screened = [[_screen(r, new[r.recipe.canvas].cases, split) for r in x.runs] for x in entries]
    return PairedPredictions(split, screened, new[runs[0].recipe.canvas])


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
        predictions = read_predictions(file, run.labels)
    except ValueError as error:
        raise InputError(damaged) from error
    if sorted(predictions.images) != sorted(images_in(run, Split.TEST)):
        raise InputError(damaged)
    return predictions


def _screen(run: Run, cases: Sequence[Case], split: Split) -> Predictions:
    say(printable(f"Screening {len(cases)} images with {run.folder.path}"))
    if split is Split.VALIDATION:
        raw = infer_validation(run.predictor, cases, run.labels, run.recipe)
    else:
        raw = infer(run.predictor, cases, "Screening")
    return decide(run, cases, raw)
