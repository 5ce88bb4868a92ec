"""What bad input raises, and the parts of its messages."""

import linecache
import sys
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

_LONGEST_QUOTE = 60  # characters: enough to recognise a value, and few enough to keep the message to a line or two
_LONGEST_MISSPELLING = 40  # characters, well above any known word, so that a huge text is not compared in full
_NOT_THE_USERS = {"catan_lab", "IPython", *sys.stdlib_module_names}


class CatanError(ValueError):
    """Bad input. The message names the cause and the remedy.

    It is a `ValueError`, and the base of all the kit's errors, so catch this one to catch them all.

    Attributes
    ----------
    cause : str
        The message without `remedy`. The lab shows just this, since someone who clicks cannot type code.
    remedy : str
        What to change in the code, such as "use stash=True". It is empty if `cause` says all.

    See Also
    --------
    ReadError : The input cannot be understood.
    RuleError : The rules forbid it.
    LimitError : It is past one of the kit's stated limits.
    GameError : A game broke off at a faulty move.

    Examples
    --------
    >>> import catan_lab as cl
    >>> try:
    ...     cl.Board.random(1, chips="spirl")
    ... except cl.CatanError as error:
    ...     print(error)
    chips must be one of spiral, shuffled, not 'spirl' (did you mean spiral?)
    """

    def __init__(self, cause: object = "", *, remedy: str = "", rule: str = "") -> None:
        mark = f" (rule {rule})" if rule else ""
        self.cause, self.remedy = f"{cause}{mark}", remedy
        super().__init__(f"{cause}; {remedy}{mark}" if remedy else self.cause)

    def _render_traceback_(self) -> list[str]:
        """What IPython shows: the message, the user's own lines that led to it, and any fault behind it in full."""
        lines = [f"\x1b[31m{type(self).__name__}\x1b[0m: {self}", *getattr(self, "__notes__", ())]
        error: BaseException | None = self
        while isinstance(error, CatanError):  # a bot's own lines are in the cause
            for frame, number in traceback.walk_tb(error.__traceback__):
                module, code = frame.f_globals.get("__name__", ""), frame.f_code
                if module.partition(".")[0] not in _NOT_THE_USERS:
                    place = f"{module}.{code.co_qualname}".removeprefix("__main__.").replace("<module>", "the cell")
                    source = linecache.getline(code.co_filename, number).strip()
                    lines.append(f"  line {number} of {place}: {source}")
            error = error.__cause__
        if error is not None:
            lines += ["", "It was caused by:", "".join(traceback.format_exception(error))]
        return lines


class ReadError(CatanError):
    """A text, a name or a value cannot be understood.

    Examples
    --------
    >>> import catan_lab as cl
    >>> cl.Racer(cl.Board.beginners(), settlements=["A1-A2"])
    Traceback (most recent call last):
    catan_lab.errors.ReadError: 'A1-A2' is not a corner: name three tiles that meet, such as A1-A2-B2
    """


class RuleError(CatanError):
    """The input is understood, but the rules do not allow it.

    A mark such as (rule B7) in the message is the number of the rule in docs/rules.md.

    Examples
    --------
    >>> import catan_lab as cl
    >>> cl.Racer(cl.Board.beginners(), hand="20 ore")
    Traceback (most recent call last):
    catan_lab.errors.RuleError: hand and stash hold 20 ore, but the game has only 19 (rule B2)
    """


class LimitError(CatanError):
    """The rules allow the input, but it is past one of the kit's stated limits.

    A number over its argument's limit, such as `laps=101`, is both a `LimitError` and a `ReadError`.

    Examples
    --------
    >>> import catan_lab as cl
    >>> try:
    ...     cl.Rules(laps=101)
    ... except cl.LimitError as error:
    ...     print(error)
    laps must be a whole number from 1 to 100, which is the kit's limit, not 101
    """


class OverLimitError(LimitError, ReadError):
    """A number past one of the kit's limits. It is out of its argument's range too, so it is caught as either."""


class GameError(CatanError):
    """A game broke off, at a faulty move of its file or of a bot.

    Attributes
    ----------
    move : int
        The faulty move's number, from 1.
    game : Game
        The game with all the moves before that one, to look at or to play on.

    Examples
    --------
    A bot that ends its turn when it should place a piece:

    >>> import catan_lab as cl
    >>> try:
    ...     cl.play("rally", bots=[lambda view: "end"] * 3, seed=1)
    ... except cl.GameError as error:
    ...     print(error.move, len(error.game.moves))
    1 0
    """

    def __init__(self, message: str, game: Any = None, move: int = 0) -> None:
        super().__init__(message)
        self.game = game
        self.move = move


def quote(value: object) -> str:
    """The user's own value for a message, cut short if it is long."""
    text = repr(value)
    if len(text) <= _LONGEST_QUOTE:
        return text
    return text[: _LONGEST_QUOTE - len("...")] + "..."


def suggest(word: object, known: Iterable[str]) -> str:
    """A hint at the nearest known word, or nothing."""
    close = get_close_matches(str(word)[:_LONGEST_MISSPELLING], list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""
