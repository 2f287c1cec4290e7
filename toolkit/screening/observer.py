"""The first half of the screening graph: everything that is read from the picture."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from toolkit.models.network import Network, to_pictures
from toolkit.screening.novelty import Novelty, texture
from toolkit.screening.quality import Quality


class Observation(NamedTuple):
    """What one backbone pass shows of N pictures, before any calibration."""

    logits: Tensor
    """[N, T, C]: one row for each dropout mask."""
    class_maps: Tensor
    """[N, C, h, w]"""
    novelty: Tensor
    """[N]"""
    quality: Tensor
    """[N, 4]"""

    @classmethod
    def joined(cls, batches: Iterable["Observation"]) -> "Observation":
        return cls(*(torch.cat(parts) for parts in zip(*batches, strict=True)))


class Observer(nn.Module):
    """Runs the backbone once, and the head under every stored dropout mask."""

    masks: Tensor

    def __init__(self, network: Network, masks: Tensor, novelty: Novelty) -> None:
        super().__init__()
        self.network = network
        self.novelty = novelty
        self.quality = Quality()
        self.register_buffer("masks", masks)
        self.eval()

    def forward(self, canvases: Tensor) -> Observation:
        """Take uint8 RGB canvases of shape [N, H, W, 3]."""
        pictures = to_pictures(canvases)
        features = self.network.backbone(pictures)
        head = self.network.head
        embedding = head.embed(features.maps)
        return Observation(
            logits=head.sample(embedding, self.masks),
            class_maps=head.class_maps(features.maps, embedding),
            novelty=self.novelty(texture(features)),
            quality=self.quality(pictures),
        )
