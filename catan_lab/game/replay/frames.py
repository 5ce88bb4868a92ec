"""A game as frames for the browser, which steps through them without asking Python."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import not_none
from catan_lab._display import counted
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.errors import LimitError
from catan_lab.figures import charts, svg
from catan_lab.figures.players import colours_of
from catan_lab.figures.style import DASHES, Point
from catan_lab.game import pictures
from catan_lab.game.history import AWARD_NAMES, NarratedStep, headline, narrated_steps
from catan_lab.game.replay import views
from catan_lab.game.replay.drawings import drawings
from catan_lab.game.replay.withheld import BeforeRoll, Withheld
from catan_lab.game.unknown import ShownCards
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game

MAX_MOVES = 50_000
# Set by eye, in pixels.
_MAP_SCALE = 64
_LONE_CHART_SIZE = (290, 116)
_CHART_SIZE = (200, 116)  # three to a row
_BUILDS = ("road", "settle", "city", "buy")
_KEEP_PROGRESS = ("roll", "end", "trade", "offer")  # after these moves, progress is not worked out anew


class Remark(NamedTuple):
    """A sentence to add at a move, with the name of the "next" button that stops there."""

    move: int
    event: str
    sentence: str


class Commentary(NamedTuple):
    """What a review adds to a replay."""

    panels: Sequence[charts.Panel] = ()  # each over the game's moves
    caption: str = ""
    remarks: Sequence[Remark] = ()


class Frame(NamedTuple):
    """What is shown after one move. `frameAt` in replay.js reads these as a list, in this order."""

    pieces: int  # the pool's number for a list of the pool's numbers of the map's marks
    rows: list[int]  # the pool's number for each player's row in the table
    bank: int  # the pool's number for its count of each kind of card
    turn: int
    mover: int | None  # an index into the players
    roll: int | None  # of the turn
    tried: int | None  # what was rolled for this move alone, as in a try to leave the desert
    withheld: int  # the pool's number for a list of what the turn's roll did not pay
    events: list[str]  # what the "next" buttons look for
    sentence: str


class _Pool:
    """Values by number, each kept once. Most moves change little."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.values: list[Any] = []

    def number(self, value: Any) -> int:
        number = self.numbers.setdefault(repr(value), len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class _Recorder:
    """Makes a game's frames and its progress lines, in one pass over its moves."""

    def __init__(self, game: Game) -> None:
        variant = VARIANTS[game.variant]
        self._game = game
        self._island = pictures.island_of(game, _MAP_SCALE)
        self.map = self._island.spec()
        # The event that the race's own kind of move counts as.
        self.race_events = {variant.advance_kind: variant.advance_event} if isinstance(variant, Race) else {}
        self.columns = (*RESOURCES, UNKNOWN) if game._filling else RESOURCES
        self.pool = _Pool()
        self.frames: list[Frame] = []
        self.progress: list[list[Point]] = [[] for _ in game.players]
        self._robber = game.board.desert  # where the last frame shows it
        self._blocked = [0] * len(game.players)  # the cards that the robber has cost each player so far

    def record(self) -> None:
        last_number = len(self._game._moves)
        before: BeforeRoll | None = None
        for number, step in enumerate(narrated_steps(self._game)):
            move, table, shown, _, _ = step
            withheld: list[Withheld] = []
            if move and move.kind == "roll":
                withheld = not_none(before).withheld(table, not_none(move.roll))
            self._count_blocked(withheld)
            self.frames.append(self._frame(step, withheld))
            if move is None or move.kind not in _KEEP_PROGRESS or number == last_number:
                for line, player in zip(self.progress, table.players, strict=True):
                    line.append((number, shown.progress(table, player)))
            before = None if table.rolled else BeforeRoll(table)

    def _count_blocked(self, withheld: Sequence[Withheld]) -> None:
        for cards in withheld:
            if cards.robber:
                self._blocked = [so_far + more for so_far, more in zip(self._blocked, cards.missed, strict=True)]

    def _frame(self, step: NarratedStep, withheld: Sequence[Withheld]) -> Frame:
        move, table, shown, turn, sentence = step
        bank = shown.bank(table)
        is_roll = move is not None and move.kind == "roll"
        if self.frames and self.frames[-1].turn == turn and not is_roll:
            # A roll stays on show up to the end of its turn, when the table has already begun the next.
            roll, withheld_number = self.frames[-1].roll, self.frames[-1].withheld
        else:
            roll, withheld_number = table.roll, self.pool.number([_told(cards, bank) for cards in withheld])
        rows = [self._row(table, *player, shown) for player in zip(table.players, self._blocked, strict=True)]
        return Frame(
            pieces=self._pieces(move, table),
            rows=list(map(self.pool.number, rows)),
            bank=self.pool.number(self._counts(bank)),
            turn=turn,
            mover=self._game.players.index(move.player) if move else None,
            roll=roll,
            tried=move.roll if move and not is_roll else None,
            withheld=withheld_number,
            events=[*self._events(move), *("block" if cards.robber else "shortage" for cards in withheld)],
            sentence=sentence,
        )

    def _pieces(self, move: Move | None, table: BaseGame) -> int:
        """Drawing is the slow part, so the pieces are drawn again only after a move that can change them."""
        if move is None or move.place or move.kind in self.race_events or table.robber != self._robber:
            self._robber = table.robber
            marks = svg.marks(pictures.pieces(self._island, table), self.map["layout"])
            return self.pool.number(list(map(self.pool.number, marks)))
        return self.frames[-1].pieces

    def _events(self, move: Move | None) -> list[str]:
        """The "next" buttons that stop at this kind of move."""
        if move is None:
            return []
        if (move.kind == "robber" and move.other) or (move.kind == "play" and move.card == "monopoly"):
            return ["theft"]
        if move.kind in _BUILDS:
            return ["build"]
        return [self.race_events[move.kind]] if move.kind in self.race_events else []

    def _counts(self, cards: Cards) -> list[int]:
        return [cards[kind] for kind in self.columns]

    def _row(self, table: BaseGame, player: PlayerState, blocked: int, shown: ShownCards) -> dict[str, Any]:
        record = shown.player(table, player)
        notes = [AWARD_NAMES[award] for award, holder in table.awards.items() if holder is player]
        if player.knights:
            notes.append(f"{counted(player.knights, 'knight')} played")
        if blocked:
            notes.append(f"{counted(blocked, 'card')} blocked so far")
        return {
            "hand": self._counts(not_none(record.hand)),
            "stash": self._counts(not_none(record.stash)),
            "cards": dict(Counter(record.cards)),
            "score": shown.score(table, player),
            "notes": "; ".join(notes),
        }


def _told(cards: Withheld, bank: Cards) -> dict[str, Any]:
    """Withheld cards, with the words that come before them."""
    if cards.robber:
        cause = f"The robber on {cards.robber} blocked"
    elif bank[UNKNOWN]:
        cause = f"By the kit's guess at the unknown cards, the bank ran short of {cards.resource}, and did not pay"
    else:
        cause = f"The bank ran short of {cards.resource}, and did not pay"
    return cards._asdict() | {"cause": cause}


def _only_changes(line: list[Point]) -> list[Point]:
    """The points where a line of stairs changes height, and its end."""
    kept: list[Point] = []
    for x, y in line:
        if not kept or y != kept[-1][1]:
            kept.append((x, y))
    return [*kept, line[-1]]


def _players(names: Sequence[str]) -> list[dict[str, str]]:
    """Each player's name, the colours of their token, and a sample of their line in the charts."""
    return [
        {"name": name, "fill": own.fill, "ink": own.ink, "line": views.line_sample(own.line, DASHES[index])}
        for index, (name, own) in enumerate(zip(names, colours_of(names), strict=True))
    ]


def frames_of(game: Game, commentary: Commentary | None = None) -> dict[str, Any]:
    """All that replay.js shows."""
    if len(game.moves) > MAX_MOVES:
        raise LimitError(f"a replay shows up to {MAX_MOVES:,} moves; replay a part, game.at({MAX_MOVES})")
    variant = VARIANTS[game.variant]
    added = commentary or Commentary()
    recorder = _Recorder(game)
    recorder.record()
    frames = recorder.frames
    for move, event, sentence in added.remarks:
        frame = frames[move]
        frames[move] = frame._replace(events=[*frame.events, event], sentence=f"{frame.sentence} {sentence}")
    happened = {event for frame in frames for event in frame.events}
    rarer_events = dict.fromkeys(["block", "shortage", *(remark.event for remark in added.remarks)])
    progress = pictures.progress_panel(game, [_only_changes(line) for line in recorder.progress], "move")
    chart_size = _CHART_SIZE if added.panels else _LONE_CHART_SIZE
    return {
        "title": headline(game),
        "players": _players(game.players),
        "resources": recorder.columns,
        "score": variant.score_name,
        "stashes": variant.uses_stash(game.rules),
        "events": [*recorder.race_events.values(), "theft", "build", *(one for one in rarer_events if one in happened)],
        "drawings": drawings(),
        "map": views.backdrop(recorder.map),
        "charts": [views.move_chart(panel, len(game.moves), chart_size) for panel in (progress, *added.panels)],
        "caption": added.caption,
        "pool": recorder.pool.values,
        "frames": [list(frame) for frame in frames],
    }
