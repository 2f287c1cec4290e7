"""Refit a run's calibration and thresholds, for a new site or another policy."""

from toolkit.data.loading import DataLike
from toolkit.data.split import CALIBRATION_SHARES, Partition, assign
from toolkit.errors import InputError
from toolkit.progress import say
from toolkit.recipe import Settings, with_policy
from toolkit.runs.label_matching import describe_all
from toolkit.runs.leakage import HeldOut, unseen
from toolkit.runs.own_data import OwnData, is_own, load_for, stored_partition
from toolkit.runs.run import Run, RunLike, load_run
from toolkit.storage import PathLike
from toolkit.workflows.new_run import begin, finish, new_record, vacant_folder, writing


def calibrate(
    run: RunLike,
    data: DataLike | None = None,
    out: PathLike | None = None,
    settings: Settings = (),
    **policy: object,
) -> Run:
    """Return a new run with the network of `run`, and a policy such as `miss_rate=0.02`.

    The run's own data keeps its split. Of other data, the part that the run has not seen is
    split in halves: one to calibrate on, and one to report on.
    """
    folder, parent = vacant_folder(out), load_run(run)
    recipe = with_policy(parent.recipe, parent.recipe, settings, policy)
    labels = describe_all([label.label for label in parent.labels], recipe.risks)
    loaded = load_for(parent, data)
    if is_own(parent, loaded):
        partition = stored_partition(parent.folder, loaded.cases)
    else:
        partition = _halves(unseen(loaded, [parent]), recipe.split_seed)
    record = new_record(labels, loaded, [parent], panel=parent.panel)
    with writing(folder):
        begin(folder, recipe, record, partition, [parent])
        predictor = parent.predictor.resampled(recipe.samples)
        return finish(folder, predictor, parent.history, OwnData(loaded, partition))


def _halves(found: HeldOut, seed: int) -> Partition:
    if found.left_out:
        say(f"Left out {found.left_out} images of lesions that the run was fitted on")
    partition = Partition.of(found.cases, assign(found.cases, CALIBRATION_SHARES, seed))
    if not partition.test:
        raise InputError(
            f"{found.data.source.paths[0]} has too few unseen lesions to split: "
            f"{len(found.cases)} image(s). Give at least two lesions of a class."
        )
    return partition
