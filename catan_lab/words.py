"""Small helpers that keep sentences, and the code that makes them, plain."""


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 toll" and "2 tolls"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
