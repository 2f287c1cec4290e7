"""The `mobile-export` command. It imports torch only once it runs."""

from pathlib import Path

import click

from mobile_export.targets import TARGETS
from toolkit.cli.shell import Command

_PRECISIONS = list(dict.fromkeys(p for precisions in TARGETS.values() for p in precisions))


@click.command(cls=Command)
@click.version_option(package_name="dermscreen")
@click.argument("run", required=False)
@click.option("--target", type=click.Choice(TARGETS), required=True, help="The model's format.")
@click.option("--precision", type=click.Choice(_PRECISIONS), default="fp32", show_default=True)
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Default: RUN-TARGET-PRECISION.dermscreen, in this folder.",
)
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
def main(run: str | None, target: str, precision: str, out: Path | None, overwrite: bool) -> None:
    """Write a bundle for a phone, and check it with its own self-test.

    RUN defaults to the newest finished run under runs/, or else the shipped model.
    Decision support for research, not a medical device.
    """
    from mobile_export.export import default_run, export
    from toolkit.progress import say
    from toolkit.runs.folder import PRETRAINED

    chosen = run or default_run()
    say("Exporting the shipped model" if chosen == PRETRAINED else f"Exporting the run {chosen}")
    bundle = export(chosen, target, out, precision=precision, overwrite=overwrite)
    if bundle.manifest.synthetic:
        say("This model learnt from synthetic pictures. Its answers say nothing about real skin.")
    click.echo(
        f"Wrote {bundle.path} ({bundle.path.stat().st_size / 1e6:.1f} MB), "
        f"model {bundle.manifest.model}. It passed its self-test."
    )
