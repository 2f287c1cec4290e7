"""Choosing the parts of a graph that XNNPACK runs."""

from collections import defaultdict
from graphlib import TopologicalSorter

import torch
from executorch.backends.xnnpack.partition.config import ALL_PARTITIONER_CONFIGS
from executorch.backends.xnnpack.partition.config.gemm_configs import LinearConfig
from executorch.backends.xnnpack.partition.config.xnnpack_config import ConfigPrecisionType
from executorch.backends.xnnpack.partition.config import ALL_PARTITIONER_CONFIGS, LogConfig
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir.backend.canonical_partitioners.duplicate_constant_node_pass import (
    duplicate_constant_node,
)
from torch.export import ExportedProgram
from torch.fx import Node
from torch.fx.passes.infra.partitioner import Partition


class _FloatInputLinear(LinearConfig):  # type: ignore[misc]
    """Takes int8 weights under float inputs too. XNNPACK can, but the stock rule refuses."""

    def _get_act_deps(self, node: Node, ep: ExportedProgram, _: object) -> object:
        return super()._get_act_deps(node, ep, ConfigPrecisionType.FP32)

    def _get_output_deps(self, node: Node, ep: ExportedProgram, _: object) -> object:
        return super()._get_output_deps(node, ep, ConfigPrecisionType.FP32)


class StagedPartitioner(XnnpackPartitioner):  # type: ignore[misc]
    """Gives XNNPACK the usual operations, in stages that can't depend on each other both ways.

    The stock partitioner merges pairs without regard to the parts it has already formed. On a
    graph with several branches it ends in "found dependency cycles".
    """

    def __init__(self) -> None:
        super().__init__(
            [_FloatInputLinear if x is LinearConfig else x for x in ALL_PARTITIONER_CONFIGS]
        )

    def __init__(self) -> None:
        # XNNPACK's log of infinity is finite, which would hide a broken value from the decision.
        super().__init__([config for config in ALL_PARTITIONER_CONFIGS if config is not LogConfig])

    def generate_partitions(self, ep: ExportedProgram) -> list[Partition]:
        # A step is the nodes that XNNPACK fuses into one operation, or one node that it leaves.
        delegated = {tuple(nodes) for nodes in self.get_matched_nodes_from_configs(ep)}
        step_of: dict[Node, tuple[Node, ...]] = {node: (node,) for node in ep.graph.nodes}
        step_of |= {node: step for step in delegated for node in step}
        needs = {
            step: {step_of[source] for node in step for source in node.all_input_nodes} - {step}
            for step in step_of.values()
        }

        # A step's stage counts the hand-overs to XNNPACK on the longest way to it.
        stage: dict[tuple[Node, ...], int] = {}
        for step in TopologicalSorter(needs).static_order():
            stage[step] = max(
                (stage[x] + (step in delegated and x not in delegated) for x in needs[step]),
                default=0,
            )
        stages = defaultdict(list)
        for node, step in step_of.items():
            if step in delegated:
                stages[stage[step]].append(node)
        return [Partition(id=number, nodes=nodes) for number, nodes in stages.items()]


def with_unshared_factors(program: ExportedProgram) -> ExportedProgram:
    """Give an elementwise product its own copy of any weight that a layer uses too.

    XNNPACK frees a layer's weight once it has packed it, and the product would go on reading it.
    Python's binding never frees, so only Android and other readers of files get wrong heatmaps.
    """
    for node in program.graph.find_nodes(op="placeholder"):
        is_factor = any(user.target is torch.ops.aten.mul.Tensor for user in node.users)
        if is_factor and node.name in program.graph_signature.inputs_to_parameters:
            duplicate_constant_node(program, node.name)
    return program
