"""Hints, chances of winning, the weighing of moves and the review, beside the table."""

from __future__ import annotations

from functools import partial
from typing import Any

from catan_lab.engine.moves import Move
from catan_lab.errors import cause_of
from catan_lab.plotting import charts
from catan_lab.plotting.results import expected_panel
from catan_lab.plotting.style import Spec
from catan_lab.races import races
from catan_lab.strategy.chances import WinChances, win_chances
from catan_lab.strategy.hints import Hints, hints
from catan_lab.strategy.review import Review, review
from catan_lab.strategy.weighing import Weighing, label_of, weigh
from catan_lab.widgets.lab.lab_state import CHART_SIZE, LabState
from catan_lab.widgets.lab.table.displays import player_label
from catan_lab.widgets.lab.table.match import Moment
from catan_lab.widgets.lab.table.table_state import TableState
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.controls import ButtonRow, Controls, Press, switch, write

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
        self._ask = state.ask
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
            parts.append(markup.note("Advice gives cards away, so it comes only while a player's cards are shown."))
        if viewer is None or not self._wants_hints():
            return []
        if (found := self._ask(_hints, now, viewer)) is None:
            parts.append(markup.note("Working out the hints …"))
            return []
        labels = [str(move).removeprefix(f"{viewer} ") for move in found.moves]
        for label, turns, reason in zip(labels, found.table["turns"], found.table["reason"], strict=True):
            parts.append(markup.tag("p", markup.tag("b", f"{label}: {turns:.2f} turns to go. "), reason))
        if not labels:
            parts.append(markup.note(cause_of(found.note)))
        return [Press(label, partial(self._follow, move)) for label, move in zip(labels, found.moves, strict=True)]

    def _weighing_parts(self, now: Moment) -> list[Any]:
        if (found := self._ask(_weighing, now, self._adviser)) is None:
            return [markup.note("Playing each choice out, many times over …")]
        rows = []
        for label, mean, low, high in found.table[["mean", "low", "high"]].itertuples():
            choice = "this trade" if now.waiting and label != label_of(()) else label.removeprefix(f"{found.player} ")
            rows.append((choice, f"{mean:.0%}", f"{low:.0%} to {high:.0%}"))
        verdict = "The best ones are too close to call." if found.too_close else "The first is the best."
        caption = markup.note(f"{verdict} These are chances among bots; people may play otherwise.")
        return [markup.table(["choice", "you win", "likely range"], rows), caption]

    def _review_parts(self, now: Moment) -> list[Any]:
        if (found := self._ask(_review, now)) is None:
            return [markup.note("Reviewing the game …")]
        rows = [
            (player_label(now.game.players, name), f"{first:.1f}", *(f"{part:+z.1f}" for part in causes), f"{last:.1f}")
            for name, first, *causes, last in found.summary.itertuples()
        ]
        mistakes = []
        for number, _, played, better, cost in found.mistakes.head(_MISTAKES_SHOWN).itertuples(index=False):
            remedy = f"; better: {better}." if isinstance(better, str) else "."
            mistakes.append(markup.tag("p", f"Move {number}, {played}: {cost:.1f} turns lost{remedy}"))
        self.chart = charts.chart("", [expected_panel(found)], CHART_SIZE, legend=False)
        heads = ["finishing turn", "at first", "dice", "others", "choices", "at last"]
        return [markup.table(heads, rows), *(mistakes or [markup.note("No choice cost a tenth of a turn.")])]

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
