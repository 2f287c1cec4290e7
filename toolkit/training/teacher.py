"""A finished run whose probabilities another network learns from."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from toolkit.data.cache import PictureCache
from toolkit.data.cases import Case
from toolkit.errors import InputError
from toolkit.hardware import mixed_precision
from toolkit.labels import Label
from toolkit.models.network import Network
from toolkit.progress import track
from toolkit.runs.label_matching import match
from toolkit.runs.run import Run
from toolkit.training.batches import Batches


class Teacher:
    """Answers for the training `cases`, in the order of the student's `labels`."""

    def __init__(
        self, run: Run, cases: Sequence[Case], labels: Sequence[Label], device: torch.device
    ) -> None:
        known = [match(label.label, run.labels) for label in labels]
        if set(known) != set(run.labels) or len(known) != len(run.labels):
            raise InputError(
                f"The teacher knows {', '.join(x.label for x in run.labels)}, but the data has "
                f"{', '.join(x.label for x in labels)}. Make them agree with --map-label."
            )
        self._order = [run.labels.index(label) for label in known]
        self._predictor = copy.deepcopy(run.predictor)
        self._predictor.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if run.recipe.canvas != cases[0].picture.canvas:
            cache = PictureCache(run.recipe.canvas)
            cases = [
                replace(case, picture=cache.fetch(case.sample.path))
                for case in track(cases, "Reading the teacher's images")
            ]
        self._batches = Batches(cases, labels, device, masks=False)

    def probabilities(self, indices: Tensor, view: Callable[[Network, Tensor], Tensor]) -> Tensor:
        """Return probabilities [N, C] for the cases at `indices`, as `view` shows them."""
        pictures = self._batches.take(indices).pictures
        networks = [member.network for member in self._predictor.members]
        views = [view(network, pictures) for network in networks]
        with mixed_precision(pictures.device):
            logits = [network(shown) for network, shown in zip(networks, views, strict=True)]
        each = [rows.float().softmax(1) for rows in logits]
        return self._predictor.consensus(torch.stack(each, dim=1))[:, self._order]
