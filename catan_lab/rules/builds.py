"""The builds that a question allows, and the positions that they lead to."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from catan_lab._checks import as_list
from catan_lab.errors import LimitError, ReadError, RuleError, quote
from catan_lab.island.places import read_corner, read_side
from catan_lab.island.resources import fold_text
from catan_lab.rules.racer import Racer, pieces_of

MAX_BUILDS = 10  # a stated limit: each further build can double the positions to solve

_PIECES = {"road": "road", "settle": "settle", "settlement": "settle", "city": "city"}


class Build(NamedTuple):
    """A piece ("road", "settle" or "city") on a place."""

    piece: str
    place: str

    def __str__(self) -> str:
        return f"{self.piece} {self.place}"


Built = frozenset[Build]  # the builds made so far
NO_BUILDS: Built = frozenset()


def read_builds(builds: object) -> tuple[Build, ...]:
    """A user's list of builds, sorted and with no repeats."""
    typed = [] if builds is None else as_list("builds", builds)
    if len(typed) > MAX_BUILDS:
        raise LimitError(f"a question can allow up to {MAX_BUILDS} builds, not {len(typed):,}; ask about fewer at once")
    return tuple(sorted(set(map(_read_build, typed))))


def _read_build(text: object) -> Build:
    words = fold_text(text).split(maxsplit=1) if isinstance(text, str) else []
    if len(words) != 2 or words[0] not in _PIECES:
        raise ReadError(f'{quote(text)} is not a build: write "road A2-B2", "settle A1-A2-B2" or "city A1-A2-B2"')
    piece = _PIECES[words[0]]
    read_place = read_side if piece == "road" else read_corner
    return Build(piece, read_place(words[1].upper()))


def with_build(racer: Racer, build: Build) -> Racer:
    """The racer with this piece on the board. No cards are paid."""
    piece, place = build
    if piece == "road":
        return racer.replace(roads=(*racer.roads, place))
    if piece == "settle":
        return racer.replace(settlements=(*racer.settlements, place))
    return racer.replace(settlements=set(racer.settlements) - {place}, cities=(*racer.cities, place))


class Positions:
    """Every set of the builds that can be made in some legal order.

    `racers` has the racer with each such set on the board, smaller sets first. `next` has the builds that can follow.
    """

    def __init__(self, racer: Racer, builds: Iterable[Build]) -> None:
        self.builds = tuple(builds)
        self.racers = {NO_BUILDS: racer}
        self.next: dict[Built, list[Build]] = {}
        self._search_breadth_first()
        self._refuse_impossible_builds()

    def _search_breadth_first(self) -> None:
        queue = deque([NO_BUILDS])
        while queue:
            built = queue.popleft()
            pieces = pieces_of(self.racers[built])
            self.next[built] = [build for build in self.builds if build not in built and not pieces.obstacle(*build)]
            for build in self.next[built]:
                after = built | {build}
                if after not in self.racers:
                    self.racers[after] = with_build(self.racers[built], build)
                    queue.append(after)

    def _refuse_impossible_builds(self) -> None:
        for build in self.builds:
            if not any(build in built for built in self.racers):
                with_most_builds = list(self.racers.values())[-1]
                why = pieces_of(with_most_builds).obstacle(*build)
                raise RuleError(f'"{build}" can never be built: {why}. Drop it, or add the builds that it needs')

    def read(self, built: object) -> Built:
        """A typed list of builds already made."""
        made = frozenset(read_builds(built))
        if made not in self.racers:
            allowed = ", ".join(map(str, self.builds)) if self.builds else "none"
            raise RuleError(f"built must list builds of this forecast that can stand together; it has {allowed}")
        return made
