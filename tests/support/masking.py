"""A whole game as one player at the table would have typed it."""

import catan_lab as cl
from catan_lab.game.game import table_of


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


def line_seen_by(move, viewer):
    if viewer in (move.player, move.other):
        return str(move)
    if move.kind in ("stash", "discard"):
        return f"{move.player} {move.kind} {sum(move.gives.values())} ?"
    if move.kind == "buy" or (move.kind == "robber" and move.other):
        return str(move._replace(card=None, resource=None, guessed=True))
    return str(move)


def seen_by(game, viewer, share=0.4):
    """A game that starts after about this share of the moves, the lines that follow, and how many were left out."""
    ends = [number for number, move in enumerate(game.moves, 1) if move.kind == "end"]
    skipped = ends[int(share * len(ends))]
    position = position_seen_by(game.at(skipped), viewer)
    start = cl.Game(game.variant, board=game.board, players=game.players, rules=game.rules, seed=1, position=position)
    lines = [line_seen_by(move, viewer) for move in game.moves[skipped:]]
    if game.ended_by == "points" and not game.rules.race_on:
        lines.append(f"{game.winner} wins")
    return start, lines, skipped
