"""The usual gradients, by quicker ways on a processor.

oneDNN has no tuned kernel for a depthwise convolution's weights once its window is wider than
three, nor for its input when it strides in bfloat16. Its GELU takes only contiguous tensors. And
torch lays out the gradient of a mean channels first, which every later step then reads slowly.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_WIDEST_TUNED_WINDOW = 3


class QuickGradients(TorchFunctionMode):
    """A context for the forward pass. Any call that it doesn't know takes the usual way."""

    def __torch_function__(
        self,
        func: Callable[..., object],
        types: Iterable[type],
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, object] | None = None,
    ) -> object:
        if func is torch.conv2d and not kwargs and _is_depthwise(args):
            maps, weight, bias, stride, padding, *_ = args
            sums = _Depthwise.apply(maps, weight.to(maps.dtype), _Window(stride, padding))
            return sums if bias is None else sums + bias.to(sums.dtype).view(-1, 1, 1)
        if func is Tensor.mean and kwargs == {"keepdim": True} and _is_over_pixels(args):
            return _Mean.apply(args[0])
        if func is functional.gelu and not kwargs and _is_channels_last(args[0]):
            return functional.gelu(args[0].permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        return func(*args, **(kwargs or {}))


def _is_depthwise(arguments: tuple[Any, ...]) -> bool:
    match arguments:
        case (maps, weight, _, _, tuple(), (1, 1), groups):
            return bool(groups == len(weight) == maps.shape[1])
    return False


def _is_over_pixels(arguments: tuple[Any, ...]) -> bool:
    return arguments[0].dim() == 4 and arguments[1:] in (((2, 3),), ((-2, -1),))


def _is_channels_last(maps: Tensor) -> bool:
    return maps.is_contiguous(memory_format=torch.channels_last)


class _Window(NamedTuple):
    stride: tuple[int, int]
    padding: tuple[int, int]


class _Depthwise(Function):
    @staticmethod
    def forward(ctx: Any, maps: Tensor, weight: Tensor, window: _Window) -> Tensor:
        ctx.save_for_backward(maps, weight)
        ctx.window = window
        return torch.conv2d(maps, weight, None, *window, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        maps, weight = ctx.saved_tensors
        slope = slopes[0].to(maps.dtype, memory_format=torch.channels_last)
        of_maps, of_weight, _ = ctx.needs_input_grad
        return (
            _by_maps(slope, maps, weight, ctx.window) if of_maps else None,
            _by_weight(slope, maps, weight, ctx.window) if of_weight else None,
            None,
        )


def _by_maps(slope: Tensor, maps: Tensor, weight: Tensor, window: _Window) -> Tensor:
    """A strided convolution is one without strides, of which most outputs have no gradient."""
    if maps.dtype is not torch.bfloat16 or window.stride == (1, 1):
        return _tuned(slope, maps, weight, window, 0)
    axes = zip(maps.shape[2:], weight.shape[2:], window.padding, strict=True)
    height, width = (length + 2 * padding - size + 1 for length, size, padding in axes)
    spread = slope.new_zeros(len(maps), height, width, len(weight)).permute(0, 3, 1, 2)
    spread[..., :: window.stride[0], :: window.stride[1]] = slope
    return _tuned(spread, maps, weight, window._replace(stride=(1, 1)), 0)


def _by_weight(slope: Tensor, maps: Tensor, weight: Tensor, window: _Window) -> Tensor:
    """A wide window's gradient is each picture's maps, convolved with their output's gradient."""
    channels, _, height, width = weight.shape
    if width <= _WIDEST_TUNED_WINDOW:
        return _tuned(slope, maps, weight, window, 1)
    each = [
        torch.conv2d(one, its_slope[:, None], None, 1, window.padding, window.stride, channels)
        for one, its_slope in zip(maps.split(1), slope, strict=True)
    ]
    return torch.cat(each).sum(0)[:, None, :height, :width]


def _tuned(slope: Tensor, maps: Tensor, weight: Tensor, window: _Window, which: int) -> Tensor:
    """Return torch's own gradient of the maps (0) or of the weights (1)."""
    wanted = [index == which for index in range(3)]
    gradients: tuple[Tensor, ...] = torch.ops.aten.convolution_backward(
        slope, maps, weight, None, *window, (1, 1), False, (0, 0), len(weight), wanted
    )
    return gradients[which]


class _Mean(Function):
    @staticmethod
    def forward(ctx: Any, maps: Tensor) -> Tensor:
        ctx.shape = maps.shape
        return functional.avg_pool2d(maps, maps.shape[2:])

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> Tensor:
        share: Tensor = slopes[0] / ctx.shape[2:].numel()
        return share.expand(ctx.shape)
