"""What changes as training goes on: the learning rate, the pictures' size, and when to stop."""

import math
from collections.abc import Sequence

from toolkit.recipe import Recipe
from toolkit.runs.record import Epoch

# Backbones halve a picture five times.
_STRIDE = 32


def learning_rate(recipe: Recipe, progress: float) -> float:
    """Return the rate at `progress`, from 0 to 1: a linear rise, then a cosine."""
    if progress < recipe.warmup:
        return recipe.learning_rate * progress / recipe.warmup
    remaining = (1 + math.cos(math.pi * (progress - recipe.warmup) / (1 - recipe.warmup))) / 2
    floor = recipe.final_learning_rate
    return floor + (recipe.learning_rate - floor) * remaining


def picture_side(recipe: Recipe, number: int) -> int:
    """Return the size in pixels for the epoch `number`. The last epoch gets the last scale."""
    scale = recipe.scales[math.ceil(number * len(recipe.scales) / recipe.epochs) - 1]
    if scale == 1:
        return recipe.canvas
    return max(_STRIDE, _STRIDE * round(scale * recipe.canvas / _STRIDE))


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """Return the first epoch with the highest validation macro-F1."""
    return max(history, key=lambda epoch: epoch.validation_macro_f1)


def is_over(recipe: Recipe, history: Sequence[Epoch]) -> bool:
    """Whether every epoch has run, or patience has run out."""
    if recipe.patience and history and len(history) - best_epoch(history).number >= recipe.patience:
        return True
    return len(history) >= recipe.epochs
