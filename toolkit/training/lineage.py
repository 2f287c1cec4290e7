"""The runs that a training starts from or learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from toolkit.data.cases import Case, data_hash
from toolkit.data.split import Partition, split_for_training, split_into_folds
from toolkit.errors import InputError
from toolkit.labels import Label
from toolkit.models.backbone import blank_backbone, starting_backbone
from toolkit.models.network import Network
from toolkit.recipe import Recipe
from toolkit.runs.label_matching import match
from toolkit.runs.leakage import fitted_groups
from toolkit.runs.own_data import stored_partition
from toolkit.runs.run import Run
from toolkit.screening.predictor import Predictor

INHERITED = {"backbone", "canvas", "enhance", "shrink", "top_k", "cut", "hidden"}
"""The settings that give a network its shape."""


@dataclass(frozen=True)
class Lineage:
    start: Run | None = None
    """Gives the first weights."""
    teacher: Run | None = None

    @property
    def runs(self) -> list[Run]:
        return [run for run in (self.start, self.teacher) if run]

    def start_network(self) -> Network:
        assert self.start, "only a run has a network"
        if not isinstance(self.start.predictor, Predictor):
            raise InputError(
                f"{self.start.folder.path} is an ensemble, and this needs one network. "
                "Name one of its members, or make one from it with `toolkit distill`."
            )
        return self.start.predictor.network

    def shaped(self, recipe: Recipe) -> Recipe:
        """Return `recipe` with the shape of the network that it starts from."""
        if not self.start:
            return recipe
        own = self.start_network().recipe
        return recipe.model_copy(update={name: getattr(own, name) for name in INHERITED})

    def with_risks(self, recipe: Recipe, labels: Sequence[str]) -> Recipe:
        """Return `recipe` with the risks that the earlier runs gave to any of `labels`."""
        risks = {x: same.risk for r in self.runs for x in labels if (same := match(x, r.labels))}
        return recipe.model_copy(update={"risks": risks | recipe.risks})

    def split(self, cases: Sequence[Case], classes: Sequence[str], recipe: Recipe) -> Partition:
        """Keep the earlier runs' split of this data. Else, what they have seen is for training."""
        if self._share_a_split(cases, recipe):
            own = stored_partition(self.runs[0].folder, cases)
            if own.train:
                return own
        seen = fitted_groups(cases, self.runs)
        if recipe.folds:
            return split_into_folds(
                cases, recipe.split_seed, seen, recipe.folds, recipe.fold, classes
            )
        return split_for_training(cases, recipe.split_seed, seen, classes)

    @torch.no_grad()
    def network(self, labels: Sequence[Label], recipe: Recipe) -> Network:
        """Return the network to train. Of the starting run's, it keeps whatever still fits."""
        torch.manual_seed(recipe.seed)
        if not self.start:
            return Network(starting_backbone(recipe), len(labels), recipe)
        source, network = self.start_network(), Network(blank_backbone(recipe), len(labels), recipe)
        kept = source.backbone.state_dict()
        network.backbone.load_state_dict({x: kept[x] for x in network.backbone.state_dict()})
        if recipe.cut != source.recipe.cut:  # The head would read other features.
            return network
        old, new = source.head, network.head
        if old.hidden and new.hidden:
            new.hidden.load_state_dict(old.hidden.state_dict())
        for row, label in enumerate(labels):
            if same := match(label.label, self.start.labels):
                index = self.start.labels.index(same)
                new.output.weight[row] = old.output.weight[index]
                new.output.bias[row] = old.output.bias[index]
        return network

    def _share_a_split(self, cases: Sequence[Case], recipe: Recipe) -> bool:
        own = data_hash(cases)
        return bool(self.runs) and all(
            run.provenance.data_hash == own
            and run.folder.read_split() == self.runs[0].folder.read_split()
            and (recipe.folds, recipe.fold) in ((0, 1), (run.recipe.folds, run.recipe.fold))
            for run in self.runs
        )
