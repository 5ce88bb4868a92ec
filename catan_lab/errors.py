"""What bad input raises, and the parts of its messages."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class CatanError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class ReadError(CatanError):
    """A text, a name or a value cannot be understood."""


class RuleError(CatanError):
    """Understood, but the rules do not allow it."""


class LimitError(CatanError):
    """Allowed by the rules, but past one of the kit's stated limits."""


class OverLimitError(LimitError, ReadError):
    """A number past one of the kit's limits. It is out of its argument's range too, so it is caught as either."""


class GameError(CatanError):
    """A game broke off, at a faulty move of its file or of a bot. `game` has all that came before move `move`."""

    def __init__(self, message: str, game: Any = None, move: int = 0) -> None:
        super().__init__(message)
        self.game, self.move = game, move


def quote(value: object) -> str:
    """The user's own value for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def suggest(word: object, known: Iterable[str]) -> str:
    """A hint at the nearest known word, or nothing."""
    close = get_close_matches(str(word)[:40], list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""
