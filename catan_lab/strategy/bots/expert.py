"""The bot that plays the races from the solver's values, and its opening."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from operator import itemgetter
from typing import Any

from catan_lab._checks import not_none
from catan_lab.board.places import LAND, add_up
from catan_lab.board.racer import Racer
from catan_lab.board.resources import RESOURCES, Cards, cards_of_one
from catan_lab.engine.base_game import BaseGame, racer_at
from catan_lab.engine.moves import Luck, Move, stream
from catan_lab.engine.table import Player, PlayerState
from catan_lab.errors import LimitError
from catan_lab.forecast.estimate import RESOURCE_NUMBERS
from catan_lab.races import RacePosition, race_named, races
from catan_lab.strategy.bots.planner import Planner, StrictPlanner
from catan_lab.strategy.bots.spending import SCARCE, TINY
from catan_lab.strategy.bots.sprinter import draw_near_best
from catan_lab.strategy.bots.view import View
from catan_lab.strategy.candidates import race_to_finish, ranked_candidates, turns_to_go
from catan_lab.strategy.openings import Opening, OpeningScreener
from catan_lab.strategy.values import CandidateValues, MoveEvaluator, ValueTable, sample_of_moves, state_of, with_cards

# ----------------------------------------------------------------------------
# How a race stands, from one player's view: their position, their choices, and everyone's chance of winning.

_OUTSIDE_THE_MODEL = ("offer", "robber", "play", "start")


def own_position(view: View) -> RacePosition:
    return race_named(view.variant).position_of(view.racer(), view.player())


def evaluator_for(view: View, values: CandidateValues) -> MoveEvaluator:
    return MoveEvaluator(
        values,
        own_position(view),
        tries_left=view.rules.desert_tries - view.tries,
        free=view.kinds in (("road",), ("settle",)),
        owing=view.kinds == ("discard",),
    )


def choices(view: View) -> list[Move]:
    """The legal moves that the solo model can weigh."""
    kinds = [kind for kind in view.kinds if kind not in _OUTSIDE_THE_MODEL]
    return [move for kind in kinds for move in sample_of_moves(view.legal_moves(kind))]


def everyones_turns_to_go(view: View) -> dict[str, float]:
    """By name, in the order of the players' next turns. Opponents' cards count only by their number."""
    race = race_named(view.variant)
    first = view.players.index(view.active)
    order = view.players[first:] + view.players[:first]
    position = own_position(view)
    rolls_before_first = position.racer.seat - order.index(view.name)
    means = {}
    for turns_before, name in enumerate(order):
        if name == view.name:
            means[name] = turns_to_go(position)
        else:
            rival = view.player(name)
            racer = _racer_without_cards(view, rival, seat=rolls_before_first + turns_before)
            means[name] = turns_to_go(race.position_of(racer, rival), rival.hand_size, rival.stash_size)
    return means


def _racer_without_cards(view: View, rival: Player, seat: int) -> Racer:
    others = [view.player(name) for name in view.players if name != rival.name]
    return Racer(
        view.board,
        settlements=rival.settlements,
        roads=rival.roads,
        cities=rival.cities,
        players=len(view.players),
        seat=seat,
        rules=view.rules,
        taken=[place for other in others for place in (*other.roads, *other.settlements, *other.cities)],
    )


def quick_chances(view: View) -> dict[str, float]:
    """Everyone's rough chance of winning: by name, in seat order."""
    if view.winner:
        return {name: float(name == view.winner) for name in view.players}
    means = everyones_turns_to_go(view)
    spread = race_named(view.variant).tuning.time_spread
    chances = dict(zip(means, race_to_finish(list(means.values()), spread), strict=True))
    return {name: chances[name] for name in view.players}


# ----------------------------------------------------------------------------
# The opening's moves in a race: estimated, solved coarsely for a hint, or played out for the expert.

# How many of the richest corners are looked at. These were set by trial in games between bots.
_FIRST_CORNERS, _FIRST_CORNERS_IN_PLAY_OUT = 14, 7
_SECOND_CORNERS = 8  # for each first one
_NEARLY_EQUAL_CHANCES = 0.01  # of winning; between such moves chance decides, so that games on one board differ

# Moves, the best first, each with the whole opening that it is part of.
RankedMoves = list[tuple[Opening, Move]]


class _OpeningEstimator:
    """Ranks a player's next move in the opening, by the quick estimate of the best opening that it leads to."""

    def __init__(self, table: BaseGame, player: PlayerState) -> None:
        self._table, self._player = table, player
        self._race = race_named(table.variant)
        self._placed = list(player.settlements)
        self._start = player.at or self._race.starts(table.board, table.rules)[0]
        self._racer = racer_at(table, player).replace(settlements=self._placed[:1], hand={})
        self._screener = OpeningScreener(self._racer, self._race)
        # For each settlement that the player has yet to place, how many the rivals will place before it.
        settlers = [mover for mover, kind in table.due if kind == "settle"]
        own_places = [place for place, mover in enumerate(settlers) if mover is player]
        self._rival_picks = [place - own_before for own_before, place in enumerate(own_places)]

    def ranked_moves(self, corners: int) -> RankedMoves:
        """`corners` sets the width of the search: it is the number of corners tried for a first settlement."""
        _, kind = self._table.due[0]
        moves = {not_none(move.place): move for move in self._table.legal(self._player, kind)}
        openings = self._openings_by_place(kind, list(moves), corners)
        ranked = sorted((opening, place) for place, opening in openings.items() if opening)
        return [(opening, moves[place]) for opening, place in ranked]

    def _openings_by_place(self, kind: str, places: list[str], corners: int) -> dict[str, Opening | None]:
        screener, start, placed = self._screener, self._start, self._placed
        if kind == "start":
            picks = self._rival_picks[0]
            free = screener.after_rivals(screener.free[0], picks - 1) if picks else screener.free
            return {tile: self._best(screener, tile, free[: corners // 2]) for tile in places}
        if kind == "road":
            return {side: self._best(self._screener_with_road(side), start, placed[:1]) for side in places}
        if placed:
            seconds = screener.free[: 2 * corners]
            return {second: self._estimate(screener, start, (placed[0], second)) for second in seconds}
        return {first: self._best(screener, start, [first]) for first in screener.free[:corners]}

    def _screener_with_road(self, side: str) -> OpeningScreener:
        return OpeningScreener(self._racer.replace(roads=(*self._racer.roads, side)), self._race)

    def _best(self, screener: OpeningScreener, start: str, firsts: Sequence[str]) -> Opening | None:
        """The best opening with one of these first settlements, if rivals take the richest corners meanwhile."""
        picks = self._rival_picks[-1] if self._rival_picks else 0
        openings = []
        for first in firsts:
            seconds = self._placed[1:] or screener.after_rivals(first, picks)[:_SECOND_CORNERS]
            openings += [self._estimate(screener, start, (first, second)) for second in seconds]
        return min(openings, default=None)

    def _estimate(self, screener: OpeningScreener, start: str, settlements: tuple[str, str]) -> Opening:
        opening = screener.estimate(start, settlements)
        return screener.with_building(opening) if self._race.tuning.building_pays else opening


def _is_start_after_settling(table: BaseGame) -> bool:
    """Whether the move that is due is a starting tile, by a player whose settlements already stand."""
    mover, kind = table.due[0]
    return kind == "start" and bool(mover.settlements)


def solved(table: BaseGame, player: PlayerState, count: int) -> RankedMoves:
    """The `count` likeliest moves, or every start once the settlements stand, by their coarsely solved means."""
    if _is_start_after_settling(table):
        return sorted(_solved_starts(table, player), key=itemgetter(0))
    race = race_named(table.variant)
    bare_racer = racer_at(table, player).replace(roads=(), hand={})
    found = []
    for opening, move in _OpeningEstimator(table, player).ranked_moves(_FIRST_CORNERS)[:count]:
        screener = OpeningScreener(bare_racer.replace(settlements=opening.settlements[:1]), race)
        found.append((screener.solved(opening), move))
    return sorted(found, key=itemgetter(0))


def _solved_starts(table: BaseGame, player: PlayerState) -> list[tuple[Opening, Move]]:
    """Every starting tile, each solved with the plan that is best for the first of them."""
    racer, race = racer_at(table, player), race_named(table.variant)
    moves = table.legal(player, "start")
    positions = [RacePosition(racer, race, not_none(move.place)) for move in moves]
    _, plan = ranked_candidates(positions[0], 1)[0]
    builds = tuple(sorted(plan.builds))
    first, second = player.settlements
    found = []
    for move, position in zip(moves, positions, strict=True):
        turns = 1 + ValueTable(position, plan).value(state_of(position))
        found.append((Opening(turns, position.start, (first, second), racer.roads, (), builds), move))
    return found


def _opening_so_far(view: View) -> BaseGame:
    """A table of one's own, with the opening as it stands. Nothing in an opening is hidden."""
    table = race_named(view.variant).new_table(view.board, view.rules, view.players)
    placed = {}
    for player in map(view.player, view.players):
        placed[player.name] = {
            "start": iter([player.start]),
            "settle": iter(player.settlements),
            "road": iter(player.roads),
        }
    while True:
        mover, kind = table.due[0]
        place = next(placed[mover.name][kind], None)
        if place is None:
            return table
        table.make(Move(mover.name, kind, place), None)


def _win_chance_after(view: View, move: Move) -> float:
    """Make the move on a table of one's own, and finish the opening: oneself by estimate, the rivals as planners."""
    table, planner = _opening_so_far(view), StrictPlanner()
    me = table.mover
    table.make(move, None)
    while not table.turn:
        ranked: RankedMoves = []
        if table.mover is me and not _is_start_after_settling(table):
            ranked = _OpeningEstimator(table, me).ranked_moves(_FIRST_CORNERS_IN_PLAY_OUT)
        movers_view = View(table, table.mover, stream(0, "trial"))
        next_move = ranked[0][1] if ranked else planner.choose(movers_view)
        table.make(next_move, Luck(0))  # any dealt starts are the same for every move tried
    return quick_chances(View(table, me, stream(0, "trial")))[view.name]


def played_out(view: View, count: int) -> Move | None:
    """Of the `count` likeliest moves, one that wins about the most if the rivals finish the opening as planners."""
    table = _opening_so_far(view)
    if table.deals_start:
        return None
    if _is_start_after_settling(table):
        return solved(table, table.mover, count)[0][1]
    likeliest = _OpeningEstimator(table, table.mover).ranked_moves(_FIRST_CORNERS)[:count]
    if not likeliest:
        return None
    chances_of_losing = {move: 1 - _win_chance_after(view, move) for _, move in likeliest}
    return draw_near_best(chances_of_losing, _NEARLY_EQUAL_CHANCES, view.random)


# ----------------------------------------------------------------------------
# The bot that plays the races from the solver's values.

# These were set by trial in games between bots.
_PLANS_SOLVED = 3
_SOLVER_WORK = 5e6  # the most for one position: see `CandidateValues.refresh`
_OPENING_MOVES_TRIED = 7
_OFFER_SIZES = ((1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (1, 3))  # cards given and got
_TURNS_PER_CARD_GIVEN = 0.04  # own turns that a card in an average rival's hand is taken to cost
_LEAST_TURNS_SAVED = 0.12  # to accept an average rival's offer
_LEAST_THREAT, _THREAT_OF_ALL_CHANCES = 0.15, 2.5  # a rival with a third of the rivals' chances has a threat of about 1


class Expert(Planner):
    """Solves its likeliest routes and builds, and looks up every trade, discard and payment there.

    It plays its openings out, and asks its rivals for whatever saves turns. The planner stands in where the solo model
    has nothing to say: the robber, development cards, a race for points, a drained bank, free steps, and the base game.
    """

    name = "expert"
    most_refusals = 60
    # What each kept result was worked out for.
    _solved_for: object = None
    _offers_for: object = None
    _chances_for: object = None

    def __getstate__(self) -> dict[str, Any]:
        """Without its solved tables. With no view, it starts afresh at its next choice."""
        return vars(self) | {"values": None, "_view": None}

    def _evaluator(self, view: View, own_turn: bool) -> MoveEvaluator | None:
        """Catch up with the game, and solve what is needed. None means that the planner must stand in."""
        if view is not self._view:
            self.values = CandidateValues()
            self._solved_for = None
        self.look(view, own_turn)
        if not self.race or not view.turn or not self.course or self.is_jammed:
            return None
        evaluator = evaluator_for(view, self.values)
        moment = (view.turn, evaluator.state.pieces, evaluator.state.at)
        if (own_turn and moment != self._solved_for) or not self.values.covers(evaluator.state):
            self._solved_for = moment
            try:
                self.values.refresh(evaluator.position, _PLANS_SOLVED, work=_SOLVER_WORK)
            except LimitError:
                return None
        if own_turn:
            self.values.weigh_builds(evaluator.position, 0, _SOLVER_WORK)
        return evaluator

    def choose(self, view: View) -> Move:
        if not view.turn and view.variant in races() and (move := played_out(view, _OPENING_MOVES_TRIED)):
            return move
        return self._solved_move(view) or super().choose(view)

    def _solved_move(self, view: View) -> Move | None:
        """The move that leaves the fewest turns to finish. None means that the planner must stand in."""
        kinds = view.kinds
        can_spend = "end" in kinds and len(kinds) > 1
        if not can_spend and kinds != ("discard",):
            if view is not self._view:
                self._evaluator(view, own_turn=False)  # a new game needs new tables, before the planner looks at it
            return None
        evaluator = self._evaluator(view, own_turn=can_spend)
        if evaluator is None:
            return None
        if can_spend and (move := self.play_card() or self._next_offer(evaluator)):
            return move
        ranked = evaluator.ranked(choices(view))
        if not ranked:
            return None
        _, best = ranked[0]
        return None if self._could_get_stuck(best) else best

    def _could_get_stuck(self, move: Move) -> bool:
        """The solo model has an endless bank, and sees no harm in a free step there and back."""
        if move.kind == "stash":
            return self.me.at not in LAND and any(self.view.bank[resource] < SCARCE for resource in move.gives)
        if move.kind == self.advance_kind and self.has_routes:
            return self.book.may_circle(not_none(self.me.at), not_none(move.place))
        return move.kind == "end" and self.bank_is_out

    def _next_offer(self, evaluator: MoveEvaluator) -> Move | None:
        """The best offer that has not been turned down."""
        view = self.view
        if "offer" not in view.kinds or len(view.refused) >= self.most_refusals:
            return None
        if self._offers_for != (view.turn, evaluator.state):
            self._offers_for = (view.turn, evaluator.state)
            self._offers = sorted(self._useful_offers(evaluator), key=itemgetter(0), reverse=True)
        return next((offer for _, offer in self._offers if offer not in view.refused), None)

    def _useful_offers(self, evaluator: MoveEvaluator) -> Iterator[tuple[float, Move]]:
        """The offers that would save turns, each with what it saves less what it may bring the partner."""
        turns_now, view = evaluator.now(), self.view
        threats = {name: self.threat(view.player(name)) for name, _ in self.trade_partners()}
        for give, take in permutations(RESOURCE_NUMBERS, 2):
            for given, taken in _OFFER_SIZES:
                if self.hand[give] < given or self.held_by_rivals(take) < taken:
                    continue
                gives, gets = cards_of_one(RESOURCES[give], given), cards_of_one(RESOURCES[take], taken)
                turns_saved = turns_now - self._turns_after_trade(evaluator, gives, gets)
                for name, threat in threats.items():
                    net_gain = turns_saved - _TURNS_PER_CARD_GIVEN * given * threat
                    if net_gain > 0:
                        yield net_gain, Move(view.name, "offer", None, gives, gets, name)

    def _turns_after_trade(self, evaluator: MoveEvaluator, gives: Cards, gets: Cards) -> float:
        return self.values.value(with_cards(evaluator.state, gets.counts, gives.counts))

    def threat(self, rival: Player) -> float:
        """By the rival's share of all the rivals' chances of winning, which are worked out once a turn."""
        view = self.view
        if not self.race or view.winner or not view.turn:
            return super().threat(rival)
        if self._chances_for != (view, view.turn):
            self._chances = quick_chances(view)
            self._chances_for = (view, view.turn)
        all_rivals = TINY + add_up(chance for name, chance in self._chances.items() if name != view.name)
        return _LEAST_THREAT + _THREAT_OF_ALL_CHANCES * self._chances[rival.name] / all_rivals

    def accept(self, view: View, offer: Move) -> bool:
        evaluator = self._evaluator(view, own_turn=False)
        if evaluator is None:
            return super().accept(view, offer)
        turns_saved = evaluator.now() - self._turns_after_trade(evaluator, gives=offer.gets, gets=offer.gives)
        return turns_saved > _LEAST_TURNS_SAVED * self.threat(view.player(offer.player))
