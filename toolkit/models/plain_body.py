"""Feature maps from a timm model without a convolutional pyramid, such as a vision transformer."""

import math
from types import MethodType
from typing import Any

import torch
from torch import Tensor, nn

from toolkit.models.backbone_graph import WIDEST_STAGE


def plain_body(model: Any) -> nn.Module:  # noqa: ANN401 - timm's models share no base class
    """Return `model`, changed to give `(maps, stages)` as a traced backbone does.

    The model's own summary of the picture, such as its class token, is repeated over the last
    maps as further channels. So the head, which pools the maps, reads both.
    """
    model.forward = MethodType(
        _with_maps if hasattr(model, "forward_intermediates") else _flat, model
    )
    body: nn.Module = model
    return body


def _with_maps(model: Any, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:  # noqa: ANN401
    depth = len(model.feature_info)
    indices = sorted({depth // 6, depth // 3, depth // 2, depth - 1})
    final, layers = model.forward_intermediates(pictures, indices=indices, norm=True)
    summary = model.forward_head(final, pre_logits=True)[:, :, None, None]
    maps = torch.cat([layers[-1], summary.expand(-1, -1, *layers[-1].shape[2:])], dim=1)
    return maps, [_narrowed(layer) for layer in layers[:-1] or layers]


def _flat(model: Any, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:  # noqa: ANN401
    """A model that shows no inner layer gives maps of one cell, and so an empty heatmap."""
    maps = model.forward_head(model.forward_features(pictures), pre_logits=True)[:, :, None, None]
    return maps, [_narrowed(maps)]


def _narrowed(stage: Tensor) -> Tensor:
    return stage[:, :: math.ceil(stage.shape[1] / WIDEST_STAGE)]
