"""What every variant of the game tells the rest of the kit, and the registry of variants."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from catan_lab._checks import check_choice
from catan_lab.board.board import Board
from catan_lab.board.graphs import GraphKind
from catan_lab.board.resources import fold_text
from catan_lab.board.rules import GRAPH_KINDS, Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.figures.island import Map


class Verb(NamedTuple):
    """A kind of move that a variant adds to the base game."""

    other_spellings: tuple[str, ...]
    example: str  # how it is typed, after the player's name
    read: Callable[[Move, str], Move | None]  # fills a move in from the words after the verb; None if they do not fit
    tell: Callable[[BaseGame, PlayerState, Move], str]  # what a move just made did, as in "drives to B2 for 3 brick"
    refusal: str  # why the other variants do not allow it


class Variant:
    """The base game. A race is a subclass that overrides what differs: see `Race`."""

    name = "base"  # in calls, commands and stored files
    title = "Base game"
    game_class: type[BaseGame] = BaseGame  # checks and makes the moves
    verbs: Mapping[str, Verb] = MappingProxyType({})
    # Why a move that belongs to the base game, or to every race, is not allowed here.
    refusals: Mapping[str, str] = MappingProxyType({"start": "the base game has no cars or ships to start"})
    position_keys: tuple[str, ...] = ("cards", "played")  # of a player in a `[position]`, beside pieces and hand
    graph_kind: GraphKind | None = None  # if users can give it a graph of their own
    has_stash = False
    score_name = "points"
    progress_label = "share of the points to win"
    study_plots: tuple[str, ...] = ()  # beside those that every study has

    @property
    def has_points(self) -> bool:
        return self.game_class.usual_points is not None

    @property
    def has_development_cards(self) -> bool:
        return "buy" in self.game_class.after_roll

    def uses_stash(self, rules: Rules) -> bool:
        return self.has_stash and rules.stash

    def without_other_graphs(self, rules: Rules) -> Rules:
        """The rules without the graph of any other race, which a game would ignore."""
        others = [kind.option for kind in GRAPH_KINDS if kind is not self.graph_kind and getattr(rules, kind.option)]
        return rules.replace(**dict.fromkeys(others)) if others else rules

    def rules_on(self, board: Board, rules: Rules) -> Rules:
        """The rules of a game on this board, as plain data: no function, and no graph unless it changes this race."""
        rules, kind = self.without_other_graphs(rules), self.graph_kind
        if kind is None or getattr(rules, kind.option) is None:
            return rules
        return rules.replace(**{kind.option: kind.fixed_on(board, rules)})

    def new_table(self, board: Board, rules: Rules, names: Sequence[str]) -> BaseGame:
        refusals = {kind: verb.refusal for kind, verb in all_verbs().items()} | dict(self.refusals)
        return self.game_class(self.name, board, rules, names, refusals)

    def place_racer(self, table: BaseGame, player: PlayerState, given: Mapping[str, Any]) -> dict[str, Any]:
        """Put a player's car or ship where a `[position]` says, and give those keys as they are to be saved."""
        return {}

    def score(self, table: BaseGame, player: PlayerState) -> int:
        """The player's count of whatever `score_name` names."""
        return table.points(player)

    def remarks(self, table: BaseGame, move: Move, robber_before: str) -> list[str]:
        """Sentences on what else a move just made has brought about."""
        return []

    def study_columns(self, rules: Rules) -> list[str]:
        """A study's whole-number columns for this variant's score."""
        return [self.score_name]

    def study_values(self, table: BaseGame, player: PlayerState) -> dict[str, Any]:
        """A player's values for those columns, when the game has ended."""
        return {self.score_name: self.score(table, player)}

    def mark_map(self, island: Map, board: Board, rules: Rules) -> None:
        """Add what never moves, such as the finish, to the map of a game."""
        if self.graph_kind:
            self.graph_kind.draw(island, board, rules)


BASE_GAME = Variant()
VARIANTS: dict[str, Variant] = {}


def register(variant: Variant) -> None:
    """Make a variant known, under its name, to every call and command."""
    VARIANTS[variant.name] = variant


def variant_named(name: object) -> Variant:
    """The variant with this name, as a user typed it."""
    return VARIANTS[check_choice("variant", fold_text(name).strip() if isinstance(name, str) else name, VARIANTS)]


def all_verbs() -> dict[str, Verb]:
    """The verbs of every variant. All are read in any game, so that a move of another race gets its own refusal."""
    return {kind: verb for variant in VARIANTS.values() for kind, verb in variant.verbs.items()}
