"""Two dice."""

WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}  # out of 36; also the pips on a chip
THROWS = tuple(total for total, ways in WAYS.items() for _ in range(ways))
CHIPS = tuple(total for total in WAYS if total != 7)


def chance(total: int) -> float:
    return WAYS[total] / 36
