"""Refit a run's calibration and thresholds, for a new site or another policy."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from toolkit.data.dataset import DataSource
from toolkit.data.split import CALIBRATION_SHARES, Partition, assign
from toolkit.errors import InputError
from toolkit.progress import say
from toolkit.recipe import with_policy
from toolkit.runs.held_out import HeldOut, hold_out
from toolkit.runs.label_matching import describe_all
from toolkit.runs.run import Run, load_run
from toolkit.workflows.new_run import begin, finish, new_record, vacant_folder, writing


def calibrate(
    run: str | Path,
    data: DataSource | None = None,
    out: Path | None = None,
    settings: Sequence[str] = (),
) -> Run:
    """Return a new run with the network of `run`, and its policy changed by `settings`.

    The run's own data keeps its split. Of other data, the part that the run has not seen is
    split in halves: one to calibrate on, and one to report on.
    """
    folder, parent = vacant_folder(out), load_run(run)
    recipe = with_policy(parent.recipe, parent.recipe, settings)
    labels = describe_all([label.label for label in parent.labels], recipe.risks)
    found = hold_out(parent, data)
    partition = found.own or _halves(found, recipe.split_seed)
    found = replace(found, unseen=partition.test, own=partition)
    record = new_record(labels, found, [parent], panel=parent.panel)
    with writing(folder):
        begin(folder, recipe, record, partition, [parent])
        return finish(folder, parent.predictor.resampled(recipe.samples), parent.history, found)


def _halves(found: HeldOut, seed: int) -> Partition:
    if found.left_out:
        say(f"Left out {found.left_out} images of lesions that the run was fitted on")
    partition = Partition.of(found.unseen, assign(found.unseen, CALIBRATION_SHARES, seed))
    if not partition.test:
        raise InputError(
            f"{found.source.paths[0]} has too few unseen lesions to split: "
            f"{len(found.unseen)} image(s). Give at least two lesions of a class."
        )
    return partition
