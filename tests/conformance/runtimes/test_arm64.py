import numpy as np
import pytest

from conformance.runtimes import arm64
from conformance.runtimes.protocol import Job, RuntimeFailedError

pytestmark = pytest.mark.android


def test_arm64_kernels_give_the_desktops_outputs_and_are_labelled_emulated(
    arm64_kernels, tiny_bundle, photos, on_desktop
):
    session = arm64.run(Job(tiny_bundle, photos))

    for actual, expected in zip(session.answers, on_desktop(photos), strict=True):
        for got, wanted in zip(actual.outputs, expected.outputs, strict=True):
            np.testing.assert_allclose(got, wanted.ravel(), rtol=1e-4, atol=1e-4)
    assert session.emulated
    assert "emulated" in session.description
    assert "Cortex-A53" in session.device


def test_missing_tools_are_named_with_their_packages(tiny_bundle, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(RuntimeFailedError, match="apt-get install qemu-user-static"):
        arm64.run(Job(tiny_bundle, []))


def test_a_missing_wheel_comes_with_the_command_that_fetches_it(
    arm64_kernels, tiny_bundle, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    with pytest.raises(RuntimeFailedError, match=f"pip install .* --target {tmp_path}"):
        arm64.run(Job(tiny_bundle, []))
