"""The bundle on the real ExecuTorch runtime, through its Python binding."""

from conformance.runtimes.local import run_locally
from conformance.runtimes.protocol import Job, Session
from mobile_export.targets import executorch


def run(job: Job) -> Session:
    executorch.use_threads(job.setup.threads)
    description = f"ExecuTorch {executorch.RUNTIME_VERSION} with XNNPACK, on this machine"
    return run_locally(job, lambda: executorch.load(job.bundle), description)
