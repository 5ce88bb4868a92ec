"""Saving a figure as SVG, PNG or a web page, and a film as a GIF, with no browser and no system library."""

import io
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from catan_lab import _files
from catan_lab._checks import check_within_limit
from catan_lab.errors import CatanError, LimitError, ReadError, quote
from catan_lab.plotting import svg
from catan_lab.plotting.style import CONFIG, FONT, Spec, escaped

# The kit brings its own font, since a server may have none. The machine's fonts serve for the letters that it lacks.
_FONT_FILES = [str(path) for path in sorted(Path(__file__).with_name("fonts").glob("*.ttf"))]
_IN_NO_FONT = "\U0010fffd"  # the last letter for private use
_MOST_LETTERS_NAMED = 12

_COLOURS = 255  # a GIF has 256, and one marks the pixels that do not change

_MAX_SIDE = 10_000  # pixels of a PNG
_MAX_SCALE = 10
_SUFFIXES = (".svg", ".png", ".html")


def png_of(svg: str, scale: float = 1) -> bytes:
    """The picture, with `scale` pixels for each of its own."""
    return resvg_py.svg_to_bytes(svg, zoom=scale, font_files=_FONT_FILES, skip_system_fonts=svg.isascii())


def _image_of(svg: str) -> Image.Image:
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


def gif_of(backdrop: str, overlays: Iterable[str], milliseconds: Sequence[int]) -> bytes:
    """A film that repeats. Each frame is the SVG `backdrop` under one of the transparent SVG `overlays`."""
    behind = _image_of(backdrop)
    frames = [Image.alpha_composite(behind, _image_of(overlay)).convert("RGB") for overlay in overlays]
    # One palette and no dithering keep the backdrop's pixels the same, so that a frame stores only what moved.
    palette = frames[-1].quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    film = io.BytesIO()
    first.save(film, "GIF", save_all=True, append_images=others, duration=list(milliseconds), loop=0, optimize=True)
    return film.getvalue()


def save_figure(figure: Any, path: _files.FilePath, *, scale: int = 1, overwrite: bool = False) -> None:
    """Write one of the kit's figures as SVG, PNG or a web page. This needs no browser.

    Parameters
    ----------
    figure : plotly.graph_objects.Figure
        What a `.plot()` gave, or a result that has a `.plot()`. The title and the size that you have set with
        `update_layout` are kept, and so are plain lines, dots, bars and notes that you have added.
    path : str or path
        Where to write it. It ends in ".svg", ".png" or ".html". The web page works offline, and keeps the hover texts
        and sliders.
    scale : int, default 1
        For a PNG, how many of its pixels go along one of the figure's, up to 10. Take 2 for a sharp screen.
    overwrite : bool, default False
        Whether to replace even a file that was made or edited elsewhere.

    Raises
    ------
    ReadError
        If `figure` is no figure, or the path has another ending.
    LimitError
        If a PNG would be over 10,000 pixels wide or high.
    CatanError
        If the figure has marks that only a web page can show, or the file cannot be written or would lose someone's
        edits. Nothing is changed then.

    Warns
    -----
    UserWarning
        If no font on this machine has one of a PNG's letters.

    Examples
    --------
    >>> import catan_lab as cl
    >>> figure = cl.play("rally", seed=1).plot("progress")
    >>> figure = figure.update_layout(title="A close race", width=900, height=400)
    >>> cl.save_figure(figure, "race.png", scale=2)
    >>> cl.save_figure(cl.Board.beginners(), "board.svg")
    """
    import plotly.io
    from plotly.basedatatypes import BaseFigure

    from catan_lab.plotting.restating import fitted, plain_figure, spec_of

    suffix = _files.check_suffix(path, _SUFFIXES)
    scale = check_within_limit("scale", scale, 1, _MAX_SCALE)
    is_result = type(figure).__module__.startswith("catan_lab.") and hasattr(figure, "plot")
    drawn = figure.plot() if is_result else figure
    if not isinstance(drawn, BaseFigure):
        raise ReadError(f"figure must be what a .plot() gives, as in game.plot(), not {quote(figure)}")
    if suffix == ".html":
        content = plotly.io.to_html(fitted(spec_of(drawn)), config=CONFIG, include_plotlyjs=True).encode()
    else:
        plain, left_out = plain_figure(spec_of(drawn))
        if plain is None or left_out:
            raise CatanError(f"a {suffix} file cannot show {left_out[0]}; save the figure as .html instead")
        content = svg.render(plain).encode() if suffix == ".svg" else _png(plain, scale)
    _files.save(path, content, suffix.removeprefix("."), overwrite)


def _png(spec: Spec, scale: int) -> bytes:
    if (side := scale * max(spec["layout"]["width"], spec["layout"]["height"])) > _MAX_SIDE:
        raise LimitError(f"a PNG is up to {_MAX_SIDE:,} pixels wide and high, not {side:,.0f}; save it as SVG")
    picture = svg.render(spec)
    warn_of_missing_letters(picture)
    return png_of(picture, scale)
