"""The bundle's saved ML Program, evaluated without Core ML, so that any machine can check it."""

import torch

from conformance.runtimes.local import run_locally
from conformance.runtimes.protocol import Job, Session
from mobile_export.targets import coreml


def run(job: Job) -> Session:
    torch.set_num_threads(job.setup.threads)
    description = "The saved ML Program, interpreted one operation at a time, not by Core ML"
    return run_locally(job, lambda: coreml.load(job.bundle), description, emulated=True)
