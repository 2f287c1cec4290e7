"""Keeping the lesions that a run was fitted on out of what it is calibrated or judged on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from toolkit.data.cases import Case
from toolkit.data.loading import DataLike, LabelledData
from toolkit.data.split import Partition
from toolkit.errors import InputError
from toolkit.runs.own_data import is_own, load_for, stored_partition
from toolkit.runs.run import Run


@dataclass(frozen=True)
class HeldOut:
    """The cases of `data` that a run may be judged on."""

    data: LabelledData
    cases: Sequence[Case]
    own: bool
    """Whether `data` is what the run was made from."""

    @property
    def left_out(self) -> int:
        return len(self.data.cases) - len(self.cases)


def hold_out(run: Run, data: DataLike | None) -> HeldOut:
    """Return the run's test split, or the part of other `data` that it has not seen."""
    loaded = load_for(run, data)
    if is_own(run, loaded):
        return HeldOut(loaded, stored_partition(run.folder, loaded.cases).test, own=True)
    return unseen(loaded, [run])


def unseen(data: LabelledData, runs: Sequence[Run]) -> HeldOut:
    """Return the cases that none of `runs` or their ancestors was fitted on."""
    seen = fitted_groups(data.cases, runs)
    cases = [case for case in data.cases if case.group not in seen]
    if not cases:
        raise InputError(
            f"Each of the {len(data.cases)} images of {data.source.paths[0]} is of a lesion or "
            f"patient that {'some' if runs[1:] else 'the'} run was fitted on. "
            "Give other lesions, with ids that its data doesn't use."
        )
    return HeldOut(data, cases, own=False)


def fitted_groups(cases: Iterable[Case], runs: Sequence[Run]) -> frozenset[str]:
    """Return the groups with any picture, lesion or patient that one of `runs` was fitted on."""
    fitted = frozenset().union(*(run.folder.read_fitted_ids() for run in runs))
    return frozenset(case.group for case in cases if not case.identities.isdisjoint(fitted))


def fitted_ids(partition: Partition, parents: Sequence[Run]) -> frozenset[str]:
    """Return what a new run must remember: its own cases, and all that `parents` remember."""
    own = (case.identities for case in (*partition.train, *partition.validation))
    return frozenset().union(*own, *(run.folder.read_fitted_ids() for run in parents))
