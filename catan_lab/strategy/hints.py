"""The best moves at any point of a race, with reasons."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import mul
from typing import NamedTuple

import pandas as pd

from catan_lab._checks import check_int, check_within_limit, not_none
from catan_lab._display import ShowsTables, counted, html_table, in_words, paragraph
from catan_lab._tables import RoundedFrame
from catan_lab.board import building
from catan_lab.board.building import NOUN
from catan_lab.board.places import TILES_AT, Tiles, add_up
from catan_lab.board.racer import NO_BUILDS, Build, pieces_of
from catan_lab.board.resources import RESOURCES, Cards, counts_of_one, lacking_of
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move, stream, without_player
from catan_lab.engine.table import PlayerState
from catan_lab.errors import LimitError, RuleError
from catan_lab.forecast.estimate import corner_earnings, earnings_of
from catan_lab.forecast.solver.policy import MAX_WITHIN
from catan_lab.game.game import Game, table_of
from catan_lab.game.history import CARD_NAMES
from catan_lab.game.notation import read_player
from catan_lab.strategy.bots.planner import Planner
from catan_lab.strategy.bots.view import View
from catan_lab.strategy.candidates import CandidatePlan, gambles, unpaid
from catan_lab.strategy.chances import check_race, why_cards_are_needed, win_chances
from catan_lab.strategy.evaluator import MoveEvaluator
from catan_lab.strategy.openings import solved_opening_moves
from catan_lab.strategy.play_outs import Choice
from catan_lab.strategy.values import HUGE_HAND, CandidateValues, RaceState, own_position, with_cards
from catan_lab.strategy.weighing import card_moves, plausible_choices, sure_win, weigh

# A hint should come at once, and miss no good move. `benchmarks/hints.py` looks for builds that beat the top hint.
_LEAST_OPENINGS = 4  # that are solved, however few hints are asked for
_CANDIDATES = 2  # plans under which moves are weighed
_WORK = 6e6  # hands that may be solved for those
_FORKS_WORK = 15e6  # and for each of them again, with a choice of routes
_MOST_CARDS_TO_SOLVE_AGAIN = 9  # in the hand, later in a whole turn; more take seconds after each move
_DEADLINE_LEVEL = 1  # of the set of hands; a chance is then right to about 0.001
_MOST_POINTS_IN_A_TURN = 5  # that are looked for: three buildings and the Longest Road
_WORTH_OF_SPARE_CARDS = 0.02  # in turns
_SAME_VALUE = 5e-4  # turns by which the solver's rounding may part two equal stashes
_NO_GAIN = 0.002  # turns; so much a card may be worth to a route that is all but out of the running
_BASE_THEFT_WEIGHT = 0.05  # added to a victim's income of each resource, when guessing which card is stolen
_SLIGHT_LEAD = 0.03  # in the chance of winning; so much in play-outs does not overrule the order of the hints
_ROUTES_NAMED = 2  # in the reason for a stash

_SEED = 0  # of the play-outs, so that one position always gets the same hints


class _Hint(NamedTuple):
    move: Move
    value: float
    reason: str
    is_played_out: bool = False
    then: Choice = ()  # the moves that follow it in a sure win

    @property
    def line(self) -> Choice:
        return self.move, *self.then


class Hints(ShowsTables):
    """The best moves at one moment, and everyone's chance of winning. `hints` returns them.

    Attributes
    ----------
    turn : list of Move
        The whole best turn, for `game.play`: up to `end`, or to the first move that throws dice or takes unseen cards.
        It stops sooner where the game ends or another player must move.
    moves : tuple of Move
        The best first; `game.play` takes any of them. Empty if the player has no move.
    table : pandas.DataFrame
        Each `move`, its mean own `turns` to finish (or with `by_turn`, its `chance`), and a `reason`.
    note : str
        What the table's figures mean, or why there are no moves.
    cause : str
        Why there are no moves, without any remedy in code. Empty if there are moves.
    method : str
        How the chances of winning are found.

    Examples
    --------
    >>> import catan_lab as cl
    >>> hints = cl.hints(cl.play("rally", seed=1).at(-10))
    >>> list(hints.table)
    ['move', 'turns', 'reason']
    >>> round(sum(hints.chances.values()), 6)
    1.0
    """

    def __init__(
        self, found: list[_Hint], turn: list[Move], column: str, note: str, game: Game, player: str, remedy: str = ""
    ) -> None:
        self.turn = turn
        self.moves = tuple(hint.move for hint in found)
        rows = [(str(hint.move), hint.value, hint.reason) for hint in found]
        self.table = RoundedFrame(rows, columns=["move", column, "reason"], index=pd.RangeIndex(1, len(rows) + 1))
        simulated = f"estimated by play-outs among bots, from what {player} can know"
        self.method = "the race is decided" if game.winner else simulated
        self.cause = "" if found else note
        self.note = f"{note} {remedy}" if remedy else note
        if any(hint.is_played_out for hint in found):
            self.note += " Moves that were played out are ranked by their wins, except in a close call."
        self._game = game.at(len(game.moves))  # a copy, since the game may go on before the chances are read
        self._player = player

    @cached_property
    def _chances_table(self) -> pd.DataFrame:
        return win_chances(self._game, self._player, seed=_SEED).table

    @property
    def chances(self) -> dict[str, float] | None:
        """Each player's chance of winning, from `win_chances` with seed 0. None until the opening is complete.

        They take a second or two, and so are worked out only when they are first read or shown.
        """
        if not self._game.turn:
            return None
        return dict(zip(self._game.players, self._chances_table["mean"].tolist(), strict=True))

    def _describe_chances(self) -> str:
        if self.chances is None:
            return "Chances of winning are given once the opening is complete."
        listed = ", ".join(f"{name} {chance:.0%}" for name, chance in self.chances.items())
        table = self._chances_table
        if margin := round(100 * (table.high - table.low).max() / 2):
            listed += f", give or take {counted(margin, 'point')}"
        return f"Chances of winning: {listed} ({self.method})."

    def _headline(self) -> str:
        if self._game.winner:
            return describe_turn(self.turn, f"{self._game.winner} has won")
        return describe_turn(self.turn, describe_lead(self._chances_table) if self._game.turn else "")

    def _html_parts(self) -> list[str]:
        table = html_table(self.table) if self.moves else ""
        return [paragraph(self._headline()), paragraph(self.note), table, paragraph(self._describe_chances())]

    def __repr__(self) -> str:
        figure = "{:.2f} turns" if "turns" in self.table else "{:.0%}"
        lines = [f"{move} ({figure.format(value)}): {why}" for move, value, why in self.table.itertuples(index=False)]
        return "\n".join(filter(None, [self._headline(), self.note, *lines, self._describe_chances()]))


def describe_lead(chances: pd.DataFrame) -> str:
    """Who is winning, by a table of `win_chances`. A lead that may be noise is no lead."""
    most = chances["mean"].max()
    ahead = chances["mean"][chances.high >= most].sort_values(ascending=False, kind="stable")
    if not most:
        return "nobody is likely to finish"
    if len(ahead) == 1:
        return f"{ahead.index[0]} is winning, with a chance of {most:.0%}"
    return f"{in_words(f'{name} ({chance:.0%})' for name, chance in ahead.items())} are about level in the lead"


def describe_turn(turn: Sequence[Move], lead: str) -> str:
    """The sentence that answers "what now?". `lead` says who is winning, and may be empty."""
    if not turn:
        return lead and f"{lead}."
    advice = f"Best for {turn[0].player}: {', then '.join(map(without_player, turn))}"
    return f"{advice}; {lead}." if lead else f"{advice}."


def hints(game: Game, player: str | None = None, *, count: int = 3, by_turn: int | None = None) -> Hints:
    """What should I play now, and who is winning?

    Moves are weighed under a few likely builds, coarsely solved, from what the player can see. So is every build that
    the hand can pay for, with bank trades or without; in a Rally, a hand of 14 cards or more gets only the likeliest
    solved. A car chooses its route as the cards come, so it waits at a fork that is worth keeping.
    Drives off the likely routes, roads that gain nothing and offers to other players are not listed.
    The robber's moves and development cards are ranked by `weigh` instead, which takes some seconds.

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
        The whole best `turn`, the best first `moves` with their reasons, and everyone's chance of winning.

    Raises
    ------
    CatanError
        If the game is no race or has no such player, or `by_turn` is out of range or given during the opening.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("rally", seed=1).at(40)
    >>> for move in cl.hints(game).turn:
    ...     made = game.play(move)
    >>> made.kind
    'end'
    """
    check_race(game)
    table = table_of(game)
    count = check_int("count", count, 1)
    advised = table.mover if player is None else table.named[read_player(player, game.players)]
    name = advised.name
    view = View(table, advised, stream(0, "hints"))
    if why := _why_no_move(game, view):
        return Hints([], _forced_move(view), "turns", why, game, name)
    if why := why_cards_are_needed(game, name):
        remedy = "Start a game from a position that names them, or list your moves for weigh."
        return Hints([], [], "turns", f"No hints: {why}.", game, name, remedy)
    if view.turn and not (position := own_position(view)).race.can_finish(position):
        return Hints([], [], "turns", f"{name} is in a dead end, and can win only on points.", game, name)
    column, within = "turns", None
    note = f"For {name}. The turns are the mean own turns to finish with no opponents, this one included."
    if by_turn is not None:
        if not table.turn:
            raise RuleError("by_turn needs a complete opening; leave it out until then")
        now = advised.turns if advised is table.active else advised.turns + 1
        column, within = "chance", 1 + check_within_limit("by_turn", by_turn, now, now + MAX_WITHIN - 1) - now
        note = f"For {name}, in own turn {now}: the chance of finishing by own turn {by_turn}, with no opponents."
    adviser = _Adviser(game, name, count, within)
    found = [hint._replace(value=max(0.0, 1 - hint.value) if within else 1 + hint.value) for hint in adviser.hints()]
    return Hints(found[:count], adviser.whole_turn(found[0]), column, note, game, name)


def _why_no_move(game: Game, view: View) -> str | None:
    """Why there is no move to choose. There may still be one to make."""
    if game.to_move is None:
        return "The game is over."
    if view.player().finished:
        return f"{view.name} has finished."
    if not view.kinds:
        return f"{view.name} has no move now."
    if table_of(game).deals_start:
        return f'The starts are dealt at random, so {view.name} has no choice: play "start".'
    return None


def _forced_move(view: View) -> list[Move]:
    """The player's only move, offers apart. Empty if there are more, or none."""
    moves = [move for kind in view.kinds if kind != "offer" for move in view.legal_moves(kind)]
    return moves if len(moves) == 1 else []


class _Adviser:
    """Advises one player, move after move, on a game of its own. What it solves for one move serves the next.

    A hint's value is the mean turns after this one. With `within`, it is the chance of needing more turns than that.
    """

    def __init__(self, game: Game, name: str, count: int, within: int | None) -> None:
        self._game = game.at(len(game.moves))
        self._name = name
        self._count = count
        self._values = CandidateValues(within=within, is_thorough=True)
        self._solved_for: object = None
        self._has_weighed_buying = False
        self._is_rich = game.player(name).hand_size >= HUGE_HAND  # its first plans take all the time that there is
        self._passed: set[RaceState] = set()  # where steps are free, a step back could tie with the best move

    def _view(self) -> View:
        table = table_of(self._game)
        return View(table, table.named[self._name], stream(0, "hints"))

    def whole_turn(self, first: _Hint) -> list[Move]:
        """Follow the top hint, for as long as it is sure what that leads to."""
        turn = list(first.line)
        made = 0
        while self._is_foreseeable(turn[made]):
            self._game.play(turn[made])
            made += 1
            if made < len(turn):
                continue
            view = self._view()
            if not view.kinds:
                break
            turn += _forced_move(view) or self.hints()[0].line
        return turn

    def _is_foreseeable(self, move: Move) -> bool:
        """Whether the turn goes on after this move, with nothing left to the dice or to unseen cards."""
        table = table_of(self._game)
        takes_cards = move.kind == "buy" or move.other or move.card == "monopoly"
        return not (move.kind == "end" or table.takes_roll(move) or table.deals_start or takes_cards)

    def _is_solved(self, now: MoveEvaluator) -> bool:
        """Whether the plans so far will do. Other cards suggest other plans, so they are sought where that is quick."""
        if self._solved_for != (now.view.kinds, now.view.player().cards) or math.isinf(value := now.now()):
            return False
        return value < _NO_GAIN or self._is_rich or sum(now.state.hand) > _MOST_CARDS_TO_SOLVE_AGAIN

    def _evaluator(self, view: View) -> MoveEvaluator:
        """Solve what is needed."""
        values, within = self._values, self._values.within
        evaluator = MoveEvaluator(values, view, advises=True)
        position = evaluator.position
        if self._is_solved(evaluator):
            return evaluator
        self._solved_for = (view.kinds, view.player().cards)
        if within is not None:
            # The best route is solved finely: a coarse chance could fall short of that of ordinary play.
            with suppress(LimitError):
                route = position.race.fastest_route(values.solvable(position), by_turn=within)
                values.add(position, CandidatePlan(route, NO_BUILDS), _DEADLINE_LEVEL)
        values.refresh(position, _CANDIDATES, [] if within is None else gambles(position), work=_WORK)
        values.weigh_builds(position, _CANDIDATES, _WORK, evaluator.free)
        values.keep_forks(position, _CANDIDATES, _FORKS_WORK / (within or 1))
        return evaluator

    def hints(self) -> list[_Hint]:
        """The best first. There is always one."""
        game, view = self._game, self._view()
        if not view.turn:
            return list(_opening_hints(table_of(game), table_of(game).named[self._name], self._count))
        evaluator = self._evaluator(view)
        if "robber" in view.kinds:
            return _by_play_outs(game, [_robber_hint(evaluator, move) for (move,) in plausible_choices(view)])
        planner = Planner()
        planner.look(view, own_turn=True)
        found = [hint for hint in _solo_hints(evaluator) if evaluator.state_after(hint.move) not in self._passed]
        self._passed.add(evaluator.state)
        if not found:
            move = planner.choose(view)
            reason = "This road is free." if move.kind == "road" else "No move is seen to change the race."
            found = [_Hint(move, evaluator.now(), reason)]
        cards = [_card_hint(evaluator, move) for move in card_moves(planner) if move != found[0].move]
        may_win = cards or found[0].value < _NO_GAIN or _may_build_to_win(view)
        if may_win and not view.winner and (line := sure_win(game, view.name)):
            reason = f"You win in this turn: {', then '.join(map(without_player, line))}."
            return [_Hint(line[0], 0.0, reason, then=line[1:]), *(hint for hint in found if hint.move != line[0])]
        # Of level moves, the first that is listed stays first. A card is free to play, but dear to buy.
        plays = [hint for hint in cards if hint.move.kind == "play"]
        purchases = [hint for hint in cards if hint.move.kind == "buy" and not self._has_weighed_buying]
        self._has_weighed_buying |= bool(purchases)
        return _by_play_outs(game, [*plays, found[0], *purchases]) + found[1:]


def _opening_hints(table: BaseGame, player: PlayerState, count: int) -> Iterator[_Hint]:
    for solved, move in solved_opening_moves(table, player, max(_LEAST_OPENINGS, count)):
        others = [corner for corner in solved.settlements if corner != move.place and corner not in player.settlements]
        hoped = f"with {' and '.join(others)} to follow" if others else "with both settlements placed"
        route = f"the route {' '.join(solved.tiles)}" if solved.tiles else f"the race from {solved.start}"
        builds = ", ".join(map(str, solved.builds)) if solved.builds else "no builds"
        yield _Hint(move, solved.turns - 1, f"This is for {route}, {hoped}, and then {builds}.")


def _may_build_to_win(view: View) -> bool:
    """The solo model counts no points, so a build that wins on them has to be looked for."""
    if view.points_to_win is None or "end" not in view.kinds:
        return False
    return view.player().points + _MOST_POINTS_IN_A_TURN >= view.points_to_win


def _solo_hints(evaluator: MoveEvaluator) -> list[_Hint]:
    ranked = [(value, move) for value, move in evaluator.ranked_moves() if move.kind != "buy"]
    useful = [(value, move) for value, move in ranked if not _only_shrinks_hand(evaluator, move)]
    # At a real table a spare card can be traded, so it is kept unless a 7 is a real threat.
    if useful and useful[0][0] - ranked[0][0] < _WORTH_OF_SPARE_CARDS:
        ranked = useful
    finish = evaluator.position.racer.rules.finish
    ranked.sort(key=lambda entry: entry[0] > 0 or entry[1].place not in finish)  # a drive that finishes now goes first
    # Every part of a pile can be stashed. One stash of each resource is enough to show: the largest of the best.
    shown: dict[object, tuple[float, Move]] = {}
    for value, move in ranked:
        key = tuple(move.gives) if move.kind == "stash" else move
        best_value, best = shown.setdefault(key, (value, move))
        if value < best_value + _SAME_VALUE and move.gives.counts > best.gives.counts:
            shown[key] = value, move
    return [_Hint(move, value, _explain(evaluator, move)) for value, move in shown.values()]


def _card_hint(evaluator: MoveEvaluator, move: Move) -> _Hint:
    """The solo model counts a card's price, and what Year of Plenty takes. It knows nothing of the other effects."""
    value = evaluator.after(move)
    return _Hint(move, value if move.kind == "buy" else min(value, evaluator.now()), _explain_card(move))


def _by_play_outs(game: Game, found: list[_Hint]) -> list[_Hint]:
    """The hints in the order of `weigh`, each with its chance of winning. Those that all but tie keep their order."""
    if game.winner or len(found) == 1:
        return found
    by_text = {str(hint.move): hint for hint in found}
    table = weigh(game, list(by_text), found[0].move.player, seed=_SEED).table
    tied = [text for text in by_text if table.behind[text] <= _SLIGHT_LEAD and table.behind_low[text] <= 0]
    ranked: list[_Hint] = []
    for text in dict.fromkeys([*tied, *table.index]):
        reason = f"{by_text[text].reason} You then win {table['mean'][text]:.0%} of play-outs"
        reason += ", which is level with the first." if ranked and table.behind_low[text] <= 0 else "."
        ranked.append(by_text[text]._replace(reason=reason, is_played_out=True))
    return ranked


def _robber_hint(evaluator: MoveEvaluator, move: Move) -> _Hint:
    """Its value is the mean over the stolen card, which is taken to follow the victim's income."""
    view, value = evaluator.view, evaluator.now()
    if move.other:
        victim = view.player(move.other)
        earnings = earnings_of(corner_earnings(view.board, len(view.players)), victim.settlements, victim.cities)
        weights = [_BASE_THEFT_WEIGHT + income for income in earnings.income]
        values = [evaluator.now(with_cards(evaluator.state, counts_of_one(resource, 1))) for resource in RESOURCES]
        value = add_up(map(mul, weights, values)) / add_up(weights)
    return _Hint(move, value, _explain_robbery(view, move))


def _only_shrinks_hand(evaluator: MoveEvaluator, move: Move) -> bool:
    """Whether a move stashes or spends cards that might as well be thrown away."""
    if move.kind != "stash":
        return evaluator.is_idle_road(move)
    thrown_away = evaluator.state_after(move)._replace(stash=evaluator.state.stash)
    return evaluator.values.value(thrown_away) <= evaluator.after(move) + _NO_GAIN


def _explain(evaluator: MoveEvaluator, move: Move) -> str:
    """What a move is for, under the candidate plan that is best after it."""
    position = evaluator.position
    racer, race = position.racer, position.race
    after = evaluator.state_after(move)
    table = evaluator.values.best(after)
    tiles_ahead, *other_routes = table.routes_ahead(after)
    to_build = sorted(table.planned - after.pieces)
    kept = Cards.of(after.hand)
    match move.kind:
        case "roll":
            return "Roll the dice to begin your turn."
        case race.advance_kind:
            return race.explain_advance(position, move, kept, tiles_ahead)
        case "stash" if _only_shrinks_hand(evaluator, move):
            return f"Stash {move.gives}, which your route does not need, so that a 7 finds a smaller hand."
        case "stash":
            served = _routes_served(evaluator, move, [tiles_ahead, *other_routes])
            return f"Stash {move.gives}, where a 7 cannot halve it, for the route {' or '.join(map(' '.join, served))}."
        case "trade":
            return f"Trade with the bank. You then hold {kept}."
        case "discard":
            return f"You keep {kept}. {_explain_waiting(evaluator, after, tiles_ahead, to_build)}"
        case "city" | "settle":
            more = add_up(corner_earnings(racer.board, racer.players)[not_none(move.place)].income)
            return f"This {NOUN[move.kind]} brings you {more:.2f} more cards a round."
        case "road" if evaluator.is_idle_road(move):
            return "This road only spends cards, so that a 7 finds fewer."
        case "road" if sites := [place for piece, place in to_build if piece == "settle"]:
            return f"This road leads to a settlement on {sites[0]}."
        case "road" if tiles_ahead:
            return f"This road is for a cheaper way along {' '.join(tiles_ahead)}."
        case "road":
            return "This road leads on to new sites."
    reason = f"End your turn. {_explain_waiting(evaluator, after, tiles_ahead, to_build)}"
    if other_steps := sorted({route[0] for route in other_routes} - set(tiles_ahead[:1])):
        reason += f" Waiting here also keeps the way by {' or '.join(other_steps)} open."
    if building.discards(sum(after.hand), racer.rules.hand_limit):
        reason += f" A 7 would take half of your {sum(after.hand)} cards."
    return reason


def _routes_served(evaluator: MoveEvaluator, stash: Move, routes: list[Tiles]) -> list[Tiles]:
    """Of the open routes, the likeliest that lack the most of the cards that are being stashed."""
    position = evaluator.position

    def cards_used(route: Tiles) -> int:
        return sum(map(min, stash.gives.counts, unpaid(position, (position.start, *route))))

    most = max(map(cards_used, routes))
    return [route for route in routes if cards_used(route) == most][:_ROUTES_NAMED]


def _explain_waiting(evaluator: MoveEvaluator, state: RaceState, tiles_ahead: Tiles, to_build: list[Build]) -> str:
    """What the player is saving for: the race, and the build that they are nearest to paying for."""
    position = evaluator.position
    sentence = position.race.explain_waiting(position, state.hand, state.stash, tiles_ahead)
    if not to_build:
        return sentence
    in_reach = [build for build in to_build if not pieces_of(position.racer).obstacle(*build)] or to_build
    lacking = {build: lacking_of(building.COSTS[build.piece].counts, state.hand) for build in in_reach}
    piece, place = nearest = min(in_reach, key=lambda build: sum(lacking[build].values()))
    sentence += f" A {NOUN[piece]} on {place} may pay"
    return f"{sentence}, and for that you lack {lacking[nearest]}." if lacking[nearest] else f"{sentence} later."


def _explain_robbery(view: View, move: Move) -> str:
    tile = not_none(move.place)
    owners = [
        "you" if player.name == view.name else player.name
        for player in map(view.player, view.players)
        if any(tile in TILES_AT[corner] for corner in player.settlements + player.cities)
    ]
    reason = "The robber blocks nobody there."
    if owners and tile in view.board.chips:
        number, resource = view.board.chips[tile], view.board.resources[tile]
        reason = f"The robber blocks the {resource} that {' and '.join(owners)} would get on a roll of {number}."
    if move.other:
        reason += f" You take a card from {move.other}'s {'stash' if move.from_stash else 'hand'}."
    return reason


def _explain_card(move: Move) -> str:
    """For buying or playing a development card."""
    if move.kind == "buy":
        return (
            f"Buy a development card for {building.COSTS['buy']}. Its turns count only the price, so play-outs rank it."
        )
    effects = {
        "knight": "move the robber, and steal a card",
        "roads": "build two roads for free",
        "plenty": f"take {move.gets} from the bank",
        "monopoly": f"take all the {move.resource} in the others' hands",
    }
    card = not_none(move.card)
    return f"Play {CARD_NAMES[card]} to {effects[card]}."
