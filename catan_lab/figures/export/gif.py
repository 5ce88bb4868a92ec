"""Pictures in a row as a GIF."""

import io
from collections.abc import Iterable, Sequence

from PIL import Image

from catan_lab.figures.export.raster import image_of

_COLOURS = 255  # a GIF has 256, and one marks the pixels that do not change


def gif_of(backdrop: str, overlays: Iterable[str], milliseconds: Sequence[int]) -> bytes:
    """A film that repeats. Each frame is the SVG `backdrop` under one of the transparent SVG `overlays`."""
    behind = image_of(backdrop)
    frames = [Image.alpha_composite(behind, image_of(overlay)).convert("RGB") for overlay in overlays]
    # One palette and no dithering keep the backdrop's pixels the same, so that a frame stores only what moved.
    palette = frames[-1].quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    film = io.BytesIO()
    first.save(film, "GIF", save_all=True, append_images=others, duration=list(milliseconds), loop=0, optimize=True)
    return film.getvalue()
