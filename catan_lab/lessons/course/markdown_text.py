"""Plain text inside Markdown."""

import re

# An underscore within a word is no markup.
_MARKUP = re.compile(r"[<>&*`\[\]~|]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA_SIGNS = re.compile(r"[$\\]")


def as_markdown(text: str) -> str:
    """Text that shows as it is, on one line, and is taken for neither Markdown, HTML nor a formula."""
    line = _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", re.sub(r"[\r\n]+", " ", text))
    # MathJax reads the finished page, but finds no formula that starts in one element and ends in another.
    return _FORMULA_SIGNS.sub(lambda sign: f"<span>&#{ord(sign[0])};</span>", line)
