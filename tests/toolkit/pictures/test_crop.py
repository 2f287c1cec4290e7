import numpy as np
import pytest

from toolkit.errors import InputError
from toolkit.pictures.crop import Crop, as_crop, find_field
from toolkit.pictures.preprocessing import Preprocessing

SKIN, DARK_SKIN = (220, 170, 160), (70, 45, 35)


def disc(width, height, x, y, radius, colour=SKIN, black=0):
    rows, columns = np.ogrid[:height, :width]
    inside = (columns - x) ** 2 + (rows - y) ** 2 <= radius**2
    surround = np.random.default_rng(0).integers(black + 1, size=(height, width, 3))
    return np.where(inside[..., None], colour, surround).astype(np.uint8)


def box(lit):
    rows, columns = np.flatnonzero(lit.any(1)), np.flatnonzero(lit.any(0))
    return columns[0], rows[0], columns[-1] + 1, rows[-1] + 1


@pytest.mark.parametrize("seed", range(20))
def test_a_disc_anywhere_is_found_to_a_fiftieth_of_the_frame(seed):
    random = np.random.default_rng(seed)
    width, height = random.permutation([540, 960])
    place = random.uniform(0.35, 0.65, 2) * (width, height)
    colour = (SKIN, DARK_SKIN)[seed % 2]
    photo = disc(width, height, *place, random.uniform(150, 260), colour, black=15)

    found = find_field(photo)

    assert np.abs(np.subtract(found, box((photo == colour).all(2)))).max() <= 960 / 50


def test_black_bars_go_and_all_of_the_picture_stays():
    photo = np.zeros((1000, 600, 3), np.uint8)
    photo[271:722] = SKIN
    left, top, right, bottom = find_field(photo)
    assert (left, right) == (0, 600)
    assert 267 <= top <= 271
    assert 722 <= bottom <= 726


def test_a_black_lesion_at_the_rim_and_a_caption_outside_change_nothing():
    photo = disc(540, 960, 270, 480, 250)
    found = find_field(photo)
    photo[420:540, 30:270] = 0
    photo[900:915, 400:425] = 255
    assert find_field(photo) == found


@pytest.mark.parametrize(
    "photo",
    [
        np.full((450, 600, 3), SKIN, np.uint8),
        np.full((450, 600, 3), 12, np.uint8),
        np.zeros((450, 600, 3), np.uint8),
        np.full((1, 1, 3), 200, np.uint8),
        disc(600, 450, 300, 225, 320),
        np.pad(np.full((440, 590, 3), 200, np.uint8), ((5, 5), (5, 5), (0, 0))),
        np.where(disc(600, 450, 20, 225, 190), 0, SKIN).astype(np.uint8),
    ],
    ids=["full", "dim", "black", "a pixel", "dark corners", "thin border", "black lesion at edge"],
)
def test_a_full_frame_is_left_alone(photo):
    assert find_field(photo) == Crop.whole(photo)


def test_a_users_crop_replaces_the_search():
    photo = disc(64, 64, 32, 32, 12)
    canvas, crop = Preprocessing(8).apply(photo, as_crop([0, 0, 8, 8]))
    assert (crop, canvas.max()) == ((0, 0, 8, 8), 0)
    assert Preprocessing(8, field_crop=False).apply(photo)[1] == (0, 0, 64, 64)


@pytest.mark.parametrize(
    "crop", [(0, 0, 65, 8), (-1, 0, 8, 8), (8, 0, 8, 8), (0, 0, 8), (0, 0, 0.5, 0.5)]
)
def test_a_crop_that_is_no_part_of_the_photo_is_refused(crop):
    with pytest.raises(InputError, match="left, top, right and bottom"):
        Preprocessing(8).apply(disc(64, 64, 32, 32, 12), as_crop(crop))
