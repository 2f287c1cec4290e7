"""Figures and their caveats in words, the same on the page and in the terminal."""

from collections.abc import Callable

from toolkit.evaluation.metrics import Metrics
from toolkit.metrics.intervals import Estimate

UNDEFINED = "n/a"


def percent(share: float) -> str:
    """Return a percentage that never rounds some to none, or most to all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def of_hundred(share: float) -> str:
    return f"{100 * share:.0f}" if share >= 0.0995 else f"{100 * share:.2g}"


def decimal(value: float) -> str:
    return ">0.999" if 0.999 < value < 1 - 1e-9 else f"{value:z.3f}"


def interval(figure: Estimate, form: Callable[[float], str]) -> str:
    if figure.low is None or figure.high is None:
        return "no interval"
    return f"{form(figure.low)} to {form(figure.high)}"


def with_interval(figure: Estimate, form: Callable[[float], str]) -> str:
    if figure.value is None:
        return UNDEFINED
    return f"{form(figure.value)} ({interval(figure, form)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def scope(metrics: Metrics) -> str:
    origin = "the run's test split" if metrics.test_split else "outside data"
    return f"{counted(metrics.images, 'image')} of {origin}"


def caveats(metrics: Metrics) -> list[str]:
    """Return what a reader must know before trusting the figures."""
    lines = []
    if metrics.synthetic:
        lines.append(
            "Synthetic: the model learnt from generated pictures, or was judged on them. "
            "These figures are no evidence about real patients."
        )
    if excesses := _excesses(metrics):
        lines.append(
            f"More serious cases were cleared than the aim of {100 * metrics.miss_rate:g}%, by "
            f"more than chance easily explains, among: {'; '.join(excesses)}."
        )
    if not metrics.has_ids:
        lines.append(
            "Some images have no lesion or patient id, so leakage can't be ruled out: the model "
            "may have learnt from other photos of these lesions. If so, the figures are too "
            "good and the intervals too narrow."
        )
    if metrics.left_out and not metrics.test_split:
        lines.append(
            f"Left out: {counted(metrics.left_out, 'image')} of lesions or patients that the "
            "run was trained or calibrated on."
        )
    if lacking := [f"{x.name} ({x.images})" for x in metrics.classes.values() if not x.known]:
        lines.append(
            f"The model has no label for: {', '.join(lacking)}. These images count wherever "
            "cases are cleared or referred, but not in accuracy, macro AUROC and the like."
        )
    if absent := [x.name for x in metrics.classes.values() if not x.images]:
        lines.append(
            f"Not in this data, so not judged: {', '.join(absent)}. "
            "Macro figures are means over the other classes."
        )
    return lines


def _excesses(metrics: Metrics) -> list[str]:
    """Name the groups whose whole interval is above the aim, which a good mean would hide."""
    shares = {"all serious cases": metrics.outcomes["serious"].cleared}
    shares |= {x.name: x.cleared for x in metrics.classes.values() if x.risk.serious}
    for trait, groups in metrics.subgroups.items():
        kind = trait.replace("_", " ")
        shares |= {f"{kind} {name}": x.serious_cleared for name, x in groups.items()}
    return [
        f"{name} ({x.count} of {x.total})"
        for name, x in shares.items()
        if x.low and x.low > metrics.miss_rate
    ]
