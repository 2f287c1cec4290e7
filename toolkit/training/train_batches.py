"""What each step learns from: augmented, blended, with a teacher's answers."""

from collections.abc import Sequence

import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.labels import Label
from toolkit.models.network import Network
from toolkit.training.augment import augment
from toolkit.training.batches import Batches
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
        self._network, self._recipe, self._teacher = network, network.recipe, teacher
        self._batches = Batches(cases, labels, device, masks=network.recipe.mask_weight > 0)
        self._device = device

    @torch.no_grad()
    def take(self, indices: Tensor, scale: float) -> TrainBatch:
        """Return the cases at `indices`, at the share `scale` of the full size."""
        batch, shares = self._batches.take(indices), self._shares(len(indices))

        def view(network: Network, pictures: Tensor) -> tuple[Tensor, Tensor]:
            side = scaled(network.recipe.side, 1 if network.backbone.fixed_side else scale)
            shown, masks = augment(
                network.prepare(pictures), batch.masks, self._recipe.augment, side
            )
            return _blended(shown, shares), masks

        def same_view(network: Network, pictures: Tensor) -> Tensor:
            with torch.random.fork_rng(devices=[]):
                return view(network, pictures)[0]

        taught = self._teacher.probabilities(indices, same_view) if self._teacher else None
        pictures, masks = view(self._network, batch.pictures)
        return TrainBatch(pictures, batch.label_sets, shares, masks, taught)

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
