"""Running the outside programs that a runtime is made of."""

import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
        raise RuntimeFailedError(
            f"{task} needs {command[0]}: {error.strerror}. Install it, and try again."
        ) from error
    if done.returncode:
        raise failure(task, done.stderr + done.stdout)
    return done.stdout


def failure(task: str, output: bytes) -> RuntimeFailedError:
    """Return the error for a program that ended badly, with its last words but no Java stack."""
    lines = output.decode(errors="replace").splitlines()
    telling = [line for line in lines if line.strip() and not line.startswith("\tat ")]
    return RuntimeFailedError("\n  ".join([f"{task} failed:", *telling[-_LINES_SHOWN:]]))


@contextmanager
def unwinding_when_terminated() -> Iterator[None]:
    """Let a cancelled job or a closed terminal raise `SystemExit`, so that clean-up runs.

    Signals that the caller handles or ignores stay so. Only the main thread can take any.
    """
    endings = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) is signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]

    def unwind(received: int, _: object) -> None:
        for number in endings:  # A second one would cut the clean-up short.
            signal.signal(number, signal.SIG_IGN)
        raise SystemExit(128 + received)

    try:
        for number in endings:
            signal.signal(number, unwind)
        yield
    finally:
        for number in endings:
            signal.signal(number, signal.SIG_DFL)
