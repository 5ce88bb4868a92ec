"""Mending an earlier roll, and making the later moves again."""

from collections.abc import Sequence

from catan_lab.engine.moves import Move
from catan_lab.errors import CatanError
from catan_lab.game.game import Game, table_of
from catan_lab.game.revising import without_guess
from catan_lab.widgets.lab.table.match import Moment

_MOST_NAMED = 5


def past_rolls(game: Game) -> dict[str, int]:
    """The index of each roll among the moves, by a label, the latest first."""
    labels = {}
    turn = game.turn
    for index, move in reversed(list(enumerate(game.moves))):
        turn -= move.kind == "end"
        if move.kind == "roll":
            labels[f"turn {turn}: {move.player} rolled {move.roll}"] = index
    return labels


def with_roll_mended(moment: Moment, index: int, total: int) -> tuple[Moment, str]:
    """The moment with another total for one roll, and a notice of what became of the later moves."""
    game, moves = moment.game.at(index), moment.game.moves
    game.play(moves[index]._replace(roll=total))
    later = (*map(without_guess, moves[index + 1 :]), *moment.postponed)
    mended, notice = resumed(Moment(game, moment.controllers, moment.real_dice, postponed=later))
    return mended, f"The roll is now {total}. {notice}"


def resumed(moment: Moment) -> tuple[Moment, str]:
    """Make the postponed moves that are legal, until the game needs a discard or the robber that they do not have."""
    game = moment.copy()
    dropped: list[Move] = []
    for index, move in enumerate(moment.postponed):
        try:
            game.play(move)
        except CatanError:
            due = {kind for _, kind in table_of(game).due}
            if due and move.kind != "discard" and (move.kind not in due or "discard" in due):
                notice = f"{_list_of(dropped)} First record what is due now.".strip()
                return moment._replace(game=game, postponed=moment.postponed[index:]), notice
            dropped.append(move)
    return moment._replace(game=game, postponed=()), _list_of(dropped) or "All later moves were kept."


def _list_of(dropped: Sequence[Move]) -> str:
    """By their kinds alone, since their cards may be hidden."""
    if not dropped:
        return ""
    named = ", ".join(f"{move.player}'s {move.kind}" for move in dropped[:_MOST_NAMED])
    more = " and others" if len(dropped) > _MOST_NAMED else ""
    return f"Dropped, since the cards or the dice no longer allow them: {named}{more}. Undo brings everything back."
