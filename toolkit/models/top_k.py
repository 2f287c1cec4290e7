"""Avg-TopK pooling: the mean of each window's largest values."""

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.modules.utils import _pair

Size = int | tuple[int, int]

# Below any activation, and still finite in fp16, so that a weight of zero cancels it.
_PADDING = torch.finfo(torch.float16).min


def avg_top_k(maps: Tensor, k: int, kernel_size: Size, stride: Size, padding: Size) -> Tensor:
    """Pool maps [N, C, H, W] over the windows that `max_pool2d` has.

    Padding never counts: a window with fewer than `k` values gives the mean of those it has.
    """
    axes = zip(maps.shape[2:], _pair(kernel_size), _pair(stride), _pair(padding), strict=True)
    (rows, heights), (columns, widths) = (_windows(*axis) for axis in axes)
    above, beside = _pair(padding)
    if above or beside:
        maps = functional.pad(maps, (beside, beside, above, above), value=_PADDING)

    # An insertion sort of whole maps, since maximum and minimum run fast on every phone runtime.
    largest: list[Tensor] = []
    for band in (maps[:, :, row] for row in rows):
        for values in (band[..., column] for column in columns):
            for rank, held in enumerate(largest):
                largest[rank] = torch.maximum(held, values)
                if rank + 1 < k:
                    values = torch.minimum(held, values)
            if len(largest) < k:
                largest.append(values)

    if min(heights) * min(widths) >= len(largest):
        return sum(largest[1:], largest[0]) * (1 / len(largest))
    counts = [[min(height * width, k) for width in widths] for height in heights]
    terms = [
        values * values.new_tensor([[(rank < count) / count for count in row] for row in counts])
        for rank, values in enumerate(largest)
    ]
    return sum(terms[1:], terms[0])


def _windows(length: int, size: int, stride: int, padding: int) -> tuple[list[slice], list[int]]:
    """Along one axis: a slice for each place in the window, and each window's unpadded length."""
    last = length + 2 * padding - size
    places = [slice(place, place + last + 1, stride) for place in range(size)]
    starts = range(-padding, last - padding + 1, stride)
    return places, [min(start + size, length) - max(start, 0) for start in starts]
