"""How many cancers were cleared, from the outcomes of referrals and of the audit."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import logsumexp
from scipy.stats import betaprime

from toolkit.data.records.lesions import LesionRecord
from toolkit.frozen import Frozen
from toolkit.labels import Risk
from toolkit.metrics.intervals import Estimate
from toolkit.recipe import Policy

_TAIL = 0.025
_ODDS_RATIOS = np.array([[3], [10], [30]])
"""By how much the odds of a miss may pass the bound's."""


class MissedCancers(Frozen):
    """All counts are of lesions."""

    cleared: int
    audited: int
    """Cleared, drawn for audit, and with an outcome."""
    known: int
    """Cleared lesions that are known to be cancers, or whose outcome is of unknown risk."""
    found: int
    """Cancers that were not cleared."""
    estimate: float | None
    """Of the cancers among all cleared lesions. There is none without an audit."""
    share: Estimate
    """Of all cancers, those that were cleared."""
    bound: float
    evidence: float
    """The log of an e-value against the bound."""


def missed_cancers(lesions: Sequence[LesionRecord], risks: Mapping[str, Risk]) -> MissedCancers:
    """Estimate the misses, from the risk of each outcome by its lesion's id.

    Each audited lesion stands for the cleared ones that were not drawn. A patient who came back
    unasked stands for no one else. A referral without an outcome is not taken for a cancer, so
    it never flatters.
    """
    cleared = [lesion for lesion in lesions if lesion.cleared]
    audited = [lesion for lesion in cleared if lesion.audit and lesion.id in risks]
    misses = {x.id for x in cleared if risks.get(x.id) in (Risk.MALIGNANT, Risk.UNKNOWN)}
    found = sum(risks.get(x.id) is Risk.MALIGNANT for x in lesions if not x.cleared)
    unseen = sum(lesion.id not in risks for lesion in cleared)

    estimate: float | None = None if unseen else len(misses)
    low, high = _odds_interval(len(misses), found)
    if unseen and audited:
        weights = np.array([1 / lesion.audit_rate for lesion in audited])
        hits = np.array([lesion.id in misses for lesion in audited])
        rate = float(weights @ hits / weights.sum())
        estimate = len(misses) + rate * unseen
        size = weights.sum() ** 2 / (weights @ weights)  # Kish's effective sample size.
        least, most = np.multiply(
            _odds_interval(rate * size, found), (len(audited) + unseen) / size
        )
        unasked = (len(misses) - hits.sum()) / max(found, 1)
        low, high = max(low, least), max(high, most + unasked)
    share = Estimate()
    if estimate is not None and estimate + found:
        value = estimate / (estimate + found)
        share = Estimate(value=value, low=min(_share(low), value), high=max(_share(high), value))
    bound = max(lesion.miss_rate or Policy().miss_rate for lesion in lesions)
    return MissedCancers(
        cleared=len(cleared),
        audited=len(audited),
        known=len(misses),
        found=found,
        estimate=estimate,
        share=share,
        bound=bound,
        evidence=_evidence(lesions, risks, bound),
    )


def passes_bound(missed: MissedCancers, alpha: float) -> bool:
    return missed.evidence >= -math.log(alpha)


def _odds_interval(misses: float, found: int) -> tuple[float, float]:
    """Return the Clopper-Pearson interval, as the odds that a cancer is among the `misses`."""
    return (
        betaprime.ppf(_TAIL, misses, found + 1) if misses else 0,
        betaprime.ppf(1 - _TAIL, misses + 1, found) if found else math.inf,
    )


def _share(odds: float) -> float:
    return 1 - 1 / (1 + odds)


def _evidence(lesions: Sequence[LesionRecord], risks: Mapping[str, Risk], bound: float) -> float:
    """Weigh how many of the cancers that came to light had been cleared.

    A cleared cancer comes to light through the audit with at most its audit rate, and in any way
    with at most certainty. The two give an e-value each, and so does their mean. A referred cancer
    is taken to get its outcome at least as often as any referral does.
    """
    followed = [lesion.id in risks for lesion in lesions if lesion.referred]
    if followed and not any(followed):
        return 0
    odds = bound / (1 - bound) / (np.mean(followed) if followed else 1)
    cancers = [x for x in lesions if risks.get(x.id) is Risk.MALIGNANT]
    drawn = [x for x in cancers if x.audit or not x.cleared]
    logs = []
    for own, rates in ((cancers, [1.0] * len(cancers)), (drawn, [x.audit_rate for x in drawn])):
        chance = 1 - 1 / (1 + odds * np.array(rates))
        gain = sum(lesion.cleared for lesion in own) * np.log(_ODDS_RATIOS[:, 0])
        logs += list(gain - np.log1p(chance * (_ODDS_RATIOS - 1)).sum(1))
    return float(logsumexp(logs, b=1 / len(logs)))
