"""The one screening graph. The desktop runs it, the exporters lower it, the phone executes it."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from toolkit.pictures.decode import Pixels
from toolkit.screening.decider import Decider
from toolkit.screening.signature import Floats, Outputs


class ScreeningGraph(nn.Module):
    """Takes uint8 RGB canvases [N, H, W, 3] and returns the whole answer.

    Its two halves are apart so that calibration can observe once and try many decisions.
    `observer` is an `Observer`, an `Ensemble`, or a stand-in for one at a lower precision.
    """

    def __init__(self, observer: nn.Module, decider: Decider) -> None:
        super().__init__()
        self.observer = observer
        self.decider = decider
        self.eval()

    def forward(self, canvases: Tensor) -> Outputs[Tensor]:
        return cast("Outputs[Tensor]", self.decider(self.observer(canvases)))

    @torch.no_grad()
    def screen(self, canvases: Sequence[Pixels]) -> Outputs[Floats]:
        """Run the graph on arrays."""
        return as_arrays(self(torch.from_numpy(np.stack(canvases))))


def as_arrays(outputs: Outputs[Tensor]) -> Outputs[Floats]:
    return Outputs(*(output.detach().numpy() for output in outputs))
