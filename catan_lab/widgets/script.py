"""The scripts and styles that views send to the browser."""

from functools import cache
from importlib.resources import files


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def with_plotly(name: str) -> str:
    """One of this folder's modules, with `Plotly` in its scope. The library comes along, so views work offline."""
    from plotly.offline import get_plotlyjs

    bundle = f"const module = {{exports: {{}}}}, exports = module.exports;\n{get_plotlyjs()}\n;return module.exports;"
    return f"const Plotly = (() => {{{bundle}}})();\n{asset(name)}"
