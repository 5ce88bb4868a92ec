"""Frames, a slider and a play button for a figure. They are plotly's own, and so need no kernel."""

from collections.abc import Mapping

from catan_lab.plotting.charts import above_legend
from catan_lab.plotting.style import FONT_SIZE, INK, PAPER, Spec

_FRAME_MILLISECONDS = 600
_CONTROLS_HEIGHT, _BUTTONS_WIDTH = 84, 130  # pixels


def _showing(frames: list[str | None] | None, milliseconds: int = 0, **options: bool) -> Spec:
    """The action of a button or of a slider's stop. Plotly plays all frames for None, and stops for [None]."""
    timing = {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}, "mode": "immediate"}
    return {"method": "animate", "args": [frames, timing | options]}


def _updated(settings: Spec, changes: Spec) -> Spec:
    """As plotly applies a frame: a marker that gets a new colour keeps its size."""
    inner = {key: _updated(settings.get(key, {}), new) for key, new in changes.items() if isinstance(new, dict)}
    return settings | changes | inner


def at_sliders_stop(spec: Spec) -> list[Spec]:
    """The traces as they are at the slider's `active` stop, which plotly applies only once it is dragged there."""
    sliders, changes = spec["layout"].get("sliders"), {}
    if sliders and 0 <= sliders[0].get("active", 0) < len(sliders[0].get("steps", ())):
        action = sliders[0]["steps"][sliders[0].get("active", 0)].get("args", [None])[0]
        for frame in spec.get("frames", ()):
            if action == [frame.get("name")]:
                changes = dict(zip(frame.get("traces", ()), frame["data"], strict=False))
        if isinstance(action, dict) and isinstance(action.get("visible"), list):  # as in a study's flow
            changes = {index: {"visible": is_visible} for index, is_visible in enumerate(action["visible"])}
    return [_updated(trace, changes.get(index, {})) for index, trace in enumerate(spec["data"])]


def animated(spec: Spec, frames: Mapping[str, Mapping[int, Spec]], prefix: str, opening: int = 0) -> Spec:
    """The figure at its frame number `opening`, with controls under it. The slider shows `prefix` and the frame's name.

    Each frame has the new settings of some traces, by their indexes. All frames give the same settings of the same
    traces, or a jump of the slider would leave some as they were.
    """
    data = spec["data"]
    listed = [
        {"name": name, "traces": list(frame), "data": [{"type": data[at]["type"]} | frame[at] for at in frame]}
        for name, frame in frames.items()
    ]
    layout = spec["layout"]
    below = above_legend(spec)
    corner = {"x": 0, "xanchor": "left", "y": 0, "yanchor": "top"}
    slider = corner | {
        "steps": [{"label": name} | _showing([name]) for name in frames],
        "active": opening % len(frames),
        "currentvalue": {"prefix": prefix},
        "pad": {"t": below, "l": _BUTTONS_WIDTH, "r": 12},
    }
    buttons = [
        {"label": "play"} | _showing(None, _FRAME_MILLISECONDS, fromcurrent=True),
        {"label": "pause"} | _showing([None]),
    ]
    menu = corner | {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons}
    menu |= {"bgcolor": PAPER, "font": {"color": INK, "size": FONT_SIZE}}  # to fit their room, and to show when hovered
    controls = {"sliders": [slider], "updatemenus": [menu | {"pad": {"t": below + 20, "l": 8}}]}
    margin = layout["margin"] | {"b": layout["margin"]["b"] + _CONTROLS_HEIGHT}
    room = {"height": layout["height"] + _CONTROLS_HEIGHT, "margin": margin}
    whole = {"data": data, "layout": layout | controls | room, "frames": listed}
    return whole | {"data": at_sliders_stop(whole)}
