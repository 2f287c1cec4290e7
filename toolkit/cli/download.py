"""`toolkit download`"""

from pathlib import Path

import click


@click.command()
@click.argument("name", type=click.Choice(["ham10000"], case_sensitive=False))
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="Default: data/NAME.")
@click.option("--mirror", metavar="URL", help="A server with the files under Dataverse's ids.")
def download(name: str, out: Path | None, mirror: str | None) -> None:
    """Fetch a public data set (2.8 GB). Run it again to resume."""
    from toolkit.data import download as remote

    click.echo(remote.download(name, out, mirror))
