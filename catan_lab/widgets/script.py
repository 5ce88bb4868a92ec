"""The scripts and styles that views send to the browser."""

from functools import cache
from importlib.resources import files
from typing import Any


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def with_preview(shown: Any, text: str, picture: str) -> Any:
    """A widget's output, with what a static preview can show in its place."""
    bundle, metadata = shown or ({}, {})
    return bundle | {"text/plain": text, "image/svg+xml": picture}, metadata


@cache
def with_plotly(name: str) -> str:
    """One of this folder's modules, with `Plotly` in its scope. The library comes along, so views work offline."""
    from plotly.offline import get_plotlyjs

    bundle = f"const module = {{exports: {{}}}}, exports = module.exports;\n{get_plotlyjs()}\n;return module.exports;"
    return f"const Plotly = (() => {{{bundle}}})();\n{asset(name)}"
