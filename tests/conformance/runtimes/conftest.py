"""Fixtures for the runtimes that need tools beyond Python."""

import os
import shutil

import pytest
from PIL import Image

from conformance.runtimes.arm64 import find_kernels
from conformance.runtimes.checkout import find_reference_app, make
from conformance.runtimes.local import run_locally
from conformance.runtimes.protocol import Job, RuntimeFailedError
from mobile_export.targets import executorch
from toolkit.data.synthetic import draw_lesion


def leave_out(part, why):
    """A user may lack the tools. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{part} was left out. {why}")


@pytest.fixture(scope="session")
def reference_app():
    """The Gradle build's folder, with the JVM runner built."""
    if not shutil.which("c++"):
        leave_out("The Android SDK", "It needs a C++ compiler.")
    try:
        folder = find_reference_app(None)
    except RuntimeFailedError as error:
        leave_out("The Android SDK", error)
    make(folder, "jvm-runner")
    return folder


@pytest.fixture(scope="session")
def arm64_kernels():
    try:
        return find_kernels()
    except RuntimeFailedError as error:
        leave_out("ARM64", error)


@pytest.fixture(scope="session")
def on_desktop(tiny_bundle):
    """Screens files with Python's decoder, resize and runtime."""

    def screen(images):
        job = Job(tiny_bundle, images)
        return run_locally(job, lambda: executorch.load(tiny_bundle), "desktop").answers

    return screen


@pytest.fixture
def photos(tmp_path):
    """The paths of two generated JPEG files."""
    paths = [str(tmp_path / f"patient {kind}.jpg") for kind in ("mel", "nv")]
    for path, kind in zip(paths, ("mel", "nv"), strict=True):
        Image.fromarray(draw_lesion(kind, 0, 120, 90)[0]).save(path)
    return paths
