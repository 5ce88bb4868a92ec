"""A student's progress in one lesson, and the file in which it outlives the kernel."""

import json
import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path

from catan_lab._files import read_text, write_whole
from catan_lab.errors import CatanError, ReadError
from catan_lab.lessons.records import Numbers, are_tries, is_number

FORMAT = 1
MOST_TRIES = 20  # of one exercise; later ones are checked, but not kept
_LARGEST_FILE = 1_000_000  # characters


@dataclass
class Progress:
    prediction: float | None = None
    has_seen_answer: bool = False  # to the prediction's question
    tries: dict[str, list[Numbers]] = field(default_factory=dict)  # by exercise

    def add_try(self, exercise: str, answer: Numbers) -> None:
        earlier = self.tries.setdefault(exercise, [])
        if answer not in earlier and len(earlier) < MOST_TRIES:
            earlier.append(answer)


def file_for(lesson: int, seed: int | None) -> Path:
    """A hidden file in the working folder, which in Jupyter is the notebook's."""
    board = "" if seed is None else f"-seed-{seed}"
    return Path.cwd() / f".catan-lab-lesson-{lesson}{board}.json"


def load(path: Path) -> Progress:
    try:
        stored = json.loads(read_text(path, _LARGEST_FILE))
    except (ValueError, RecursionError):
        stored = None
    match stored:
        case {"format": int(stored_format)} if stored_format > FORMAT:
            raise ReadError(f"{path} was written by a newer Catan Lab; upgrade, or delete it to start afresh")
        case {"prediction": prediction, "has_seen_answer": bool(has_seen_answer), "tries": dict(tries)} if (
            prediction is None or is_number(prediction)
        ) and all(map(are_tries, tries.values())):
            return Progress(prediction, has_seen_answer, tries)
    raise ReadError(f"{path} is damaged; delete it to start the lesson afresh")


def save(path: Path, progress: Progress) -> None:
    """A folder that cannot be written to must not stop the lesson."""
    try:
        write_whole(path, json.dumps({"format": FORMAT, **asdict(progress)}))
    except CatanError as error:
        warnings.warn(f"your prediction will not outlast a restart: {error}", stacklevel=1)
