"""Why a hint suggests a move, in sentences for a player."""

from catan_lab._checks import not_none
from catan_lab.board import building
from catan_lab.board.building import NOUN
from catan_lab.board.places import TILES_AT, Tiles, add_up
from catan_lab.board.racer import Build
from catan_lab.board.resources import Cards, lacking_of
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.forecast.estimate import corner_earnings
from catan_lab.game.history import CARD_NAMES
from catan_lab.planning.move_evaluator import MoveEvaluator
from catan_lab.planning.value_table import RaceState


def only_shrinks_hand(evaluator: MoveEvaluator, move: Move) -> bool:
    """Whether a move stashes or spends cards that might as well be thrown away."""
    if move.kind != "stash":
        return evaluator.is_idle_road(move)
    thrown_away = evaluator.state_after(move)._replace(stash=evaluator.state.stash)
    return evaluator.values.value(thrown_away) <= evaluator.after(move)


def explain(evaluator: MoveEvaluator, move: Move) -> str:
    """What a move is for, under the candidate plan that is best after it."""
    position = evaluator.position
    racer, race = position.racer, position.race
    after = evaluator.state_after(move)
    table = evaluator.values.best(after)
    tiles, builds = table.candidate
    tiles_ahead = tiles[tiles.index(str(after.at)) + 1 :] if tiles else ()
    to_build = sorted((table.pieces | builds) - after.pieces)
    kept = Cards.of(after.hand)
    match move.kind:
        case "roll":
            return "Roll the dice to begin your turn."
        case race.advance_kind:
            return race.explain_advance(position, move, kept, tiles_ahead)
        case "stash" if only_shrinks_hand(evaluator, move):
            return f"Stash {move.gives}, which your route does not need, so that a 7 finds a smaller hand."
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
        case "road":
            return _explain_road(tiles_ahead, to_build)
    reason = f"End your turn. {_explain_waiting(evaluator, after, tiles_ahead, to_build)}"
    if building.discards(sum(after.hand), racer.rules.hand_limit):
        reason += f" A 7 would take half of your {sum(after.hand)} cards."
    return reason


def _explain_waiting(evaluator: MoveEvaluator, state: RaceState, tiles_ahead: Tiles, to_build: list[Build]) -> str:
    """What the player is saving for: the race, and the build that they are nearest to paying for."""
    position = evaluator.position
    sentence = position.race.explain_waiting(position, state.hand, state.stash, tiles_ahead)
    if not to_build:
        return sentence
    lacking = {build: lacking_of(building.COSTS[build.piece].counts, state.hand) for build in to_build}
    piece, place = nearest = min(to_build, key=lambda build: sum(lacking[build].values()))
    sentence += f" A {NOUN[piece]} on {place} may pay"
    return f"{sentence}, and for that you lack {lacking[nearest]}." if lacking[nearest] else f"{sentence} later."


def _explain_road(tiles_ahead: Tiles, to_build: list[Build]) -> str:
    if sites := [place for piece, place in to_build if piece == "settle"]:
        return f"This road leads to a settlement on {sites[0]}."
    if tiles_ahead:
        return f"This road is for a cheaper way along {' '.join(tiles_ahead)}."
    return "This road leads on to new sites."


def explain_robbery(view: View, move: Move) -> str:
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


def explain_card(move: Move) -> str:
    """For buying or playing a development card."""
    if move.kind == "buy":
        return f"Buy a development card for {building.COSTS['buy']}."
    effects = {
        "knight": "move the robber, and steal a card",
        "roads": "build two roads for free",
        "plenty": f"take {move.gets} from the bank",
        "monopoly": f"take all the {move.resource} in the others' hands",
    }
    card = not_none(move.card)
    return f"Play {CARD_NAMES[card]} to {effects[card]}."
