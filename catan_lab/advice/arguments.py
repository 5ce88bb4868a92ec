"""Checks of the arguments that all advice on a game takes."""

from catan_lab._checks import check_type, check_within_limit
from catan_lab.errors import RuleError
from catan_lab.game.game import Game, has_unknown_cards
from catan_lab.races import races

MAX_GAMES = 100_000


def check_race(game: Game) -> None:
    check_type("game", game, Game)
    if game.variant not in races():
        raise RuleError("the base game has no race to forecast; this is for a Rally or a Regatta")


def read_games(games: object) -> int:
    return check_within_limit("games", games, 1, MAX_GAMES)


def why_cards_are_needed(game: Game, name: str) -> str | None:
    """Moves that are picked for a guessed hand would pass the guess off as a fact."""
    if not has_unknown_cards(game, name):
        return None
    return f'moves cannot be suggested while some of {name}\'s own cards are given as "?"'
