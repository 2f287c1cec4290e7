"""The faults of a usable photo, which should not move its answer: fog, dim light, blur and JPEG."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from toolkit.recipe import Augmentation

# Each fault meets this share of the pictures, so that many stay clean.
_SHARE = 0.25
_BINOMIAL = torch.tensor([1.0, 4, 6, 4, 1]) / 16
_BEST_QUALITY = 95


def degrade(pictures: Tensor, settings: Augmentation) -> Tensor:
    """Return pictures [N, 3, H, W], from 0 to 255, some with faults of random strength."""

    def strengths(most: float) -> Tensor:
        chosen = torch.rand(len(pictures)) < _SHARE
        return (most * chosen * torch.rand(len(pictures))).view(-1, 1, 1, 1).to(pictures.device)

    if settings.soften:
        pictures = torch.lerp(pictures, _blurred(pictures), strengths(settings.soften))
    if settings.fog:
        veils = 255 - 60 * torch.rand(len(pictures), 3, 1, 1)
        pictures = torch.lerp(pictures, veils.to(pictures.device), strengths(settings.fog))
    if settings.darken:
        pictures = pictures * (1 - strengths(settings.darken))
    if settings.jpeg:
        losses = strengths(settings.jpeg * _BEST_QUALITY).flatten().tolist()
        pictures = torch.stack(
            [
                _resaved(x, _BEST_QUALITY - loss) if loss else x
                for x, loss in zip(pictures, losses, strict=True)
            ]
        )
    return pictures


def _blurred(pictures: Tensor) -> Tensor:
    kernel = torch.outer(_BINOMIAL, _BINOMIAL).expand(3, 1, 5, 5).to(pictures.device)
    return functional.conv2d(functional.pad(pictures, [2] * 4, "reflect"), kernel, groups=3)


def _resaved(picture: Tensor, quality: float) -> Tensor:
    blue_first = picture.flip(0).permute(1, 2, 0).round().byte().contiguous().cpu().numpy()
    _, file = cv2.imencode(".jpg", blue_first, [cv2.IMWRITE_JPEG_QUALITY, round(quality)])
    saved = np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))
    return torch.from_numpy(saved).to(picture).permute(2, 0, 1).flip(0)
