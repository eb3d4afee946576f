import struct
import zlib
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from sparsevision.data.images import BadImageError, check, decode

RGB = np.random.default_rng(0).integers(0, 256, (40, 56, 3), np.uint8)
GREY = RGB[..., 0]


def saved(image, format, **options):
    buffer = BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(buffer, format, **options)
    check(buffer.getvalue())
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["PNG", "BMP", "TIFF", "PPM", "JPEG2000"])
@pytest.mark.parametrize(
    "pixels", [GREY, RGB, GREY[:1, :1], np.zeros_like(GREY)], ids=["grey", "rgb", "tiny", "flat"]
)
def test_lossless_formats_give_the_pixels_back(pixels, format):
    np.testing.assert_array_equal(decode(saved(pixels, format)), pixels, strict=True)


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "RGB"), ("JPEG", "CMYK"), ("WEBP", "RGB"), ("GIF", "P"), ("PNG", "P"), ("AVIF", "RGB")],
)
def test_colours_come_out_as_rgb(format, mode):
    orange = Image.new("RGB", (16, 16), (255, 102, 0))
    np.testing.assert_allclose(decode(saved(orange.convert(mode), format)), np.array(orange), atol=6)


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".pnm"])
@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "rgb"])
def test_deep_images_equal_their_8_bit_version(pixels, bits, suffix):
    shifted = pixels.astype(np.uint16) << (bits - 8)
    stretched = np.rint(pixels * ((2**bits - 1) / 255)).astype(np.uint16)
    for deep in (shifted, stretched):
        data = cv2.imencode(suffix, deep if deep.ndim == 2 else deep[..., ::-1])[1].tobytes()
        np.testing.assert_array_equal(decode(data), pixels, strict=True)


@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (7, 7)])
def test_a_jpeg_smaller_than_a_block_is_ordinary(shape):
    assert decode(saved(np.zeros(shape, np.uint8), "JPEG")).shape == shape


def test_a_stated_bit_depth_keeps_a_dark_image_dark():
    data = saved((GREY // 8).astype(np.uint16) << 4, "PNG")
    np.testing.assert_array_equal(decode(data, bit_depth=12), GREY // 8)
    with pytest.raises(BadImageError, match="outside 0 to 255"):
        decode(data, bit_depth=8)


def test_float_images_run_from_0_to_1():
    np.testing.assert_array_equal(decode(saved(GREY / np.float32(255), "TIFF")), GREY)
    with pytest.raises(BadImageError, match="outside"):
        saved(np.full((4, 4), np.nan, np.float32), "TIFF")


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "rgb"])
def test_transparent_parts_are_white_and_opaque_ones_unchanged(pixels, format):
    alpha, expected = np.full(GREY.shape, 255, np.uint8), pixels.copy()
    alpha[:9], expected[:9] = 0, 255
    np.testing.assert_array_equal(decode(saved(np.dstack([pixels, alpha]), format)), expected, strict=True)


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "RGB"), ("PNG", "RGB"), ("PNG", "RGBA"), ("TIFF", "RGB"), ("TIFF", "RGBA"), ("WEBP", "RGB")],
)
def test_exif_rotation_is_applied(format, mode):
    image, exif = Image.fromarray(RGB).convert(mode), Image.Exif()
    exif[0x0112] = 6
    np.testing.assert_array_equal(
        decode(saved(image, format, exif=exif)), np.rot90(decode(saved(image, format)), -1)
    )


@pytest.mark.parametrize("format", ["JPEG", "progressive", "PNG", "BMP", "TIFF", "PPM", "WEBP", "GIF"])
@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
def test_a_truncated_file_is_refused_quietly(format, kept, capfd):
    data = saved(RGB, "JPEG", progressive=True) if format == "progressive" else saved(RGB, format)
    with pytest.raises(BadImageError):
        check(data[: int(kept * len(data))])
    assert capfd.readouterr().err == ""


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_000, 14_000])
def test_a_tiny_file_that_declares_a_huge_size_is_never_decoded(side, monkeypatch):
    data = saved(GREY, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(BadImageError, match="too large"):
        check(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
