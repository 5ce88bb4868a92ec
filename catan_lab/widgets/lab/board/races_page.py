"""The page on which tiles are closed and prices changed."""

from collections.abc import Collection
from dataclasses import replace

from catan_lab.board.graphs import MAX_WEIGHT, Edge, GraphKind, read_weight, tiles_of
from catan_lab.board.places import LAND, NORTH
from catan_lab.board.race_graphs import REGATTA_GRAPH, write_changes
from catan_lab.board.rules import GRAPH_KINDS
from catan_lab.errors import CatanError, RuleError
from catan_lab.widgets.lab.board.page import Page
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.clickable_map import Target, Targets
from catan_lab.widgets.parts.controls import Controls, show, write

_CLOSE, _PRICE = "closes or opens a tile", "sets a price"


class RacesPage(Page):
    def __init__(self, state: LabState, make: Controls) -> None:
        super().__init__(state)
        self._tool, self._cards = _CLOSE, 1
        self._tool_choice = make.choice("A click", (_CLOSE, _PRICE), self._set_tool)
        self._cards_box = make.number("New price, in cards", self._set_cards)
        self._changes = make.html()
        self._reset_button = make.button("reset both races", self._reset)
        self.widget = make.column(self._tool_choice, self._cards_box, self._changes, make.row(self._reset_button))

    def _set_tool(self, tool: str) -> None:
        self._tool = tool

    def _set_cards(self, cards: int) -> None:
        try:
            self._cards = read_weight(cards)
        except CatanError:
            raise RuleError(f"a price is from 0 to {MAX_WEIGHT} cards") from None

    def _reset(self) -> None:
        rules = self.racer.rules.replace(**{kind.option: None for kind in GRAPH_KINDS})
        self.state.positions.change(replace(self.state.position.with_racer(rules=rules), kept_edits=None))

    def _edges(self, kind: GraphKind) -> Collection[Edge]:
        return kind.edges_on(self.racer.board, self.racer.rules)

    def _usual(self, kind: GraphKind) -> Collection[Edge]:
        return kind.usual_edges(self.racer.board, self.racer.rules)

    def click(self, place: str) -> str | None:
        if self._tool == _CLOSE:
            self._close_or_open(place)
        elif place in LAND:
            self._set_step_price(place)
            if place in self.state.position.edits.closed:
                return f"{place} is closed, and will have that price once it is opened."
        else:
            self._set_toll(place)
        return None

    def _close_or_open(self, tile: str) -> None:
        position, edits = self.state.position, self.state.position.edits
        if tile not in edits.closed and tile not in tiles_of(edits.open_steps):
            raise RuleError(f"{tile} is only cut off; open a tile beside it")
        try:
            self.state.positions.change(position.with_edits(edits._replace(closed=edits.closed ^ {tile})))
        except RuleError:
            state = "open" if tile in edits.closed else "closed"
            raise RuleError(f"with {tile} {state}, no car could reach the finish") from None

    def _set_step_price(self, tile: str) -> None:
        """Of every step onto the tile, open or not. A free step has forgotten its resource, and takes the tile's."""
        if tile == self.racer.board.desert:
            raise RuleError("the desert has no resource to pay in; a car enters it for free")
        position, resource = self.state.position, self.racer.board.resources[tile]
        edits = position.edits
        steps = (self._priced(step, step.resource or resource) if step.there == tile else step for step in edits.steps)
        self.state.positions.change(position.with_edits(edits._replace(steps=frozenset(steps))))

    def _set_toll(self, harbour: str) -> None:
        edges = self._edges(REGATTA_GRAPH)
        usual = next((edge.resource for edge in self._usual(REGATTA_GRAPH) if edge.harbour == harbour), None)
        changed = [
            self._priced(edge, edge.resource if edge.cards else usual) if edge.harbour == harbour else edge
            for edge in edges
        ]
        self.state.positions.change(self.state.position.with_graph(REGATTA_GRAPH, changed))

    def _priced(self, edge: Edge, resource: str | None) -> Edge:
        return edge._replace(cards=self._cards, resource=resource if self._cards else None)

    def draw(self) -> None:
        self._tool_choice.value, self._cards_box.value = self._tool, self._cards
        show(self._cards_box, self._tool == _PRICE)
        changes = "".join(write_changes(kind, self._edges(kind), self._usual(kind)) for kind in GRAPH_KINDS)
        write(self._changes, markup.tag("pre", changes) if changes else markup.note("Both races are the usual ones."))
        self._reset_button.disabled = all(getattr(self.racer.rules, kind.option) is None for kind in GRAPH_KINDS)
        if self._tool == _CLOSE:
            self.prompt = "Click a tile to close it to cars, or a closed one to open it."
        else:
            self.prompt = "Click a land tile to set what a car pays to enter it, or a harbour to set its toll."

    def targets(self) -> Targets:
        if self._tool == _CLOSE:
            return {tile: Target(f"close or open {tile}", "transparent") for tile in (*NORTH, *LAND)}
        harbours = [edge.harbour for edge in self._edges(REGATTA_GRAPH) if edge.harbour]
        return {tile: Target(f"set the price of {tile}", "transparent") for tile in (*LAND, *harbours)}
