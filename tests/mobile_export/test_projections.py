import numpy as np
import pytest
import torch
from torch import nn

from mobile_export.targets.executorch import Program, lower_module
from mobile_export.targets.projections import with_split_projections
from toolkit.models.network import to_pictures

SIDE = 28
CANVAS = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8)


class Chain(nn.Sequential):
    """Widens a canvas to 48 channels for `layers`, whose normalisations all do something."""

    def __init__(self, *layers):
        super().__init__(nn.Conv2d(3, 48, 1), *layers)
        torch.manual_seed(0)
        for name, values in self.state_dict().items():
            if values.is_floating_point():
                values.uniform_(0.1 if name.endswith("var") else -0.3, 0.3)
        self.eval().requires_grad_(False)

    def forward(self, canvases):
        return super().forward(to_pictures(canvases) / 255).flatten()


class Reused(nn.Module):
    """One layer runs twice, and one of its results is also used before its normalisation."""

    def __init__(self):
        super().__init__()
        self.layer, self.norm = nn.Conv2d(48, 24, 1), nn.BatchNorm2d(24)

    def forward(self, maps):
        first = self.layer(maps)
        return first + self.norm(first) + self.layer(-maps)


@pytest.mark.parametrize(
    ("layers", "widths"),
    [
        ([nn.Conv2d(48, 40, 1, bias=False), nn.BatchNorm2d(40)], [32, 8]),
        ([nn.Conv2d(48, 24, 1), nn.BatchNorm2d(24, affine=False), nn.ReLU()], [16, 8]),
        ([Reused()], [16, 8, 16, 8]),
        ([nn.Conv2d(48, 32, 1)], [32]),
        ([nn.Conv2d(48, 56, 1)], [56]),
        ([nn.Conv2d(48, 24, 1, groups=2)], [24]),
        ([nn.Conv2d(48, 24, 1, stride=2)], [24]),
        ([nn.utils.parametrizations.weight_norm(nn.Conv2d(48, 24, 1))], [24]),
    ],
)
def test_only_slow_layers_are_split_and_the_result_stays(layers, widths):
    chain, canvases = Chain(*layers), torch.from_numpy(CANVAS[None])
    split = with_split_projections(torch.export.export(chain, (canvases,)))
    convolutions = split.graph.find_nodes(op="call_function", target=torch.ops.aten.conv2d.default)

    assert [len(node.args[1].meta["val"]) for node in convolutions] == [48, *widths]
    torch.testing.assert_close(split.module()(canvases), chain(canvases))


def test_split_layers_run_in_executorch():
    first = nn.Conv2d(48, 48, 1), nn.Conv2d(48, 40, 1, bias=False), nn.BatchNorm2d(40)
    chain = Chain(*first, nn.Conv2d(40, 48, 1), Reused())
    (result,) = Program(lower_module(chain, SIDE))(CANVAS)
    torch.testing.assert_close(result, chain(torch.from_numpy(CANVAS[None])))
