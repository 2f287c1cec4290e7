"""The SDK, on a JVM, with the bundles that Python writes and wrote."""

from dataclasses import replace
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from conformance.check import check
from conformance.stages import Stage
from mobile_export.bundle import open_bundle, write_bundle
from mobile_export.signing import as_pem

pytestmark = [pytest.mark.android, pytest.mark.usefixtures("reference_app")]


def test_the_sdk_accepts_pythons_signature_under_its_key_only(
    tiny_run, tiny_bundle, photos, tmp_path
):
    key, other = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    write_bundle(tmp_path / "signed", tiny_bundle.manifest, tiny_bundle.members, key)
    (tmp_path / "public.pem").write_text(as_pem(key.public_key()))
    bundle = open_bundle(tmp_path / "signed", public_key=tmp_path / "public.pem")

    def on_jvm(bundle):
        return check(bundle, tiny_run, images=photos, runtimes="jvm").runtimes[0]

    runtime = on_jvm(bundle)
    assert runtime.failure is None
    assert {Stage.CONCERN, Stage.RESULT, Stage.LESION} <= {x.stage for x in runtime.stages}
    assert "The SDK refuses" in on_jvm(replace(bundle, signer=other.public_key())).failure


def test_format_1_gives_the_desktops_concern_and_lesions(arm64_kernels, photos):
    stored = Path(__file__).parents[2] / "formats/v1"
    report = check(
        stored / "tiny.dermscreen", stored / "run", images=photos, runtimes=["jvm", "arm64"]
    )
    assert [runtime.failure for runtime in report.runtimes] == [None, None]
