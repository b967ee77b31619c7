"""An instructor's own image, inside an SVG of ours, where nothing in it can run or be fetched."""

import io
import re
from base64 import b64decode, b64encode
from functools import lru_cache
from xml.etree import ElementTree

from PIL import Image, ImageOps

from perceptutor.errors import BadInput

LONGEST_SIDE = 1400  # pixels; enough for the width of a page


@lru_cache(maxsize=64)
def embedded(name: str, stored: str) -> tuple[str, float, float]:
    """The image as a data address, with its width and height in pixels."""
    try:
        if name.lower().endswith(".svg"):
            return f"data:image/svg+xml;base64,{stored}", *_size(b64decode(stored))
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(b64decode(stored))))
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        form, mode = ("jpeg", "RGB") if re.search(r"(?i)\.jpe?g$", name) else ("png", "RGBA")
        image.convert(mode).save(small := io.BytesIO(), form)
    except (OSError, ValueError, ElementTree.ParseError, Image.DecompressionBombError):
        raise BadInput(f"{name} cannot be read. Save it as a PNG, a JPEG or an SVG.") from None
    return f"data:image/{form};base64,{b64encode(small.getvalue()).decode()}", *image.size


def _size(svg: bytes) -> tuple[float, float]:
    root = ElementTree.fromstring(svg)
    sides = root.get("viewBox") or f"{root.get('width')} {root.get('height')}"
    width, height = map(float, re.findall(r"[\d.]+", sides)[-2:])
    if not width * height:
        raise ValueError
    return 2 * width, 2 * height  # a drawing has no pixels to spare, so it is shown larger
