"""Games between bots."""

from collections.abc import Callable, Iterable
from typing import Any

from catan_lab._checks import check_type
from catan_lab.board.board import Board
from catan_lab.board.rules import Rules
from catan_lab.bots.loop import BotLoop
from catan_lab.bots.roster import DEFAULT, bot_name, read_bots
from catan_lab.engine.table import PlayerState
from catan_lab.errors import ReadError, RuleError
from catan_lab.game.game import NAMES, Game, table_of
from catan_lab.game.notation import read_names


def play(
    variant: str,
    *,
    bots: Iterable[Any] = DEFAULT,
    seed: int | None = None,
    board: Board | None = None,
    rules: Rules | None = None,
    players: Iterable[str] | None = None,
) -> Game:
    """Play a whole game, with a bot in each seat.

    Parameters
    ----------
    variant : {"rally", "regatta", "base"}
        The game to play.
    bots : list, optional
        A bot for each of 3 or 4 seats; planners by default. Each is a name ("random", "sprinter", "builder",
        "planner" or "expert") or a bot of your own: see `bot`.
    seed : int, optional
        The same seed gives the same game. By default a new one is drawn, and kept as the game's `seed`.
    board : Board, optional
        By default a random board, from the seed.
    rules : Rules, optional
        By default `Rules()`.
    players : list of str, optional
        The players' names in seat order. By default "red", "blue", "white" and "orange".

    Returns
    -------
    Game
        The game at its end, or at the rules' turn limit. Its `notes["bots"]` names the bots.

    Raises
    ------
    GameError
        If a bot raises an error, plays an illegal move or never ends its turn. The error's `game` is the game so far.
    CatanError
        If an argument is not understood, or there is not one bot for each player.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("regatta", bots=["planner", "random", "random"], seed=1)
    >>> game.winner
    'red'
    """
    given = read_bots(bots)
    names = NAMES[: len(given)] if players is None else read_names(players)
    if bots is DEFAULT:
        given = given[: len(names)]
    return run(Game(variant, board=board, players=names, rules=rules, seed=seed), given)


def play_on(game: Game, *, bots: Iterable[Any] | None = None, seed: int | None = None) -> Game:
    """Let bots finish a copy of a game, to see how it might have gone on.

    Parameters
    ----------
    game : Game
        A game that is not over. It is left as it is.
    bots : list, optional
        A bot for each player in seat order, as for `play`; planners by default.
    seed : int, optional
        A seed for other dice from here on. By default the game's own seed goes on.

    Returns
    -------
    Game
        A new game with the moves so far, and then the bots' moves.

    Raises
    ------
    RuleError
        If the game is over, or past its turn limit. Go back first, with `game.at(move)`.
    GameError
        If a bot raises an error, plays an illegal move or never ends its turn.
    CatanError
        If an argument is not understood, or there is not one bot for each player.

    Examples
    --------
    >>> import catan_lab as cl
    >>> begun = cl.play("regatta", bots=["sprinter"] * 3, seed=1).at(30)
    >>> finished = cl.play_on(begun, bots=["random", "planner", "random"], seed=2)
    >>> len(begun.moves), finished.winner
    (30, 'blue')
    """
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
    """Let the bots play `game` itself to its end, or until the player `until` has finished.

    `given` has a bot for each seat. `after_turn` is called with the player whose turn has just ended.
    """
    if len(given) != len(game.players):
        raise ReadError(f"there are {len(game.players)} players and {len(given)} bots; give one bot for each player")
    game.notes["bots"] = list(map(bot_name, given))
    table = table_of(game)
    limit = game.rules.turn_limit
    loop = BotLoop(game, dict(zip(game.players, given, strict=True)))
    while not table.over and table.turn <= limit and not (until and until.finished):
        in_opening = not table.turn
        active = table.active
        loop.play_turn()
        if after_turn and not in_opening:
            after_turn(active)
    return game
