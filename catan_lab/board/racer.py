"""One player's position, which is all that a forecast needs to know, and the builds that it allows."""

from __future__ import annotations

import copy
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import as_list, check_int, check_type, check_within_limit, refuse_unknown
from catan_lab._display import ShowsPicture, Spec, figure
from catan_lab.board import building
from catan_lab.board.board import Board
from catan_lab.board.building import BANK, FEWEST_PLAYERS, MOST_PLAYERS, PIECES, PLURAL, Pieces, too_close
from catan_lab.board.places import NEXT_CORNERS, add_up, read_corner, read_side, read_site
from catan_lab.board.resources import RESOURCES, Cards, CardsLike, chance, fold_text
from catan_lab.board.rules import GRAPH_KINDS, Rules
from catan_lab.errors import LimitError, ReadError, RuleError, quote

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


COLOUR_NAMES = ("red", "blue", "white", "orange")


def no_stash_error() -> RuleError:
    return RuleError("these rules have no stash", remedy="move its cards to the hand, or use stash=True")


MAX_BUILDS = 10  # a stated limit: each further build can double the positions to solve


@dataclass(frozen=True, init=False, repr=False)
class Racer(ShowsPicture):
    """One player's pieces, cards and place at the table: all that a forecast needs.

    A racer never changes; `replace` gives a changed copy. As a cell's last line it shows its map. Places are read in
    any order of their tiles and in any letter case, or by their numbers: "10-2-6" or "10 ore 2 wool 6 brick".

    Parameters
    ----------
    board : Board
        The island.
    settlements : list of str, optional
        Corners, each named by the three tiles around it, such as "A1-A2-B2".
    roads : list of str, optional
        Sides, each named by the two tiles beside it, such as "A2-B2". They need not join up.
    cities : list of str, optional
        Corners. Do not list a city among the settlements too.
    hand : dict or str, optional
        The resource cards: a dict such as {"wood": 1, "ore": 2}, or a text such as "1 wood 2 ore" or
        "a wood and 2 ore". A missing count is 1. "wood 2 ore" is refused, since the 2 could belong to either.
        So is "?": a racer holds no unknown cards.
    stash : dict or str, optional
        In the Rally, the cards put aside for driving, written like `hand`.
    players : int, default 4
        How many are at the table, 3 or 4. That many rolls come with each own turn.
    seat : int, default 1
        The number of rolls before the racer can act, their own included, from 0 to `players`. 0 means "it is my
        turn, and I have rolled".
    rules : Rules, optional
        The rule options. The default is `Rules()`.
    taken : list of str, optional
        The corners and sides that opponents hold, where the racer cannot build.

    Attributes
    ----------
    colour : str or None
        The colour in which a racer from a game is drawn. It changes no result, and `==` ignores it.
    board, players, seat, rules
        As given.
    settlements, roads, cities, taken : tuple of str
        The places, sorted, under the kit's own names.
    hand, stash : dict of str to int
        The cards, read-only. A resource that is not listed counts as 0.
    production : dict of int to dict
        The cards that each total of the dice pays.
    income : dict of str to float
        The mean cards per roll, by resource.
    rates : dict of str to int
        How many of each resource the bank asks for one other card.

    Raises
    ------
    ReadError
        If a place, a card or a number cannot be understood.
    RuleError
        If two pieces share a place, two buildings break the distance rule, there are more pieces or cards than the
        box holds, or there is a stash under rules that have none.
    LimitError
        If there are more than four players.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "d1-c2-c1"], hand="a sheep and 2 ore")
    >>> me.settlements, me.hand
    (('A1-A2-B2', 'C1-C2-D1'), {'wool': 1, 'ore': 2})
    >>> me.production[6], round(me.income["brick"], 3), me.rates["brick"]
    ({'brick': 1}, 0.139, 4)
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
    colour: str | None = field(default=None, init=False, compare=False)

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
        vars(self).update(  # a frozen dataclass refuses plain assignment
            board=board,
            settlements=_read_places("settlements", settlements, read_corner, board),
            roads=_read_places("roads", roads, read_side, board),
            cities=_read_places("cities", cities, read_corner, board),
            hand=Cards.read("the hand", {} if hand is None else hand),
            stash=Cards.read("the stash", {} if stash is None else stash),
            players=players,
            seat=check_int("seat", seat, 0, players),
            rules=rules_or_default(rules),
            taken=_read_places("taken", taken, read_site, board),
        )
        self._check_pieces()
        self._check_cards()
        for kind in GRAPH_KINDS:
            kind.is_edited(board, self.rules)  # refuses a graph that does not fit this board

    def _check_pieces(self) -> None:
        for place, count in Counter(self.settlements + self.cities + self.roads + self.taken).items():
            if count > 1:
                raise RuleError(f"{place} is listed {count} times, but holds one piece; list it once")
        pieces = pieces_of(self)
        for piece, most in PIECES.items():
            if pieces.left(piece) < 0:
                raise RuleError(f"a player has {most} {PLURAL[piece]} (rule B2); remove {-pieces.left(piece)}")
        for corner in self.settlements + self.cities + self.taken:
            for near in NEXT_CORNERS.get(corner, ()):  # a taken side has none
                if pieces.built_on(near):
                    raise RuleError(too_close(corner, near))

    def _check_cards(self) -> None:
        if self.stash and not self.rules.stash:
            raise no_stash_error()
        for resource in RESOURCES:
            if (held := self.hand[resource] + self.stash[resource]) > BANK:
                raise RuleError(f"hand and stash hold {held} {resource}, but the game has only {BANK} (rule B2)")

    def replace(self, **changes: Any) -> Racer:
        """A copy with some arguments of `Racer` changed, by name, and checked like a new racer.

        Each takes the place of the old value, and is not added to it.

        Examples
        --------
        >>> me.replace(settlements=[], cities=["A1-A2-B2"], roads=[], hand="2 ore")
        Racer(board, cities=('A1-A2-B2',), hand={'ore': 2})
        """
        arguments = self._arguments()
        refuse_unknown("a part of a racer", list(changes), list(arguments))
        changed = Racer(**(arguments | changes))
        return in_colour(changed, self.colour) if self.colour else changed

    def _arguments(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self) if part.init}

    @property
    def production(self) -> dict[int, Cards]:
        """The cards that each total of the dice pays, such as {6: {"brick": 1}}. Other totals pay nothing."""
        paid = building.production(self.board, self.settlements, self.cities)
        return {total: Cards.of(counts) for total, counts in paid.items()}

    @property
    def income(self) -> dict[str, float]:
        """The mean cards per roll, by resource. Multiply by `players` for the cards per own turn."""
        paid = self.production
        return {resource: add_up(chance(total) * paid[total][resource] for total in paid) for resource in RESOURCES}

    @property
    def rates(self) -> dict[str, int]:
        """How many of each resource the bank asks for one other card: 4, or 3 or 2 with a harbour."""
        legal = building.legal_rates(self.board, self.settlements + self.cities)
        return {resource: rates[0] for resource, rates in zip(RESOURCES, legal, strict=True)}

    def plot(self, *, names: bool | str = False) -> Figure:
        """Draw the map, with the racer's pieces in red, or in their colour in a game, and the opponents' in grey.

        It is a plotly figure. `names` is as in `Board.plot`: True, "tiles", "corners" or "sides" writes those names.
        """
        return figure(self._picture(names))

    def _picture(self, names: bool | str = True) -> Spec:
        from catan_lab.plotting import island, maps

        return maps.racer_and_edits(self, names, island.scale_for(names)).spec()

    def __repr__(self) -> str:
        default = Racer(self.board)
        values = self._arguments()
        changed = [f"{name}={value!r}" for name, value in values.items() if value != getattr(default, name)]
        return f"Racer({', '.join(['board', *changed])})"


def colour_names(players: Sequence[str]) -> list[str]:
    """A player called by a colour gets it, and the others get those left. Of "Red" and "red", the first gets it."""
    owners = {name.lower(): name for name in reversed(players) if name.lower() in COLOUR_NAMES}
    unclaimed = (colour for colour in COLOUR_NAMES if colour not in owners)
    return [name.lower() if name in owners.values() else next(unclaimed) for name in players]


def in_colour(racer: Racer, colour: str) -> Racer:
    """An equal racer that is drawn in one of the `COLOUR_NAMES`."""
    coloured = copy.copy(racer)
    vars(coloured).update(colour=colour)  # a frozen dataclass refuses plain assignment
    return coloured


def example_racer() -> Racer:
    """The racer of the tour, whose cheapest route is far from the quickest."""
    return Racer(Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])


def rules_or_default(rules: Rules | None) -> Rules:
    """A user's `rules` argument, checked."""
    if rules is None:
        return Rules()
    check_type("rules", rules, Rules)
    return rules


def pieces_of(racer: Racer) -> Pieces:
    """The racer's pieces, to ask where more can be built."""
    return Pieces(racer.roads, racer.settlements, racer.cities, racer.taken)


def _read_places(name: str, places: object, read: Callable[[object, Board], str], board: Board) -> tuple[str, ...]:
    return tuple(sorted(read(place, board) for place in as_list(name, places)))


class Build(NamedTuple):
    """A piece ("road", "settle" or "city") on a place."""

    piece: str
    place: str

    def __str__(self) -> str:
        return f"{self.piece} {self.place}"


Built = frozenset[Build]  # the builds made so far
NO_BUILDS: Built = frozenset()


def read_builds(builds: object, board: Board | None = None) -> tuple[Build, ...]:
    """A user's list of builds, sorted and with no repeats. With the `board`, places may be given by their numbers."""
    typed = [] if builds is None else as_list("builds", builds)
    if len(typed) > MAX_BUILDS:
        raise LimitError(f"a question can allow up to {MAX_BUILDS} builds, not {len(typed):,}; ask about fewer at once")
    return tuple(sorted({read_build(text, board) for text in typed}))


def read_build(text: object, board: Board | None = None) -> Build:
    """One build, written as a move."""
    words = fold_text(text).split(maxsplit=1) if isinstance(text, str) else []
    if len(words) != 2 or words[0] not in building.PIECE_NAMED:
        raise ReadError(f'{quote(text)} is not a build: write "road A2-B2", "settle A1-A2-B2" or "city A1-A2-B2"')
    piece = building.PIECE_NAMED[words[0]]
    read_place = read_side if piece == "road" else read_corner
    return Build(piece, read_place(words[1].upper(), board))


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
        self._refuse_impossible_builds()

    def _refuse_impossible_builds(self) -> None:
        for build in self.builds:
            if not any(build in built for built in self.racers):
                with_most_builds = list(self.racers.values())[-1]
                why = pieces_of(with_most_builds).obstacle(*build)
                raise RuleError(f'"{build}" can never be built: {why}. Drop it, or add the builds that it needs')

    def read(self, built: object) -> Built:
        """A typed list of builds already made."""
        made = frozenset(read_builds(built, self.racers[NO_BUILDS].board))
        if made not in self.racers:
            allowed = ", ".join(map(str, self.builds)) if self.builds else "none"
            raise RuleError(f"built must list builds of this forecast that can stand together; it has {allowed}")
        return made
