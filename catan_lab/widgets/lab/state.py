"""What the lab's views share: one position with its history, slow answers, and the shape of a view."""

from __future__ import annotations

import math
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from catan_lab._checks import not_none
from catan_lab._progress import UnwantedError, in_background
from catan_lab.board.board import Board, is_custom
from catan_lab.board.race_graphs import as_python
from catan_lab.board.racer import Racer
from catan_lab.board.rules import GRAPH_KINDS, Rules
from catan_lab.plotting import results
from catan_lab.plotting.island import Map
from catan_lab.plotting.style import Spec
from catan_lab.races import Race, RacePosition
from catan_lab.strategy.candidates import ranked_candidates
from catan_lab.strategy.plans import best_plan, summary_of
from catan_lab.widgets.controls import Action, Controls, Press, one_pressed
from catan_lab.widgets.lab.position import Position
from catan_lab.widgets.maps import SCALE, Targets

if TYPE_CHECKING:
    from catan_lab.widgets.lab.match import Moment

# ----------------------------------------------------------------------------
# Slow answers, worked out on a thread of their own.
#
# A screen asks for what it shows, the most urgent first, and gets None for what is not known yet. The thread touches no
# widget: the page asks for news, and the screen is then drawn from the state as it is. So a late answer cannot
# overwrite a newer one.

T = TypeVar("T")

KEPT = 200  # answers, of which the longest unused goes first; more than any one screen asks for


class Answers:
    """Drawing a screen calls `begin`, then `ask` for each slow answer, then `end`."""

    def __init__(self, lock: threading.RLock) -> None:
        self._lock = lock
        self._known: OrderedDict[Hashable, Any] = OrderedDict()
        self._asked: dict[Hashable, Callable[[], Any]] = {}  # by the screen being drawn
        self._wanted = self._asked  # by the last finished screen
        self._urgent: Hashable = None  # the first of those
        self.faults: list[Exception] = []
        self.news = threading.Event()  # set when an answer has come since the last screen
        self.thread: threading.Thread | None = None

    def begin(self) -> None:
        self._asked = {}
        self.faults = []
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

    def ask(self, work: Callable[..., T], *arguments: Hashable) -> T | None:
        """`work(*arguments)` if it is known, and else None. If it failed, its error joins `faults`."""
        key = (work, *arguments)
        if key not in self._known:
            self._asked[key] = partial(work, *arguments)
            return None
        self._known.move_to_end(key)
        if isinstance(answer := self._known[key], Exception):
            self.faults.append(answer)
            return None
        return answer  # type: ignore[no-any-return]

    def end(self) -> bool:
        """Start on what the screen asked for, and tell whether anything is still to come."""
        self._wanted = self._asked
        self._urgent = next(iter(self._wanted), None)
        if self._wanted and self.thread is None:
            self.thread = threading.Thread(target=self._work_through_wanted, daemon=True)
            self.thread.start()
        return bool(self._wanted)

    def _work_through_wanted(self) -> None:
        while True:
            with self._lock:
                if not self._wanted:
                    self.thread = None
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


# ----------------------------------------------------------------------------
# What the views share: one position with its history, and the shape of a view.

CHART_SIZE = (330, 130)  # pixels of the plot itself; its width then follows the panel's
NO_PIECES = "You have no settlement yet, so no cards come in. Place one under Board and pieces."
_MOST_UNDOS = 200  # set by trial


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


class LabState:
    """The position that all views show, and what a view may ask of the lab."""

    def __init__(
        self,
        position: Position,
        answers: Answers,
        download: Callable[[str, str], None],
        open_table: Callable[[Moment], None] | None,
    ) -> None:
        self.positions = History(position)
        self.safe_position = self.position  # as it was last given, downloaded or uploaded
        self.from_table: Position | None = None  # as it was last taken from the game at the table
        self.ask = answers.ask
        self.download = download  # takes a file's name and text
        self.open_table = open_table  # None if the lab has no table

    @property
    def position(self) -> Position:
        return self.positions.now

    def change_racer(self, **changes: Any) -> None:
        self.positions.change(self.position.with_racer(**changes))


class Screen(NamedTuple):
    """What a view wants shown, besides its own panel."""

    island: Map
    targets: Targets
    prompt: str
    chart: Spec | None = None
    on_chart_click: Action | None = None  # gets the number of the dot


class LabView:
    """One of the lab's tabs. Its widgets are built only when it is first opened."""

    title = ""

    def __init__(self, state: LabState) -> None:
        self.state = state

    @property
    def racer(self) -> Racer:
        return self.state.position.racer

    def build(self, make: Controls) -> Any:
        """The panel beside the map."""
        raise NotImplementedError

    def build_under_map(self, make: Controls) -> Any:
        """A widget for under the map, or None."""
        return None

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


def has_no_income(racer: Racer) -> bool:
    return not racer.settlements and not racer.cities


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


# ----------------------------------------------------------------------------
# What the views of both races share: the ranking of starts, and the best plan.


class Planned(NamedTuple):
    """What the screen shows of a plan."""

    summary: str
    island: Map


def planned(racer: Racer, variant: str, start: str, tolls: int) -> Planned:
    plan = best_plan(racer, variant, start, tolls_paid=tolls)
    return Planned(summary_of(plan), results.plan_island(plan, SCALE))


@lru_cache(maxsize=8)
def starts_by_estimate(racer: Racer, race: Race) -> list[str]:
    """The starts in the order of the quick estimate, which stands in until their exact means are known."""

    def estimate(start: str) -> float:
        candidates = ranked_candidates(RacePosition(racer, race, start), 1, building=False)
        return min((turns for turns, _ in candidates), default=float("inf"))

    return sorted(race.starts(racer.board, racer.rules), key=estimate)


def ranked_starts(means: Mapping[str, float | None]) -> list[str]:
    """The quickest first once all means are known, and until then in the order given."""
    return list(means) if None in means.values() else sorted(means, key=lambda start: not_none(means[start]))


def start_buttons(means: Mapping[str, float | None], shown: str, placed: str, place: Action) -> list[Press]:
    """`placed` is the tile of the user's piece, if any. `place` moves the piece, or for "" takes it off the map."""
    labelled = {f"{start}: {format_turns(means[start])}": start for start in ranked_starts(means)}
    return [*one_pressed(labelled, shown, place), Press("whichever is best", partial(place, "") if placed else None)]


def start_note(piece: str, shown: str, placed: str) -> str:
    """Says why the view is at this start."""
    if shown == placed:
        return f"Your {piece} starts from {shown}."
    return f"Your {piece} cannot race from {placed}, so this is the best start." if placed else ""
