import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageFile, ImageOps, PngImagePlugin

from toolkit.pictures.decode import UnreadablePictureError, decode

PICTURE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
QUARTERS = np.kron(
    np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 220]]], np.uint8),
    np.ones((32, 48, 1), np.uint8),
)
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "HEIF", "AVIF"]
# Columns are the primaries in XYZ under D50, as the published profiles give them.
SRGB = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])
P3 = np.array([[0.5151, 0.2920, 0.1571], [0.2412, 0.6922, 0.0666], [-0.0011, 0.0419, 0.7841]])


def encode(picture, kind, **options):
    file = io.BytesIO()
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    if kind == "HEIF":
        pillow_heif.encode(image.mode, image.size, image.tobytes(), file, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def read(content):
    return decode(content).astype(int)


def png(width, height, depth, rows):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


def profile(primaries):
    """Return sRGB's profile, with other primaries."""
    content = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, primary in zip((b"rXYZ", b"gXYZ", b"bXYZ"), primaries.T, strict=True):
        (offset,) = struct.unpack_from(">I", content, content.index(tag) + 4)
        struct.pack_into(">3i", content, offset + 8, *(round(v * 65536) for v in primary))
    return bytes(content)


def p3_to_srgb(pixels):
    value = pixels / 255
    light = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    light = (light @ np.linalg.solve(SRGB, P3).T).clip(0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def centres(pixels):
    height, width = pixels.shape[:2]
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_format_is_known_by_content(kind, tmp_path):
    path = tmp_path / "родинка 痣.gif"
    path.write_bytes(
        encode(QUARTERS, kind, quality=95) if kind != "TIFF" else encode(QUARTERS, kind)
    )
    assert np.abs(centres(decode(path)) - centres(QUARTERS)).max() <= 3


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize(
    "options", [{}, {"subsampling": 0}, {"subsampling": 1}, {"progressive": 1}]
)
def test_a_jpeg_has_the_pixels_that_pillow_gives(mode, options):
    content = encode(Image.fromarray(PICTURE[:45, :61]).convert(mode), "JPEG", **options)
    assert np.array_equal(read(content), Image.open(io.BytesIO(content)).convert("RGB"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_applied_once(kind, orientation):
    stored = Image.fromarray(QUARTERS)
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    expected = np.asarray(ImageOps.exif_transpose(stored))
    decoded = read(encode(QUARTERS, kind, exif=stored.getexif().tobytes()))
    assert decoded.shape == expected.shape
    assert np.abs(centres(decoded) - centres(expected)).max() <= 8


def xmp(orientation):
    return f'<rdf:Description tiff:Orientation="{orientation}"/>'


def raw_profile(orientation):
    """EXIF as ImageMagick puts it in a text chunk."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return f"\nexif\n{len(exif.tobytes()):8}\n{exif.tobytes().hex()}\n"


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("XML:com.adobe.xmp", xmp(6)),
        ("XML:com.adobe.xmp", "<tiff:Orientation>6</tiff:Orientation>"),
        ("Raw profile type exif", raw_profile(6)),
    ],
    ids=["attribute", "element", "raw profile"],
)
@pytest.mark.parametrize("add", ["add_text", "add_itxt"])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_png_is_turned_as_its_text_asks(key, text, add, compressed):
    chunks = PngImagePlugin.PngInfo()
    getattr(chunks, add)(key, text, zip=compressed)
    content = encode(PICTURE, "PNG", pnginfo=chunks)
    assert np.array_equal(read(content), np.rot90(PICTURE, -1))
    assert np.array_equal(decode(Image.open(io.BytesIO(content))), np.rot90(PICTURE, -1))


def test_a_pngs_exif_overrules_its_xmp():
    chunks, exif = PngImagePlugin.PngInfo(), Image.Exif()
    chunks.add_itxt("XML:com.adobe.xmp", xmp(6))
    exif[ExifTags.Base.Orientation] = 1
    assert np.array_equal(read(encode(PICTURE, "PNG", pnginfo=chunks, exif=exif)), PICTURE)


def test_a_jpegs_xmp_turns_nothing():
    assert read(encode(PICTURE, "JPEG", xmp=xmp(6).encode())).shape == PICTURE.shape


def test_a_wide_gamut_avif_without_a_profile_is_refused():
    content = encode(PICTURE, "AVIF").replace(b"colrnclx\0\x01", b"colrnclx\0\x09")
    with pytest.raises(UnreadablePictureError, match="wide-gamut"):
        read(content)


def test_damaged_exif_leaves_the_picture_as_stored():
    assert np.array_equal(read(encode(PICTURE, "PNG", exif=b"Exif\0\0nonsense")), PICTURE)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_display_p3_is_converted_to_srgb(kind):
    skin = PICTURE // 3 + np.array([150, 100, 80], np.uint8)
    stored = read(encode(skin, kind))
    converted = read(encode(skin, kind, icc_profile=profile(P3)))
    assert np.abs(converted - stored).max() > 5
    assert np.abs(converted - p3_to_srgb(stored)).max() <= 1


@pytest.mark.parametrize("mode", ["RGBA", "P", "L", "LA"])
def test_a_profile_applies_in_any_mode(mode):
    image = Image.fromarray(PICTURE // 3 + np.array([150, 100, 80], np.uint8)).convert(mode)
    converted = read(encode(image, "PNG", icc_profile=profile(P3)))
    assert np.abs(converted - p3_to_srgb(np.asarray(image.convert("RGB")))).max() <= 1


def test_an_srgb_profile_changes_nothing():
    content = encode(PICTURE, "PNG", icc_profile=profile(SRGB))
    assert np.array_equal(read(content), PICTURE)


def test_a_damaged_profile_is_refused():
    with pytest.raises(UnreadablePictureError, match="damaged colour profile"):
        read(encode(PICTURE, "JPEG", icc_profile=b"nonsense" * 30))


@pytest.mark.parametrize(
    ("kind", "options"), [("PNG", {}), ("TIFF", {}), ("WEBP", {"lossless": 1})]
)
def test_every_alpha_is_laid_over_black(kind, options):
    value, alpha = np.meshgrid(np.arange(256), np.arange(256))
    stored = np.dstack([value, value, value, alpha]).astype(np.uint8)
    assert np.array_equal(
        read(encode(stored, kind, **options))[..., 1], (value * alpha + 127) // 255
    )


def test_a_palette_gives_its_colours_and_its_transparency():
    image = Image.fromarray(np.array([[0, 1, 2]], np.uint8))
    image.putpalette([10, 20, 30, 255, 255, 255, 90, 90, 90])
    assert read(encode(image, "PNG", transparency=2)).tolist() == [
        [[10, 20, 30], [255, 255, 255], [0, 0, 0]]
    ]


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF"])
def test_a_one_bit_mask_is_black_and_white(kind):
    assert read(encode(np.array([[True, False]]), kind)).tolist() == [[[255] * 3, [0] * 3]]


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_not_clipped(kind):
    grey = PICTURE[..., 0]
    assert np.array_equal(read(encode(grey * np.uint16(257), kind)), np.dstack([grey] * 3))


def test_sixteen_bit_colour_is_scaled():
    assert np.array_equal(read(png(64, 48, 16, (PICTURE * np.uint16(257)).astype(">u2"))), PICTURE)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
@pytest.mark.filterwarnings("ignore:Truncated File Read", "ignore:image file is truncated")
@pytest.mark.parametrize("lenient_host", [False, True])
def test_a_truncated_file_is_an_error_that_names_it(
    kind, kept, lenient_host, tmp_path, monkeypatch
):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient_host)
    content = encode(PICTURE, kind)
    assert read(content).shape == PICTURE.shape
    (tmp_path / "photo").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(UnreadablePictureError, match=r"photo is (empty|cut short|not a whole)"):
        decode(tmp_path / "photo")


def test_a_jpeg_with_a_second_picture_gives_the_first():
    content = encode(PICTURE, "MPO", save_all=True, append_images=[Image.fromarray(QUARTERS)])
    assert np.array_equal(read(content), read(encode(PICTURE, "JPEG")))


@pytest.mark.parametrize("hosts_limit", [None, 1000])
@pytest.mark.parametrize("side", [15_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side, hosts_limit, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", hosts_limit)
    with pytest.raises(UnreadablePictureError, match="past the limit of 201,326,592 pixels"):
        read(png(side, side, 8, []))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (encode(PICTURE, "GIF"), "not a whole JPEG"),
        (encode(np.ones((4, 4), np.float32), "TIFF"), "32-bit"),
        (encode(PICTURE, "TIFF", tiffinfo={ExifTags.Base.NewSubfileType: 1}), "raw file"),
    ],
    ids=["gif", "float", "raw"],
)
def test_other_pictures_are_refused_with_the_cause(content, cause):
    with pytest.raises(UnreadablePictureError, match=cause):
        read(content)


def test_a_missing_file_is_an_error_for_that_file(tmp_path):
    with pytest.raises(UnreadablePictureError, match=r"gone\.jpg can't be read: No such file"):
        decode(tmp_path / "gone.jpg")


def test_every_form_of_a_picture_gives_the_same_pixels(tmp_path):
    path = tmp_path / "photo.png"
    path.write_bytes(encode(PICTURE, "PNG"))
    with path.open("rb") as file, Image.open(path) as image:
        for picture in (path, str(path), path.read_bytes(), file, image, PICTURE):
            assert np.array_equal(decode(picture), PICTURE)


def test_a_pipe_is_read():
    class Pipe(io.BytesIO):
        seek = None

        def seekable(self):
            return False

    assert np.array_equal(decode(Pipe(encode(PICTURE, "PNG"))), PICTURE)


@pytest.mark.parametrize(
    ("kind", "mode"), [("JPEG", "RGB"), ("PNG", "RGBA"), ("WEBP", "RGBA"), ("TIFF", "RGBA")]
)
def test_a_pil_image_gives_its_files_pixels_and_stays_as_it_was(kind, mode):
    stored = Image.fromarray(np.dstack([PICTURE, PICTURE[::-1, :, 0]])).convert(mode)
    stored.getexif()[ExifTags.Base.Orientation] = 6
    content = encode(stored, kind, exif=stored.getexif().tobytes(), icc_profile=profile(P3))
    image, untouched = Image.open(io.BytesIO(content)), Image.open(io.BytesIO(content))
    assert np.array_equal(decode(image), read(content))
    assert np.array_equal(decode(ImageOps.exif_transpose(image)), read(content))
    untouched.load()
    assert image == untouched


def test_a_pil_image_that_was_closed_unread_is_refused():
    with Image.open(io.BytesIO(encode(PICTURE, "PNG"))) as image:
        pass
    with pytest.raises(UnreadablePictureError, match="closed before"):
        decode(image)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (PICTURE / 255, r"float64 array of shape \[48, 64, 3\]"),
        (PICTURE.transpose(2, 0, 1), r"shape \[3, 48, 64\]"),
        (PICTURE[..., 0], r"shape \[48, 64\]"),
        (PICTURE[None], r"shape \[1, 48, 64, 3\]"),
        (PICTURE[:0], "no pixels"),
        (Image.new("RGB", (0, 4)), "no pixels"),
        (np.broadcast_to(np.uint8(0), (15_000, 15_000, 3)), "past the limit"),
        (b"", "is empty"),
        (None, "of type NoneType"),
        (io.StringIO("text"), "a binary file"),
    ],
)
def test_what_is_not_a_picture_is_refused_with_the_cause(picture, cause):
    with pytest.raises(UnreadablePictureError, match=f"^The picture .*{cause}"):
        decode(picture)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "WEBP"])
def test_the_hosts_pixel_limit_does_not_apply(kind, monkeypatch):
    content = encode(PICTURE, kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read(content).shape == PICTURE.shape


def test_importing_and_decoding_change_nothing_in_the_host(tmp_path):
    for kind in FORMATS:
        (tmp_path / kind).write_bytes(encode(PICTURE, kind))
    program = """
import pathlib, sys, warnings, numpy, pillow_heif
from PIL import Image, ImageFile
Image.init()
def state():
    options = {name: value for name, value in vars(pillow_heif.options).items() if name.isupper()}
    pillow = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, Image.OPEN, Image.SAVE
    return repr((pillow, options, warnings.filters))
before = state()
from toolkit.pictures.decode import decode
for path in pathlib.Path(sys.argv[1]).iterdir():
    decode(path)
assert state() == before
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


@pytest.mark.realdata
def test_real_jpegs_have_the_pixels_that_pillow_gives(real_data):
    paths = sorted((real_data / "ham10000").rglob("*.jpg"))[::200]
    assert paths
    for path in paths:
        assert np.array_equal(decode(path), Image.open(path))
