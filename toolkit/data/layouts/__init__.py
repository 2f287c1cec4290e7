"""The ways in which data sets lie on disk, one module each."""

from toolkit.data.layouts import ham10000, isic_archive, isic_challenges, pad_ufes_20, ph2
from toolkit.data.layouts.layout import Layout
from toolkit.data.listing.table import Table

_PUBLIC = (
    ham10000.LAYOUT,
    *isic_challenges.LAYOUTS,
    isic_archive.LAYOUT,
    pad_ufes_20.LAYOUT,
    ph2.LAYOUT,
)


def public_layout(table: Table) -> Layout | None:
    return next((layout for layout in _PUBLIC if layout.fits(table)), None)
