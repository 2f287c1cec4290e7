"""A timm backbone, as the feature maps that screening needs."""

from pathlib import Path
from typing import Any, NamedTuple

import timm
import torch
from safetensors import SafetensorError
from timm.models import group_modules
from torch import Tensor, nn

from toolkit.errors import InputError
from toolkit.recipe import Recipe


class Features(NamedTuple):
    maps: Tensor
    """[N, channels, h, w]: the last feature maps."""
    stages: list[Tensor]
    """The maps at a quarter, an eighth and a sixteenth of the picture's size."""


class Backbone(nn.Module):
    """Turns pictures into feature maps. It normalises them as its weights expect."""

    mean: Tensor
    scale: Tensor

    def __init__(self, body: Any) -> None:  # noqa: ANN401 - timm's models share no base class
        super().__init__()
        self.body = body
        self.channels: int = body.num_features
        config = body.pretrained_cfg
        self.register_buffer("mean", 255 * torch.tensor(config["mean"]).view(1, 3, 1, 1))
        self.register_buffer("scale", 1 / (255 * torch.tensor(config["std"]).view(1, 3, 1, 1)))
        self._stages = [
            index for index, stage in enumerate(body.feature_info) if 4 <= stage["reduction"] <= 16
        ]

    def forward(self, pictures: Tensor) -> Features:
        """Take RGB pictures of shape [N, 3, H, W], from 0 to 255."""
        normalised = (pictures - self.mean) * self.scale
        return Features(*self.body.forward_intermediates(normalised, indices=self._stages))

    def first_stages(self, count: int) -> list[nn.Module]:
        """Return the layers of the first `count` stages, of which the stem is the first."""
        stages = group_modules(self.body, self.body.group_matcher(coarse=True))
        return [
            self.body.get_submodule(n) for i, names in stages.items() if i < count for n in names
        ]


def blank_backbone(recipe: Recipe) -> Backbone:
    """Return the recipe's backbone, for weights that are loaded afterwards."""
    return _create(recipe, pretrained=False)


def starting_backbone(recipe: Recipe) -> Backbone:
    """Return the recipe's backbone with the weights that training starts from."""
    if recipe.weights == "random":
        return blank_backbone(recipe)
    if recipe.weights == "imagenet":
        try:
            return _create(recipe, pretrained=True)
        except InputError:
            raise
        except Exception as error:  # timm passes on whatever its download libraries raise
            raise InputError(
                f"The ImageNet weights of {recipe.backbone} could not be downloaded ({error}).\n"
                f"Get model.safetensors from https://huggingface.co/timm/{recipe.backbone} "
                "on another machine, and add --set weights=FILE."
            ) from error
    file = Path(recipe.weights)
    if file.suffix != ".safetensors" or not file.is_file():
        raise InputError(f"weights = {file} is not imagenet, random or a .safetensors file.")
    try:
        return _create(recipe, pretrained=True, pretrained_cfg_overlay={"file": str(file)})
    except (RuntimeError, SafetensorError) as error:
        raise InputError(f"{file} does not hold the weights of {recipe.backbone}.") from error


def _create(recipe: Recipe, **options: Any) -> Backbone:  # noqa: ANN401
    name = recipe.backbone
    if name not in timm.list_pretrained() and name not in timm.list_models():
        raise InputError(f"timm has no backbone {name}. Try efficientnet_b0.ra_in1k.")
    if name.startswith("tf_"):
        # TensorFlow's uneven padding costs a copy of each map. Even padding only shifts them.
        options["pad_type"] = ""
    body: Any = timm.create_model(
        name, num_classes=0, drop_path_rate=recipe.drop_path or None, **options
    )
    if not hasattr(body, "forward_intermediates") or body.feature_info[0]["reduction"] > 4:
        raise InputError(
            f"The backbone {name} gives no pyramid of feature maps, which the heatmap and the "
            "novelty score need. Choose a convolutional one, such as efficientnet_b0.ra_in1k."
        )
    return Backbone(body)
