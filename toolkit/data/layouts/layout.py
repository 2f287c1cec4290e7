"""What sets one layout of a label table apart from the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolkit.data.dataset import Sample
from toolkit.data.listing.table import Row, Table


@dataclass(frozen=True)
class Terms:
    """The licence of a public data set, and whom to credit."""

    licence: str
    credit: str


@dataclass(frozen=True)
class Layout:
    """A kind of label table. Ids, splits and traits are found by their headers in every kind."""

    name: str
    columns: tuple[str, ...]
    """The headers that give it away. The first names the image."""
    label: Callable[[Row], str]
    """Returns a row's label, or raises `RowError`."""
    terms: Callable[[Sequence[Row]], Terms | None] | None = None
    """Returns the terms if the rows are the public set's, and not just in its columns."""
    refine: Callable[[Sample, Row], Sample] = lambda sample, _: sample
    duplicates: tuple[str, str] | None = None
    """The headers of a table beside it that pairs copies of one image."""
    separator: str | None = None
    """Set where the headers alone are too ordinary to give the layout away."""

    def is_aided_by(self, table: Table) -> bool:
        """Whether `table` says more of this layout's images, and is no backup of its table."""
        if self.duplicates and table.has(*self.duplicates):
            return True
        return table.has(self.columns[0]) and not (self.columns[1:] and table.has(*self.columns))

    def fits(self, table: Table) -> bool:
        return table.has(*self.columns) and self.separator in (None, table.separator)
