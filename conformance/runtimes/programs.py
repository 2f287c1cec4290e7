"""Running the outside programs that a runtime is made of."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from conformance.runtimes.protocol import RuntimeFailedError

_LINES_SHOWN = 20


def run_program(
    task: str, command: Sequence[str | Path], *, seconds: float, given: bytes = b""
) -> bytes:
    """Return what `command` prints when `given` is its input. Messages begin with `task`."""
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired as error:
        raise RuntimeFailedError(f"{task} was stopped after {seconds:g} s. Try again.") from error
    except OSError as error:
        raise RuntimeFailedError(f"{task} needs {command[0]}: {error.strerror}.") from error
    if done.returncode:
        raise failure(task, done.stderr + done.stdout)
    return done.stdout


def failure(task: str, output: bytes) -> RuntimeFailedError:
    """Return the error for a program that ended badly, with its last words but no Java stack."""
    lines = output.decode(errors="replace").splitlines()
    telling = [line for line in lines if line.strip() and not line.startswith("\tat ")]
    return RuntimeFailedError("\n  ".join([f"{task} failed:", *telling[-_LINES_SHOWN:]]))
