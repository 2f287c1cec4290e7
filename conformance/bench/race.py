"""Timing contenders in turns, so that a busy moment slows them all alike."""

import multiprocessing
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter

from conformance.bench.contenders import Contender
from conformance.desktop import torch_threads
from conformance.report import Latency
from toolkit.frozen import Frozen
from toolkit.hardware import keep_freed_memory
from toolkit.pictures.decode import Pixels
from toolkit.progress import track


class Standing(Frozen):
    """One contender's figures, from the canvas to the answer."""

    description: str
    latency: Latency
    load_ms: float
    """From the stored file to a first answer."""
    peak_bytes: int | None
    """What loading and running it add to a process's resident memory. Linux only."""
    size_bytes: int


def race(
    contenders: Sequence[Contender], canvas: Pixels, threads: int, rounds: int
) -> dict[str, Standing]:
    peaks = {contender: _peak_bytes(contender, canvas, threads) for contender in contenders}
    keep_freed_memory()
    models, loads = {}, {}
    seconds: dict[Contender, list[float]] = {contender: [] for contender in contenders}
    with torch_threads(threads):
        for contender in contenders:
            start = perf_counter()
            models[contender] = contender.load(threads)
            models[contender](canvas)
            loads[contender] = perf_counter() - start
        for _ in track(range(rounds), "Timing"):
            for contender, model in models.items():
                # The others have emptied the processor's cache, and many passes refill it at once.
                if contender.passes == 1:
                    model(canvas)
                start = perf_counter()
                model(canvas)
                seconds[contender].append(perf_counter() - start)
    return {
        contender.name: Standing(
            description=contender.description,
            latency=Latency.of(seconds[contender]),
            load_ms=1000 * loads[contender],
            peak_bytes=peaks[contender],
            size_bytes=contender.file.stat().st_size,
        )
        for contender in contenders
    }


def _peak_bytes(contender: Contender, canvas: Pixels, threads: int) -> int | None:
    """Measure in a fresh process: this one would reuse memory that it has freed."""
    if sys.platform != "linux":
        return None
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_growth, contender, canvas, threads).result()


def _growth(contender: Contender, canvas: Pixels, threads: int) -> int:
    before = _memory("VmRSS")
    contender.load(threads)(canvas)
    return _memory("VmHWM") - before


def _memory(field: str) -> int:
    kibibytes = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return 1024 * int(kibibytes)
