"""A lesson's source, filled in with one student's numbers, and the notebooks and worksheets made from it.

A source is Python with a `# %%` line before each cell. What follows on that line says what the cell is:

| Line | Cell |
|---|---|
| `# %%` | code, for the notebooks |
| `# %% text` | Markdown in comments |
| `# %% screen`, `# %% paper` | the same, for the notebooks alone or the worksheets alone |
| `# %% picture NAME` | the file `pictures/NAME.svg` beside the source, with its caption in comments |
| `# %% map` | code that shows the student's map; a worksheet has the picture |
| `# %% exercise` | a worked answer that ends in a check or a prediction; a student gets that call with dots |
| `# %% solution` | Markdown, for the teacher alone |
| `# %% own` | the place for a teacher's own questions |

In Markdown, `<< ... >>` holds a Jinja expression. It sees the lesson's `given` and `working` by name, each exercise's
`answer.NAME`, the prediction's `truth`, `ways[total]` and `sqrt`.
"""

import ast
import json
import math
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import mistune
import numpy as np
from latex2mathml.converter import convert

from catan_lab._checks import not_none
from catan_lab._display import in_words, picture_address
from catan_lab._files import asset
from catan_lab._launcher import home
from catan_lab.board.resources import WAYS
from catan_lab.errors import ReadError, quote
from catan_lab.lessons import answers
from catan_lab.lessons.content import Edition
from catan_lab.lessons.records import PREDICTION

SOURCES = dict(enumerate(sorted(home().glob("course/[0-9]_*.py")), 1))  # by the lesson's number
FOOTER = "<footer>Made with Catan Lab, which is unofficial.</footer>"
METADATA_KEY = "catan_lab"  # under which a notebook says whose copy of which lesson it is
FORMAT = 1

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_OPENING_CALL = re.compile(r"cl\.Lesson\((\d), seed=None\)")
_NOT_IN_A_SOURCE = re.compile(r'^-|["`${}\x00-\x1f]')  # a shell or IPython would act on these
_BARE_NAME = re.compile(r"(?i)catan[-_.]lab *([\[=<>~!][^@]*)?")  # perhaps with extras or a version
# An underscore within a word is no markup.
_MARKUP = re.compile(r"[<>&*`\[\]~|]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA_SIGNS = re.compile(r"[$\\]")


def _as_markdown(text: str) -> str:
    """Text that shows as it is, on one line, and is taken for neither Markdown, HTML nor a formula."""
    line = _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", re.sub(r"[\r\n]+", " ", text))
    # MathJax reads the finished page, but finds no formula that starts in one element and ends in another.
    return _FORMULA_SIGNS.sub(lambda sign: f"<span>&#{ord(sign[0])};</span>", line)


class Cell(NamedTuple):
    """`kind` is code, text, screen, paper, exercise, solution, packed or island. `name` is that of an exercise."""

    kind: str
    body: str
    name: str = ""


class FilledLesson(NamedTuple):
    edition: Edition
    stem: str  # of its files' names
    cells: list[Cell]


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


def title_of(number: int) -> str:
    """A lesson's first heading, which stands on the second line of its source."""
    return SOURCES[number].read_text(encoding="utf-8").splitlines()[1].lstrip("# ")


def fill(edition: Edition) -> FilledLesson:
    source = SOURCES[edition.number]
    return FilledLesson(edition, source.stem, list(_filled_cells(source, edition)))


def _filled_cells(source: Path, edition: Edition) -> Iterator[Cell]:
    content = edition.content
    right = {name: exercise.answer for name, exercise in content.exercises.items()}
    values = {**content.given, **content.working, "answer": right, "truth": edition.truth}
    text = source.read_text(encoding="utf-8")
    for kind, name, body in re.findall(r"(?ms)^# %% ?(\w*) ?(\w*)\n(.*?)(?=^# %%|\Z)", text):
        body = body.strip()
        if kind in ("text", "screen", "paper", "solution"):
            yield Cell(kind, _template(_uncommented(body)).render(values))
        elif kind == "picture":
            yield Cell("text", _image(_picture(source.parent / "pictures" / f"{name}.svg"), _uncommented(body)))
        elif kind == "map":
            yield Cell("code", body)
            yield Cell("island", "The island, with your settlements and roads")
        elif kind == "exercise":
            checked = re.search(r'lesson\.check\(\s*"(\w+)"', body)
            yield from _exercise(edition, checked[1] if checked else PREDICTION, body)
        elif kind == "own":
            yield from _own_questions(edition)
        else:
            yield Cell("code", body)


def _uncommented(body: str) -> str:
    return re.sub(r"(?m)^# ?", "", body)


def _picture(path: Path) -> str:
    """The file has an element on each line, for whoever edits it. A notebook has no use for the line breaks."""
    return re.sub(r">\n\s*<", "><", path.read_text(encoding="utf-8").strip())


def _image(svg: str, description: str) -> str:
    """The picture lies in the Markdown itself, so that it shows before any cell has run, and in a printout."""
    return f"![{' '.join(description.split())}]({picture_address(svg)})"


def _exercise(edition: Edition, name: str, code: str) -> Iterator[Cell]:
    label = "**Your prediction.**" if name == PREDICTION else f"**Question** `{name}`."
    yield Cell("text", f"> {label} {_as_markdown(edition.questions()[name])}")
    yield Cell("exercise", code, name)


def _own_questions(edition: Edition) -> Iterator[Cell]:
    if not edition.own:
        return
    yield Cell("text", "## From your teacher")
    yield Cell("screen", "Run the next cell first. It loads these questions, and you need not read it.")
    yield Cell("packed", f'lesson.load_questions("{answers.pack(edition.own.values())}")')
    for own in edition.own.values():
        yield from _exercise(edition, own.name, f'lesson.check("{own.name}", {own.answer!r})')
        yield Cell("solution", f"**Solution.** {_as_markdown(own.solution)} The answer is {figures_of(own.answer)}.")


def page(title: str, body: str) -> str:
    """A page that needs no other file, no script and no network. `title` is plain text, and `body` is HTML."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{asset(__package__, 'page.css')}</style>\n"
        f"{body}\n{FOOTER}\n</html>\n"
    )


def checksum(sources: Iterable[str]) -> int:
    """Of a notebook's cells, to tell whether anyone has typed in it."""
    return zlib.crc32(json.dumps(list(sources)).encode())


def is_untouched(content: str | bytes) -> bool:
    """Whether this is a lesson's notebook that nobody has typed in or run."""
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        stored = json.loads(content)
        typed = checksum("".join(cell["source"]) for cell in stored["cells"])
        has_run = any(cell.get("outputs") for cell in stored["cells"])
        return typed == stored["metadata"][METADATA_KEY]["checksum"] and not has_run
    return False


def install_cell(source: str) -> str:
    """Code that installs the kit from a wheel, a folder or an address, unless it is there already."""
    source = source.strip()
    if not source or _NOT_IN_A_SOURCE.search(source):
        raise ReadError(
            f"cannot install from {quote(source)}; give one path or address, with no quotation marks, $ or braces"
        )
    if _BARE_NAME.fullmatch(source):
        raise ReadError(f"the kit is in no package index, so {quote(source)} could be a stranger's; give a wheel")
    return (
        "# Installs Catan Lab if this machine lacks it. That takes a few minutes, and shows no progress.\n"
        "import importlib.util\n\n"
        'kit = importlib.util.find_spec("catan_lab")\n'
        "if kit is None or kit.origin is None:  # a folder that an uninstall left behind has no origin\n"
        f'    %pip install --quiet "{source}"\n'
        "    importlib.invalidate_caches()\n"
        '    print("Now save, and reload this page once, so that the experiments can show.")'
    )


def _without_answer(code: str) -> str:
    """The call, and the outline of a function that is asked for."""
    *work, last = ast.parse(code).body
    assert isinstance(last, ast.Expr) and isinstance(last.value, ast.Call)  # noqa: PT018
    *named, answer = last.value.args
    outline = ""
    placeholder = "..."
    for node in work:
        if isinstance(node, ast.FunctionDef) and node.name == ast.unparse(answer):
            outline = f"def {node.name}({ast.unparse(node.args)}):\n    return ...\n\n\n"
            placeholder = node.name
    arguments = [*(f'"{ast.literal_eval(name)}"' for name in named), placeholder]
    return f"{outline}{ast.unparse(last.value.func)}({', '.join(arguments)})"


def _opening_call(edition: Edition, teacher: bool, student: str | None) -> str:
    call = f"cl.Lesson({edition.number}, seed={edition.seed}"
    if edition.varied:
        call += ", varied=True"
    if teacher:
        return f"{call})"
    if student is None:
        return f'{call}, student="", remember=True)  # type your name between the quotes'
    return f"{call}, student={json.dumps(student, ensure_ascii=False)}, remember=True)"


def _cells(filled: FilledLesson, teacher: bool, student: str | None) -> Iterator[dict[str, Any]]:
    call = _opening_call(filled.edition, teacher, student)
    for place, (kind, body, _) in enumerate(filled.cells):
        if place == 0 and student is not None:
            title, _, rest = body.partition("\n")
            yield _markdown(
                f"{title}\n\nThis copy belongs to {_as_markdown(student)}, and has its own numbers.\n{rest}"
            )
        elif kind in ("text", "screen") or (kind == "solution" and teacher):
            yield _markdown(body)
        elif kind == "exercise":
            yield _code(body if teacher else _without_answer(body))
        elif kind == "packed":
            yield _code(body) | {"metadata": {"jupyter": {"source_hidden": True}}}
        elif kind == "code":
            yield _code(_OPENING_CALL.sub(lambda _: call, body))


# nbformat.v4 could make these cells, but importing it takes longer than writing a lesson, and its keys come in another
# order: every notebook in an earlier course's folder would then be reported as changed.
def _markdown(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _code(text: str) -> dict[str, Any]:
    return {"cell_type": "code", "metadata": {}, "source": text, "outputs": [], "execution_count": None}


def notebook(filled: FilledLesson, *, teacher: bool, student: str | None = None, install: str | None = None) -> str:
    """The text of a notebook file. `install` is where its first cell gets the kit from."""
    cells = list(_cells(filled, teacher, student))
    if install is not None:
        cells.insert(0, _code(install_cell(install)))
    edition = filled.edition
    which = {"lesson": edition.number, "seed": edition.seed, "varied": edition.varied}
    whose = {"student": student, "teacher": teacher}
    about = {"format": FORMAT, **which, **whose, "checksum": checksum(cell["source"] for cell in cells)}
    content = {
        "cells": [cell | {"id": f"cell-{place}"} for place, cell in enumerate(cells)],
        "metadata": {"kernelspec": _KERNEL, METADATA_KEY: about},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


class _Renderer(mistune.HTMLRenderer):
    """Formulas become MathML, which browsers typeset themselves.

    It trusts its input: users' texts have been through `_as_markdown`, and the pictures are the kit's.
    """

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f'<img alt="{text}" src="{url}">'

    def inline_math(self, text: str) -> str:
        return convert(text)

    def block_math(self, text: str) -> str:
        return f'<div class="wide">{convert(text, display="block")}</div>'


_MARKDOWN = mistune.create_markdown(renderer=_Renderer(escape=False), plugins=["math", "table"])


@lru_cache(maxsize=512)  # a class's worksheets share most of their text
def _html(markdown: str) -> str:
    return str(_MARKDOWN(markdown))


def _heading(edition: Edition, byline: str) -> str:
    board = "the beginners' board" if edition.seed is None else f"board {edition.seed}"
    return f'<h1>{escape(title_of(edition.number))}</h1><p class="byline">{escape(byline)} · {board}</p>'


def worksheet(filled: FilledLesson, student: str | None) -> str:
    """All that can be done on paper, with room for each answer, and the hints at the end."""
    heading = _heading(filled.edition, f"Name: {'_' * 30 if student is None else student}")
    parts = [heading, _html(filled.cells[0].body.partition("\n")[2])]
    for kind, body, name in filled.cells[1:]:
        if kind in ("text", "paper"):
            parts.append(_html(body))
        elif kind == "island":  # drawn only now, since that takes longer than all the rest of a lesson
            island = _image(not_none(filled.edition.content.racer._repr_svg_()), body)
            parts.append(f'<div class="island">{_html(island)}</div>')
        elif kind == "exercise":
            question, look = parts.pop(), "question"
            if name == PREDICTION:  # it stays with its heading, and ends the page before the method is shown
                question, look = parts.pop() + question, "question prediction"
            parts.append(f'<div class="{look}">{question}<div class="room"></div></div>')
    first_hints = {name: one.hints[0] for name, one in filled.edition.exercises().items() if one.hints}
    hints = "".join(f"<li><code>{name}</code>: {escape(hint)}</li>" for name, hint in first_hints.items())
    parts.append(f"<h2>Hints</h2><ul>{hints}</ul>")
    return page(title_of(filled.edition.number), "\n".join(parts))


def answer_key(filled: FilledLesson, student: str | None) -> str:
    """Each question with its worked solution, and the wrong answers that have a name."""
    parts = [_heading(filled.edition, "Answer key" if student is None else f"Answer key for {student}")]
    for place, (kind, _, name) in enumerate(filled.cells):
        if kind == "exercise":
            question, solution = filled.cells[place - 1], filled.cells[place + 1]
            mistakes = "" if name == PREDICTION else _mistakes(filled.edition.exercises()[name])
            worked = f'<div class="solution">{_html(solution.body)}{mistakes}</div>'
            parts.append(f'<div class="question">{_html(question.body)}{worked}</div>')
    return page(f"Answer key: {title_of(filled.edition.number)}", "\n".join(parts))


def _mistakes(exercise: answers.Exercise) -> str:
    numeric = {mistake: wrong for mistake, wrong in exercise.mistakes.items() if isinstance(wrong, int | float)}
    if not numeric:
        return ""
    listed = "; ".join(f"{wrong:.4g} ({escape(mistake)})" for mistake, wrong in numeric.items())
    return f'<p class="byline">Usual wrong answers: {listed}.</p>'
