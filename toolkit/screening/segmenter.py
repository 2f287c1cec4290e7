"""Where the lesion is, from feature maps that the backbone has made anyway."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from toolkit.models.backbone import Features
from toolkit.models.planes import resized

_LARGEST_SIDE = 32
_WIDTH = 24


def mask_inputs(features: Features) -> tuple[Tensor, Tensor]:
    """Return the maps at an eighth and a sixteenth of the picture's size, or the nearest to it."""
    fine, coarse = features.stages[-2:][0], features.stages[-1]
    side = min(fine.shape[-1], _LARGEST_SIDE)
    return resized(fine, side), resized(coarse, min(coarse.shape[-1], (side + 1) // 2))


class Segmenter(nn.Module):
    """The coarse maps tell lesion from skin, and the fine ones place the border."""

    def __init__(self, fine_channels: int, coarse_channels: int) -> None:
        super().__init__()
        self.fine = nn.Conv2d(fine_channels, _WIDTH, 1)
        self.coarse = nn.Conv2d(coarse_channels, _WIDTH, 1)
        self.context = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=2, dilation=2)
        self.smoothing = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1, groups=_WIDTH)
        self.output = nn.Conv2d(_WIDTH, 1, 1)

    @classmethod
    def of(cls, state: Mapping[str, Tensor]) -> "Segmenter":
        segmenter = cls(state["fine.weight"].shape[1], state["coarse.weight"].shape[1])
        segmenter.load_state_dict(state)
        return segmenter

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        """Return logits [N, h, w] for the maps that `mask_inputs` gives."""
        coarse = torch.relu(self.coarse(coarse))
        coarse = resized(coarse + self.context(coarse), fine.shape[-1])
        joined = torch.relu(self.smoothing(torch.relu(self.fine(fine) + coarse)))
        logits: Tensor = self.output(joined)
        return logits[:, 0]


def lesion_mask(segmenter: Segmenter | None, features: Features) -> Tensor:
    """Return probabilities [N, h, w]. Without a segmenter, that is one cell of zero."""
    if segmenter is None:
        return 0 * features.maps[:, 0, :1, :1]
    return torch.sigmoid(segmenter(*mask_inputs(features)))
