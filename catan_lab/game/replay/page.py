"""The replay's script and style sheet, and the web page that holds them with a game's frames."""

import html
import json
from typing import Any

from catan_lab._files import FilePath, asset, save

SCRIPT = asset(__package__, "replay.js")
STYLE = asset(__package__, "replay.css")


def save_page(path: FilePath, frames: dict[str, Any], overwrite: bool, move: int = 0) -> None:
    """Write what `frames_of` gave as one HTML file that needs no other, and that opens at this move."""
    # The data must not hold anything that would end the <script> element early.
    data = json.dumps(frames, separators=(",", ":")).replace("<", "\\u003c")
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(frames['title'])}</title><style>{STYLE}</style>"
        '<body class="catan-replay-page"><main></main><footer>Made with Catan Lab, an unofficial kit.</footer>'
        f'<script type="module">{SCRIPT}\nmount(document.querySelector("main"), {data}, {move}, () => {{}}).focus();'
        "</script></html>"
    )
    save(path, page.encode(), "html", overwrite)
