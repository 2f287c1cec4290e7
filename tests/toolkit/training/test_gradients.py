"""The quick gradients, against torch's own."""

import random
from contextlib import nullcontext

import pytest
import timm
import torch
from torch import nn

from toolkit.training.gradients import QuickGradients


def answer_and_gradients(module, maps, *, quick, half=False):
    maps = maps.detach().contiguous(memory_format=torch.channels_last).requires_grad_()
    with (
        torch.autocast("cpu", torch.bfloat16, enabled=half),
        QuickGradients() if quick else nullcontext(),
    ):
        answer = module(maps).to(maps.dtype)
    slope = torch.randn(answer.shape, generator=torch.Generator().manual_seed(0), dtype=maps.dtype)
    return answer, *torch.autograd.grad(answer, [maps, *module.parameters()], slope)


def random_convolution(seed):
    torch.manual_seed(seed)
    pick = random.Random(seed).choice
    channels = pick([1, 3, 16])
    layer = nn.Conv2d(
        channels,
        channels * pick([1, 1, 1, 2]),
        kernel_size=(pick([1, 3, 5, 7]), pick([2, 3, 5, 7])),
        stride=(pick([1, 2, 3]), pick([1, 2])),
        padding=(pick([0, 1, 2]), pick([0, 2, 3])),
        dilation=pick([1, 1, 1, 2]),
        groups=channels,
        bias=pick([True, False]),
    )
    return layer, torch.randn(pick([1, 4]), channels, pick([13, 14]), pick([13, 16]))


@pytest.mark.parametrize("half", [False, True], ids=["float32", "bfloat16"])
def test_any_convolution_keeps_its_answer_and_gradients(half):
    for seed in range(60):
        layer, maps = random_convolution(seed)
        wanted = answer_and_gradients(layer, maps, quick=False)
        found = answer_and_gradients(layer, maps, quick=True, half=half)
        for ours, theirs in zip(found, wanted, strict=True):
            assert ours.shape == theirs.shape
            assert (ours - theirs).norm() <= (0.05 if half else 1e-4) * (1 + theirs.norm()), layer


@pytest.mark.parametrize("name", ["test_efficientnet", "test_convnext"])
def test_a_whole_network_keeps_its_answer_and_gradients(name):
    torch.manual_seed(0)
    network, pictures = timm.create_model(name, num_classes=3), torch.randn(4, 3, 64, 64)
    torch.testing.assert_close(
        answer_and_gradients(network, pictures, quick=True),
        answer_and_gradients(network, pictures, quick=False),
        atol=1e-3,
        rtol=1e-3,
    )


def test_gelu_keeps_its_answer_and_gradients():
    layer, maps = timm.layers.create_act_layer("gelu"), 3 * torch.randn(2, 5, 4, 3)
    torch.testing.assert_close(
        answer_and_gradients(layer, maps, quick=True),
        answer_and_gradients(layer, maps, quick=False),
    )


def test_other_calls_take_the_usual_way():
    maps, rows = torch.arange(16.0).view(2, 2, 2, 2), torch.arange(2)
    with QuickGradients():
        picked, mean = maps[rows, rows], maps.mean((0, 1), keepdim=True)
    assert picked.flatten().tolist() == [0, 1, 2, 3, 12, 13, 14, 15]
    assert mean.flatten().tolist() == [6, 7, 8, 9]
