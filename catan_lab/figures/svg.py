"""A spec as SVG, for static previews. It draws the marks of style.py, and no others."""

import html
import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from catan_lab.figures.style import FAINT, FONT, GRID, INK, PAPER, Point, Spec, legend_places, text_width

_DASHES = {"dash": (3, 3), "dot": (1, 1), "dashdot": (3, 1, 1, 1)}


class _Axis:
    def __init__(self, axis: Spec, start: float, end: float) -> None:
        self.spec = axis
        self.low, self.high = axis["range"]
        self.start, self.end = (start + share * (end - start) for share in axis.get("domain", (0, 1)))

    def __call__(self, value: float) -> float:
        return round(float(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)), 1)

    def ticks(self) -> list[tuple[float, str]]:
        if "tickvals" in self.spec:
            return list(zip(self.spec["tickvals"], self.spec["ticktext"], strict=True))
        rough = (self.high - self.low) / min(7, max(2.5, abs(self.end - self.start) / 26))
        unit = 10 ** math.floor(math.log10(rough))
        step = self.spec.get("dtick") or next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough)
        values = [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        return [(v, f"{100 * v:g}%" if "%" in self.spec.get("tickformat", "") else f"{v:g}") for v in values]


def description(spec: Spec) -> str:
    """What the figure shows, as plain text for those who cannot see it."""
    layout = spec["layout"]
    if title := layout["title"]["text"]:
        return html.unescape(re.sub("</?b>", "", title))
    return "A chart" if layout["xaxis"].get("visible", True) else "The island"


def render(spec: Spec) -> str:
    layout = spec["layout"]
    width, height, margin = layout["width"], layout["height"], layout["margin"]
    left, right, top, bottom = margin["l"], width - margin["r"], margin["t"], height - margin["b"]
    parts = [f'<rect width="{width}" height="{height}" fill="{PAPER}"/>']
    for n in (key.removeprefix("xaxis") for key in layout if key.startswith("xaxis")):
        x, y = _Axis(layout[f"xaxis{n}"], left, right), _Axis(layout[f"yaxis{n}"], bottom, top)
        if x.spec.get("visible", True):
            parts += _axes(x, y)
        box = f"{x.start:.0f} {y.end:.0f} {x.end - x.start:.0f} {y.start - y.end:.0f}"
        parts.append('<svg x="{}" y="{}" width="{}" height="{}" viewBox="{}">'.format(*box.split(), box))
        for trace in spec["data"]:
            if trace.get("xaxis", "x") == f"x{n}":
                parts += _trace(trace, x, y)
        parts.append("</svg>")
        for note in layout.get("annotations", ()):
            if note.get("xref", "x") == f"x{n}":
                parts += _tag(note, x(note["x"]), y(note["y"]))
    title = layout["title"]
    parts.append(_text((12, 19), title["text"], title["font"]["size"], INK, "start"))
    for trace, offset, row in legend_places(spec["data"], right - left):
        parts += _key(trace, left + offset + 5, bottom - layout["legend"]["y"] * (bottom - top) + 14 + 20 * row)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{FONT}" text-anchor="middle" stroke-linejoin="round" role="img">'
        f"<title>{html.escape(description(spec))}</title>{''.join(parts)}</svg>"
    )


def _axes(x: _Axis, y: _Axis) -> Iterator[str]:
    for value, label in x.ticks():
        if x.spec["showgrid"]:
            yield f'<path d="M{x(value)} {y.start}V{y.end}" stroke="{GRID}"/>'
        yield _text((x(value), y.start + 12), label, 12, INK)
    for value, label in y.ticks():
        if y.spec["showgrid"]:
            yield f'<path d="M{x.start:.1f} {y(value)}H{x.end:.1f}" stroke="{GRID}"/>'
        yield _text((x.start - 4, y(value)), label, 12, INK, "end")
    yield f'<path d="M{x.start:.1f} {y.start}H{x.end:.1f}" stroke="{FAINT}"/>'
    yield _text(((x.start + x.end) / 2, y.start + 34), x.spec["title"]["text"], 13, INK)
    label = _text((-(y.start + y.end) / 2, x.start - 48), y.spec["title"]["text"], 13, INK)
    yield f'<g transform="rotate(-90)">{label}</g>'


def _each(value: Any, at: int) -> Any:
    return value[at] if isinstance(value, list) else value


def _stroke(line: Spec) -> str:
    dashes = " ".join(f"{n * max(3, line['width']):g}" for n in _DASHES.get(line.get("dash", ""), ()))
    pattern = f' stroke-dasharray="{dashes}"' if dashes else ""
    return f'stroke="{line["color"]}" stroke-width="{line["width"]:.3g}"{pattern}'


def _trace(trace: Spec, x: _Axis, y: _Axis) -> Iterator[str]:
    pairs = list(zip(trace["x"], trace["y"], strict=True))
    if trace["type"] == "bar":
        half = trace["width"] / 2
        path = "".join(f"M{x(a - half)} {y(0)}V{y(b)}H{x(a + half)}V{y(0)}z" for a, b in pairs)
        yield f'<path d="{path}" fill="{trace["marker"]["color"]}"/>'
    elif trace["mode"] == "lines":
        runs = (run for gap, run in groupby(pairs, lambda pair: pair[0] is None) if not gap)
        path = "".join("M" + " ".join(f"{x(a):g} {y(b):g}" for a, b in run) for run in runs)
        yield f'<path d="{path}" fill="{trace.get("fillcolor", "none")}" {_stroke(trace["line"])}/>'
    elif trace["mode"] == "markers":
        marker = trace["marker"]
        yield f"<g {_stroke(marker['line'])}>"
        for at, (a, b) in enumerate(pairs):
            yield f'<circle cx="{x(a)}" cy="{y(b)}" r="{marker["size"] / 2:.3g}" fill="{_each(marker["color"], at)}"/>'
        yield "</g>"
    else:
        font = trace["textfont"]
        for at, (a, b) in enumerate(pairs):
            yield _text((x(a), y(b)), trace["text"][at], font["size"], _each(font["color"], at))


def _text(at: Point, text: str, size: float, colour: str, anchor: str = "") -> str:
    rows = text.replace("<b>", '<tspan font-weight="bold">').replace("</b>", "</tspan>").split("<br>")
    style = f'font-size="{size:.3g}" fill="{colour}"'
    if anchor:
        style += f' text-anchor="{anchor}"'
    first = at[1] + size * (0.35 - 0.65 * (len(rows) - 1))
    return "".join(
        f'<text x="{at[0]:.1f}" y="{first + 1.3 * size * n:.1f}" {style}>{row}</text>'
        for n, row in enumerate(rows)
        if row
    )


def _tag(note: Spec, x: float, y: float) -> Iterator[str]:
    text, font = note["text"], note["font"]
    width, height = text_width(text, font["size"]) + 5, font["size"] * (1.3 * text.count("<br>") + 1.15) + 4
    yield (
        f'<rect x="{x - width / 2:.1f}" y="{y - height / 2:.1f}" width="{width:.1f}" height="{height:.1f}" rx="3" '
        f'fill="{note["bgcolor"]}" stroke="{note["bordercolor"]}"/>'
    )
    yield _text((x, y), text, font["size"], font["color"])


def _key(trace: Spec, x: float, y: float) -> Iterator[str]:
    if "marker" in trace or "fillcolor" in trace:
        colour = trace.get("fillcolor") or trace["marker"]["color"]
        yield f'<rect x="{x + 9:.1f}" y="{y - 6:.1f}" width="12" height="12" fill="{colour}" stroke="{FAINT}"/>'
    else:
        yield f'<path d="M{x:.1f} {y:.1f}h30" {_stroke(trace["line"] | {"width": min(5, trace["line"]["width"])})}/>'
    yield _text((x + 36, y), trace["name"], 12, INK, "start")
