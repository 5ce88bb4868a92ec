"""What surrounds a plot (margins, title and legend), charts with axes, and a Markov chain's diagram.

Sizes are in pixels.
"""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, NamedTuple

from catan_lab.plotting import style
from catan_lab.plotting.style import FONT_SIZE as FONT_SIZE
from catan_lab.plotting.style import INK, PAPER, SERIES, Point, Spec, escaped, lines, shapes, tag, words

TITLE_SIZE, AXIS_TITLE_SIZE = 17, 14  # as plotly works them out from the font's size
LINE_HEIGHT = 1.3  # as a share of the font's size
TITLE_HEIGHT = 34
NARROW_CELL = 37  # times the font's size. Titles fit this, since a figure's width is left to its cell.
# At the figure's foot, where plotly keeps it clear of the axis however many rows it takes.
LEGEND = {"orientation": "h", "traceorder": "normal", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}

_LEGEND_ROW_HEIGHT = 20
_LEGEND_PADDING = 12
_LEGEND_KEY_WIDTH = 50  # an entry's sample of line or colour, and the gap after its name
_TAG_EXTRA_WIDTH, _TAG_EXTRA_HEIGHT = 6, 7
_LETTER_HEIGHT = 0.95  # as a share of the font's size
# Letters' widths in Helvetica and its twins, as shares of the font's size, in five classes.
_LETTER_WIDTH = 0.56
_OTHER_WIDTHS = (
    dict.fromkeys(ascii_uppercase + "w&", 0.7)
    | dict.fromkeys("fijlrtI .,:;!'()/-", 0.3)
    | dict.fromkeys("mM%", 0.87)
    | dict.fromkeys("W@…", 0.96)
)
_FIRST_WIDE_LETTER = 0x2E80  # Unicode's East Asian scripts start here, and their letters are square

# Names are broken into lines. Wider ones take fewer lines, and leave less of a narrow cell to the data.
_LETTER = r"<[^<>]*>|&#?\w+;|[^ ]"  # a tag or an entity is never broken
_LEGEND_NAME_ROOM = 290
TICK_NAME_ROOM = {"x": 84, "y": 200}  # four of the first fit side by side in a narrow cell
_NAME_GAP = 12
_MOST_NAME_LINES = 8  # enough for any player's name, under the narrowest panel

PERCENT = {"tickformat": ".1~%", "hoverformat": ".2%"}  # the settings of an axis of chances

RIGHT_MARGIN = 18
_GAP = 76  # pixels between panels
_AXIS_ROOM = 62  # for a y axis's labels and title
_HEADROOM = 0.04  # the share of an axis that is added beyond the data
_MOST_ALL_TICKED = 12  # on a longer axis, the usual ticks are whole numbers anyway
_BAR_ROOM = 0.6  # x units beside the first and the last bar's centre, so that both show whole

_PROGRESS_GAP = 0.008

_LEAST_DRAWN = 0.01  # chance of an arc in a chain's diagram

# A chain's diagram is a column of states, with arcs between them.
_ROW_HEIGHT = 46
_BOX_HEIGHT = 34
_BOX_PADDING = 14
_FIRST_REACH, _REACH_PER_ROW, _MOST_REACH = 10, 34, 300  # how far an arc swings out
_LEAST_HALF_WIDTH = 240
_ARC_POINTS = 24
_BARE_ENDS = 4  # of an arc's points, so many at each end take no label
_ARROW_SIZE = 7
_LEAVING = 6  # an arc leaves this far from a box's middle, so that it misses the arrowheads
_FINISH_FILL = "#d9efe6"


class Margins(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def without_bold(text: str) -> str:
    """A figure's text as it is read: with no <b> tags, and with its entities spelled out."""
    return html.unescape(re.sub("</?b>", "", text))


def text_width(text: str, size: float) -> float:
    """About how many pixels the longest line takes."""
    lines = map(without_bold, text.split("<br>"))
    return size * max(sum(map(_letter_width, line)) for line in lines)


def text_size(text: str, size: float) -> Point:
    """About how wide and how high a text is."""
    return text_width(text, size), size * (LINE_HEIGHT * text.count("<br>") + _LETTER_HEIGHT)


def tag_size(tag: Spec) -> Point:
    """The width and the height of a tag's box."""
    width, height = text_size(tag["text"], tag["font"].get("size", FONT_SIZE))
    return width + _TAG_EXTRA_WIDTH, height + _TAG_EXTRA_HEIGHT


def _letter_width(letter: str) -> float:
    return _OTHER_WIDTHS.get(letter, _LETTER_WIDTH) if ord(letter) < _FIRST_WIDE_LETTER else 1


def wrapped(text: str, room: float, size: float = FONT_SIZE) -> str:
    """In as few lines as fit in `room` pixels, of about one length. A longer word, or Japanese, is broken anywhere."""
    if text_width(text, size) <= room:
        return text
    pieces = []
    for word in re.findall(f"(?:{_LETTER})+ *", text):
        pieces += [word] if text_width(word.rstrip(), size) <= room else re.findall(f"(?:{_LETTER}) *", word)

    def lines_within(width: float) -> list[str]:
        lines = [""]
        for piece in pieces:
            if lines[-1] and text_width(lines[-1] + piece.rstrip(), size) > width:
                lines.append("")
            lines[-1] += piece
        return lines

    evenest = min((lines_within(room * tenths / 10) for tenths in range(5, 11)), key=len)
    return "<br>".join(line.rstrip() for line in evenest)


def wrapped_name(text: str, room: float, size: float = FONT_SIZE) -> str:
    """A name that would take very many lines keeps those at both ends, so that it stays distinct."""
    lines, kept = wrapped(text, room, size).split("<br>"), _MOST_NAME_LINES // 2
    return "<br>".join(lines if len(lines) <= _MOST_NAME_LINES else [*lines[: kept - 1], "…", *lines[-kept:]])


def extra_height(texts: Iterable[str], size: float = FONT_SIZE) -> int:
    """What the tallest of the texts needs beyond its first line."""
    return math.ceil(LINE_HEIGHT * size * max((text.count("<br>") for text in texts), default=0))


def legend_entries(traces: Iterable[Spec], width: float) -> list[tuple[Spec, float, int, int]]:
    """Each named trace, with its left edge and its row's top and bottom: one row if they fit, else even columns."""
    named = [trace for trace in traces if trace.get("showlegend") and trace.get("visible", True)]
    widths = [text_width(trace["name"], FONT_SIZE) + _LEGEND_KEY_WIDTH for trace in named]
    if sum(widths) > width:
        widths = [max(widths)] * max(1, int(width // max(widths)))
    entries, top = [], 0
    for first in range(0, len(named), len(widths) or 1):
        row = named[first : first + len(widths)]
        bottom = top + _LEGEND_ROW_HEIGHT + extra_height(trace["name"] for trace in row)
        entries += [(trace, sum(widths[:column]), top, bottom) for column, trace in enumerate(row)]
        top = bottom
    return entries


def legend_height(traces: Iterable[Spec], width: float) -> int:
    """The room that the legend needs under a plot of this width."""
    return max((bottom + _LEGEND_PADDING for *_, bottom in legend_entries(traces, width)), default=0)


def framed(traces: list[Spec], title: str, size: Point, margins: Margins, **layout: Any) -> Spec:
    """A whole figure. The margins grow to hold the title and the legend, and `layout` adds plotly's own settings."""
    plot_width, plot_height = size
    traces = [one | {"name": wrapped_name(one["name"], _LEGEND_NAME_ROOM)} if "name" in one else one for one in traces]
    legend_room = legend_height(traces, plot_width)
    above = margins.top + (TITLE_HEIGHT + extra_height([title], TITLE_SIZE) if title else 0)
    below = margins.bottom + legend_room
    frame = {
        "width": round(plot_width + margins.left + margins.right),
        "height": round(plot_height + above + below),
        "margin": {"l": margins.left, "t": above, "r": margins.right, "b": below},
        "title": style.TITLE_PLACE | {"text": title},
        "legend": dict(LEGEND),
        "showlegend": legend_room > 0,
        "hovermode": "closest",
        "barmode": "overlay",
    }
    return {"data": [_for_any_template(trace, layout) for trace in traces], "layout": frame | layout}


def _for_any_template(trace: Spec, layout: Spec) -> Spec:
    """A map's marks lie on its tiles, whatever the paper. Only their samples in the legend need a lighter edge."""
    if layout.get(trace.get("xaxis", "x").replace("x", "xaxis"), {}).get("visible", True):
        return style.on_any_paper(trace)
    if trace.get("showlegend") and len(set(trace["x"])) == 1:  # one point, off the map
        if "marker" in trace:
            return trace | {"marker": trace["marker"] | {"line": style.lightened(trace["marker"].get("line", {}))}}
        return style.on_any_paper(trace)
    return trace


def plot_size(layout: Spec) -> Point:
    """What the margins leave."""
    margin = layout["margin"]
    return layout["width"] - margin["l"] - margin["r"], layout["height"] - margin["t"] - margin["b"]


def above_legend(spec: Spec) -> int:
    """How far under the plot the legend starts. A slider goes there, and moves the legend down."""
    layout = spec["layout"]
    return int(layout["margin"]["b"] - legend_height(spec["data"], plot_size(layout)[0]))


def drawing(traces: list[Spec], title: str, x_range: Point, y_range: Point, size: Point, **layout: Any) -> Spec:
    """A figure with no axes to see, such as a map. Any `yaxis` in `layout` adds to that axis's settings.

    It keeps its proportions at any width, and stays at the left, with its title and its legend.
    """
    hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
    layout["xaxis"] = hidden | {"range": list(x_range), "constraintoward": "left"}
    layout["yaxis"] = hidden | {"range": list(y_range), "scaleanchor": "x"} | layout.get("yaxis", {})
    return framed(traces, title, size, Margins(left=4, top=4, right=4, bottom=4), **layout)


@dataclass
class Panel:
    """One pair of axes. `x` and `y` hold any further settings of theirs."""

    x_title: str
    y_title: str
    traces: list[Spec] = field(default_factory=list)
    x: Spec = field(default_factory=dict)
    y: Spec = field(default_factory=dict)
    name_room: float | None = None  # the width of a line in a tick's name, if not the usual one

    def axis(self, name: str) -> Spec:
        """The settings of the axis "x" or "y"."""
        is_x = name == "x"
        title = self.x_title if is_x else self.y_title
        settings = {
            "showgrid": not is_x,
            "zeroline": False,
            "showline": is_x,
            "title": {"text": title, "standoff": 6},
            "automargin": True,
            "range": self._range(name),
        }
        settings |= self.x if is_x else self.y
        return settings | {"ticktext": self.names(name)} if "ticktext" in settings else settings

    def names(self, axis: str) -> list[str]:
        """The names at the ticks of the axis "x" or "y", broken into lines."""
        names = (self.x if axis == "x" else self.y).get("ticktext", ())
        return [wrapped_name(name, self.name_room or TICK_NAME_ROOM[axis]) for name in names]

    def _range(self, name: str) -> list[float]:
        """The ends of an axis that shows all the data, and starts at 0 or below."""
        values = [value for trace in self.traces for value in trace[name] if value is not None]
        low = min([0, *values])
        high = max(values, default=0)
        has_bars = any(trace["type"] == "bar" for trace in self.traces)
        room = _BAR_ROOM if name == "x" and has_bars else 0
        end = high + max(room, _HEADROOM * (high - low))
        return [(1 + _HEADROOM) * low - room, end or 1]  # with no data, the axis would have no length


def named_ticks(names: Sequence[object]) -> Spec:
    """An axis with these names at 0, 1, 2 and so on."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(escaped, names))}
    return ticks | {"range": [-_BAR_ROOM, len(names) - (1 - _BAR_ROOM)], "showgrid": False}


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least so much."""
    power: float = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def counting_axis(low: float, high: float) -> Spec:
    """An axis of turns or other whole numbers, where no tick falls between two."""
    return {"range": [low, high]} | ({"dtick": 1} if high - low <= _MOST_ALL_TICKED else {})


def left_margin(panel: Panel) -> int:
    """The room that a panel's y axis needs, with any names on it."""
    return max([_AXIS_ROOM, *(round(text_width(name, FONT_SIZE)) + _NAME_GAP for name in panel.names("y"))])


def chart(title: str, panels: Sequence[Panel], size: Point = (760, 250), legend: bool = True) -> Spec:
    """Panels side by side, `size` pixels in all. The margins, and a row for each name, grow to hold the names."""
    is_pair = len(panels) == 2 and "domain" not in panels[1].y
    left, right, below = left_margin(panels[0]), _AXIS_ROOM if is_pair else RIGHT_MARGIN, 0
    least_width = min(size[0], NARROW_CELL * FONT_SIZE - left - right)
    traces: list[Spec] = []
    axes: Spec = {}
    # Plotly places the panels by shares of the whole width.
    panel_share = (1 - _GAP * (len(panels) - 1) / size[0]) / len(panels)
    gap_share = _GAP / size[0]
    for index, panel in enumerate(panels):
        suffix = "" if index == 0 else str(index + 1)  # plotly's axes are x, x2, x3 and so on
        start = index * (panel_share + gap_share)
        end = min(1, start + panel_share)
        axes[f"xaxis{suffix}"] = panel.axis("x") | {"domain": [start, end], "anchor": f"y{suffix}"}
        x_title = wrapped_name(panel.x_title, panel_share * least_width + 2 * RIGHT_MARGIN, AXIS_TITLE_SIZE)
        axes[f"xaxis{suffix}"]["title"]["text"] = x_title
        below = max(below, extra_height(panel.names("x")) + extra_height([x_title], AXIS_TITLE_SIZE))
        axes[f"yaxis{suffix}"] = panel.axis("y") | {"anchor": f"x{suffix}"}
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in panel.traces]
    if is_pair:  # the gap shrinks with the cell, but a margin does not
        axes["yaxis2"]["side"] = "right"
    if not legend:
        traces = [trace | {"showlegend": False} for trace in traces]
    height = size[1]
    if taller := extra_height(panels[0].names("y")):
        low, high = axes["yaxis"]["range"]
        height = max(height, (high - low) * (taller + FONT_SIZE + _NAME_GAP) + TITLE_HEIGHT)  # a title may wrap
    return framed(traces, title, (size[0], height), Margins(left, top=12, right=right, bottom=48 + below), **axes)


def player_lines(players: Sequence[str], paths: Sequence[Sequence[Point]], gap: float = 0) -> list[Spec]:
    """A line for each player, named as in "1 red". They are moved `gap` apart, so that equal ones all show."""
    traces, middle = [], (len(players) - 1) / 2
    for seat, (name, colours, path) in enumerate(zip(players, style.colours_of(players), paths, strict=True)):
        lifted = [(x, y + gap * (middle - seat)) for x, y in path]
        traces.append(lines([lifted], colours.line, 2.2, style.DASHES[seat], name=f"{seat + 1} {escaped(name)}"))
    return traces


def progress_panel(x_title: str, y_title: str, players: Sequence[str], paths: Sequence[Sequence[Point]]) -> Panel:
    """Each player's share of the race by turn."""
    traces = player_lines(players, paths, _PROGRESS_GAP)
    last_turn = max(1, *(x for path in paths for x, _ in path))
    x_axis = counting_axis(0, (1 + _HEADROOM) * last_turn)
    return Panel(x_title, y_title, traces, x_axis, PERCENT | {"range": [-_HEADROOM, 1 + _HEADROOM]})


def series(at: int) -> tuple[str, str]:
    """A colour and a dash that differ from those of the series before."""
    return SERIES[at % len(SERIES)], style.DASHES[at % len(style.DASHES)]


def stairs(points: Sequence[Point]) -> list[Point]:
    """A line that holds each value until the next. Each point gives two corners: before its jump, and after."""
    corners: list[Point] = []
    for x, y in points:
        held = corners[-1][1] if corners else y
        corners += [(x, held), (x, y)]
    return corners


def chain_diagram(title: str, labels: Sequence[str], chances: Sequence[Sequence[float]]) -> Spec:
    """`chances[i][j]` is that of a step from state i to state j. The last column is for the finish."""
    texts = [_box_text(label, chances[state][state]) for state, label in enumerate(labels)]
    texts.append("<b>finish</b>")
    half_box = max(text_width(text, FONT_SIZE) for text in texts) / 2 + _BOX_PADDING
    centres = [(0.0, -_ROW_HEIGHT * row) for row in range(len(texts))]
    boxes = [_box(y, half_box) for _, y in centres]
    traces = [shapes(boxes[:-1], PAPER, INK, 1), shapes(boxes[-1:], _FINISH_FILL, INK, 1)]
    traces.append(words(centres, texts, FONT_SIZE))

    steps = [(i, j, chance) for i, row in enumerate(chances) for j, chance in enumerate(row) if i != j]
    steps = [(i, j, chance) for i, j, chance in steps if chance >= _LEAST_DRAWN]
    longest = max((abs(j - i) for i, j, _ in steps), default=1)
    reach_per_row = min(_REACH_PER_ROW, _MOST_REACH / longest)
    tags: list[Spec] = []
    for i, j, chance in steps:
        arc = _arc(i, j, half_box, _FIRST_REACH + reach_per_row * abs(j - i))
        colour = SERIES[0] if j > i else SERIES[1]
        traces.append(lines([arc], colour, 1 + 3 * chance))
        pointing = math.pi if j > i else 0.0
        tip = (arc[-1][0] - _ARROW_SIZE * math.cos(pointing), arc[-1][1])
        traces.append(shapes(style.placed("arrow", [tip], _ARROW_SIZE, pointing), colour, PAPER, 0.5))
        tags.append(_label_on(arc, f"{chance:.0%}", colour, tags))

    bottom = -_ROW_HEIGHT * len(texts)
    directions = "down on the right and up on the left" if any(j < i for i, j, _ in steps) else "down"
    note = f"Arcs lead {directions}. Those under {_LEAST_DRAWN:.0%} are left out."
    traces.append(words([(0, bottom + _ROW_HEIGHT / 4)], [note], 11, None))
    half_width = max(_LEAST_HALF_WIDTH, half_box + _FIRST_REACH + reach_per_row * longest + 2 * _BOX_PADDING)
    size = 2 * half_width, _ROW_HEIGHT / 2 - bottom
    return drawing(traces, escaped(title), (-half_width, half_width), (bottom, _ROW_HEIGHT / 2), size, annotations=tags)


def _label_on(arc: Sequence[Point], text: str, colour: str, others: Sequence[Spec]) -> Spec:
    """As near to the arc's middle as it can be without covering another label."""
    from_the_middle = sorted(range(_BARE_ENDS, _ARC_POINTS + 1 - _BARE_ENDS), key=lambda at: abs(2 * at - _ARC_POINTS))
    labels = [tag(arc[at], text, 10, ink=colour, edge=PAPER) for at in from_the_middle]
    return min(labels, key=lambda label: sum(_overlap(label, other) for other in others))


def _overlap(one: Spec, other: Spec) -> bool:
    sizes = zip("xy", tag_size(one), tag_size(other), strict=True)
    return all(abs(one[axis] - other[axis]) < (size + other_size) / 2 for axis, size, other_size in sizes)


def _box_text(label: str, staying: float) -> str:
    name = f"<b>{escaped(label)}</b>"
    return f"{name}<br>stays here {staying:.0%}" if staying >= _LEAST_DRAWN else name


def _box(y: float, half_width: float) -> list[Point]:
    top, bottom = y + _BOX_HEIGHT / 2, y - _BOX_HEIGHT / 2
    return [(-half_width, top), (half_width, top), (half_width, bottom), (-half_width, bottom)]


def _arc(source: int, target: int, half_box: float, reach: float) -> list[Point]:
    """Half an ellipse: on the right for a step down the column, and on the left for one back up."""
    side = 1 if target > source else -1
    first, last = -_ROW_HEIGHT * source - side * _LEAVING, -_ROW_HEIGHT * target + side * _LEAVING
    angles = [math.pi * at / _ARC_POINTS for at in range(_ARC_POINTS + 1)]
    middle, half_height = (first + last) / 2, (first - last) / 2
    return [(side * (half_box + reach * math.sin(angle)), middle + half_height * math.cos(angle)) for angle in angles]
