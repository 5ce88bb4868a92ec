"""The best moves at any point of a race, with reasons."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from operator import mul
from typing import NamedTuple

import pandas as pd

from catan_lab._checks import check_int, check_within_limit, not_none
from catan_lab._display import ShowsTables, counted, html_table, paragraph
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
from catan_lab.strategy.candidates import CandidatePlan, gambles
from catan_lab.strategy.chances import check_race, why_cards_are_needed, win_chances
from catan_lab.strategy.openings import solved_opening_moves
from catan_lab.strategy.values import CandidateValues, MoveEvaluator, RaceState, own_position, with_cards
from catan_lab.strategy.weighing import card_moves, plausible_choices, sure_win, weigh

# A hint should come at once, and miss no good move. `benchmarks/hints.py` looks for builds that beat the top hint.
_LEAST_OPENINGS = 4  # that are solved, however few hints are asked for
_CANDIDATES = 2  # plans under which moves are weighed
_WORK = 6e6  # hands that may be solved for those
_FORKS_WORK = 15e6  # and for each of them again, with a choice of routes
_DEADLINE_LEVEL = 1  # of the set of hands; a chance is then right to about 0.001
_MOST_POINTS_IN_A_TURN = 5  # that are looked for: three buildings and the Longest Road
_WORTH_OF_SPARE_CARDS = 0.02  # in turns
_NO_GAIN = 0.002  # turns; so much a card may be worth to a route that is all but out of the running
_BASE_THEFT_WEIGHT = 0.05  # added to a victim's income of each resource, when guessing which card is stolen

_SEED = 0  # of the play-outs, so that one position always gets the same hints


class _Hint(NamedTuple):
    move: Move
    value: float
    reason: str
    is_played_out: bool = False


class Hints(ShowsTables):
    """The best moves at one moment, and everyone's chance of winning. `hints` returns them.

    Attributes
    ----------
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

    def __init__(self, found: list[_Hint], column: str, note: str, game: Game, player: str, remedy: str = "") -> None:
        self.moves = tuple(hint.move for hint in found)
        rows = [(str(hint.move), hint.value, hint.reason) for hint in found]
        self.table = RoundedFrame(rows, columns=["move", column, "reason"], index=pd.RangeIndex(1, len(rows) + 1))
        simulated = f"estimated by play-outs among bots, from what {player} can know"
        self.method = "the race is decided" if game.winner else simulated
        self.cause = "" if found else note
        self.note = f"{note} {remedy}" if remedy else note
        if any(hint.is_played_out for hint in found):
            self.note += " Those with a share of play-outs are ranked by that share."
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

    def _html_parts(self) -> list[str]:
        return [paragraph(self.note), html_table(self.table) if self.moves else "", paragraph(self._describe_chances())]

    def __repr__(self) -> str:
        figure = "{:.2f} turns" if "turns" in self.table else "{:.0%}"
        lines = [f"{move} ({figure.format(value)}): {why}" for move, value, why in self.table.itertuples(index=False)]
        return "\n".join([self.note, *lines, self._describe_chances()])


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
    if why := _why_no_move(game, view):
        return Hints([], "turns", why, game, view.name)
    if why := why_cards_are_needed(game, view.name):
        remedy = "Start a game from a position that names them, or list your moves for weigh."
        return Hints([], "turns", f"No hints: {why}.", game, view.name, remedy)
    if view.turn and not (position := own_position(view)).race.can_finish(position):
        return Hints([], "turns", f"{view.name} is in a dead end, and can win only on points.", game, view.name)
    if not table.turn and by_turn is not None:
        raise RuleError("by_turn needs a complete opening; leave it out until then")
    if by_turn is None:
        note = f"For {view.name}. The turns are the mean own turns to finish with no opponents, this one included."
        if table.turn:
            found = [hint._replace(value=1 + hint.value) for hint in _turn_hints(game, view, None)]
        else:
            found = list(_opening_hints(table, advised, count))
        return Hints(found[:count], "turns", note, game, view.name)
    now = advised.turns if advised is table.active else advised.turns + 1
    within = 1 + check_within_limit("by_turn", by_turn, now, now + MAX_WITHIN - 1) - now
    note = f"For {view.name}, in own turn {now}: the chance of finishing by own turn {by_turn}, with no opponents."
    found = [hint._replace(value=max(0.0, 1 - hint.value)) for hint in _turn_hints(game, view, within)]
    return Hints(found[:count], "chance", note, game, view.name)


def _why_no_move(game: Game, view: View) -> str | None:
    if game.to_move is None:
        return "The game is over."
    if view.player().finished:
        return f"{view.name} has finished."
    if not view.kinds:
        return f"{view.name} has no move now."
    if table_of(game).deals_start:
        return f'The starts are dealt at random, so {view.name} has no choice: play "start".'
    return None


def _opening_hints(table: BaseGame, player: PlayerState, count: int) -> Iterator[_Hint]:
    for solved, move in solved_opening_moves(table, player, max(_LEAST_OPENINGS, count)):
        others = [corner for corner in solved.settlements if corner != move.place and corner not in player.settlements]
        hoped = f"with {' and '.join(others)} to follow" if others else "with both settlements placed"
        route = f"the route {' '.join(solved.tiles)}" if solved.tiles else f"the race from {solved.start}"
        builds = ", ".join(map(str, solved.builds)) if solved.builds else "no builds"
        yield _Hint(move, solved.turns, f"This is for {route}, {hoped}, and then {builds}.")


def _turn_hints(game: Game, view: View, within: int | None) -> list[_Hint]:
    """The hints after the opening, the best first.

    A hint's value is the mean turns after this one. With `within`, it is the chance of needing more turns than that.
    """
    evaluator = MoveEvaluator(CandidateValues(within=within), view, keeps_forks=True)
    values, position = evaluator.values, evaluator.position
    if within is not None:
        # The route with the best chance is solved finely: a coarse chance could fall short of that of ordinary play.
        with suppress(LimitError):
            route = position.race.fastest_route(values.solvable(position), by_turn=within)
            values.add(position, CandidatePlan(route, NO_BUILDS), _DEADLINE_LEVEL)
    values.refresh(position, _CANDIDATES, [] if within is None else gambles(position), work=_WORK)
    values.weigh_builds(position, _CANDIDATES, _WORK, evaluator.free)
    values.keep_forks(position, _CANDIDATES, _FORKS_WORK / (within or 1))
    if "robber" in view.kinds:
        return _by_play_outs(game, [_robber_hint(evaluator, move) for (move,) in plausible_choices(view)])
    planner = Planner()
    planner.look(view, own_turn=True)
    found = _solo_hints(evaluator)
    if not found:
        move = planner.choose(view)
        reason = "This road is free." if move.kind == "road" else "No move is seen to change the race."
        found = [_Hint(move, evaluator.now(), reason)]
    cards = [_card_hint(evaluator, move) for move in card_moves(planner) if move != found[0].move]
    if (cards or _may_build_to_win(view)) and (line := sure_win(game, view.name)):
        winning = _Hint(line[0], 0.0, f"You win in this turn: {', then '.join(map(without_player, line))}.")
        return [winning, *(hint for hint in found if hint.move != winning.move)]
    if not cards:
        return found
    # In a tie, the first that is listed stays first. A card is free to play, but dear to buy.
    plays = [hint for hint in cards if hint.move.kind == "play"]
    purchases = [hint for hint in cards if hint.move.kind == "buy"]
    return _by_play_outs(game, [*plays, found[0], *purchases]) + found[1:]


def _may_build_to_win(view: View) -> bool:
    """The solo model counts no points, so a build that wins on them has to be looked for."""
    if view.winner or view.points_to_win is None or "end" not in view.kinds:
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
    # Every part of a pile can be stashed; the best stash of each resource is enough to show.
    best_stashes = {tuple(move.gives): move for _, move in reversed(ranked) if move.kind == "stash"}
    return [
        _Hint(move, value, _explain(evaluator, move))
        for value, move in ranked
        if move.kind != "stash" or move in best_stashes.values()
    ]


def _card_hint(evaluator: MoveEvaluator, move: Move) -> _Hint:
    """The solo model counts a card's price, and what Year of Plenty takes. It knows nothing of the other effects."""
    value = evaluator.after(move)
    return _Hint(move, value if move.kind == "buy" else min(value, evaluator.now()), _explain_card(move))


def _by_play_outs(game: Game, found: list[_Hint]) -> list[_Hint]:
    """The hints in the order of `weigh`, each with its chance of winning."""
    if game.winner or len(found) == 1:
        return found
    by_text = {str(hint.move): hint for hint in found}
    table = weigh(game, list(by_text), found[0].move.player, seed=_SEED).table
    ranked: list[_Hint] = []
    for text, chance, least_gap in zip(table.index, table["mean"], table.behind_low, strict=True):
        reason = f"{by_text[text].reason} You then win {chance:.0%} of play-outs"
        reason += ", too close to the best to call." if ranked and least_gap <= 0 else "."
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
    to_build = sorted((table.pieces | table.candidate.builds) - after.pieces)
    kept = Cards.of(after.hand)
    match move.kind:
        case "roll":
            return "Roll the dice to begin your turn."
        case race.advance_kind:
            return race.explain_advance(position, move, kept, tiles_ahead)
        case "stash" if _only_shrinks_hand(evaluator, move):
            return f"Stash {move.gives}, which your route does not need, so that a 7 finds a smaller hand."
        case "stash" if other_routes:
            return f"Stash {move.gives}, where a 7 cannot halve it, for one of the routes that are still open."
        case "stash":
            return f"Stash {move.gives}, where a 7 cannot halve it, for the route {' '.join(tiles_ahead)}."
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
