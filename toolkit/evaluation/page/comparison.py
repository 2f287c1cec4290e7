"""The page that sets runs side by side."""

from collections.abc import Iterator

from toolkit.evaluation.comparison.figures import (
    CLEARING,
    DIAGNOSIS,
    FIGURES,
    MACRO_AUROC,
    MACRO_F1,
    Figure,
)
from toolkit.evaluation.comparison.ranking import FEWEST_DIFFERING, Verdict
from toolkit.evaluation.comparison.result import Comparison
from toolkit.evaluation.page.render import templates
from toolkit.evaluation.page.scatter import Point, Scatter, scatter


def render_comparison(comparison: Comparison) -> str:
    page = templates().get_template("comparison.html")
    return page.render(
        c=comparison,
        charts=[chart for x in (MACRO_AUROC, MACRO_F1) for chart in _charts(comparison, x)],
        reach={figure.key: _reach(comparison, figure) for figure in FIGURES},
        DIAGNOSIS=DIAGNOSIS,
        CLEARING=CLEARING,
        FEWEST_DIFFERING=FEWEST_DIFFERING,
        Verdict=Verdict,
    )


def _charts(comparison: Comparison, figure: Figure) -> Iterator[Scatter]:
    """Yield `figure` against size and against latency, if the data gives it."""
    sizes, latencies = [], []
    for number, row in enumerate(comparison.entries, start=1):
        found = row.figures[figure.key]
        if found.value is not None and found.low is not None and found.high is not None:
            quality = found.value, found.low, found.high
            sizes.append(Point(number, row.name, row.cost.megabytes, *quality))
            latencies.append(Point(number, row.name, row.cost.milliseconds, *quality))
    if sizes:
        yield scatter("Size in MB", figure.title, sizes)
        yield scatter("Latency in ms", figure.title, latencies)


def _reach(comparison: Comparison, figure: Figure) -> float:
    """Return how far from zero the bars of a column of differences must reach."""
    differences = filter(None, (row.figures[figure.key].difference for row in comparison.entries))
    ends = [abs(end) for x in differences for end in (x.low, x.value, x.high) if end]
    return max([*ends, 0.001])
