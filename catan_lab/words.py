"""Small helpers that keep sentences, and the code that makes them, plain."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 toll" and "2 tolls"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def in_words(items: Iterable[object]) -> str:
    """A list as in "6, 10 and 2"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
