"""What each step learns from: augmented, blended, with a teacher's answers."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.labels import Label
from toolkit.models.network import Network
from toolkit.screening.inference import prefetched
from toolkit.training.augment import augment, random_moves
from toolkit.training.batches import Batch, Batches
from toolkit.training.degrade import corrupt
from toolkit.training.objective import TrainBatch
from toolkit.training.schedule import scaled
from toolkit.training.teacher import Teacher


class TrainBatches:
    """Makes batches for `network`, with torch's random numbers."""

    def __init__(
        self,
        network: Network,
        cases: Sequence[Case],
        labels: Sequence[Label],
        teacher: Teacher | None,
        device: torch.device,
    ) -> None:
        self._recipe, self._teacher = network.recipe, teacher
        self._batches = Batches(
            network, cases, labels, device, masks=network.recipe.mask_weight > 0
        )
        self._device = device

    def each(self, steps: Iterable[Tensor], scale: float) -> Iterator[TrainBatch]:
        """Yield the cases at each step's indices, at the share `scale` of the full size."""
        for indices, batch in prefetched(self._batches.take, steps):
            yield self._changed(indices, batch, scale)

    @torch.no_grad()
    def _changed(self, indices: Tensor, batch: Batch, scale: float) -> TrainBatch:
        settings, shares = self._recipe.augment, self._shares(len(indices))
        moves, taught = random_moves(len(indices), settings), None
        if self._teacher:
            taught = _blended(self._teacher.probabilities(indices, moves, scale), shares)
        side = scaled(self._recipe.side, scale)
        pictures, masks = augment(batch.pictures, batch.masks, moves, settings, side)
        doubts = _blended(corrupt(pictures, settings.corrupt), shares)
        shown = _blended(pictures, shares)
        return TrainBatch(shown, batch.label_sets, shares, doubts, masks, taught)

    def _shares(self, count: int) -> Tensor | None:
        """Return each picture's share of its blend. It has the greater, so its mask still holds."""
        if not self._recipe.mixup:
            return None
        drawn = torch.distributions.Beta(self._recipe.mixup, self._recipe.mixup).sample((count,))
        return torch.maximum(drawn, 1 - drawn).to(self._device)


def _blended(rows: Tensor, shares: Tensor | None) -> Tensor:
    """Blend each row with the one before it. `shares` [N] are its own."""
    if shares is None:
        return rows
    return torch.lerp(rows, rows.roll(1, 0), 1 - shares.view(-1, *[1] * (rows.dim() - 1)))
