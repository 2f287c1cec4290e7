"""A clinic's own table, whose columns are known by their headers or named by the user."""

from toolkit.data.dataset import Columns
from toolkit.data.listing.columns import Role, candidates, column
from toolkit.data.listing.layout import Layout
from toolkit.data.listing.table import Table
from toolkit.errors import InputError

_NEEDED = (Role.IMAGE, Role.LABEL)


def fits(table: Table, named: Columns) -> bool:
    return all(candidates(role, table.headers, named) for role in _NEEDED)


def layout(table: Table, named: Columns) -> Layout:
    """Return the layout of a table that fits."""
    image, label = (column(role, table.headers, named, table.name) for role in _NEEDED)
    return Layout("table", (image, label), lambda row: row[label])


def unclear(table: Table, named: Columns) -> InputError:
    """Return the refusal of a table that doesn't fit, which says what to name."""
    lacking = [role for role in _NEEDED if not candidates(role, table.headers, named)]
    return InputError(
        f"{table.name} has no column that is plainly the {' or the '.join(lacking)}. "
        f"Its header reads: {', '.join(table.headers[:30])}. Add a header row if it has none, "
        f"and pass {' and '.join(f'--{role}-column' for role in lacking)}."
    )
