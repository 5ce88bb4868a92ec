"""A game as one list of frames, one for each move. The replay, its saved page, the animation and the GIF all show it.

The map is one figure. A frame has new points for those of its traces that move, and all else that a move changes.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import not_none
from catan_lab._display import counted
from catan_lab.board.building import NOUN
from catan_lab.board.places import LAND, TILES, position
from catan_lab.board.resources import RESOURCES, UNKNOWN, WAYS, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState, player_record, shown_cards
from catan_lab.game.history import AWARD_NAMES, NarratedStep, narrated_steps
from catan_lab.plotting import games, style
from catan_lab.plotting.island import between
from catan_lab.plotting.style import PAPER, Point, Spec, dots, escaped, lines
from catan_lab.races import VARIANTS, races

if TYPE_CHECKING:
    from catan_lab.game.game import Game

MAP_SCALE = 70  # pixels from one tile's centre to the next
MOVING = ("x", "y", "hovertext")  # the settings of a trace that a frame gives

_BUILDS = ("road", "settle", "city", "buy")
_KEEP_PROGRESS = ("roll", "end", "trade", "offer")  # after these moves, progress is not worked out anew
_DECIMALS = 3  # of a tile: less than a pixel on any screen

# Unseen dots answer the mouse. Where two overlap, plotly takes the smaller. Sizes are in pixels at the usual scale.
_TILE_DOT, _PIECE_DOT, _TRAIL_DOT = 50, 22, 14
_TRAIL_DOT_SPACING = 0.4  # tiles
_WAY_AHEAD_WIDTH, _WAY_AHEAD_OPACITY = 9, 0.3


class Frame(NamedTuple):
    """What is shown after one move. `frameAt` in replay.js reads these as a list, in this order."""

    marks: int  # the pool's number for a list of the pool's numbers of each moving trace's settings
    rows: list[int]  # the pool's number for each player's row in the table
    bank: int  # the pool's number for its count of each kind of card
    progress: int  # the pool's number for a list of each player's
    turn: int
    mover: int | None  # an index into the players
    roll: int | None  # of the turn
    tried: int | None  # what was rolled for this move alone, as in a try to leave the desert
    withheld: int  # the pool's number for a list of what the turn's roll did not pay
    events: list[str]  # what the "next" buttons look for
    sentence: str


def is_moving(meta: object) -> bool:
    """Whether a trace with this `meta` moves. Then `meta["moving"]` is its place in a frame's marks."""
    return isinstance(meta, dict) and "moving" in meta


class _Withheld(NamedTuple):
    """The cards of one resource that a roll did not pay, because of the robber or of a bank that ran short (B4)."""

    resource: str
    missed: list[int]  # by each player
    robber: str | None  # the tile that the robber blocked; None if the bank ran short

    def told(self, is_sure: bool) -> dict[str, Any]:
        """With the words that come before the cards."""
        if self.robber:
            cause = f"The robber on {self.robber} blocked"
        else:
            bank = "The bank" if is_sure else "By the kit's guess at the unknown cards, the bank"
            cause = f"{bank} ran short of {self.resource}, and did not pay"
        return self._asdict() | {"cause": cause}


class _Before:
    """What has to be noted before a move, since it passes cards and may send the robber home."""

    def __init__(self, table: BaseGame) -> None:
        self.robber = table.robber
        self._spent = {player.name: player.ledger["spent"] for player in table.players}

    def paid_by(self, table: BaseGame, player: PlayerState) -> Cards:
        return table.last_spent if player.ledger["spent"] > self._spent[player.name] else Cards()

    def withheld(self, table: BaseGame, total: int) -> Iterator[_Withheld]:
        if blocked := Counter(player for tile, player, _ in table.claims[total] if tile == self.robber):
            missed = [blocked[player] for player in table.players]
            yield _Withheld(table.board.resources[self.robber], missed, self.robber)
        for resource in RESOURCES:
            if any(missed := [table.unpaid.get((name, resource), 0) for name in table.named]):
                yield _Withheld(resource, missed, None)


def _hover_dots(texts: dict[Point, str], size: float) -> Spec:
    return dots(list(texts), size, style.faded(PAPER, 0), PAPER, 0, hovertext=list(texts.values()))


def _spots_along(paths: Sequence[Sequence[Point]]) -> Iterator[Point]:
    for path in paths:
        for start, end in pairwise(path):
            count = math.ceil(math.dist(start, end) / _TRAIL_DOT_SPACING)
            yield from (between(start, end, (index + 0.5) / count) for index in range(count))


class _MovingMarks:
    """The traces of the map that can change, and what hovering tells of them."""

    def __init__(self, game: Game) -> None:
        self.island = games.island_of(game, MAP_SCALE)
        self._race = races().get(game.variant)
        self._colours = style.colours_of(game.players)
        self._built: dict[str, str] = {}  # when each place got its present piece
        self._steps: dict[str, dict[Point, str]] = {name: {} for name in game.players}  # along each trail
        if self._race:
            self.island.tagged.update(self._race.pictures.crowded_tiles)

    def note(self, step: NarratedStep, number: int, before: _Before) -> None:
        """Remember when a piece was built, or what a step on a trail cost."""
        move, table, turn, _ = step
        move = not_none(move)
        when = f"{f'turn {turn}' if turn else 'the opening'}, move {number}"
        player = table.named[move.player]
        if move.kind in NOUN and move.place:
            self._built[move.place] = f"built in {when}"
        elif self._race and move.kind == self._race.advance_kind and (tiles := self._last_step(move, player)):
            text = f"{escaped(player.name)} to {player.at} in {when}<br>paid {before.paid_by(table, player)}"
            paths = self._race.pictures.trail(table, tiles, table.players.index(player))
            self._steps[player.name] |= dict.fromkeys(_spots_along(paths), text)

    @staticmethod
    def _last_step(move: Move, player: PlayerState) -> list[str]:
        """No tiles after a failed try to leave the desert."""
        return [tile for _, tile in player.path[-2:]] if move.place in (None, player.at) else []

    def ways_ahead(self, step: NarratedStep) -> list[Sequence[str]]:
        if self._race is None:
            return []
        return [self._race.pictures.way_ahead(step.table, one) for one in step.table.players]

    def under_chips(self, table: BaseGame, ways_ahead: Sequence[Sequence[str]]) -> list[Spec]:
        """The faint trails ahead, and the trails behind."""
        faint = []
        for seat, tiles in enumerate(ways_ahead):
            paths = not_none(self._race).pictures.trail(table, tiles, seat)
            look: Spec = {"opacity": _WAY_AHEAD_OPACITY} | games.named(table.players[seat], "way ahead")
            faint.append(lines(paths, self._colours[seat].line, self.island.px(_WAY_AHEAD_WIDTH), **look))
        return faint + games.trails(self.island, table)

    def over_chips(self, table: BaseGame, ways_ahead: Sequence[Sequence[str]]) -> list[Spec]:
        """The pieces, and the dots that answer the mouse."""
        px = self.island.px
        traces = [*games.standing_pieces(self.island, table), _hover_dots(self._tile_texts(table), px(_TILE_DOT))]
        traces.append(_hover_dots({games.robber_position(table.robber): "the robber"}, px(_PIECE_DOT)))
        traces += [_hover_dots(self._piece_texts(table, player), px(_PIECE_DOT)) for player in table.players]
        for seat, (player, tiles) in enumerate(zip(table.players, ways_ahead, strict=False)):
            spots = _spots_along(not_none(self._race).pictures.trail(table, tiles, seat))
            ahead = {spot: f"{escaped(player.name)}'s stash would pay the way to {tiles[-1]}" for spot in spots}
            traces += [_hover_dots(texts, px(_TRAIL_DOT)) for texts in (self._steps[player.name], ahead)]
        return traces

    def _tile_texts(self, table: BaseGame) -> dict[Point, str]:
        board, texts = table.board, {}
        for tile in TILES:
            about = board.resources[tile] if tile in LAND else "sea"
            if chip := board.chips.get(tile):
                about += f" {chip}, {counted(WAYS[chip], 'pip')}"
            elif harbour := board.harbours.get(tile):
                about = f"{harbour} harbour"
            prices = self._race.pictures.prices_at(table, tile) if self._race else []
            texts[position(tile)] = "<br>".join([f"<b>{tile}</b>: {about}", *map(escaped, prices)])
        return texts

    def _piece_texts(self, table: BaseGame, player: PlayerState) -> dict[Point, str]:
        name, texts = escaped(player.name), {}
        for kind, places in (("road", player.roads), ("settle", player.settlements), ("city", player.cities)):
            for place in places:
                built = self._built.get(place, "there from the start")
                texts[position(place)] = f"{name}'s {NOUN[kind]} on {place}<br>{built}"
        if self._race and player.at:
            pictures, seat = self._race.pictures, table.players.index(player)
            texts[pictures.piece_position(player.at, seat)] = f"{name}'s {self._race.piece} on {player.at}"
            for outline in pictures.markers(table, player, seat):
                texts[outline[0]] = f"{name}'s start, {player.start}<br>a second mark shows a lap done"
        return texts


def _moving_settings(trace: Spec) -> Spec:
    rounded = {axis: [None if at is None else round(at, _DECIMALS) for at in trace[axis]] for axis in "xy"}
    return rounded | {"hovertext": trace.get("hovertext", [])}


class Recording:
    """A game's `map` and its `frames`, made in one pass over its moves.

    Most moves change little, so each value is kept once, in the `pool`, and a frame has its number there.
    """

    def __init__(self, game: Game) -> None:
        race = races().get(game.variant)
        self.game = game
        self.race_events = {race.advance_kind: race.advance_event} if race else {}
        self.columns = (*RESOURCES, UNKNOWN) if game.record.unknown else RESOURCES
        self.pool: list[Any] = []
        self.frames: list[Frame] = []
        self._numbers: dict[str, int] = {}
        self._marks = _MovingMarks(game)
        self._ways_ahead: list[Sequence[str]] = []  # as the last frame shows them
        self._blocked = [0] * len(game.players)  # the cards that the robber has cost each player so far

        steps = narrated_steps(game)
        first = next(steps)
        self.map = self._map(first)
        before = _Before(first.table)
        self.frames.append(self._frame(first, before))
        for number, step in enumerate(steps, 1):
            self._marks.note(step, number, before)
            self.frames.append(self._frame(step, before))
            before = _Before(step.table)

    def marks(self, frame: Frame) -> list[Spec]:
        """The settings of each moving trace."""
        return [self.pool[number] for number in self.pool[frame.marks]]

    def _number(self, value: Any) -> int:
        number = self._numbers.setdefault(repr(value), len(self.pool))
        if number == len(self.pool):
            self.pool.append(value)
        return number

    def _map(self, first: NarratedStep) -> Spec:
        """Its moving traces are empty, so that no label gives way to a piece that will be gone."""
        island, ways_ahead = self._marks.island, self._marks.ways_ahead(first)
        under, over = self._marks.under_chips(first.table, ways_ahead), self._marks.over_chips(first.table, ways_ahead)
        empty: Spec = {key: [] for key in MOVING}
        moving = [trace | empty | {"meta": {"island": True, "moving": at}} for at, trace in enumerate(under + over)]
        island.paths += moving[: len(under)]
        spec = island.spec()
        ground = [{"meta": {"island": True}} | trace | {"hoverinfo": "skip"} for trace in spec["data"]]
        tags = [tag | {"name": "island"} for tag in spec["layout"]["annotations"]]
        del spec["layout"]["xaxis"]["constraintoward"]  # so that it lies in the middle of its room
        return {"data": ground + moving[len(under) :], "layout": spec["layout"] | {"annotations": tags}}

    def _frame(self, step: NarratedStep, before: _Before) -> Frame:
        move, table, turn, sentence = step
        bank = shown_cards(table.bank, table.unknown_bank)
        is_roll = move is not None and move.kind == "roll"
        withheld = list(before.withheld(table, not_none(move.roll))) if move and is_roll else []
        for cards in withheld:
            if cards.robber:
                self._blocked = [so_far + more for so_far, more in zip(self._blocked, cards.missed, strict=True)]
        is_sure = not table.unknown_bank or bool(move and move.seen)
        if self.frames and self.frames[-1].turn == turn and not is_roll:
            # A roll stays on show up to the end of its turn, when the table has already begun the next.
            roll, withheld_number = self.frames[-1].roll, self.frames[-1].withheld
        else:
            roll, withheld_number = table.roll, self._number([cards.told(is_sure) for cards in withheld])
        rows = [self._row(table, *player) for player in zip(table.players, self._blocked, strict=True)]
        return Frame(
            marks=self._moved_marks(step, before),
            rows=list(map(self._number, rows)),
            bank=self._number(self._counts(bank)),
            progress=self._progress(step),
            turn=turn,
            mover=self.game.players.index(move.player) if move else None,
            roll=roll,
            tried=move.roll if move and not is_roll else None,
            withheld=withheld_number,
            events=[*self._events(move), *("block" if cards.robber else "shortage" for cards in withheld)],
            sentence=sentence,
        )

    def _moved_marks(self, step: NarratedStep, before: _Before) -> int:
        """Drawing is the slow part, so the marks are drawn again only after a move that can change them."""
        move, table, ways_ahead = step.move, step.table, self._marks.ways_ahead(step)
        moves_a_piece = move is None or move.place or move.kind in self.race_events or table.robber != before.robber
        if not moves_a_piece and ways_ahead == self._ways_ahead:
            return self.frames[-1].marks
        self._ways_ahead = ways_ahead
        traces = self._marks.under_chips(table, ways_ahead) + self._marks.over_chips(table, ways_ahead)
        return self._number([self._number(_moving_settings(trace)) for trace in traces])

    def _progress(self, step: NarratedStep) -> int:
        is_last = len(self.frames) == len(self.game.record.moves)
        if step.move and step.move.kind in _KEEP_PROGRESS and not is_last:
            return self.frames[-1].progress
        return self._number([step.table.progress(player) for player in step.table.players])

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

    def _row(self, table: BaseGame, player: PlayerState, blocked: int) -> dict[str, Any]:
        record = player_record(player, 0, openly=True)
        notes = [AWARD_NAMES[award] for award, holder in table.awards.items() if holder is player]
        if player.knights:
            notes.append(f"{counted(player.knights, 'knight')} played")
        if blocked:
            notes.append(f"{counted(blocked, 'card')} blocked so far")
        return {
            "hand": self._counts(not_none(record.hand)),
            "stash": self._counts(not_none(record.stash)),
            "cards": dict(Counter(record.cards)),
            "score": VARIANTS[table.variant].score(table, player),
            "notes": "; ".join(notes),
            "hasWon": table.winner is player,
        }
