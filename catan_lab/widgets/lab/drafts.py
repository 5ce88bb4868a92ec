"""Copies of unsaved work, which outlive the kernel. They lie in the user's own Jupyter folder."""

import hashlib
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from jupyter_core.paths import jupyter_data_dir

from catan_lab import files
from catan_lab.errors import CatanError

MOST_DRAFTS = 20  # for one working folder; the oldest goes first


class Draft(NamedTuple):
    kind: str  # "game" or "position"
    path: Path
    written: datetime


class Drafts:
    """One lab's own drafts, and those that earlier labs left in the same working folder."""

    def __init__(self) -> None:
        working_folder = hashlib.sha256(bytes(Path.cwd())).hexdigest()[:16]
        self._folder = Path(jupyter_data_dir()) / "catan_lab" / "drafts" / working_folder
        self._name = uuid.uuid4().hex
        self.is_failing = False

    def _all(self) -> list[Draft]:
        """The newest first."""
        found = []
        with suppress(OSError):  # the folder may be locked, or another lab may be clearing it
            for path in self._folder.glob("*.toml"):
                found.append(Draft(path.name.partition("-")[0], path, datetime.fromtimestamp(path.stat().st_mtime)))
        return sorted(found, key=lambda draft: draft.written, reverse=True)

    def left_by_others(self, kind: str) -> Draft | None:
        """The newest of this kind."""
        return next((one for one in self._all() if one.kind == kind and one.path != self._path(kind)), None)

    def _path(self, kind: str) -> Path:
        return self._folder / f"{kind}-{self._name}.toml"

    def keep(self, kind: str, text: str | None) -> None:
        """None drops this lab's draft, once the work is safe elsewhere."""
        if text is None:
            forget(self._path(kind))
            return
        try:
            is_new = not self._path(kind).exists()
            self._folder.mkdir(parents=True, exist_ok=True)
            files.write_whole(self._path(kind), text)
        except (OSError, CatanError):
            self.is_failing = True
            return
        self.is_failing = False
        for old in self._all()[MOST_DRAFTS:] if is_new else ():
            forget(old.path)


def forget(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
