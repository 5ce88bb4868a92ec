"""What surrounds a plot: its margins, title and legend. Sizes are in pixels."""

import html
import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any, NamedTuple

from catan_lab.figures.style import FONT, INK, PAPER, Point, Spec

FONT_SIZE = 12
AXIS_TITLE_SIZE = 13
TITLE_SIZE = 15
TITLE_INSET = 12  # from the figure's top and sides
LEGEND_ROW_HEIGHT = 20
LINE_HEIGHT = 1.3  # as a share of the font's size
TITLE_HEIGHT = 34
META_KEY = "catan_lab"  # under which `layout.meta` has the FirstFrame

_SMALLEST_TITLE_SIZE = 1  # plotly takes no less
_LEGEND_PADDING = 12
_LEGEND_KEY_WIDTH = 50  # an entry's sample of line or colour, and the gap after its name
_TAG_EXTRA_WIDTH, _TAG_EXTRA_HEIGHT = 6, 7
_LETTER_HEIGHT = 0.95  # as a share of the font's size
# Letters' widths in Helvetica and its twins, as shares of the font's size, in four classes.
_LETTER_WIDTH = 0.56
_OTHER_WIDTHS = (
    dict.fromkeys(ascii_uppercase + "w&", 0.7) | dict.fromkeys("fijlrtI .,:;!'()/-", 0.3) | dict.fromkeys("mMW%", 0.87)
)
_FIRST_WIDE_LETTER = 0x2E80  # Unicode's East Asian scripts start here, and their letters are square


class Margins(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class FirstFrame(NamedTuple):
    """How the kit laid a figure out. The figure carries this along, so that it can be fitted to a user's edits."""

    plot_width: int
    plot_height: int
    title_gap: int  # between the title's room and the plot
    legend_gap: int  # between the plot and the legend
    legend_height: int


class LegendEntry(NamedTuple):
    trace: Spec
    offset: float  # from the plot's left edge
    row: int


def without_bold(text: str) -> str:
    """A figure's text as it is read: with no <b> tags, and with its entities spelled out."""
    return html.unescape(re.sub("</?b>", "", text))


def text_width(text: str, size: float) -> float:
    """About how many pixels the longest line takes."""
    lines = without_bold(text).split("<br>")
    return size * max(sum(map(_letter_width, line)) for line in lines)


def text_size(text: str, size: float) -> Point:
    """About how wide and how high a text is."""
    return text_width(text, size), size * (LINE_HEIGHT * text.count("<br>") + _LETTER_HEIGHT)


def tag_size(tag: Spec) -> Point:
    """The width and the height of a tag's box."""
    width, height = text_size(tag["text"], tag["font"]["size"])
    return width + _TAG_EXTRA_WIDTH, height + _TAG_EXTRA_HEIGHT


def _letter_width(letter: str) -> float:
    return _OTHER_WIDTHS.get(letter, _LETTER_WIDTH) if ord(letter) < _FIRST_WIDE_LETTER else 1


def legend_entries(traces: Iterable[Spec], width: float) -> list[LegendEntry]:
    """Where each named trace goes in the legend: in one row if they fit, and else in even columns."""
    named = [trace for trace in traces if trace.get("showlegend") and trace.get("visible", True)]
    widths = [text_width(trace["name"], FONT_SIZE) + _LEGEND_KEY_WIDTH for trace in named]
    if sum(widths) <= width:
        return [LegendEntry(trace, sum(widths[:index]), 0) for index, trace in enumerate(named)]
    column_width = max(widths)
    columns = max(1, int(width // column_width))
    return [LegendEntry(trace, index % columns * column_width, index // columns) for index, trace in enumerate(named)]


def legend_height(traces: Iterable[Spec], width: float) -> int:
    """The room that the legend needs under a plot of this width."""
    rows = max((entry.row + 1 for entry in legend_entries(traces, width)), default=0)
    return LEGEND_ROW_HEIGHT * rows + _LEGEND_PADDING if rows else 0


def framed(traces: list[Spec], title: str, plot_size: Point, margins: Margins, **layout: Any) -> Spec:
    """A whole figure. The margins grow to hold the title and the legend, and `layout` adds plotly's own settings."""
    plot_width, plot_height = plot_size
    legend_room = legend_height(traces, plot_width)
    above = margins.top
    if title:
        above += TITLE_HEIGHT
    below = margins.bottom + legend_room
    width = round(plot_width + margins.left + margins.right)
    height = round(plot_height + above + below)
    first = FirstFrame(
        width - margins.left - margins.right, height - above - below, margins.top, margins.bottom, legend_room
    )
    frame = {
        "width": width,
        "height": height,
        "margin": {"l": margins.left, "t": above, "r": margins.right, "b": below, "autoexpand": False},
        "title": title_settings(title, width),
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": -margins.bottom / plot_height,
            "yanchor": "top",
            "traceorder": "normal",
            "font": {"size": FONT_SIZE},
        },
        "showlegend": legend_room > 0,
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "font": {"family": FONT, "color": INK, "size": FONT_SIZE},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#ffffff", "font": {"color": INK}},
        "barmode": "overlay",
        "meta": {META_KEY: first._asdict()},
    }
    return {"data": traces, "layout": frame | layout}


def title_settings(text: str, width: float, size: float = TITLE_SIZE) -> Spec:
    """A title at the top left, in a font that is small enough for it to fit."""
    size_that_fits = (width - 2 * TITLE_INSET) / max(1, text_width(text, 1))
    return {
        "text": text,
        "x": 0,
        "y": 1,
        "yanchor": "top",
        "pad": {"l": TITLE_INSET, "t": TITLE_INSET},
        "font": {"size": max(_SMALLEST_TITLE_SIZE, min(size, size_that_fits))},
    }
