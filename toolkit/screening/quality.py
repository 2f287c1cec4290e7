"""Scores for a picture's sharpness, exposure and content. Higher is worse."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from toolkit.models.planes import pool

_LUMA = (0.299, 0.587, 0.114)
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_FINE, _COARSE = 1, 3
# Luma above this is as good as clipped.
_GLARE = 0.94
# A tenth of a grey level, which keeps the logs finite on a flat picture.
_FLOOR = 0.1 / 255


class Quality(nn.Module):
    """Measures blur, under-exposure, over-exposure and blankness."""

    luma: Tensor
    curvature: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("luma", torch.tensor(_LUMA).view(1, 3, 1, 1) / 255, persistent=False)
        self.register_buffer("curvature", _second_differences(), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        """Return scores [N, 4] for RGB pictures [N, 3, H, W], from 0 to 255."""
        grey = functional.conv2d(pictures, self.luma)
        detail = pool(functional.conv2d(grey, self.curvature, stride=3).abs())
        fine, coarse = torch.log(detail + _FLOOR).chunk(2, dim=1)
        # Blur takes fine detail before coarse, whatever the contrast. Motion takes one direction's.
        blur = (coarse - fine).amax(1, keepdim=True)
        darkness = -torch.log(pool(grey * grey) + _FLOOR) / 2
        glare = pool(torch.relu(grey - _GLARE)) / (1 - _GLARE)
        flatness = -coarse.amax(1, keepdim=True)
        return torch.cat([blur, darkness, glare, flatness], dim=1)


def _second_differences() -> Tensor:
    """Return kernels [8, 1, 7, 7]: four directions at the fine step, then at the coarse one."""
    kernels = torch.zeros(2, len(_DIRECTIONS), 2 * _COARSE + 1, 2 * _COARSE + 1)
    for scale, step in enumerate((_FINE, _COARSE)):
        for index, (down, right) in enumerate(_DIRECTIONS):
            for offset, weight in ((-step, 1), (0, -2), (step, 1)):
                kernels[scale, index, _COARSE + offset * down, _COARSE + offset * right] = weight
    return kernels.flatten(0, 1).unsqueeze(1)
