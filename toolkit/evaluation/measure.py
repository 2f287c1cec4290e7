"""Gathering every figure of a report."""

from toolkit.data.dataset import Trait
from toolkit.evaluation.breakdown import class_figures, outcomes, set_coverage, subgroups
from toolkit.evaluation.overlap import overlaps
from toolkit.evaluation.robustness import corruption_figures, perturbation_figures
from toolkit.evaluation.screened import SAMPLE_COUNTS, ScreenedCases
from toolkit.evaluation.what_if import sampling, trade_off
from toolkit.metrics.figures import ECE, measure_all
from toolkit.metrics.intervals import Estimate
from toolkit.metrics.schema import Metrics, Scope
from toolkit.runs.leakage import HeldOut


def measure(screened: ScreenedCases, held_out: HeldOut, stress: int) -> Metrics:
    """Return every figure. The checks that need further passes take `stress` images each."""
    found, calibration = screened.predictions, screened.run.calibration
    masks = overlaps(found)
    return Metrics(
        **dict(_scope(screened, held_out)),
        **measure_all(found, calibration.priors),
        ece_uncalibrated=ECE.measure(screened.uncalibrated),
        set_coverage=set_coverage(found),
        heatmap_iou=masks.overall.heatmap if masks else Estimate(),
        disc_iou=masks.overall.disc if masks else Estimate(),
        outcomes={
            "all": outcomes(found),
            "cancer": outcomes(found.among(found.malignant)),
            "serious": outcomes(found.among(found.serious)),
            "benign": outcomes(found.among(~found.serious)),
        },
        classes={label.label: class_figures(found, label) for label in found.classes},
        subgroups={trait: groups for trait in Trait if (groups := subgroups(found, trait))},
        trade_off=tuple(trade_off(screened, step) for step in range(len(calibration.trade_off))),
        sampling=tuple(sampling(screened, samples) for samples in SAMPLE_COUNTS),
        overlaps=masks,
        steadiness=perturbation_figures(screened, stress),
        spoiling=corruption_figures(screened, stress),
    )


def _scope(screened: ScreenedCases, held_out: HeldOut) -> Scope:
    run, found = screened.run, screened.predictions
    identified = all(case.sample.lesion or case.sample.patient for case in held_out.cases)
    return Scope(
        model=run.signature.model,
        images=len(found),
        lesions=found.group_count,
        test_split=held_out.own,
        left_out=held_out.left_out,
        without_label=int((~found.known).sum()),
        has_ids=run.provenance.has_ids and identified,
        synthetic=run.provenance.synthetic or held_out.data.dataset.synthetic,
        miss_rate=run.recipe.miss_rate,
    )
