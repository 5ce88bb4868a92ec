"""How a result shows itself: in words, and as a picture in a notebook."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape

# ----------------------------------------------------------------------------
# Small helpers that keep sentences, and the code that makes them, plain.


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 toll" and "2 tolls"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def in_words(items: Iterable[object]) -> str:
    """A list as in "6, 10 and 2"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


# ----------------------------------------------------------------------------
# How a result shows itself in a notebook.


def picture_address(svg: str) -> str:
    """What an HTML or Markdown image takes in place of a file's name."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def picture_bundle(svg: str, description: str) -> dict[str, str]:
    """A picture as notebook output, by MIME type.

    JupyterLab draws no SVG output in a notebook that it does not trust, such as one from another machine. It does draw
    the same SVG as an HTML image, where no script can run. The bare SVG serves exports that take no HTML.
    """
    return {"text/html": f'<img alt="{escape(description)}" src="{picture_address(svg)}">', "image/svg+xml": svg}


class ShowsPicture:
    """A result whose notebook output is a picture."""

    def _repr_svg_(self) -> str | None:
        """The picture, or None if there is none to show."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        svg = self._repr_svg_()
        return {} if svg is None else picture_bundle(svg, repr(self))
