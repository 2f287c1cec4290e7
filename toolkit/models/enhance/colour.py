"""Grey and CIELAB from sRGB, in whole numbers, on the 8-bit scales that OpenCV uses."""

import torch
from torch import Tensor

from toolkit.models.enhance.exact import WHITE, Constants, look_up, rescaled

# 0.299, 0.587 and 0.114, in parts of 2**15.
_LUMA = (9798, 19235, 3735)
_SRGB_TO_XYZ = (
    (0.412453, 0.357580, 0.180423),
    (0.212671, 0.715160, 0.072169),
    (0.019334, 0.119193, 0.950227),
)
# Where CIELAB's cube root gives way to a straight line.
_KNEE = 6 / 29
_NEUTRAL = 128


def grey(picture: Tensor) -> Tensor:
    """Return the luma [1, H, W] of an RGB picture [3, H, W]."""
    red, green, blue = _planes(picture)
    return rescaled(red * _LUMA[0] + green * _LUMA[1] + blue * _LUMA[2], 2**-15)


class ToLab(Constants):
    """Turns RGB [3, H, W] into L * 2.55, a + 128 and b + 128."""

    # The whole numbers that stand for 1. With these, the rounding is OpenCV's.
    _LIGHT, _WEIGHT, _ROOT = 8 * WHITE, 2**12, 2**15

    light: Tensor
    weights: Tensor
    roots: Tensor

    def __init__(self) -> None:
        level, xyz = _ramp(0, WHITE, WHITE), _ramp(0, self._LIGHT, self._LIGHT)
        light = torch.where(level > 0.04045, ((level + 0.055) / 1.055) ** 2.4, level / 12.92)
        roots = torch.where(xyz > _KNEE**3, xyz ** (1 / 3), xyz / (3 * _KNEE**2) + 4 / 29)
        super().__init__(
            light=(light * self._LIGHT).round(),
            weights=(_to_xyz() * self._WEIGHT).round().T[..., None, None],
            roots=(roots * self._ROOT).round(),
        )

    def forward(self, picture: Tensor) -> Tensor:
        red, green, blue = _planes(look_up(self.light, picture))
        xyz = red * self.weights[0] + green * self.weights[1] + blue * self.weights[2]
        x, y, z = _planes(look_up(self.roots, rescaled(xyz, 1 / self._WEIGHT)))
        lightness = y * round(116 * 2.55) - round(16 * 2.55 * self._ROOT)
        a, b = (x - y) * 500 + _NEUTRAL * self._ROOT, (y - z) * 200 + _NEUTRAL * self._ROOT
        return rescaled(torch.cat([lightness, a, b]), 1 / self._ROOT)


class FromLab(Constants):
    """Undoes `ToLab`. Colours outside sRGB are clipped."""

    _LIGHT, _XYZ, _ROOT = 2**12, 2**18, 2**13
    # No cube root of X, Y or Z lies outside these, for any 8-bit colour.
    _LOWEST, _HIGHEST = -_ROOT // 2, 5 * _ROOT // 3

    cubes: Tensor
    weights: Tensor
    levels: Tensor

    def __init__(self) -> None:
        root = _ramp(self._LOWEST, self._HIGHEST, self._ROOT)
        cubes = torch.where(root > _KNEE, root**3, 3 * _KNEE**2 * (root - 4 / 29))
        light = _ramp(0, self._LIGHT, self._LIGHT)
        level = torch.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, light * 12.92)
        super().__init__(
            cubes=(cubes * self._XYZ).round(),
            weights=_to_xyz().inverse().T[..., None, None],
            levels=(level * WHITE).round(),
        )

    def forward(self, lab: Tensor) -> Tensor:
        lightness, a, b = _planes(lab)
        y = rescaled(lightness * 100 + 16 * WHITE, self._ROOT / (116 * WHITE)) - self._LOWEST
        x = y + rescaled(a - _NEUTRAL, self._ROOT / 500)
        z = y - rescaled(b - _NEUTRAL, self._ROOT / 200)
        # These products are not whole, so each is cut off before the sum.
        from_x, from_y, from_z = (
            (look_up(self.cubes, root) * self.weights[axis]).floor_()
            for axis, root in enumerate((x, y, z))
        )
        light = rescaled(from_x + from_y + from_z, self._LIGHT / self._XYZ)
        return look_up(self.levels, light.clamp_(0, self._LIGHT))


def _planes(picture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    # XNNPACK takes slices, but not `split`.
    return picture[:1], picture[1:2], picture[2:]


def _ramp(first: int, last: int, unit: int) -> Tensor:
    return torch.arange(first, last + 1, dtype=torch.float64) / unit


def _to_xyz() -> Tensor:
    """Return the matrix from linear RGB to XYZ as shares of white's."""
    matrix = torch.tensor(_SRGB_TO_XYZ, dtype=torch.float64)
    return matrix / matrix.sum(1, keepdim=True)
