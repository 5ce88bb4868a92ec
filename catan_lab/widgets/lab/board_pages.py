"""The Board view's pages for one's own pieces, the board, the races and the rules."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import ipywidgets
from markupsafe import Markup

from catan_lab.board.board import Board, mix_faults, with_harbours_turned
from catan_lab.board.building import FEWEST_PLAYERS, MOST_PLAYERS, NOUN
from catan_lab.board.graphs import MAX_WEIGHT, Edge, GraphKind, read_weight, tiles_of
from catan_lab.board.places import CORNERS, LAND, NORTH, SEA, SIDES
from catan_lab.board.race_graphs import REGATTA_GRAPH, write_changes
from catan_lab.board.racer import pieces_of
from catan_lab.board.resources import CHIPS, DESERT, GENERIC, RESOURCES, UNKNOWN
from catan_lab.board.rules import GRAPH_KINDS, MAX_LAPS, PLAIN_OPTIONS, Rules, has_own_graph
from catan_lab.errors import CatanError, RuleError
from catan_lab.plotting.island import COLOURS
from catan_lab.widgets import controls
from catan_lab.widgets.controls import Controls, read_whole_number, show, write
from catan_lab.widgets.lab.position import FIELD_OF_PIECE
from catan_lab.widgets.lab.state import LabPart, LabState
from catan_lab.widgets.maps import UNLIT, Target, Targets

# A tool is a piece, and whether it is an opponent's.
_MY_TOOLS = {NOUN[piece]: (piece, False) for piece in FIELD_OF_PIECE}
_THEIR_TOOLS = {"their building": ("settle", True), "their road": ("road", True)}
_PAINTS = {"Tile": (*RESOURCES, DESERT), "Chip": tuple(map(str, CHIPS)), "Harbour": (*RESOURCES, GENERIC)}
_ARGUMENT_OF_PART = {"Tile": "resources", "Chip": "chips", "Harbour": "harbours"}  # of `Board.replace`
_CLOSE, _PRICE = "closes or opens a tile", "sets a price"
_MOST_DIGITS = 8  # a longer number in a list stays text, which the rules refuse
RULE_HELP = {
    "discount": "Rally. Which of your roads halve a step: one on any side of the tile entered, or on the side crossed.",
    "finish": "Rally. The land tiles that end the race.",
    "stash": "Rally. Whether cards can be put aside for driving, safe from a 7.",
    "desert_tries": "Rally. How often in one turn a car may try to leave the desert.",
    "points": "The points that win. Unless given, 10 in the base game and 12 in the Rally.",
    "laps": f"Regatta. The laps to sail, up to {MAX_LAPS}.",
    "robber_returns": "Regatta. Whether a roll of the number under the robber sends it back to the desert.",
    "hand_limit": "A 7 takes half of any hand with more cards than this.",
    "player_trades": "Whether players may trade with each other.",
    "tolls": "Regatta. The cards to pay at a 2:1 harbour and at a 3:1 harbour.",
    "turn_limit": "Bots stop a game unfinished after this many turns, all players counted.",
    "race_on": "Whether a race goes on after its first winner, until everyone has finished.",
    "random_starts": "Whether the starts of a race are dealt at random, not chosen.",
    "bonus_cards": "For each of four seats, the cards that come with its first settlement, from the tiles around it.",
}


class Page(LabPart):
    """A page of the Board view. It is made when it is first opened, and puts its controls in `widget`."""

    prompt = ""
    widget: Any

    def draw(self) -> None:
        """Set the controls from the state."""
        raise NotImplementedError

    def targets(self) -> Targets:
        return {}

    def click(self, place: str) -> str | None:
        """Only the `targets` take clicks."""
        return None


def _card_heading(kind: str) -> Markup:
    swatch = controls.swatch(COLOURS[kind][0]) if kind in COLOURS else None
    return controls.join(["unknown"] if kind == UNKNOWN else [swatch, kind])


class CardBoxes:
    """A number box for each kind of card, in a row for each pile. `change` takes the pile, the kind and the count."""

    def __init__(self, make: Controls, piles: Sequence[str], kinds: Sequence[str], change: controls.Action) -> None:
        self._boxes: dict[tuple[str, str], Any] = {}
        names = [make.html(_card_heading(kind), look="caption") for kind in kinds]
        headings = make.row(make.label(""), *names, look="cards")
        self.rows = {}
        for pile in piles:
            for kind in kinds:
                name = "unknown cards" if kind == UNKNOWN else kind
                self._boxes[pile, kind] = make.number(f"{name} in the {pile}", partial(change, pile, kind))
            self.rows[pile] = make.row(make.label(pile), *(self._boxes[pile, kind] for kind in kinds), look="cards")
        self.widget = make.column(headings, *self.rows.values(), look="close")

    def draw(self, piles: Mapping[str, Mapping[str, int]]) -> None:
        for (pile, kind), box in self._boxes.items():
            box.value = piles[pile].get(kind, 0)


class PiecesPage(Page):
    prompt = "Click a lit place to put a piece there, or a piece to remove it."

    def __init__(self, state: LabState, make: Controls) -> None:
        super().__init__(state)
        self._piece, self._is_theirs = "settle", False
        self._mine = make.choice("Mine", _MY_TOOLS, self._set_tool)
        self._theirs = make.choice("Opponents'", _THEIR_TOOLS, self._set_tool)
        self._income = make.html()
        self._cards = CardBoxes(make, ("hand", "stash"), RESOURCES, self._set_cards)
        self._players = make.choice("Players", range(FEWEST_PLAYERS, MOST_PLAYERS + 1), self._set_players)
        self._seat = make.number("Seat", self._set_seat)
        self.widget = make.column(
            self._mine,
            self._theirs,
            self._income,
            self._cards.widget,
            make.row(self._players, self._seat, make.button("remove all pieces", self._clear), look="apart"),
            make.html(controls.note("The seat is the number of rolls before you can act, your own included.")),
        )

    def _set_tool(self, tool: tuple[str, bool]) -> None:
        self._piece, self._is_theirs = tool

    def _set_players(self, players: int) -> None:
        self.change(self.position.seated(min(self.racer.seat, players), players))

    def _set_seat(self, seat: int) -> None:
        self.change(self.position.seated(seat, self.racer.players))

    def _set_cards(self, pile: str, resource: str, count: int) -> None:
        self.change(self.position.with_racer(**{pile: dict(getattr(self.racer, pile)) | {resource: count}}))

    def _clear(self) -> str:
        self.change(self.position.with_racer(settlements=(), cities=(), roads=(), taken=()))
        return "All pieces were removed. Undo brings them back."

    def click(self, place: str) -> None:
        """Remove the piece that is there, or put one down. A city replaces a settlement."""
        racer = self.racer
        new_field = "taken" if self._is_theirs else FIELD_OF_PIECE[self._piece]
        old_field = next((name for name in (*FIELD_OF_PIECE.values(), "taken") if place in getattr(racer, name)), None)
        changes = {old_field: set(getattr(racer, old_field)) - {place}} if old_field else {}
        if old_field is None or (old_field, new_field) == ("settlements", "cities"):
            if new_field == "roads" and (why := pieces_of(racer).obstacle("road", place)):
                raise RuleError(why)
            changes[new_field] = {*getattr(racer, new_field), place}
        self.change(self.position.with_racer(**changes))

    def draw(self) -> None:
        racer, tool = self.racer, (self._piece, self._is_theirs)
        self._mine.value, self._theirs.value = (None, tool) if self._is_theirs else (tool, None)
        rows = [
            ("cards a turn", *(f"{racer.players * cards:.2f}" for cards in racer.income.values())),
            ("bank rate", *(f"{rate}:1" for rate in racer.rates.values())),
        ]
        write(self._income, controls.table(["", *map(_card_heading, RESOURCES)], rows))
        self._cards.draw({"hand": racer.hand, "stash": racer.stash})
        show(self._cards.rows["stash"], racer.rules.stash)
        self._players.value, self._seat.value = racer.players, racer.seat

    def _open_places(self) -> Iterable[str]:
        """Where the chosen piece may go."""
        racer = self.racer
        pieces = pieces_of(racer)
        if self._piece == "road":
            free = [side for side in SIDES if side not in racer.roads + racer.taken]
        else:
            free = [corner for corner in CORNERS if not pieces.crowding(corner)]
        if self._is_theirs:
            return free
        if not pieces.left(self._piece):
            return []
        if self._piece == "city":
            return [*free, *racer.settlements]
        return pieces.sites(self._piece, opening=True)

    def targets(self) -> Targets:
        racer = self.racer
        places = SIDES if self._piece == "road" else CORNERS
        occupied = (*racer.roads, *racer.settlements, *racer.cities, *racer.taken)
        noun = f"their {NOUN[self._piece]}" if self._is_theirs else NOUN[self._piece]
        removing = {place: Target(f"remove {place}", UNLIT) for place in occupied if place in places}
        adding = {
            place: Target(f"{noun} on {place}", UNLIT if place in occupied else "") for place in self._open_places()
        }
        return dict.fromkeys(places) | removing | adding


def _set_board(state: LabState, board: Board) -> None:
    """An edited race keeps the prices of the board that it was made on, so it must go first."""
    position = state.positions.now
    for kind in GRAPH_KINDS:
        graph = getattr(position.racer.rules, kind.option)
        try:
            if graph is not None and not callable(graph):
                kind.check_board(graph, board)
        except RuleError:
            raise RuleError("your edited race fits only this board; first reset it, under races") from None
    state.positions.change(position.with_racer(board=board))


def read_board(state: LabState, text: str) -> str:
    """Take the board of a text, and give the notice."""
    _set_board(state, board := Board.parse(text, custom=True))
    return f"The board was read. {_describe_mix(board)}"


def _describe_mix(board: Board) -> str:
    """How the board's tiles, chips and harbours differ from those in the box."""
    if faults := mix_faults(board):
        return f"A custom board: {'; '.join(faults)}."
    return "The mix of tiles, chips and harbours is the boxed one."


class IslandPage(Page):
    prompt = "Choose a tile, a chip or a harbour, and click where it goes."

    def __init__(self, state: LabState, make: Controls) -> None:
        super().__init__(state)
        self._part, self._paint = "Tile", RESOURCES[0]
        self._board_in_text: Board | None = None
        self._board_of_seed: Board | None = None
        self._choices = {
            part: make.choice(part, {paint: (part, paint) for paint in paints}, self._set_paint)
            for part, paints in _PAINTS.items()
        }
        self._seed = make.text("Random, from seed", self._from_seed, "a number")
        self._text = make.make(ipywidgets.Textarea, "unlabelled", description="board text", rows=7)
        self._mix = make.html()
        self.widget = make.column(
            make.row(make.button("beginners' board", _set_board, state, Board.beginners()), self._seed, look="apart"),
            *self._choices.values(),
            self._text,
            make.row(make.button("read this text", self._read_text), make.button("turn the harbours", self._turn)),
            self._mix,
        )

    def _set_paint(self, choice: tuple[str, str]) -> None:
        self._part, self._paint = choice

    def _from_seed(self, text: str) -> None:
        if (seed := read_whole_number("the seed", text)) is not None:
            self._board_of_seed = Board.random(seed)
            _set_board(self.state, self._board_of_seed)

    def _read_text(self) -> str:
        return read_board(self.state, self._text.value)

    def _turn(self) -> None:
        _set_board(self.state, with_harbours_turned(self.racer.board))

    def click(self, place: str) -> None:
        board = self.racer.board
        if self._part == "Harbour":
            if place not in board.harbours:
                raise RuleError(f"{place} is not a harbour; click a lit tile")
        elif place not in LAND:
            raise RuleError(f"{place} is not land")
        elif place == board.desert and self._paint != DESERT:
            raise RuleError("the island has one desert (rule B1); first put the desert where it belongs")
        _set_board(self.state, board.replace(**{_ARGUMENT_OF_PART[self._part]: {place: self._paint}}))

    def draw(self) -> None:
        for part, choice in self._choices.items():
            choice.value = (part, self._paint) if part == self._part else None
        if (board := self.racer.board) != self._board_in_text:  # else a text that is being mended stays
            self._text.value, self._board_in_text = str(board), board
        if board != self._board_of_seed:  # so that the same seed can be typed again
            self._seed.value = ""
        write(self._mix, controls.note(_describe_mix(board)))

    def targets(self) -> Targets:
        tiles, fill = (self.racer.board.harbours, "") if self._part == "Harbour" else (LAND, UNLIT)
        return dict.fromkeys((*LAND, *SEA)) | {tile: Target(f"make {tile} {self._paint}", fill) for tile in tiles}


class RacesPage(Page):
    def __init__(self, state: LabState, make: Controls) -> None:
        super().__init__(state)
        self._cards = 1
        self._tool = make.choice("A click", (_CLOSE, _PRICE))
        self._cards_box = make.number("New price, in cards", self._set_cards)
        self._changes = make.html()
        self._reset_button = make.button("reset both races", self._reset)
        self.widget = make.column(self._tool, self._cards_box, self._changes, make.row(self._reset_button))

    def _set_cards(self, cards: int) -> None:
        try:
            self._cards = read_weight(cards)
        except CatanError:
            raise RuleError(f"a price is from 0 to {MAX_WEIGHT} cards") from None

    def _reset(self) -> None:
        rules = self.racer.rules.replace(**{kind.option: None for kind in GRAPH_KINDS})
        self.change(replace(self.position.with_racer(rules=rules), kept_edits=None))

    def _edges(self, kind: GraphKind) -> Collection[Edge]:
        return kind.edges_on(self.racer.board, self.racer.rules)

    def _usual(self, kind: GraphKind) -> Collection[Edge]:
        return kind.usual_edges(self.racer.board, self.racer.rules)

    def click(self, place: str) -> str | None:
        if self._tool.value == _CLOSE:
            self._close_or_open(place)
        elif place in LAND:
            self._set_step_price(place)
            if place in self.position.edits.closed:
                return f"{place} is closed, and will have that price once it is opened."
        else:
            self._set_toll(place)
        return None

    def _close_or_open(self, tile: str) -> None:
        position, edits = self.position, self.position.edits
        if tile not in edits.closed and tile not in tiles_of(edits.open_steps):
            raise RuleError(f"{tile} is only cut off; open a tile beside it")
        try:
            self.change(position.with_edits(edits._replace(closed=edits.closed ^ {tile})))
        except RuleError:
            state = "open" if tile in edits.closed else "closed"
            raise RuleError(f"with {tile} {state}, no car could reach the finish") from None

    def _set_step_price(self, tile: str) -> None:
        """Of every step onto the tile, open or not. A free step has forgotten its resource, and takes the tile's."""
        if tile == self.racer.board.desert:
            raise RuleError("the desert has no resource to pay in; a car enters it for free")
        position, resource = self.position, self.racer.board.resources[tile]
        edits = position.edits
        steps = (self._priced(step, step.resource or resource) if step.there == tile else step for step in edits.steps)
        self.change(position.with_edits(edits._replace(steps=frozenset(steps))))

    def _set_toll(self, harbour: str) -> None:
        usual = next((edge.resource for edge in self._usual(REGATTA_GRAPH) if edge.harbour == harbour), None)
        changed = [
            self._priced(edge, edge.resource if edge.cards else usual) if edge.harbour == harbour else edge
            for edge in self._edges(REGATTA_GRAPH)
        ]
        self.change(self.position.with_graph(REGATTA_GRAPH, changed))

    def _priced(self, edge: Edge, resource: str | None) -> Edge:
        return edge._replace(cards=self._cards, resource=resource if self._cards else None)

    def draw(self) -> None:
        self._cards_box.value = self._cards
        show(self._cards_box, self._tool.value == _PRICE)
        changes = "".join(write_changes(kind, self._edges(kind), self._usual(kind)) for kind in GRAPH_KINDS)
        no_changes = controls.note("Both races are the usual ones.")
        write(self._changes, controls.tag("pre", changes) if changes else no_changes)
        self._reset_button.disabled = not has_own_graph(self.racer.rules)
        if self._tool.value == _CLOSE:
            self.prompt = "Click a tile to close it to cars, or a closed one to open it."
        else:
            self.prompt = "Click a land tile to set what a car pays to enter it, or a harbour to set its toll."

    def targets(self) -> Targets:
        if self._tool.value == _CLOSE:
            return {tile: Target(f"close or open {tile}", UNLIT) for tile in (*NORTH, *LAND)}
        harbours = [edge.harbour for edge in self._edges(REGATTA_GRAPH) if edge.harbour]
        return {tile: Target(f"set the price of {tile}", UNLIT) for tile in (*LAND, *harbours)}


class RulesPage(Page):
    prompt = "Enter applies what you have typed. Write a list with spaces, as in E1 E2 E3."

    def __init__(self, state: LabState, make: Controls) -> None:
        super().__init__(state)
        self._fields = {name: self._field(make, name) for name in PLAIN_OPTIONS}
        rows = [(field, make.html(controls.note(RULE_HELP[name]))) for name, field in self._fields.items()]
        self.widget = make.row(*chain.from_iterable(rows), look="options")

    def _field(self, make: Controls, name: str) -> Any:
        label, usual = name.replace("_", " "), getattr(Rules(), name)
        if name == "discount":
            return make.menu(label, ("touching", "crossing"), partial(self._set, name))
        if isinstance(usual, bool):
            return make.tick_box(label, partial(self._set, name))
        return make.text(label, partial(self._set_typed, name), placeholder="usual")

    def _set(self, name: str, value: object) -> None:
        self.change(self.position.with_racer(rules=self.racer.rules.replace(**{name: value})))

    def _set_typed(self, name: str, text: str) -> None:
        """An empty box brings back the usual value."""
        usual = getattr(Rules(), name)
        if not text.strip():
            self._set(name, usual)
        elif isinstance(usual, tuple):
            words = re.findall(r"[^\s,;]+", text)
            self._set(name, [int(word) if word.isdecimal() and len(word) <= _MOST_DIGITS else word for word in words])
        else:
            self._set(name, read_whole_number(name.replace("_", " "), text))

    def draw(self) -> None:
        rules = self.racer.rules
        replaced = [name for kind in GRAPH_KINDS if getattr(rules, kind.option) is not None for name in kind.replaces]
        for name, field in self._fields.items():
            field.value = _shown(getattr(rules, name))
            field.disabled = name in replaced


def _shown(value: object) -> bool | str:
    if isinstance(value, bool):
        return value
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return "" if value is None else str(value)
