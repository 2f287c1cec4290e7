"""Cases as batches of tensors, read from the cache as they are needed."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.data.masks import MASK_SIDE, Mask
from toolkit.hardware import sent
from toolkit.labels import Label
from toolkit.models.network import Network
from toolkit.progress import track
from toolkit.runs.label_matching import label_sets
from toolkit.training.prepared import PreparedPictures


class Batch(NamedTuple):
    pictures: Tensor
    """[N, 3, H, W], from 0 to 255, as `Network.prepare` gives them."""
    label_sets: Tensor
    """[N, C]: 1 for each class that the label may mean."""
    masks: Tensor
    """[N, 1, h, w], 1 on the lesion. All zero where a case has no mask."""


class Batches:
    """Makes batches of the cases at any indices."""

    def __init__(
        self,
        network: Network,
        cases: Sequence[Case],
        labels: Sequence[Label],
        device: torch.device,
        *,
        masks: bool,
    ) -> None:
        self.cases, self._device = cases, device
        self.label_sets = label_sets(cases, labels)
        self._pictures = PreparedPictures(network, device)
        self._masks = {
            index: torch.from_numpy(mask.within(case.picture.crop)).half()
            for index, case in track(list(enumerate(cases)) if masks else [], "Reading masks")
            if (mask := Mask.of(case))
        }

    def take(self, indices: Tensor) -> Batch:
        """Return the cases at `indices`."""
        pictures = self._pictures.take([self.cases[index].picture for index in indices.tolist()])
        masks = torch.zeros(len(indices), 1, MASK_SIDE, MASK_SIDE)
        for row, index in enumerate(indices.tolist()):
            if index in self._masks:
                masks[row] = self._masks[index]
        label_sets = sent(self.label_sets[indices], self._device)
        return Batch(pictures, label_sets, sent(masks, self._device))
