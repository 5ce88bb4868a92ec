"""The view of the board and the pieces."""

import re
from collections.abc import Iterable
from typing import Any

from catan_lab.board.board import Board
from catan_lab.errors import ReadError, RuleError
from catan_lab.figures.island import COLOURS, Map
from catan_lab.island.dice import CHIPS
from catan_lab.island.places import CORNERS, LAND, SEA, SIDES, clockwise
from catan_lab.island.resources import DESERT, GENERIC, RESOURCES
from catan_lab.rules.graphs import GraphKind
from catan_lab.rules.options import GRAPH_KINDS, PLAIN_OPTIONS
from catan_lab.rules.racer import pieces_of
from catan_lab.rules.supply import NOUN
from catan_lab.widgets.lab import markup
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen

_FIRST_TOOL_OF_PAGE = {"pieces": "settle", "board": "tile wood", "rules": "settle"}
_MY_TOOLS = {"settlement": "settle", "city": "city", "road": "road"}
_THEIR_TOOLS = {"their building": "their settle", "their road": "their road"}
_RACER_FIELD = {"settle": "settlements", "city": "cities", "road": "roads"}
_MOST_DIGITS = 8  # a longer number in a rule's field stays text, which the rules refuse


class BoardPane(Pane):
    title = "Board and pieces"

    def __init__(self, state: LabState) -> None:
        super().__init__(state)
        self.page = "pieces"
        self.tool = "settle"  # what a click puts down, such as "their road" or "chip 8"
        self.seed = 1

    def do_page(self, page: str) -> None:
        self.page = page
        self.tool = _FIRST_TOOL_OF_PAGE[page]

    def do_tool(self, tool: str) -> None:
        self.tool = tool

    def do_step(self, back: bool) -> None:
        self.state.step(back)

    def _set_board(self, board: Board) -> None:
        for kind in self._own_graphs():
            graph = getattr(self.racer.rules, kind.option)
            try:
                if not callable(graph):
                    kind.check_board(graph, board)
            except RuleError:
                raise RuleError(f"your {kind.option} fits only this board; first drop it, under rules") from None
        self.state.change(board=board)

    def _own_graphs(self) -> list[GraphKind]:
        return [kind for kind in GRAPH_KINDS if getattr(self.racer.rules, kind.option) is not None]

    def do_drop_graph(self, option: str) -> None:
        self.state.change(rules=self.racer.rules.replace(**{option: None}))

    def do_beginners(self) -> None:
        self._set_board(Board.beginners())

    def do_seed(self, seed: Any) -> None:
        self._set_board(Board.random(seed))
        self.seed = seed

    def do_paste(self, text: str) -> str:
        if "\ufffd" in text or "\0" in text:
            raise ReadError('that is not UTF-8 text; save it again with the encoding "UTF-8"')
        self._set_board(Board.parse(text))
        return "The board was read."

    def do_turn(self) -> None:
        """Move all harbours to the other set of sea tiles."""
        board = self.racer.board
        harbours = {clockwise(sea, 1 if "S1" in board.harbours else -1): kind for sea, kind in board.harbours.items()}
        self._set_board(Board(self._tiles(), harbours))

    def do_clear(self) -> None:
        self.state.change(settlements=(), cities=(), roads=(), taken=())

    def do_cards(self, pile: str, resource: str, count: Any) -> None:
        self.state.change(**{pile: dict(getattr(self.racer, pile)) | {resource: count}})

    def do_table(self, name: str, value: Any) -> None:
        self.state.change(**{name: value})

    def do_rule(self, name: str, value: Any) -> None:
        if name in ("finish", "tolls"):
            value = [
                int(word) if word.isdecimal() and len(word) <= _MOST_DIGITS else word
                for word in re.findall(r"[^\s,;]+", value)
            ]
        self.state.change(rules=self.racer.rules.replace(**{name: value}))

    def _tiles(self) -> dict[str, tuple[str, int | None]]:
        return {tile: (kind, self.racer.board.chips.get(tile)) for tile, kind in self.racer.board.resources.items()}

    @property
    def _piece(self) -> str:
        return self.tool.removeprefix("their ")

    @property
    def _placing_theirs(self) -> bool:
        return self.tool.startswith("their ")

    def _paint(self, place: str) -> None:
        board = self.racer.board
        tiles = self._tiles()
        harbours = dict(board.harbours)
        part, paint = self.tool.split()
        if part == "harbour":
            if place not in harbours:
                raise RuleError(f"{place} is not a harbour; click a lit tile")
            harbours[place] = paint
        elif place not in LAND:
            raise RuleError(f"{place} is not land; click a lit tile")
        elif paint == DESERT:
            tiles[place], tiles[board.desert] = tiles[board.desert], tiles[place]
        elif place == board.desert:
            raise RuleError("the island has one desert (B1); first put the desert where it belongs")
        else:
            resource, chip = tiles[place]
            tiles[place] = (paint, chip) if part == "tile" else (resource, int(paint))
        self._set_board(Board(tiles, harbours))

    def _toggle_piece(self, place: str) -> None:
        """Remove the piece that is there, or put one down. A city replaces a settlement."""
        racer = self.racer
        new_field = "taken" if self._placing_theirs else _RACER_FIELD[self._piece]
        old_field = next((name for name in (*_RACER_FIELD.values(), "taken") if place in getattr(racer, name)), None)
        changes = {}
        if old_field:
            changes[old_field] = set(getattr(racer, old_field)) - {place}
        if old_field is None or (old_field, new_field) == ("settlements", "cities"):
            if new_field == "roads" and (why := pieces_of(racer).obstacle("road", place)):
                raise RuleError(why)
            changes[new_field] = {*getattr(racer, new_field), place}
        self.state.change(**changes)

    def do_click(self, place: str) -> None:
        if self.page == "board":
            self._paint(place)
        else:
            self._toggle_piece(place)

    def _paint_targets(self) -> dict[str, str | None]:
        part, paint = self.tool.split()
        lit = self.racer.board.harbours if part == "harbour" else LAND
        return dict.fromkeys((*LAND, *SEA)) | {tile: f"make {tile} {paint}" for tile in lit}

    def _open_places(self) -> Iterable[str]:
        """Where the chosen piece may go."""
        racer = self.racer
        pieces = pieces_of(racer)
        if self._piece == "road":
            free = [side for side in SIDES if side not in racer.roads + racer.taken]
        else:
            free = [corner for corner in CORNERS if not pieces.crowding(corner)]
        if self._placing_theirs:
            return free
        if not pieces.left(self._piece):
            return []
        if self._piece == "city":
            return [*free, *racer.settlements]
        return pieces.sites(self._piece, opening=True)

    def _piece_targets(self) -> dict[str, str | None]:
        racer = self.racer
        places = SIDES if self._piece == "road" else CORNERS
        occupied = (*racer.roads, *racer.settlements, *racer.cities, *racer.taken)
        noun = f"their {NOUN[self._piece]}" if self._placing_theirs else NOUN[self._piece]
        removing = {place: f"remove {place}" for place in occupied if place in places}
        adding = {place: f"{noun} on {place}" for place in self._open_places()}
        return dict.fromkeys(places) | removing | adding

    def _pile_row(self, pile: str) -> tuple[str, ...]:
        cards = getattr(self.racer, pile)
        inputs = [
            markup.tag(
                "input",
                type="number",
                min=0,
                value=cards[kind],
                aria_label=f"{kind} in the {pile}",
                **markup.action("cards", pile, kind),
            )
            for kind in RESOURCES
        ]
        return (pile, *inputs)

    def _pieces_page(self) -> markup.Html:
        racer = self.racer
        heads = [markup.join([markup.swatch(COLOURS[kind][0]), kind]) for kind in RESOURCES]
        rows = [
            ("cards a turn", *(f"{racer.players * cards:.2f}" for cards in racer.income.values())),
            ("bank rate", *(f"{rate}:1" for rate in racer.rates.values())),
            self._pile_row("hand"),
        ]
        if racer.rules.stash:
            rows.append(self._pile_row("stash"))
        players = markup.field("players", racer.players, "table", "players")
        seat = markup.field("seat", racer.seat, "table", "seat")
        return markup.join(
            [
                markup.choice("Mine", _MY_TOOLS, self.tool, "tool"),
                markup.choice("Opponents", _THEIR_TOOLS, self.tool, "tool"),
                markup.table(["", *heads], rows),
                markup.row(players, seat),
                markup.note("The seat is the number of rolls before you can act, your own included."),
                markup.row(markup.button("remove all pieces", "clear")),
            ]
        )

    def _board_page(self) -> markup.Html:
        board = self.racer.board
        try:
            Board.parse(str(board))
            mix = "The mix of tiles, chips and harbours is the boxed one."
        except ReadError as error:
            # Below its heading, the message has a line "- cause; remedy" for each difference.
            causes = [line[2:].partition(";")[0] for line in str(error).splitlines()[1:]]
            mix = f"A custom board: {'; '.join(causes)}."
        upload = markup.tag(
            "label", "upload", markup.tag("input", type="file", **markup.action("paste")), class_="button"
        )
        return markup.join(
            [
                markup.row(
                    markup.button("beginners' board", "beginners"),
                    markup.field("random, by seed", self.seed, "seed", min=0),
                ),
                markup.choice("Tile", {kind: f"tile {kind}" for kind in (*RESOURCES, DESERT)}, self.tool, "tool"),
                markup.choice("Chip", {str(chip): f"chip {chip}" for chip in CHIPS}, self.tool, "tool"),
                markup.choice(
                    "Harbour", {kind: f"harbour {kind}" for kind in (*RESOURCES, GENERIC)}, self.tool, "tool"
                ),
                markup.tag("textarea", str(board), rows=7, aria_label="board text", spellcheck="false", wrap="off"),
                markup.row(
                    markup.button("read this text", "paste", data_from="textarea"),
                    upload,
                    markup.button("turn the harbours", "turn"),
                ),
                markup.note(mix),
            ]
        )

    def _rules_page(self) -> markup.Html:
        fields = []
        idle = [name for kind in self._own_graphs() for name in kind.replaces]
        for name in (name for name in PLAIN_OPTIONS if name not in idle):
            value = getattr(self.racer.rules, name)
            label = name.replace("_", " ")
            if name == "discount":
                fields.append(markup.menu(label, ("touching", "crossing"), value, "rule", name))
            elif name == "points":
                fields.append(
                    markup.field(
                        label, "" if value is None else value, "rule", name, type="number", placeholder="usual"
                    )
                )
            else:
                shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
                fields.append(markup.field(label, shown, "rule", name))
        graphs = [
            markup.row(f"Your {kind.option} sets the prices.", markup.button("drop it", "drop_graph", kind.option))
            for kind in self._own_graphs()
        ]
        return markup.join([markup.tag("div", *fields, class_="form"), *graphs])

    def screen(self) -> Screen:
        island = Map(self.racer.board, True, markup.SCALE)
        island.add_racer(self.racer)
        for kind in GRAPH_KINDS:
            kind.draw(island, self.racer.board, self.racer.rules)
        history = markup.row(
            markup.button("undo", "step", True),
            markup.button("redo", "step", False),
            markup.download("board.txt", str(self.racer.board)),
        )
        page = {"pieces": self._pieces_page, "board": self._board_page, "rules": self._rules_page}[self.page]()
        tabs = markup.choice("", list(_FIRST_TOOL_OF_PAGE), self.page, "page")
        panel = markup.join([markup.tag("div", tabs, history, class_="spread"), page])
        if self.page == "board":
            return Screen(
                island, self._paint_targets(), panel, "Pick a tile, chip or harbour, and click where it goes."
            )
        return Screen(
            island, self._piece_targets(), panel, "Click a lit place to put a piece there, or a piece to remove it."
        )

    def code(self) -> list[str]:
        return [*super().code(), "print(me.income)  # per roll", "me.plot()"]
