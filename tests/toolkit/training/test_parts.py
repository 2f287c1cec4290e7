from collections import Counter

import numpy as np
import pytest
import torch

from toolkit.data.cases import Case
from toolkit.data.dataset import Sample
from toolkit.recipe import Augmentation, Recipe
from toolkit.runs.record import Epoch
from toolkit.training import schedule
from toolkit.training.augment import augment
from toolkit.training.balance import draw_epoch, loss_weights

NO_COLOUR = dict.fromkeys(
    ("brightness", "contrast", "saturation", "hue", "cast", "surround", "noise"), 0
)
CASES = [Case(Sample(str(i), None, "mel" if i < 400 else "nv"), None, str(i)) for i in range(4000)]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_augmentation_switched_off_changes_nothing():
    pictures = 255 * torch.rand(2, 3, 16, 16)
    settings = Augmentation(flips=False, rotation=0, crop=0, **NO_COLOUR)
    torch.testing.assert_close(
        augment(pictures, pictures[:, :1], settings)[0], pictures, atol=0.01, rtol=0
    )


def test_a_mask_moves_with_its_picture():
    masks = torch.zeros(8, 1, 64, 64)
    masks[:, :, 10:30, 20:50] = 1
    pictures, moved = augment(255 * masks.repeat(1, 3, 1, 1), masks, Augmentation(**NO_COLOUR))
    assert (pictures[:, :1] / 255 - moved).abs().mean() < 0.01
    assert (moved - masks).abs().mean() > 0.1


@pytest.mark.parametrize(
    ("recipe", "share"),
    [(Recipe(weighted_sampler=False), 0.1), (Recipe(balance=0.5), 0.25), (Recipe(balance=1), 0.5)],
)
def test_the_sampler_draws_the_rare_class_as_often_as_asked(recipe, share):
    drawn = Counter(CASES[index].label for index in draw_epoch(CASES, recipe))
    assert drawn["mel"] / len(CASES) == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(("weighted", "expected"), [(True, [0.9, 0.1]), (False, [0.5, 0.5])])
def test_loss_weights_are_inverse_counts_that_sum_to_one(weighted, expected):
    weights = loss_weights(CASES, ["mel", "nv"], Recipe(weighted_loss=weighted, balance=1))
    np.testing.assert_allclose(weights, expected, rtol=1e-6)


def test_the_learning_rate_follows_torchs_cosine():
    recipe = Recipe(warmup=0)
    optimiser = torch.optim.SGD([torch.zeros(1)], recipe.learning_rate)
    oracle = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 10, recipe.final_learning_rate)
    for step in range(10):
        assert schedule.learning_rate(recipe, step / 10) == pytest.approx(oracle.get_last_lr()[0])
        optimiser.step()
        oracle.step()


@pytest.mark.parametrize(("epochs", "sides"), [(1, [224]), (4, [128, 128, 224, 224])])
def test_pictures_grow_and_end_at_the_canvas(epochs, sides):
    recipe = Recipe(epochs=epochs, scales=(0.57, 1))
    assert [schedule.picture_side(recipe, n + 1) for n in range(epochs)] == sides


@pytest.mark.parametrize(("patience", "over"), [(0, False), (2, True), (3, False)])
def test_patience_counts_epochs_since_the_best(patience, over):
    history = [
        Epoch(number=n, side=1, loss=1, validation_loss=1, validation_macro_f1=f1, seconds=1)
        for n, f1 in enumerate([0.5, 0.7, 0.7, 0.6], 1)
    ]
    assert schedule.is_over(Recipe(patience=patience), history) is over
