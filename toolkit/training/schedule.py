"""What changes as training goes on: the learning rate, the pictures' size, and when to stop."""

import math
from collections.abc import Sequence

from toolkit.recipe import Recipe
from toolkit.runs.record import Epoch

# Backbones halve a picture five times.
_STRIDE = 32
_HALVINGS = 3


def learning_rate(recipe: Recipe, progress: float) -> float:
    """Return the rate at `progress`, from 0 to 1: a linear rise, then the recipe's schedule."""
    if progress < recipe.warmup:
        return recipe.learning_rate * progress / recipe.warmup
    gone = (progress - recipe.warmup) / (1 - recipe.warmup)
    match recipe.schedule:
        case "constant":
            return recipe.learning_rate
        case "halving":
            return math.ldexp(recipe.learning_rate, -math.floor(gone * (_HALVINGS + 1)))
        case "cosine":
            floor = recipe.final_learning_rate
            return floor + (recipe.learning_rate - floor) * (1 + math.cos(math.pi * gone)) / 2


def picture_scale(recipe: Recipe, number: int) -> float:
    """Return the share of the full size for the epoch `number`. The last gets the last scale."""
    return recipe.scales[math.ceil(number * len(recipe.scales) / recipe.epochs) - 1]


def scaled(side: int, scale: float) -> int:
    """Return about `scale` times `side`, in pixels."""
    return side if scale == 1 else max(_STRIDE, _STRIDE * round(scale * side / _STRIDE))


def best_epoch(recipe: Recipe, history: Sequence[Epoch]) -> Epoch:
    """Return the first epoch that is best at what the recipe watches."""
    if recipe.watch == "loss":
        return min(history, key=lambda epoch: epoch.validation_loss)
    return max(history, key=lambda epoch: epoch.validation_macro_f1)


def is_over(recipe: Recipe, history: Sequence[Epoch]) -> bool:
    """Whether every epoch has run, or patience has run out."""
    waited = len(history) - best_epoch(recipe, history).number if history else 0
    return len(history) >= recipe.epochs or 0 < recipe.patience <= waited
