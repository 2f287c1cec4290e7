"""Runtimes into which a test can put a fault."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from conformance.runtimes import executorch as real
from conformance.runtimes.protocol import Session, Timing, Trace
from mobile_export.self_test import digest
from mobile_export.targets import executorch
from toolkit.pictures.crop import find_field
from toolkit.pictures.decode import decode
from toolkit.pictures.resize import area_resize


def device(decoder=lambda photo: photo, resize=area_resize, find=find_field, **facts):
    """Return a runtime with its own crop and resize, and its own decoder for JPEG files."""

    def run(job):
        graph, traces = executorch.load(job.bundle), []
        for image in job.images:
            photo = decode(Path(image))
            photo = decoder(photo) if image.endswith(".jpg") else photo
            crop = find(photo)
            canvas = resize(crop.cut(photo), 64, 64)
            stages = digest(photo), crop, digest(canvas), graph(canvas)
            traces.append(Trace(min(photo.shape[:2]), *stages, [Timing(0.1, 0.1, 0.1)], canvas))
        return Session("a test's runtime", "none", 1, traces, **facts)

    return run


def changing(change):
    """Return the real runtime, with `change` made to each answer after the self-test's four."""

    def run(job):
        session = real.run(job)
        changed = (change(trace, index) for index, trace in enumerate(session.answers[4:]))
        return replace(session, answers=[*session.answers[:4], *changed])

    return run


def tally(runtime, stage):
    return next(tally for tally in runtime.stages if tally.stage == stage)


def one_level_brighter(photo):
    return np.minimum(photo, 254) + 1
