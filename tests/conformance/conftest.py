"""Images to compare, and ways to corrupt a bundle."""

import itertools
import shutil

import pytest

from conformance.check import check
from conformance.runtimes import executorch as real
from mobile_export.bundle import open_bundle, write_bundle


@pytest.fixture(scope="session")
def images(sample, tmp_path_factory):
    """A folder of 24 generated JPEG files, of all four labels."""
    folder = tmp_path_factory.mktemp("images")
    for file in sorted((sample / "images").iterdir())[:24]:
        shutil.copy(file, folder)
    return folder


@pytest.fixture
def corrupted(tiny_bundle, tmp_path):
    """Makes a well-sealed bundle as a faulty exporter would: with other constants or manifest."""
    numbers = itertools.count()

    def corrupt(old=None, new=None, **manifest):
        model = tiny_bundle.members["model.pte"]
        if old is not None:
            assert old.numpy().tobytes() in model
            model = model.replace(old.numpy().tobytes(), new.numpy().tobytes())
        path = tmp_path / f"corrupted-{next(numbers)}.dermscreen"
        members = {**tiny_bundle.members, "model.pte": model}
        write_bundle(path, tiny_bundle.manifest.model_copy(update=manifest), members)
        return open_bundle(path)

    return corrupt


@pytest.fixture
def examine(tiny_run, tiny_bundle, images):
    def examine(runtime=real.run, bundle=tiny_bundle, **options):
        options.setdefault("images", [images])
        report = check(bundle, tiny_run, runtimes={"tested": runtime}, **options)
        assert report.passed == report.runtimes[0].passed
        return report.runtimes[0]

    return examine
