"""Training speed of each paper's recipe, at its own picture size, on generated 600x450 JPEGs."""

import time

import pytest

from toolkit.data.loading import load_data
from toolkit.data.split import Partition
from toolkit.data.synthetic import write_sample
from toolkit.hardware import ProcessGroup
from toolkit.labels import describe
from toolkit.models.backbone import blank_backbone
from toolkit.models.network import Network
from toolkit.recipe import load_recipe
from toolkit.training.checkpoint import Checkpoint
from toolkit.training.trainer import Trainer

IMAGES = 16
MEMBERS = [f"ensemble-{name}" for name in ("mobilenet", "efficientnet", "densenet")]


@pytest.mark.benchmark(timer=time.process_time)
@pytest.mark.parametrize("name", ["mc-dropout", *MEMBERS, "pruned-xception", "assist-dermo"])
def test_an_epoch_of_one_step(benchmark, tmp_path, name):
    """It is timed in processor seconds, once the cache is full."""
    recipe = load_recipe(name, ["epochs=1", f"batch_size={IMAGES}", "weighted_sampler=false"])
    data = write_sample(tmp_path / "data", IMAGES, 600, 450)
    cases = load_data(data, recipe.preprocessing).cases[:IMAGES]
    labels = [describe(label, {}) for label in sorted({case.label for case in cases})]
    network = Network(blank_backbone(recipe), len(labels), recipe)
    trainer = Trainer(network, Partition(cases, cases[:1], ()), labels, ProcessGroup(0, 1))
    start = Checkpoint((), network.state_dict(), {}, {})
    history = benchmark.pedantic(trainer.fit, (start, None), rounds=2, warmup_rounds=1)
    assert len(history) == 1
