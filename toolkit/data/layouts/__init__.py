"""The ways in which data sets lie on disk, one module each."""

from toolkit.data.layouts import (
    derm7pt,
    ham10000,
    isic_archive,
    isic_challenges,
    milk10k,
    pad_ufes_20,
    ph2,
)
from toolkit.data.layouts.layout import Layout
from toolkit.data.listing.table import Table

PUBLIC_LAYOUTS = (
    ham10000.LAYOUT,
    *isic_challenges.LAYOUTS,
    isic_archive.LAYOUT,
    pad_ufes_20.LAYOUT,
    ph2.TEXT,
    ph2.WORKBOOK,
    derm7pt.LAYOUT,
    milk10k.LAYOUT,
)


def public_layout(table: Table) -> Layout | None:
    return next((layout for layout in PUBLIC_LAYOUTS if layout.fits(table)), None)
