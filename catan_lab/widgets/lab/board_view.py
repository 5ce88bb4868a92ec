"""The Board view: its page for all players, its map, and the position's file."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from catan_lab._checks import check_int, not_none
from catan_lab.board.building import DECK, NOUN
from catan_lab.board.graphs import tiles_of
from catan_lab.board.places import CORNERS, LAND, SIDES, TILES
from catan_lab.board.racer import in_colour, pieces_of
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards, fold_text
from catan_lab.engine import table
from catan_lab.errors import ReadError, RuleError
from catan_lab.game.game import MAX_CHARACTERS, NAMES
from catan_lab.game.history import AWARD_NAMES
from catan_lab.plotting import games
from catan_lab.plotting.island import Map
from catan_lab.plotting.style import COLOURS
from catan_lab.races import race_named, races
from catan_lab.races.regatta.ring import ring_of
from catan_lab.widgets.controls import ButtonRow, Controls, one_pressed, show
from catan_lab.widgets.lab.board_pages import CardBoxes, IslandPage, Page, PiecesPage, RacesPage, RulesPage, read_board
from catan_lab.widgets.lab.match import PERSON, UNSEEN, Moment
from catan_lab.widgets.lab.position import FIELD_OF_PIECE, NOBODY, Position, Seat, read_position, write_position
from catan_lab.widgets.lab.state import LabState, LabView, Screen
from catan_lab.widgets.maps import UNLIT, Target, Targets, racer_map

_RACING_PIECE, _SHIP, _ROBBER = "racing piece", "ship", "robber"


class PlayersPage(Page):
    """All players' pieces and cards, for a game that is taken over in mid-race."""

    def __init__(self, state: LabState, make: Controls) -> None:
        super().__init__(state)
        self._name, self._tool = self.position.me, "settle"
        self._table_fields = {
            "variant": make.menu("Race", {race.title: name for name, race in races().items()}, self._set_race),
            "me": make.menu("I am", (), self._set_me),
            "turn": make.menu("Whose turn", (), partial(self._set_turn, "turn")),
            "rolled": make.tick_box("has rolled", partial(self._set_turn, "rolled")),
        }
        self._name_row, self._tool_row = ButtonRow(make, "Set up"), ButtonRow(make, "A click places")
        self._piles = CardBoxes(make, ("hand", "stash"), (*RESOURCES, UNKNOWN), self._set_resource_cards)
        self._cards = CardBoxes(make, ("cards",), (*DECK, UNKNOWN), self._set_development_cards)
        self._knights = make.number("Knights played", partial(self._set_count, "knights", DECK["knight"]))
        self._tolls = make.number("Tolls paid", self._set_tolls)
        self._lap = make.number("Lap", self._set_lap)
        for award in table.MINIMUM:
            self._table_fields[award] = make.menu(AWARD_NAMES[award], (), partial(self._set, award))
        self._award_row = make.row(*(self._table_fields[award] for award in table.MINIMUM), look="roomy")
        table_row = make.row(
            make.button("take over the table's game", state.take_from_table),
            make.button("go on from here at the table", self._open, look="main"),
        )
        show(table_row, state.open_table)
        self.widget = make.column(
            make.row(*(self._table_fields[name] for name in ("variant", "me", "turn", "rolled")), look="roomy"),
            self._name_row.widget,
            self._tool_row.widget,
            self._piles.widget,
            self._cards.widget,
            make.row(self._knights, self._lap, self._tolls, look="roomy"),
            self._award_row,
            table_row,
        )

    @property
    def name(self) -> str:
        """Whose pieces and cards the controls are for."""
        return self._name if self._name in self.position.names else self.position.me

    @property
    def seat(self) -> Seat:
        return self.position.seat(self.name)

    def _set(self, part: str, value: Any) -> None:
        self.change(replace(self.position, **{part: value}))

    def _set_turn(self, part: str, value: object) -> None:
        self.change(self.position.with_turn(**{part: value}))

    def _set_race(self, variant: str) -> None:
        self.change(self.position.with_race(variant))

    def _set_me(self, name: str) -> None:
        self.change(self.position.played_as(name))
        self._name = name

    def _choose_player(self, name: str) -> None:
        self._name = name

    def _choose_tool(self, tool: str) -> None:
        self._tool = tool

    def _set_resource_cards(self, pile: str, kind: str, count: int) -> None:
        if kind == UNKNOWN and self.name == self.position.me:
            raise RuleError("you see your own cards, so none of them is unknown")
        cards = Cards.read(f"the {pile}", dict(getattr(self.seat, pile)) | {kind: count}, may_be_unknown=True)
        self.change(self.position.with_seat(self.name, **{pile: cards}))

    def _set_development_cards(self, _pile: str, kind: str, count: int) -> None:
        held = Counter(self.seat.cards)
        held[kind] = check_int("the number of such cards", count, 0, DECK.get(kind, sum(DECK.values())))
        self.change(self.position.with_seat(self.name, cards=tuple(held.elements())))

    def _set_count(self, part: str, most: int, count: int) -> None:
        self.change(self.position.with_seat(self.name, **{part: check_int(f"the number of {part}", count, 0, most)}))

    def _set_tolls(self, count: int) -> None:
        racer = self.position.racer
        self._set_count("tolls", ring_of(racer.board, racer.rules).race_length - 1, count)

    def _set_lap(self, lap: int) -> None:
        tile, _ = self.position.ship_place(self.name)
        self.change(self.position.with_ship(self.name, tile, lap))

    def _open(self) -> None:
        seats = tuple(PERSON if name == self.position.me else UNSEEN for name in self.position.names)
        not_none(self.state.open_table)(Moment(self.position.game(), seats, real_dice=True))

    def click(self, place: str) -> None:
        if self._tool == _ROBBER:
            self._set("robber", place)
        elif self._tool == _RACING_PIECE:
            self.change(self.position.with_seat(self.name, tile=place))
        elif self._tool == _SHIP:
            _, lap = self.position.ship_place(self.name)
            self.change(self.position.with_ship(self.name, place, lap))
        else:
            self._place_or_remove(place)

    def _place_or_remove(self, place: str) -> None:
        """A click on a grey piece gives it to the player, and a city replaces the player's settlement."""
        position, field = self.position, FIELD_OF_PIECE[self._tool]
        owner = position.owner_of(place)
        if owner in position.names and owner != self.name:
            raise RuleError(f"{place} is {owner}'s; choose {owner} to remove it")
        changes = {part: set(getattr(self.seat, part)) - {place} for part in FIELD_OF_PIECE.values()}
        if owner != self.name or (field == "cities" and place in self.seat.settlements):
            changes[field].add(place)
        position = position.with_racer(taken=set(self.racer.taken) - {place})
        self.change(position.with_seat(self.name, **{part: tuple(sorted(places)) for part, places in changes.items()}))

    def _racing_piece_name(self) -> str:
        race = self.position.race
        return f"{race.piece}'s start" if "start" in race.position_keys else race.piece

    def draw(self) -> None:
        position, seat, keys = self.position, self.seat, self.position.race.position_keys
        names = tuple((name, name) for name in position.seating)
        holders = (("whoever leads", ""), *names, (NOBODY, NOBODY))
        for part, options in ({"me": names, "turn": names} | dict.fromkeys(table.MINIMUM, holders)).items():
            if self._table_fields[part].options != options:
                self._table_fields[part].options = options
        for part, field in self._table_fields.items():
            field.value = getattr(position, part)
        players = {f"{name} (me)" if name == position.me else name: name for name in position.names}
        tools = {NOUN[piece]: piece for piece in FIELD_OF_PIECE}
        tools[self._racing_piece_name()] = _RACING_PIECE
        tools |= {tool: tool for tool in ((_SHIP, _ROBBER) if "lap" in keys else (_ROBBER,))}
        if self._tool not in tools.values():  # the race has changed
            self._tool = _RACING_PIECE
        self._name_row.show(one_pressed(players, self.name, self._choose_player))
        self._tool_row.show(one_pressed(tools, self._tool, self._choose_tool))
        self._piles.draw({"hand": seat.hand, "stash": seat.stash})
        self._cards.draw({"cards": Counter(seat.cards)})
        self._knights.value, self._tolls.value = seat.knights, seat.tolls
        _, self._lap.value = position.ship_place(self.name)
        show(self._piles.rows["stash"], "stash" in keys and self.racer.rules.stash)
        for widget in (self._cards.widget, self._knights, self._award_row):
            show(widget, "cards" in keys)
        show(self._tolls, "tolls" in keys)
        show(self._lap, "lap" in keys)
        self.prompt = f"Place {self.name}'s pieces by clicking. Count the cards that you have not seen as unknown."

    def targets(self) -> Targets:
        if self._tool == _ROBBER:
            return {tile: Target(f"robber on {tile}", UNLIT) for tile in LAND}
        if self._tool == _SHIP:
            return {tile: Target(f"ship on {tile}") for tile in ring_of(self.racer.board, self.racer.rules).buoys}
        if self._tool == _RACING_PIECE:
            racer, race = self.racer, self.position.race
            tiles = set(race.starts(racer.board, racer.rules))
            if "start" not in race.position_keys:
                open_tiles = tiles_of(not_none(race.graph_kind).edges_on(racer.board, racer.rules))
                tiles |= {tile for tile in open_tiles if tile in LAND and tile not in racer.rules.finish}
            return {tile: Target(f"{self._racing_piece_name()} on {tile}") for tile in TILES if tile in tiles}
        pieces = pieces_of(self.racer)
        places = SIDES if self._tool == "road" else CORNERS
        targets: dict[str, Target | None] = dict.fromkeys(places)
        for place in places:
            if self.position.owner_of(place) == self.name or place in self.racer.taken:
                targets[place] = Target(f"the piece on {place}", UNLIT)
            elif place not in self.racer.roads and (place in SIDES or not pieces.crowding(place)):
                targets[place] = Target(f"{NOUN[self._tool]} on {place}")
        return targets


_PAGES = {"pieces": PiecesPage, "board": IslandPage, "races": RacesPage, "rules": RulesPage, "players": PlayersPage}


class BoardView(LabView):
    title = "Board and pieces"

    def build(self, make: Controls) -> Any:
        self._make = make
        self._pages: dict[str, Page] = {}  # those that have been opened
        history = self.state.positions
        self._undo = make.button("undo", history.undo, look="repeats")
        self._redo = make.button("redo", history.redo, look="repeats")
        self._page_choice = make.choice("", _PAGES.keys())
        self._page_box = make.column()
        files = make.row(make.button("download", self._download), make.upload("upload", self._upload, MAX_CHARACTERS))
        tools = make.row(make.row(self._undo, self._redo), files, look="apart")
        return make.column(tools, self._page_choice, self._page_box)

    @property
    def _page(self) -> Page:
        if (name := self._page_choice.value) not in self._pages:
            self._pages[name] = _PAGES[name](self.state, self._make)
        return self._pages[name]

    def _download(self) -> str:
        self.state.download("position.toml", write_position(self.position))
        self.state.safe_position = self.position
        return "The whole position was sent to your browser, as position.toml."

    def _upload(self, text: str) -> str:
        """A position file, or just a board's text."""
        if re.search(r"(?m)^\s*moves\s*=", fold_text(text)):
            raise ReadError("that is a game's file; open it at the table, under file")
        if not re.search(r"(?m)^\s*(position.format|board)\s*=", fold_text(text)):
            return read_board(self.state, text)
        self.change(read_position(text))
        self.state.safe_position = self.position
        return "The position was read. Undo brings back the one before."

    def click(self, place: str) -> str | None:
        """A click may have been on its way while the page or the tool changed."""
        return self._page.click(place) if place in self._page.targets() else None

    def draw(self) -> Screen:
        history, page = self.state.positions, self._page
        self._undo.disabled, self._redo.disabled = not history.past, not history.future
        page.draw()
        self._page_box.children = (page.widget,)
        return Screen(_map_of(self.position), page.targets(), page.prompt)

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
    island = racer_map(in_colour(racer, position.colour_of(position.me)))
    for index, name in enumerate(position.names):
        seat, fill = position.seat(name), COLOURS[position.colour_of(name)].fill
        if name != position.me and seat.places:
            island.pieces += [island.roads(seat.roads, fill), island.buildings(seat.settlements, seat.cities, fill)]
        if seat.tile:
            tile = position.ship_place(name)[0] if "lap" in position.race.position_keys else seat.tile
            island.pieces.append(games.racing_piece(position.race, tile, index, fill))
    # The user's piece in another race takes the next lane, so that a car and a ship can share a tile.
    for lane, (name, tile) in enumerate(position.seat(position.me).other_tiles, position.names.index(position.me) + 1):
        fill = COLOURS[position.colour_of(position.me)].fill
        island.pieces.append(games.racing_piece(race_named(name), tile, lane % len(NAMES), fill))
    if position.robber:
        island.pieces.append(games.robber_piece(position.robber))
    return island
