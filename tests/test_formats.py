"""Runs and bundles of every released format still open, whole. Never change tests/formats/."""

from pathlib import Path

import pytest

from conformance.check import check
from mobile_export.bundle import open_bundle
from mobile_export.export import describe
from toolkit.data.dataset import DataSource
from toolkit.recipe import load_recipe
from toolkit.runs.leakage import seen_by
from toolkit.runs.own_data import own_data
from toolkit.runs.run import load_run
from toolkit.workflows.train import train


@pytest.fixture(params=sorted(Path(__file__).with_name("formats").iterdir()), ids=lambda x: x.name)
def stored(request):
    return request.param


def test_the_run_and_its_bundle_still_give_the_same_answers(stored, sample):
    run, bundle = load_run(stored / "run"), open_bundle(stored / "tiny.dermscreen")
    report = check(bundle, run, images=[sample / "images"], count=20)
    assert (report.passed, report.images) == (True, 20)
    same = {"model", "labels", "canvas", "min_side", "thresholds", "metrics", "licence"}
    now = describe(run, "executorch", "fp32")
    assert now.model_dump(include=same) == bundle.manifest.model_dump(include=same)


def test_the_run_keeps_its_figures_split_and_ids(stored, sample, tmp_path):
    run = load_run(stored / "run")
    assert run.metrics().model == run.signature.model
    assert set(run.folder.read_split().values()) == {"train", "val", "test"}

    recipe = load_recipe(run.folder.recipe, ["epochs=1"])
    tuned = train(DataSource(paths=(sample,)), recipe, tmp_path / "run", stored / "run")

    cases = own_data(tuned).data.cases
    before, after = seen_by([run], cases), seen_by([tuned], cases)
    assert after.trained | after.calibrated >= before.trained != frozenset()
