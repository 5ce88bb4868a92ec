"""What must hold after every move of every game, worked out apart from the engine's own bookkeeping."""

import random
from collections import Counter

import catan_lab as cl
from catan_lab.board.places import CORNERS, CORNERS_OF, NEXT_CORNERS, SIDES, SIDES_AT, TILES, TILES_AT
from catan_lab.board.resources import RESOURCES
from support.edits import edited_race

OPTIONS = {
    "discount": ["touching", "crossing"],
    "finish": [["E1", "E2", "E3"], ["D1", "D2", "D3", "D4"], ["B2"]],
    "stash": [True, False],
    "desert_tries": [1, 3],
    "points": [None, 4, 7],
    "laps": [1, 2],
    "robber_returns": [True, False],
    "hand_limit": [7, 3, 30],
    "player_trades": [True, False],
    "tolls": [[2, 3], [1, 1]],
    "race_on": [False, True],
    "random_starts": [False, True],
    "bonus_cards": [[0, 0, 0, 0], [0, 1, 3, 6], [19, 19, 0, 1]],
}


def random_game(rng, variant, bots=("random",), turn_limit=120):
    """Under random options, and half of the races on an edited graph."""
    options = {name: rng.choice(values) for name, values in OPTIONS.items()}
    seats = [rng.choice(bots) for _ in range(rng.choice([3, 4]))]
    seed = rng.getrandbits(32)
    if variant != "base" and seed % 2:
        options |= edited_race(random.Random(seed), variant, cl.Game(variant, seed=seed).board, options["finish"])
    return cl.play(variant, bots=seats, seed=seed, rules=cl.Rules(turn_limit=turn_limit, **options))


def longest_road(player):
    """B9 by brute force: every trail from each end of each road."""

    def walk(corner, left, first):
        if corner in player.taken and not first:
            return 0
        ends = [(side, *(set(CORNERS_OF[side]) - {corner})) for side in SIDES_AT[corner] if side in left]
        return max((1 + walk(end, left - {side}, False) for side, end in ends), default=0)

    return max((walk(end, set(player.roads), True) for side in player.roads for end in CORNERS_OF[side]), default=0)


def check_game(game):
    """No card appears or vanishes, the pieces obey the rules, and each ledger adds up to the cards held."""
    played = Counter()
    for move, table in game.record.steps():
        players = table.players
        for resource in RESOURCES:
            piles = [
                table.bank[resource],
                *(pile[resource] for player in players for pile in (player.hand, player.stash)),
            ]
            assert (sum(piles), min(piles) >= 0) == (19, True)
        if move and move.kind in ("buy", "play"):
            played[move.card] += move.kind == "play"
            cards = sum((Counter(player.cards) for player in players), played + Counter(table.deck))
            assert cards == {"knight": 14, "point": 5, "roads": 2, "plenty": 2, "monopoly": 2}
        if move and move.kind in ("road", "settle", "city"):
            check_pieces(table)
    for player in table.players:
        flows = player.ledger
        left = flows["earned"] + flows["gained"] - sum(flows[out] for out in ("spent", "traded", "discarded", "stolen"))
        assert left == sum(player.hand.values()) + sum(player.stash.values())
    assert game.ended_by


def check_pieces(table):
    places = [place for player in table.players for place in (*player.roads, *player.settlements, *player.cities)]
    assert len(places) == len(set(places))
    assert not any(near in places for place in places for near in NEXT_CORNERS.get(place, ()))
    for player in table.players:
        assert len(player.roads) <= 15
        assert len(player.settlements) <= 5
        assert len(player.cities) <= 4
    if table.goal:
        lengths = list(map(longest_road, table.players))
        holder = table.awards["longest_road"]
        assert lengths == [player.longest for player in table.players]
        if holder:
            assert holder.longest == max(lengths) >= 5
        else:
            assert max(lengths) < 5 or lengths.count(max(lengths)) > 1


def robberies(game):
    """B5 and R3 from the players' pieces: each tile's thefts, and the opponents there who have nothing to take."""
    found = {}
    for tile in set(TILES[:19]) - {game.robber}:
        thefts, empty_handed = found[tile] = set(), set()
        for opponent in map(game.player, set(game.players) - {game.to_move}):
            car = game.variant == "rally" and opponent.at == tile
            if car or any(tile in TILES_AT[corner] for corner in opponent.settlements + opponent.cities):
                sizes = {False: opponent.hand_size, True: opponent.stash_size if car else 0}
                thefts |= {(opponent.name, from_stash) for from_stash, size in sizes.items() if size}
                if not any(sizes.values()):
                    empty_handed.add(opponent.name)
    return found


def simple_moves(game, name):
    """Every move of the sorts that `legal_moves` lists, legal or not. Discards and plenty come from a short list."""
    others = game.players
    pairs = [(a, b) for a in RESOURCES for b in RESOURCES]
    yield from ("roll", "end", "buy", "play knight", "play roads", "play point", "play plenty")
    yield from (f"{kind} {tile}" for kind in ("start", "drive", "robber") for tile in TILES)
    yield from (f"robber {t} steals from {o}{pile}" for t in TILES[:19] for o in others for pile in ("", " stash"))
    yield from (f"{kind} {corner}" for kind in ("settle", "city") for corner in CORNERS)
    yield from (f"road {side}" for side in SIDES)
    yield from (f"{kind} {r}" for kind in ("sail", "play monopoly", "play plenty 1") for r in RESOURCES)
    yield from (f"play plenty 1 {a} 1 {b}" for a, b in pairs)
    yield from (f"discard {n} {a} {m} {b}" for a, b in pairs for n, m in ((1, 1), (2, 2), (1, 3), (2, 3)))
    yield from (f"stash {n} {r}" for r in RESOURCES for n in (1, 2, 5))
    yield from (f"trade {n} {a} for 1 {b}" for a, b in pairs for n in (1, 2, 3, 4, 5))
    yield from (f"trade 1 {a} for 1 {b} with {other}" for a, b in pairs for other in others)
