"""The best moves at any point of a race, with reasons."""

from __future__ import annotations

import html
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from catan_lab.bots import opening, prospects
from catan_lab.bots.planner import Planner
from catan_lab.bots.view import View
from catan_lab.checks import check_int, check_type, check_within_limit, known
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import stream
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Player, PlayerState
from catan_lab.errors import LimitError, RuleError
from catan_lab.estimate.income import corner_earnings, earnings_of
from catan_lab.game.game import Game, table_of
from catan_lab.game.notation import read_player
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import TILES_AT
from catan_lab.island.resources import RESOURCES, Cards, counts_of_one
from catan_lab.planning import win_chances
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.candidates import CandidatePlan, gambles
from catan_lab.planning.move_evaluator import MoveEvaluator, with_cards
from catan_lab.races import races
from catan_lab.rules import prices
from catan_lab.rules.builds import NO_BUILDS
from catan_lab.solver.deadline import MAX_WITHIN

# All set by trial.
_LEAST_OPENINGS = 4  # that are solved, however few hints are asked for
_CANDIDATES = 2  # plans under which moves are weighed
_WORK = 3e6  # hands that may be solved for those
_DEADLINE_LEVEL = 1  # of the set of hands; a chance is then right to about 0.001
_MOST_ROBBERIES = 20  # that are listed
_BASE_THEFT_WEIGHT = 0.05  # added to a victim's income of each resource, when guessing which card is stolen


class Hint(NamedTuple):
    move: Move
    value: float
    reason: str


class Hints:
    """The best moves at one moment, and everyone's chance of winning. `hints` returns them.

    Attributes
    ----------
    moves : tuple of Move
        The best first; `game.play` takes any of them. Empty if the player has no move.
    table : pandas.DataFrame
        Each `move`, its mean own `turns` to finish (or with `by_turn`, its `chance`), and a `reason`.
    chances : dict or None
        Each player's estimated chance of winning. None until the opening is complete.
    method : str
        How those chances are estimated.

    Examples
    --------
    >>> import catan_lab as cl
    >>> hints = cl.hints(cl.play("rally", seed=1).at(40))
    >>> list(hints.table)
    ['move', 'turns', 'reason']
    >>> round(sum(hints.chances.values()), 6)
    1.0
    """

    def __init__(self, found: list[Hint], column: str, note: str, chances: dict[str, float] | None) -> None:
        self.moves = tuple(hint.move for hint in found)
        rows = [(str(hint.move), hint.value, hint.reason) for hint in found]
        self.table = pd.DataFrame(rows, columns=["move", column, "reason"], index=pd.RangeIndex(1, len(rows) + 1))
        self.chances = chances
        self.method = win_chances.METHOD
        self._note = note

    def _odds(self) -> str:
        if self.chances is None:
            return "Chances of winning are given once the opening is complete."
        listed = ", ".join(f"{name} {chance:.0%}" for name, chance in self.chances.items())
        if max(self.chances.values()) < 1:
            return f"Chances of winning: {listed} ({self.method})."
        return f"Chances of winning: {listed}"

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            table = self.table.to_html(float_format="{:.2f}".format, border=0) if self.moves else ""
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
    """What should I play now, and who is winning?

    Moves are weighed under a few likely routes and builds, coarsely solved, from what the player can see. A move that
    fits none of those is not listed, nor are offers to other players.

    Parameters
    ----------
    game : Game
        A Rally or a Regatta, at any point.
    player : str, optional
        Whom to advise. By default, whoever is to move.
    count : int, default 3
        The most moves to list.
    by_turn : int, optional
        Rank the moves by the chance of finishing by this own turn, counted from the player's first, and not by the
        mean time. It may lie up to 200 turns ahead.

    Returns
    -------
    Hints
        The best moves with their reasons, and everyone's chance of winning.

    Raises
    ------
    CatanError
        If the game is no race or has no such player, or `by_turn` is out of range or given during the opening.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("rally", seed=1).at(40)
    >>> best = cl.hints(game).moves[0]
    >>> best in game.legal_moves()
    True
    """
    check_race(game)
    table = table_of(game)
    count = check_int("count", count, 1)
    advised = table.mover if player is None else table.named[read_player(player, game.players)]
    view = View(table, advised, stream(0, "hints"))
    chances = prospects.win_chances(view) if table.turn else None
    if why := _why_no_move(table, advised):
        return Hints([], "turns", why, chances)
    if table.turn and not (position := prospects.own_position(view)).race.can_finish(position):
        return Hints([], "turns", f"{advised.name} is in a dead end, and can win only on points.", chances)
    note = f"For {advised.name}: the mean own turns to finish alone with the dice, this one included, coarsely solved."
    if not table.turn:
        if by_turn is not None:
            raise RuleError("by_turn needs a complete opening; leave it out until then")
        return Hints(list(_opening_hints(table, advised, count))[:count], "turns", note, chances)
    if by_turn is None:
        found = [hint._replace(value=1 + hint.value) for hint in _turn_hints(view, None)]
        return Hints(found[:count], "turns", note, chances)
    now = advised.turns if advised is table.active else advised.turns + 1
    within = 1 + check_within_limit("by_turn", by_turn, now, now + MAX_WITHIN - 1) - now
    note = f"For {advised.name}, in own turn {now}: the chance of finishing by own turn {by_turn}, alone with the dice."
    found = [hint._replace(value=max(0.0, 1 - hint.value)) for hint in _turn_hints(view, within)]
    return Hints(found[:count], "chance", note, chances)


def _why_no_move(table: BaseGame, player: PlayerState) -> str | None:
    if table.over:
        return "The game is over."
    if player.finished:
        return f"{player.name} has finished."
    if not table.allowed_kinds(player):
        return f"{player.name} has no move now."
    return None


def _opening_hints(table: BaseGame, player: PlayerState, count: int) -> Iterator[Hint]:
    for solved, move in opening.solved(table, player, max(_LEAST_OPENINGS, count)):
        others = [corner for corner in solved.settlements if corner != move.place and corner not in player.settlements]
        hoped = f"with {' and '.join(others)} to follow" if others else "with both settlements placed"
        route = f"the route {' '.join(solved.tiles)}" if solved.tiles else f"the race from {solved.start}"
        builds = ", ".join(map(str, solved.builds)) if solved.builds else "no builds"
        yield Hint(move, solved.turns, f"for {route}, {hoped}, then {builds}")


def _turn_hints(view: View, within: int | None) -> list[Hint]:
    """The hints after the opening, the best first.

    A hint's value is the mean turns after this one. With `within`, it is the chance of needing more turns than that.
    """
    evaluator = prospects.evaluator_for(view, CandidateValues(within=within))
    long_shots = []
    if within is not None:
        _solve_likeliest_in_time(evaluator, within)
        long_shots = gambles(evaluator.position)
    evaluator.values.refresh(evaluator.position, _CANDIDATES, long_shots, work=_WORK)
    planner = Planner()
    planner.look(view, own_turn=True)
    if "robber" in view.kinds:
        return _robber_hints(evaluator, planner)
    ranked = evaluator.ranked(prospects.choices(view))
    # Every part of a pile can be stashed; the best stash of each resource is enough to show.
    best_stashes = {tuple(move.gives): move for _, move in reversed(ranked) if move.kind == "stash"}
    found = [
        Hint(move, value, _reason(evaluator, move))
        for value, move in ranked
        if move.kind != "stash" or move in best_stashes.values()
    ]
    if card := planner.play_card():
        gain = f"takes {card.gets}" if card.gets else "costs nothing; what it brings is not counted here"
        found.insert(0, Hint(card, min(evaluator.after(card), evaluator.now()), gain))
    if found:
        return found
    move = planner.choose(view)
    reason = "it is free" if move.kind == "road" else "no move is seen to change the race"
    return [Hint(move, evaluator.now(), reason)]


def _solve_likeliest_in_time(evaluator: MoveEvaluator, within: int) -> None:
    """The route with the best chance, solved finely: a coarse chance could fall short of that of ordinary play."""
    position = evaluator.position
    with suppress(LimitError):
        route = position.race.fastest_route(position, by_turn=within)
        evaluator.values.add_finer(position, CandidatePlan(route, NO_BUILDS), _DEADLINE_LEVEL)


def _robber_hints(evaluator: MoveEvaluator, planner: Planner) -> list[Hint]:
    """In the planner's order, since the harm to rivals is outside the solo model."""
    view = planner.view
    moves = view.legal_moves("robber")
    found: list[Hint] = []
    while moves and len(found) < _MOST_ROBBERIES:
        move = planner.rob(moves)
        moves.remove(move)
        blocked = [
            player.name
            for player in map(view.player, view.players)
            if any(move.place in TILES_AT[corner] for corner in player.settlements + player.cities)
        ]
        reason = f"blocks {' and '.join(blocked)}" if blocked and move.place in view.board.chips else "blocks nobody"
        if move.other:
            reason += f", and takes a card from {move.other}'s {'stash' if move.from_stash else 'hand'}"
            found.append(Hint(move, _value_after_theft(evaluator, view.player(move.other)), reason))
        else:
            found.append(Hint(move, evaluator.now(), reason))
    return found


def _value_after_theft(evaluator: MoveEvaluator, victim: Player) -> float:
    """The mean over the stolen card, which is taken to follow the victim's income."""
    racer = evaluator.position.racer
    earnings = earnings_of(corner_earnings(racer.board, racer.players), victim.settlements, victim.cities)
    weights = [_BASE_THEFT_WEIGHT + income for income in earnings.income]
    values = [evaluator.now(with_cards(evaluator.state, counts_of_one(resource, 1))) for resource in RESOURCES]
    return add_up(weight * value for weight, value in zip(weights, values, strict=True)) / add_up(weights)


def _reason(evaluator: MoveEvaluator, move: Move) -> str:
    """What a move is for, under the candidate plan that is best after it."""
    racer, race = evaluator.position.racer, evaluator.position.race
    after = evaluator.state_after(move)
    tiles, builds = evaluator.values.best(after).candidate
    tiles_ahead = tiles[tiles.index(str(after.at)) + 1 :] if tiles else ()
    still_to_build = sorted(builds - after.pieces)
    kept = Cards.of(after.hand)
    match move.kind:
        case "roll":
            return "the turn begins with it"
        case race.advance_kind:
            return race.explain_advance(evaluator.position, move, kept, tiles_ahead)
        case "stash":
            return f"safe from a 7, on the way by {' '.join(tiles_ahead)}"
        case "trade":
            return f"turns {move.gives} into 1 {next(iter(move.gets))}, and then holds {kept}"
        case "discard":
            return f"keeps {kept}"
        case "city" | "settle":
            more = add_up(corner_earnings(racer.board, racer.players)[known(move.place)].income)
            return f"brings {more:.2f} more cards a turn"
        case "road":
            if sites := [place for piece, place in still_to_build if piece == "settle"]:
                return f"leads to a settlement on {sites[0]}"
            if tiles_ahead:
                return f"for a cheaper way by {' '.join(tiles_ahead)}"
            return "leads on"
        case "buy":
            return "its price is counted here, but not what the card may bring"
    reason = f"keeps {kept}"
    if prices.discards(sum(after.hand), racer.rules.hand_limit):
        reason += ", which a 7 would halve"
    if still_to_build:
        reason += f"; in view: {', '.join(map(str, still_to_build))}"
    return reason
