"""What bad input raises, and the checks that every part of the kit shares."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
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


def whole(name: str, value: object, least: int, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number in range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
    raise ReadError(f"{name} must be a whole number {span}, not {quote(value)}")


def within_limit(name: str, value: object, least: int, limit: int) -> int:
    """As `whole`, where the top of the range is the kit's own limit and not a rule of the game."""
    if isinstance(value, Integral) and int(value) > limit:
        raise OverLimitError(
            f"{name} must be a whole number from {least:,} to {limit:,}, which is the kit's limit, not {quote(value)}"
        )
    return whole(name, value, least, limit)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ReadError(f"{name} must be true or false, not {quote(value)}")
    return value


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    known = list(choices)
    if not isinstance(value, str) or value not in known:
        raise ReadError(f"{name} must be one of {', '.join(known)}, not {quote(value)}{suggest(value, known)}")
    return value


def listed(name: str, value: object) -> list[Any]:
    """The items of a list-like argument. A lone string is one item, not its letters."""
    if isinstance(value, str):
        return [value]
    # A NumPy array of no dimensions claims to be iterable, and is not.
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        raise ReadError(f"{name} must be a list, not {quote(value)}")
    return list(value)


def expect(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise ReadError(f"{name} must be a cl.{kind.__name__}, not {quote(value)}")
