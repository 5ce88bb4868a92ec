"""The rule options, and their form in a stored file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from catan_lab._checks import as_list, check_bool, check_choice, check_int, check_within_limit, refuse_unknown
from catan_lab.board.board import Board
from catan_lab.board.building import BANK, MOST_PLAYERS
from catan_lab.board.graphs import Edge, GraphKind, race_graph
from catan_lab.board.places import LAND, read_tile
from catan_lab.board.race_graphs import RALLY_GRAPH, REGATTA_GRAPH, read_changes, write_changes
from catan_lab.errors import ReadError, RuleError, quote

GRAPH_KINDS = (RALLY_GRAPH, REGATTA_GRAPH)
MAX_LAPS = 100
MAX_COUNT = 1_000_000  # of turns, and of tries in a turn


class _RefusesUnknownOptions:
    """Gives a misspelt option a clear error. On `Rules` itself, this would hide the options from its signature."""

    def __new__(cls, /, **options: Any) -> Self:
        refuse_unknown("a rule option", list(options), OPTIONS)
        return super().__new__(cls)


@dataclass(frozen=True, kw_only=True, repr=False)
class Rules(_RefusesUnknownOptions):
    """The options of the base game and both races. They never change: see `replace`.

    Give them to a `Racer`, a game or a study as `rules=`. An option of another variant is ignored.

    Parameters
    ----------
    discount : {"touching", "crossing"}
        Rally. Which of one's own roads halve a step: one on any side of the tile entered, or only one on the side
        crossed.
    finish : list of str
        Rally. The land tiles that end the race.
    stash : bool
        Rally. Whether cards can be put aside for driving, safe from a 7.
    desert_tries : int
        Rally. How often in one turn a car may try to leave the desert.
    points : int, optional
        The points that win. Unless given, 10 in the base game and 12 in the Rally.
    laps : int
        Regatta. The laps to sail, up to 100.
    robber_returns : bool
        Regatta. Whether a roll of the number under the robber sends it back to the desert.
    hand_limit : int
        A 7 takes half of any hand with more cards than this.
    player_trades : bool
        Whether players may trade with each other.
    tolls : (int, int)
        Regatta. The cards to pay at a 2:1 harbour and at a 3:1 harbour.
    turn_limit : int
        Bots stop a game unfinished after this many turns, all players counted.
    race_on : bool
        Whether a race goes on after its first winner, until everyone has finished.
    random_starts : bool
        Whether the starts of a race are dealt at random, not chosen. The move "start" then draws a tile, and
        "start S2" records one that was drawn at a real table.
    bonus_cards : (int, int, int, int)
        For each seat, the cards that come with its first settlement. They are taken one at a time from the producing
        tiles around it, in the order of the corner's name, and round again. With three players the last is unused.
    rally_graph : networkx.DiGraph or function, optional
        Rally. A race of your own: any directed graph on the tiles, where an edge costs `weight` cards (0 to 19) of its
        `resource`. Start from `cl.rally_graph(board)`. The graph is copied, so later changes to it have no effect.
        For random boards, give a function that takes a board and returns its graph.
    regatta_graph : networkx.DiGraph or function, optional
        Regatta. Likewise, any one ring of sea tiles, where an edge costs `weight` cards of its `toll`. Start from
        `cl.regatta_graph(board)`. Its prices take the place of `tolls`.

    Raises
    ------
    CatanError
        For an unknown option, a senseless value, or a graph on which there can be no race.

    Examples
    --------
    >>> import catan_lab as cl
    >>> short = cl.Rules(laps=1, hand_limit=9)
    >>> cl.play("regatta", rules=short, seed=1).rules
    Rules(laps=1, hand_limit=9)

    A rockfall closes C2:

    >>> board = cl.Board.beginners()
    >>> track = cl.rally_graph(board)
    >>> track.remove_node("C2")
    >>> "C2" in cl.cheapest_route(cl.Racer(board, rules=cl.Rules(rally_graph=track)), "S2").tiles
    False
    """

    discount: str = "touching"
    finish: tuple[str, ...] = ("E1", "E2", "E3")
    stash: bool = True
    desert_tries: int = 1
    points: int | None = None
    laps: int = 2
    robber_returns: bool = True
    hand_limit: int = 7
    player_trades: bool = True
    tolls: tuple[int, int] = (2, 3)
    turn_limit: int = 1000
    race_on: bool = False
    # The options from here on came after format 1, so add a new one below.
    random_starts: bool = False
    bonus_cards: tuple[int, int, int, int] = (0, 0, 0, 0)
    rally_graph: Any = None
    regatta_graph: Any = None

    def __post_init__(self) -> None:
        for name in PLAIN_OPTIONS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))
        for kind in GRAPH_KINDS:
            object.__setattr__(self, kind.option, kind.read(getattr(self, kind.option), self))

    def replace(self, **options: Any) -> Rules:
        """A copy of these rules with some options changed.

        Examples
        --------
        >>> cl.Rules(laps=1).replace(stash=False)
        Rules(stash=False, laps=1)
        """
        return Rules(**(_changed_options(self) | options))

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in _changed_options(self).items())})"


OPTIONS = tuple(field.name for field in fields(Rules))
PLAIN_OPTIONS = tuple(name for name in OPTIONS if name not in (kind.option for kind in GRAPH_KINDS))
_OPTIONS_AFTER_FORMAT_1 = OPTIONS[OPTIONS.index("random_starts") :]


def _changed_options(rules: Rules) -> dict[str, Any]:
    """Those that differ from their defaults."""
    return {name: getattr(rules, name) for name in OPTIONS if getattr(rules, name) != getattr(Rules, name)}


def _checked(name: str, value: object) -> object:
    match name:
        case "discount":
            return check_choice(name, value, ("touching", "crossing"))
        case "finish":
            tiles = {read_tile(tile) for tile in as_list(name, value)}
            if not tiles or not tiles <= set(LAND):
                raise RuleError(f"finish must name one or more land tiles, such as E1, not {quote(value)}")
            return tuple(tile for tile in LAND if tile in tiles)
        case "tolls":
            tolls = as_list(name, value)
            if len(tolls) != 2:
                raise ReadError(f"tolls must be two numbers, for a 2:1 and a 3:1 harbour, not {quote(value)}")
            return tuple(check_int("each of the tolls", toll, 1, BANK) for toll in tolls)
        case "bonus_cards":
            counts = as_list(name, value)
            if len(counts) != MOST_PLAYERS:
                raise ReadError(f"bonus_cards must be four numbers, one for each seat, not {quote(value)}")
            return tuple(check_int("each of the bonus_cards", count, 0, BANK) for count in counts)
        case "laps":
            return check_within_limit(name, value, 1, MAX_LAPS)
        case "points":
            return None if value is None else check_int(name, value, 1)
        case "desert_tries" | "turn_limit":
            return check_within_limit(name, value, 1, MAX_COUNT)
        case "hand_limit":
            return check_int(name, value, 0)
        case _:
            return check_bool(name, value)


def has_own_graph(rules: Rules) -> bool:
    return any(getattr(rules, kind.option) is not None for kind in GRAPH_KINDS)


def needs_format_2(rules: Rules) -> bool:
    """Whether storing these rules takes more than format 1 has."""
    return any(name in _OPTIONS_AFTER_FORMAT_1 for name in _changed_options(rules))


def _usual(kind: GraphKind, board: Board | None, rules: Rules) -> list[Edge]:
    return [] if board is None else kind.usual_edges(board, rules)


def write_options(rules: Rules, board: Board | None) -> dict[str, Any]:
    """The options that differ from their defaults. They must hold no function.

    A graph is given by how it differs from the usual race on the board, or whole if there is no one board.
    """
    options = _changed_options(rules)
    for kind in GRAPH_KINDS:
        if kind.option in options:
            options[kind.option] = write_changes(kind, options[kind.option].edges, _usual(kind, board, rules))
    return {name: list(value) if isinstance(value, tuple) else value for name, value in options.items()}


def read_options(options: Mapping[str, Any], board: Board | None) -> Rules:
    """The rules that `write_options` stored, or that somebody typed."""
    graph_options = {kind.option for kind in GRAPH_KINDS}
    rules = Rules(**{name: value for name, value in options.items() if name not in graph_options})
    for kind in GRAPH_KINDS:
        if kind.option in options:
            edges = read_changes(kind, options[kind.option], _usual(kind, board, rules))
            graph = race_graph(edges, {} if board is None else kind.describe_tiles(board))
            rules = rules.replace(**{kind.option: graph})
    return rules
