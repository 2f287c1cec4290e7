"""Split, train, calibrate and evaluate."""

from collections.abc import Sequence
from pathlib import Path

import torch

from toolkit.calibration.gates import fit_novelty
from toolkit.data.cases import Case, data_hash, load_cases
from toolkit.data.dataset import DataSource
from toolkit.data.layouts import read_dataset
from toolkit.data.split import Partition, split_for_training
from toolkit.errors import InputError
from toolkit.hardware import joined_team
from toolkit.models.backbone import blank_backbone, starting_backbone
from toolkit.models.network import Network, dropout_masks
from toolkit.progress import say
from toolkit.recipe import Recipe
from toolkit.runs.folder import RunFolder
from toolkit.runs.held_out import HeldOut, fitted_groups, stored_partition
from toolkit.runs.run import Run, load_run
from toolkit.runs.truth import describe_all
from toolkit.screening.observer import Observer
from toolkit.training.checkpoint import Checkpoint
from toolkit.training.inherit import inherit, inherited_recipe
from toolkit.training.trainer import Trainer
from toolkit.workflows.new_run import begin, finish, provenance, vacant_folder, writing


def train(
    data: DataSource, recipe: Recipe, out: Path | None = None, parent: str | Path | None = None
) -> Run | None:
    """Make a run in `out`, or under `runs/`. With `parent`, fine-tune that run.

    Under `torchrun`, the first process writes and returns the run, and the others get None.
    """
    with joined_team() as team:
        folder = vacant_folder(out)
        start = load_run(parent) if parent else None
        dataset = read_dataset(data)
        names = sorted({sample.label for sample in dataset.samples})
        if start:
            recipe = inherited_recipe(recipe, names, start)
        cases = load_cases(dataset, recipe.canvas)
        for note in dataset.notes if team.leads else ():
            say(note)
        partition = _split(cases, recipe, start)
        labels = describe_all(names, recipe.risks)

        torch.manual_seed(recipe.seed)
        backbone = blank_backbone(recipe) if start else starting_backbone(recipe)
        network = Network(backbone, len(labels), recipe)
        if start:
            inherit(network, labels, start)
        trainer = Trainer(network, partition, names, recipe, team)
        state = Checkpoint((), network.state_dict(), {}, {})
        held_out = HeldOut(data, dataset, cases, partition.test, partition)
        if not team.leads:
            trainer.fit(state, None)
            return None

        chose = recipe.patience > 0 or bool(
            start
            and start.provenance.validation_chose_weights
            and start.provenance.data_hash == data_hash(cases)
        )
        with writing(folder):
            origin = provenance(data, dataset, cases, start, chose=chose)
            begin(folder, recipe, labels, origin, partition, start, state)
            return _complete(folder, trainer, state, held_out)


def resume(out: Path, data: DataSource | None = None) -> Run | None:
    """Continue the run in `out`, to the result it would have had unbroken.

    `data` is needed only if the data has moved.
    """
    folder = RunFolder(out)
    record = folder.read_record()
    if record.outcome:
        say(f"{out} is finished already.")
        return load_run(out)
    source = data or record.provenance.source
    if source is None or not folder.checkpoint.exists():
        raise InputError(f"{out} is not a training run. Delete it, and make it again.")
    recipe, dataset = folder.read_recipe(), read_dataset(source)
    cases = load_cases(dataset, recipe.canvas)
    if data_hash(cases) != record.provenance.data_hash:
        raise InputError(
            f"{source.paths[0]} is not the data that {out} was started on. "
            "Restore that data, or start a new run."
        )
    partition = stored_partition(folder, cases)
    labels = [label.label for label in record.labels]
    with joined_team() as team:
        network = Network(blank_backbone(recipe), len(labels), recipe)
        trainer = Trainer(network, partition, labels, recipe, team)
        if not team.leads:
            trainer.fit(Checkpoint.load(folder.checkpoint), None)
            return None
        with writing(folder):
            held_out = HeldOut(source, dataset, cases, partition.test, partition)
            return _complete(folder, trainer, Checkpoint.load(folder.checkpoint), held_out)


def _split(cases: Sequence[Case], recipe: Recipe, parent: Run | None) -> Partition:
    if parent and parent.provenance.data_hash == data_hash(cases):
        own = stored_partition(parent.folder, cases)
        if own.train:
            return own
    seen = fitted_groups(cases, parent.folder.read_memory()) if parent else frozenset()
    return split_for_training(cases, recipe.split_seed, seen)


def _complete(folder: RunFolder, trainer: Trainer, state: Checkpoint, data: HeldOut) -> Run:
    assert data.own, "a run is trained on its own split"
    say(f"Training on {len(data.own.train)} images, into {folder.path}")
    history = trainer.fit(state, folder.checkpoint)
    network, recipe = trainer.network, folder.read_recipe()
    novelty = fit_novelty(network.backbone, data.own.train)
    observer = Observer(network, dropout_masks(recipe.samples, recipe), novelty)
    return finish(folder, observer.requires_grad_(False), history, data)
