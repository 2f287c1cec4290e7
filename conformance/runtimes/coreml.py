"""The bundle on Core ML itself, which only macOS has."""

import platform
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.runtimes.local import run_locally
from conformance.runtimes.protocol import Job, RuntimeFailedError, Session


def run(job: Job) -> Session:
    if platform.system() != "Darwin":
        raise RuntimeFailedError(
            f"Core ML runs only on macOS, and this is {platform.system()}. "
            "Use --runtime coreml-interpreted to check the saved file here."
        )
    from mobile_export.targets.ml_program.native import NativeGraph

    description = f"Core ML on macOS {platform.mac_ver()[0]}, on the processors it chose"
    with TemporaryDirectory() as folder:
        package = job.bundle.unpack(Path(folder))
        try:
            return run_locally(job, lambda: NativeGraph(package, job.bundle.manifest), description)
        except RuntimeError as error:
            raise RuntimeFailedError(
                f"Core ML could not run the model in {job.bundle.path} ({error}). "
                "It needs macOS 13 or later."
            ) from error
