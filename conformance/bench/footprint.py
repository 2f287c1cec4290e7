"""Prints the peak memory that each stored model adds to a process, in bytes, one to a line.

It is a program of its own, since a process that has worked reuses memory that it has freed:
`python -m conformance.bench.footprint THREADS SIDE FORMAT FILE [FORMAT FILE]...`, on Linux.
"""

import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from conformance.bench.contenders import LOADERS


def main(threads: str, side: str, *models: str) -> None:
    for form, file in zip(models[::2], models[1::2], strict=True):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as fresh:
            print(fresh.submit(_growth, form, Path(file), int(threads), int(side)).result())


def _growth(form: str, file: Path, threads: int, side: int) -> int:
    before = _memory("VmRSS")
    LOADERS[form](file, threads)(np.zeros((side, side, 3), np.uint8))
    return _memory("VmHWM") - before


def _memory(field: str) -> int:
    kibibytes = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return 1024 * int(kibibytes)


if __name__ == "__main__":
    main(*sys.argv[1:])
