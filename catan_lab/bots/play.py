"""Games between bots."""

from collections.abc import Callable, Iterable
from typing import Any

from catan_lab.board.board import Board
from catan_lab.bots.loop import BotLoop
from catan_lab.bots.roster import DEFAULT, bot_name, read_bots
from catan_lab.checks import check_type
from catan_lab.engine.player_state import PlayerState
from catan_lab.errors import ReadError, RuleError
from catan_lab.game.game import NAMES, Game, table_of
from catan_lab.game.notation import read_names
from catan_lab.rules.options import Rules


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
    """Play on to the end, or until one player has finished."""
    if len(given) != len(game.players):
        raise ReadError(f"there are {len(game.players)} players and {len(given)} bots; give one bot for each player")
    game.notes["bots"] = list(map(bot_name, given))
    table, limit = table_of(game), game.rules.turn_limit
    loop = BotLoop(game, dict(zip(game.players, given, strict=True)))
    while not table.over and table.turn <= limit and not (until and until.finished):
        in_opening, active = not table.turn, table.active
        loop.play_turn()
        if after_turn and not in_opening:
            after_turn(active)
    return game
