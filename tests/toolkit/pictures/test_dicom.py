import io

import numpy as np
import pytest
from PIL import Image, ImageFile
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from toolkit.data.synthetic import draw_lesion
from toolkit.pictures.decode import UnreadablePictureError, decode
from toolkit.pictures.dicom import patient_id

LESION = draw_lesion("mel", 0, 120, 90)[0]
GREY = LESION[..., 0].copy()


def dataset_of(values, colours, bits=8, **tags):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID, dataset.SOPInstanceUID = uid.VLPhotographicImageStorage, "1.2.3"
    dataset.set_pixel_data(values, colours, bits)
    dataset.update(tags)
    return dataset


def encapsulated(content, colours, syntax=uid.JPEGBaseline8Bit):
    dataset = dataset_of(LESION, "RGB", PhotometricInterpretation=colours)
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PixelData = encapsulate([content], fragments_per_frame=3)
    return dataset


def saved(dataset):
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def encoded(kind="JPEG", **options):
    file = io.BytesIO()
    Image.fromarray(LESION).save(file, kind, **options)
    return file.getvalue()


def test_rgb_is_read_however_it_is_stored():
    planes = LESION.transpose(2, 0, 1).tobytes()
    run_lengths = dataset_of(LESION, "RGB")
    run_lengths.compress(uid.RLELossless)
    for dataset in (
        dataset_of(LESION, "RGB"),
        dataset_of(LESION, "RGB", PlanarConfiguration=1, PixelData=planes),
        dataset_of(LESION * np.uint16(16), "RGB", bits=12),
        dataset_of(LESION, "RGB", preamble=b"II*\0".ljust(128, b"\0")),
        run_lengths,
        encapsulated(encoded("JPEG2000", no_jp2=True), "RGB", uid.JPEG2000Lossless),
    ):
        assert np.array_equal(decode(saved(dataset)), LESION)


def test_ybr_becomes_rgb():
    stored = np.asarray(Image.fromarray(LESION).convert("YCbCr"))
    assert np.abs(decode(saved(dataset_of(stored, "YBR_FULL"))).astype(int) - LESION).max() <= 3


@pytest.mark.parametrize("colours", ["YBR_FULL_422", "RGB"])
def test_an_encapsulated_jpeg_has_the_jpegs_own_pixels(colours):
    content = encoded()
    assert np.array_equal(decode(saved(encapsulated(content, colours))), decode(content))


def test_the_dicom_header_decides_the_colours_of_a_jpeg_that_names_none():
    content = encoded(keep_rgb=True)
    unnamed = content.replace(b"Adobe", b"other")
    for channel, number in zip(b"RGB", b"\1\2\3", strict=True):
        unnamed = unnamed.replace(bytes([channel, 0x11, 0]), bytes([number, 0x11, 0]), 1)
    unnamed = unnamed.replace(b"\3R\0G\0B\0", b"\3\1\0\2\0\3\0")
    assert not np.array_equal(decode(unnamed), decode(content))
    assert np.array_equal(decode(saved(encapsulated(unnamed, "RGB"))), decode(content))


@pytest.mark.parametrize(("colours", "shown"), [("MONOCHROME2", GREY), ("MONOCHROME1", 255 - GREY)])
def test_grey_is_shown_the_right_way_round(colours, shown):
    assert np.array_equal(decode(saved(dataset_of(GREY, colours))), np.dstack([shown] * 3))


def test_a_palette_gives_its_colours():
    palette = np.random.default_rng(0).integers(256, size=(256, 3), dtype=np.uint16)
    dataset = dataset_of(GREY, "PALETTE COLOR")
    for name, levels in zip(("Red", "Green", "Blue"), palette.T, strict=True):
        dataset.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
        dataset.add_new(f"{name}PaletteColorLookupTableData", "OW", (levels * 257).tobytes())
    assert np.array_equal(decode(saved(dataset)), palette[GREY])


@pytest.mark.parametrize(
    ("dataset", "cause"),
    [
        (dataset_of(np.stack([LESION] * 2), "RGB"), "holds 2 frames"),
        (dataset_of(GREY.astype(np.int16), "MONOCHROME2", bits=16), "signed values"),
        (dataset_of(LESION, "RGB", Rows=60_000, Columns=60_000), "past the limit"),
        (dataset_of(LESION, "RGB", ICCProfile=b"nonsense" * 30), "damaged colour profile"),
        (encapsulated(bytes(100), "RGB", uid.JPEGLSLossless), "compressed as JPEG-LS"),
        (encapsulated(encoded()[:-400], "YBR_FULL_422"), "cut short"),
    ],
)
def test_other_files_are_refused_with_the_cause(dataset, cause):
    with pytest.raises(UnreadablePictureError, match=cause):
        decode(saved(dataset))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "dataset", [dataset_of(LESION, "RGB"), encapsulated(encoded(), "YBR_FULL_422")]
)
def test_a_file_cut_anywhere_is_refused(dataset, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    whole = saved(dataset)
    for length in [*range(132, 600, 7), len(whole) // 2, len(whole) - 20]:
        with pytest.raises(UnreadablePictureError, match="cut short"):
            decode(whole[:length])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (saved(dataset_of(LESION, "RGB", PatientID="IP_17")), "IP_17"),
        (saved(dataset_of(LESION, "RGB", PatientID=" ")), None),
        (saved(dataset_of(LESION, "RGB")), None),
        (bytes(128) + b"DICM\2\0\0\0??", None),
        (encoded(), None),
    ],
    ids=["named", "blank", "unnamed", "malformed", "JPEG"],
)
def test_only_a_dicom_file_that_names_its_patient_has_a_patient_id(content, expected, tmp_path):
    (tmp_path / "IM0001").write_bytes(content)
    assert patient_id(tmp_path / "IM0001") == expected
    assert patient_id(tmp_path / "missing") is None
