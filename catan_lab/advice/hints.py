"""The best moves at any point of a race, with reasons."""

from __future__ import annotations

import html
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from catan_lab.bots import opening, prospects
from catan_lab.bots.planner import Planner
from catan_lab.bots.view import View
from catan_lab.checks import check_int, check_type, check_within_limit
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import stream
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState
from catan_lab.errors import RuleError
from catan_lab.estimate.income import corner_earnings, earnings_of
from catan_lab.game.game import Game, table_of
from catan_lab.game.notation import read_player
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import TILES_AT
from catan_lab.island.resources import RESOURCES, Cards, only
from catan_lab.planning import win_chances
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.candidates import gambles
from catan_lab.planning.move_evaluator import MoveEvaluator, plus
from catan_lab.races import races
from catan_lab.rules import prices
from catan_lab.solver.deadline import MAX_WITHIN

_SOLVES, _WORK = 4, 3e6


class Hint(NamedTuple):
    move: Move
    value: float
    reason: str


class Hints:
    """What `hints` returns: `moves`, the best first, their `table`, and everyone's `chances` of winning."""

    def __init__(self, found: list[Hint], column: str, note: str, odds: dict[str, float] | None) -> None:
        self.moves = tuple(hint.move for hint in found)
        rows = [(str(hint.move), hint.value, hint.reason) for hint in found]
        self.table = pd.DataFrame(rows, columns=["move", column, "reason"], index=pd.RangeIndex(1, len(rows) + 1))
        self.chances, self.method, self._note = odds, win_chances.METHOD, note

    def _odds(self) -> str:
        if self.chances is None:
            return "Chances of winning are given once the opening is complete."
        told = ", ".join(f"{name} {chance:.0%}" for name, chance in self.chances.items())
        return f"Chances of winning: {told}" + f" ({self.method})." * (max(self.chances.values()) < 1)

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            table = self.table.to_html(float_format="{:.2f}".format, border=0) * bool(self.moves)
        parts = f"<p>{html.escape(self._note)}</p>{table}<p>{html.escape(self._odds())}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'

    def __repr__(self) -> str:
        lines = [f"{move}: {value:.2f}; {reason}" for move, value, reason in self.table.itertuples(index=False)]
        return "\n".join([self._note, *lines, self._odds()])


def check_race(game: Game) -> None:
    check_type("game", game, Game)
    if game.variant not in races():
        raise RuleError("the base game has no race to forecast; this is for a Rally or a Regatta")


def hints(game: Game, player: str | None = None, *, count: int = 3, by_turn: int | None = None) -> Hints:
    """The best moves for whoever is to move, from what they can see, each with the mean own turns still needed.

    With `by_turn`, they are the moves with the best chance of finishing by that own turn, counted from the first.
    """
    check_race(game)
    table, count = table_of(game), check_int("count", count, 1)
    seat = table.mover if player is None else table.named[read_player(player, game.players)]
    view = View(table, seat, stream(0, "hints"))
    odds = prospects.win_chances(view) if table.turn else None
    if table.over or seat.finished or not table.moment(seat):
        why = "The game is over" if table.over else f"{seat.name} has {'finished' if seat.finished else 'no move now'}"
        return Hints([], "turns", f"{why}.", odds)
    note = f"For {seat.name}: the mean own turns to finish alone with the dice, this one included, coarsely solved."
    if not table.turn:
        if by_turn is not None:
            raise RuleError("by_turn needs a complete opening; leave it out until then")
        return Hints(list(_opening(table, seat, count))[:count], "turns", note, odds)
    within = None
    if by_turn is not None:
        now = seat.turns + (seat is not table.active)
        within = 1 + check_within_limit("by_turn", by_turn, now, now + MAX_WITHIN - 1) - now
        note = (
            f"For {seat.name}, in own turn {now}: the chance of finishing by own turn {by_turn}, alone with the dice."
        )
    evaluator = prospects.evaluator_for(view, CandidateValues(within=within))
    evaluator.values.refresh(evaluator.position, 2, gambles(evaluator.position) if within else (), work=_WORK)
    found = _in_play(evaluator, view)[:count]
    found = [hint._replace(value=1 + hint.value if within is None else max(0.0, 1 - hint.value)) for hint in found]
    return Hints(found, "turns" if within is None else "chance", note, odds)


def _opening(table: BaseGame, seat: PlayerState, count: int) -> Iterator[Hint]:
    for pair, move in opening.solved(table, seat, max(_SOLVES, count)):
        others = [corner for corner in pair.settlements if corner != move.place and corner not in seat.settlements]
        hoped = f"with {' and '.join(others)} to follow" if others else "with both settlements placed"
        route = f"the route {' '.join(pair.tiles)}" if pair.tiles else f"the race from {pair.start}"
        yield Hint(move, pair.turns, f"for {route}, {hoped}, then {', '.join(map(str, pair.builds)) or 'no builds'}")


def _in_play(evaluator: MoveEvaluator, view: View) -> list[Hint]:
    planner = Planner()
    planner.look(view, True)
    if "robber" in view.kinds:
        return _robberies(evaluator, planner)
    ranked = evaluator.ranked(prospects.choices(view))
    # Every part of a pile can be stashed; the whole is enough to show.
    stashes = {(*move.gives,): move for _, move in reversed(ranked) if move.kind == "stash"}
    found = [
        Hint(move, value, _reason(evaluator, move))
        for value, move in ranked
        if move.kind != "stash" or move in stashes.values()
    ]
    if card := planner.play_card():
        gain = f"takes {card.gets}" if card.gets else "costs nothing; what it brings is not in the figure"
        found.insert(0, Hint(card, min(evaluator.after(card), evaluator.now()), gain))
    if not found:
        move = planner.choose(view)
        found = [
            Hint(move, evaluator.now(), "no move is seen to change the race" if move.kind != "road" else "it is free")
        ]
    return found


def _robberies(evaluator: MoveEvaluator, planner: Planner) -> list[Hint]:
    """In the planner's order, since the harm to rivals is outside the solo model."""
    view, found = planner.view, list[Hint]()
    moves = view.legal_moves("robber")
    while moves and len(found) < 20:
        moves.remove(move := planner.rob(moves))
        blocked = [
            one.name
            for one in map(view.player, view.players)
            if any(move.place in TILES_AT[at] for at in one.settlements + one.cities)
        ]
        reason = f"blocks {' and '.join(blocked)}" if blocked and move.place in view.board.chips else "blocks nobody"
        value = evaluator.now()
        if move.other:
            victim = view.player(move.other)
            odds = [0.05 + flow for flow in earnings_of(planner.corners, victim.settlements, victim.cities).income]
            loot = [evaluator.now(plus(evaluator.state, only(resource, 1))) for resource in RESOURCES]
            value = add_up(a * b for a, b in zip(odds, loot, strict=True)) / add_up(odds)
            reason += f", and takes a card from {move.other}'s {'stash' if move.from_stash else 'hand'}"
        found.append(Hint(move, value, reason))
    return found


def _reason(evaluator: MoveEvaluator, move: Move) -> str:
    racer, after = evaluator.position.racer, evaluator.state_after(move)
    candidate = evaluator.values.best(after).candidate
    race, tiles = evaluator.position.race, candidate.tiles
    tiles_ahead = tiles[tiles.index(str(after.at)) + 1 :] if tiles else ()
    ahead = " ".join(tiles_ahead)
    kept = Cards.of(after.hand)
    match move.kind:
        case "roll":
            return "the turn begins with it"
        case race.advance_kind:
            return race.explain_advance(evaluator.position, move, kept, tiles_ahead)
        case "stash":
            return f"safe from a 7, on the way by {ahead}"
        case "trade":
            return f"turns {move.gives} into 1 {next(iter(move.gets))}, and then holds {kept}"
        case "discard":
            return f"keeps {kept}"
        case "city" | "settle":
            more = add_up(corner_earnings(racer.board, racer.players)[move.place or ""].income)
            return f"brings {more:.2f} more cards a turn"
        case "road":
            towns = [place for piece, place in sorted(candidate.builds - after.pieces) if piece == "settle"]
            return (
                f"leads to a settlement on {towns[0]}"
                if towns
                else f"for a cheaper way by {ahead}"
                if ahead
                else "leads on"
            )
        case "buy":
            return "the figure has its price, but not what the card may bring"
    saving = [str(build) for build in sorted(candidate.builds - after.pieces)]
    risk = ", which a 7 would halve" * bool(prices.discards(sum(after.hand), racer.rules.hand_limit))
    return f"keeps {kept}{risk}" + f"; in view: {', '.join(saving)}" * bool(saving)
