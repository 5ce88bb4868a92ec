"""Where a race was won and lost.

Each player's expected finishing turn is the solo model's, under the best of a few routes and builds. Every change in it
is put down to one of the causes that `Review` lists, so the parts add up.
"""

from __future__ import annotations

import html
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from catan_lab._checks import check_bool, check_choice, not_none
from catan_lab._display import ShowsTables, figure, html_table, paragraph
from catan_lab._files import FilePath
from catan_lab._progress import watched
from catan_lab._tables import RoundedFrame
from catan_lab.board.racer import Build, pieces_of
from catan_lab.board.resources import NO_CARDS
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move, stream
from catan_lab.errors import RuleError
from catan_lab.game.game import Game
from catan_lab.races import RacePosition, race_named
from catan_lab.strategy.bots.view import View
from catan_lab.strategy.candidates import CandidatePlan, ranked_candidates
from catan_lab.strategy.chances import check_race
from catan_lab.strategy.evaluator import MoveEvaluator
from catan_lab.strategy.play_outs import Effort, PlayOuts
from catan_lab.strategy.values import CandidateValues, RaceState, with_cards
from catan_lab.strategy.weighing import NO_TRADE, from_other_side

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

CAUSES = ["dice", "opponents", "choices"]
NOTICED = 0.1  # turns that a choice must cost to be listed; less would list trifles
# More of each values a position better, and makes a review slower.
_SOLVER_LEVEL = 0  # how finely the candidates are solved
_CANDIDATES = 2  # solved at a time, beside the player's own plan
_FORKS_WORK = 6e6  # hands, for the best of those with a choice of routes
_MOST_OWN_BUILDS = 3  # in the player's own plan

# The chances of winning, round by round. More play-outs give a steadier curve, and take longer.
_CURVE = Effort(work=120_000, least=72, most=216)  # the work is for the whole curve, and the rest for each point
_MOST_POINTS = 30
_LEAST_SWING = 0.15  # of a turning point; less could be the play-outs' own noise
_MOST_TURNING_POINTS = 3
_SEED = 0  # one for all points, so that they share the dice of the turns to come, and the curve is steadier

_PIECES = ("road", "settle", "city")
_OWN_CHOICES = ("trade", "stash", "end", "discard", "buy", *_PIECES)

_ReviewRow = dict[str, Any]


class _Preview(NamedTuple):
    """What has to be worked out about a move before it is made."""

    alternative: str | None = None  # the best other move
    cost_of_trying: float = 0.0  # for a try that may fail: the turns that choosing it adds, however the dice fall


class _PlayerReview:
    """Follows one player through the game."""

    def __init__(self, game: Game, name: str, building: bool) -> None:
        self.game = game
        self.moves = game.moves
        self.name = name
        self.values = CandidateValues(_SOLVER_LEVEL, building, any_stash=True)
        self.advance_kind = race_named(game.variant).advance_kind
        self._unused_random = stream(0, "review")

    def rows(self) -> Iterator[_ReviewRow]:
        """A row for the end of the opening, and for each later move that changed something for this player."""
        before: MoveEvaluator | None = None
        expected_before = 0.0
        preview = _Preview()
        was_known = True
        for played, (move, record) in enumerate(self.game.record.replay()):
            table, shown = record.table_with_mean_cards(), record.table.named[self.name]
            if not table.turn:
                continue
            after, expected = self._evaluate(table, played, before)
            if move and self._is_own_choice(move) and expected >= expected_before + NOTICED:
                expected = self._with_fresh_forks(after, expected)
            change = expected - expected_before
            row: _ReviewRow = {"move": played, "player": self.name, "expected": expected} | dict.fromkeys(CAUSES, 0.0)
            if move and before and math.isfinite(change):
                row |= self._causes(move, before, after, change, preview.cost_of_trying)
                row["better"] = preview.alternative if row["choices"] >= NOTICED else None
            # Nobody is blamed for how they played cards that the kit has only estimated.
            is_known = not shown.unknown_hand and not shown.unknown_stash
            row["is_mistake"], was_known = was_known and is_known and row["choices"] >= NOTICED, is_known
            if before is None or expected != expected_before or any(row[cause] for cause in CAUSES):
                yield row
            if table.named[self.name].finished or played == len(self.moves):
                return
            before = after
            expected_before = expected
            preview = self._preview(self.moves[played], after)

    def _is_own_choice(self, move: Move) -> bool:
        return move.player == self.name and move.kind in (self.advance_kind, *_OWN_CHOICES)

    def _own_plan(self, position: RacePosition, played: int) -> list[CandidatePlan]:
        """What the player went on to build next, if anything, so that it is valued on its merits."""
        if not self.values.building:
            return []
        builds = []
        for move in self.moves[played:]:
            if move.player == self.name and move.kind in _PIECES:
                builds.append(Build(move.kind, not_none(move.place)))
                if move.kind != "road" or len(builds) == _MOST_OWN_BUILDS:
                    break
        if not builds or builds[0].place in pieces_of(position.racer).taken:
            return []
        _, quickest = ranked_candidates(position, 1, building=False)[0]
        return [CandidatePlan(quickest.tiles, frozenset(builds))]

    def _evaluate(self, table: BaseGame, played: int, before: MoveEvaluator | None) -> tuple[MoveEvaluator, float]:
        """The player's evaluator after so many moves, and their expected finishing turn."""
        player = table.named[self.name]
        evaluator = MoveEvaluator(self.values, View(table, player, self._unused_random))
        if player.finished:
            return evaluator, player.turns
        if not evaluator.position.race.can_finish(evaluator.position):
            return evaluator, math.inf
        position, state = evaluator.position, evaluator.state
        moved_or_built = (
            before is None or state.pieces != before.state.pieces or position.start != before.position.start
        )
        had_forks = before is not None and self._has_forks(before.state)
        if moved_or_built or self.values.drop_outdated(position) or not self.values.covers(state):
            self.values.refresh(position, _CANDIDATES, self._own_plan(position, played))
        if (had_forks or moved_or_built) and not self._has_forks(state):
            self.values.keep_forks(position, 1, _FORKS_WORK, afresh=True)
        self.values.weigh_builds(position, 0, free=evaluator.free)
        next_turn = player.turns if player is table.active else player.turns + 1
        return evaluator, next_turn + evaluator.now()

    def _has_forks(self, state: RaceState) -> bool:
        return any(table.choosing and table.covers(state) for table in self.values.tables)

    def _with_fresh_forks(self, evaluator: MoveEvaluator, expected: float) -> float:
        """Before a choice is called costly: it may keep a route open that was solved only for likelier stashes."""
        before = evaluator.now()
        if math.isfinite(before):
            self.values.keep_forks(evaluator.position, 1, _FORKS_WORK, afresh=True)
            expected += evaluator.now() - before
        return expected

    def _preview(self, coming: Move, evaluator: MoveEvaluator) -> _Preview:
        if coming.kind == "offer":
            return _Preview(NO_TRADE)
        if not self._is_own_choice(coming):
            return _Preview()
        alternative = next((str(move) for _, move in evaluator.ranked_moves() if move != coming), None)
        if coming.kind == self.advance_kind and coming.roll and math.isfinite(value := evaluator.after(coming)):
            return _Preview(alternative, value - evaluator.now())
        return _Preview(alternative)

    def _causes(
        self, move: Move, before: MoveEvaluator, after: MoveEvaluator, change: float, cost_of_trying: float
    ) -> _ReviewRow:
        """Share out the change that a move made to the expected finishing turn."""
        if move.kind == "roll":
            paid = before.position.racer.production.get(not_none(move.roll))
            alone = with_cards(after.state._replace(hand=before.state.hand), paid.counts if paid else NO_CARDS)
            withheld = after.now() - after.now(alone)  # by the robber, or by a bank that ran short
            return {"dice": change - withheld, "opponents": withheld}
        if self._is_own_choice(move) and move.roll:
            return {"choices": cost_of_trying, "dice": change - cost_of_trying}
        if move.kind == "offer" and self.name in (move.player, move.other):
            # A bad trade could have been refused, while a good one needed a willing partner.
            return {"choices" if change > 0 else "opponents": change}
        free_road = move.kind == "road" and before.free
        if self._is_own_choice(move) and not free_road:
            return {"choices": change}
        return {"opponents": change}


def _moments(game: Game) -> dict[int, int]:
    """By the rounds played, the number of moves made: at the end of the opening, of some rounds, and of the game."""
    moves_by_round: dict[int, int] = {}
    for moves, (_, table) in enumerate(game.record.steps()):
        if not table.turn:
            continue
        if not moves_by_round:
            first_turn = table.turn
        rounds, turns_into_round = divmod(table.turn - first_turn, len(table.players))
        if turns_into_round == 0:
            moves_by_round.setdefault(rounds, moves)
        if table.winner:
            break
    if moves not in moves_by_round.values():
        moves_by_round[rounds + 1] = moves  # a round that is cut short
    *earlier, last = moves_by_round.items()
    return dict([*earlier[:: max(1, math.ceil(len(earlier) / _MOST_POINTS))], last])


def _weightiest_move(changes: pd.DataFrame, swing: pd.Series) -> int | None:
    """The move that did most to speed those whose chances rose, and to delay those whose chances fell."""
    weights = (-changes.turns * changes.player.map(swing)).groupby(changes.move).sum()
    return int(weights.nlargest(1).index[0]) if len(weights) and weights.max() > 0 else None


class Review(ShowsTables):
    """Where a race was won and lost. `review` returns one.

    All figures are own turns, and a positive change is a delay. Each change has one of three causes:

    - `dice`: what a roll would do to a racer alone, and how a try out of the desert falls;
    - `opponents`: the robber, thefts, a short bank, sites taken, development cards, and gains from trades with players;
    - `choices`: what an own move loses against the best.

    Attributes
    ----------
    game : Game
        A copy of the game that was reviewed.
    table : pandas.DataFrame
        By `move` and `player`, the `expected` finishing turn and its change by cause.
    summary : pandas.DataFrame
        By player, the expected finishing turn `at first` and `at last`, and the causes that add up to the gap.
    mistakes : pandas.DataFrame
        The choices that cost 0.1 turn or more, the worst first: whose they were, what that `player` `played`, what was
        `better`, and the `cost`. A trade is told from that player's side, whoever offered it.

    Examples
    --------
    >>> import catan_lab as cl
    >>> review = cl.review(cl.play("rally", seed=1).at(30), builds=False)
    >>> list(review.summary)
    ['at first', 'dice', 'opponents', 'choices', 'at last']
    """

    def __init__(self, game: Game, rows: Sequence[_ReviewRow]) -> None:
        self.game = game
        found = RoundedFrame(rows, columns=["move", "player", "expected", *CAUSES, "better", "is_mistake"])
        found = found.sort_values("move", kind="stable", ignore_index=True)
        self.table = found.drop(columns=["better", "is_mistake"])
        by_player = self.table.groupby("player", sort=False)
        parts = {"at first": by_player.expected.first()} | {cause: by_player[cause].sum() for cause in CAUSES}
        self.summary = RoundedFrame(parts | {"at last": by_player.expected.last()})
        costly = found[found.is_mistake.astype(bool)].sort_values("choices", ascending=False, kind="stable")
        # Accepting a trade is a choice too, though the game lists it as the move of the one who offered.
        moves = game.moves
        made = zip([moves[number - 1] for number in costly.move], costly.player, strict=True)
        played = [str(move if move.player == name else from_other_side(move)) for move, name in made]
        costly = costly.assign(played=played, cost=costly.choices)
        self.mistakes = costly[["move", "player", "played", "better", "cost"]].reset_index(drop=True)

    @cached_property
    def chances(self) -> pd.DataFrame:
        """Each `player`'s `chance` of winning after each `round`, which ended with that `move`. Round 0 is the opening.

        Each comes from so many `games`, played out as in `win_chances` with all cards known. A long game has up to 30
        evenly spaced rounds. This takes some seconds, and so is worked out only when it is first read or shown.
        """
        moments = _moments(self.game)
        effort = _CURVE._replace(work=_CURVE.work // len(moments))
        rows = []
        for rounds, moves in watched(list(moments.items()), "chances of winning"):
            play_outs = PlayOuts(self.game.at(moves), None, _SEED)
            won = [play_outs.play(number).winner for number in play_outs.numbers(None, effort)]
            rows += [(rounds, moves, name, won.count(name) / len(won), len(won)) for name in self.game.players]
        return RoundedFrame(rows, columns=["round", "move", "player", "chance", "games"])

    @cached_property
    def turning_points(self) -> pd.DataFrame:
        """Up to three rounds in which a `player`'s chance of winning rose by 15 points or more, `before` to `after`.

        `move` is the number of that `round`'s weightiest move, and `what` tells it.
        """
        changes = self.table.assign(turns=self.table[CAUSES].sum(axis=1))
        chances = self.chances.pivot(index="round", columns="player", values="chance")
        moves = self.chances.groupby("round").move.first()
        swings = chances.diff().iloc[1:]
        rises = swings.max(axis=1)
        sentences = self.game.move_table.sentence
        rows: list[tuple[Any, ...]] = []
        for rounds in sorted(rises[rises >= _LEAST_SWING].nlargest(_MOST_TURNING_POINTS).index):
            swing = swings.loc[rounds]
            name, after = swing.idxmax(), chances.loc[rounds, swing.idxmax()]
            first, last = int(moves.shift()[rounds]) + 1, int(moves[rounds])
            move = _weightiest_move(changes[changes.move.between(first, last)], swing) or last
            rows.append((rounds, name, after - swing[name], after, move, sentences[move]))
        return RoundedFrame(rows, columns=["round", "player", "before", "after", "move", "what"])

    def plot(self, what: str = "turns") -> Figure:
        """Draw how the race went.

        `what` is "turns" for the expected finishing turns beside their causes, or "chances" for the chances of winning
        with the turning points. Anything else raises a `ReadError`.
        """
        from catan_lab.plotting.results import curve_chart, review_chart

        plots = {"turns": review_chart, "chances": curve_chart}
        return figure(plots[check_choice("what", what, plots)](self))

    def save_html(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the game's replay, with this review, to `path` as one web page that works offline.

        Raises a `CatanError` if the file cannot be written. A file that was made or edited elsewhere is replaced only
        with `overwrite`.
        """
        from catan_lab.plotting.replay import replay_of, save_page

        save_page(path, replay_of(self.game, self), overwrite)

    def _turning_point_sentences(self) -> list[str]:
        sentences = [
            f"In round {rounds}, {name}'s chance of winning rose from {before:.0%} to {after:.0%}. Move {move}: {what}"
            for rounds, name, before, after, move, what in self.turning_points.itertuples(index=False)
        ]
        return sentences or ["No single round turned the race."]

    def _captioned_tables(self) -> dict[str, pd.DataFrame]:
        caveat = ', going by an estimate of the cards that were typed as "?"' if self.game.record.unknown else ""
        return {
            f"The expected finishing turn, and what changed it{caveat}": self.summary,
            "The costliest choices, in own turns": self.mistakes.head(),
        }

    def _html_parts(self) -> list[str]:
        tables = [paragraph(caption) + html_table(table) for caption, table in self._captioned_tables().items()]
        points = "".join(f"<li>{html.escape(sentence)}</li>" for sentence in self._turning_point_sentences())
        return [*tables, paragraph("The turning points"), f"<ul>{points}</ul>"]

    def __repr__(self) -> str:
        tables = [f"{caption}\n{table.round(2).to_string()}" for caption, table in self._captioned_tables().items()]
        return "\n\n".join([*tables, "\n".join(self._turning_point_sentences())])


def review(game: Game, *, builds: bool = True) -> Review:
    """Where was this race won and lost?

    Follows each player's expected finishing turn, and puts every change down to dice, opponents or own choices.

    Parameters
    ----------
    game : Game
        A Rally or a Regatta, finished or not.
    builds : bool, default True
        Whether builds are among the best plans. If False, not building is never a mistake.

    Returns
    -------
    Review
        The changes by move and by player, the costliest choices, and the chances of winning round by round.

    Raises
    ------
    CatanError
        If the game is no race, or its opening is not complete.

    Examples
    --------
    >>> import catan_lab as cl
    >>> review = cl.review(cl.play("rally", seed=1).at(30), builds=False)
    >>> list(review.mistakes)
    ['move', 'player', 'played', 'better', 'cost']
    """
    check_race(game)
    if not game.turn:
        raise RuleError("there is nothing to review before the opening is complete")
    building = check_bool("builds", builds)
    game = game.at(len(game.moves))  # a copy, which later moves do not change
    rows: list[_ReviewRow] = []
    for name in watched(game.players, "reviewing"):
        rows += _PlayerReview(game, name, building).rows()
    return Review(game, rows)
