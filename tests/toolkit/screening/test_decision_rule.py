import math

import pytest
import torch

from toolkit.labels import describe
from toolkit.screening.decision_rule import DecisionRule
from toolkit.screening.graph import as_arrays
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.signature import Signature
from toolkit.screening.thresholds import NEVER, Gates, Scaling, Thresholds

LABELS = tuple(describe(label, {}) for label in ("mel", "nv", "odd"))
THRESHOLDS = Thresholds(
    entropy=0.5,
    gates=Gates(
        unfamiliar_picture=1, not_dermoscopy=2, blur=1, under_exposure=1, over_exposure=1, blank=1
    ),
    any_serious=math.log(0.5),
    serious={"mel": math.log(0.02), "nv": NEVER, "odd": math.log(0.05)},
    left_out=dict.fromkeys(("mel", "nv", "odd"), -math.log(0.1)),
)
NEVUS = (0.01, 0.98, 0.01)


def decide(probabilities=NEVUS, novelty=0, quality=(0, 0, 0, 0), side=64, margin=-1, **changes):
    raw = RawOutputs(
        logits=torch.tensor([[probabilities] * 2]).log(),
        class_maps=torch.zeros(1, 3, 2, 2),
        novelty=torch.tensor([float(novelty)]),
        quality=torch.tensor([quality]).float(),
        veto=torch.tensor([float(margin)]),
    )
    thresholds = THRESHOLDS.model_copy(update=changes)
    decision_rule = DecisionRule(LABELS, Scaling(temperature=1, bias=(0, 0, 0)), thresholds)
    signature = Signature(model="m", labels=LABELS, canvas=64, min_side=64)
    return signature.result(as_arrays(decision_rule(raw)), 0, "image", side)


def test_a_sure_nevus_is_cleared():
    result = decide()
    assert (result.decision, result.reasons, result.label) == ("accept", (), "nv")
    assert result.cleared
    assert result.prediction_set == ("nv",)


@pytest.mark.parametrize(
    ("probabilities", "risk"), [((0.98, 0.01, 0.01), "malignant"), ((0.01, 0.01, 0.98), "unknown")]
)
def test_a_sure_serious_label_is_accepted_but_not_cleared(probabilities, risk):
    result = decide(probabilities)
    assert (result.decision, result.risk, result.cleared) == ("accept", risk, False)


@pytest.mark.parametrize(
    ("case", "reasons"),
    [
        ({"probabilities": (0.5, 0.3, 0.2)}, ("high_entropy",)),
        ({"probabilities": (0.03, 0.96, 0.01)}, ("serious_not_ruled_out",)),
        ({"probabilities": (0.01, 0.93, 0.06)}, ("serious_not_ruled_out",)),
        ({"any_serious": math.log(0.015)}, ("serious_not_ruled_out",)),
        ({"left_out": THRESHOLDS.left_out | {"mel": NEVER}}, ("serious_not_ruled_out",)),
        ({"veto": 0, "margin": 0.1}, ("serious_not_ruled_out",)),
        ({"novelty": 1.5}, ("unfamiliar_picture",)),
    ],
)
def test_doubt_refers(case, reasons):
    result = decide(**case)
    assert (result.decision, result.reasons) == ("refer", reasons)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ({"novelty": 3}, "not_dermoscopy"),
        ({"quality": (2, 0, 0, 0)}, "blur"),
        ({"quality": (0, 2, 0, 0)}, "under_exposure"),
        ({"quality": (0, 0, 2, 0)}, "over_exposure"),
        ({"quality": (0, 0, 0, 2)}, "blank"),
        ({"side": 63}, "too_small"),
    ],
)
def test_an_unusable_picture_is_retaken_and_gets_no_label(case, reason):
    result = decide(**case)
    assert (result.decision, result.label, result.risk) == ("retake", None, None)
    assert result.reasons[-1] == reason
    assert result.probabilities["nv"] == pytest.approx(0.98)
