"""A map's image as grey levels. Its header must tell the truth about its size."""

import io
import math
import re
import struct
import warnings
import zlib

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, read_bytes
from sidestep.core.limits import MAX_CELLS

SUFFIXES = (
    ".pgm",
    ".pbm",
    ".ppm",
    ".pnm",
    ".png",
    ".bmp",
    ".jpg",
    ".jpeg",
    ".tif",
    ".tiff",
    ".gif",
    ".webp",
    ".tga",
)
FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF", "WEBP", "TGA")  # a TGA has no signature
PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
COMMENT = re.compile(rb"#[^\r\n]*")


def read_image(path: AnyPath) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Each pixel's grey level, and whether it is less than opaque."""
    content = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
        checks.map_size(image.size)  # only the header has been read so far
        if image.format == "PNG":
            _require_all_rows(content, image.size)
        elif content.startswith((b"P2", b"P5")):
            _require_no_more_pixels(content, image)
        return _grey_levels(image)
    except UnidentifiedImageError:
        cause = "is not a PGM, PNG, BMP, JPEG, TIFF, GIF, WebP or TGA image"
    except Image.DecompressionBombError:  # so large that Pillow will not say its size
        side = math.isqrt(MAX_CELLS)
        cause = f"is past the limit of as many pixels as {side} x {side}"
    except SidestepError as error:
        cause = str(error)
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, zlib.error) as error:
        cause = f"the image is damaged: {error}"
    raise file_error(path, cause)


def _grey_levels(image: Image.Image) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    if image.mode == "F":
        raise SidestepError("its pixels are floating-point numbers; save it with 8 bits")
    if image.mode.startswith("I"):  # 16 bits, which Pillow would clip instead of scaling
        deep = np.asarray(image)
        grey = np.rint(deep.clip(0, 65_535) / np.float32(257)).astype(np.uint8)
        return grey, deep == image.info.get("transparency", -1)
    if image.has_transparency_data:
        pixels = np.asarray(image.convert("LA"))
        return pixels[..., 0], pixels[..., 1] < 255
    grey = np.asarray(image.convert("L"))
    return grey, np.zeros(grey.shape, bool)


def _require_all_rows(png: bytes, size: tuple[int, int]) -> None:
    """Pillow fills the rows that a PNG lacks with black, which `negate` makes free."""
    (width, height), (depth, colour_type) = size, struct.unpack_from("BB", png, 24)
    missing = height * (1 + math.ceil(width * depth * PNG_CHANNELS.get(colour_type, 1) / 8))
    stream, place = zlib.decompressobj(), 8
    while missing > 0 and place < len(png):
        length, kind = struct.unpack_from(">I4s", png, place)
        if kind == b"IDAT":
            missing -= len(stream.decompress(png[place + 8 : place + 8 + length], missing))
        place += length + 12
    if missing > 0:
        raise ValueError(f"it holds fewer pixels than the {width} x {height} of its header")


def _require_no_more_pixels(pgm: bytes, image: ImageFile.ImageFile) -> None:
    """Pillow ignores a PGM's surplus, though a row or column of it puts every wall out of place."""
    start, pixels = image.tile[0][2], image.width * image.height
    if pgm.startswith(b"P2"):
        surplus, is_shifted = len(COMMENT.sub(b" ", pgm[start:]).split()) - pixels, False
    else:
        surplus = len(pgm[start + pixels * (1 if image.mode == "L" else 2) :].rstrip())
        is_shifted = surplus > 0 and pgm.startswith(b"\r\n", start - 1)
    if is_shifted or surplus >= max(2, min(image.size)):
        raise ValueError(
            f"it holds more pixels than the {image.width} x {image.height} of its header. "
            "Is that size wrong, or were its line endings converted?"
        )
