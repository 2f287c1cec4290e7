"""When a changed choice is excused."""

import numpy as np
import pytest

from conformance.comparison import Comparator
from toolkit.screening.signature import Outputs

DESKTOP = {
    "probabilities": [0.1, 0.1, 0.2, 0.6],
    "entropy": [1.5],
    "aleatoric": [1.4],
    "epistemic": [0.1],
    "label": [3],
    "decision": [0],
    "reasons": [0] * 14,
    "prediction_set": [0, 0, 0, 1],
    "heatmap": [0, 1],
    "scores": [0.5],
    "thresholds": [0.7],
    "concern": [0.3],
    "lesion_mask": [0, 1],
}


@pytest.fixture
def compare(tiny_bundle):
    def compare(desktop, runtime):
        wanted, got = (
            Outputs(**{name: np.float32(x) for name, x in (DESKTOP | changes).items()})
            for changes in (desktop, desktop | runtime)
        )
        findings = Comparator(tiny_bundle.manifest, 1e-4, None).compare_outputs(wanted, got)
        return {x.stage: f"{x.verdict}: {x.detail}" for x in findings if x.verdict != "same"}

    return compare


def test_a_changed_concern_fails(compare):
    assert list(compare({}, {"concern": [0.301]})) == ["concern"]


def test_a_changed_decision_fails(compare):
    assert compare({}, {"decision": [1]}) == {"decision": "different: refer, not accept"}


def test_a_decision_that_changes_on_its_threshold_is_reported_as_such(compare):
    assert compare({"scores": [0.69999]}, {"scores": [0.70001], "decision": [1]}) == {
        "decision": "excused: refer, not accept, since entropy lies within 0.0001 of its threshold"
    }


def test_lying_near_a_threshold_excuses_nothing_without_crossing_it(compare):
    assert compare({"scores": [0.69999]}, {"decision": [1]})["decision"].startswith("different")


def test_a_wrong_score_excuses_no_decision(compare):
    found = compare({"scores": [0.69999]}, {"scores": [0.8], "decision": [1]})
    assert found["decision"].startswith("different")


@pytest.mark.parametrize(("label", "verdict"), [(2, "excused"), (1, "different"), (9, "different")])
def test_only_a_tied_class_may_take_the_label(compare, label, verdict):
    found = compare({"probabilities": [0.1, 0.1, 0.39999, 0.40001]}, {"label": [label]})
    assert found["label"].startswith(verdict)


@pytest.fixture
def retake(tiny_bundle):
    """Gives the outputs of a retake for some reasons, with checks so far above their thresholds."""
    manifest = tiny_bundle.manifest

    def outputs(*reasons, **excess):
        return {
            "decision": [2],
            "reasons": [reason in reasons for reason in manifest.reasons],
            "scores": [excess.get(name, -1) for name in manifest.thresholds],
            "thresholds": [0] * len(manifest.thresholds),
        }

    return outputs


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        (["haze"], "excused"),
        (["blank"], "different"),
        (["unfamiliar_picture"], "different"),
        (["blur", "haze"], "different"),
        ([], "different"),
    ],
)
def test_only_a_tied_check_may_take_the_one_reason_to_retake(compare, retake, given, verdict):
    excess = {"blur": 0.5, "haze": 0.49995, "blank": 0.4998, "unfamiliar_picture": 0.5}
    found = compare(retake("blur", **excess), retake(*given, **excess))
    assert found["reasons"].startswith(verdict)


def test_tied_checks_excuse_no_other_decision_and_no_check_that_passed(compare, retake):
    excess = {"blur": 0.00002, "haze": 0.00001, "blank": -0.00001}
    found = compare(retake("blur", **excess), retake("haze", **excess) | {"decision": [1]})
    assert found["decision"].startswith("different")
    found = compare(retake("blur", **excess), retake("blank", **excess))
    assert found["reasons"].startswith("different")


@pytest.mark.parametrize("entropy", [[1.50012], [np.nan], [1.5, 1.5]])
def test_a_number_must_be_finite_whole_and_within_the_tolerance(compare, entropy):
    assert list(compare({}, {"entropy": entropy})) == ["entropy"]
    assert not compare({}, {"entropy": [1.50009]})
