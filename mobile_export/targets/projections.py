"""Splitting the 1x1 convolutions for which XNNPACK would choose a slow kernel.

With AVX2 it computes 16 output channels at a time. If 8 would be left over, it computes all of
them 8 at a time, at half the speed. ARM's kernels always take 8, so there a split adds one copy.
"""

import torch
from executorch.backends.transforms.utils import (
    create_constant_placeholder,
    get_param_tensor,
    is_param_node,
)
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind
from torch.fx import Node

_WIDE, _NARROW = 16, 8
# Smaller maps take too little time to matter.
_FEWEST_PIXELS = 28 * 28


def with_split_projections(program: ExportedProgram) -> ExportedProgram:
    """Compute the last 8 channels of such layers apart. Every sum keeps its terms and order."""
    graph = program.graph
    for convolution in graph.find_nodes(op="call_function", target=torch.ops.aten.conv2d.default):
        layer = _with_normalisation(convolution)
        weights = [weight for node in layer for weight in node.all_input_nodes[1:]]
        if not (_is_slow(convolution) and all(is_param_node(program, x) for x in weights)):
            continue
        with graph.inserting_before(layer[-1]):
            parts = [_part(program, layer, x) for x in (slice(-_NARROW), slice(-_NARROW, None))]
            joined = graph.call_function(torch.ops.aten.cat.default, (parts, 1))
        layer[-1].replace_all_uses_with(joined, propagate_meta=True)
        for node in reversed(layer):
            graph.erase_node(node)
    program.graph_module.recompile()
    return program


def _with_normalisation(convolution: Node) -> list[Node]:
    """XNNPACK folds a batch normalisation away only if it follows its convolution directly."""
    follows = [user.target for user in convolution.users] == [torch.ops.aten.batch_norm.default]
    return [convolution, *convolution.users] if follows else [convolution]


def _is_slow(convolution: Node) -> bool:
    source, weight = (node.meta["val"] for node in convolution.all_input_nodes[:2])
    outputs, height, width = convolution.meta["val"].shape[-3:]
    inputs = source.shape[-3]
    # Only in a layer that narrows is the copy small beside the product.
    narrows = weight.shape[1:] == (inputs, 1, 1) and inputs > outputs > _WIDE
    return bool(narrows and outputs % _WIDE == _NARROW and height * width >= _FEWEST_PIXELS)


def _part(program: ExportedProgram, layer: list[Node], channels: slice) -> Node:
    """Add a copy of `layer` that computes only `channels`, and return its last node."""
    graph, source = program.graph, layer[0].all_input_nodes[0]
    copies = {source: source}
    for node in layer:
        for weight in node.all_input_nodes[1:]:
            name = f"c_{node.name}_{weight.name}_{'rest' if channels.start else 'most'}"
            values = get_param_tensor(program, weight)[channels].detach().clone()
            with graph.inserting_before(graph.find_nodes(op="placeholder")[-1]):
                copies[weight] = create_constant_placeholder(
                    program, graph, name, InputKind.CONSTANT_TENSOR, values
                )
        copies[node] = graph.node_copy(node, copies.__getitem__)
    return copies[layer[-1]]
