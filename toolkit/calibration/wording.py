"""What a run guarantees about cleared cancers, in words."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from toolkit.calibration.guarantee import lesions_needed_in_source
from toolkit.labels import Label, Risk
from toolkit.metrics.caveats import MOSTLY_REFERRED
from toolkit.metrics.words import counted
from toolkit.recipe import Policy
from toolkit.runs.record import (
    Basis,
    Guarantee,
    InheritedBound,
    Provenance,
    can_clear,
    lesions_needed,
)
from toolkit.runs.run import Run


def describe_guarantees(run: Run) -> list[str]:
    """Return sentences that give each serious class's bound, and whose lesions it rests on."""
    return describe_plan(
        run.calibration.guarantees, run.labels, run.recipe.miss_rate, run.provenance
    )


def describe_plan(
    guarantees: Sequence[Guarantee], labels: Sequence[Label], miss_rate: float, origin: Provenance
) -> list[str]:
    """As `describe_guarantees`, for a run that may not be trained yet."""
    rate, needed = _percent(miss_rate), lesions_needed(miss_rate)
    own, inherited, pooled, unmet = ([x for x in guarantees if x.basis is basis] for basis in Basis)
    lines = []
    if own:
        lines.append(
            f"At most {rate} of each of these classes is expected to be cleared, for lesions like "
            f"the calibration lesions of {origin.data}: {_listed(own)}."
        )
    if within := [f"{x.label} in {len(x.sources)}" for x in own if x.sources]:
        lines.append(
            f"It also holds within each source that has {lesions_needed_in_source(miss_rate)} such "
            f"lesions: {', '.join(within)}. The thresholds have a margin for a new source, fitted "
            "by leaving out each in turn."
        )
    if origin.mostly_referred:
        lines.append(MOSTLY_REFERRED)
    lines += _inherited(inherited, origin.data)
    if pooled:
        lines.append(
            f"These classes have no bound of their own: {_listed(pooled)}. At most {rate} of all "
            f"serious lesions together is expected to be cleared, for a mix like that of "
            f"{origin.data}. One class may be cleared far more often."
        )
    if not can_clear(guarantees):
        lines.append(
            f"Nothing is cleared: a bound of {rate} needs {needed} serious calibration lesions, "
            f"and there are only: {_listed(unmet) or 'none'}. Add lesions, or adapt the shipped "
            "model with `toolkit train --from pretrained`, which keeps its bounds."
        )
    elif unmet:
        lines.append(f"There is no bound of {rate} for: {_listed(unmet)}.")
    known = {label.label for label in labels}
    if short := [x for x in guarantees if x.basis is not Basis.OWN and x.label in known]:
        lines.append(_remedy(short, miss_rate))
    if can_clear(guarantees) and origin.validation_chose_weights:
        lines.append("The bound is approximate, since the same lesions helped to choose the model.")
    if unknown := [label.label for label in labels if label.risk is Risk.UNKNOWN]:
        lines.append(
            f"These labels have no known risk, and count as serious: {', '.join(unknown)}. "
            "Give one with --set risks.LABEL=benign, precancerous or malignant."
        )
    return lines


def _remedy(short: Sequence[Guarantee], miss_rate: float) -> str:
    """Say how the classes that are `short` of lesions can get a bound of their own."""
    needed, usual = lesions_needed(miss_rate), Policy().miss_rate
    lacking = ", ".join(f"{needed - x.groups} more for {x.label}" for x in short)
    enough = all(x.groups >= lesions_needed(usual) for x in short)
    return (
        f"For its own bound of {_percent(miss_rate)}, a class needs {needed} calibration lesions, "
        f"each from another patient. Add {lacking}, and run `toolkit calibrate RUN --data DATA`."
        + f" These lesions are enough for {_percent(usual)}: --set miss_rate={usual}."
        * enough
    )


def _inherited(guarantees: Sequence[Guarantee], data: str) -> Iterator[str]:
    pairs = [(x, x.inherited) for x in guarantees if x.inherited]

    def ancestor(pair: tuple[Guarantee, InheritedBound]) -> tuple[str, bool]:
        return pair[1].model, pair[1].pooled

    for _, same in groupby(sorted(pairs, key=ancestor), ancestor):
        classes = list(same)
        bound = classes[0][1]
        here = "the lesions here" if data == bound.data else data
        counts = ", ".join(
            f"{x.label} ({counted(its.lesions, 'lesion')} there, {x.lesions} here)"
            for x, its in classes
        )
        yield (
            f"These classes keep the thresholds of model {bound.model}, which rest on lesions of "
            f"{bound.data}: {counts}. At most {_percent(bound.miss_rate)} of "
            f"{'all serious lesions together' if bound.pooled else 'each'} is "
            f"expected to be cleared, {'approximately, ' * bound.approximate}for lesions like "
            f"those. That has not been shown for {here}."
        )


def _listed(guarantees: Sequence[Guarantee]) -> str:
    def amount(x: Guarantee) -> str:
        patients = f" of {counted(x.groups, 'patient')}" if x.groups < x.lesions else ""
        return counted(x.lesions, "lesion") + patients

    return ", ".join(f"{x.label} ({amount(x)})" for x in guarantees)


def _percent(rate: float) -> str:
    return f"{100 * rate:g}%"
