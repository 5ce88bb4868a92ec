"""The choices that a user gives to `weigh`: read, checked, and named."""

from collections.abc import Sequence

from catan_lab._checks import as_list, not_none
from catan_lab.board.resources import fold_text
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import NO_LOOT, Move
from catan_lab.errors import OverLimitError, ReadError, RuleError
from catan_lab.game.notation import read_move
from catan_lab.play_outs.runner import Choice

NO_TRADE = "no trade"
MAX_CHOICES = 200
_REFUSALS = (NO_TRADE, "decline", "refuse", "reject")
_NEED_NO_CARDS = ("roll", "end")


def label_of(choice: Choice) -> str:
    """As in "red stash 2 ore, then end"."""
    if not choice:
        return NO_TRADE
    first, *others = choice
    return ", then ".join([str(first), *(str(move).removeprefix(f"{first.player} ") for move in others)])


def asker_of(moves: object, table: BaseGame) -> str:
    """Who asks, if nobody is named: the player whose own trades these all are, or else the mover."""
    if moves is None:
        return table.mover.name
    given = [moves] if isinstance(moves, Move) else as_list("moves", moves)
    single = [entry for entry in given[:MAX_CHOICES] if isinstance(entry, str | Move) and not _is_refusal(entry)]
    read = [read_move(str(entry).split(", then ")[0], list(table.named), table.mover.name) for entry in single]
    traders = {move.player if move.kind == "offer" else table.mover.name for move in read}
    return traders.pop() if len(traders) == 1 else table.mover.name


def _is_refusal(entry: object) -> bool:
    return entry is None or (isinstance(entry, str) and fold_text(entry).strip() in _REFUSALS)


def read_choices(moves: object, table: BaseGame, player: str) -> list[Choice]:
    """The different choices among a user's `moves`. A trade with nothing to compare it with gets "no trade"."""
    given = [moves] if isinstance(moves, Move) else as_list("moves", moves)
    if not given:
        raise ReadError("moves is empty; list the moves to weigh, or leave it out for the plausible ones")
    if len(given) > MAX_CHOICES:
        raise OverLimitError(f"up to {MAX_CHOICES} moves can be weighed at once, not {len(given):,}")
    choices = list(dict.fromkeys(_read_choice(entry, table, player) for entry in given))
    are_all_trades = all(len(choice) == 1 and choice[0].kind == "offer" for choice in choices)
    if are_all_trades and (len(choices) == 1 or player != table.active.name):
        choices.append(())
    return choices


def offers_to(player: str, choices: Sequence[Choice]) -> list[Move]:
    """The offers that others have made."""
    return [choice[0] for choice in choices if choice and choice[0].kind == "offer" and choice[0].player != player]


def _read_choice(entry: object, table: BaseGame, player: str) -> Choice:
    if _is_refusal(entry):
        return ()
    is_sequence = isinstance(entry, list | tuple) and not isinstance(entry, Move)
    parts = as_list("a choice", entry) if is_sequence else [entry]
    if len(parts) == 1 and isinstance(parts[0], str):
        parts = parts[0].split(", then ")  # as `label_of` writes it
    choice = tuple(_read_move(part, table, player) for part in parts)
    for move in choice[:-1]:
        if _is_left_to_chance(move, table):
            raise ReadError(f'"{move}" must be the last move of its choice, since chance decides what can follow it')
    return choice


def _read_move(typed: object, table: BaseGame, player: str) -> Move:
    move = read_move(typed, list(table.named), player)
    if isinstance(typed, str) and move.kind == "roll" and move.roll:
        raise ReadError(f'"{move}" is no choice; write "roll", or play that roll first and weigh what follows it')
    move = _without_outcome(move)
    if move.kind == "offer" and move.other == table.active.name:
        move = from_other_side(move)  # the engine takes a trade from the player whose turn it is
    is_own = player in (move.player, move.other) if move.kind == "offer" else player == move.player
    is_due = move.kind in table.allowed_kinds(table.named[move.player])
    if not is_own and is_due and move.kind not in _NEED_NO_CARDS:
        raise RuleError(f'"{move}" is a choice for {move.player}, not for {player}; pass player="{move.player}"')
    return move


def from_other_side(trade: Move) -> Move:
    """A trade between two players, as the partner would tell it."""
    return trade._replace(player=not_none(trade.other), other=trade.player, gives=trade.gets, gets=trade.gives)


def _without_outcome(move: Move) -> Move:
    """A move from `game.moves` names what chance decided, which nobody could choose."""
    if move.kind == "buy":
        return Move(move.player, move.kind)
    if move.kind == "robber" and move.resource != NO_LOOT:
        return move._replace(resource=None, guessed=False)
    return move._replace(roll=None)


def _is_left_to_chance(move: Move, table: BaseGame) -> bool:
    return table.takes_roll(move) or (move.kind == "robber" and move.other is not None)
