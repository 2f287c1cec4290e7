"""Training speed on generated 600x450 JPEGs.

The three loops train on the same number of images, so their times compare directly.
"""

from resource import RUSAGE_SELF, getrusage

import pytest
import timm
import torch
from torchvision import transforms
from torchvision.datasets.folder import default_loader

from toolkit.data.loading import load_data
from toolkit.data.split import Partition
from toolkit.data.synthetic import write_sample
from toolkit.hardware import ProcessGroup
from toolkit.labels import describe
from toolkit.models.backbone import blank_backbone
from toolkit.models.network import Network
from toolkit.pictures.preprocessing import Preprocessing
from toolkit.recipe import load_recipe
from toolkit.training.checkpoint import Checkpoint
from toolkit.training.trainer import Trainer

IMAGES, EPOCHS = 96, 5
LABELS = ["bcc", "bkl", "mel", "nv"]
ALL_LAYERS_AT_FULL_SIZE = ["scales=[1]", "frozen_stages=0"]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = write_sample(tmp_path_factory.mktemp("training") / "data", IMAGES, 600, 450)
    return load_data(folder, Preprocessing(224)).cases[:IMAGES]


# This comes first: the toolkit tunes the allocator for the rest of the process.
def test_plain_pytorch_loop(benchmark, cases):
    backbone = timm.create_model("efficientnet_b0", num_classes=0)
    head = [torch.nn.Linear(1280, 256), torch.nn.ReLU(), torch.nn.Dropout(0.3)]
    model = torch.nn.Sequential(backbone, *head, torch.nn.Linear(256, len(LABELS)))
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, weight_decay=1e-4)
    change = transforms.Compose(
        [
            transforms.Resize((224, 224)),
            transforms.RandomHorizontalFlip(),
            transforms.RandomVerticalFlip(),
            transforms.RandomRotation(15),
            transforms.ColorJitter(0.2, 0.2, 0.2, 0.1),
            transforms.ToTensor(),
            transforms.Normalize(timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD),
        ]
    )

    def load(batch):
        pictures = [change(default_loader(case.sample.path)) for case in batch]
        return torch.stack(pictures), torch.tensor([LABELS.index(case.label) for case in batch])

    def train():
        for _ in range(EPOCHS):
            for pictures, targets in torch.utils.data.DataLoader(cases, 32, True, collate_fn=load):
                optimiser.zero_grad()
                loss = torch.nn.functional.cross_entropy(model(pictures), targets)
                loss.backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                optimiser.step()
        return loss

    assert benchmark.pedantic(train).isfinite()


@pytest.mark.parametrize("settings", [[], ALL_LAYERS_AT_FULL_SIZE], ids=["default", "same work"])
def test_toolkit(benchmark, cases, settings):
    recipe = load_recipe("default", [f"epochs={EPOCHS}", *settings])
    network = Network(blank_backbone(recipe), len(LABELS), recipe)
    trainer = Trainer(
        network,
        Partition(cases, cases[:1], ()),
        [describe(x, {}) for x in LABELS],
        ProcessGroup(0, 1),
    )
    history = benchmark.pedantic(trainer.fit, (Checkpoint((), network.state_dict(), {}, {}), None))
    assert len(history) == EPOCHS


@pytest.mark.parametrize("images", [IMAGES, 10 * IMAGES])
def test_an_epoch_of_more_images(benchmark, tmp_path, images):
    """Run alone (`-k more_images`): the peak memory is the whole process's so far."""
    folder = write_sample(tmp_path / "data", images, 300, 225)
    cases = load_data(folder, Preprocessing(224)).cases[:images]
    recipe = load_recipe("default", ["epochs=1"])
    network = Network(blank_backbone(recipe), len(LABELS), recipe)
    trainer = Trainer(
        network,
        Partition(cases, cases[:1], ()),
        [describe(x, {}) for x in LABELS],
        ProcessGroup(0, 1),
    )
    history = benchmark.pedantic(trainer.fit, (Checkpoint((), network.state_dict(), {}, {}), None))
    benchmark.extra_info["peak_megabytes"] = getrusage(RUSAGE_SELF).ru_maxrss // 1024
    assert len(history) == 1
