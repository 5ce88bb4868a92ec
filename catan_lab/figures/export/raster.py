"""SVG as pixels, with no browser and no system library."""

import io
import warnings
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from catan_lab.figures.style import FONT, escaped

# The kit brings its own font, since a server may have none. The machine's fonts serve for the letters that it lacks.
_FONT_FILES = [str(path) for path in sorted(Path(__file__).with_name("fonts").glob("*.ttf"))]
_IN_NO_FONT = "\U0010fffd"  # the last letter for private use
_MOST_LETTERS_NAMED = 12


def png_of(svg: str, scale: float = 1) -> bytes:
    """The picture, with `scale` pixels for each of its own."""
    return resvg_py.svg_to_bytes(svg, zoom=scale, font_files=_FONT_FILES, skip_system_fonts=svg.isascii())


def image_of(svg: str) -> Image.Image:
    """The picture, with its transparency."""
    return Image.open(io.BytesIO(png_of(svg))).convert("RGBA")


@cache
def _letter_picture(letter: str) -> bytes:
    text = f'<text x="8" y="24" font-size="20" font-family="{FONT}">{escaped(letter)}</text>'
    return png_of(f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="32">{text}</svg>')


def warn_of_missing_letters(svg: str) -> None:
    """Say which letters of the picture's texts come out as the empty box that stands for an unknown one."""
    texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
    letters = dict.fromkeys(letter for text in texts for part in text.itertext() for letter in part)
    empty_box = _letter_picture(_IN_NO_FONT)
    missing = [letter for letter in letters if not letter.isascii() and _letter_picture(letter) == empty_box]
    if missing:
        warnings.warn(
            f"no font on this machine has {' '.join(missing[:_MOST_LETTERS_NAMED])}, so the picture shows empty boxes "
            "there; install a font that does, such as one of the Noto fonts, or save as SVG or HTML",
            stacklevel=4,  # the user's own call
        )
