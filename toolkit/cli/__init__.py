"""The `toolkit` command. Its parts parse and print, and import torch only once they run."""

import click

from toolkit.cli.calibrate import calibrate
from toolkit.cli.predict import predict
from toolkit.cli.shell import Program
from toolkit.cli.train import train


@click.group(cls=Program)
@click.version_option(package_name="dermscreen")
def main() -> None:
    """Train, calibrate and evaluate a dermoscopy screening model.

    Decision support for research, not a medical device.
    """


main.add_command(train)
main.add_command(calibrate)
main.add_command(predict)
