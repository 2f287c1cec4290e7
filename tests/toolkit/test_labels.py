import pytest

from toolkit.labels import Risk, describe, recognise


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (" MEL ", "mel"),
        ("Melanoma (MEL)", "mel"),
        ("Lentigo maligna", "mel"),
        ("basal_cell_carcinoma", "bcc"),
        ("Melanocytic  Naevi", "nv"),
        ("Benign keratosis-like lesions", "bkl"),
        ("Bowen\u2019s disease", "akiec"),
        ("Squamous cell carcinoma, NOS", "scc"),
    ],
)
def test_a_spelling_gives_its_usual_label(text, label):
    assert recognise(text).label == label


@pytest.mark.parametrize(
    "text",
    [
        *("nevus?", "nevus (melanoma)", "nevus/melanoma", "nevus (atypical)", "dysplastic nevus"),
        *("Spitz nevus", "not benign", "non-melanoma", "keratosis", "lentigo", "NA", "0", ""),
    ],
)
def test_a_doubtful_label_is_never_benign(text):
    assert describe(text, {}).risk is Risk.UNKNOWN


def test_a_given_risk_reaches_its_label_and_no_other():
    risks = {"blue_nevus": Risk.BENIGN, "1": Risk.BENIGN}
    assert describe("Blue Nevus", risks).risk is Risk.BENIGN
    assert describe("-1", risks).risk is Risk.UNKNOWN


def test_two_kinds_of_one_usual_class_keep_their_names():
    names = [describe(text, {}).name for text in ("mel", "Melanoma in situ")]
    assert names == ["Melanoma", "Melanoma in situ"]
