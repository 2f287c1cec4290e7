"""Cases as batches of tensors, read from the cache as they are needed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.data.masks import Masks
from toolkit.labels import Label
from toolkit.models.network import to_pictures
from toolkit.runs.label_matching import label_sets

# Masks only ever meet the coarse heatmap.
_MASK_SIDE = 56


class Batch(NamedTuple):
    pictures: Tensor
    """[N, 3, H, W], from 0 to 255."""
    label_sets: Tensor
    """[N, C]: 1 for each class that the label may mean."""
    masks: Tensor
    """[N, 1, h, w], 1 on the lesion. All zero where a case has no mask."""


class Batches:
    """Makes batches of the cases at any indices."""

    def __init__(
        self, cases: Sequence[Case], labels: Sequence[Label], device: torch.device, *, masks: bool
    ) -> None:
        self.cases, self._device = cases, device
        self.label_sets = label_sets(cases, labels)
        self._masks = Masks() if masks else None

    def take(self, indices: Tensor) -> Batch:
        """Return the cases at `indices`."""
        canvases = np.stack([self.cases[index].picture.pixels() for index in indices.tolist()])
        pictures = to_pictures(torch.from_numpy(canvases).to(self._device))
        masks = torch.zeros(len(indices), 1, _MASK_SIDE, _MASK_SIDE)
        for row, index in enumerate(indices.tolist()):
            if self._masks:
                masks[row] = torch.from_numpy(self._masks.read(self.cases[index], _MASK_SIDE))
        return Batch(pictures, self.label_sets[indices].to(self._device), masks.to(self._device))
