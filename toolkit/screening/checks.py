"""Whether a picture is usable, and if not, what is wrong with it."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from toolkit.screening.result import LEARNED_CHECKS

_UNITS = 96


def check_inputs(textures: Tensor, quality: Tensor, lesion_mask: Tensor) -> Tensor:
    """Return all that the checks read, [N, D].

    Of the mask [N, h, w] that is its area, its peak, and how much more of one edge of the frame
    it covers than of the opposite one. A lesion that fills the frame covers both alike.
    """
    rows, columns = lesion_mask.mean(2), lesion_mask.mean(1)
    lean = torch.cat([rows[:, :1] - rows[:, -1:], columns[:, :1] - columns[:, -1:]], dim=1)
    area, peak = rows.mean(1, keepdim=True), lesion_mask.flatten(1).amax(1, keepdim=True)
    return torch.cat([textures, quality, area, peak, lean.abs().amax(1, keepdim=True)], dim=1)


class Checks(nn.Module):
    """Gives the log odds of each of `LEARNED_CHECKS` against a usable picture."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, _UNITS)
        self.output = nn.Linear(_UNITS, len(LEARNED_CHECKS))
        self.novelty_weights = nn.Buffer(torch.zeros(len(LEARNED_CHECKS)))
        """Without close-ups to learn from, a far picture is taken for no dermoscopy."""

    @classmethod
    def of(cls, state: Mapping[str, Tensor]) -> "Checks":
        checks = cls(state["hidden.weight"].shape[1])
        checks.load_state_dict(state)
        return checks

    def forward(self, inputs: Tensor, novelty: Tensor) -> Tensor:
        """Return scores [N, K], for what `check_inputs` gives and the novelty [N]."""
        scores: Tensor = self.output(torch.relu(self.hidden(inputs)))
        return scores + novelty[:, None] * self.novelty_weights
