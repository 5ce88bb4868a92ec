"""The page of one's own pieces and cards."""

from collections.abc import Iterable

from catan_lab.board.building import FEWEST_PLAYERS, MOST_PLAYERS, NOUN
from catan_lab.board.places import CORNERS, SIDES
from catan_lab.board.racer import pieces_of
from catan_lab.board.resources import RESOURCES
from catan_lab.errors import RuleError
from catan_lab.widgets.lab.board.page import CardBoxes, Page, card_heading
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.lab.position import FIELD_OF_PIECE
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.clickable_map import Target, Targets
from catan_lab.widgets.parts.controls import Controls, show, write

# A tool is a piece, and whether it is an opponent's.
_MY_TOOLS = {NOUN[piece]: (piece, False) for piece in FIELD_OF_PIECE}
_THEIR_TOOLS = {"their building": ("settle", True), "their road": ("road", True)}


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
            make.html(markup.note("The seat is the number of rolls before you can act, your own included.")),
        )

    def _set_tool(self, tool: tuple[str, bool]) -> None:
        self._piece, self._is_theirs = tool

    def _set_players(self, players: int) -> None:
        self.state.positions.change(self.state.position.seated(min(self.racer.seat, players), players))

    def _set_seat(self, seat: int) -> None:
        self.state.positions.change(self.state.position.seated(seat, self.racer.players))

    def _set_cards(self, pile: str, resource: str, count: int) -> None:
        self.state.change_racer(**{pile: dict(getattr(self.racer, pile)) | {resource: count}})

    def _clear(self) -> str:
        self.state.change_racer(settlements=(), cities=(), roads=(), taken=())
        return "All pieces were removed. Undo brings them back."

    def click(self, place: str) -> None:
        """Remove the piece that is there, or put one down. A city replaces a settlement."""
        racer = self.racer
        new_field = "taken" if self._is_theirs else FIELD_OF_PIECE[self._piece]
        old_field = next((name for name in (*FIELD_OF_PIECE.values(), "taken") if place in getattr(racer, name)), None)
        changes = {}
        if old_field:
            changes[old_field] = set(getattr(racer, old_field)) - {place}
        if old_field is None or (old_field, new_field) == ("settlements", "cities"):
            if new_field == "roads" and (why := pieces_of(racer).obstacle("road", place)):
                raise RuleError(why)
            changes[new_field] = {*getattr(racer, new_field), place}
        self.state.change_racer(**changes)

    def draw(self) -> None:
        racer, tool = self.racer, (self._piece, self._is_theirs)
        self._mine.value, self._theirs.value = (None, tool) if self._is_theirs else (tool, None)
        rows = [
            ("cards a turn", *(f"{racer.players * cards:.2f}" for cards in racer.income.values())),
            ("bank rate", *(f"{rate}:1" for rate in racer.rates.values())),
        ]
        write(self._income, markup.table(["", *map(card_heading, RESOURCES)], rows))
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
        removing = {place: Target(f"remove {place}", "transparent") for place in occupied if place in places}
        adding = {
            place: Target(f"{noun} on {place}", "transparent" if place in occupied else "")
            for place in self._open_places()
        }
        return dict.fromkeys(places) | removing | adding
