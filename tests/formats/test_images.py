import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from sidestep import SidestepError
from sidestep.formats.images import read_image

GREYS = np.array([[0, 205, 254], [254, 100, 0]], np.uint8)
DEEP = GREYS.astype(np.uint16) * 257


def encoded(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def png_that_claims(width, height):
    """Sound in every other way, so that Pillow opens it."""
    png = encoded(Image.fromarray(GREYS))
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "image").write_bytes(content)
        return read_image(tmp_path / "image")

    return read


FORMS = {
    "binary": b"P5 # by GIMP\n3 2\n# note\n255\n" + GREYS.tobytes() + b"\n",
    "trailing byte": b"P5 3 2 255\n" + GREYS.tobytes() + b"\0",
    "tga": encoded(Image.fromarray(GREYS), "TGA", compression="tga_rle"),
    "webp": encoded(Image.fromarray(GREYS), "WEBP", lossless=True),
    "deep binary": b"P5 3 2 65535\n" + DEEP.astype(">u2").tobytes(),
    "plain": b"P2\r\n3 2\r\n255\r\n0 205 254 # row 1\r\n254 100 0\r\n",
    "deep png": encoded(Image.fromarray(DEEP)),
    "two bits": encoded(Image.fromarray(GREYS).quantize(4)),
    **{mode: encoded(Image.fromarray(GREYS).convert(mode)) for mode in ("P", "LA", "RGB", "RGBA")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_greys(read, form):
    grey, translucent = read(FORMS[form])
    assert (grey.tolist(), translucent.any()) == (GREYS.tolist(), False)


def test_a_palette_may_hold_the_transparency(read):
    _, translucent = read(encoded(Image.fromarray(GREYS).convert("P"), transparency=205))
    assert translucent.tolist() == (GREYS == 205).tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"P5 9000 9000 255\n\0", "9000 x 9000 is past the limit"),
        (b"P5 900000 900000 255\n\0", "past the limit .* 8192 x 8192"),
        (png_that_claims(40_000, 40_000), "past the limit .* 8192 x 8192"),
        (b"P5 8000 8000 255\n\0", "damaged"),
        (png_that_claims(3, 3), "fewer pixels than the 3 x 3"),
        (b"P5 2 2 255\n" + GREYS.tobytes(), "more pixels than the 2 x 2"),
        (b"P2 2 2 255\n0 205 254 254 100 0", "more pixels than the 2 x 2"),
        (b"P5\r\n3 2\r\n255\r\n" + GREYS.tobytes(), "line endings"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_header_that_lies(read, content, message):
    with pytest.raises(SidestepError, match=message):
        read(content)
