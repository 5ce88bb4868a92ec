"""The student's and the teacher's notebook of a lesson."""

import ast
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from catan_lab.errors import ReadError, quote
from catan_lab.lessons.course.markdown_text import as_markdown
from catan_lab.lessons.course.source import FilledLesson

METADATA_KEY = "catan_lab"  # under which a notebook says whose copy of which lesson it is
FORMAT = 1

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_OPENING_CALL = re.compile(r"cl\.Lesson\((\d), seed=None\)")
_NOT_IN_A_SOURCE = re.compile(r'^-|["`${}\x00-\x1f]')  # a shell or IPython would act on these


def checksum(sources: Iterable[str]) -> int:
    """Of a notebook's cells, to tell whether anyone has typed in it."""
    return zlib.crc32(json.dumps(list(sources)).encode())


def install_cell(source: str) -> str:
    """Code that installs the kit from a wheel, a folder or an address, unless it is there already."""
    source = source.strip()
    if not source or _NOT_IN_A_SOURCE.search(source):
        raise ReadError(
            f"cannot install from {quote(source)}; give one path or address, with no quotation marks, $ or braces"
        )
    return (
        "# Installs Catan Lab if this machine lacks it. That takes a few minutes, and shows no progress.\n"
        "import importlib.util\n\n"
        'if importlib.util.find_spec("catan_lab") is None:\n'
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


def _opening_call(filled: FilledLesson, teacher: bool, student: str | None) -> str:
    call = f"cl.Lesson({filled.lesson._number}, seed={filled.lesson._seed}"
    if filled.lesson._varied:
        call += ", varied=True"
    if teacher:
        return f"{call})"
    if student is None:
        return f'{call}, student="", remember=True)  # type your name between the quotes'
    return f"{call}, student={json.dumps(student, ensure_ascii=False)}, remember=True)"


def _cells(filled: FilledLesson, teacher: bool, student: str | None) -> Iterator[dict[str, Any]]:
    call = _opening_call(filled, teacher, student)
    for place, (kind, body, _) in enumerate(filled.cells):
        if place == 0 and student is not None:
            title, _, rest = body.partition("\n")
            yield _markdown(f"{title}\n\nThis copy belongs to {as_markdown(student)}, and has its own numbers.\n{rest}")
        elif kind in ("text", "screen") or (kind == "solution" and teacher):
            yield _markdown(body)
        elif kind == "exercise":
            yield _code(body if teacher else _without_answer(body))
        elif kind == "packed":
            yield _code(body) | {"metadata": {"jupyter": {"source_hidden": True}}}
        elif kind == "code":
            yield _code(_OPENING_CALL.sub(lambda _: call, body))


def _markdown(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _code(text: str) -> dict[str, Any]:
    return {"cell_type": "code", "metadata": {}, "source": text, "outputs": [], "execution_count": None}


def notebook(filled: FilledLesson, *, teacher: bool, student: str | None = None, install: str | None = None) -> str:
    """The text of a notebook file. `install` is where its first cell gets the kit from."""
    cells = list(_cells(filled, teacher, student))
    if install is not None:
        cells.insert(0, _code(install_cell(install)))
    about = {
        "format": FORMAT,
        "lesson": filled.lesson._number,
        "seed": filled.lesson._seed,
        "varied": filled.lesson._varied,
        "student": student,
        "teacher": teacher,
        "checksum": checksum(cell["source"] for cell in cells),
    }
    content = {
        "cells": [cell | {"id": f"cell-{place}"} for place, cell in enumerate(cells)],
        "metadata": {"kernelspec": _KERNEL, METADATA_KEY: about},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"
