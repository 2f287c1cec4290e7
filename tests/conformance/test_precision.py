"""Core ML's runtimes, and the limits that hold a lossy bundle."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from conformance.check import check
from conformance.lossy import LabelLimit
from conformance.runtimes import executorch
from conformance.stages import Stage
from mobile_export.bundle import write_bundle
from toolkit.labels import Risk
from toolkit.screening.signature import Outputs


def shifted(**changes):
    """Return ExecuTorch with outputs changed, after those of the self-test's four pictures."""

    def change(trace):
        new = {name: how(getattr(trace.outputs, name)) for name, how in changes.items()}
        return replace(trace, outputs=trace.outputs._replace(**new))

    def run(job):
        session = executorch.run(job)
        return replace(session, answers=[*session.answers[:4], *map(change, session.answers[4:])])

    return {"shifted": run}


def test_the_interpreter_passes_fp32_and_says_what_ran(tiny_export, tiny_run, images):
    bundle = tiny_export("coreml", "fp32")
    report = check(bundle, tiny_run, images=[images], runtimes=["coreml-interpreted"])
    (runtime,) = report.runtimes
    assert (report.passed, report.tolerance, runtime.emulated) == (True, 1e-3, True)
    assert "not through Core ML" in runtime.description


def test_core_ml_itself_passes_on_macos_and_fails_elsewhere(tiny_export, tiny_run, images):
    report = check(tiny_export("coreml", "fp32"), tiny_run, images=[images], runtimes=["coreml"])
    assert report.passed == (sys.platform == "darwin")
    assert report.passed or "only on macOS" in report.runtimes[0].error


@pytest.mark.parametrize("kind", [("executorch", "int8"), ("coreml", "fp16")], ids="-".join)
def test_the_whole_gate_is_judged_again_on_the_test_split(tiny_export, tiny_run, kind):
    report = check(tiny_export(*kind), tiny_run)
    assert report.passed
    assert report.images == tiny_run.metrics().images
    subjects = " ".join(report.runtimes[0].precision_checks)
    assert all(word in subjects for word in ("Labels", "AUROC", "Lesions cleared"))


def test_a_runtime_that_clears_everything_fails_the_gate(tiny_export, tiny_run):
    naevus = [label.label for label in tiny_run.labels].index("nv")
    careless = shifted(decision=np.zeros_like, label=lambda x: np.full_like(x, naevus))
    (runtime,) = check(tiny_export("executorch", "int8"), tiny_run, runtimes=careless).runtimes
    assert any("Lesions cleared" in x and "FAILED" in x for x in runtime.precision_checks)
    assert any(tally.stage is Stage.PRECISION and tally.different for tally in runtime.stages)


def test_int8_runtimes_must_agree_as_tightly_as_fp32_ones(tiny_export, tiny_run, images):
    bundle, off = tiny_export("executorch", "int8"), shifted(probabilities=lambda x: x + 3e-4)
    (runtime,) = check(bundle, tiny_run, images=[images], runtimes=off).runtimes
    assert runtime.first_difference is Stage.PROBABILITIES


def test_a_baseline_keeps_the_desktops_labels(tiny_export, tiny_run, images, tmp_path):
    bundle, baseline = tiny_export("executorch", "int8"), tmp_path / "baseline.json"
    report = check(bundle, tiny_run, images=[images])
    baseline.write_text(report.model_dump_json())
    assert check(bundle, baseline=baseline, images=[images]).passed

    labels = report.reference.desktop_labels
    labels.update({key: labels[key] + 1 for key in list(labels)[:2]})
    baseline.write_text(report.model_dump_json())
    (runtime,) = check(bundle, baseline=baseline, images=[images]).runtimes
    assert runtime.first_difference is Stage.PRECISION


def test_a_lossy_bundle_of_another_run_fails_at_the_manifest(tiny_export, tiny_run, images):
    other = replace(tiny_run, calibration=tiny_run.calibration.model_copy(update={"min_side": 1}))
    (runtime,) = check(tiny_export("executorch", "int8"), other, images=[images]).runtimes
    assert runtime.first_difference is Stage.MANIFEST


def test_a_lossy_bundle_with_other_risks_fails_at_the_manifest(
    tiny_export, tiny_run, images, tmp_path
):
    bundle, path = tiny_export("executorch", "int8"), tmp_path / "harmless.dermscreen"
    harmless = tuple(label.model_copy(update={"risk": Risk.BENIGN}) for label in tiny_run.labels)
    write_bundle(path, bundle.manifest.model_copy(update={"labels": harmless}), bundle.members)
    (runtime,) = check(path, tiny_run, images=[images]).runtimes
    assert runtime.first_difference is Stage.MANIFEST


@pytest.mark.parametrize(("images", "most"), [(1, 0), (10, 1), (25, 1), (200, 8)])
def test_the_labels_that_may_change_are_4_percent_rounded_up(images, most):
    limit = LabelLimit({str(index): 0 for index in range(images)})

    def passes(changed):
        labels = [np.float32([index < changed]) for index in range(images)]
        return limit({str(i): Outputs(*[x] * len(Outputs._fields)) for i, x in enumerate(labels)})[
            0
        ].passed

    assert passes(most)
    assert not passes(most + 1)
