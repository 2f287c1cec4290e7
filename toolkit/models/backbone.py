"""A timm backbone, as the feature maps that screening needs."""

import difflib
from pathlib import Path
from typing import Any, NamedTuple

import timm
import torch
from safetensors import SafetensorError
from timm.models import group_modules
from torch import Tensor, nn

from toolkit.errors import InputError
from toolkit.models.backbone_graph import BackboneGraph
from toolkit.models.plain_body import plain_body
from toolkit.models.squeezenet import squeezenet_light
from toolkit.progress import say
from toolkit.recipe import Recipe

PAPER_BACKBONES = (
    "densenet121",
    "densenet201",
    "efficientnet_b0",
    "efficientnet_b3",
    "inception_resnet_v2",
    "inception_v3",
    "mobilenetv1_100",
    "mobilenetv2_100",
    "resnet50",
    squeezenet_light.__name__,
    "vgg16",
    "xception",
)
"""Those that the papers use. A recipe may name any other timm model too."""

# timm loads a file into its default Inception without checking that it fits.
_TIMM_NAMES = {"xception": "legacy_xception", "inception_v3": "inception_v3.tf_in1k"}


class Features(NamedTuple):
    maps: Tensor
    """[N, channels, h, w]: the last feature maps."""
    stages: list[Tensor]
    """The maps at a quarter, an eighth and a sixteenth of the picture's size.
    A wide stage gives an even sample of its channels."""


class CutPoint(NamedTuple):
    """An activation layer, as a place for the backbone to end."""

    layer: str
    parameters: int
    """Those of the backbone that a cut here keeps."""
    valid: bool
    """Whether the cut removes parameters, and keeps what novelty and the heatmap need."""


class Backbone(nn.Module):
    """Turns pictures into feature maps. It normalises them as its weights expect."""

    mean: Tensor
    scale: Tensor

    def __init__(self, model: Any, recipe: Recipe) -> None:  # noqa: ANN401 - a timm model
        super().__init__()
        self._name, self._steps = recipe.backbone, []
        self.fixed_side = bool(model.pretrained_cfg.get("fixed_input_size"))
        """Whether it takes pictures of the recipe's size only."""
        if graph := _graph(model, recipe):
            self._smallest_side = graph.smallest_side()
            self._require_side(recipe.side)
            if recipe.top_k and not graph.pool_top_k(recipe.top_k):
                raise InputError(
                    f"top_k = {recipe.top_k} replaces plain max pooling, and {recipe.backbone} "
                    "has none. Set top_k=0, or choose a backbone such as xception."
                )
            self.channels, self._steps = graph.channels, graph.steps()
            self.body: Any = graph.finish()
        else:
            self._smallest_side, self.fixed_side = recipe.side, True
            self.body = plain_body(model)
            self.channels = _channels(self.body, recipe)
        config = model.pretrained_cfg
        self.register_buffer("mean", 255 * torch.tensor(config["mean"]).view(1, 3, 1, 1))
        self.register_buffer("scale", 1 / (255 * torch.tensor(config["std"]).view(1, 3, 1, 1)))

    def forward(self, pictures: Tensor) -> Features:
        """Take RGB pictures of shape [N, 3, H, W], from 0 to 255."""
        self._require_side(min(pictures.shape[2:]))
        return Features(*self.body((pictures - self.mean) * self.scale))

    def first_stages(self, count: int) -> list[nn.Module]:
        """Return the layers of the first `count` stages, of which the stem is the first."""
        if not hasattr(self.body, "group_matcher"):
            return list(self.body.children())[:count]
        stages = group_modules(self.body, self.body.group_matcher(coarse=True))
        return [
            self.body.get_submodule(n) for i, names in stages.items() if i < count for n in names
        ]

    def all_but_last(self, count: int) -> list[nn.Module]:
        """Return the layers before the last `count`.

        They are counted as in Keras: each convolution, normalisation, activation, pooling and
        joining of branches is one.
        """
        earlier = []
        for step in reversed(self._steps):
            count -= step.depth
            if count < 0 and step.layer:
                earlier.append(self.body.get_submodule(step.layer))
        return earlier[::-1]

    def _require_side(self, side: int) -> None:
        if side < self._smallest_side:
            raise InputError(
                f"{self._name} needs pictures of at least {self._smallest_side} pixels, and would "
                f"get {side}. Raise canvas or scales, or lower shrink."
            )


def blank_backbone(recipe: Recipe) -> Backbone:
    """Return the recipe's backbone, for weights that are loaded afterwards."""
    return Backbone(_create(recipe), recipe)


def starting_backbone(recipe: Recipe) -> Backbone:
    """Return the recipe's backbone with the weights that training starts from."""
    if recipe.weights == "random":
        return blank_backbone(recipe)
    return Backbone(_imagenet(recipe) if recipe.weights == "imagenet" else _stored(recipe), recipe)


def cut_points(recipe: Recipe) -> list[CutPoint]:
    """Return every activation layer of the recipe's backbone, in the order that they run."""
    if not (graph := _graph(_create(recipe), recipe)):
        raise _no_pyramid(recipe)
    whole, points = graph.parameters_up_to(), []
    for layer, node in graph.activations().items():
        kept = graph.parameters_up_to(node)
        points.append(CutPoint(layer, kept, kept < whole and graph.can_end_at(node)))
    return points


def _imagenet(recipe: Recipe) -> nn.Module:
    source = timm.get_pretrained_cfg(_timm_name(recipe))
    if not (source and source.has_weights):
        raise InputError(
            f"There are no ImageNet weights for {recipe.backbone}. "
            "Add --set weights=random --set frozen_stages=0 to train it from the start."
        )
    try:
        return _create(recipe, pretrained=True)
    except Exception as error:  # timm passes on whatever its download libraries raise
        way = (
            f"Get model.safetensors from https://huggingface.co/{source.hf_hub_id}"
            if source.hf_hub_id
            else f"Save the tensors of {source.url} as a .safetensors file"
        )
        raise InputError(
            f"The ImageNet weights of {recipe.backbone} could not be downloaded ({error}).\n"
            f"{way} on another machine, and add --set weights=FILE."
        ) from error


def _stored(recipe: Recipe) -> nn.Module:
    file = Path(recipe.weights)
    if file.suffix != ".safetensors" or not file.is_file():
        raise InputError(f"weights = {file} is not imagenet, random or a .safetensors file.")
    try:
        return _create(recipe, pretrained=True, pretrained_cfg_overlay={"file": str(file)})
    except (RuntimeError, SafetensorError) as error:
        raise InputError(f"{file} does not hold the weights of {recipe.backbone}.") from error


def _timm_name(recipe: Recipe) -> str:
    name = _TIMM_NAMES.get(recipe.backbone, recipe.backbone)
    if name not in timm.list_pretrained() and name not in timm.list_models():
        raise InputError(
            f"timm has no backbone {name}. The papers use: {', '.join(PAPER_BACKBONES)}."
        )
    return name


def _create(recipe: Recipe, **options: Any) -> nn.Module:  # noqa: ANN401
    name = _timm_name(recipe)
    if name.startswith("tf_"):
        # TensorFlow's uneven padding costs a copy of each map. Even padding only shifts them.
        options["pad_type"] = ""
    if (config := timm.get_pretrained_cfg(name)) and config.fixed_input_size:
        options["img_size"] = recipe.side
    if recipe.drop_path:
        try:
            return timm.create_model(
                name, num_classes=0, drop_path_rate=recipe.drop_path, **options
            )
        except (
            TypeError
        ) as error:  # timm has no other way to say that a model has no paths to drop.
            if "drop_path_rate" not in str(error):
                raise
            say(f"{recipe.backbone} has no stochastic depth, so drop_path is not used.")
    return timm.create_model(name, num_classes=0, **options)


@torch.no_grad()
def _channels(body: nn.Module, recipe: Recipe) -> int:
    try:
        maps, _ = body.eval()(torch.zeros(1, 3, recipe.side, recipe.side))
    except (AssertionError, RuntimeError, ValueError) as error:
        raise InputError(
            f"{recipe.backbone} can't take pictures of {recipe.side} pixels ({error}). "
            "Set canvas to the size in its timm configuration."
        ) from error
    body.train()
    return int(maps.shape[1])


def _pyramid(model: Any) -> BackboneGraph | None:  # noqa: ANN401
    """Return the steps of `model`, if they give convolutional maps of falling size."""
    if model.pretrained_cfg.get("fixed_input_size"):
        return None
    if not getattr(model, "feature_info", None) or model.feature_info[0]["reduction"] > 4:
        return None
    try:
        graph = BackboneGraph(model)
    except Exception:  # Tracing runs the model's own code, which may raise anything.
        return None
    return graph if graph.has_square_maps else None


def _graph(model: Any, recipe: Recipe) -> BackboneGraph | None:  # noqa: ANN401
    """Return the steps of `model` up to the recipe's cut, unless it has no pyramid."""
    if not (graph := _pyramid(model)):
        if recipe.cut or recipe.top_k or recipe.trained_layers:
            raise _no_pyramid(recipe)
        return None
    if recipe.cut:
        ends = {name: node for name, node in graph.activations().items() if graph.can_end_at(node)}
        if recipe.cut not in ends:
            close = difflib.get_close_matches(recipe.cut, ends, n=1)
            raise InputError(
                f"{recipe.backbone} can't be cut at {recipe.cut}. "
                + (f"Did you mean {close[0]}? " if close else "")
                + "`toolkit prune RUN --list` names the layers where it can."
            )
        graph.end_at(ends[recipe.cut])
    return graph


def _no_pyramid(recipe: Recipe) -> InputError:
    return InputError(
        f"Pruning, top_k and trained_layers need a convolutional backbone, which {recipe.backbone} "
        "is not. frozen_stages freezes its first blocks, and `toolkit distill` makes it smaller."
    )
