"""`conformance bench`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.cli.setup_options import setup_options
from conformance.runtimes import RUNTIMES

if TYPE_CHECKING:
    from conformance.bench.measure import Benchmark
    from conformance.runtimes.protocol import Setup


@click.command()
@click.argument("bundle", type=click.Path(path_type=Path))
@click.option("--runtime", type=click.Choice(RUNTIMES), help="Default: the bundle's own.")
@click.option("--model", metavar="RUN", help="The bundle's run, from which the peers are made.")
@click.option("--peers/--no-peers", default=True, help="Making the peers takes a minute or two.")
@click.option(
    "--photo",
    "photos",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Default: generated JPEGs of 600x450 and of 12 megapixels.",
)
@click.option("--rounds", type=click.IntRange(1), metavar="N", default=20, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@setup_options
def bench(
    bundle: Path,
    runtime: str | None,
    model: str | None,
    peers: bool,
    photos: tuple[Path, ...],
    rounds: int,
    as_json: bool,
    setup: "Setup",
) -> None:
    """Measure latency and memory, beside the peers."""
    from conformance.bench import measure

    found = measure.bench(
        bundle, runtime, model, photos=photos, setup=setup, rounds=rounds, with_peers=peers
    )
    click.echo(found.model_dump_json() if as_json else "\n".join(_lines(found)))


def _lines(found: "Benchmark") -> Iterator[str]:
    yield f"Model {found.model} in {found.precision}, {_megabytes(found.size_bytes)} MB"
    yield f"Ran {found.description}"
    yield f"Device: {found.device}, {'a phone' if found.phone else 'not a phone'}"
    memory = f", peak memory {_megabytes(found.peak_bytes)} MB" if found.peak_bytes else ""
    yield f"{found.threads} thread(s), {found.rounds} rounds. Load {found.load_ms:.0f} ms{memory}"

    yield "\n" + _row(
        "File to decision, ms", "decode", "resize", "graph", "total", "p95", "/decode"
    )
    for name, stages in found.photos.items():
        medians = (x.median_ms for x in (stages.decode, stages.resize, stages.graph, stages.total))
        photo = f"{name}, {_megabytes(stages.size_bytes)} MB"
        yield _row(photo, *medians, stages.total.p95_ms, f"{stages.total_to_decode:.2f}")

    if found.contenders:
        yield "\n" + _row("Canvas to answer, ms", "median", "p95", "load", "peak MB", "file MB")
    for x in found.contenders.values():
        sizes = _megabytes(x.peak_bytes), _megabytes(x.size_bytes)
        yield _row(x.description, x.latency.median_ms, x.latency.p95_ms, x.load_ms, *sizes)
    if found.ratios:
        yield "\n" + "; ".join(f"{k.replace('_', ' ')} {x:.2f}" for k, x in found.ratios.items())
    yield from found.notes


def _row(name: str, *cells: float | str) -> str:
    return f"{name:44}" + "".join(f"{x:>9}" if isinstance(x, str) else f"{x:9.1f}" for x in cells)


def _megabytes(count: int | None) -> str:
    return "-" if count is None else f"{count / 1e6:.1f}"
