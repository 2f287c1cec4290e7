"""The bundle's saved ML Program, evaluated without Core ML, so that any machine can check it."""

from conformance.desktop import torch_threads
from conformance.runtimes.local import run_locally
from conformance.runtimes.protocol import Job, Session
from mobile_export.targets import coreml


def run(job: Job) -> Session:
    description = "the saved ML Program in an interpreter, not through Core ML"
    with torch_threads(job.setup.threads):
        return run_locally(job, lambda: coreml.load(job.bundle), description, emulated=True)
