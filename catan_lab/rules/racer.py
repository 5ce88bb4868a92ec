"""One player's position: all that a forecast needs to know."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from catan_lab.board.board import Board
from catan_lab.checks import as_list, check_int, check_type, check_within_limit, refuse_unknown
from catan_lab.display import ShowsPicture
from catan_lab.errors import RuleError
from catan_lab.island.arithmetic import add_up
from catan_lab.island.dice import chance
from catan_lab.island.places import NEXT_CORNERS, read_corner, read_side, read_site
from catan_lab.island.resources import RESOURCES, Cards, CardsLike
from catan_lab.rules import prices
from catan_lab.rules.options import Rules
from catan_lab.rules.placing import Pieces, too_close
from catan_lab.rules.supply import BANK, FEWEST_PLAYERS, MOST_PLAYERS, PIECES, PLURAL

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, init=False, repr=False)
class Racer(ShowsPicture):
    """A player's pieces and cards, and their place at the table. It never changes: see `replace`.

    `hand` and `stash` are each a dict such as {"ore": 2}, or a text such as "2 ore".
    `taken` lists the corners and sides that opponents hold. `seat` is the number of rolls before the racer
    can act, their own included; 0 means "it is my turn, and I have rolled".
    """

    board: Board
    settlements: tuple[str, ...]
    roads: tuple[str, ...]
    cities: tuple[str, ...]
    hand: Cards
    stash: Cards
    players: int
    seat: int
    rules: Rules
    taken: tuple[str, ...]

    def __init__(
        self,
        board: Board,
        *,
        settlements: Iterable[str] = (),
        roads: Iterable[str] = (),
        cities: Iterable[str] = (),
        hand: CardsLike | None = None,
        stash: CardsLike | None = None,
        players: int = 4,
        seat: int = 1,
        rules: Rules | None = None,
        taken: Iterable[str] = (),
    ) -> None:
        check_type("board", board, Board)
        players = check_within_limit("players", players, FEWEST_PLAYERS, MOST_PLAYERS)
        vars(self).update(
            board=board,
            settlements=_places("settlements", settlements, read_corner),
            roads=_places("roads", roads, read_side),
            cities=_places("cities", cities, read_corner),
            hand=Cards.read("the hand", {} if hand is None else hand),
            stash=Cards.read("the stash", {} if stash is None else stash),
            players=players,
            seat=check_int("seat", seat, 0, players),
            rules=rules_or_default(rules),
            taken=_places("taken", taken, read_site),
        )
        self._check_pieces()
        self._check_cards()

    def _check_pieces(self) -> None:
        for place, count in Counter(self.settlements + self.cities + self.roads + self.taken).items():
            if count > 1:
                raise RuleError(f"{place} is listed {count} times, but holds one piece; list it once")
        pieces = pieces_of(self)
        for piece, most in PIECES.items():
            if pieces.left(piece) < 0:
                raise RuleError(f"a player has {most} {PLURAL[piece]} (B2); remove {-pieces.left(piece)}")
        for corner in self.settlements + self.cities + self.taken:
            for near in filter(pieces.built_on, NEXT_CORNERS.get(corner, ())):
                raise RuleError(too_close(corner, near))

    def _check_cards(self) -> None:
        if self.stash and not self.rules.stash:
            raise RuleError("these rules have no stash; move its cards to the hand, or use stash=True")
        for resource in RESOURCES:
            if (held := self.hand[resource] + self.stash[resource]) > BANK:
                raise RuleError(f"hand and stash hold {held} {resource}, but the game has only {BANK} (B2)")

    def replace(self, **changes: Any) -> Racer:
        """A copy with some arguments changed, checked like a new racer."""
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        refuse_unknown("a part of a racer", list(changes), list(own))
        return Racer(**(own | changes))

    @property
    def production(self) -> dict[int, Cards]:
        """The cards that each total of the dice pays."""
        paid = prices.production(self.board, self.settlements, self.cities)
        return {total: Cards.of(counts) for total, counts in paid.items()}

    @property
    def income(self) -> dict[str, float]:
        """The mean cards per roll, by resource. A turn has `players` rolls."""
        paid = self.production
        return {resource: add_up(chance(n) * paid[n][resource] for n in paid) for resource in RESOURCES}

    @property
    def rates(self) -> dict[str, int]:
        """How many of each resource the bank asks for one other card."""
        legal = prices.legal_rates(self.board, self.settlements + self.cities)
        return {resource: rates[0] for resource, rates in zip(RESOURCES, legal, strict=True)}

    def plot(self, *, names: bool | str = False) -> Figure:
        """The map with the racer's pieces. `names` is as for `Board.plot`."""
        from catan_lab.figures import island, spec

        return spec.figure(island.board_map(self.board, names, self))

    def _repr_svg_(self) -> str:
        from catan_lab.figures import island, svg

        return svg.render(island.board_map(self.board, True, self))

    def __repr__(self) -> str:
        plain = Racer(self.board)
        changed = [f"{name}={value!r}" for name, value in vars(self).items() if value != getattr(plain, name)]
        return f"Racer({', '.join(['board', *changed])})"


def example_racer() -> Racer:
    """The racer of the tour, whose cheapest route is far from the quickest."""
    return Racer(Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])


def rules_or_default(rules: Rules | None) -> Rules:
    rules = Rules() if rules is None else rules
    check_type("rules", rules, Rules)
    return rules


def pieces_of(racer: Racer) -> Pieces:
    return Pieces(racer.roads, racer.settlements, racer.cities, racer.taken)


def _places(name: str, places: object, read: Callable[[object], str]) -> tuple[str, ...]:
    return tuple(sorted(map(read, as_list(name, places))))
