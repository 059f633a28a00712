"""Any picture as a JPEG that every back end takes: upright, of a modest size, with no metadata."""

import io
import math

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from core.context.formats import damaged, too_complex

PIXELS = 6_000_000
"""By area, so that a long scrolling screenshot stays legible."""


def as_jpeg(name: str, data: bytes) -> tuple[bytes, bool]:
    """Also whether the picture is animated, in which case this is its first frame."""
    register_heif_opener(thumbnails=False)
    try:
        picture: Image.Image = Image.open(
            io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF", "HEIF")
        )
        # A phone's JPEG may hold a second picture too, such as a depth map.
        moves = picture.format in ("GIF", "PNG", "WEBP") and getattr(picture, "is_animated", False)
        scale = math.sqrt(PIXELS / (picture.width * picture.height))
        picture.thumbnail((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))
        picture = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_complex(name) from None
    except (OSError, ValueError, EOFError, SyntaxError):
        raise damaged(name) from None
    # On grey, both dark and light writing on a transparent ground can be read.
    flat, saved = Image.new("RGB", picture.size, "silver"), io.BytesIO()
    flat.paste(picture, mask=picture)
    flat.save(saved, "JPEG", quality=90, subsampling=0)
    return saved.getvalue(), moves
