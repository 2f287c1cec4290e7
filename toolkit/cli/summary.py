"""Printing the headline figures of a run or an evaluation."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from toolkit.runs.run import Run

_HEADLINES = {"macro_auroc": "Macro AUROC", "macro_f1": "Macro-F1", "ece": "ECE"}


def print_run(run: "Run") -> None:
    click.echo(f"Run {run.folder.path}, model {run.signature.model}")
    print_figures(run.metrics(), run.folder.report)


def print_figures(metrics: Mapping[str, Any], report: Path) -> None:
    """Print the headlines of a `metrics.json`, and where its report is."""
    click.echo(f"On {metrics['images']} images:")
    for key, name in _HEADLINES.items():
        click.echo(f"  {name} {metrics[key]}")
    click.echo(f"Report: {report / 'report.html'}")
