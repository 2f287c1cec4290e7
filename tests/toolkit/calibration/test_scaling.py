import numpy as np
import pytest
import torch

from toolkit.calibration.fit import fit_entropy_threshold
from toolkit.calibration.scaling import fit_scaling


def test_scaling_recovers_a_known_temperature_and_bias():
    generator = torch.Generator().manual_seed(0)
    true_logits = 2 * torch.randn(5000, 3, generator=generator)
    targets = torch.multinomial(true_logits.softmax(1), 1, generator=generator)[:, 0]
    bias = torch.tensor([1.0, -1.0, 0.0])

    scaling = fit_scaling((2.5 * (true_logits - bias))[:, None], targets)

    assert scaling.temperature == pytest.approx(2.5, rel=0.06)
    np.testing.assert_allclose(scaling.bias, bias, atol=0.1)


def test_a_few_separable_cases_do_not_make_the_model_certain():
    scaling = fit_scaling(torch.tensor([[[1.0, 0, 0]], [[0, 1.0, 0]]]), torch.tensor([0, 1]))
    assert scaling.temperature > 0.3
    assert min(scaling.bias) > -1


@pytest.mark.parametrize("rate", [0, 0.1, 0.3])
def test_the_entropy_threshold_refers_the_asked_share(rate):
    entropy = torch.rand(1000, generator=torch.Generator().manual_seed(0))
    assert (entropy > fit_entropy_threshold(entropy, rate)).sum() == 1000 * rate
