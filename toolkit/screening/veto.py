"""An ancestor's head, kept so that a run made from it never clears what it would not rule out."""

import copy
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from toolkit.labels import Label
from toolkit.models.network import Head
from toolkit.screening.thresholds import NEVER, Scaling, Thresholds
from toolkit.screening.uncertainty import calibrated_probabilities, safe_log, serious_scores


class Veto(nn.Module):
    """Reads the backbone's maps as the ancestor did, so its bound holds while they stay the same.

    `serious` and `bias` are [C] and `temperature` [1]. `thresholds` [1 + 2C] are on the log
    probability of any serious class and of each class, uncalibrated, and then of each, calibrated.
    """

    def __init__(
        self,
        head: Head,
        masks: Tensor,
        serious: Tensor,
        temperature: Tensor,
        bias: Tensor,
        thresholds: Tensor,
    ) -> None:
        super().__init__()
        self.head = head
        self.masks, self.serious = nn.Buffer(masks), nn.Buffer(serious)
        self.temperature, self.bias = nn.Buffer(temperature), nn.Buffer(bias)
        self.thresholds = nn.Buffer(thresholds)

    @classmethod
    def of(
        cls,
        head: Head,
        masks: Tensor,
        labels: Sequence[Label],
        scaling: Scaling,
        thresholds: Thresholds,
    ) -> "Veto":
        refers = [thresholds.sets_refer and label.risk.serious for label in labels]
        in_set = [
            -x if y else NEVER for x, y in zip(thresholds.left_out.values(), refers, strict=True)
        ]
        return cls(
            copy.deepcopy(head),
            masks.clone(),
            torch.tensor([float(label.risk.serious) for label in labels]),
            torch.tensor([scaling.temperature]),
            torch.tensor(scaling.bias),
            torch.tensor([thresholds.any_serious, *thresholds.serious.values(), *in_set]),
        )

    @classmethod
    def blank(cls, state: Mapping[str, Tensor], channels: int) -> "Veto":
        """Return one of the shapes that its stored `state` has."""
        units = len(state.get("head.hidden.bias", ()))
        buffers = {name: x for name, x in state.items() if not name.startswith("head.")}
        return cls(Head(channels, units, len(state["serious"]), dropout=0), **buffers)

    def forward(self, maps: Tensor) -> Tensor:
        """Return [N, 1]: how far the worst score lies above its threshold."""
        logits = self.head.sample(self.head.embed(maps), self.masks)
        calibrated = calibrated_probabilities(logits, self.temperature, self.bias).probabilities
        scores = torch.cat([*serious_scores(logits, self.serious), safe_log(calibrated)], dim=1)
        return (scores - self.thresholds).amax(1, keepdim=True)
