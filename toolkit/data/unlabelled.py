"""The images of a data set that have no diagnosis. A student can still learn from them."""

from dataclasses import replace

from toolkit.data.cases import Case, check_cases
from toolkit.data.loading import LabelledData
from toolkit.data.split import Partition


def unlabelled_cases(data: LabelledData, partition: Partition) -> list[Case]:
    """Return those that decode, and share no patient, lesion or picture with a held-out image."""
    dataset = data.dataset
    if not dataset.undiagnosed:
        return []
    together = replace(dataset, samples=(*dataset.samples, *dataset.undiagnosed))
    cases = check_cases(together, data.cases[0].picture.preprocessing).cases
    held_out = {case.sample.path for case in (*partition.validation, *partition.test)}
    barred = {case.group for case in cases if case.sample.path in held_out}
    return [case for case in cases if not case.label and case.group not in barred]
