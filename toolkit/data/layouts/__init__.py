"""Reading a data set in whichever layout it has."""

import pandas as pd

from toolkit.data.dataset import Dataset, DataSource, Sample, Trait
from toolkit.pictures.files import pictures_in


def read_dataset(source: DataSource) -> Dataset:
    """List the labelled images of `source`."""
    (root,) = source.paths
    files = {path.stem: path for path in pictures_in(root)}
    table = pd.read_csv(root / "HAM10000_metadata.csv", dtype=str, keep_default_na=False)
    samples = tuple(
        Sample(
            image=row["image_id"],
            path=files[row["image_id"]],
            label=row["dx"],
            lesion=row["lesion_id"],
            mask=files.get(f"{row['image_id']}_segmentation"),
            traits={
                Trait.SEX: row["sex"],
                Trait.AGE: row["age"],
                Trait.SITE: row["localization"],
                Trait.SOURCE: row["dataset"],
                Trait.CONFIRMATION: row["dx_type"],
            },
        )
        for row in table.to_dict("records")
    )
    return Dataset(
        "HAM10000",
        samples,
        licence="CC BY-NC 4.0",
        credit="HAM10000: Tschandl, Rosendahl and Kittler, Sci. Data 5:180161 (2018)",
    )
