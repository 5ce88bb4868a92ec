"""How a result shows itself: in words, and as a picture or as tables in a notebook.

All drawing is in `plotting`, which a result imports only inside the call that draws.
"""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Spec = dict[str, Any]  # a figure, or a part of one, as plotly's own JSON


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 toll" and "2 tolls"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def in_words(items: Iterable[object], word: str = "and") -> str:
    """A list as in "6, 10 and 2"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last


def picture_address(svg: str) -> str:
    """What an HTML or Markdown image takes in place of a file's name."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def picture_bundle(svg: str, description: str) -> dict[str, str]:
    """A picture as notebook output, by MIME type.

    JupyterLab draws no SVG output in a notebook that it does not trust, such as one from another machine. It does draw
    the same SVG as an HTML image, where no script can run. The bare SVG serves exports that take no HTML.
    """
    return {"text/html": f'<img alt="{escape(description)}" src="{picture_address(svg)}">', "image/svg+xml": svg}


def figure(spec: Spec) -> Figure:
    """What every `plot` method returns: a plotly figure in the kit's look."""
    from catan_lab.plotting.figure import figure_of

    return figure_of(spec)


class ShowsPicture:
    """A result whose notebook output is its `_picture`, drawn as SVG without loading plotly."""

    def _picture(self) -> Spec:
        raise NotImplementedError

    def _can_be_drawn(self) -> bool:
        return True

    def _repr_svg_(self) -> str | None:
        from catan_lab.plotting import svg

        return svg.render(self._picture()) if self._can_be_drawn() else None

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        svg = self._repr_svg_()
        return {} if svg is None else picture_bundle(svg, repr(self))


def paragraph(text: str) -> str:
    """Plain text as HTML."""
    return f"<p>{escape(text)}</p>" if text else ""


def html_table(table: pd.DataFrame, number: str = "{:z.2f}", **options: Any) -> str:
    """A table as HTML, with its fractions in the format `number`. The options are those of pandas' `to_html`."""
    return str(table.to_html(float_format=number.format, border=0, **options))


class ShowsTables:
    """A result whose notebook output is its `_html_parts`, such as a `paragraph` and an `html_table`."""

    def _html_parts(self) -> Iterable[str]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading a $ in a player's name as the start of a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(self._html_parts())}</div>'
