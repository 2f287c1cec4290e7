"""A finished run, ready to screen."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from toolkit.errors import InputError
from toolkit.labels import Label
from toolkit.models.backbone import blank_backbone
from toolkit.models.network import Network
from toolkit.recipe import Recipe
from toolkit.runs.folder import RunFolder
from toolkit.runs.record import Calibration, Epoch, Provenance
from toolkit.screening.decider import Decider
from toolkit.screening.graph import ScreeningGraph
from toolkit.screening.novelty import Novelty
from toolkit.screening.observer import Observer
from toolkit.screening.signature import Signature


@dataclass(frozen=True)
class Run:
    """A trained network with its calibration. `load_run` opens a stored one."""

    folder: RunFolder
    recipe: Recipe
    labels: tuple[Label, ...]
    provenance: Provenance
    history: tuple[Epoch, ...]
    calibration: Calibration
    observer: Observer

    @cached_property
    def graph(self) -> ScreeningGraph:
        decider = Decider(self.labels, self.calibration.scaling, self.calibration.thresholds)
        return ScreeningGraph(self.observer, decider)

    @cached_property
    def signature(self) -> Signature:
        digest = hashlib.sha256(repr([(x.label, x.risk.value) for x in self.labels]).encode())
        digest.update(
            self.calibration.model_dump_json(include={"scaling", "thresholds", "min_side"}).encode()
        )
        for _, tensor in sorted(self.observer.state_dict().items()):
            digest.update(tensor.numpy().tobytes())
        return Signature(
            model=digest.hexdigest()[:12],
            labels=self.labels,
            canvas=self.recipe.canvas,
            min_side=self.calibration.min_side,
        )

    def metrics(self) -> dict[str, Any]:
        """Return the figures on the run's own test split, as in its `metrics.json`."""
        stored: dict[str, Any] = json.loads(self.folder.metrics.read_bytes())
        return stored


def load_run(run: str | Path) -> Run:
    """Open the finished run in the folder `run`, or the shipped model for `"pretrained"`."""
    folder = RunFolder.named(run)
    record = folder.read_record()
    if record.outcome is None:
        raise InputError(
            f"{folder.path} is not finished. Continue it with `toolkit train --resume --out RUN`."
        )
    recipe = folder.read_recipe()
    network = Network(blank_backbone(recipe), len(record.labels), recipe)
    try:
        state = safetensors.torch.load(folder.weights.read_bytes())
        novelty = Novelty(state["novelty.mean"], state["novelty.whitening"])
        observer = Observer(network, state["masks"], novelty)
        observer.load_state_dict(state)
    except (safetensors.SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{folder.weights} is damaged, or is not of this recipe. Copy the run again."
        ) from error
    network.to(memory_format=torch.channels_last)
    outcome = record.outcome
    return Run(
        folder,
        recipe,
        record.labels,
        record.provenance,
        outcome.history,
        outcome.calibration,
        observer.requires_grad_(False),
    )
