"""Copies of unsaved work, which outlive the kernel. They lie in the user's own Jupyter folder."""

import hashlib
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

import filelock
from IPython.core.getipython import get_ipython
from jupyter_core.paths import jupyter_data_dir

from catan_lab import _files
from catan_lab.errors import CatanError

MOST_DRAFTS = 20  # of each kind, for one working folder; the oldest goes first
_FORGOTTEN = "forgotten"
_IN_THIS_KERNEL: "WeakSet[Drafts]" = WeakSet()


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
        self._cell, self._run = request.get("metadata", {}).get("cellId"), request.get("msg_id")
        for other in _IN_THIS_KERNEL:
            if self._cell and other._cell == self._cell and other._run != self._run:
                other.leave()
        _IN_THIS_KERNEL.add(self)

    def _take_new_name(self) -> None:
        self._name = uuid.uuid4().hex
        self._lock = filelock.FileLock(self._folder / f"{self._name}.lock", timeout=1, thread_local=False)

    def leave(self) -> None:
        """Let other labs offer these drafts. Should this lab be used again, it writes new ones."""
        self._lock.release()
        self._take_new_name()

    def _left(self, kind: str) -> list[Draft]:
        """Those of labs that have ended, the newest first."""
        found = []
        with suppress(OSError):  # the folder may be locked, or another lab may be clearing it
            paths = list(self._folder.glob(f"{kind}-*.toml"))
            running = tuple(lock.stem for lock in self._folder.glob("*.lock") if _is_held(lock))
            for path in paths:
                if not path.stem.endswith(running):
                    found.append(Draft(kind, path, datetime.fromtimestamp(path.stat().st_mtime)))
        return sorted(found, key=lambda draft: draft.written, reverse=True)

    def left_by_others(self, kind: str) -> Draft | None:
        """The newest of this kind."""
        return next(iter(self._left(kind)), None)

    def keep(self, kind: str, text: str | None) -> None:
        """None drops this lab's draft, once the work is safe elsewhere."""
        path = self._folder / f"{kind}-{self._name}.toml"
        if text is None:
            delete(path)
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
        move(draft.path, draft.forgotten_path)
        self._delete_oldest(_FORGOTTEN)

    def _delete_oldest(self, kind: str) -> None:
        for old in self._left(kind)[MOST_DRAFTS:]:
            delete(old.path)


def _is_held(lock_file: Path) -> bool:
    """Whether its lab still runs. If not, the file is cleared away."""
    try:
        with filelock.FileLock(lock_file, timeout=0):
            pass
    except OSError:  # which includes filelock's Timeout
        return True
    delete(lock_file)
    return False


def move(source: Path, target: Path) -> None:
    """The draft then counts as the newest."""
    try:
        source.replace(target).touch()
    except OSError as error:
        raise CatanError(f"cannot move {source}: {error.strerror}; another lab may have taken it") from None


def delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
