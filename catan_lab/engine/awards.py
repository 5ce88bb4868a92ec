"""Longest Road and Largest Army (rule B9)."""

from collections.abc import Mapping

from catan_lab.board.places import CORNERS_OF, WAYS_FROM
from catan_lab.engine.player_state import PlayerState

AWARD_POINTS = 2
MINIMUM = {"longest_road": 5, "largest_army": 3}  # the roads or the knights that an award takes


def trail_through(player: PlayerState, road: str) -> int:
    """The longest trail that has this road in it."""
    unused = set(player.roads) - {road}
    blocked = player.taken

    def walk(corner: str, other_end: str | None) -> int:
        # Wherever one end stops, the other may grow over the roads that are left.
        best = walk(other_end, None) if other_end else 0
        if corner not in blocked:
            for side, there in WAYS_FROM[corner]:
                if side in unused:
                    unused.remove(side)
                    best = max(best, 1 + walk(there, other_end))
                    unused.add(side)
        return best

    return 1 + walk(*CORNERS_OF[road])


def longest_trail(player: PlayerState) -> int:
    return max((trail_through(player, road) for road in player.roads), default=0)


def leaders(award: str, players: list[PlayerState]) -> list[PlayerState]:
    """The players with the best score for an award, if that score is enough for it."""
    scores: Mapping[PlayerState, int] = {
        player: player.longest if award == "longest_road" else player.knights for player in players
    }
    best = max(MINIMUM[award], *scores.values())
    return [player for player in players if scores[player] == best]


def next_holder(award: str, holder: PlayerState | None, players: list[PlayerState]) -> PlayerState | None:
    """The holder keeps an award in a tie. Otherwise it goes to a sole leader, or to nobody."""
    best = leaders(award, players)
    if holder in best:
        return holder
    return best[0] if len(best) == 1 else None
