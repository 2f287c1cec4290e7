"""Contrast-limited adaptive histogram equalisation in CIELAB."""

from torch import nn

from toolkit.models.enhance.colour import FromLab, ToLab
from toolkit.models.enhance.equalise import TileEqualiser


class Clahe(nn.Sequential):
    """Equalises each of L, a and b over 8x8 tiles, with a clip limit of 2."""

    def __init__(self, canvas: int) -> None:
        super().__init__(ToLab(), TileEqualiser(canvas, planes=3), FromLab())
