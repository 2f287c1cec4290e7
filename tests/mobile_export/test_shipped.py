"""The shipped model exports to every target, and agrees with the desktop on real images."""

import pytest

from conformance.check import check
from mobile_export.export import export
from mobile_export.targets import TARGETS
from toolkit.runs.run import load_run


@pytest.fixture(scope="module", params=TARGETS)
def bundle(request, tmp_path_factory):
    return export("pretrained", request.param, tmp_path_factory.mktemp("shipped") / "x.dermscreen")


def test_the_shipped_model_exports(bundle):
    assert bundle.manifest.model == load_run("pretrained").signature.model
    assert not bundle.manifest.synthetic


@pytest.mark.realdata
def test_it_gives_the_desktops_answers_on_real_images(bundle, real_data):
    report = check(bundle, "pretrained", images=[real_data / "other-dermoscopy"], count=30)
    assert report.images == 30
    assert report.passed, [runtime.failure for runtime in report.runtimes]
