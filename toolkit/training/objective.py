"""What training minimises."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from toolkit.models.network import Network


class Objective(nn.Module):
    """Cross-entropy, plus the heatmap's distance from the lesion's mask where there is one."""

    class_weights: Tensor

    def __init__(self, network: Network, class_weights: Tensor, mask_weight: float) -> None:
        super().__init__()
        self.network = network
        self.mask_weight = mask_weight
        self.register_buffer("class_weights", class_weights)

    def forward(self, pictures: Tensor, targets: Tensor, masks: Tensor) -> Tensor:
        head = self.network.head
        maps = self.network.backbone(pictures).maps
        loss = functional.cross_entropy(head(maps), targets, self.class_weights)
        if not self.mask_weight:
            return loss
        class_maps = head.class_maps(maps, head.embed(maps)).float()
        own_maps = class_maps[torch.arange(len(targets), device=targets.device), targets]
        return loss + self.mask_weight * _mask_distance(own_maps, masks)


def _mask_distance(maps: Tensor, masks: Tensor) -> Tensor:
    """Return the mean cosine distance, which leaves a map's strength to the classifier."""
    lesions = functional.interpolate(masks, maps.shape[1:], mode="bilinear", antialias=True)
    # The leak keeps a gradient where a map is negative all over.
    shown = functional.leaky_relu(maps, 0.1)
    similarity = functional.cosine_similarity(shown.flatten(1), lesions.flatten(1))
    return ((1 - similarity) * (lesions.flatten(1).sum(1) > 0)).mean()
