"""The bounds, through the real decision graph and on many simulated calibration sets."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from mapie.classification import SplitConformalClassifier
from sklearn.base import BaseEstimator, ClassifierMixin

from toolkit.calibration.conformal import fit_prediction_sets
from toolkit.calibration.guarantee import plan_guarantees
from toolkit.calibration.serious_rule import fit_serious_rule
from toolkit.labels import describe
from toolkit.recipe import Policy
from toolkit.screening.decision_rule import DecisionRule
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.thresholds import NEVER, Scaling, Thresholds

LABELS = tuple(describe(label, {}) for label in ("bcc", "mel", "nv"))


def draw(random, counts):
    """Return the logits [N, 1, 3] of a weak classifier, and the true classes."""
    targets = np.repeat(np.arange(3), counts)
    logits = random.normal(size=(len(targets), 3)) + 1.5 * np.eye(3)[targets] + [0, 0, 2]
    return torch.tensor(logits[:, None]).float(), targets


def fit(logits, targets, groups=None, labels=LABELS, sources=None, hidden=None, rate=0.05):
    """Return the guarantees, and a graph in which nothing but their thresholds refers."""
    groups, truths = groups or list(map(str, range(len(targets)))), [labels[t] for t in targets]
    cases = [
        SimpleNamespace(
            label=truth.label,
            group=group,
            lesion=group,
            sample=SimpleNamespace(traits={"source": source}),
        )
        for truth, group, source in zip(truths, groups, sources or [""] * len(groups), strict=True)
    ]
    plan = plan_guarantees(cases, LABELS, Policy(miss_rate=rate), None)
    point = fit_serious_rule(logits, cases, truths, LABELS, plan, rate, hidden)
    thresholds = Thresholds(
        entropy=NEVER,
        gates=dict.fromkeys(("unfamiliar_picture", "blur"), NEVER),
        any_serious=point.any_serious,
        serious=point.serious,
        left_out=dict.fromkeys(point.serious, NEVER),
        sets_refer=False,
    )
    return plan, DecisionRule(LABELS, Scaling(temperature=1, bias=(0, 0, 0)), thresholds)


def cleared(rule, logits):
    nothing = torch.zeros(len(logits), 1)
    raw = RawOutputs(
        logits,
        torch.zeros(len(logits), 3, 1, 1),
        nothing[:, 0],
        nothing,
        nothing[:, None],
        nothing[:, 0],
    )
    outputs = rule(raw)
    return ((outputs.decision == 0) & (outputs.label == 2)).numpy()


@pytest.mark.parametrize("lesions", [19, 30, 99])
def test_at_most_five_percent_of_each_serious_class_is_cleared_on_average(lesions):
    random = np.random.default_rng(0)
    logits, targets = draw(random, [2000, 2000, 2000])
    rules = [fit(*draw(random, [lesions, lesions, 5]))[1] for _ in range(300)]
    shares = np.mean([cleared(rule, logits) for rule in rules], 0)
    assert shares[targets == 0].mean() <= 0.055
    assert 0.02 < shares[targets == 1].mean() <= 0.055
    assert shares[targets == 2].mean() > 0.3


def test_a_fold_of_cross_fitting_misses_no_fewer_than_the_whole():
    """Forty lesions allow one miss, and the 36 of a fold alone would allow none."""
    random, shares = np.random.default_rng(9), []
    fresh, hidden = draw(random, [0, 3000, 0])[0], torch.arange(40) < 4
    for _ in range(100):
        logits, targets = draw(random, [0, 40, 0])
        rules = (fit(logits, targets, hidden=x)[1] for x in (None, hidden))
        shares.append([cleared(rule, fresh).mean() for rule in rules])
    whole, fold = np.mean(shares, 0)
    assert whole <= fold < whole + 0.01


def clinics(random, hardness, lesions):
    """Return melanomas from clinics at which they look that much more like nevi."""
    logits, targets = draw(random, [0, lesions * len(hardness), 0])
    logits[:, 0, 2] += torch.tensor(hardness).repeat_interleave(lesions)
    return logits, targets, np.repeat(list(map(str, range(len(hardness)))), lesions).tolist()


def test_the_bound_holds_within_a_hard_source_that_a_mean_would_hide():
    random = np.random.default_rng(7)
    hard, shares = clinics(random, [2.0], 3000)[0], {True: [], False: []}
    for _ in range(150):
        logits, targets, sources = clinics(random, [0.0, 0.0, 0.0, 2.0], 20)
        for known, found in shares.items():
            found.append(cleared(fit(logits, targets, sources=known and sources)[1], hard).mean())
    assert np.mean(shares[True]) <= 0.055 < 0.1 < np.mean(shares[False])


def test_a_small_source_does_not_make_a_looser_bound_clear_less():
    random = np.random.default_rng(9)
    logits, targets = draw(random, [200, 0, 0])
    sources, benign = ["small"] * 10 + ["large"] * 190, draw(random, [0, 0, 500])[0]
    logits[0, 0, 0] = -20
    rules = (fit(logits, targets, sources=sources, rate=x)[1] for x in (0.05, 0.1))
    strict, loose = (cleared(rule, benign).mean() for rule in rules)
    assert 0 < strict < loose


@pytest.mark.parametrize("harder", [0, 19])
def test_a_patient_who_was_seen_at_two_sources_counts_in_both(harder):
    """Each source has just enough patients for its own bound, so neither can spare this one."""
    random = np.random.default_rng(10)
    logits, targets, sources = clinics(random, [0.0, 0.0], 19)
    logits[harder, 0, 2] += 1
    apart = list(map(str, range(38)))
    benign = draw(random, [0, 0, 500])[0]
    plan, rule = fit(logits, targets, [*apart[:19], "0", *apart[20:]], sources=sources)
    assert plan[1].sources == ("0", "1")
    assert not cleared(rule, logits).any()
    assert cleared(rule, benign).mean() > 0.2


def test_the_margin_brings_a_clinic_that_was_not_seen_near_the_bound():
    """No clinic has enough lesions for a bound of its own."""
    random, shares = np.random.default_rng(8), {True: [], False: []}
    for _ in range(300):
        logits, targets, sources = clinics(random, random.normal(0, 2, 5).tolist(), 16)
        new = clinics(random, random.normal(0, 2, 50).tolist(), 4)[0]
        for known, found in shares.items():
            found.append(cleared(fit(logits, targets, sources=known and sources)[1], new).mean())
    assert np.mean(shares[True]) < 0.065 < 0.07 < np.mean(shares[False])


def test_small_classes_are_pooled_and_bounded_together():
    random = np.random.default_rng(1)
    logits, _ = draw(random, [2000, 2000, 0])
    fits = [fit(*draw(random, [10, 10, 5])) for _ in range(300)]
    assert [(g.lesions, g.basis) for g in fits[0][0]] == [(10, "pooled")] * 2
    assert 0.03 < np.mean([cleared(rule, logits) for _, rule in fits]) <= 0.055


def test_a_class_without_lesions_is_not_said_to_be_pooled():
    plan, _ = fit(*draw(np.random.default_rng(2), [30, 0, 100]))
    assert [guarantee.basis for guarantee in plan] == ["own", "none"]


def test_eighteen_serious_lesions_clear_nothing():
    plan, rule = fit(*draw(np.random.default_rng(2), [9, 9, 500]))
    assert {guarantee.basis for guarantee in plan} == {"none"}
    assert not cleared(rule, torch.tensor([[[-20.0, -20.0, 20.0]]])).any()


def test_many_images_of_one_lesion_count_once():
    logits, targets = draw(np.random.default_rng(3), [0, 100, 0])
    plan, _ = fit(logits, targets, groups=[str(row % 18) for row in range(100)])
    assert [(g.lesions, g.basis) for g in plan] == [(0, "none"), (18, "none")]


def test_a_cancer_without_a_label_of_its_own_tightens_the_pooled_rule():
    logits, targets = draw(np.random.default_rng(4), [40, 40, 40])
    plan, with_scc = fit(logits, targets, labels=(*LABELS[:2], describe("scc", {})))
    assert plan[-1].basis == "pooled"
    assert cleared(with_scc, logits)[targets == 2].mean() <= 0.15
    assert cleared(fit(logits, targets)[1], logits)[targets == 2].mean() > 0.3


class Given(ClassifierMixin, BaseEstimator):
    """A classifier whose features are its probabilities."""

    classes_ = np.arange(3)

    def fit(self, features, targets):
        return self

    def predict_proba(self, features):
        return features

    def predict(self, features):
        return features.argmax(1)


def mapie_sets(probabilities, targets, fresh):
    oracle = SplitConformalClassifier(Given(), confidence_level=0.9, conformity_score="lac")
    return oracle.conformalize(probabilities, targets).predict_set(fresh)[1][:, :, 0]


@pytest.mark.filterwarnings("ignore:.*has less labels")
def test_prediction_sets_equal_mapies_by_class_and_overall_for_a_small_class():
    random = np.random.default_rng(5)
    logits, targets = draw(random, [4, 99, 199])
    probabilities = logits[:, 0].softmax(1)
    fresh = draw(random, [300, 300, 300])[0][:, 0].softmax(1).numpy()

    groups = [str(row) for row in range(len(targets))]
    ours = -np.log(fresh) <= fit_prediction_sets(probabilities, torch.tensor(targets), groups, 0.9)

    for column, rows in enumerate([targets >= 0, targets == 1, targets == 2]):
        expected = mapie_sets(probabilities.numpy()[rows], targets[rows], fresh)[:, column]
        # MAPIE rounds its quantile up, by at most one calibration case.
        assert not (ours[:, column] & ~expected).any()
        assert (ours[:, column] == expected).mean() > 0.98


def test_too_few_lesions_rule_no_label_out():
    logits, targets = draw(np.random.default_rng(6), [2, 3, 3])
    thresholds = fit_prediction_sets(
        logits[:, 0].softmax(1), torch.tensor(targets), list("abcdefgh"), 0.9
    )
    assert thresholds == [NEVER] * 3
