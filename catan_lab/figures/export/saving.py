"""Saving a figure as a file."""

from typing import Any

from catan_lab import _files
from catan_lab._checks import check_within_limit
from catan_lab.errors import CatanError, LimitError, ReadError, quote
from catan_lab.figures import svg
from catan_lab.figures.style import CONFIG, Spec

MAX_SIDE = 10_000  # pixels of a PNG
MAX_SCALE = 10
_SUFFIXES = (".svg", ".png", ".html")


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

    from catan_lab.figures.export.fitting import fitted, spec_of

    suffix = _files.check_suffix(path, _SUFFIXES)
    scale = check_within_limit("scale", scale, 1, MAX_SCALE)
    spec = spec_of(_read_figure(figure))
    if suffix == ".html":
        content = plotly.io.to_html(fitted(spec), config=CONFIG, include_plotlyjs=True).encode()
    elif suffix == ".svg":
        content = svg.render(_drawable(spec, suffix)).encode()
    else:
        content = _png(_drawable(spec, suffix), scale)
    _files.save(path, content, suffix.removeprefix("."), overwrite)


def _png(spec: Spec, scale: int) -> bytes:
    from catan_lab.figures.export import raster

    if (side := scale * max(spec["layout"]["width"], spec["layout"]["height"])) > MAX_SIDE:
        raise LimitError(f"a PNG is up to {MAX_SIDE:,} pixels wide and high, not {side:,.0f}; save it as SVG")
    picture = svg.render(spec)
    raster.warn_of_missing_letters(picture)
    return raster.png_of(picture, scale)


def _read_figure(figure: Any) -> Any:
    from plotly.basedatatypes import BaseFigure

    is_result = type(figure).__module__.startswith("catan_lab.") and hasattr(figure, "plot")
    drawn = figure.plot() if is_result else figure
    if not isinstance(drawn, BaseFigure):
        raise ReadError(f"figure must be what a .plot() gives, as in game.plot(), not {quote(figure)}")
    return drawn


def _drawable(spec: Spec, suffix: str) -> Spec:
    from catan_lab.figures.export.plain_figure import plain_figure

    plain, left_out = plain_figure(spec)
    if plain is None or left_out:
        raise CatanError(f"a {suffix} file cannot show {left_out[0]}; save the figure as .html instead")
    return plain
