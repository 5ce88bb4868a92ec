"""Why it is not the moment for a move."""

from catan_lab.engine.player_state import PlayerState
from catan_lab.engine.table import Table

_NOT_IN_THIS_GAME = {
    "offer": "these rules have no trades between players (player_trades)",
    "win": "a win is not a move to choose; it comes by itself (rules B10, R7, G5)",
}
_ONLY_WHEN_DUE = {
    "start": "every car or ship has its start already (rules R1, G1)",
    "discard": "nobody has to discard now; that follows a 7, for hands over the limit (rule B5)",
    "robber": "the robber moves only after a 7 or a knight (rules B5, B8)",
}


def why_not(table: Table, player: PlayerState, kind: str, in_variant: bool) -> str:
    """The message for a kind of move that this player may not make now, or that the variant does not have."""
    if table.over and table.winner:
        return f"{table.winner.name} has won, and no move follows the end of the game (rules B10, R7, G5)"
    if not in_variant:
        return table.refusals.get(kind) or _NOT_IN_THIS_GAME[kind]
    if table.due:
        return f"first {_describe_due_move(table, *table.due[0])}"
    if kind in _ONLY_WHEN_DUE:
        return _ONLY_WHEN_DUE[kind]
    if player is not table.active:
        return (
            f"it is {table.active.name}'s turn, not {player.name}'s, until {table.active.name} ends it (rules B4, B6)"
        )
    if kind == "roll":
        return f"{player.name} has rolled already, and a turn has one roll (rule B4)"
    if player.finished and kind != "end":
        return f"{player.name} has finished, and now only rolls, discards, moves the robber and ends (race_on)"
    return f"{player.name} must roll first (rules B4, B6)"


def _describe_due_move(table: Table, player: PlayerState, kind: str) -> str:
    if kind == "discard":
        size = sum(player.hand.values())
        limit = table.rules.hand_limit
        owed = table.cards_to_discard(player)
        return f"{player.name}, who holds {size} cards, over the limit of {limit}, must discard {owed} (rule B5)"
    duties = {
        "start": "draw a start (random_starts)" if table.deals_start else "choose a start (rules R1, G1)",
        "settle": "place a settlement (rule B3)",
        "road": "place a free road (rule B8)" if table.turn else "place a road (rule B3)",
        "robber": "move the robber (rule B5)",
    }
    return f"{player.name} must {duties[kind]}"
