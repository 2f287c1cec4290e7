"""Keeping users' text as text in a CSV file."""

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: str) -> str:
    """Return `cell` in a form that no spreadsheet runs as a formula."""
    return f"'{cell}" if cell.startswith(_STARTS_A_FORMULA) else cell
