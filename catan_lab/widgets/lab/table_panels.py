"""The table's standings and log, and its panels for advice and files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets
from markupsafe import Markup

from catan_lab import _files
from catan_lab._checks import not_none
from catan_lab._display import counted
from catan_lab.board.resources import UNKNOWN
from catan_lab.engine.moves import Move, without_player
from catan_lab.errors import CatanError, GameError, ReadError
from catan_lab.game import loading
from catan_lab.game.game import MAX_CHARACTERS, table_of
from catan_lab.plotting import charts
from catan_lab.plotting.replay import drawings
from catan_lab.plotting.results import expected_panel
from catan_lab.plotting.style import Spec, colours_of
from catan_lab.races import VARIANTS, Race, races
from catan_lab.strategy.chances import WinChances, win_chances
from catan_lab.strategy.hints import Hints, hints
from catan_lab.strategy.review import Review, review
from catan_lab.strategy.weighing import Weighing, label_of, weigh
from catan_lab.widgets import controls
from catan_lab.widgets.controls import ButtonRow, Confirmation, Controls, Press, switch, write
from catan_lab.widgets.lab.match import Moment, SeenGame, TableState, taken_over
from catan_lab.widgets.lab.state import CHART_SIZE, LabState

# ----------------------------------------------------------------------------
# What is always in sight at the table: the standings, the dice, the viewer's cards and the log.

_DRAWINGS = {name: Markup(drawing) for name, drawing in drawings().items()}
_MOST_CARDS_DRAWN = 4  # of one kind; the number beside them says how many there are


def player_label(players: tuple[str, ...], name: str, is_bold: bool = False) -> Markup:
    fill = colours_of(players)[players.index(name)].fill
    return controls.join([controls.swatch(fill), controls.tag("b" if is_bold else "span", name, class_="name")])


def standings(now: Moment, sight: SeenGame, chances: Mapping[str, str]) -> Markup:
    """What all can see of each player. `chances` adds a column, if it is not empty."""
    game = now.game
    variant = VARIANTS[game.variant]
    rows = []
    for player, controller in zip(sight.players, now.controllers, strict=True):
        row: dict[str, object] = {"player": player_label(game.players, player.name, player.name == game.to_move)}
        row["played by"] = controls.tag("span", controller, class_="note")
        if isinstance(variant, Race):
            row[variant.piece] = "" if player.at is None else player.at
        row["hand"] = player.hand_size
        if variant.has_stash:
            row["stash"] = player.stash_size
        if variant.has_points:
            row |= {"cards": sight.card_counts[player.name], "points": player.points}
        else:
            row[variant.score_name] = player.tolls
        if chances:
            row["wins"] = chances[player.name]
        rows.append(row)
    return controls.table(rows[0], (row.values() for row in rows))


def dice(now: Moment) -> Markup:
    """The last roll. A game records only the total, so the two dice are the most even pair that makes it."""
    last = next((move for move in reversed(now.game.moves) if move.kind == "roll"), None)
    if last is None or last.roll is None:
        return controls.note("This turn has had its roll." if table_of(now.game).rolled else "No roll yet.")
    faces = (last.roll // 2, last.roll - last.roll // 2)
    pictures = [_DRAWINGS[str(face)] for face in faces]
    pair = controls.tag("span", *pictures, class_="picture", title="Only the total is recorded.")
    return controls.tag("p", pair, f" {last.player} rolled ", controls.tag("b", last.roll))


def own_cards(sight: SeenGame) -> Markup | None:
    """The viewer's piles, as pictures. A card that is only guessed lies face down."""
    own = sight.own
    if own is None:
        return None
    piles = {
        "hand": not_none(own.hand),
        "stash": not_none(own.stash),
        "development cards": Counter(not_none(own.cards)),
    }
    rows = []
    for label, pile in piles.items():
        if pile or label == "hand":
            kinds = [_some_cards(kind, count) for kind, count in pile.items()]
            heading = controls.tag("span", f"{own.name}'s {label}: ", class_="note")
            rows.append(controls.tag("p", heading, controls.join(kinds) or "empty"))
    return controls.join(rows)


def _some_cards(kind: str, count: int) -> Markup:
    pictures = controls.tag("span", *[_DRAWINGS[kind]] * min(count, _MOST_CARDS_DRAWN), class_="picture fanned")
    return controls.tag("span", pictures, f" {count} {'unknown' if kind == UNKNOWN else kind}", class_="pile")


def log(now: Moment, sight: SeenGame) -> Markup:
    lines = list(sight.log)
    if now.refused:
        lines.insert(0, f"{now.refused[-1].other} declines {now.refused[-1].player}'s offer.")
    paragraphs = [controls.tag("p", line) for line in lines] or [controls.note("The moves will be told here.")]
    return controls.tag("div", *paragraphs, class_="log", role="log", tabindex=0, aria_label="last moves, newest first")


# ----------------------------------------------------------------------------
# Hints, chances of winning, the weighing of moves and the review, beside the table.

_SEED = 0  # of the play-outs, so that the code gives the same figures
_MISTAKES_SHOWN = 5


def _hints(now: Moment, viewer: str) -> Hints:
    return hints(now.game, viewer)


def _chances(now: Moment, viewer: str) -> WinChances:
    return win_chances(now.game, viewer, seed=_SEED)


def _weighing(now: Moment, viewer: str) -> Weighing:
    return weigh(now.game, [now.waiting] if now.waiting else None, viewer, seed=_SEED)


def _review(now: Moment) -> Review:
    return review(now.game)


class AdvicePanel:
    """All of it is from what the viewer can know, except the review, which comes only at the end and on request."""

    def __init__(self, state: LabState, table: TableState, make: Controls) -> None:
        self._ask = state.answers.ask
        self._table = table
        self._is_hinting = False
        self._weighed: Moment | None = None
        self._reviewed: Moment | None = None
        self._switches, self._hint_row = ButtonRow(make), ButtonRow(make, "Follow a hint")
        self._text = make.html(look="advice")
        self.widget = make.column(self._switches.widget, self._hint_row.widget, self._text)
        self.chart: Spec | None = None

    def _toggle_hints(self) -> None:
        self._is_hinting = not self._is_hinting

    def _toggle_weighing(self) -> None:
        self._weighed = None if self._weighed == self._table.now else self._table.now

    def _toggle_review(self) -> None:
        self._reviewed = None if self._reviewed == self._table.now else self._table.now

    def _follow(self, move: Move) -> str | None:
        self._table.mover()
        return self._table.play(move)

    @property
    def _adviser(self) -> str | None:
        """The viewer, while there is a race to give advice on."""
        now = self._table.now
        return self._table.viewer if now.game.variant in races() and not now.stopped else None

    def _can_weigh(self) -> bool:
        now, viewer = self._table.now, self._adviser
        if viewer is None or not now.game.turn or now.bots_turn:
            return False
        if now.waiting:
            return now.waiting.kind == "offer" and viewer in (now.waiting.player, now.waiting.other)
        return viewer == now.person

    def _wants_hints(self) -> bool:
        now = self._table.now
        return self._is_hinting and self._adviser is not None and self._adviser == now.person and not now.waiting

    def _wants_chances(self) -> bool:
        now = self._table.now
        # A weighing has its own play-outs, whose figures would seem to contradict these.
        is_time = now.game.turn > 0 and not now.bots_turn and self._weighed != now
        return self._is_hinting and self._adviser is not None and is_time

    def chances(self) -> dict[str, str]:
        """For the standings, by player. It is empty while hints are off."""
        now, viewer = self._table.now, self._adviser
        if viewer is None or not self._wants_chances():
            return {}
        found = self._ask(_chances, now._replace(waiting=None), viewer)
        return {name: f"{found.table['mean'][name]:.0%}" if found else "…" for name in now.game.players}

    def draw(self) -> None:
        now = self._table.now
        self.chart = None
        parts: list[Any] = []
        presses, hint_presses = [], []
        if now.game.variant in races() and now.stopped:
            presses = [switch("review the game, with everyone's cards", self._reviewed == now, self._toggle_review)]
            parts = self._review_parts(now) if self._reviewed == now else []
        elif now.game.variant in races():
            is_weighing = self._can_weigh() and self._weighed == now
            label = "weigh this offer" if now.waiting and now.waiting.kind == "offer" else "weigh my choices"
            presses = [switch("hints and chances", self._is_hinting, self._toggle_hints)]
            presses.append(switch(label, is_weighing, self._toggle_weighing if self._can_weigh() else None))
            parts = self._weighing_parts(now) if is_weighing else []
            hint_presses = self._add_hints(now, parts)
        self._switches.show(presses)
        self._hint_row.show(hint_presses)
        write(self._text, *parts)

    def _add_hints(self, now: Moment, parts: list[Any]) -> list[Press]:
        viewer = self._adviser
        if viewer is None and self._table.has_several_viewers:
            parts.append(controls.note("Advice gives cards away, so it comes only while a player's cards are shown."))
        if viewer is None or not self._wants_hints():
            return []
        if (found := self._ask(_hints, now, viewer)) is None:
            parts.append(controls.note("Working out the hints …"))
            return []
        labels = list(map(without_player, found.moves))
        for label, turns, reason in zip(labels, found.table["turns"], found.table["reason"], strict=True):
            parts.append(controls.tag("p", controls.tag("b", f"{label}: {turns:.2f} turns to go. "), reason))
        if not labels:
            parts.append(controls.note(found.cause))
        return [Press(label, partial(self._follow, move)) for label, move in zip(labels, found.moves, strict=True)]

    def _weighing_parts(self, now: Moment) -> list[Any]:
        if (found := self._ask(_weighing, now, self._adviser)) is None:
            return [controls.note("Playing each choice out, many times over …")]
        rows = []
        for label, mean, low, high in found.table[["mean", "low", "high"]].itertuples():
            choice = "this trade" if now.waiting and label != label_of(()) else label
            rows.append((choice, f"{mean:.0%}", f"{low:.0%} to {high:.0%}"))
        verdict = "The best ones are too close to call." if found.too_close else "The first is the best."
        caption = controls.note(f"{verdict} These are chances among bots; people may play otherwise.")
        return [controls.table(["choice", "you win", "likely range"], rows), caption]

    def _review_parts(self, now: Moment) -> list[Any]:
        if (found := self._ask(_review, now)) is None:
            return [controls.note("Reviewing the game …")]
        rows = [
            (player_label(now.game.players, name), f"{first:.1f}", *(f"{part:+z.1f}" for part in causes), f"{last:.1f}")
            for name, first, *causes, last in found.summary.itertuples()
        ]
        mistakes = []
        for number, _, played, better, cost in found.mistakes.head(_MISTAKES_SHOWN).itertuples(index=False):
            remedy = f"; better: {better}." if isinstance(better, str) else "."
            mistakes.append(controls.tag("p", f"Move {number}, {played}: {cost:.1f} turns lost{remedy}"))
        self.chart = charts.chart("", [expected_panel(found)], CHART_SIZE, legend=False)
        heads = ["finishing turn", "at first", "dice", "others", "choices", "at last"]
        return [controls.table(heads, rows), *(mistakes or [controls.note("No choice cost a tenth of a turn.")])]

    def code(self) -> list[str]:
        now, viewer = self._table.now, self._adviser
        lines = []
        if self._wants_hints():
            lines.append(f"print(cl.hints(game, {viewer!r}))")
        if self._wants_chances():
            lines.append(f"print(cl.win_chances(game, {viewer!r}, seed={_SEED}))")
        if self._can_weigh() and self._weighed == now:
            moves = [str(now.waiting)] if now.waiting else None
            lines.append(f"print(cl.weigh(game, {moves!r}, {viewer!r}, seed={_SEED}))")
        if now.stopped and self._reviewed == now:
            lines += ["review = cl.review(game)", "print(review.summary.to_string(), review.mistakes.to_string())"]
        return lines


# ----------------------------------------------------------------------------
# Saving and opening a game's file.

USUAL_NAME = "game.toml"


def open_text(table: TableState, text: str) -> str:
    """Put the game of a file's text on the table. A faulty move is only numbered, since its reason may name cards."""
    try:
        game, is_whole, notice = loading.read(text), True, "The game was opened."
    except GameError as error:
        game, is_whole = error.game, False
        notice = (
            f"Move {error.move} of the file is not legal, so the game stops before it. "
            "What you save or download from here lacks that move and all after it."
        )
    table.open(moment := taken_over(game))
    table.safe_moment = moment if is_whole else None
    return f"{notice} Its dice {'come from a real table' if moment.real_dice else 'are random'}."


class FilePanel:
    """`close` is called once a game has been opened."""

    def __init__(self, state: LabState, table: TableState, make: Controls, close: Callable[[], None]) -> None:
        self._state, self._table, self._close = state, table, close
        self._name = make.make(ipywidgets.Text, "wide", description="File", value=USUAL_NAME)
        self._question = Confirmation(make)
        self._needing_game = [make.button("save", self._save), make.button("download", self._download)]
        save, download = self._needing_game
        self.widget = make.column(
            make.row(self._name, save, make.button("open", self._open)),
            make.row(download, make.upload("upload", self._open_text, MAX_CHARACTERS)),
            make.html(controls.note("Save and open use the notebook's folder. A file holds every hidden card.")),
            self._question.widget,
        )

    @property
    def name(self) -> str:
        return str(self._name.value).strip()

    def _path(self) -> Path:
        self._question.drop()
        if not self.name:
            raise ReadError(f"first type a name for the file, such as {USUAL_NAME}")
        return _files.check_path("the file's name", self.name)

    def _save(self) -> str | None:
        path = self._path()
        loss = self._loss_by_replacing(path)
        if loss is None:
            return self._write(path)
        self._question.ask(f"{loss} Replace it with this game?", "replace it", partial(self._write, path))
        return None

    def _loss_by_replacing(self, path: Path) -> str | None:
        """What to warn of. Nothing is lost with an untouched save of this game's earlier moves."""
        if not os.path.lexists(path):
            return None
        try:
            saved = loading.read(_files.read_text(path, MAX_CHARACTERS))
        except GameError as error:
            return f"Move {error.move} of {path} is not legal. That move and all after it would be lost."
        except CatanError:
            return f"{path} exists."
        game = self._table.now.game
        if (more := len(saved.moves) - len(game.moves)) > 0:
            return f"{path} has {counted(more, 'move')} more than this game."
        is_earlier_save = not _files.reason_to_keep(path, "game") and saved == game.at(len(saved.moves))
        return None if is_earlier_save else f"{path} exists."

    def _write(self, path: Path) -> str:
        now = self._table.now
        now.copy().save(path, overwrite=True)
        self._table.safe_moment = now
        return f"Saved as {path}."

    def _download(self) -> str:
        now, name = self._table.now, self._path().name
        self._state.download(name, str(now.copy()))
        self._table.safe_moment = now
        return f"The game was sent to your browser, as {name}."

    def _open(self) -> str:
        return self._open_text(_files.read_text(self._path(), MAX_CHARACTERS))

    def _open_text(self, text: str) -> str:
        had_game = self._table.history.now is not None
        notice = open_text(self._table, text)
        self._close()
        return f"{notice} Undo brings back the game before it." if had_game else notice

    def draw(self) -> None:
        for button in self._needing_game:
            button.disabled = self._table.history.now is None
