import copy

import numpy as np
import pytest
import torch
from captum.attr import LayerGradCam
from scipy.special import softmax
from scipy.stats import entropy

from toolkit.data.synthetic import draw_lesion
from toolkit.models.network import to_pictures
from toolkit.pictures.crop import Crop
from toolkit.screening.result import Decision, Reason


@pytest.fixture(scope="module")
def canvases():
    return [draw_lesion(label, 1000, 64, 64)[0] for label in ("bcc", "bkl", "mel", "nv")]


class FixedMask(torch.nn.Module):
    def __init__(self, mask):
        super().__init__()
        self.mask = mask

    def forward(self, units):
        return units * self.mask


def test_one_pass_equals_fifty_whole_passes_with_the_same_masks(tiny_run, canvases):
    network = copy.deepcopy(tiny_run.predictor.network)
    pictures = to_pictures(torch.from_numpy(np.stack(canvases)))
    scaling = tiny_run.calibration.scaling
    passes = []
    for mask in tiny_run.predictor.masks:
        network.head.dropout = FixedMask(mask)
        passes.append(softmax(network(pictures).numpy() / scaling.temperature + scaling.bias, 1))
    total, aleatoric = entropy(np.mean(passes, 0), axis=1), entropy(passes, axis=2).mean(0)

    outputs = tiny_run.graph.screen(canvases)

    assert len(passes) == 50
    np.testing.assert_allclose(outputs.probabilities, np.mean(passes, 0), atol=1e-5)
    np.testing.assert_allclose(outputs.entropy, total, atol=1e-5)
    np.testing.assert_allclose(outputs.aleatoric, aleatoric, atol=1e-5)
    np.testing.assert_allclose(outputs.epistemic, total - aleatoric, atol=1e-5)
    assert outputs.epistemic.min() > 1e-4


def test_stored_masks_drop_the_recipes_share_of_units(tiny_run):
    masks = tiny_run.predictor.masks
    assert (masks == 0).float().mean() == pytest.approx(0.3, abs=0.04)
    assert masks.mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("run", ["tiny_run", "other_run"])
def test_heatmap_equals_grad_cam_by_autograd(run, request):
    canvases = [draw_lesion(label, 7, 128, 128)[0] for label in ("bcc", "bkl", "mel", "nv")]
    graph = copy.deepcopy(request.getfixturevalue(run).graph)
    network = graph.predictor.network.requires_grad_(True)
    network.recipe = network.recipe.model_copy(update={"canvas": 128})  # For a 4 x 4 heatmap.
    outputs = graph.screen(canvases)
    pictures = to_pictures(torch.from_numpy(np.stack(canvases)))

    oracle = LayerGradCam(network, network.backbone.body.bn2)
    maps = oracle.attribute(pictures, [int(top) for top in outputs.label], relu_attributions=True)
    maps = maps.detach().numpy()[:, 0]
    maps -= maps.min(axis=(1, 2), keepdims=True)
    expected = maps / (maps.max(axis=(1, 2), keepdims=True) + 1e-7)

    np.testing.assert_allclose(outputs.heatmap, expected, atol=1e-3)
    assert outputs.heatmap.max() > 0.99


def test_every_output_is_float32(tiny_run, canvases):
    assert {output.dtype for output in tiny_run.graph.screen(canvases)} == {np.dtype("float32")}


def test_an_answer_does_not_depend_on_the_rest_of_the_batch(tiny_run, canvases):
    together, alone = tiny_run.graph.screen(canvases), tiny_run.graph.screen(canvases[2:3])
    np.testing.assert_allclose(together.scores[2], alone.scores[0], atol=1e-4)


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_a_non_finite_network_refers_and_rules_nothing_out(tiny_run, canvases, value):
    graph = copy.deepcopy(tiny_run.graph)
    graph.predictor.network.head.output.bias[0] = value

    outputs = graph.screen(canvases)
    result = tiny_run.signature.result(outputs, 3, "nevus", Crop(0, 0, 500, 500))

    assert (result.decision, result.reasons) == (Decision.REFER, (Reason.NON_FINITE,))
    assert result.prediction_set == ("bcc", "bkl", "mel", "nv")
    assert all(np.isfinite(output).all() for output in outputs)
