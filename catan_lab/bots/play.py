"""Games between bots."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

from catan_lab.board.board import Board
from catan_lab.bots.planner import Builder, Planner
from catan_lab.bots.random_bot import Random
from catan_lab.bots.sprinter import Sprinter
from catan_lab.bots.view import View
from catan_lab.checks import as_list, check_choice, check_type
from catan_lab.engine.luck import stream
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState, holds
from catan_lab.errors import CatanError, GameError, OverLimitError, ReadError, RuleError, quote
from catan_lab.game.game import NAMES, Game
from catan_lab.game.notation import read_move, read_names
from catan_lab.rules.options import Rules
from catan_lab.rules.supply import FEWEST_PLAYERS, MOST_PLAYERS

MAX_TURN = 2000  # moves and offers in one turn


class Bot(Protocol):
    def choose(self, view: View) -> Move: ...

    def accept(self, view: View, offer: Move) -> bool: ...


def _expert() -> Bot:
    from catan_lab.bots.expert import Expert  # only this bot needs the solver

    return Expert()


BOTS: dict[str, Callable[[], Bot]] = {kind.name: kind for kind in (Random, Sprinter, Builder, Planner)}
BOTS["expert"] = _expert
DEFAULT = ("planner",) * MOST_PLAYERS


def bot(name: str) -> Bot:
    """One of the kit's bots, for a bot of your own to hand choices to."""
    return BOTS[check_choice("a bot", name, BOTS)]()


def bot_name(given: Any) -> str:
    if isinstance(given, str):
        return check_choice("a bot", given, BOTS)
    if not callable(getattr(given, "choose", given)):
        raise ReadError(f"a bot is a name, a function of the view, or has a method choose(view), unlike {quote(given)}")
    names = (getattr(given, "name", None), getattr(given, "__name__", None), type(given).__name__)
    return next(name for name in names if isinstance(name, str))


def read_bots(bots: object) -> list[Any]:
    given = as_list("bots", bots)
    if not FEWEST_PLAYERS <= len(given) <= MOST_PLAYERS:
        error = OverLimitError if len(given) > MOST_PLAYERS else ReadError
        raise error(f'give a bot for each of 3 or 4 seats, as in ["planner"] * 4, not {len(given)}')
    for one in given:
        bot_name(one)
    return given


class Seated:
    """A bot at its seat. What a user's own bot answers is read like typed text."""

    def __init__(self, given: Any, view: View) -> None:
        self.view, self.trusted = view, isinstance(given, str)
        player: Any = bot(given) if self.trusted else given() if isinstance(given, type) else given
        self._choose: Callable[[View], Move] = getattr(player, "choose", player)
        self.choose: Callable[[], Move] = partial(self._choose if self.trusted else self._read, view)
        self.accept = getattr(player, "accept", lambda view, offer: False)

    def _read(self, view: View) -> Move:
        move = read_move(self._choose(view), view.players, view.name)
        if move.player != view.name:
            raise RuleError(f'"{move}" is a move for another player')
        if move.outcome is not None or move.guessed:
            raise RuleError(f'"{move}" names its own chance outcome; leave that out')
        return move


def play(
    variant: str,
    *,
    bots: Iterable[Any] = DEFAULT,
    seed: int | None = None,
    board: Board | None = None,
    rules: Rules | None = None,
    players: Iterable[str] | None = None,
) -> Game:
    """A whole game of "rally", "regatta" or "base", with a bot in each seat. One seed gives one game."""
    given = read_bots(bots)
    names = NAMES[: len(given)] if players is None else read_names(players)
    if bots is DEFAULT:
        given = given[: len(names)]
    return run(Game(variant, board=board, players=names, rules=rules, seed=seed), given)


def play_on(game: Game, *, bots: Iterable[Any] | None = None, seed: int | None = None) -> Game:
    """A copy of a game, played to its end by bots: planners, unless given. A `seed` brings other dice."""
    check_type("game", game, Game)
    if game.to_move is None or game.turn > game.rules.turn_limit:
        raise RuleError("that game is over, or past its turn limit; go back first, with game.at(move)")
    given = read_bots(DEFAULT[: len(game.players)] if bots is None else bots)
    return run(game.at(len(game.moves), seed=seed), given)


def run(
    game: Game,
    given: list[Any],
    after_turn: Callable[[PlayerState], None] | None = None,
    until: PlayerState | None = None,
) -> Game:
    """Play on to the end, or until one seat has finished."""
    if len(given) != len(game.players):
        raise ReadError(f"there are {len(game.players)} players and {len(given)} bots; give one bot for each player")
    table, luck, moves, limit = game._table, game._luck, game._moves, game.rules.turn_limit
    game.notes["bots"] = list(map(bot_name, given))
    asked, move, seated = table.players[0], None, {}
    try:
        for at, asked in enumerate(table.players):
            seated[asked] = Seated(given[at], View(table, asked, stream(game.seed, f"bot {at}")))
        while not table.over and table.turn <= limit and not (until and until.finished):
            turn, active, refused = table.turn, table.active, seated[table.active].view._refused
            for _ in range(MAX_TURN):
                asked, move = table.mover, None
                move = seated[asked].choose()
                if move.kind == "offer" and move.kind in table.moment(asked):
                    asked = table.check_offer(asked, move)
                    if not (holds(asked.hand, move.gets) and seated[asked].accept(seated[asked].view, move)):
                        refused.append(move)
                        continue
                moves.append(table.make(move, luck))
                if table.over or table.turn != turn:
                    break
            else:
                asked = table.active
                raise RuleError(f"it made {MAX_TURN:,} moves and offers without ending its turn")
            refused.clear()
            if after_turn and turn:
                after_turn(active)
    except Exception as error:
        name = game.notes["bots"][table.players.index(asked)]
        what = str(error) if isinstance(error, CatanError) else f"it raised {type(error).__name__}: {error}"
        doing = f' ("{move}")' if move else ""
        where = f"the bot {name}, playing {asked.name}, failed at move {len(moves) + 1}{doing} of seed {game.seed}"
        raise GameError(f"{where}: {what}. The game so far is this error's .game", game, len(moves) + 1) from error
    return game
