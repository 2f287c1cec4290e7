"""Arithmetic on whole numbers in float32, which gives the same bits on every runtime.

A threshold or a histogram bin turns a difference in the last bit into a visible one. Runtimes
differ there because they reorder sums, fuse a product with the sum after it, and approximate
powers and divisions. Sums and products of whole numbers below 2**24 are immune, since nothing
is rounded. The steps use those, and the functions here for all else.
"""

import torch
from torch import Tensor, nn

WHITE = 255
LEVELS = 256


class Constants(nn.Module):
    """A module whose tensors follow it to a device, and stay out of its saved weights."""

    def __init__(self, **tensors: Tensor) -> None:
        super().__init__()
        for name, tensor in tensors.items():
            self.register_buffer(name, tensor.float().contiguous(), persistent=False)


def rescaled(whole: Tensor, factor: float) -> Tensor:
    """Return the whole number nearest to `whole * factor`."""
    # The half is added first: a sum after the product might be fused with it.
    return (whole + 0.5 / factor).mul_(factor).floor_()


def quotient(dividend: Tensor, divisor: Tensor) -> Tensor:
    """Return `dividend // divisor`, for a dividend below 2**21 in size and a positive divisor."""
    # The half keeps the ratio further from a whole number than a division's error can reach.
    return ((dividend + 0.5) / divisor).floor_()


def ratio(dividend: Tensor, divisor: Tensor) -> Tensor:
    """Return the whole number nearest to `dividend / divisor`. A divisor of 0 counts as 1."""
    divisor = divisor.clamp(min=1)
    return quotient(dividend + (divisor * 0.5).floor_(), divisor)


def exceeds(whole: Tensor, limit: int) -> Tensor:
    """Return 1 where `whole > limit`, and 0 elsewhere. XNNPACK has no comparisons."""
    return (whole - limit).clamp_(0, 1)


def look_up(table: Tensor, index: Tensor) -> Tensor:
    """Return the entries of the flattened `table`, in the shape of `index`."""
    return table.flatten().index_select(0, index.flatten().int()).view(index.shape)


def histogram(index: Tensor, bins: int) -> Tensor:
    """Return how often each number from 0 to `bins - 1` occurs in `index`."""
    index = index.flatten()
    # Core ML would store `ones_like` in the file, four bytes for every value.
    ones = exceeds(index, -1)
    return torch.scatter_add(index.new_zeros(bins), 0, index.long(), ones)
