import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolkit.labels import Risk
from toolkit.screening.lesions import decide_lesion
from toolkit.screening.result import Decision, Result


def photo(decision, risk, concern):
    return Result.model_construct(decision=Decision(decision), risk=risk, concern=concern)


CLEARED = photo("accept", Risk.BENIGN, 0.01)
CANCER = photo("accept", Risk.MALIGNANT, 0.9)
UNSURE = photo("refer", Risk.BENIGN, 0.1)
BLURRED = photo("retake", None, 0.5)


@pytest.mark.parametrize(
    ("photos", "expected"),
    [
        ([CLEARED, CLEARED], ("accept", True, 0.01, False)),
        ([BLURRED, BLURRED, BLURRED, CLEARED], ("accept", True, 0.01, False)),
        ([UNSURE, CLEARED], ("refer", False, 0.1, False)),
        ([CLEARED, CANCER], ("accept", False, 0.9, True)),
        ([UNSURE, CANCER], ("refer", False, 0.9, True)),
        ([BLURRED, BLURRED], ("retake", False, 0.5, False)),
        ([BLURRED, BLURRED, BLURRED], ("refer", False, 0.5, False)),
    ],
)
def test_a_lesions_answer(photos, expected):
    assert tuple(decide_lesion(photos).model_dump().values()) == expected


@given(
    st.lists(st.sampled_from([CLEARED, BLURRED])), st.sampled_from([CANCER, UNSURE]), st.randoms()
)
def test_no_number_of_tries_clears_what_one_usable_photo_did_not(tries, doubt, random):
    photos = [doubt, *tries]
    random.shuffle(photos)
    assert not decide_lesion(photos).cleared
