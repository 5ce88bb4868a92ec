"""Finding the notebooks that were handed in, and reading their records. Nothing in them is run."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from catan_lab._files import read_text
from catan_lab.errors import CatanError, LimitError, ReadError
from catan_lab.lessons import records
from catan_lab.lessons.course.notebooks import METADATA_KEY, checksum
from catan_lab.lessons.course.page import FOOTER
from catan_lab.lessons.records import Record
from catan_lab.lessons.units import UNITS

LARGEST_NOTEBOOK = 50_000_000  # bytes; a lesson with its widget's saved state has about a tenth of that
MOST_FILES = 100_000
_NOT_A_NOTEBOOK = "it is damaged, or not a Jupyter notebook"
_NOT_A_LESSON = "it is not one of the course's lessons, or was never run with a Catan Lab that records answers"


class Submission(NamedTuple):
    """One lesson's notebook."""

    path: Path
    lesson: int
    student: str | None  # as the notebook was last run, or else as it was written
    seed: int | None
    varied: bool
    records: list[Record]  # the earliest first
    written_for: str | None  # the student whose copy it began as
    is_untouched: bool
    asked: set[str]  # the exercises that it has a cell for

    @property
    def time(self) -> float:
        """When an exercise was last answered in it. A run with all the dots still there does not count."""
        answered = [one.time for one in self.records if one.answer is not None and one.exercise != records.PREDICTION]
        return max(answered, default=0.0)


def files_in(folder: Path, left_out: Collection[Path]) -> list[Path]:
    """All files, at any depth, but for hidden ones such as Jupyter's checkpoints. `left_out` holds resolved paths."""

    def is_wanted(path: Path) -> bool:
        return (
            not path.name.startswith(".") and path.name != "__MACOSX" and Path(os.path.realpath(path)) not in left_out
        )

    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if is_wanted(Path(parent, name)))
        files += [path for name in sorted(names) if is_wanted(path := Path(parent, name))]
        if len(files) > MOST_FILES:
            raise LimitError(f"{folder} holds over {MOST_FILES:,} files; name the folder that has the notebooks")
    return files


def read_submission(path: Path) -> Submission | None:
    """None for a roster, a worksheet or earlier marks. A `ReadError` says why any other file cannot be marked."""
    text = _text_of(path)
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError):
        if path.suffix.lower() == ".csv" or FOOTER in text:
            return None
        raise ReadError(_NOT_A_NOTEBOOK) from None
    try:
        cells = notebook["cells"]
        about = notebook.get("metadata", {}).get(METADATA_KEY, {})
        stored = [
            output["data"][records.MIME_TYPE]
            for cell in cells
            for output in cell.get("outputs", ())
            if records.MIME_TYPE in output.get("data", ())
        ]
        sources = ["".join(cell["source"]) for cell in cells]
        is_untouched = about.get("checksum") == checksum(sources)
    except (TypeError, KeyError, AttributeError):
        raise ReadError(_NOT_A_NOTEBOOK) from None
    if about.get("teacher"):
        raise ReadError("it is a teacher's copy")
    found = sorted(map(records.read_record, stored), key=lambda record: record.time)
    if len({record.lesson for record in found}) > 1:
        raise ReadError("it has answers to several lessons; each lesson needs a notebook of its own")
    written_for = about.get("student")
    if found:
        last = found[-1]
        lesson, student, seed, varied = last.lesson, last.student, last.seed, last.varied
    else:
        lesson, student, seed, varied = about.get("lesson"), written_for, about.get("seed"), bool(about.get("varied"))
    is_seed = seed is None or (type(seed) is int and seed >= 0)
    if not (type(lesson) is int and 1 <= lesson <= len(UNITS) and is_seed and isinstance(written_for, str | None)):
        raise ReadError(_NOT_A_LESSON)
    asked = set(re.findall(r"""\.check\(\s*["'](\w+)""", "\n".join(sources)))
    return Submission(path, lesson, student, seed, varied, found, written_for, is_untouched and not found, asked)


def _text_of(path: Path) -> str:
    if path.suffix.lower() == ".zip":
        raise ReadError("it is an archive; unpack it here")
    if not path.is_file():
        raise ReadError("it is not an ordinary file")
    if path.stat().st_size > LARGEST_NOTEBOOK:
        raise ReadError(f"it is over the limit of {LARGEST_NOTEBOOK // 10**6} MB")
    if not os.access(path, os.R_OK):
        raise ReadError("you have no permission to read it")
    try:
        return read_text(path, LARGEST_NOTEBOOK)
    except CatanError:
        raise ReadError(_NOT_A_NOTEBOOK) from None
