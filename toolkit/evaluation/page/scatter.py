"""Charts of numbered points with intervals, laid out for the template that draws them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from toolkit.evaluation.page.chart import Axis

_DOT = 4
_LABEL_HEIGHT, _DIGIT_WIDTH = 11, 7.5
_DISTANCES = range(12, 100, 7)
_ANGLES = [math.tau * (step - 2) / 16 for step in range(16)]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> "Box":
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


FRAME = Box(52, 10, 374, 216)


@dataclass(frozen=True)
class Point:
    """A figure from 0 to 1, with its interval, at a cost above zero."""

    number: int
    name: str
    cost: float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Mark:
    """A point as it is drawn, in the picture's units."""

    point: Point
    x: float
    y: float
    top: float
    bottom: float
    label: tuple[float, float]
    """The centre of its number."""


@dataclass(frozen=True)
class Scatter:
    across: str
    up: str
    columns: dict[float, str]
    rows: dict[float, str]
    """These two are the ticks, by their place."""
    marks: Sequence[Mark]
    frame: Box = FRAME


def scatter(across: str, up: str, points: Sequence[Point]) -> Scatter:
    """Lay out at least one point, with a logarithmic axis for the cost."""
    least, most = min(p.cost for p in points) / 1.6, max(p.cost for p in points) * 1.6
    levels = _levels(min(p.low for p in points), max(p.high for p in points))

    def x(cost: float) -> float:
        return _between(FRAME.left, FRAME.right, math.log(cost / least, most / least))

    def y(value: float) -> float:
        return _between(FRAME.bottom, FRAME.top, (value - levels[0]) / (levels[-1] - levels[0]))

    dots = [(x(point.cost), y(point.value)) for point in points]
    bars = [Box(x(p.cost) - 1, y(p.high), x(p.cost) + 1, y(p.low)) for p in points]
    labels = _labels(dots, bars, _DIGIT_WIDTH * len(str(max(p.number for p in points))))
    return Scatter(
        across,
        up,
        columns={x(cost): f"{cost:g}" for cost in _round_costs(least, most)},
        rows={
            y(level): f"{level:.{3 if levels[1] - levels[0] < 0.009 else 2}f}" for level in levels
        },
        marks=[
            Mark(point, *dot, bar.top, bar.bottom, label)
            for point, dot, bar, label in zip(points, dots, bars, labels, strict=True)
        ],
    )


def _between(start: float, end: float, share: float) -> float:
    return round(start + (end - start) * share, 1)


def _levels(low: float, high: float) -> list[float]:
    """Return at least two round values that span `low` to `high`."""
    step = Axis.reaching("", high - low).step
    last = math.ceil(high / step - 1e-9)
    return [step * n for n in range(min(math.floor(low / step + 1e-9), last - 1), last + 1)]


def _round_costs(least: float, most: float) -> list[float]:
    """Return as many round values between them as an axis has room for."""
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)))
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
        costs = [
            c for p, digit in product(powers, digits) if least <= (c := digit * 10.0**p) <= most
        ]
        if len(costs) <= 8:
            break
    return costs


def _labels(
    dots: Sequence[tuple[float, float]], bars: Sequence[Box], width: float
) -> list[tuple[float, float]]:
    """Return the place nearest each dot that is free of dots and labels, and if cheap, of bars."""
    taken = [Box.around(x, y, 2 * _DOT, 2 * _DOT) for x, y in dots]

    def room(place: tuple[float, float]) -> Box:
        return Box.around(*place, width + 3, _LABEL_HEIGHT + 1)

    def awkwardness(place: tuple[float, float], dot: tuple[float, float]) -> tuple[int, int]:
        box = room(place)
        clashes = sum(map(box.meets, taken)) + (not FRAME.holds(box))
        return clashes, round(math.dist(place, dot)) + 20 * any(map(box.meets, bars))

    labels = []
    for x, y in dots:
        places = [
            (round(x + distance * math.cos(angle), 1), round(y + distance * math.sin(angle), 1))
            for distance, angle in product(_DISTANCES, _ANGLES)
        ]
        costs = {place: awkwardness(place, (x, y)) for place in places}
        labels.append(min(costs, key=costs.__getitem__))
        taken.append(room(labels[-1]))
    return labels
