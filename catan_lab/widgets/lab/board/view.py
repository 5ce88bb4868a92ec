"""The Board view itself: its pages, its map, and the position's file."""

import re
from typing import Any

from catan_lab.board.board import Board
from catan_lab.board.resources import fold_text
from catan_lab.errors import ReadError
from catan_lab.game.game import NAMES
from catan_lab.game.saving import MAX_CHARACTERS
from catan_lab.plotting import games
from catan_lab.plotting.island import Map
from catan_lab.plotting.style import COLOURS, drawn_in
from catan_lab.races import race_named
from catan_lab.widgets.lab.board.island_page import IslandPage, describe_mix, set_board
from catan_lab.widgets.lab.board.page import Page
from catan_lab.widgets.lab.board.pieces_page import PiecesPage
from catan_lab.widgets.lab.board.players_page import PlayersPage
from catan_lab.widgets.lab.board.races_page import RacesPage
from catan_lab.widgets.lab.board.rules_page import RulesPage
from catan_lab.widgets.lab.lab_state import LabState, Screen, View
from catan_lab.widgets.lab.position import Position
from catan_lab.widgets.lab.position_file import read_position, write_position
from catan_lab.widgets.map_picker import racer_map
from catan_lab.widgets.parts.controls import Controls

_PAGES = {"pieces": PiecesPage, "board": IslandPage, "races": RacesPage, "rules": RulesPage, "players": PlayersPage}


class BoardView(View):
    title = "Board and pieces"

    def __init__(self, state: LabState) -> None:
        super().__init__(state)
        self._page_name = next(iter(_PAGES))
        self._pages: dict[str, Page] = {}

    def build(self, make: Controls) -> Any:
        self._make = make
        history = self.state.positions
        self._undo = make.button("undo", history.undo, look="repeats")
        self._redo = make.button("redo", history.redo, look="repeats")
        self._page_choice = make.choice("", _PAGES.keys(), self._open_page)
        self._page_box = make.column()
        files = make.row(make.button("download", self._download), make.upload("upload", self._upload, MAX_CHARACTERS))
        return make.column(
            make.row(make.row(self._undo, self._redo), files, look="apart"), self._page_choice, self._page_box
        )

    def _open_page(self, name: str) -> None:
        self._page_name = name

    @property
    def _page(self) -> Page:
        if self._page_name not in self._pages:
            self._pages[self._page_name] = _PAGES[self._page_name](self.state, self._make)
        return self._pages[self._page_name]

    def _download(self) -> str:
        self.state.download("position.toml", write_position(self.state.position))
        self.state.safe_position = self.state.position
        return "The whole position was sent to your browser, as position.toml."

    def _upload(self, text: str) -> str:
        """A position file, or just a board's text."""
        if re.search(r"(?m)^\s*moves\s*=", fold_text(text)):
            raise ReadError("that is a game's file; open it at the table, under file")
        if not re.search(r"(?m)^\s*(position.format|board)\s*=", fold_text(text)):
            set_board(self.state, Board.parse(text, custom=True))
            return f"The board was read. {describe_mix(self.racer.board)}"
        self.state.positions.change(read_position(text))
        self.state.safe_position = self.state.position
        return "The position was read. Undo brings back the one before."

    def click(self, place: str) -> str | None:
        """A click may have been on its way while the page or the tool changed."""
        return self._page.click(place) if place in self._page.targets() else None

    def draw(self) -> Screen:
        history, page = self.state.positions, self._page
        self._undo.disabled, self._redo.disabled = not history.past, not history.future
        self._page_choice.value = self._page_name
        page.draw()
        self._page_box.children = (page.widget,)
        return Screen(_map_of(self.state.position), page.targets(), page.prompt)

    def code(self) -> list[str]:
        return [
            *super().code(),
            'print("cards a turn:", *(f"{kind} {me.players * cards:.2f}" for kind, cards in me.income.items()))',
            'print("bank rates:", *(f"{kind} {rate}:1" for kind, rate in me.rates.items()))',
            'print(f"hand {me.hand.counts}, stash {me.stash.counts}, {me.players} players, seat {me.seat}")',
            "print(me.board)",
            "me.plot()",
        ]


def _map_of(position: Position) -> Map:
    """The rivals' pieces are drawn over the grey ones that stand for them in the racer."""
    racer = position.racer
    island = racer_map(drawn_in(COLOURS[position.me], racer.replace()))
    for index, name in enumerate(position.names):
        seat, fill = position.seat(name), COLOURS[name].fill
        if name != position.me and seat.places:
            island.pieces += [island.roads(seat.roads, fill), island.buildings(seat.settlements, seat.cities, fill)]
        if seat.tile:
            island.pieces.append(games.racing_piece(position.race, seat.tile, index, fill))
    # The user's piece in another race takes the next lane, so that a car and a ship can share a tile.
    for lane, (name, tile) in enumerate(position.seat(position.me).other_tiles, position.names.index(position.me) + 1):
        piece = games.racing_piece(race_named(name), tile, lane % len(NAMES), COLOURS[position.me].fill)
        island.pieces.append(piece)
    if position.robber:
        island.pieces.append(games.robber_piece(position.robber))
    return island
