"""The bytes of an image file to uint8 pixels, grey (height, width) or RGB (height, width, 3).

Pillow reads the header, so that a size is known before any memory is spent on it, and OpenCV decodes.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageOps

MAX_PIXELS = 150_000_000
_DEPTHS = (8, 10, 12, 16)  # what cameras put into a 16-bit file
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP", "GIF", "JPEG2000", "AVIF")
_AS_SHOWN = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH  # unlike IMREAD_UNCHANGED, this obeys EXIF rotation

# Both libraries would print what we report ourselves.
warnings.filterwarnings("ignore", module=r"PIL\.")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class BadImageError(ValueError):
    """The message is a few words to stand after the file's name."""


def decode(data: bytes, bit_depth: int | None = None) -> np.ndarray:
    """The picture as a viewer shows it: upright, and on white where it is transparent."""
    with _opened(data) as header:
        if header.has_transparency_data and not header.mode.startswith("I"):
            return _on_white(header)
        pixels = _to_8_bits(_imdecode(data, _AS_SHOWN), bit_depth)
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)


def check(data: bytes, bit_depth: int | None = None) -> None:
    """Raise whatever `decode` would, at less cost."""
    with _opened(data) as header:
        if header.format in ("JPEG", "MPO"):  # reads every coefficient, but makes one pixel in 64
            _imdecode(data, cv2.IMREAD_REDUCED_GRAYSCALE_8)
            return
        header.verify()  # libpng would print its own complaint about a broken file
    decode(data, bit_depth)


def stack_pair(rgb: np.ndarray, nir: np.ndarray) -> np.ndarray:
    """One (height, width, 4) sample from the two images of a pair."""
    if rgb.shape[:2] != nir.shape[:2]:
        raise BadImageError(f"{nir.shape[1]}×{nir.shape[0]} but its partner is {rgb.shape[1]}×{rgb.shape[0]}")
    colour = rgb if rgb.ndim == 3 else cv2.cvtColor(rgb, cv2.COLOR_GRAY2RGB)
    return np.dstack([colour, nir if nir.ndim == 2 else cv2.cvtColor(nir, cv2.COLOR_RGB2GRAY)])


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    if not data:
        raise BadImageError("empty")
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as header:
            if header.width * header.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield header
    except (BadImageError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise BadImageError(f"too large: over {MAX_PIXELS:,} pixels") from None
    except Image.UnidentifiedImageError:
        raise BadImageError("damaged or in an unsupported format") from None
    except Exception as error:  # every codec has errors of its own
        raise BadImageError("truncated or damaged") from error


def _imdecode(data: bytes, flags: int) -> np.ndarray:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise BadImageError("truncated or damaged")
    return pixels


def _on_white(image: Image.Image) -> np.ndarray:
    """Dropping alpha would turn a black drawing on a clear ground into a black square.

    Pillow does this, because OpenCV gives either alpha or EXIF rotation, but not both.
    """
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    return np.array(flat.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))


def _to_8_bits(pixels: np.ndarray, bit_depth: int | None) -> np.ndarray:
    """The top 8 of the bits in use. Unless told, that is the least usual depth that holds every value."""
    if pixels.dtype == np.uint8:
        return pixels
    low, high = pixels.min(), pixels.max()
    if not 0 <= low <= high < 2 ** (bit_depth or 16):
        raise BadImageError(f"values outside 0 to {2 ** (bit_depth or 16) - 1}")
    if pixels.dtype.kind == "f" and high <= 1 and bit_depth is None:
        return np.rint(pixels * 255).astype(np.uint8)
    depth = bit_depth or next(depth for depth in _DEPTHS if high < 2**depth)
    return (pixels.astype(np.uint16) >> (depth - 8)).astype(np.uint8)
