"""The kit's bots by name, and what counts as a bot."""

from collections.abc import Callable
from typing import Any, Protocol

from catan_lab._checks import as_list, check_choice
from catan_lab.board.building import FEWEST_PLAYERS, MOST_PLAYERS
from catan_lab.bots.planner import Builder, Planner
from catan_lab.bots.random_bot import Random
from catan_lab.bots.sprinter import Sprinter
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.errors import OverLimitError, ReadError, quote


class Bot(Protocol):
    """Chooses its own moves, and answers other players' offers."""

    def choose(self, view: View) -> Move: ...

    def accept(self, view: View, offer: Move) -> bool: ...


def _expert() -> Bot:
    from catan_lab.bots.expert import Expert  # only this bot needs the solver

    return Expert()


BOTS: dict[str, Callable[[], Bot]] = {kind.name: kind for kind in (Random, Sprinter, Builder, Planner)}
BOTS["expert"] = _expert
DEFAULT = ("planner",) * MOST_PLAYERS


def bot(name: str) -> Bot:
    """One of the kit's bots, for a bot of your own to hand choices to.

    A bot of your own is a function that takes a view of the game and returns a move, as a `Move` or as text. It can
    also be a class or an object with a method `choose(view)`, and perhaps `accept(view, offer)`.

    Parameters
    ----------
    name : {"random", "sprinter", "builder", "planner", "expert"}
        Which bot. `docs/bots.md` says how each one plays.

    Returns
    -------
    Bot
        A new bot. Its `choose(view)` gives a move, and its `accept(view, offer)` gives True or False. It keeps a plan
        between moves, so make one for each seat.

    Raises
    ------
    CatanError
        If there is no bot of that name.

    Examples
    --------
    A planner that leaves the robber to chance:

    >>> import catan_lab as cl
    >>> planner = cl.bot("planner")
    >>> def careless(view):
    ...     if view.kinds == ("robber",):
    ...         return view.random.choice(view.legal_moves())
    ...     return planner.choose(view)
    >>> cl.play("regatta", bots=[careless, "sprinter", "sprinter"], seed=1).notes["bots"]
    ['careless', 'sprinter', 'sprinter']
    """
    return BOTS[check_choice("a bot", name, BOTS)]()


def bot_name(given: Any) -> str:
    """What to call a bot in a game's notes and in errors."""
    if isinstance(given, str):
        return check_choice("a bot", given, BOTS)
    if not callable(getattr(given, "choose", given)):
        raise ReadError(f"a bot is a name, a function of the view, or has a method choose(view), unlike {quote(given)}")
    names = (getattr(given, "name", None), getattr(given, "__name__", None), type(given).__name__)
    return next(name for name in names if isinstance(name, str))


def read_bots(bots: object) -> list[Any]:
    """Check a user's list of bots, one for each seat."""
    given = as_list("bots", bots)
    if not FEWEST_PLAYERS <= len(given) <= MOST_PLAYERS:
        error = OverLimitError if len(given) > MOST_PLAYERS else ReadError
        raise error(f'give a bot for each of 3 or 4 seats, as in ["planner"] * 4, not {len(given)}')
    for entry in given:
        bot_name(entry)  # raises if it is not a bot
    return given
