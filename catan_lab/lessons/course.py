"""The student's and the teacher's notebook of each lesson, from its one source.

A source is Python with a `# %%` line before each cell, and one word after it:

- nothing: code for both;  `text`: Markdown in comments, for both;  `teacher`: the same, for the teacher alone;
- `exercise`: a worked answer that ends in a check or a prediction. A student gets that call with dots for the answer.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat

from catan_lab.lessons.lesson import Lesson

_KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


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


def _cells(source: str, teacher: bool) -> Iterator[tuple[str, str]]:
    """The type and the text of each of a notebook's cells."""
    for kind, body in re.findall(r"(?ms)^# %% ?(\w*)\n(.*?)(?=^# %%|\Z)", source):
        body = body.strip()
        if kind == "text" or (kind == "teacher" and teacher):
            yield "markdown", re.sub(r"(?m)^# ?", "", body)
        elif kind == "exercise":
            name = re.search(r'lesson\.check\(\s*"(\w+)"', body)
            yield "code", f'lesson.ask("{name[1] if name else "prediction"}")'
            yield "code", body if teacher else _without_answer(body)
        elif not kind:
            yield "code", body


def notebook(source: Path, teacher: bool, seed: int | None) -> str:
    """The text of one lesson's notebook, on the board of this seed."""
    text = source.read_text(encoding="utf-8").replace("seed=None)", f"seed={seed})", 1)
    cells = []
    for number, (kind, body) in enumerate(_cells(text, teacher)):
        cell: dict[str, object] = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": body}
        if kind == "code":
            cell |= {"outputs": [], "execution_count": None}
        cells.append(cell)
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": _KERNEL, "cells": cells}
    return str(nbformat.writes(nbformat.from_dict(content))) + "\n"


def copies(sources: Path, seed: int | None) -> Iterator[tuple[str, bytes]]:
    """Each file of a course, by its path in the folder."""
    Lesson(1, seed=seed)  # refuses a bad seed
    for source in sorted(sources.glob("*.py")):
        for reader in ("student", "teacher"):
            yield f"{reader}/{source.stem}.ipynb", notebook(source, reader == "teacher", seed).encode()
    yield "teacher/guide.md", (sources / "guide.md").read_bytes()
