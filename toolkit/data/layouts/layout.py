"""What sets one layout of a label table apart from the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolkit.data.dataset import Columns, Sample
from toolkit.data.listing.table import Row, Table


@dataclass(frozen=True)
class Terms:
    """The licence of a public data set, and whom to credit."""

    licence: str
    credit: str


@dataclass(frozen=True)
class Layout:
    """A kind of label table. What it doesn't name is found by its header, as in any table."""

    name: str
    headers: tuple[str, ...]
    """Those that give it away."""
    columns: Columns
    label: Callable[[Row], str] | None = None
    """Returns a row's label or raises `RowError`, where the label is not simply the cell."""
    terms: Callable[[Sequence[Row]], Terms | None] | None = None
    """Returns the terms if the rows are the public set's, and not just in its columns."""
    refine: Callable[[Sample, Row], Sample] = lambda sample, _: sample
    confirms: Callable[[Table], bool] = lambda _: True
    """A further test, where the headers are too ordinary to give the layout away."""
    duplicates: tuple[str, str] | None = None
    """The headers of a table beside it that pairs copies of one image."""
    lesions_only: bool = False
    """Whether its rows are lesions, whose images a table beside it lists."""
    close_up: str = ""
    """The header of a column of clinical photos, beside the column of dermoscopy."""
    clinical: bool = False
    """Whether the public set has only clinical photos."""

    def fits(self, table: Table) -> bool:
        return table.has(*self.headers) and self.confirms(table)
