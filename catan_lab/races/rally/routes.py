"""A car's route, with its prices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from catan_lab._checks import as_list, check_type
from catan_lab._display import ShowsPicture
from catan_lab.board.places import Tiles, read_tile, tile_words
from catan_lab.board.racer import Racer
from catan_lab.board.resources import Cards
from catan_lab.errors import LimitError, RuleError
from catan_lab.races.rally.pictures import route_map
from catan_lab.races.rally.track import Step, bill_of, track_of

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MAX_STEPS = 60


@dataclass(frozen=True, init=False, repr=False)
class Route(ShowsPicture):
    """A car's way to the finish, priced for one racer. It draws itself in a notebook.

    `cheapest_route` and `fastest_route` find routes. Make one yourself to see what it costs.

    Parameters
    ----------
    racer : Racer
        Whose roads halve the prices, on which board and under which rules.
    tiles : str or list of str
        Where the car stands, and then each tile that it enters: up to 60 steps. Tiles after the first finish tile are
        dropped.

    Attributes
    ----------
    racer : Racer
    tiles : tuple of str

    Raises
    ------
    CatanError
        If a step cannot be driven, the route stops short of the finish, or it leaves the desert twice.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> cl.Route(me, "C3 D3 E2")
    <Route C3 D3 E2: 10 cards (10 grain)>
    """

    racer: Racer
    tiles: Tiles
    _steps: tuple[Step, ...] = field(compare=False)

    def __init__(self, racer: Racer, tiles: Iterable[str]) -> None:
        check_type("racer", racer, Racer)
        self._price(racer, read_route(racer, tiles))

    def _price(self, racer: Racer, tiles: Tiles) -> None:
        steps = track_of(racer.board, racer.rules).steps_along(racer.roads, tiles)
        vars(self).update(racer=racer, tiles=tiles, _steps=steps)

    @property
    def cards(self) -> int:
        """The cards that the whole route costs."""
        return sum(step.cards for step in self._steps)

    @property
    def bill(self) -> Cards:
        """Those cards, by resource."""
        return Cards.of(bill_of(self._steps))

    @property
    def table(self) -> pd.DataFrame:
        """A row per step, by the `tile` entered.

        `resource` and `cards` are its price, `road` is the racer's road that halves it, and `chance` is that of one
        try, which is below 1 only out of the desert.
        """
        import pandas as pd

        return pd.DataFrame(self._steps, columns=Step._fields, index=pd.Index(self.tiles[1:], name="tile"))

    def plot(self, *, names: bool | str = True) -> Figure:
        """Draw the route on the map, with the price of each step.

        Parameters
        ----------
        names : bool or {"corners", "sides"}, default True
            Which places to name: True names the tiles.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
        >>> cl.Route(me, "C3 D3 E2").plot().layout.title.text
        'C3 D3 E2: 10 cards (10 grain)'
        """
        from catan_lab.figures import spec

        return spec.figure(route_map({"": self}, names=names).spec(str(self)))

    def _repr_svg_(self) -> str:
        from catan_lab.figures import svg

        return svg.render(route_map({"": self}).spec(str(self)))

    def __iter__(self) -> Iterator[str]:
        return iter(self.tiles)

    def __str__(self) -> str:
        return f"{' '.join(self.tiles)}: {self.cards} cards ({self.bill})"

    def __repr__(self) -> str:
        return f"<Route {self}>"


def unchecked_route(racer: Racer, tiles: Tiles) -> Route:
    """A route over steps that are known to exist. It need not reach the finish."""
    route = Route.__new__(Route)
    route._price(racer, tiles)
    return route


def read_route(racer: Racer, route: object) -> Tiles:
    """The tiles of a typed route, up to its first finish tile."""
    words = tile_words(route) if isinstance(route, str) else as_list("a route", route)
    if len(words) > MAX_STEPS + 1:
        raise LimitError(f"a route can have up to {MAX_STEPS} steps, not {len(words) - 1:,}")
    tiles, track = tuple(map(read_tile, words)), track_of(racer.board, racer.rules)
    for here, there in pairwise(tiles):
        if there not in track.onward[here]:
            raise RuleError(f"the route breaks between {here} and {there}: {track.why_no_step(here, there)}")
    finish = racer.rules.finish
    end = next((at for at, tile in enumerate(tiles) if tile in finish), None)
    if end is None:
        stop = f"stops at {tiles[-1]}" if tiles else "is empty"
        raise RuleError(f"the route {stop}; list its tiles from the start to a finish tile ({', '.join(finish)})")
    if tiles[:end].count(racer.board.desert) > 1:
        raise LimitError(f"the route leaves the desert {racer.board.desert} twice; cut out the loop")
    return tiles[: end + 1]
