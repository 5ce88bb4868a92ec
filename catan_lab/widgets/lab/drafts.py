"""Copies of unsaved work, which outlive the kernel, and the offer to bring them back.

They lie in the user's own Jupyter folder.
"""

import hashlib
import uuid
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import filelock
from IPython.core.getipython import get_ipython
from jupyter_core.paths import jupyter_data_dir

from catan_lab import _files
from catan_lab._display import counted, in_words
from catan_lab.errors import CatanError
from catan_lab.game import history, loading
from catan_lab.game.game import MAX_CHARACTERS
from catan_lab.widgets.controls import Action, ButtonRow, Controls, Press, show, write
from catan_lab.widgets.lab.match import TableState
from catan_lab.widgets.lab.position import read_position, write_position
from catan_lab.widgets.lab.state import LabState

MOST_DRAFTS = 20  # of each kind, for one working folder; the oldest goes first
_FORGOTTEN = "forgotten"
_VIEWS_OF_KIND = {"game": ("table",), "position": ("board", "routes", "regatta")}  # those that show it
_MADE_BY: "WeakKeyDictionary[Drafts, tuple[str, str]]" = WeakKeyDictionary()  # each one's cell, and that cell's run


class Draft(NamedTuple):
    kind: str  # "game", "position" or "forgotten"
    path: Path
    written: datetime

    @property
    def forgotten_path(self) -> Path:
        return self.path.with_name(f"{_FORGOTTEN}-{self.path.name}")


class Drafts:
    """One lab's own drafts, and those that ended labs left in the same working folder.

    A lab that has written a draft holds a lock while it runs. The system lets go of it however the kernel ends.
    """

    def __init__(self) -> None:
        working_folder = hashlib.sha256(bytes(Path.cwd())).hexdigest()[:16]
        self._folder = Path(jupyter_data_dir()) / "catan_lab" / "drafts" / working_folder
        self._take_new_name()
        self.is_failing = False
        # Running a cell again takes its lab off the page, so the new lab must offer that one's work.
        request = getattr(get_ipython(), "parent_header", {})
        cell, run = _MADE_BY[self] = request.get("metadata", {}).get("cellId"), request.get("msg_id", "")
        for other, (other_cell, other_run) in _MADE_BY.items():
            if cell and other_cell == cell and other_run != run:
                other.leave()

    def _take_new_name(self) -> None:
        self._name = uuid.uuid4().hex
        self._lock = filelock.FileLock(self._folder / f"{self._name}.lock", timeout=1, thread_local=False)

    def leave(self) -> None:
        """Let other labs offer these drafts. Should this lab be used again, it writes new ones."""
        self._lock.release()
        self._take_new_name()

    def left(self, kind: str) -> list[Draft]:
        """Those of labs that have ended, the newest first."""
        found = []
        with suppress(OSError):  # the folder may be locked, or another lab may be clearing it
            paths = list(self._folder.glob(f"{kind}-*.toml"))
            running = tuple(lock.stem for lock in self._folder.glob("*.lock") if _is_held(lock))
            for path in paths:
                if not path.stem.endswith(running):
                    found.append(Draft(kind, path, datetime.fromtimestamp(path.stat().st_mtime)))
        return sorted(found, key=lambda draft: draft.written, reverse=True)

    def set_aside(self, kind: str) -> Draft:
        """Make this lab's draft one that is left, so that the lab's next draft does not replace it."""
        draft = Draft(kind, self._folder / f"{kind}-{uuid.uuid4().hex}.toml", datetime.now())
        _move(self._folder / f"{kind}-{self._name}.toml", draft.path)
        return draft

    def keep(self, kind: str, text: str | None) -> None:
        """None drops this lab's draft, once the work is safe elsewhere."""
        path = self._folder / f"{kind}-{self._name}.toml"
        if text is None:
            _delete(path)
            return
        try:
            is_new = not path.exists()
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._lock.is_locked:
                self._lock.acquire()
            _files.write_whole(path, text)
        except (OSError, CatanError):
            self.is_failing = True
            return
        self.is_failing = False
        if is_new:
            self._delete_oldest(kind)

    def forget(self, draft: Draft) -> None:
        """It is offered no more, but its file stays."""
        _move(draft.path, draft.forgotten_path)
        self._delete_oldest(_FORGOTTEN)

    def _delete_oldest(self, kind: str) -> None:
        for old in self.left(kind)[MOST_DRAFTS:]:
            _delete(old.path)


@lru_cache(maxsize=1)  # the offer is drawn again at every click
def _summary(draft: Draft) -> str:
    """A few words on what a draft holds."""
    try:
        text = _files.read_text(draft.path, MAX_CHARACTERS)
        if draft.kind == "game":
            return history.headline(loading.read(text))
        position = read_position(text)
    except CatanError:
        return "It cannot be read whole"
    racer = position.racer
    parts = [
        *racer.settlements,
        *racer.cities,
        counted(len(racer.roads), "road"),
        counted(sum(racer.hand.values()), "card"),
    ]
    return f"In it, {position.me} has {in_words([*parts, counted(len(position.pins), 'pin')])}"


def _is_held(lock_file: Path) -> bool:
    """Whether its lab still runs. If not, the file is cleared away."""
    try:
        with filelock.FileLock(lock_file, timeout=0):
            pass
    except OSError:  # which includes filelock's Timeout
        return True
    _delete(lock_file)
    return False


def _move(source: Path, target: Path) -> None:
    """The draft then counts as the newest."""
    try:
        source.replace(target).touch()
    except OSError as error:
        raise CatanError(f"cannot move {source}: {error.strerror}; another lab may have taken it") from None


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


class Recovery:
    """Keeps drafts of unsaved work, and offers those that an earlier lab has left.

    `views` are the names of those that the lab has, and `open_view` opens one.
    """

    def __init__(
        self, drafts: Drafts, state: LabState, table: TableState, make: Controls, views: list[str], open_view: Action
    ) -> None:
        self._drafts, self._state, self._table, self._open_view = drafts, state, table, open_view
        self._kept: dict[str, object] = dict.fromkeys(_VIEWS_OF_KIND)  # what this lab's draft of each kind holds
        self._views = views
        kinds = [kind for kind, showing in _VIEWS_OF_KIND.items() if set(showing) & set(views)]
        self._offered = [draft for kind in kinds for draft in drafts.left(kind)]
        self._forgotten: list[Draft] = []  # those that can still be offered again
        self._text, self._buttons = make.html(), ButtonRow(make)
        self.widget = make.row(self._text, self._buttons.widget, look="question")

    def _bring_back(self, draft: Draft) -> str:
        self._offered.remove(draft)
        text = _files.read_text(draft.path, MAX_CHARACTERS)
        warning = None
        self._open_view(next(view for view in self._views if view in _VIEWS_OF_KIND[draft.kind]))
        if draft.kind == "game":
            notice = self._table.open_text(text)
            if self._table.safe_moment is None:  # the draft has more moves than could be opened
                warning = f"{notice} The whole draft stays in {draft.path}."
            self._table.safe_moment = None
        else:
            self._state.positions.change(read_position(text))
        if self._kept[draft.kind] and not self._drafts.is_failing:  # it has taken the place of other unsaved work
            self._offered.append(self._drafts.set_aside(draft.kind))
            self._kept[draft.kind] = None
        self.keep_drafts()
        if not self._drafts.is_failing and not warning:
            _delete(draft.path)
        return warning or f"The {draft.kind} is back."

    def _forget(self, draft: Draft) -> None:
        self._offered.remove(draft)
        self._drafts.forget(draft)
        self._forgotten.append(draft)

    def _offer_next(self) -> None:
        self._offered.append(self._offered.pop(0))

    def _offer_again(self) -> None:
        draft = self._forgotten.pop()
        _move(draft.forgotten_path, draft.path)
        self._offered.insert(0, draft)

    def draw(self) -> None:
        self._offered = [draft for draft in self._offered if draft.path.exists()]  # another lab may have taken one
        text, presses = "", []
        if self._offered:
            draft = self._offered[0]
            text = f"An earlier lab left a {draft.kind} unsaved, on {draft.written:%d %B at %H:%M}. {_summary(draft)}."
            presses.append(Press("bring it back", partial(self._bring_back, draft)))
            presses.append(Press("forget it", partial(self._forget, draft)))
            if len(self._offered) > 1:
                presses.append(Press(f"next of {len(self._offered)} drafts", self._offer_next))
        elif self._drafts.is_failing:
            text = "No draft can be kept on this machine, so save your work yourself."
        elif self._forgotten:
            text = f"The {self._forgotten[-1].kind} was set aside, as {self._forgotten[-1].forgotten_path}."
            presses.append(Press("close", self._forgotten.clear))
        if self._forgotten:
            presses.append(Press(f"offer the {self._forgotten[-1].kind} again", self._offer_again))
        write(self._text, text)
        self._buttons.show(presses)
        show(self.widget, text)

    def keep_drafts(self) -> None:
        """Write what has changed, and drop the draft of what is safe."""
        state, table = self._state, self._table
        position: object = None if state.positions.now == state.safe_position else state.positions.now
        if (
            state.positions.now == state.from_table
        ):  # the game holds it, so the draft can stay that of the position before
            position = self._kept["position"]
        if position != self._kept["position"]:
            self._drafts.keep("position", write_position(state.positions.now) if position else None)
        moment = table.now if table.is_unsaved else None
        if moment != self._kept["game"]:
            self._drafts.keep("game", str(moment.copy()) if moment else None)
        self._kept = {"position": position, "game": moment}
