"""The page on which the board is chosen, typed or painted."""

import ipywidgets

from catan_lab.board.board import Board
from catan_lab.board.places import LAND, SEA, clockwise
from catan_lab.board.resources import CHIPS, DESERT, GENERIC, RESOURCES
from catan_lab.board.rules import GRAPH_KINDS
from catan_lab.errors import ReadError, RuleError
from catan_lab.widgets.lab.board.page import Page
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.clickable_map import Target, Targets
from catan_lab.widgets.parts.controls import Controls, read_whole_number, write

_PAINTS = {"Tile": (*RESOURCES, DESERT), "Chip": tuple(map(str, CHIPS)), "Harbour": (*RESOURCES, GENERIC)}


def set_board(state: LabState, board: Board) -> None:
    """An edited race keeps the prices of the board that it was made on, so it must go first."""
    rules = state.position.racer.rules
    for kind in GRAPH_KINDS:
        graph = getattr(rules, kind.option)
        try:
            if graph is not None and not callable(graph):
                kind.check_board(graph, board)
        except RuleError:
            raise RuleError("your edited race fits only this board; first reset it, under races") from None
    state.change_racer(board=board)


def describe_mix(board: Board) -> str:
    """How the board's tiles, chips and harbours differ from those in the box."""
    try:
        Board.parse(str(board))
    except ReadError as error:
        # Below its heading, the message has a line "- cause; remedy" for each difference.
        causes = [line[2:].partition(";")[0] for line in str(error).splitlines()[1:]]
        return f"A custom board: {'; '.join(causes)}."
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
            make.row(make.button("beginners' board", set_board, state, Board.beginners()), self._seed, look="apart"),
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
            set_board(self.state, self._board_of_seed)

    def _read_text(self) -> str:
        set_board(self.state, Board.parse(self._text.value, custom=True))
        return f"The board was read. {describe_mix(self.racer.board)}"

    def _tiles(self) -> dict[str, tuple[str, int | None]]:
        return {tile: (kind, self.racer.board.chips.get(tile)) for tile, kind in self.racer.board.resources.items()}

    def _turn(self) -> None:
        """Move all harbours to the other set of sea tiles."""
        board = self.racer.board
        harbours = {clockwise(sea, 1 if "S1" in board.harbours else -1): kind for sea, kind in board.harbours.items()}
        set_board(self.state, Board(self._tiles(), harbours))

    def click(self, place: str) -> None:
        board, tiles = self.racer.board, self._tiles()
        harbours = dict(board.harbours)
        if self._part == "Harbour":
            if place not in harbours:
                raise RuleError(f"{place} is not a harbour; click a lit tile")
            harbours[place] = self._paint
        elif place not in LAND:
            raise RuleError(f"{place} is not land")
        elif self._paint == DESERT:
            tiles[place], tiles[board.desert] = tiles[board.desert], tiles[place]
        elif place == board.desert:
            raise RuleError("the island has one desert (rule B1); first put the desert where it belongs")
        else:
            resource, chip = tiles[place]
            tiles[place] = (self._paint, chip) if self._part == "Tile" else (resource, int(self._paint))
        set_board(self.state, Board(tiles, harbours))

    def draw(self) -> None:
        for part, choice in self._choices.items():
            choice.value = (part, self._paint) if part == self._part else None
        if (board := self.racer.board) != self._board_in_text:  # else a text that is being mended stays
            self._text.value, self._board_in_text = str(board), board
        if board != self._board_of_seed:  # so that the same seed can be typed again
            self._seed.value = ""
        write(self._mix, markup.note(describe_mix(board)))

    def targets(self) -> Targets:
        tiles, fill = (self.racer.board.harbours, "") if self._part == "Harbour" else (LAND, "transparent")
        return dict.fromkeys((*LAND, *SEA)) | {tile: Target(f"make {tile} {self._paint}", fill) for tile in tiles}
