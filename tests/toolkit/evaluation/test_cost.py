import safetensors.torch
import torch

from toolkit.evaluation.cost import measure_costs
from toolkit.runs.run import load_run


def test_each_run_gets_its_own_size_in_the_order_given(tiny_run):
    runs = [load_run("pretrained"), tiny_run]

    for run, cost in zip(runs, measure_costs(runs), strict=True):
        stored = safetensors.torch.load_file(run.folder.weights)
        buffers = dict(run.predictor.named_buffers())
        assert cost.parameters == sum(x.numel() for n, x in stored.items() if n not in buffers)
        assert cost.megabytes == len(run.folder.weights.read_bytes()) / 1e6
        assert cost.milliseconds > 0


def test_timing_runs_on_one_thread_and_gives_the_others_back(tiny_run):
    before, seen = torch.get_num_threads(), set()
    torch.set_num_threads(2)
    try:
        with tiny_run.graph.register_forward_hook(lambda *_: seen.add(torch.get_num_threads())):
            measure_costs([tiny_run])
        assert (seen, torch.get_num_threads()) == ({1}, 2)
    finally:
        torch.set_num_threads(before)
