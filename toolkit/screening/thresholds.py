"""The numbers that calibration fits, and the graph decides by."""

from pydantic import Field

from toolkit.frozen import Frozen
from toolkit.screening.result import Reason

# Every entropy and log probability lies between these, so they are passed always and never.
ALWAYS = -100.0
NEVER = 100.0


class Scaling(Frozen):
    """Calibrated logits are `logits / temperature + bias`."""

    temperature: float = Field(gt=0)
    bias: tuple[float, ...]


class Thresholds(Frozen):
    """Each takes effect when its score lies above it."""

    entropy: float
    gates: dict[Reason, float]
    """On the picture itself: `unfamiliar_picture`, and then each check."""
    any_serious: float
    """On the log of the serious classes' summed, uncalibrated probability."""
    serious: dict[str, float]
    """For each label, on the log of its uncalibrated probability."""
    left_out: dict[str, float]
    """For each label, on minus the log of its probability: it leaves the prediction set."""
    sets_refer: bool = True
    """Whether a serious class in the prediction set refers too, as it did in format 1."""
    veto: float | None = None
    """On the margin of the ancestors' heads, in a run that keeps any."""

    def named(self) -> dict[str, float]:
        """Return every threshold, in the order of the graph's `scores`."""
        return {
            "entropy": self.entropy,
            **{reason.value: value for reason, value in self.gates.items()},
            "any_serious": self.any_serious,
            **{f"serious:{label}": value for label, value in self.serious.items()},
            **{f"left_out:{label}": value for label, value in self.left_out.items()},
            **({} if self.veto is None else {"veto": self.veto}),
        }
