"""What the views of both races share: the ranking of starts, and the best plan."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab.board.racer import Racer
from catan_lab.plotting import results
from catan_lab.plotting.island import Map
from catan_lab.races import Race, RacePosition
from catan_lab.strategy.candidates import ranked_candidates
from catan_lab.strategy.plans import best_plan, summary_of
from catan_lab.widgets.lab.lab_state import format_turns
from catan_lab.widgets.parts.clickable_map import SCALE
from catan_lab.widgets.parts.controls import Action, Press, one_pressed


class Planned(NamedTuple):
    """What the screen shows of a plan."""

    summary: str
    island: Map


def planned(racer: Racer, variant: str, start: str, tolls: int) -> Planned:
    plan = best_plan(racer, variant, start, tolls_paid=tolls)
    return Planned(summary_of(plan), results.plan_island(plan, SCALE))


@lru_cache(maxsize=8)
def starts_by_estimate(racer: Racer, race: Race) -> list[str]:
    """The starts in the order of the quick estimate, which stands in until their exact means are known."""

    def estimate(start: str) -> float:
        candidates = ranked_candidates(RacePosition(racer, race, start), 1, building=False)
        return min((turns for turns, _ in candidates), default=float("inf"))

    return sorted(race.starts(racer.board, racer.rules), key=estimate)


def ranked_starts(means: Mapping[str, float | None]) -> list[str]:
    """The quickest first once all means are known, and until then in the order given."""
    return list(means) if None in means.values() else sorted(means, key=lambda start: not_none(means[start]))


def start_buttons(means: Mapping[str, float | None], shown: str, placed: str, place: Action) -> list[Press]:
    """`placed` is the tile of the user's piece, if any. `place` moves the piece, or for "" takes it off the map."""
    labelled = {f"{start}: {format_turns(means[start])}": start for start in ranked_starts(means)}
    return [*one_pressed(labelled, shown, place), Press("whichever is best", partial(place, "") if placed else None)]


def start_note(piece: str, shown: str, placed: str) -> str:
    """Says why the view is at this start."""
    if shown == placed:
        return f"Your {piece} starts from {shown}."
    return f"Your {piece} cannot race from {placed}, so this is the best start." if placed else ""
