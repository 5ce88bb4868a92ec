"""Saving a figure as SVG, PNG, PDF or a web page, and a film as a GIF. Only what svg.py cannot draw needs a browser."""

import io
import json
import warnings
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from catan_lab import _files
from catan_lab._checks import check_within_limit, not_none
from catan_lab._display import in_words
from catan_lab.errors import CatanError, LimitError, ReadError, quote
from catan_lab.plotting import svg
from catan_lab.plotting.style import CONFIG, FONT, Spec, escaped

# The kit brings its own font, since a server may have none. The machine's fonts serve for the letters that it lacks.
_FONT_FILES = [str(path) for path in sorted(Path(__file__).with_name("fonts").glob("*.ttf"))]
_IN_NO_FONT = "\U0010fffd"  # the last letter for private use
_MOST_LETTERS_NAMED = 12

_LAYERS_KEPT = 16
_COLOURS = 255  # a GIF has 256, and one marks the pixels that do not change

_MAX_SIDE = 10_000  # pixels of a PNG
_MAX_SCALE = 10
_SUFFIXES = (".svg", ".png", ".pdf", ".html")
_PLOTLY_SIZE = {"width": 700, "height": 500}  # of a figure that has none
_GET_CHROME = "install Chrome or Chromium, as with the command plotly_get_chrome"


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


def gif_of(layers_by_frame: Iterable[Sequence[str]], milliseconds: Sequence[int]) -> bytes:
    """A film that repeats. Each frame is a stack of SVG pictures, most of which the frame before has too."""
    image_of = lru_cache(maxsize=_LAYERS_KEPT)(_image_of)
    frames = [reduce(Image.alpha_composite, map(image_of, layers)).convert("RGB") for layers in layers_by_frame]
    # One palette and no dithering keep the island's pixels the same, so that a frame stores only what moved.
    palette = frames[-1].quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    film = io.BytesIO()
    first.save(film, "GIF", save_all=True, append_images=others, duration=list(milliseconds), loop=0, optimize=True)
    return film.getvalue()


def save_figure(figure: Any, path: _files.FilePath, *, scale: int = 1, overwrite: bool = False) -> None:
    """Write any plotly figure as SVG, PNG, PDF or a web page.

    A web page needs no browser, and nor does an SVG or a PNG of one of the kit's figures with your title, size, axes'
    titles and ranges, and plain lines, dots, bars and notes. All else is drawn by plotly's Kaleido, in Chrome.

    Parameters
    ----------
    figure : plotly.graph_objects.Figure
        Any plotly figure or `FigureWidget`, or a result that has a `.plot()`.
    path : str or path
        Where to write it. It ends in ".svg", ".png", ".pdf" or ".html". The web page works offline, and keeps the
        hover texts, sliders and frames.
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
        If the figure needs Chrome and there is none, or the file cannot be written or would lose someone's edits.
        Nothing is changed then.

    Warns
    -----
    UserWarning
        If no font on this machine has one of a PNG's letters, or if arrows, dashes or the styles within a text are
        drawn plainly for want of Chrome.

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

    from catan_lab.plotting.figure import spec_of
    from catan_lab.plotting.fitting import fitted

    suffix = _files.check_suffix(path, _SUFFIXES)
    scale = check_within_limit("scale", scale, 1, _MAX_SCALE)
    is_result = type(figure).__module__.startswith("catan_lab.") and hasattr(figure, "plot")
    drawn = figure.plot() if is_result else figure
    if not isinstance(drawn, BaseFigure):
        raise ReadError(
            f"figure must be a plotly figure, such as what a .plot() gives or view.figure, not {quote(figure)}"
        )
    kind = suffix.removeprefix(".")
    if kind == "html":
        content = plotly.io.to_html(fitted(drawn.to_dict()), CONFIG, auto_play=False, validate=False).encode()
    else:
        content = _picture(spec_of(drawn), kind, scale if kind == "png" else 1)
    _files.save(path, content, kind, overwrite)


def _picture(spec: Spec, kind: str, scale: int) -> bytes:
    """Drawn by the kit if that loses nothing, and else by Kaleido."""
    from catan_lab.plotting.fitting import fitted, usual_size
    from catan_lab.plotting.restating import plain_figure

    layout, usual = spec["layout"], usual_size(spec)
    sizes = (usual._asdict() if usual else _PLOTLY_SIZE) | layout.get("template", {}).get("layout", {}) | layout
    size = {side: sizes[side] for side in _PLOTLY_SIZE}
    if kind == "png" and (side := scale * max(size.values())) > _MAX_SIDE:
        raise LimitError(f"a PNG is up to {_MAX_SIDE:,} pixels wide and high, not {side:,.0f}; save it as SVG")
    plain, left_out, simplified = plain_figure(spec)
    if kind == "pdf" or left_out or simplified:
        still = fitted(spec | {"layout": layout | size})
        size = {side: still["layout"][side] for side in size}
        if content := _exported(still | {"frames": []}, size | {"format": kind, "scale": scale}):
            return content
        if kind == "pdf":
            raise CatanError(f"a PDF is drawn in Chrome, and none was found; {_GET_CHROME}, or save as .svg or .html")
        if left_out:
            raise CatanError(
                f"it takes Chrome to draw {left_out[0]}, and none was found; {_GET_CHROME}, or save as .html"
            )
        warnings.warn(f"the picture leaves out {in_words(simplified)}; to keep all, {_GET_CHROME}", stacklevel=3)
    picture = svg.render(not_none(plain))
    if kind == "svg":
        return picture.encode()
    warn_of_missing_letters(picture)
    return png_of(picture, scale)


def _exported(spec: Spec, options: Spec) -> bytes | None:
    """Kaleido's picture, or None if there is no Chrome."""
    import kaleido
    from kaleido.errors import ChromeNotFoundError
    from plotly.io.json import to_json_plotly

    try:
        # MathJax would come from the internet.
        return bytes(kaleido.calc_fig_sync(json.loads(to_json_plotly(spec)), opts=options, kopts={"mathjax": False}))
    except ChromeNotFoundError:
        return None
    except Exception as error:  # Kaleido, its browser and its time limit raise errors with no common base
        cause = str(error) or type(error).__name__
        raise CatanError(f"Chrome could not draw the figure ({cause}); save it as .html instead") from error
