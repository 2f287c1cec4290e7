"""The steps that `toolkit.data.reading` takes from a path to its samples."""
