"""Averages over square planes [N, channels, h, w], in forms that every target takes."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def pool(planes: Tensor) -> Tensor:
    """Return the mean of each channel, [N, channels]."""
    return planes.mean((-2, -1), keepdim=True).flatten(1)


def resized(planes: Tensor, side: int) -> Tensor:
    """Return `planes` at `side` x `side`. Each new pixel is the mean of the area that it covers."""
    old = planes.shape[-1]
    if old == side:
        return planes
    if old % side == 0:
        return functional.avg_pool2d(planes, old // side)
    edges, starts = np.linspace(0, old, side + 1), np.arange(old)[:, None]
    covered = np.diff(np.clip(edges - starts, 0, 1)) * side / old
    shares = torch.tensor(covered, dtype=planes.dtype, device=planes.device)
    return ((planes @ shares).mT @ shares).mT
