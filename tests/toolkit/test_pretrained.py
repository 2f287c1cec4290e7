"""The shipped model, and what it must do on real pictures that it was not fitted on."""

import pandas as pd
import pytest
from PIL import Image, ImageFilter, ImageOps

from toolkit.calibration.wording import describe_guarantees
from toolkit.runs.run import load_run
from toolkit.workflows.predict import predict


@pytest.fixture(scope="module")
def shipped():
    return load_run("pretrained")


def test_it_is_small_and_holds_no_picture_or_path(shipped):
    files = [path for path in shipped.folder.path.rglob("*") if path.is_file()]
    assert shipped.folder.weights.stat().st_size <= 20_000_000
    assert {path.suffix for path in files} == {".json", ".toml", ".csv", ".txt", ".safetensors"}
    assert shipped.provenance.source is None
    assert shipped.provenance.licences == ("CC BY-NC 4.0", "CC BY-NC")
    for source in ("HAM10000", "MILK10k", "ISIC 2020", "BCN20000", "Imperial", "MSK"):
        assert any(source in credit for credit in shipped.provenance.credits)


def test_every_serious_class_has_a_bound_of_its_own_that_is_not_called_exact(shipped):
    bases = {guarantee.label: guarantee.basis for guarantee in shipped.calibration.guarantees}
    assert bases == {
        "akiec": "own",
        "bcc": "own",
        "mel": "own",
        "scc": "own",
        "malignant": "pooled",
    }
    assert any("approximate" in line for line in describe_guarantees(shipped))


@pytest.mark.realdata
def test_it_accepts_nothing_that_is_not_skin(shipped, real_data):
    decisions = [result.decision for result in predict([real_data / "not-skin"], shipped)]
    assert len(decisions) == 126
    assert "accept" not in decisions


@pytest.mark.realdata
def test_it_clears_no_cancer_photographed_without_a_dermatoscope(shipped, real_data):
    table = pd.read_csv(real_data / "phone-photos" / "metadata.csv")
    cancers = table[table["diagnostic"].isin(["BCC", "MEL", "SCC"])]["img_id"]
    results = list(predict([real_data / "phone-photos" / "images" / x for x in cancers], shipped))
    assert [result.cleared for result in results] == [False] * 12


@pytest.mark.realdata
def test_other_clinics_dermoscopy_is_usable_and_its_melanomas_are_seldom_cleared(
    shipped, real_data
):
    folder = real_data / "other-dermoscopy"
    table = pd.read_csv(folder / "metadata.csv")
    results = list(predict([folder / f"{image}.jpg" for image in table["isic_id"]], shipped))
    table["cleared"] = [result.cleared for result in results]

    assert sum(result.decision == "retake" for result in results) <= 0.05 * len(results)
    assert table[table["diagnosis_1"] == "Malignant"]["cleared"].mean() <= 0.1


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("reason", "fault"),
    [
        ("blur", lambda x: x.filter(ImageFilter.GaussianBlur(min(x.size) / 60))),
        ("wrong_colour", ImageOps.grayscale),
        ("under_exposure", lambda x: x.point(lambda level: level // 6)),
    ],
)
def test_a_bad_photo_from_another_clinic_gets_the_right_advice(shipped, real_data, reason, fault):
    files = sorted((real_data / "other-dermoscopy").glob("*.jpg"))[::15]
    results = shipped.predict_many(fault(Image.open(file)) for file in files)
    assert not any(result.cleared for result in results)
    assert sum(result.reasons == (reason,) for result in results) >= 0.8 * len(files)
