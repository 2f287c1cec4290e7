"""Starting from another run's weights."""

from collections.abc import Sequence

import torch

from toolkit.labels import Label
from toolkit.models.network import Network
from toolkit.recipe import Recipe
from toolkit.runs.run import Run
from toolkit.runs.truth import match

INHERITED = {"backbone", "hidden", "canvas"}
"""The settings that give a network its shape."""


def inherited_recipe(recipe: Recipe, labels: Sequence[str], parent: Run) -> Recipe:
    """Return `recipe` with `parent`'s network shape, and the risks it gave to any of `labels`."""
    risks = {x: same.risk for x in labels if (same := match(x, parent.labels))}
    shape = parent.recipe.model_dump(include=INHERITED)
    return recipe.model_copy(update=shape | {"risks": risks | recipe.risks})


@torch.no_grad()
def inherit(network: Network, labels: Sequence[Label], parent: Run) -> None:
    """Copy `parent`'s weights into `network`. Only a class that it lacks starts afresh."""
    source = parent.observer.network
    network.backbone.load_state_dict(source.backbone.state_dict())
    network.head.hidden.load_state_dict(source.head.hidden.state_dict())
    for row, label in enumerate(labels):
        if same := match(label.label, parent.labels):
            index = parent.labels.index(same)
            network.head.output.weight[row] = source.head.output.weight[index]
            network.head.output.bias[row] = source.head.output.bias[index]
