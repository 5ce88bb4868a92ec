"""The table's panels for a person's decision: the buttons and clicks that make a move, and the advice on it."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeVar

import pandas as pd
from markupsafe import Markup

from catan_lab._checks import not_none
from catan_lab._display import counted, in_words
from catan_lab.board.building import DECK, NOUN
from catan_lab.board.places import CORNERS, SIDES, TILES
from catan_lab.board.resources import RESOURCES, UNKNOWN, WAYS, Cards
from catan_lab.engine.base_game import RaceGame
from catan_lab.engine.moves import Move, without_player
from catan_lab.errors import RuleError
from catan_lab.game.history import CARD_NAMES, headline
from catan_lab.plotting import charts
from catan_lab.plotting.results import expected_panel
from catan_lab.plotting.style import Spec, colours_of
from catan_lab.races import Race
from catan_lab.strategy.chances import WinChances, win_chances
from catan_lab.strategy.hints import Hints, describe_lead, describe_turn, hints
from catan_lab.strategy.review import Review, review
from catan_lab.strategy.weighing import Weighing, label_of, weigh
from catan_lab.widgets import controls
from catan_lab.widgets.controls import ButtonRow, Controls, Press, switch, write
from catan_lab.widgets.lab.match import PEOPLE, Moment, TableState
from catan_lab.widgets.lab.state import CHART_SIZE, LabState
from catan_lab.widgets.maps import UNLIT, Target, Targets
from catan_lab.widgets.surface import error_message

T = TypeVar("T")

_TASKS = {
    "start": "click a lit tile to start there",
    "settle": "click a lit corner for a settlement",
    "road": "click a lit side for a road",
    "robber": "click a lit tile for the robber",
}
_GIVE, _GET = "give", "get"
_SEED = 0  # of the play-outs, so that the code gives the same figures
_MISTAKES_SHOWN = 5
_REVIEW_KEY = (
    "Each row is the own turn on which that player could expect to finish: at first, after the opening, and at last, "
    "when the game ended. Between them are the turns lost (+) or gained (-) through the dice, through others (the "
    "robber, thefts, trades and sites taken), and through the player's own choices."
)


class MovesPanel:
    """What is half chosen here is dropped as soon as the game or the viewer changes."""

    def __init__(self, table: TableState, make: Controls) -> None:
        self._table = table
        self._chosen_for: tuple[Moment, str | None] | None = None
        self._picked = {_GIVE: Counter[str](), _GET: Counter[str]()}
        self._robber_tile = ""  # clicked, and waiting for the choice of whom to rob
        self._question = make.html()
        self._main_row, self._card_row = ButtonRow(make), ButtonRow(make, "Development cards")
        self._pick_rows = {_GIVE: ButtonRow(make, "Give", "picks"), _GET: ButtonRow(make, "Get", "picks")}
        self._use_row = ButtonRow(make, "Then")
        rows = (self._main_row, *self._pick_rows.values(), self._use_row, self._card_row)
        self.widget = make.column(self._question, *(row.widget for row in rows), look="moves")

    def _is_start_drawn_here(self) -> bool:
        return self._table.now.table.deals_start and not self._table.now.real_dice

    def _dealt_starts(self) -> Sequence[str]:
        """Those that a real table may have dealt, if a start is dealt now."""
        table = self._table.now.table
        return table.starts() if table.deals_start and isinstance(table, RaceGame) else ()

    # Actions

    def _play(self, kind: str, **parts: object) -> str | None:
        return self._table.play(Move(self._table.mover(), kind, **parts))  # type: ignore[arg-type]

    def click(self, place: str) -> str | None:
        table = self._table
        name = table.mover()
        kinds, race = table.sight.kinds(name), table.now.race
        if place in SIDES:
            return self._play("road", place=place)
        if place in CORNERS:
            is_settled = place in table.now.table.named[name].settlements
            return self._play("city" if is_settled else "settle", place=place)
        if "robber" in kinds:
            return self._move_robber(name, place)
        if self._is_start_drawn_here():
            raise RuleError("the starts are dealt at random; press draw a start")
        if "start" in kinds:
            return self._play("start", place=place)
        if race is None or race.advance_kind not in kinds:
            raise RuleError(f"a click on a tile does nothing now. {self.prompt()}")
        return self._advance(race, name, place)

    def _advance(self, race: Race, name: str, tile: str) -> str | None:
        sight = self._table.sight
        move = race.move_for_click(sight.hopeful_table, sight.hopeful_table.named[name], tile)
        ways = sight.possible_moves(name, race.advance_kind)
        if move.place is None and len(ways) != 1:  # a toll
            raise RuleError("choose the resource to pay, with its button" if ways else f"{name} cannot pay this toll")
        return self._table.play(move)

    def _thefts_on(self, name: str, tile: str) -> list[Move]:
        return [move for move in self._table.sight.possible_moves(name, "robber") if move.place == tile]

    def _move_robber(self, name: str, tile: str) -> str | None:
        thefts = self._thefts_on(name, tile)
        if len(thefts) > 1:
            self._robber_tile = tile
            return f"Choose whom to rob on {tile}."
        return self._table.play(thefts[0] if thefts else Move(name, "robber", tile))  # the rules say why not

    def _pick(self, row: str, kind: str) -> None:
        self._picked[row][kind] += 1

    def _clear(self) -> None:
        for picked in self._picked.values():
            picked.clear()

    def _cards(self, row: str) -> Cards:
        return Cards.read("the cards", self._picked[row], may_be_unknown=True)

    def _give(self, kind: str) -> str | None:
        gives = self._cards(_GIVE)
        return self._play(kind, gives=gives, guessed=UNKNOWN in gives)

    def _trade(self, other: str | None) -> str | None:
        return self._play("offer" if other else "trade", gives=self._cards(_GIVE), gets=self._cards(_GET), other=other)

    def _finish_waiting(self, outcome: int | str) -> str | None:
        """Give the waiting move its roll, its card or its start from a real table."""
        if (move := self._table.now.waiting) is None:
            return None
        if isinstance(outcome, int):
            return self._table.play(move._replace(roll=outcome))
        if move.kind == "start":
            return self._table.play(move._replace(place=outcome))
        if outcome == UNKNOWN:
            return self._table.play(move._replace(guessed=True))
        return self._table.play(move._replace(card=outcome) if move.kind == "buy" else move._replace(resource=outcome))

    def _add_seen(self, counts: dict[str, int]) -> str | None:
        """Give the waiting move what the table saw."""
        move = self._table.now.waiting
        return move and self._table.play(move._replace(seen=(*move.seen, *counts.items())))

    # The screen

    def draw(self) -> None:
        table, now = self._table, self._table.now
        if self._chosen_for != (now, table.viewer):
            self._chosen_for, self._robber_tile = (now, table.viewer), ""
            self._clear()
        name = None if now.waiting else now.person
        kinds = table.sight.kinds(name) if name else ()
        if now.waiting and not now.bots_turn:
            question, presses = self._question_about(now.waiting)
            write(self._question, controls.answer(question))
        else:
            write(self._question)
            presses = self._main_presses(name, kinds) + self._other_movers(name) if name else []
        self._main_row.show(presses)
        plays = table.sight.possible_moves(name, "play") if name else ()
        self._draw_pickers(name, kinds, has_plenty=any(move.card == "plenty" for move in plays))
        self._card_row.show(self._card_presses(name) if name else [])

    def _question_about(self, move: Move) -> tuple[str, list[Press]]:
        """What a waiting move needs: an answer to an offer, or an outcome from a real table."""
        if move.kind == "offer":
            answers = [Press(word, partial(self._table.answer, word == "accept")) for word in ("accept", "decline")]
            offer = f"{move.player} offers {move.other} {move.gives} for {move.gets}."
            return f"{offer} What does {move.other} say?", answers
        if not self._table.now.table.awaits_chance(move):
            return self._question_about_cards(move)
        outcomes: list[int | str]
        if move.kind == "buy":
            question, outcomes = f"Which card did {move.player} draw?", [*DECK, UNKNOWN]
        elif move.kind == "robber":
            question, outcomes = f"Which card did {move.player} steal from {move.other}?", [*RESOURCES, UNKNOWN]
        elif move.kind == "start":
            question, outcomes = f"Which start was dealt to {move.player}?", list(self._dealt_starts())
        else:
            question, outcomes = f"What did {move.player}'s dice show?", list(WAYS)
        labels = {outcome: "not seen" if outcome == UNKNOWN else str(outcome) for outcome in outcomes}
        return question, [Press(label, partial(self._finish_waiting, outcome)) for outcome, label in labels.items()]

    def _question_about_cards(self, move: Move) -> tuple[str, list[Press]]:
        """What everyone at the table sees, and the game cannot know."""
        record = self._table.now.game.record
        sightings = record.open_sightings(move)
        counts = {sighting.key: list(record.outcomes(sighting)) for sighting in sightings}
        if move.kind == "roll":
            presses = [Press("in full", partial(self._add_seen, {kind: counts[kind][-1] for kind in counts}), "main")]
            for kind in counts:
                presses += [
                    Press(f"{paid} {kind}", partial(self._add_seen, {kind: paid})) for paid in counts[kind][:-1]
                ]
            due = in_words(f"{counts[kind][-1]} {kind}" for kind in counts)
            return f"The {move.roll} is worth {due}. Did the bank pay in full, or was it short and paid only …", presses
        key, resource = sightings[0].key, sightings[0].resource
        source = f"{key} hand over" if move.kind == "play" else f"{move.player}'s stash pay for {move.place}"
        presses = [Press(str(count), partial(self._add_seen, {key: count})) for count in counts[key]]
        return f"How much {resource} did {source}?", presses

    def _other_movers(self, name: str) -> list[Press]:
        """Where the hands' sizes are open, so is who discards after a 7."""
        now, sight = self._table.now, self._table.sight
        if not now.table.due or all(len(sight.discards(player)) == 1 for player in now.game.players):
            return []
        labels = {"discard": "{} discards", "robber": "nobody else discards"}
        return [
            Press(labels[kind].format(other), partial(self._table.let_move, other))
            for other in now.game.players
            for kind in sight.kinds(other)
            if kind in labels and other != name and now.played_by(other) in PEOPLE
        ]

    def _main_presses(self, name: str, kinds: tuple[str, ...]) -> list[Press]:
        sight, race = self._table.sight, self._table.now.race
        if self._is_start_drawn_here():
            return [Press("draw a start", partial(self._play, "start"), "main")]
        if "roll" in kinds and self._table.now.real_dice:
            return [Press(str(total), partial(self._play, "roll", roll=total)) for total in WAYS]
        if "roll" in kinds:
            return [Press("roll", partial(self._play, "roll"), "main")]
        if "robber" in kinds:
            thefts = self._thefts_on(name, self._robber_tile)
            return [Press(_theft_label(move), partial(self._table.choose, move)) for move in thefts]
        presses = [Press("end turn", partial(self._play, "end"), "main")] if "end" in kinds else []
        tolls = [move for move in sight.possible_moves(name, race.advance_kind) if move.place is None] if race else []
        return presses + [Press(without_player(move), partial(self._table.choose, move)) for move in tolls]

    def _card_presses(self, name: str) -> list[Press]:
        now, sight = self._table.now, self._table.sight
        presses = [Press("buy one", partial(self._table.choose, move)) for move in sight.possible_moves(name, "buy")]
        for move in sight.possible_moves(name, "play"):
            if move.card and move.card != "plenty":
                label = f"play {CARD_NAMES[move.card]}" + (f" on {move.resource}" if move.resource else "")
                presses.append(Press(label, partial(self._table.choose, move)))
        goal, points = now.table.goal, sight.players[now.game.players.index(name)].points
        if goal and now.game.record.unknown and points < goal <= points + sight.card_counts[name]:
            presses.append(Press("show the points that win", partial(self._play, "win")))
        return presses

    def _draw_pickers(self, name: str | None, kinds: tuple[str, ...], has_plenty: bool) -> None:
        now = self._table.now
        may_stash = "stash" in kinds and now.game.rules.stash
        giving: tuple[str, ...] = RESOURCES if "trade" in kinds or "discard" in kinds else ()
        if now.real_dice and (may_stash or "discard" in kinds):
            giving += (UNKNOWN,)
        for row, offered in ((_GIVE, giving), (_GET, RESOURCES if "trade" in kinds or has_plenty else ())):
            self._pick_rows[row].show([self._pick_press(row, kind) for kind in offered])
        gives, gets = self._picked[_GIVE], self._picked[_GET]
        presses = []
        if gives and "discard" in kinds:
            presses.append(Press("discard", partial(self._give, "discard"), "main"))
        if gives and not gets and may_stash:
            presses.append(Press("stash", partial(self._give, "stash")))
        if gives and gets and UNKNOWN not in gives:
            presses.append(Press("trade with the bank", partial(self._trade, None)))
            others = [other for other in now.game.players if other != name and "offer" in kinds]
            presses += [Press(f"offer to {other}", partial(self._trade, other)) for other in others]
        if gets and not gives and has_plenty:
            plenty = partial(self._play, "play", gets=self._cards(_GET), card="plenty")
            presses.append(Press(f"play {CARD_NAMES['plenty']}", plenty))
        self._use_row.show([*presses, Press("clear", self._clear)] if gives or gets else [])

    def _pick_press(self, row: str, kind: str) -> Press:
        count, word = self._picked[row][kind], "unseen" if kind == UNKNOWN else kind
        look = "repeats pressed" if count else "repeats"
        return Press(f"{count} {word}" if count else word, partial(self._pick, row, kind), look)

    def targets(self) -> Targets:
        now = self._table.now
        name = None if now.waiting else now.person
        if name is None:
            return dict.fromkeys(TILES)
        sight, race = self._table.sight, now.race
        kinds = sight.kinds(name)
        takes_only_tiles = "robber" in kinds or "start" in kinds
        targets: dict[str, Target | None] = dict.fromkeys(TILES if takes_only_tiles else (*TILES, *SIDES, *CORNERS))
        if now.table.deals_start:
            return targets | {tile: Target(f"start on {tile}") for tile in self._dealt_starts() if now.real_dice}
        for kind in (*_TASKS, "city"):
            for move in sight.possible_moves(name, kind):
                fill = UNLIT if kind == "city" else ""
                targets[not_none(move.place)] = Target(f"{NOUN.get(kind, kind)} on {move.place}", fill)
        if race:
            for move in sight.possible_moves(name, race.advance_kind):
                tile = race.click_target(sight.hopeful_table, sight.hopeful_table.named[name], move)
                targets[tile] = Target(f"{move.kind} {tile}")
        return targets

    def prompt(self) -> str:
        """The line under the map, which says what to do next."""
        now = self._table.now
        if now.stopped:
            return f"{headline(now.game)}."
        if now.bots_turn:
            return f"{now.game.to_move} is thinking."
        if now.waiting or not now.person:
            return "Answer the question beside the map."
        waiting = f" Then {counted(len(now.postponed), 'later move')} will follow." if now.postponed else ""
        return f"{now.person}: {self._task_of(now.person)}.{waiting}"

    def _task_of(self, name: str) -> str:
        now, kinds = self._table.now, self._table.sight.kinds(name)
        if "discard" in kinds:
            owed = in_words(filter(None, self._table.sight.discards(name)), "or")
            otherwise = f", or else {_TASKS['robber']}" if "robber" in kinds else ""
            return f"pick {owed} cards to give, and then press discard{otherwise}"
        if self._is_start_drawn_here():
            return "press draw a start"
        if "roll" in kinds:
            return "click the total that the dice show" if now.real_dice else "roll the dice"
        if "end" not in kinds:
            return _TASKS[kinds[0]]
        if any(self.targets().values()):
            return "click a lit place, pick cards to give and get, or end the turn"
        return "pick cards to give and get, or end the turn"


def _theft_label(move: Move) -> str:
    return f"rob {move.other}'s {'stash' if move.from_stash else 'hand'}" if move.other else "take nothing"


def player_label(players: tuple[str, ...], name: str, is_bold: bool = False) -> Markup:
    fill = colours_of(players)[players.index(name)].fill
    return controls.join([controls.swatch(fill), controls.tag("b" if is_bold else "span", name, class_="name")])


def _hints(now: Moment, viewer: str) -> Hints:
    return hints(now.game, viewer)


def _chances(now: Moment, viewer: str) -> WinChances:
    return win_chances(now.game, viewer, seed=_SEED)


def _counts(now: Moment, viewer: str) -> pd.DataFrame:
    return now.game.count_cards(viewer)


def _mean_count(mean: float) -> str:
    return str(round(mean)) if mean.is_integer() else f"{mean:.1f}"


def _weighing(now: Moment, viewer: str) -> Weighing:
    return weigh(now.game, [now.waiting] if now.waiting else None, viewer, seed=_SEED)


def _review(now: Moment) -> Review:
    return review(now.game)


class AdvicePanel:
    """All of it is from what the viewer can know, except the review, which comes only at the end and on request."""

    def __init__(self, state: LabState, table: TableState, make: Controls) -> None:
        self._answers, self._table = state.answers, table
        self._is_hinting = self._is_counting = False
        self._studied: Moment | None = None  # for which a weighing was asked, or once the game has stopped, a review
        self._switches, self._hint_row = ButtonRow(make), ButtonRow(make, "Follow a hint")
        self._text = make.html(look="advice")
        self.widget = make.column(self._switches.widget, self._hint_row.widget, self._text)
        self.chart: Spec | None = None

    def _answer(self, waiting: str, work: Callable[..., T], *arguments: Hashable) -> T | Markup:
        """A slow answer, or the line in its place: that it is coming, or why it is not."""
        if error := self._answers.error_of(work, *arguments):
            return controls.answer(f"There is no answer: {error_message(error)}.")
        found = self._answers.ask(work, *arguments)
        return controls.note(waiting) if found is None else found

    def _toggle_hints(self) -> None:
        self._is_hinting = not self._is_hinting

    def _toggle_counting(self) -> None:
        self._is_counting = not self._is_counting

    def _toggle_study(self) -> None:
        self._studied = None if self._studied == self._table.now else self._table.now

    @property
    def _adviser(self) -> str | None:
        """The viewer, while there is a race to give advice on."""
        now = self._table.now
        return self._table.viewer if now.race and not now.stopped else None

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
        is_time = now.game.turn > 0 and not now.bots_turn and self._studied != now
        return self._is_hinting and self._adviser is not None and is_time

    def chances(self) -> dict[str, str]:
        """For the standings, by player. It is empty while hints are off."""
        now, viewer = self._table.now, self._adviser
        if viewer is None or not self._wants_chances():
            return {}
        found = self._answers.ask(_chances, now._replace(waiting=None), viewer)
        if self._answers.error_of(_chances, now._replace(waiting=None), viewer):
            return {}  # the notice says why
        return {name: f"{found.table['mean'][name]:.0%}" if found else "…" for name in now.game.players}

    def draw(self) -> None:
        now = self._table.now
        self.chart = None
        parts: list[Markup] = []
        presses, hint_presses = [], []
        can_count = self._table.viewer is not None and not now.stopped
        counts = self._count_parts(now) if can_count and self._is_counting else []  # asked first, as it is quick
        if now.race and now.stopped:
            presses = [switch("review the game, with everyone's cards", self._studied == now, self._toggle_study)]
            parts = self._review_parts(now) if self._studied == now else []
        elif now.race:
            is_weighing = self._can_weigh() and self._studied == now
            label = "weigh this offer" if now.offer else "weigh my choices"
            presses = [switch("hints and chances", self._is_hinting, self._toggle_hints)]
            presses.append(switch(label, is_weighing, self._toggle_study if self._can_weigh() else None))
            parts = self._weighing_parts(now) if is_weighing else []
            hint_presses = self._add_hints(now, parts)
        if can_count:
            presses.append(switch("count cards", self._is_counting, self._toggle_counting))
        self._switches.show(presses)
        self._hint_row.show(hint_presses)
        write(self._text, *counts, *parts)

    def _count_parts(self, now: Moment) -> list[Markup]:
        viewer = self._table.viewer
        counts = self._answer("Counting the cards …", _counts, now._replace(waiting=None), viewer)
        if isinstance(counts, Markup):
            return [counts]
        rows = [
            (player_label(now.game.players, name), *map(_mean_count, means)) for name, *means in counts.itertuples()
        ]
        caption = f"The hands, from what {viewer} can know. A decimal is a mean over the possible deals."
        return [controls.table(["in hand", *RESOURCES], rows), controls.note(caption)]

    def _add_hints(self, now: Moment, parts: list[Markup]) -> list[Press]:
        viewer = self._adviser
        if viewer is None and self._table.has_several_viewers:
            parts.append(controls.note("Advice gives cards away, so it comes only while a player's cards are shown."))
        if viewer is None or not self._wants_hints():
            return []
        if isinstance(found := self._answer("Working out the hints …", _hints, now, viewer), Markup):
            parts.append(found)
            return []
        chances = self._answers.ask(_chances, now, viewer) if self._wants_chances() else None
        parts.append(controls.tag("p", describe_turn(found.turn, describe_lead(chances.table) if chances else "")))
        for move, turns, reason in zip(found.moves, found.table["turns"], found.table["reason"], strict=True):
            lead = controls.tag("b", f"{without_player(move)}: {turns:.2f} turns to go. ")
            parts.append(controls.tag("p", lead, reason))
        if not found.moves:
            parts.append(controls.note(found.cause))
        return [Press(without_player(move), partial(self._table.choose, move)) for move in found.moves]

    def _weighing_parts(self, now: Moment) -> list[Markup]:
        found = self._answer("Playing each choice out, many times over …", _weighing, now, self._adviser)
        if isinstance(found, Markup):
            return [found]
        rows = []
        for label, mean, low, high in found.table[["mean", "low", "high"]].itertuples():
            choice = "this trade" if now.waiting and label != label_of(()) else label
            rows.append((choice, f"{mean:.0%}", f"{low:.0%} to {high:.0%}"))
        verdict = "The best ones are too close to call." if found.too_close else "The first is the best."
        caption = controls.note(f"{verdict} These are chances among bots; people may play otherwise.")
        return [controls.table(["choice", "you win", "likely range"], rows), caption]

    def _review_parts(self, now: Moment) -> list[Markup]:
        if isinstance(found := self._answer("Reviewing the game …", _review, now), Markup):
            return [found]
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
        verdicts = mistakes or [controls.note("No choice cost a tenth of a turn.")]
        return [controls.table(heads, rows), controls.note(_REVIEW_KEY), *verdicts]

    def code(self) -> list[str]:
        now, viewer = self._table.now, self._adviser
        lines = []
        if self._wants_hints():
            lines.append(f"print(cl.hints(game, {viewer!r}))")
        if self._is_counting and self._table.viewer and not now.stopped:
            lines.append(f"print(game.count_cards({self._table.viewer!r}))")
        if self._wants_chances():
            lines.append(f"print(cl.win_chances(game, {viewer!r}, seed={_SEED}))")
        if self._can_weigh() and self._studied == now:
            moves = [str(now.waiting)] if now.waiting else None
            lines.append(f"print(cl.weigh(game, {moves!r}, {viewer!r}, seed={_SEED}))")
        if now.stopped and self._studied == now:
            lines += ["review = cl.review(game)", "print(review.summary.to_string(), review.mistakes.to_string())"]
        return lines
