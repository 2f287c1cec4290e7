"""A finished run whose probabilities another network learns from."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from toolkit.data.cache import PictureCache
from toolkit.data.cases import Case
from toolkit.errors import InputError
from toolkit.hardware import mixed_precision
from toolkit.labels import Label
from toolkit.progress import track
from toolkit.recipe import Recipe
from toolkit.runs.label_matching import match
from toolkit.runs.run import Run
from toolkit.training.augment import moved, random_moves, unmoved
from toolkit.training.prepared import PreparedPictures
from toolkit.training.schedule import scaled


def teacher_order(run: Run, labels: Sequence[Label]) -> list[int]:
    """Return the teacher's index of each of the student's `labels`, which must be its own."""
    known = [match(label.label, run.labels) for label in labels]
    if set(known) != set(run.labels) or len(known) != len(run.labels):
        raise InputError(
            f"The teacher knows {', '.join(x.label for x in run.labels)}, but the data has "
            f"{', '.join(x.label for x in labels)}. Make them agree with --map-label, or first "
            "fine-tune the teacher on this data with `toolkit train DATA --from RUN`."
        )
    return [run.labels.index(label) for label in known]


class Teacher:
    """Answers for the training `cases`, in the order of the student's `labels`."""

    def __init__(
        self,
        run: Run,
        cases: Sequence[Case],
        labels: Sequence[Label],
        student: Recipe,
        device: torch.device,
    ) -> None:
        self._order = teacher_order(run, labels)
        self._predictor = copy.deepcopy(run.predictor)
        self._predictor.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._pictures = [case.picture for case in cases]
        if run.recipe.canvas != student.canvas:
            cache = PictureCache(replace(student.preprocessing, canvas=run.recipe.canvas))
            files = track([case.sample.path for case in cases], "Reading the teacher's images")
            self._pictures = list(map(cache.fetch, files))
        self._device = device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(student.seed)
            self._views = [
                random_moves(len(cases), student.augment) if view else unmoved(len(cases))
                for view in range(student.teacher_views)
            ]
        self.answers = torch.full((len(cases), len(labels)), torch.nan)
        """The mean over each case's views, once the teacher has been asked."""

    def probabilities(self, indices: Tensor, moves: Tensor, scale: float) -> Tensor:
        """Return probabilities [N, C] for the cases at `indices`, seen in clean colours.

        The teacher sees each case as the student will, under `moves` [N, 2, 3]. With
        `teacher_views`, it answers once for a case, and that answer stands for every move.
        """
        if not self._views:
            return self._ask(indices, moves, scale)
        if len(new := indices[self.answers[indices, 0].isnan()].unique()):
            each = [self._ask(new, view[new], 1) for view in self._views]
            self.answers[new] = torch.stack(each).mean(0).cpu()
        return self.answers[indices].to(self._device)

    def _ask(self, indices: Tensor, moves: Tensor, scale: float) -> Tensor:
        pictures, each = [self._pictures[index] for index in indices.tolist()], []
        for network in (member.network for member in self._predictor.members):
            side = scaled(network.recipe.side, 1 if network.backbone.fixed_side else scale)
            prepared = PreparedPictures(network, self._device).take(pictures)
            shown = moved(prepared, moves, side).clamp(0, 255)
            with mixed_precision(self._device):
                each.append(network(shown).float().softmax(1))
        return self._predictor.consensus(torch.stack(each, dim=1))[:, self._order]
