"""Refit a run's calibration and thresholds, for a new site or another policy."""

from toolkit.calibration.guarantee import plan_guarantees
from toolkit.data.dataset import Split
from toolkit.data.loading import DataLike, LabelledData
from toolkit.data.split import Partition
from toolkit.errors import InputError
from toolkit.progress import say
from toolkit.recipe import Settings, with_policy
from toolkit.runs.inheritance import inherit
from toolkit.runs.label_matching import describe_all
from toolkit.runs.leakage import NOTHING_SEEN, Seen, seen_by, without
from toolkit.runs.own_data import OwnData, is_own, load_for, stored_partition
from toolkit.runs.run import Run, RunLike, load_run
from toolkit.storage import PathLike
from toolkit.workflows.new_run import begin, finish, new_record, vacant_folder, writing

_FEWEST_GROUPS = 10


def calibrate(
    run: RunLike,
    data: DataLike | None = None,
    out: PathLike | None = None,
    settings: Settings = (),
    **policy: object,
) -> Run:
    """Return a new run with the network of `run`, and a policy such as `miss_rate=0.02`.

    The run's own data keeps its split. Of other data, every lesion that the network was not
    trained on is calibrated on, and the report comes from cross-fitting, unless the data marks
    a test split. A serious class with too few lesions keeps the thresholds of `run`.
    """
    folder, parent = vacant_folder(out), load_run(run)
    recipe = with_policy(parent.recipe, parent.recipe, settings, policy)
    labels = describe_all([label.label for label in parent.labels], recipe.risks)
    loaded = load_for(parent, data)
    if is_own(parent, loaded):
        seen, partition = NOTHING_SEEN, stored_partition(parent.folder, loaded.cases)
    else:
        seen = seen_by([parent], loaded.cases)
        partition = _untrained(loaded, seen)
    own = OwnData(loaded, partition)
    inherited = inherit(parent, own, recipe.miss_rate) if recipe.keep_parent else None
    plan = plan_guarantees(partition.validation, labels, recipe, inherited)
    eased = any(
        old.risk.serious > new.risk.serious for old, new in zip(parent.labels, labels, strict=True)
    )
    if any(x.inherited for x in plan) and (eased or recipe.samples != parent.recipe.samples):
        raise InputError(
            "Some classes have too few lesions here, and keep thresholds that another number of "
            "samples, or a serious class made benign, would void. Leave those settings alone, or "
            "give up that protection with --set keep_parent=false."
        )
    record = new_record(labels, own, [parent], seen, inherited, ensemble=parent.ensemble)
    with writing(folder):
        begin(folder, recipe, record, own, [parent])
        return finish(folder, parent.predictor.resampled(recipe.samples), parent.history, own)


def _untrained(data: LabelledData, seen: Seen) -> Partition:
    cases = without(data, seen.trained)
    if left_out := len(data.cases) - len(cases):
        say(f"Left out {left_out} images of lesions that the network was trained on")
    test = {case.group for case in cases if case.sample.split is Split.TEST} - seen.calibrated
    splits = {c.group: Split.TEST if c.group in test else Split.VALIDATION for c in cases}
    if (count := len(splits) - len(test)) < _FEWEST_GROUPS:
        raise InputError(
            f"{data.source.paths[0]} has {count} separate lesion(s) to calibrate on. "
            f"Give at least {_FEWEST_GROUPS}."
        )
    return Partition.of(cases, splits)
