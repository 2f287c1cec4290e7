"""What a run guarantees about cleared cancers, in words."""

from toolkit.calibration.conformal import lesions_needed
from toolkit.labels import Risk
from toolkit.runs.record import Basis
from toolkit.runs.run import Run


def describe_guarantees(run: Run) -> list[str]:
    """Return sentences that give the bound for each serious class, and the numbers behind it."""
    rate, needed = f"{100 * run.recipe.miss_rate:g}%", lesions_needed(run.recipe.miss_rate)
    guarantees = run.calibration.guarantees
    own, pooled, unmet = (
        ", ".join(f"{g.label} ({g.lesions})" for g in guarantees if g.basis is basis)
        for basis in Basis
    )
    lines = []
    if own:
        lines.append(
            f"Of lesions like those it was calibrated on, at most {rate} of each of these classes "
            f"are expected to be cleared (validation lesions in brackets): {own}."
        )
    if pooled:
        lines.append(
            f"A class needs its own label and {needed} validation lesions for a bound of its own, "
            f"which these lack: {pooled}. So the serious classes are pooled, and the bound of "
            f"{rate} holds for them together."
        )
    if not run.calibration.can_clear:
        lines.append(
            f"Nothing is cleared: a bound of {rate} needs {needed} serious validation lesions, "
            f"and there are only: {unmet or 'none'}."
        )
    elif run.provenance.validation_chose_weights:
        lines.append("The bound is approximate, since the same lesions helped to choose the model.")
    if unknown := [label.label for label in run.labels if label.risk is Risk.UNKNOWN]:
        lines.append(
            f"These labels have no known risk, and count as serious: {', '.join(unknown)}. "
            "Give one with --set risks.LABEL=benign, precancerous or malignant."
        )
    return lines
