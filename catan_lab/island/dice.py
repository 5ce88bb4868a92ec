"""Two dice."""

WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}  # out of 36; also the pips on a chip
THROWS = tuple(total for total, ways in WAYS.items() for _ in range(ways))  # the total of each of the 36
CHIPS = tuple(total for total in WAYS if total != 7)  # the numbers that a chip can show
RED_CHIPS = (6, 8)  # the likeliest, which are printed in red


def chance(total: int) -> float:
    """The chance that one roll gives this total."""
    return WAYS[total] / 36
