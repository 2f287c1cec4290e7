"""The `conformance` command. Its parts parse and print, and import torch only once they run."""

import click

from conformance.cli.bench import bench
from conformance.cli.run import run
from conformance.cli.screen import screen
from toolkit.cli.shell import Program


@click.group(cls=Program)
@click.version_option(package_name="dermscreen")
def main() -> None:
    """Prove that a bundle gives the desktop's answers, screen with it, and time it.

    Decision support for research, not a medical device.
    """


main.add_command(run)
main.add_command(screen)
main.add_command(bench)
