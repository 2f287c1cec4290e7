"""The classifier: pooled backbone features, one hidden layer, dropout, and the classes."""

import numpy as np
import torch
from torch import Tensor, nn

from toolkit.models.backbone import Backbone
from toolkit.recipe import Recipe


class Head(nn.Module):
    """Dropout sits only before the last layer, so many samples of it share one backbone pass."""

    def __init__(self, channels: int, units: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.Linear(channels, units)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(units, classes)

    def embed(self, maps: Tensor) -> Tensor:
        """Return the hidden units, [N, units], of feature maps [N, channels, h, w]."""
        return torch.relu(self.hidden(pool(maps)))

    def forward(self, maps: Tensor) -> Tensor:
        """Return logits of shape [N, classes]."""
        logits: Tensor = self.output(self.dropout(self.embed(maps)))
        return logits

    def sample(self, embedding: Tensor, masks: Tensor) -> Tensor:
        """Return logits [N, T, classes] under dropout masks [T, units]."""
        logits: Tensor = self.output(embedding.unsqueeze(1) * masks)
        return logits

    def class_maps(self, maps: Tensor, embedding: Tensor) -> Tensor:
        """Return every class's Grad-CAM before its ReLU, of shape [N, classes, h, w].

        A logit is linear in the pooled features once the active hidden units are known,
        so its gradient is a product of the two weight matrices and needs no backward pass.
        """
        active = (embedding > 0).to(embedding.dtype).unsqueeze(1)
        # A plain product of two matrices, which XNNPACK takes without transposing the weights.
        slopes = (active * self.output.weight).flatten(0, 1)
        gradients = (slopes @ self.hidden.weight).unflatten(0, (len(maps), -1))
        height, width = maps.shape[2:]
        sums = torch.unflatten(gradients @ maps.flatten(2), 2, (height, width))
        return sums / (height * width)


class Network(nn.Module):
    """A backbone under the head."""

    def __init__(self, backbone: Backbone, classes: int, recipe: Recipe) -> None:
        super().__init__()
        self.backbone = backbone
        self.head = Head(backbone.channels, recipe.hidden, classes, recipe.dropout)

    def forward(self, pictures: Tensor) -> Tensor:
        """Return logits [N, classes] for RGB pictures [N, 3, H, W], from 0 to 255."""
        logits: Tensor = self.head(self.backbone(pictures).maps)
        return logits


def pool(maps: Tensor) -> Tensor:
    """Return the mean of each channel, [N, channels], in the form that XNNPACK takes."""
    return maps.mean((-2, -1), keepdim=True).flatten(1)


def to_pictures(canvases: Tensor) -> Tensor:
    """Turn uint8 canvases [N, H, W, 3] into the network's pictures [N, 3, H, W]."""
    return canvases.float().permute(0, 3, 1, 2)


def dropout_masks(samples: int, recipe: Recipe) -> Tensor:
    """Return scaled masks of shape [samples, units]. Asking for more keeps the first ones."""
    draws = np.random.default_rng(recipe.seed).random((samples, recipe.hidden))
    return torch.from_numpy(draws >= recipe.dropout).float() / (1 - recipe.dropout)
