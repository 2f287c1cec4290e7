"""The Android SDK against the desktop, from files as devices save them."""

import io
import random
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from conformance.runtimes import jvm
from conformance.runtimes.protocol import Job, RuntimeFailedError, Setup, Trace
from mobile_export.generated import draw_disc
from toolkit.data.synthetic import draw_lesion
from toolkit.pictures.decode import decode
from toolkit.pictures.resize import area_resize
from toolkit.screening.result import Unreadable

pytestmark = pytest.mark.android

FORMATS = ("JPEG", "PNG", "WEBP")


def saved(picture, kind, orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][0x0112] = orientation
    file = io.BytesIO()
    picture.save(file, kind, compress_level=1, method=0, **options)
    return file.getvalue()


def translucent(picture):
    return Image.merge("RGBA", (*picture.split(), Image.linear_gradient("L").resize(picture.size)))


def display_p3():
    """Return sRGB's profile with the primaries that phones' cameras use."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.51512, 0.2412, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.1571, 0.06657, 0.78407),
    }
    for tag, xyz in primaries.items():
        [offset] = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(x * 65536) for x in xyz))
    return bytes(profile)


def png_of_16_bits(picture):
    """Pillow can't write 16-bit colour."""
    values = np.asarray(picture).astype(int) * 256
    values += np.random.default_rng(0).integers(256, size=values.shape)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    header = struct.pack(">2I5B", *picture.size, 16, 2 if picture.mode == "RGB" else 0, 0, 0, 0)
    file = io.BytesIO()
    file.write(b"\x89PNG\r\n\x1a\n")
    for kind, content in ((b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")):
        PngImagePlugin.putchunk(file, kind, content)
    return file.getvalue()


def png_with_gamma(picture):
    """As ImageMagick and libpng's other users write it."""
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 45455))
    chunks.add(b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000))
    return saved(picture, "PNG", pnginfo=chunks)


def png_with_text(add, key, text, compressed=False, orientation=None):
    chunks = PngImagePlugin.PngInfo()
    getattr(chunks, add)(key, text, zip=compressed)
    return lambda picture: saved(picture, "PNG", orientation, pnginfo=chunks)


def ending_in(ending, **options):
    return lambda picture: saved(picture, "JPEG", **options)[:-2] + ending


def sized(size, kind, orientation=None):
    return lambda picture: saved(picture.resize(size), kind, orientation)


def in_a_disc(size, kind, orientation):
    """Off centre, so that each orientation gives another crop."""
    disc = Image.fromarray(draw_disc((401, 299), (31, 58), 207, seed=0))
    return lambda _: saved(disc.resize(size), kind, orientation)


XMP = ("XML:com.adobe.xmp", '<rdf:Description tiff:Orientation="6"/>')
EXIF = b"Exif\0\0MM\0*" + struct.pack(">IH2HI2HI", 8, 1, 0x0112, 3, 1, 8, 0, 0)
RAW_EXIF = ("Raw profile type exif", f"\nexif\n{len(EXIF):8}\n{EXIF.hex()}\n")
PADDED = bytes(600) + b"\xff\xd9"
IDENTICAL = {
    "XMP": png_with_text("add_itxt", *XMP),
    "XMP compressed": png_with_text("add_itxt", *XMP, compressed=True),
    "XMP under EXIF": png_with_text("add_itxt", *XMP, orientation=3),
    "EXIF as text": png_with_text("add_text", *RAW_EXIF),
    "EXIF as compressed text": png_with_text("add_text", *RAW_EXIF, compressed=True),
    "JPEG with XMP": lambda x: saved(x, "JPEG", xmp=XMP[1].encode()),
    "padded": ending_in(PADDED),
    "padded with fill": ending_in(b"\xff" * 600 + b"\xd9", restart_marker_rows=1),
    "padded progressive": ending_in(PADDED, progressive=True),
    "Samsung trailer": ending_in(b"\0\0\1\n\x0e\0\0\0Image_UTC_Data1700000000000SEFH....SEFT"),
    "one pixel": sized((1, 1), "JPEG"),
    **{f"{k} orientation {n}": sized((301, 199), k, n) for k in FORMATS for n in range(1, 9)},
    **{f"{k} portrait": sized((337, 601), k) for k in FORMATS},
    **{f"{k} 12 megapixels": sized((4000, 3000), k, 6) for k in FORMATS},
    **{f"{k} disc {n}": in_a_disc((401, 299), k, n) for k in FORMATS for n in range(1, 9)},
    "disc of 12 megapixels": in_a_disc((4000, 3000), "JPEG", 6),
    "too small": sized((21, 15), "PNG"),
    "progressive": lambda x: saved(x, "JPEG", progressive=True),
    "restarts": lambda x: saved(x, "JPEG", restart_marker_blocks=7, optimize=True, quality=100),
    "progressive restarts": lambda x: saved(x, "JPEG", progressive=True, restart_marker_rows=1),
    "progressive grey": lambda x: saved(x.convert("L"), "JPEG", progressive=True, quality=100),
    "full chroma": lambda x: saved(x, "JPEG", subsampling=0),
    "half chroma": lambda x: saved(x, "JPEG", subsampling=1),
    "grey JPEG": lambda x: saved(x.convert("L"), "JPEG"),
    "CMYK": lambda x: saved(x.convert("CMYK"), "JPEG"),
    "with a second picture": lambda x: saved(x, "MPO", save_all=True, append_images=[x.rotate(90)]),
    "palette": lambda x: saved(x.quantize(), "PNG"),
    "lossless WebP": lambda x: saved(x, "WEBP", lossless=True),
    "BMP": lambda x: saved(x, "BMP"),
    "皮膚 ünïcode": lambda x: saved(x, "JPEG"),
}
WITHIN_ONE_LEVEL = {
    **{f"{k} profile": lambda x, k=k: saved(x, k, icc_profile=display_p3()) for k in FORMATS},
    "PNG alpha": lambda x: saved(translucent(x), "PNG"),
    "WebP alpha": lambda x: saved(translucent(x), "WEBP"),
    "grey alpha": lambda x: saved(translucent(x).convert("LA"), "PNG"),
    "palette alpha": lambda x: saved(translucent(x).quantize(), "PNG"),
    "alpha and profile": lambda x: saved(translucent(x), "PNG", icc_profile=display_p3()),
    "16-bit colour": png_of_16_bits,
    "16-bit grey": lambda x: png_of_16_bits(x.convert("L")),
    "PNG gamma": png_with_gamma,
}
REFUSED = {
    "format TIFF": lambda x: saved(x, "TIFF"),
    "format AVIF": lambda x: saved(x, "AVIF"),
    "is empty": lambda _: b"",
    "JPEG file that is cut short": lambda x: saved(x, "JPEG", progressive=True)[:-300],
    "corrupt": lambda x: saved(x, "JPEG", 6)[:-900] + b"\xff\xd9",
    "BMP file that is cut short": lambda x: saved(x, "BMP")[:-300],
}
FILES = IDENTICAL | WITHIN_ONE_LEVEL | REFUSED


def write_files(picture, folder, names):
    """Return each file's path by name. None has an extension, as formats are known by content."""
    paths = {name: folder / f"{index} {name.split()[0]}" for index, name in enumerate(names)}
    for name, path in paths.items():
        path.write_bytes(FILES[name](picture))
    return {name: str(path) for name, path in paths.items()}


@pytest.fixture(scope="module")
def files(reference_app, tmp_path_factory):
    picture = Image.fromarray(draw_lesion("mel", 0, 300, 225)[0])
    folder = tmp_path_factory.mktemp("photos")
    return write_files(picture, folder, FILES) | {"missing": str(folder / "missing.jpg")}


@pytest.fixture(scope="module", params=[28, 36], ids="API {}".format)
def answers(request, tiny_bundle, files):
    session = jvm.run(Job(tiny_bundle, list(files.values())), api_level=request.param)
    assert f"API {request.param}" in session.description
    return dict(zip(files, session.answers, strict=True))


def assert_same(actual, expected, signature):
    assert isinstance(actual, Trace), actual
    assert actual.photo_sha256 == expected.photo_sha256
    assert actual.crop == expected.crop
    assert actual.canvas_sha256 == expected.canvas_sha256
    for got, wanted in zip(actual.outputs, expected.outputs, strict=True):
        np.testing.assert_allclose(got, wanted.ravel(), rtol=0, atol=1e-4)
    result = signature.result(expected.outputs, 0, actual.result.image, expected.crop)
    for key, wanted in result.model_dump().items():
        is_number = isinstance(wanted, dict | float)
        assert getattr(actual.result, key) == (
            pytest.approx(wanted, abs=1e-4) if is_number else wanted
        )


@pytest.mark.parametrize("name", IDENTICAL)
def test_the_sdk_gives_the_desktops_pixels_and_result(
    name, answers, files, on_desktop, tiny_bundle
):
    [expected] = on_desktop([files[name]])

    assert_same(answers[name], expected, tiny_bundle.manifest.signature)


@pytest.mark.parametrize("name", WITHIN_ONE_LEVEL)
def test_profiles_alpha_and_16_bits_are_within_one_grey_level(name, answers, files):
    canvas = answers[name].canvas
    expected = area_resize(answers[name].crop.cut(decode(files[name])), *canvas.shape[:2])

    assert np.abs(canvas.astype(int) - expected).max() <= 1


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_android_cannot_decode_is_refused_with_the_cause(name, answers, files):
    assert answers[name].error.startswith(f"{files[name]} is ")
    assert name in answers[name].error


def test_a_missing_file_is_an_answer_and_not_a_failure(answers):
    assert isinstance(answers["missing"], Unreadable)


def damaged(whole, rng):
    """Return a JPEG after a faulty copy, somewhere past the start of its first scan."""
    start = rng.randrange(whole.index(b"\xff\xda") + 20, len(whole) - 2)
    end = min(start + rng.choice([1, 16, 512]), len(whole) - 2)
    lost, count = whole[start:end], end - start
    return (
        whole[:start]
        + rng.choice([b"", lost * 2, bytes(count), rng.randbytes(count)])
        + whole[end:]
    )


def test_the_sdk_refuses_every_damaged_jpeg_that_the_desktop_refuses(
    reference_app, tiny_bundle, on_desktop, tmp_path
):
    picture, rng = Image.fromarray(draw_lesion("mel", 0, 300, 225)[0]), random.Random(0)
    kinds = ("JPEG orientation 1", "restarts", "progressive", "progressive restarts", "CMYK")
    images = [str(tmp_path / f"{kind} {number}") for kind in kinds for number in range(60)]
    for image in map(Path, images):
        image.write_bytes(damaged(FILES[image.name.rpartition(" ")[0]](picture), rng))
    refused = [x.image for x in on_desktop(images) if isinstance(x, Unreadable)]

    answers = jvm.run(Job(tiny_bundle, refused)).answers

    assert len(refused) > 100
    assert [x.result.image for x in answers if isinstance(x, Trace)] == []


@pytest.mark.realdata
def test_real_images_give_the_desktops_pixels_and_results(
    reference_app, real_data, tiny_bundle, on_desktop, tmp_path
):
    originals = [
        *sorted(real_data.glob("ham10000/*/*.jpg"))[::250],
        *sorted(real_data.glob("other-dermoscopy/**/*.jpg"))[::15],
    ]
    with Image.open(originals[0]) as picture:
        variants = write_files(picture, tmp_path, IDENTICAL)
    images = [*map(str, originals), *variants.values()]

    session = jvm.run(Job(tiny_bundle, images))

    for actual, expected in zip(session.answers, on_desktop(images), strict=True):
        assert_same(actual, expected, tiny_bundle.manifest.signature)


def test_a_folder_that_is_no_checkout_is_told_how_to_get_one(tiny_bundle, tmp_path):
    with pytest.raises(RuntimeFailedError, match=r"Clone the repository.*--reference-app"):
        jvm.run(Job(tiny_bundle, [], Setup(reference_app=tmp_path)))


def test_a_checkout_without_tools_is_told_how_to_set_them_up(tiny_bundle, tmp_path):
    (tmp_path / "reference_app/sdk/src/conformance").mkdir(parents=True)

    with pytest.raises(RuntimeFailedError, match=f"make -C {tmp_path}/reference_app setup"):
        jvm.run(Job(tiny_bundle, [], Setup(reference_app=tmp_path)))
