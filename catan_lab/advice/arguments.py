"""Checks of the arguments that all advice on a game takes."""

from catan_lab.checks import check_type, check_within_limit
from catan_lab.errors import RuleError
from catan_lab.game.game import Game
from catan_lab.races import races

MAX_GAMES = 100_000


def check_race(game: Game) -> None:
    check_type("game", game, Game)
    if game.variant not in races():
        raise RuleError("the base game has no race to forecast; this is for a Rally or a Regatta")


def read_games(games: object) -> int:
    return check_within_limit("games", games, 1, MAX_GAMES)
