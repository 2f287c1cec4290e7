"""Printing the headline figures of a run or an evaluation."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolkit.labels import Risk
from toolkit.text import printable

if TYPE_CHECKING:
    from toolkit.metrics.schema import Metrics
    from toolkit.runs.run import Run


def print_run(run: "Run") -> None:
    click.echo(f"Run {run.folder.path}, model {run.signature.model}")
    if run.panel:
        click.echo(f"A {run.description}. On validation, their AUROC and Shapley share of it:")
        for x in run.panel.members:
            click.echo(f"  {x.model}  {x.auroc:.3f}  {x.shapley:+.3f}  {x.recipe.backbone}")
    print_figures(run.metrics(), run.folder.report)


def print_figures(metrics: "Metrics", report: Path) -> None:
    """Print the headlines, and where the report with the rest is."""
    from toolkit.metrics import words
    from toolkit.metrics.caveats import caveats

    shares = {
        "Cancers cleared": metrics.outcomes["cancer"].cleared,
        **{
            f"  {printable(figures.name)}": figures.cleared
            for figures in metrics.classes.values()
            if figures.risk is Risk.MALIGNANT and figures.images
        },
        "Serious cases cleared": metrics.outcomes["serious"].cleared,
        "Benign cases cleared": metrics.outcomes["benign"].cleared,
        "Sent on": metrics.outcomes["all"].sent_on,
        "Referred": metrics.outcomes["all"].referred,
        "Retaken": metrics.outcomes["all"].retaken,
    }
    scores = {"Macro AUROC": metrics.macro_auroc, "Macro-F1": metrics.macro_f1, "ECE": metrics.ece}
    lines = {
        name: f"{words.with_interval(x, words.percent)}, {x.count} of {x.total}"
        for name, x in shares.items()
    }
    lines |= {name: words.with_interval(x, words.decimal) for name, x in scores.items()}

    kind = "Synthetic figures" if metrics.synthetic else "Figures"
    click.echo(f"{kind} on {words.scope(metrics)}, with 95% intervals:")
    width = max(map(len, lines))
    for name, line in lines.items():
        click.echo(f"  {name:<{width}}  {line}")
    for caveat in caveats(metrics):
        click.echo(printable(caveat))
    click.echo(f"Report: {report / 'report.html'}")
