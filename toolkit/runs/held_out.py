"""The cases that a run may be calibrated or judged on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from toolkit.data.cases import Case, data_hash, load_cases
from toolkit.data.dataset import Dataset, DataSource
from toolkit.data.reading import read_dataset
from toolkit.data.split import Partition
from toolkit.errors import InputError
from toolkit.runs.folder import RunFolder
from toolkit.runs.run import Run
from toolkit.text import as_text


@dataclass(frozen=True)
class HeldOut:
    """A data set, as one run sees it."""

    source: DataSource
    dataset: Dataset
    cases: Sequence[Case]
    """Every case."""
    unseen: Sequence[Case]
    """Those of groups that neither the run nor its ancestors were fitted on."""
    own: Partition | None
    """The run's split, if this is the data it was made from."""

    @property
    def left_out(self) -> int:
        return len(self.cases) - len(self.unseen)


def hold_out(run: Run, source: DataSource | None) -> HeldOut:
    """Read `source`, or else the run's own data, and set aside what the run was fitted on."""
    place = source or own_source(run)
    dataset = read_dataset(place)
    cases = load_cases(dataset, run.recipe.canvas)
    if data_hash(cases) == run.provenance.data_hash:
        own = stored_partition(run.folder, cases)
        return HeldOut(place, dataset, cases, own.test, own)
    if source is None:
        raise InputError(
            f"The data in {place.paths[0]} has changed since the run {run.folder.path} was made. "
            "Pass it with --data to use the part that the run has not seen."
        )
    seen = fitted_groups(cases, run.folder.read_fitted_ids())
    unseen = [case for case in cases if case.group not in seen]
    if not unseen:
        raise InputError(
            f"The run was fitted on all {len(cases)} images of {place.paths[0]}, or on their "
            "lesion or patient ids. Give other lesions, with ids that the run's data doesn't use."
        )
    return HeldOut(place, dataset, cases, unseen, None)


def own_source(run: Run) -> DataSource:
    """Return the data that `run` was made from, if it is still where it was."""
    source = run.provenance.source
    if source is None or not all(path.exists() for path in source.paths):
        raise InputError(
            f"The {run.provenance.layout} data of the run {run.folder.path} is not at hand. "
            "Say where it is with --data."
        )
    return source


def stored_partition(folder: RunFolder, cases: Sequence[Case]) -> Partition:
    """Return the split that `folder` keeps for `cases`, which must be its own data."""
    stored = folder.read_split()
    groups = {case.group for case in cases}
    return Partition.of(cases, {g: stored[as_text(g)] for g in groups if as_text(g) in stored})


def fitted_groups(cases: Iterable[Case], memory: frozenset[str]) -> frozenset[str]:
    """Return the groups with any picture, lesion or patient in `memory`."""
    return frozenset(case.group for case in cases if not case.identities.isdisjoint(memory))


def identities(partition: Partition) -> frozenset[str]:
    """Return what a run must remember of the cases it is fitted on."""
    return frozenset().union(*(c.identities for c in (*partition.train, *partition.validation)))
