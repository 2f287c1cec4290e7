"""Choosing the parts of a graph that XNNPACK runs."""

from collections import defaultdict
from graphlib import TopologicalSorter

import torch
from executorch.backends.transforms.utils import create_constant_placeholder
from executorch.backends.xnnpack.partition.config import ALL_PARTITIONER_CONFIGS, LogConfig
from executorch.backends.xnnpack.partition.config.gemm_configs import LinearConfig
from executorch.backends.xnnpack.partition.config.xnnpack_config import ConfigPrecisionType
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind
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
        # XNNPACK's log of infinity is finite, which would hide a broken value from the decision.
        configs = [config for config in ALL_PARTITIONER_CONFIGS if config is not LogConfig]
        super().__init__([_FloatInputLinear if x is LinearConfig else x for x in configs])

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
    graph, weights = program.graph, program.graph_signature.inputs_to_parameters
    for product in graph.find_nodes(op="call_function", target=torch.ops.aten.mul.Tensor):
        for factor in product.all_input_nodes:
            if factor.name in weights and len(factor.users) > 1:
                values = program.state_dict[weights[factor.name]].detach().clone()
                with graph.inserting_before(graph.find_nodes(op="placeholder")[-1]):
                    own = create_constant_placeholder(
                        program, graph, f"c_{product.name}", InputKind.CONSTANT_TENSOR, values
                    )
                product.replace_input_with(factor, own)
    program.graph_module.recompile()
    return program
