"""Export refuses a constant that a phone would read after freeing it."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from mobile_export.targets.executorch import PteProgram, lower_module
from toolkit.errors import CheckError

SIDE = 4
CANVAS = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8)


class Probe(nn.Module):
    """A linear layer and a PReLU, of which `use` makes the output."""

    def __init__(self, use):
        super().__init__()
        torch.manual_seed(0)
        self.use, self.layer, self.prelu = use, nn.Linear(3, 5), nn.PReLU(3)
        self.eval().requires_grad_(False)

    def forward(self, canvases):
        return self.use(self, canvases.float().flatten(1, 2) / 255 - 0.5)


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda m, x: (m.layer(x), x @ m.layer.weight.T), r"Transpose .* shape \[5, 3\]"),
        (lambda m, x: (m.prelu(x.mT.unsqueeze(3)),), "PReLU reads a constant"),
    ],
    ids=["a layer's weight, transposed", "PReLU"],
)
def test_a_constant_that_is_not_packed_is_refused(use, cause):
    with pytest.raises(CheckError, match=cause):
        lower_module(Probe(use), SIDE)


def test_a_layers_weight_may_serve_another_layer_and_a_product():
    def use(module, x):
        weight = module.layer.weight
        return module.layer(x), functional.linear(x, weight), x[:, :5] * weight

    probe = Probe(use)
    outputs = PteProgram(lower_module(probe, SIDE))(CANVAS)
    torch.testing.assert_close(outputs, list(probe(torch.from_numpy(CANVAS[None]))))
