"""Faults for training pictures: mild ones that should move no answer, and bad ones that should."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from toolkit.corruptions.changes import MELANIN, compress
from toolkit.corruptions.kinds import LEARNED
from toolkit.pictures.decode import Pixels
from toolkit.recipe import Augmentation

# Each fault meets this share of the pictures, so that many stay clean.
_SHARE = 0.25
_BINOMIAL = torch.tensor([1.0, 4, 6, 4, 1]) / 16
_BEST_QUALITY = 95
_LEAST_DOUBT = 0.3


def degrade(pictures: Tensor, settings: Augmentation) -> Tensor:
    """Return pictures [N, 3, H, W], from 0 to 255, some with mild faults of random strength."""

    def strengths(most: float) -> Tensor:
        chosen = torch.rand(len(pictures)) < _SHARE
        return (most * chosen * torch.rand(len(pictures))).view(-1, 1, 1, 1).to(pictures.device)

    if settings.soften:
        pictures = torch.lerp(pictures, _blurred(pictures), strengths(settings.soften))
    if settings.fog:
        veils = 255 - 60 * torch.rand(len(pictures), 3, 1, 1)
        pictures = torch.lerp(pictures, veils.to(pictures.device), strengths(settings.fog))
    if settings.darken:
        skin = torch.rand(len(pictures), 1, 1, 1) * torch.tensor(MELANIN).view(3, 1, 1)
        pictures = pictures * (1 - strengths(settings.darken)) ** (1 + skin.to(pictures.device))
    if settings.jpeg:
        losses = strengths(settings.jpeg * _BEST_QUALITY).flatten().tolist()
        pictures = torch.stack(
            [
                _changed(x, partial(compress, quality=_BEST_QUALITY - loss)) if loss else x
                for x, loss in zip(pictures, losses, strict=True)
            ]
        )
    return pictures


def corrupt(pictures: Tensor, share: float) -> Tensor:
    """Turn that share of `pictures` into bad photos, in place, and return each one's doubt [N].

    The doubt is the share of a picture's label that is to be spread evenly over all classes.
    So a fault makes the network less certain, and can't be taken for a sign of a benign lesion.
    """
    random = np.random.default_rng(int(torch.randint(2**31, ())))
    doubts = torch.zeros(len(pictures))
    for row in np.flatnonzero(random.random(len(pictures)) < share):
        kind, severity = LEARNED[random.integers(len(LEARNED))], random.random() ** 2
        pictures[row] = _changed(pictures[row], partial(kind.at, severity, random=random))
        doubts[row] = _LEAST_DOUBT + severity * (1 - _LEAST_DOUBT)
    return doubts.to(pictures.device)


def _blurred(pictures: Tensor) -> Tensor:
    kernel = torch.outer(_BINOMIAL, _BINOMIAL).expand(3, 1, 5, 5).to(pictures.device)
    return functional.conv2d(functional.pad(pictures, [2] * 4, "reflect"), kernel, groups=3)


def _changed(picture: Tensor, change: Callable[[Pixels], Pixels]) -> Tensor:
    pixels = picture.permute(1, 2, 0).round().byte().contiguous().cpu().numpy()
    return torch.tensor(change(pixels)).to(picture).permute(2, 0, 1)
