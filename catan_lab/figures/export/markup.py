"""Plotly's markup, cut down to what the SVG draws."""

import html
import re

from catan_lab.figures.style import escaped

# The tags that plotly knows. It shows any other as text.
_TAG = re.compile(r"<(/?)(b|strong|br|i|em|s|u|sub|sup|span|a)(?:\s[^<>]*|/)?>", re.IGNORECASE)
_BOLD_TAGS = ("b", "strong")


def plain_markup(text: object) -> str:
    """A text with only <br>, and <b> that closes on its own line. Other styles are dropped, and their words stay."""
    source = str(text)
    pieces, is_bold, position = [], False, 0
    for found in _TAG.finditer(source):
        pieces.append(_words(source[position : found.start()], is_bold))
        name, is_closing = found[2].lower(), bool(found[1])
        if name == "br":
            pieces.append("<br>")
        elif name in _BOLD_TAGS:
            is_bold = not is_closing
        position = found.end()
    return "".join([*pieces, _words(source[position:], is_bold)])


def _words(source: str, is_bold: bool) -> str:
    words = escaped(html.unescape(source))
    return f"<b>{words}</b>" if is_bold and words else words
