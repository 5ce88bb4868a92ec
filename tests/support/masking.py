"""A whole game as one player at the table would have typed it."""

from collections import Counter
from itertools import pairwise

import numpy as np

import catan_lab as cl
from catan_lab.game.game import table_of
from catan_lab.game.notation import read_move
from catan_lab.game.unknown import piles_on


class CardBuyer:
    """A planner that also trades for development cards, buys them and plays them, as the kit's bots seldom do."""

    def __init__(self):
        self._planner = cl.bot("planner")

    def choose(self, view):
        lacking = [kind for kind in ("wool", "grain", "ore") if not view.hand[kind]]
        trades = [move for move in view.legal_moves("trade") if list(move.gets) == lacking and view.turn < 60]
        moves = view.legal_moves("play") or view.legal_moves("buy") or trades
        return view.random.choice(moves) if moves else self._planner.choose(view)


def position_seen_by(game, viewer):
    """The game's present position, at the start of a turn, with the opponents' cards unknown."""
    table, parts = table_of(game), {}
    for name in game.players:
        player = game.player(name)
        is_own = name == viewer
        part = {key: list(getattr(player, key)) for key in ("settlements", "cities", "roads")}
        part["hand"] = player.hand if is_own else {"?": player.hand_size}
        if game.variant == "regatta":
            part |= {"start": player.start, "tolls": player.tolls}
        else:
            part["cards"] = list(player.cards) if is_own else ["?"] * len(player.cards)
            part["played"] = [move.card for move in game.moves if (move.player, move.kind) == (name, "play")]
        if game.variant == "rally":
            part |= {"at": player.at, "stash": player.stash if is_own else {"?": player.stash_size}}
        parts[name] = part
    awards = {award: holder.name if holder else False for award, holder in table.awards.items()}
    return {"turn": game.to_move, "robber": game.robber, "players": parts, **awards}


def _sighted(move, before, after):
    """What the table saw, read off two tables that hide nothing. Of the bank it tells only where that was short."""
    if move.kind == "drive":
        return f", {before.named[move.player].stash_size - after.named[move.player].stash_size} from stash"
    if move.card == "monopoly" and move.kind == "play":
        lost = {name: before.named[name].hand_size - after.named[name].hand_size for name in before.named}
        victims = [name for name in lost if lost[name] > 0] or [next(name for name in lost if name != move.player)]
        return "".join(f", {lost[name]} from {name}" for name in victims)
    if move.kind == "roll":
        due = Counter(resource for tile, _, resource in before.claims[move.roll] if tile != before.robber)
        paid = {resource: before.bank[resource] - after.bank[resource] for resource in due}
        return "".join(f", bank pays {paid[resource]} {resource}" for resource in due if paid[resource] < due[resource])
    return ""


def line_seen_by(move, viewer, hides_discards=True):
    if viewer in (move.player, move.other):
        return str(move)
    if move.kind == "stash" or (move.kind == "discard" and hides_discards):
        return f"{move.player} {move.kind} {sum(move.gives.values())} ?"
    if move.kind == "buy" or (move.kind == "robber" and move.other):
        return str(move._replace(card=None, resource=None, guessed=True))
    return str(move)


def seen_by(game, viewer, share=0.4, says_all=True, hides_discards=True):
    """A game that starts after about this share of the moves; and each later line, with the real table after it."""
    ends = [number for number, move in enumerate(game.moves, 1) if move.kind == "end"]
    skipped = ends[int(share * len(ends))] if share else 0
    position = position_seen_by(game.at(skipped), viewer) if share else None
    start = cl.Game(game.variant, board=game.board, players=game.players, rules=game.rules, seed=1, position=position)
    tables = [table.copy() for _, table in game.record.steps()][skipped:]
    lines = [
        (line_seen_by(move, viewer, hides_discards) + (_sighted(move, before, after) if says_all else ""), after)
        for move, (before, after) in zip(game.moves[skipped:], pairwise(tables), strict=True)
    ]
    if game.ended_by == "points" and not game.rules.race_on:
        lines.append((f"{game.winner} wins", tables[-1]))
    return start, lines


def is_possible(record, real):
    """Whether the resource cards on the real table are one of the record's deals."""
    if record.unknown is None:
        return np.array_equal(piles_on(record.table), piles_on(real))
    deals, cards = record.unknown.deals, piles_on(real)[..., None]
    return ((deals.low[:-1, :2] <= cards) & (cards <= deals.high[:-1, :2])).all(axis=(0, 1, 2)).any()


def assert_exact(typed, real, viewer):
    """Every size and the viewer's own cards are the real ones, and the real deal is possible."""
    for name, player in typed.record.table.named.items():
        true = real.named[name]
        assert (player.hand_size, player.stash_size) == (true.hand_size, true.stash_size)
        assert player.card_count == true.card_count
        assert name != viewer or (player.hand, player.stash, player.cards) == (true.hand, true.stash, true.cards)
    assert is_possible(typed.record, real)


def enter_at_table(table, line):
    """Make a move at the lab's table as its buttons do: choose it from those offered, and answer what is asked."""
    game = table.now.game
    move = read_move(line, game.players)
    chosen = move._replace(seen=(), roll=None, guessed=move.guessed and bool(move.gives))
    if move.kind in ("buy", "robber"):
        chosen = chosen._replace(card=None, resource=None)
    is_picked_by_cards = move.gives or move.kind == "win"
    assert move.kind in table.sight.kinds(move.player) or move.kind == "win"
    assert is_picked_by_cards or chosen in table.sight.possible_moves(move.player, move.kind)
    table.play(chosen)
    if table.now.offer:
        table.answer(True)
    while waiting := table.now.waiting:
        if game.record.table.awaits_chance(waiting):
            table.play(move._replace(seen=()))
        else:
            asked = game.record.open_sightings(waiting)[0]
            counts = game.record.outcomes(asked)
            count = dict(move.seen).get(asked.key, max(counts) if move.kind == "roll" else 0)
            assert count in counts
            table.play(waiting._replace(seen=(*waiting.seen, (asked.key, count))))
