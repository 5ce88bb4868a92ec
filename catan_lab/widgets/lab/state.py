"""What the lab's views share: one position with its history, slow answers, and the bases of the views."""

from __future__ import annotations

import math
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from markupsafe import Markup

from catan_lab._checks import not_none
from catan_lab._progress import UnwantedError, in_background
from catan_lab.board.board import Board, is_custom
from catan_lab.board.places import Tiles
from catan_lab.board.race_graphs import as_python
from catan_lab.board.racer import Racer
from catan_lab.board.rules import GRAPH_KINDS, Rules
from catan_lab.forecast.distribution import Distribution
from catan_lab.plotting import charts, results
from catan_lab.plotting.island import Map
from catan_lab.plotting.style import Spec
from catan_lab.races import Race, RacePosition, race_named
from catan_lab.strategy.plans import best_plan, summary_of
from catan_lab.widgets import controls
from catan_lab.widgets.controls import Action, ButtonRow, Controls, Press, write
from catan_lab.widgets.lab.position import Position
from catan_lab.widgets.lab.rough import rough_turns
from catan_lab.widgets.maps import SCALE, Targets

if TYPE_CHECKING:
    from catan_lab.widgets.lab.match import Moment

T = TypeVar("T")

KEPT = 200  # answers, of which the longest unused goes first; more than any one screen asks for
CHART_SIZE = (330, 130)  # pixels of the plot itself; its width then follows the panel's
_NO_PIECES = "You have no settlement yet, so no cards come in. Place one under Board and pieces."
_MOST_UNDOS = 200  # more would reach further back, but at the table each holds a whole game in memory


class Answers:
    """Slow answers, worked out on a thread of their own.

    Drawing a screen calls `begin`, then `ask` for each answer, the most urgent first, then `end`. The thread touches no
    widget: the page asks for news, and the screen is then drawn from the state as it is. So a late answer cannot
    overwrite a newer one.
    """

    def __init__(self, lock: threading.RLock) -> None:
        self._lock = lock
        self._known: OrderedDict[Hashable, Any] = OrderedDict()
        self._asked: dict[Hashable, Callable[[], Any]] = {}  # by the screen being drawn
        self._ranks: dict[Hashable, int] = {}  # of those
        self._wanted = self._asked  # by the last finished screen
        self._urgent: Hashable = None  # the first of those
        self.faults: list[Exception] = []
        self.news = threading.Event()  # set when an answer has come since the last screen
        self._is_working = False

    def begin(self) -> None:
        self._asked, self._ranks, self.faults = {}, {}, []
        self.news.clear()

    @contextmanager
    def only_known(self) -> Iterator[None]:
        """Within this, `ask` sets no work going."""
        asked, faults = self._asked, self.faults
        self._asked, self.faults = {}, []
        try:
            yield
        finally:
            self._asked, self.faults = asked, faults

    def ask(self, work: Callable[..., T], *arguments: Hashable, rank: int = 0) -> T | None:
        """`work(*arguments)` if it is known, and else None. If it failed, its error joins `faults`.

        Work waits for all of a lower `rank`, even if the screen asks for that later.
        """
        key = (work, *arguments)
        if key not in self._known:
            self._asked[key] = partial(work, *arguments)
            self._ranks.setdefault(key, rank)
            return None
        self._known.move_to_end(key)
        if isinstance(answer := self._known[key], Exception):
            self.faults.append(answer)
            return None
        return answer  # type: ignore[no-any-return]

    def error_of(self, work: Callable[..., object], *arguments: Hashable) -> Exception | None:
        """Why `work(*arguments)` failed, if it did. It is for a screen that tells so in the answer's own place."""
        answer = self._known.get((work, *arguments))
        return answer if isinstance(answer, Exception) else None

    def end(self) -> bool:
        """Start on what the screen asked for, and tell whether anything is still to come."""
        self._wanted = {key: self._asked[key] for key in sorted(self._asked, key=self._ranks.__getitem__)}
        self._urgent = next(iter(self._wanted), None)
        if self._wanted and not self._is_working:
            self._is_working = True
            threading.Thread(target=self._work_through_wanted, daemon=True).start()
        return bool(self._wanted)

    def _work_through_wanted(self) -> None:
        while True:
            with self._lock:
                if not self._wanted:
                    self._is_working = False
                    return
                key, work = next(iter(self._wanted.items()))
                self._urgent = key
            try:
                with in_background(partial(self._is_urgent, key)):
                    answer = work()
            except UnwantedError:
                continue
            except Exception as error:
                answer = error.with_traceback(None)  # its frames hold the solver's arrays
            with self._lock:
                self._known[key] = answer
                if len(self._known) > KEPT:
                    self._known.popitem(last=False)
                if self._wanted.pop(key, None):
                    self.news.set()

    def _is_urgent(self, key: Hashable) -> bool:
        """Long work gives way to what a later click has asked for."""
        return key == self._urgent


class History(Generic[T]):
    """A value, and those to undo and redo to."""

    def __init__(self, now: T) -> None:
        self.now = now
        self.past = deque[T](maxlen=_MOST_UNDOS)
        self.future: list[T] = []

    def change(self, value: T) -> None:
        if value != self.now:
            self.past.append(self.now)
            self.now = value
            self.future = []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now = self.future.pop()


@dataclass
class LabState:
    """The position that all views show, and what a view may ask of the lab."""

    positions: History[Position]
    answers: Answers
    download: Callable[[str, str], None]  # takes a file's name and text
    open_table: Callable[[Moment], None] | None  # None if the lab has no table
    take_from_table: Callable[[], str]  # makes the position that of the table's game, and gives the notice
    safe_position: Position | None = None  # as it was last given, downloaded or uploaded
    from_table: Position | None = None  # as it was last taken from the game at the table


class LabPart:
    """A view, a page or a panel. It shows the shared position, may `change` it, and may `ask` for slow answers."""

    def __init__(self, state: LabState) -> None:
        self.state = state
        self.ask, self.change = state.answers.ask, state.positions.change

    @property
    def position(self) -> Position:
        return self.state.positions.now

    @property
    def racer(self) -> Racer:
        return self.position.racer


class ViewChart(NamedTuple):
    """The chart under a view's panel, and the line over it. Either may be missing."""

    spec: Spec | None = None
    caption: str = ""
    on_click: Action | None = None  # gets the number of the dot


class Screen(NamedTuple):
    """What a view wants shown, besides its own panel."""

    island: Map
    targets: Targets
    prompt: str
    chart: ViewChart = ViewChart()


class LabView(LabPart):
    """One of the lab's tabs. Its widgets are built only when it is first opened."""

    title = ""
    under_map: Any = None  # a widget, if `build` makes one for there

    def build(self, make: Controls) -> Any:
        """The panel beside the map."""
        raise NotImplementedError

    def draw(self) -> Screen:
        """Set the panel's widgets from the state."""
        raise NotImplementedError

    def click(self, place: str) -> str | None:
        """Answer a click on the map."""
        raise NotImplementedError

    def code(self) -> list[str]:
        """The lines that print every number on screen."""
        board = self.racer.board
        if board == Board.beginners():
            made = "cl.Board.beginners()"
        else:
            custom = ", custom=True" if is_custom(board) else ""
            made = f'cl.Board.parse("""\n{board}"""{custom})'
        racer = repr(self.racer).replace("rules=Rules(", "rules=cl.Rules(")
        lines, rules = ["import catan_lab as cl", f"board = {made}"], self.racer.rules
        for kind in GRAPH_KINDS:
            if (given := getattr(rules, kind.option)) is not None:
                lines += as_python(kind, kind.edges_on(board, rules), kind.usual_edges(board, Rules()))
                racer = racer.replace(f"{kind.option}={given!r}", f"{kind.option}={kind.option}")
        return [*lines, f"me = cl.{racer}"]


def format_turns(mean: float | None) -> str:
    """A mean for the screen. None is one that is still being worked out."""
    if mean is None:
        return "…"
    return "never" if mean == math.inf else f"{mean:.2f}"


def turns_saved(without: float | None, with_it: float | None) -> float | None:
    """None until both means are known."""
    if without is None or with_it is None:
        return None
    return 0.0 if with_it >= without else without - with_it


class _Planned(NamedTuple):
    """What the screen shows of a plan."""

    summary: str
    island: Map


def _planned(racer: Racer, variant: str, start: str, tolls: int) -> _Planned:
    plan = best_plan(racer, variant, start, tolls_paid=tolls)
    position = race_named(variant).read_position(racer, start, tolls)
    return _Planned(summary_of(plan), results.plan_island(plan, position, SCALE))


def ranked_starts(means: Mapping[str, float | None]) -> list[str]:
    """The quickest first once all means are known, and until then in the order given."""
    return list(means) if None in means.values() else sorted(means, key=lambda start: not_none(means[start]))


class RaceView(LabView):
    """What the views of both races share: the ranking of starts, the best plan, and a sentence on a trial build."""

    race: Race
    _searching: str  # stands in for the plan until that is found
    _is_planning = False

    def _start_means(self) -> dict[str, float | None]:
        """The mean turns from each start, as far as they are known."""
        raise NotImplementedError

    def _choose_start(self, tile: str) -> None:
        """Put the user's piece there, or for "" take it off the map."""
        raise NotImplementedError

    def _trial_sentence(self) -> Markup | None:
        """What the road or the building that is being tried would save."""
        raise NotImplementedError

    @property
    def _has_income(self) -> bool:
        return bool(self.racer.settlements or self.racer.cities)

    def _turns(self, mean: float | None, start: str, tolls: int = 0, route: Tiles = ()) -> str:
        """The mean for the screen, or a rough time until it is known."""
        if mean is None:
            return rough_turns(RacePosition(self.racer, self.race, start, tolls), route)
        return format_turns(mean)

    def _move_on(self, position: Position) -> None:
        """A plan is slow to find, so the new position gets one only on request."""
        self.change(position)
        self._is_planning = False

    def _toggle_plan(self) -> None:
        self._is_planning = not self._is_planning

    def _build_shared(self, make: Controls) -> None:
        self._start_row = ButtonRow(make, "Turns from", look="starts")
        self._plan_row, self._sentence = ButtonRow(make), make.html()

    def _draw_shared(self, start: str, tolls: int = 0) -> Map | None:
        """Set the shared widgets. Give the plan's map, if a plan is wanted and known."""
        question = (_planned, self.racer, self.race.name, start, tolls)
        plan = self.ask(*question) if self._is_planning else None
        if not self._has_income:
            write(self._sentence, controls.answer(_NO_PIECES))
        elif self._is_planning and not self.state.answers.error_of(*question):
            write(self._sentence, controls.answer(plan.summary if plan else self._searching))
        else:
            write(self._sentence, self._trial_sentence())
        means = self._start_means()
        starts = {f"{tile}: {self._turns(means[tile], tile)}": tile for tile in ranked_starts(means)}
        lift = partial(self._choose_start, "") if self.position.my_tile(self.race) else None
        self._start_row.show(
            [*controls.one_pressed(starts, start, self._choose_start), Press("whichever is best", lift)]
        )
        self._plan_row.show(self._switches())
        return plan.island if plan else None

    def _switches(self) -> list[Press]:
        return [controls.switch("best plan", self._is_planning, self._toggle_plan)]

    def _start_note(self, start: str) -> str:
        """Says why the view is at this start."""
        piece, placed = self.race.piece, self.position.my_tile(self.race)
        if start == placed:
            return f"Your {piece} starts from {start}."
        return f"Your {piece} cannot race from {placed}, so this is the best start." if placed else ""


def times_chart(times: Mapping[str, Distribution], **options: Any) -> Spec:
    """The chance of each number of turns. The options are those of `distribution_panels`."""
    panel = results.distribution_panels(times, **options)[0]
    panel.y_title = "chance"
    return charts.chart("", [panel], CHART_SIZE, legend=False)
