"""What `metrics.json` says. It travels with the model, so it holds no image's id or path."""

from toolkit.data.dataset import Trait
from toolkit.evaluation.answers import Answers, Outcome
from toolkit.evaluation.breakdown import (
    ClassFigures,
    Outcomes,
    Subgroup,
    class_figures,
    outcomes,
    set_coverage,
    subgroups,
)
from toolkit.evaluation.classification import Classification, classify
from toolkit.evaluation.overlap import Overlaps, overlaps
from toolkit.evaluation.robustness import (
    CorruptionFigures,
    PerturbationFigures,
    spoiling,
    steadiness,
)
from toolkit.evaluation.what_if import SAMPLE_COUNTS, Observed, Sampling, TradeOff
from toolkit.frozen import Frozen
from toolkit.metrics.intervals import Estimate, share
from toolkit.runs.held_out import HeldOut


class Scope(Frozen):
    """What the figures were measured on."""

    model: str
    images: int
    lesions: int
    """Groups of images that share a patient, a lesion or a picture."""
    test_split: bool
    """Whether these are the run's own test images, rather than outside data."""
    left_out: int
    """Images of the data that the run was trained or calibrated on."""
    without_label: int
    """Images of a diagnosis that the model has no label for."""
    has_ids: bool
    """Whether both the run's data and this data have lesion or patient ids."""
    synthetic: bool
    """Whether the run's data or this data is generated."""
    miss_rate: float
    """The most of each serious class that the run was calibrated to clear."""


class Metrics(Classification, Scope):
    cleared: Estimate
    sent_on: Estimate
    referred: Estimate
    retaken: Estimate
    cancer_missed: Estimate
    """These five are shares of all images."""
    cancer_cleared: Estimate
    serious_cleared: Estimate
    benign_cleared: Estimate
    set_coverage: Estimate
    heatmap_iou: Estimate
    disc_iou: Estimate

    outcomes: dict[str, Outcomes]
    """Of `all`, `cancer`, `serious` and `benign` images, with the counts."""
    classes: dict[str, ClassFigures]
    subgroups: dict[Trait, dict[str, Subgroup]]
    trade_off: tuple[TradeOff, ...]
    sampling: tuple[Sampling, ...]
    overlaps: Overlaps | None
    steadiness: dict[str, PerturbationFigures]
    spoiling: dict[str, CorruptionFigures]


def measure(observed: Observed, data: HeldOut, stress: int) -> Metrics:
    """Return every figure. The checks that need further passes take `stress` images each."""
    run, answers = observed.run, observed.answers()
    parts = {
        "all": answers,
        "cancer": answers.among(answers.malignant),
        "serious": answers.among(answers.serious),
        "benign": answers.among(~answers.serious),
    }
    ended = {name: outcomes(part) for name, part in parts.items()}
    masks = overlaps(answers)
    return Metrics(
        **dict(_scope(observed, data, answers)),
        **dict(classify(answers, observed.uncalibrated(), run.calibration.priors)),
        cleared=ended["all"].cleared,
        sent_on=ended["all"].sent_on,
        referred=ended["all"].referred,
        retaken=ended["all"].retaken,
        cancer_missed=share(answers.malignant & answers.ended(Outcome.CLEARED), answers.groups),
        cancer_cleared=ended["cancer"].cleared,
        serious_cleared=ended["serious"].cleared,
        benign_cleared=ended["benign"].cleared,
        set_coverage=set_coverage(answers.known),
        heatmap_iou=masks.overall.heatmap if masks else Estimate(),
        disc_iou=masks.overall.disc if masks else Estimate(),
        outcomes=ended,
        classes={label.label: class_figures(answers, label) for label in answers.classes},
        subgroups={trait: found for trait in Trait if (found := subgroups(answers, trait))},
        trade_off=tuple(map(observed.trade_off, run.calibration.trade_off)),
        sampling=tuple(map(observed.sampling, SAMPLE_COUNTS)),
        overlaps=masks,
        steadiness=steadiness(run, answers, stress),
        spoiling=spoiling(run, answers, stress),
    )


def _scope(observed: Observed, data: HeldOut, answers: Answers) -> Scope:
    origin = observed.run.provenance
    return Scope(
        model=observed.run.signature.model,
        images=len(answers),
        lesions=answers.lesions,
        test_split=data.own is not None,
        left_out=data.left_out,
        without_label=len(answers) - len(answers.known),
        has_ids=origin.has_ids and all(c.sample.lesion or c.sample.patient for c in data.unseen),
        synthetic=origin.synthetic or data.dataset.synthetic,
        miss_rate=observed.run.recipe.miss_rate,
    )
