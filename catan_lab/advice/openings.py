"""Where to start, and where to settle."""

from __future__ import annotations

import html
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from catan_lab.advice.plans import exactly
from catan_lab.board.board import Board
from catan_lab.checks import as_list, check_type
from catan_lab.errors import RuleError
from catan_lab.forecast.compare import Comparison
from catan_lab.island.dice import WAYS
from catan_lab.island.places import TILES_AT
from catan_lab.planning.candidates import CandidatePlan
from catan_lab.planning.opening_screener import Opening, OpeningScreener
from catan_lab.planning.plan_search import read_budget
from catan_lab.progress import watched
from catan_lab.races import race_named
from catan_lab.rules.builds import NO_BUILDS
from catan_lab.rules.racer import Racer

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_EXACT = 8


def rank_starts(racer: Racer, variant: str) -> Comparison:
    """The exact forecast from each start, with no builds, the quickest first. A car takes its fastest route."""
    check_type("racer", racer, Racer)
    race, forecasts = race_named(variant), {}
    for start in watched(race.starts(racer.board, racer.rules), "starts"):
        position = race.read_position(racer, start)
        forecasts[start] = race.forecast(position, race.fastest_route(position), NO_BUILDS)
    return Comparison(dict(sorted(forecasts.items(), key=lambda item: item[1].mean())))


def pips(board: Board, *corners: str) -> int:
    return sum(WAYS[board.chips[tile]] for corner in corners for tile in TILES_AT[corner] if tile in board.chips)


class Openings:
    """What `rank_openings` returns. `racer`, `start` and `forecast` are those of the best."""

    def __init__(self, screen: OpeningScreener, screened: list[Opening], coarse: list[Opening], count: int) -> None:
        self._screen, self._coarse = screen, coarse
        self._pips = [pips(screen.racer.board, *pair.settlements) for pair in screened]
        solved = [
            (exactly(screen.position(p), CandidatePlan(p.tiles, NO_BUILDS)), p)
            for p in watched(coarse[:count], "solving")
        ]
        self._exact = sorted(solved, key=lambda one: one[0].mean())
        self.forecast, best = self._exact[0]
        self.racer, self.start = self.forecast.racer, best.start

    @property
    def table(self) -> pd.DataFrame:
        """The best openings with their exact mean `turns`, and where their `pips` rank among all pairs."""
        import pandas as pd

        rows = []
        for forecast, pair in self._exact:
            count = pips(self.racer.board, *pair.settlements)
            row = {"first": pair.settlements[0], "second": pair.settlements[1], "roads": ", ".join(pair.roads)}
            row |= {"route": " ".join(pair.tiles)} if pair.tiles else {"start": pair.start}
            rows.append(
                row | {"turns": forecast.mean(), "pips": count, "by pips": 1 + sum(n > count for n in self._pips)}
            )
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank"))

    @property
    def corners(self) -> pd.DataFrame:
        """For each free corner, about the `turns` of the best opening found that has it, and its `pips`."""
        import pandas as pd

        best = {at: pair.turns for pair in reversed(self._coarse) for at in pair.settlements if at in self._screen.free}
        table = pd.DataFrame({"turns": best, "pips": {at: pips(self.racer.board, at) for at in best}})
        return table.rename_axis("corner").sort_values("turns", kind="stable")

    def plot(self) -> Figure:
        """The corners by turns, beside the corners by pips."""
        from catan_lab.advice import pictures
        from catan_lab.figures import spec

        return spec.figure(pictures.heat_maps(self))

    def _summary(self) -> str:
        counts = f"{len(self._pips):,} openings screened, {len(self._coarse)} solved coarsely, these exactly"
        return f"{counts}; no later builds"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._summary())}</p>{self.table.to_html(float_format='{:.2f}'.format, border=0)}"

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.table.round(2).to_string()}"


def rank_openings(
    position: Board | Racer, variant: str, *, start: str | Iterable[str] | None = None, budget: float = 1
) -> Openings:
    """The pairs of settlements, with their roads and start, by mean turns. The second one's cards are counted.

    Give a board, or a racer with the rules, seat and `taken` places, and with their first settlement if it is placed.
    `start` limits the starts. `budget` multiplies the pairs that are solved.
    """
    racer = Racer(position) if isinstance(position, Board) else position
    check_type("position, unless a board,", racer, Racer)
    if len(racer.settlements) + 2 * len(racer.cities) > 1:
        raise RuleError("this racer's opening is complete; rank_starts and best_plan advise from here")
    race = race_named(variant)
    typed = race.starts(racer.board, racer.rules) if start is None else as_list("start", start)
    starts, budget = [race.read_position(racer, one).start for one in typed], read_budget(budget)
    screen, best = OpeningScreener(racer, race), dict[frozenset[str], Opening]()
    # The estimate does not see the order of the tolls, so on a fixed course all starts look alike to it.
    for couple in watched(list(screen.couples(screen.free)), "screening"):
        for pair in (screen.estimate(one, couple) for one in (starts if screen.book.has_routes else starts[:1])):
            best[frozenset(couple)] = min(pair, best.get(frozenset(couple), pair))
    screened = sorted(best.values())
    if not screened:
        raise RuleError("there is no room for an opening: it needs a start and free corners; take fewer places")
    chosen = screened[: math.ceil(budget * race.tuning.coarse_openings)]
    chosen += {at: pair for pair in reversed(screened) for at in pair.settlements}.values()
    coarse = sorted(screen.solved(pair) for pair in watched(list(dict.fromkeys(chosen)), "solving coarsely"))
    count = max(1, round(_EXACT * math.sqrt(budget)))
    if not screen.book.has_routes and len(starts) > 1:
        for at in watched(range(min(len(coarse), 2 * count)), "trying the buoys"):
            coarse[at] = min(screen.solved(coarse[at]._replace(start=buoy)) for buoy in starts)
    return Openings(screen, screened, sorted(coarse), count)
