"""The replay's script and style sheet. plotly.js comes along with every replay, so that it works offline."""

import gzip
from functools import cache

from catan_lab.files import asset

SCRIPT = asset(__package__, "replay.js")
STYLE = asset(__package__, "replay.css")


def plotly_expression() -> str:
    """JavaScript whose value is the Plotly library."""
    from plotly.offline import get_plotlyjs

    module = "const module = {exports: {}}, exports = module.exports;"
    return f"(() => {{{module}\n{get_plotlyjs()}\n;return module.exports;}})()"


@cache
def packed_plotly() -> bytes:
    """Plotly as a compressed JavaScript module.

    After a reload, JupyterLab gives up on all widgets whose state has not arrived and been read within two seconds. So
    the library travels small, and is unpacked only when a replay is drawn.
    """
    return gzip.compress(f"export default {plotly_expression()};".encode(), compresslevel=4)
