"""A coarse grid over the canvas, on which a step weighs regions of the picture."""

import torch
from torch import Tensor

from toolkit.models.enhance.exact import Constants, ratio, rescaled

CELLS = 16
_UNIT = 64


class Grid(Constants):
    """Moves between planes [C, canvas, canvas] and cells [C, 16, 16], of whole numbers to 256."""

    members: Tensor
    areas: Tensor
    blend: Tensor

    def __init__(self, canvas: int) -> None:
        pixel, cell = torch.arange(canvas, dtype=torch.float64), torch.arange(CELLS)
        members = (pixel * CELLS // canvas)[:, None] == cell
        position = ((pixel + 0.5) * CELLS / canvas - 0.5).clamp(0, CELLS - 1)
        distance = (position * _UNIT).round() - cell[:, None] * _UNIT
        super().__init__(
            members=members,
            areas=members.sum(0).outer(members.sum(0)),
            blend=(_UNIT - distance.abs()).clamp(min=0),
        )

    def means(self, planes: Tensor) -> Tensor:
        """Return each cell's mean."""
        return ratio(_both_ways(planes, self.members), self.areas)

    def spread(self, cells: Tensor) -> Tensor:
        """Return planes that run linearly between the cells' centres."""
        return rescaled(_both_ways(cells, self.blend), 1 / _UNIT**2)


def _both_ways(planes: Tensor, matrix: Tensor) -> Tensor:
    return ((planes @ matrix).transpose(1, 2) @ matrix).transpose(1, 2)
