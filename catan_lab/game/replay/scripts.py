"""The replay's script and style sheet."""

from functools import cache

from catan_lab.files import asset

STYLE = asset(__package__, "replay.css")


@cache
def script() -> str:
    """replay.js, with `Plotly` in its scope. The library comes along, so that a replay works offline."""
    from plotly.offline import get_plotlyjs

    bundle = f"const module = {{exports: {{}}}}, exports = module.exports;\n{get_plotlyjs()}\n;return module.exports;"
    return f"const Plotly = (() => {{{bundle}}})();\n{asset(__package__, 'replay.js')}"
