"""A racer's prospects through a game: the best of a few solved ideas."""

import math
from collections.abc import Iterable
from contextlib import suppress

from catan_lab.errors import LimitError
from catan_lab.planning.candidates import Idea, Standing
from catan_lab.planning.value_table import Sheet, Spot, spot_of
from catan_lab.rules.racer import pieces_of
from catan_lab.solver.iteration import COARSE

_MOST_BUILDS = 4  # in one sheet
_DOUBT = 0.4  # turns by which the quick estimate may misjudge an idea


class Outlook:
    def __init__(
        self, level: float = COARSE, building: bool = True, within: int | None = None, anew: bool = False
    ) -> None:
        self.level, self.building, self.within, self.anew = level, building, within, anew
        self.sheets: list[Sheet] = []

    def value(self, spot: Spot) -> float:
        return min([sheet.value(spot) for sheet in self.sheets], default=math.inf)

    def covers(self, spot: Spot) -> bool:
        return any(sheet.covers(spot) for sheet in self.sheets)

    def best(self, spot: Spot) -> Sheet:
        return min((sheet for sheet in self.sheets if sheet.covers(spot)), key=lambda sheet: sheet.value(spot))

    def weed(self, standing: Standing) -> bool:
        """Drop the sheets that the game has left behind, and tell whether an opponent spoilt one."""
        spot, pieces = spot_of(standing), pieces_of(standing.racer)
        rivals = pieces._replace(roads=(), settlements=(), cities=())

        def spoilt(sheet: Sheet) -> bool:
            return any(
                rivals.crowding(place) if piece == "settle" else place in rivals.taken
                for piece, place in sheet.idea.builds - spot.pieces
            )

        reached = [sheet for sheet in self.sheets if sheet.covers(spot)]
        self.sheets = [sheet for sheet in reached if not spoilt(sheet)]
        return len(self.sheets) < len(reached)

    def refresh(self, standing: Standing, count: int, also: Iterable[Idea] = (), work: float = 12e6) -> None:
        """Make sure that the `count` likeliest ideas are solved, and any others given, as far as `work` allows."""
        self.weed(standing)
        ranked = standing.ideas(4, self.building)
        plain, best = min((turns, idea.tiles) for turns, idea in ranked if not idea.builds)
        likely = [idea for turns, idea in ranked if turns < min(plain, ranked[0][0] + 2) + _DOUBT][:count]
        if standing.variant == "regatta":  # builds add up there, so they share a sheet
            builds = likely[0].builds
            for idea in likely[1:]:
                builds |= idea.builds if len(builds | idea.builds) <= _MOST_BUILDS else builds
            likely = [] if self._has(likely[0]) else [Idea((), builds)]
        for idea in sorted([*also, *likely], key=lambda idea: -len(idea.builds)):
            if not self._has(idea):
                with suppress(LimitError):
                    sheet = Sheet(standing, idea, self.level, self.within, self.anew)
                    if sheet.work <= work:
                        self.sheets.append(sheet)
                        work -= sheet.work
        if not any(sheet.idea.tiles[-len(best) :] == best for sheet in self.sheets):
            self.sheets.append(Sheet(standing, Idea(best, frozenset()), self.level, self.within, self.anew))

    def _has(self, idea: Idea) -> bool:
        return any(
            sheet.idea.builds >= idea.builds and sheet.idea.tiles[-len(idea.tiles) :] == idea.tiles
            for sheet in self.sheets
        )
