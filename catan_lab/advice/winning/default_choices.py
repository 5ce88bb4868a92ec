"""The choices that `weigh` takes when it is given none, found on deals of the hidden cards."""

from collections.abc import Sequence

from catan_lab.advice.winning.plausible import plausible_choices
from catan_lab.bots.view import View
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move, stream
from catan_lab.engine.table import holds
from catan_lab.errors import RuleError
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, table_of
from catan_lab.play_outs.runner import Choice, PlayOuts
from catan_lab.play_outs.winning_line import Line, line_wins, winning_line

_DEALS = 50  # on which a win or a partner is checked; set by trial


def _some_deals(play_outs: PlayOuts) -> list[BaseGame]:
    return [play_outs.deal(f"choices {number}") for number in range(_DEALS)]


def _line_now(table: BaseGame) -> Line | None:
    return winning_line(table) if table.rolled and not table.due else None


def sure_win(game: Game, player: str) -> Line | None:
    """The moves with which the player whose turn it is wins now, on every deal that was tried."""
    play_outs = PlayOuts(table_of(game), HiddenCards(game, player), player, seed=0)
    line = _line_now(play_outs.deal("choices"))
    return line if line and all(line_wins(table, line) for table in _some_deals(play_outs)) else None


def _to_likeliest_partner(offer: Move, deals: Sequence[BaseGame]) -> Move:
    """A planner does not count cards, so it may ask the wrong player."""

    def times_able(name: str) -> tuple[int, bool]:
        return sum(holds(table.named[name].hand, offer.gets) for table in deals), name == offer.other

    return offer._replace(other=max((name for name in deals[0].named if name != offer.player), key=times_able))


def default_choices(play_outs: PlayOuts, player: str) -> list[Choice]:
    """A win in hand, and the plausible choices that some deal allows."""
    table = play_outs.deal("choices")
    if not table.allowed_kinds(table.named[player]):
        raise RuleError(
            f"{player} has no move now. To answer an offer, give it as the move, "
            f'as in "{table.active.name} trade 1 wood for 1 ore with {player}"'
        )
    choices = [
        (_to_likeliest_partner(choice[0], _some_deals(play_outs)),) if choice[0].kind == "offer" else choice
        for choice in plausible_choices(View(table, table.named[player], stream(0, "choices")))
    ]
    if line := _line_now(table):
        choices = [line, *(choice for choice in choices if choice != line[:1])]
    return [choice for choice in dict.fromkeys(choices) if play_outs.allows(choice)]
