"""Where a race was won and lost.

Each player's expected finishing turn is the solo model's, under the best of a few routes and builds. Every change in it
is put down to one cause, so the parts add up:

- dice: what a roll would do to a racer alone, and how a try out of the desert falls;
- opponents: the robber, the bank running short, thefts either way, development cards played, sites taken, and the gain
  from a trade with a player;
- choices: what an own move loses against the best.
"""

from __future__ import annotations

import html
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from catan_lab.advice.hints import check_race
from catan_lab.bots.prospects import choices, evaluator_for
from catan_lab.bots.view import View
from catan_lab.checks import check_bool
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import stream
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError
from catan_lab.game.game import Game, steps_of
from catan_lab.island.resources import NO_CARDS
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.candidates import CandidatePlan, ranked_candidates
from catan_lab.planning.move_evaluator import MoveEvaluator, plus
from catan_lab.progress import watched
from catan_lab.races import RacePosition, race_named
from catan_lab.rules.builds import Build
from catan_lab.rules.racer import pieces_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

CAUSES = ["dice", "opponents", "choices"]
NOTICED = 0.1  # turns that a choice must cost to be listed
LEVEL = 0
_PIECES = ("road", "settle", "city")
_OWN_CHOICES = ("trade", "stash", "end", "discard", "buy", *_PIECES)

Row = dict[str, Any]


class _Follower:
    """Follows one player through the game."""

    def __init__(self, game: Game, name: str, building: bool) -> None:
        self.moves, self.name, self.building = game.moves, name, building
        self.values = CandidateValues(LEVEL, building, anew=True)
        self.evaluator: MoveEvaluator | None = None
        self.advance_kind = race_named(game.variant).advance_kind
        self.own_choices = (self.advance_kind, *_OWN_CHOICES)
        self._unused_random = stream(0, "review")

    def _view(self, table: BaseGame) -> View:
        return View(table, table.named[self.name], self._unused_random)

    def _own_way(self, position: RacePosition, at: int) -> Iterator[CandidatePlan]:
        """The player's own next builds and route, so that these are judged on their merits."""
        later = [move for move in self.moves[at:] if move.player == self.name]
        pieces, builds = pieces_of(position.racer), []
        for move in (move for move in later if move.kind in _PIECES and self.building):
            builds.append(Build(move.kind, move.place or ""))
            if move.kind != "road" or len(builds) == 3:
                break
        if builds and builds[0].place not in pieces.taken:
            routes = [candidate.tiles for _, candidate in ranked_candidates(position, 1, building=False)]
            yield CandidatePlan(routes[0], frozenset(builds))

    def look(self, table: BaseGame, at: int) -> tuple[MoveEvaluator, float]:
        """The expected finishing turn after so many moves."""
        seat = table.named[self.name]
        evaluator = evaluator_for(self._view(table), self.values)
        if seat.finished:
            return evaluator, seat.turns
        changed = self.evaluator is None or (evaluator.state.pieces, evaluator.position.start) != (
            self.evaluator.state.pieces,
            self.evaluator.position.start,
        )
        if changed or self.values.weed(evaluator.position) or not self.values.covers(evaluator.state):
            self.values.refresh(evaluator.position, 2, self._own_way(evaluator.position, at))
        return evaluator, seat.turns + (seat is not table.active) + evaluator.now()

    def follow(self, game: Game) -> Iterator[Row]:
        expected, foreseen, better = 0.0, None, None
        for at, (move, table) in enumerate(steps_of(game)):
            if not table.turn:
                continue
            seat, before = table.named[self.name], self.evaluator
            evaluator, now = self.look(table, at)
            row: Row = {"move": at, "player": self.name, "expected": now} | dict.fromkeys(CAUSES, 0.0)
            if move and before and math.isfinite(now - expected):
                row |= self._causes(move, before, evaluator, now - expected, foreseen)
                row["better"] = better if row["choices"] >= NOTICED else None
            if before is None or now != expected or any(row[cause] for cause in CAUSES):
                yield row
            if seat.finished:
                return
            self.evaluator, expected, foreseen, better = evaluator, now, None, None
            coming = self.moves[at] if at < len(self.moves) else None
            if coming and self.name == coming.player and coming.kind in self.own_choices:
                better = next(
                    (str(best) for _, best in evaluator.ranked(choices(self._view(table))) if best != coming), None
                )
                if coming.kind == self.advance_kind and coming.roll and math.isfinite(value := evaluator.after(coming)):
                    foreseen = value - evaluator.now()
            elif coming and coming.kind == "offer":
                better = "no trade"

    def _causes(
        self, move: Move, before: MoveEvaluator, after: MoveEvaluator, change: float, foreseen: float | None
    ) -> Row:
        own = move.player == self.name
        if move.kind == "roll":
            paid = before.position.racer.production.get(move.roll or 0)
            alone = plus(after.state._replace(hand=before.state.hand), paid.counts if paid else NO_CARDS)
            taken = after.now() - after.now(alone)
            return {"dice": change - taken, "opponents": taken}
        if own and move.kind == self.advance_kind and move.roll:
            return {"choices": foreseen or 0.0, "dice": change - (foreseen or 0.0)}
        if move.kind == "offer" and self.name in (move.player, move.other):
            return {"choices" if change > 0 else "opponents": change}
        free = move.kind == "road" and before.free
        return {"choices" if own and move.kind in self.own_choices and not free else "opponents": change}


class Review:
    """What `review` returns. All figures are own turns, and a positive change is a delay."""

    def __init__(self, game: Game, rows: Sequence[Row]) -> None:
        self.game = game
        found = pd.DataFrame(rows, columns=["move", "player", "expected", *CAUSES, "better"])
        found = found.sort_values("move", kind="stable", ignore_index=True)
        self.table = found.drop(columns="better")
        own = self.table.groupby("player", sort=False)
        parts = {"at first": own.expected.first()} | {cause: own[cause].sum() for cause in CAUSES}
        self.summary = pd.DataFrame(parts | {"at last": own.expected.last()})
        costly = found[found.choices >= NOTICED].sort_values("choices", ascending=False, kind="stable")
        costly = costly.assign(played=[str(game.moves[at - 1]) for at in costly.move], cost=costly.choices)
        self.mistakes = costly[["move", "player", "played", "better", "cost"]].reset_index(drop=True)

    def plot(self) -> Figure:
        """The expected finishing turns over the game, beside their causes."""
        from catan_lab.advice import pictures
        from catan_lab.figures import spec

        return spec.figure(pictures.review_chart(self))

    def _repr_html_(self) -> str:
        tables = [one.to_html(float_format="{:.2f}".format, border=0) for one in (self.summary, self.mistakes.head())]
        titles = map(html.escape, ("The expected finishing turn, and what changed it", "The costliest choices"))
        parts = "".join(f"<p>{title}</p>{table}" for title, table in zip(titles, tables, strict=True))
        return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'

    def __repr__(self) -> str:
        return f"{self.summary.round(2).to_string()}\n\n{self.mistakes.head().round(2).to_string()}"


def review(game: Game, *, builds: bool = True) -> Review:
    """Each player's expected finishing turn through a race. With `builds=False`, not building is never a mistake."""
    check_race(game)
    if not game.turn:
        raise RuleError("there is nothing to review before the opening is complete")
    game, building = game.at(len(game.moves)), check_bool("builds", builds)
    return Review(
        game,
        [row for name in watched(game.players, "reviewing") for row in _Follower(game, name, building).follow(game)],
    )
