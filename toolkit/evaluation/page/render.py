"""Filling the page's templates."""

from collections import Counter
from functools import cache

import jinja2

from toolkit.calibration.wording import describe_guarantees
from toolkit.data.dataset import Dataset
from toolkit.evaluation.breakdown import FEW_LESIONS
from toolkit.evaluation.overlap import DISC_AREA
from toolkit.evaluation.page import plots
from toolkit.evaluation.page.gallery import gallery
from toolkit.evaluation.screened import ScreenedCases
from toolkit.evaluation.trait_groups import FEWEST_NAMED
from toolkit.metrics import figures, words
from toolkit.metrics.caveats import caveats
from toolkit.metrics.intervals import RESAMPLES
from toolkit.metrics.predictions import Outcome, Predictions
from toolkit.metrics.schema import Metrics
from toolkit.runs.record import lesions_needed


def render(metrics: Metrics, screened: ScreenedCases, dataset: Dataset, *, pictures: bool) -> str:
    """Return the page. Without `pictures` it holds no patient's image or id."""
    run, predictions = screened.run, screened.predictions
    known = predictions.among(predictions.known)
    reasons = Counter(reason for result in predictions.results for reason in result.reasons)
    terms = (*run.provenance.credits, *run.provenance.licences, dataset.credit, dataset.licence)
    page = templates().get_template("report.html")
    return page.render(
        m=metrics,
        run=run,
        lesions_needed=lesions_needed,
        BY_SOURCE=(*figures.CLEARING, figures.MACRO_AUROC, figures.MACRO_F1, figures.ECE),
        caveats=caveats(metrics),
        layout=dataset.layout,
        terms=dict.fromkeys(filter(None, terms)),
        guarantees=describe_guarantees(run),
        hundred=_hundred(predictions.by_lesion()),
        reasons=reasons.most_common(),
        gallery=gallery(predictions) if pictures else None,
        roc=plots.roc(known),
        reliability=plots.reliability(known, screened.uncalibrated.among(predictions.known)),
        entropy=plots.entropy(known),
        missed=plots.missed(metrics.trade_off),
        kept=plots.kept(metrics.trade_off),
        losses=plots.losses(run.history),
        learning=plots.learning(run.history),
    )


def _hundred(predictions: Predictions) -> dict[Outcome, int]:
    """Return whole numbers that sum to 100, rounding up those with the largest remainders."""
    exact = {x: divmod(100 * int(predictions.ended(x).sum()), len(predictions)) for x in Outcome}
    spare = 100 - sum(whole for whole, _ in exact.values())
    raised = sorted(Outcome, key=lambda outcome: -exact[outcome][1])[:spare]
    return {outcome: whole + (outcome in raised) for outcome, (whole, _) in exact.items()}


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("toolkit.evaluation.page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words,
        FEW_LESIONS=FEW_LESIONS,
        FEWEST_NAMED=FEWEST_NAMED,
        RESAMPLES=RESAMPLES,
        DISC_AREA=DISC_AREA,
    )
    return environment
