"""Line charts, laid out for the template that draws them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 366, 10, 216


@dataclass(frozen=True)
class Axis:
    """Runs from zero to `end`."""

    title: str
    end: float
    step: float
    form: str = "g"

    @classmethod
    def reaching(cls, title: str, largest: float, form: str = "g") -> "Axis":
        """Return an axis of at most five round steps. With the form `.0f` they are whole."""
        largest = max(largest, {".0f": 1, ".0%": 0.05}.get(form, 0.01))
        unit = 10 ** math.floor(math.log10(largest / 5))
        step = next(unit * m for m in (1, 2, 5, 10) if largest <= 5 * unit * m)
        step = max(step, 1) if form == ".0f" else step
        return cls(title, step * math.ceil(largest / step - 1e-9), step, form)

    def ticks(self) -> dict[float, str]:
        values = (self.step * index for index in range(round(self.end / self.step) + 1))
        return {value: format(value, self.form) for value in values}


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float]]
    band: Sequence[tuple[float, float]] = ()
    """The outline of its interval."""
    dots: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    across: Axis
    up: Axis
    lines: Sequence[Line]
    diagonal: bool = False

    def x(self, value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * value / self.across.end, 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / self.up.end, 1)

    def path(self, points: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)
