"""A lesson's source, filled in with one student's numbers. Its notebooks and its worksheets are all made from that.

A source is Python with a `# %%` line before each cell. What follows on that line says what the cell is:

| Line | Cell |
|---|---|
| `# %%` | code, for the notebooks |
| `# %% text` | Markdown in comments |
| `# %% screen`, `# %% paper` | the same, for the notebooks alone or the worksheets alone |
| `# %% picture NAME` | one of `pictures.PICTURES`, with its caption in comments |
| `# %% map` | code that shows the student's map; a worksheet has the picture |
| `# %% exercise` | a worked answer that ends in a check or a prediction; a student gets that call with dots |
| `# %% solution` | Markdown, for the teacher alone |
| `# %% own` | the place for a teacher's own questions |

In Markdown, `<< ... >>` holds a Jinja expression. It sees the lesson's `given` and `working` by name, each exercise's
`answer.NAME`, the prediction's `truth`, `ways[total]` and `sqrt`.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from catan_lab._display import in_words, picture_address
from catan_lab.board.resources import WAYS
from catan_lab.lessons import own_questions
from catan_lab.lessons.course.markdown_text import as_markdown
from catan_lab.lessons.course.pictures import picture
from catan_lab.lessons.lesson import Lesson
from catan_lab.lessons.records import PREDICTION


class Cell(NamedTuple):
    """`kind` is code, text, screen, paper, exercise, solution or packed. `name` is that of an exercise."""

    kind: str
    body: str
    name: str = ""


class FilledLesson(NamedTuple):
    lesson: Lesson
    stem: str  # of its files' names
    cells: list[Cell]
    truth: float  # the answer to the prediction's question


def figures_of(value: object) -> object:
    """A float to four significant digits, as the solutions give it."""
    if isinstance(value, float):
        return np.format_float_positional(value, precision=4, fractional=False, trim="-")
    return value


# Jinja's usual braces would clash with LaTeX's.
_JINJA = jinja2.Environment(
    *("<%", "%>", "<<", ">>", "<#", "#>"), undefined=jinja2.StrictUndefined, finalize=figures_of
)
_JINJA.globals |= {"ways": WAYS, "sqrt": math.sqrt, "in_words": in_words}
_template = cache(_JINJA.from_string)


def sources_in(folder: Path) -> list[Path]:
    """In the order of the lessons."""
    return sorted(folder.glob("[0-9]_*.py"))


def title_of(source: Path) -> str:
    """Its first heading, which stands on its second line."""
    return source.read_text(encoding="utf-8").splitlines()[1].lstrip("# ")


def fill(source: Path, lesson: Lesson) -> FilledLesson:
    unit = lesson._unit
    truth = unit.prediction.answer()
    answers = {name: exercise.answer for name, exercise in unit.exercises.items()}
    values = {**unit.given, **unit.working, "answer": answers, "truth": truth}
    return FilledLesson(lesson, source.stem, list(_cells(source, lesson, values)), truth)


def _cells(source: Path, lesson: Lesson, values: dict[str, Any]) -> Iterator[Cell]:
    text = source.read_text(encoding="utf-8")
    for kind, name, body in re.findall(r"(?ms)^# %% ?(\w*) ?(\w*)\n(.*?)(?=^# %%|\Z)", text):
        body = body.strip()
        if kind in ("text", "screen", "paper", "solution"):
            yield Cell(kind, _template(_uncommented(body)).render(values))
        elif kind == "picture":
            yield Cell("text", _image(picture(name), _uncommented(body)))
        elif kind == "map":
            yield Cell("code", body)
            yield Cell("paper", _image(lesson.racer._repr_svg_(), "The island, with your settlements and roads"))
        elif kind == "exercise":
            checked = re.search(r'lesson\.check\(\s*"(\w+)"', body)
            yield from _exercise(lesson, checked[1] if checked else PREDICTION, body)
        elif kind == "own":
            yield from _own_questions(lesson)
        else:
            yield Cell("code", body)


def _uncommented(body: str) -> str:
    return re.sub(r"(?m)^# ?", "", body)


def _image(svg: str, description: str) -> str:
    """The picture lies in the Markdown itself, so that it shows before any cell has run, and in a printout."""
    return f"![{' '.join(description.split())}]({picture_address(svg)})"


def _exercise(lesson: Lesson, name: str, code: str) -> Iterator[Cell]:
    label = "**Your prediction.**" if name == PREDICTION else f"**Question** `{name}`."
    yield Cell("text", f"> {label} {as_markdown(repr(lesson.ask(name)))}")
    yield Cell("exercise", code, name)


def _own_questions(lesson: Lesson) -> Iterator[Cell]:
    if not lesson._own:
        return
    yield Cell("text", "## From your teacher")
    yield Cell("screen", "Run the next cell first. It loads these questions, and you need not read it.")
    yield Cell("packed", f'lesson.load_questions("{own_questions.pack(lesson._own.values())}")')
    for own in lesson._own.values():
        yield from _exercise(lesson, own.name, f'lesson.check("{own.name}", {own.answer!r})')
        yield Cell("solution", f"**Solution.** {as_markdown(own.solution)} The answer is {figures_of(own.answer)}.")
