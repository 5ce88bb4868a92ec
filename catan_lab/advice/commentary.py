"""What a review adds to a game's replay: the chances of winning, the expected finish, and remarks on single moves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from catan_lab.advice.pictures import expected_panel
from catan_lab.advice.winning.pictures import curve_panel
from catan_lab.game.replay.frames import Commentary, Remark

if TYPE_CHECKING:
    from catan_lab.strategy.review import Review


def _remarks(review: Review) -> Iterator[Remark]:
    for move, name, _, better, cost in review.mistakes.itertuples(index=False):
        loss = f"A mistake: it costs {name} {cost:.1f} turns"
        yield Remark(move, "mistake", f"{loss}; better: {better}." if isinstance(better, str) else f"{loss}.")
    for _, name, before, after, move, _ in review.turning_points.itertuples(index=False):
        rise = f"{name}'s chance of winning rises from {before:.0%} to {after:.0%}"
        yield Remark(move, "turning point", f"A turning point: in this round, {rise}.")


def commentary_of(review: Review) -> Commentary:
    caption = (
        f"Each chance of winning comes from at least {review.chances.games.min()} play-outs among bots, "
        "so small wiggles may be noise."
    )
    if len(review.turning_points):
        caption += " A dot ends a round that turned the race."
    panels = [curve_panel(review, "move", "move"), expected_panel(review)]
    return Commentary(panels, caption, list(_remarks(review)))
