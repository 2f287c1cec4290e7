"""Progress, which goes to stderr so that stdout holds results only."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track as rich_track

T = TypeVar("T")


def say(message: str) -> None:
    """Print one line of progress. It is never read as markup."""
    Console(stderr=True).print(message, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say_synthetic() -> None:
    say("This model learnt from synthetic pictures. Its answers say nothing about real skin.")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield `items` under a bar with the time left. Off a terminal there is no bar."""
    console = Console(stderr=True)
    if not console.is_terminal:
        return items
    return rich_track(items, description, total=total, console=console, transient=True)
