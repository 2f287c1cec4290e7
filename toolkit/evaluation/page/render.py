"""Filling the page's templates."""

from collections import Counter
from functools import cache

import jinja2

from toolkit.calibration.guarantee import promise
from toolkit.data.dataset import Dataset
from toolkit.evaluation import words
from toolkit.evaluation.answers import Answers, Outcome
from toolkit.evaluation.breakdown import FEW_LESIONS
from toolkit.evaluation.metrics import Metrics
from toolkit.evaluation.overlap import DISC_AREA
from toolkit.evaluation.page import plots
from toolkit.evaluation.page.gallery import gallery
from toolkit.evaluation.what_if import Observed
from toolkit.metrics.intervals import RESAMPLES


def render(metrics: Metrics, observed: Observed, dataset: Dataset, *, pictures: bool) -> str:
    """Return the page. Without `pictures` it holds no patient's image or id."""
    run, answers = observed.run, observed.answers()
    reasons = Counter(reason for row in answers.rows for reason in row.result.reasons)
    terms = (*run.provenance.credits, *run.provenance.licences, dataset.credit, dataset.licence)
    page = templates().get_template("report.html")
    return page.render(
        m=metrics,
        run=run,
        layout=dataset.layout,
        terms=dict.fromkeys(filter(None, terms)),
        promise=promise(run),
        hundred=_hundred(answers),
        reasons=reasons.most_common(),
        gallery=gallery(answers) if pictures else None,
        roc=plots.roc(answers.known),
        reliability=plots.reliability(answers.known, observed.uncalibrated().known),
        entropy=plots.entropy(answers.known),
        missed=plots.missed(metrics.trade_off),
        kept=plots.kept(metrics.trade_off),
        losses=plots.losses(run.history),
        learning=plots.learning(run.history),
    )


def _hundred(answers: Answers) -> dict[Outcome, int]:
    """Return whole numbers that sum to 100, rounding up those with the largest remainders."""
    exact = {x: divmod(100 * int(answers.ended(x).sum()), len(answers)) for x in Outcome}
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
        words=words, FEW_LESIONS=FEW_LESIONS, RESAMPLES=RESAMPLES, DISC_AREA=DISC_AREA
    )
    return environment
