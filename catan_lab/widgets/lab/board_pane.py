"""The view of the board and the pieces."""

import re
from typing import Any

from catan_lab.board.board import Board
from catan_lab.errors import ReadError, RuleError
from catan_lab.figures.island import COLOURS, Map
from catan_lab.island.dice import CHIPS
from catan_lab.island.places import CORNERS, LAND, SEA, SIDES, clockwise
from catan_lab.island.resources import DESERT, GENERIC, RESOURCES
from catan_lab.rules.options import Rules
from catan_lab.rules.racer import pieces_of
from catan_lab.rules.supply import NOUN
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen

_PAGES = {"pieces": "settle", "board": "tile wood", "rules": "settle"}
_PIECES = {"settlement": "settle", "city": "city", "road": "road"}
_THEIRS = {"their building": "their settle", "their road": "their road"}
_PARTS = {"settle": "settlements", "city": "cities", "road": "roads"}


class BoardPane(Pane):
    title = "Board and pieces"

    def __init__(self, desk: LabState) -> None:
        super().__init__(desk)
        self.page, self.tool, self.seed = "pieces", "settle", 1

    def do_page(self, page: str) -> None:
        self.page, self.tool = page, _PAGES[page]

    def do_tool(self, tool: str) -> None:
        self.tool = tool

    def do_step(self, back: bool) -> None:
        self.desk.step(back)

    def do_beginners(self) -> None:
        self.desk.change(board=Board.beginners())

    def do_seed(self, seed: Any) -> None:
        self.desk.change(board=Board.random(seed))
        self.seed = seed

    def do_paste(self, text: str) -> str:
        if "\ufffd" in text or "\0" in text:
            raise ReadError('that is not UTF-8 text; save it again with the encoding "UTF-8"')
        self.desk.change(board=Board.parse(text))
        return "The board was read."

    def do_turn(self) -> None:
        board = self.racer.board
        harbours = {clockwise(sea, 1 if "S1" in board.harbours else -1): kind for sea, kind in board.harbours.items()}
        self.desk.change(board=Board(self._tiles(), harbours))

    def do_clear(self) -> None:
        self.desk.change(settlements=(), cities=(), roads=(), taken=())

    def do_cards(self, pile: str, resource: str, count: Any) -> None:
        self.desk.change(**{pile: dict(getattr(self.racer, pile)) | {resource: count}})

    def do_table(self, name: str, value: Any) -> None:
        self.desk.change(**{name: value})

    def do_rule(self, name: str, value: Any) -> None:
        if name in ("finish", "tolls"):
            value = [
                int(word) if word.isdecimal() and len(word) < 9 else word for word in re.findall(r"[^\s,;]+", value)
            ]
        self.desk.change(rules=self.racer.rules.replace(**{name: value}))

    def _tiles(self) -> dict[str, tuple[str, int | None]]:
        return {tile: (kind, self.racer.board.chips.get(tile)) for tile, kind in self.racer.board.resources.items()}

    def _paint(self, place: str) -> None:
        board, tiles, (part, what) = self.racer.board, self._tiles(), self.tool.split()
        harbours = dict(board.harbours)
        if part == "harbour" and place in harbours:
            harbours[place] = what
        elif part == "harbour" or place not in LAND:
            raise RuleError(f"{place} is not {'a harbour' if part == 'harbour' else 'land'}; click a lit tile")
        elif what == DESERT:
            tiles[place], tiles[board.desert] = tiles[board.desert], tiles[place]
        elif place == board.desert:
            raise RuleError("the island has one desert (B1); first put the desert where it belongs")
        else:
            tiles[place] = (what, tiles[place][1]) if part == "tile" else (tiles[place][0], int(what))
        self.desk.change(board=Board(tiles, harbours))

    def do_click(self, place: str) -> None:
        racer, piece = self.racer, self.tool.removeprefix("their ")
        if self.page == "board":
            return self._paint(place)
        part = "taken" if self.tool != piece else _PARTS[piece]
        holder = next((name for name in (*_PARTS.values(), "taken") if place in getattr(racer, name)), None)
        changes = {holder: set(getattr(racer, holder)) - {place}} if holder else {}
        if holder is None or (holder, part) == ("settlements", "cities"):
            if part == "roads" and (why := pieces_of(racer).obstacle("road", place)):
                raise RuleError(why)
            changes[part] = {*getattr(racer, part), place}
        return self.desk.change(**changes)

    def _targets(self) -> dict[str, str | None]:
        racer, pieces, piece = self.racer, pieces_of(self.racer), self.tool.removeprefix("their ")
        if self.page == "board":
            lit = racer.board.harbours if piece.startswith("harbour") else LAND
            return dict.fromkeys((*LAND, *SEA)) | {tile: f"make {tile} {piece.split()[1]}" for tile in lit}
        places, theirs = SIDES if piece == "road" else CORNERS, self.tool != piece
        free = [
            at for at in places if (at not in racer.roads + racer.taken if piece == "road" else not pieces.crowding(at))
        ]
        legal = (
            free if theirs else [*free, *racer.settlements] if piece == "city" else pieces.sites(piece, opening=True)
        )
        placed = [at for at in (*racer.roads, *racer.settlements, *racer.cities, *racer.taken) if at in places]
        adding = {at: f"{'their ' * theirs}{NOUN[piece]} on {at}" for at in legal if theirs or pieces.left(piece)}
        return dict.fromkeys(places) | {at: f"remove {at}" for at in placed} | adding

    def _pieces_page(self) -> m.Html:
        racer = self.racer
        piles = [
            (
                pile,
                *(
                    m.tag(
                        "input",
                        type="number",
                        min=0,
                        value=getattr(racer, pile)[kind],
                        aria_label=f"{kind} in the {pile}",
                        **m.action("cards", pile, kind),
                    )
                    for kind in RESOURCES
                ),
            )
            for pile in ("hand", "stash")[: 1 + racer.rules.stash]
        ]
        income = [f"{racer.players * cards:.2f}" for cards in racer.income.values()]
        figures = [("cards a turn", *income), ("bank rate", *(f"{rate}:1" for rate in racer.rates.values()))]
        heads = (m.join([m.swatch(COLOURS[kind][0]), kind]) for kind in RESOURCES)
        return m.join(
            [
                m.choice("Mine", _PIECES, self.tool, "tool"),
                m.choice("Opponents", _THEIRS, self.tool, "tool"),
                m.table(["", *heads], figures + piles),
                m.row(
                    m.field("players", racer.players, "table", "players"), m.field("seat", racer.seat, "table", "seat")
                ),
                m.note("The seat is the number of rolls before you can act, your own included."),
                m.row(m.button("remove all pieces", "clear")),
            ]
        )

    def _board_page(self) -> m.Html:
        board = self.racer.board
        try:
            Board.parse(str(board))
            mix = "The mix of tiles, chips and harbours is the boxed one."
        except ReadError as error:
            mix = f"A custom board: {'; '.join(line[2:].partition(';')[0] for line in str(error).splitlines()[1:])}."
        upload = m.tag("label", "upload", m.tag("input", type="file", **m.action("paste")), class_="button")
        return m.join(
            [
                m.row(m.button("beginners' board", "beginners"), m.field("random, by seed", self.seed, "seed", min=0)),
                m.choice("Tile", {kind: f"tile {kind}" for kind in (*RESOURCES, DESERT)}, self.tool, "tool"),
                m.choice("Chip", {str(chip): f"chip {chip}" for chip in CHIPS}, self.tool, "tool"),
                m.choice("Harbour", {kind: f"harbour {kind}" for kind in (*RESOURCES, GENERIC)}, self.tool, "tool"),
                m.tag("textarea", str(board), rows=7, aria_label="board text", spellcheck="false", wrap="off"),
                m.row(
                    m.button("read this text", "paste", data_from="textarea"),
                    upload,
                    m.button("turn the harbours", "turn"),
                ),
                m.note(mix),
            ]
        )

    def _rules_page(self) -> m.Html:
        rules, fields = self.racer.rules, []
        for name in Rules.__dataclass_fields__:
            value, label = getattr(rules, name), name.replace("_", " ")
            if name == "discount":
                fields.append(m.menu(label, ("touching", "crossing"), value, "rule", name))
            elif name == "points":
                fields.append(m.field(label, value or "", "rule", name, type="number", placeholder="usual"))
            else:
                shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
                fields.append(m.field(label, shown, "rule", name))
        return m.tag("div", *fields, class_="form")

    def screen(self) -> Screen:
        island = Map(self.racer.board, True, m.SCALE)
        island.add_racer(self.racer)
        history = m.row(
            m.button("undo", "step", True),
            m.button("redo", "step", False),
            m.download("board.txt", str(self.racer.board)),
        )
        page = {"pieces": self._pieces_page, "board": self._board_page, "rules": self._rules_page}[self.page]()
        panel = m.join([m.tag("div", m.choice("", list(_PAGES), self.page, "page"), history, class_="spread"), page])
        painting = "Pick a tile, chip or harbour, and click where it goes."
        return Screen(
            island,
            self._targets(),
            panel,
            painting if self.page == "board" else "Click a lit place to put a piece there, or a piece to remove it.",
        )

    def code(self) -> list[str]:
        return [*super().code(), "print(me.income)  # per roll", "me.plot()"]
