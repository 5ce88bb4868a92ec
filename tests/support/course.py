"""Making, filling in and running the course's notebooks."""

import ast
import json
import re
from contextlib import chdir, redirect_stdout
from io import StringIO

import nbformat
from IPython.core.formatters import DisplayFormatter
from nbclient import NotebookClient

from catan_lab.lessons import handouts
from catan_lab.lessons.content import Edition
from catan_lab.lessons.roster import ClassKey, Entry

SOURCES = handouts.SOURCES
_FORMATTER = DisplayFormatter()


def filled(number, seed=None, varied=False):
    return handouts.fill(Edition(number, seed, varied))


def teachers_copy(number, seed=None, varied=False):
    return nbformat.reads(handouts.notebook(filled(number, seed, varied), teacher=True), 4)


def code_of(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run_in_one_kernel(several, folder):
    """Run the notebooks, each with no names left from the last. A kernel for each would spend its time on imports."""
    cells = [cell for notebook in several for cell in [nbformat.v4.new_code_cell("%reset -f"), *code_of(notebook)]]
    joined = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell.source) for cell in cells])
    NotebookClient(joined, store_widget_state=False, resources={"metadata": {"path": folder}}).execute()
    for cell, done in zip(cells, joined.cells, strict=True):
        cell.update(outputs=done.outputs, execution_count=done.execution_count)


def run_questions(notebook, folder):
    """Run the cells that lead up to the answers, here and now, and keep each verdict as a kernel would."""
    names = {}
    for count, cell in enumerate(code_of(notebook), 1):
        if re.search(r"\bcl\.(?!Lesson)|lesson\.(experiment|reveal|after_prediction)", cell.source):
            continue
        *statements, last = ast.parse(cell.source).body
        is_answer = bool(re.match(r"lesson\.(check|predict)", ast.unparse(last)))
        with chdir(folder), redirect_stdout(StringIO()):
            exec(compile(ast.Module(statements if is_answer else [*statements, last], []), "cell", "exec"), names)
            if is_answer:
                data, _ = _FORMATTER.format(eval(ast.unparse(last), names))
                shown = nbformat.v4.new_output(
                    "execute_result", data=json.loads(json.dumps(data)), execution_count=count
                )
                cell.update(outputs=[shown], execution_count=count)
    return names["lesson"]


def class_of(names, seed=None):
    """A class file with these students, and no lessons yet."""
    key = ClassKey()
    key.enrol([Entry(name, {}, {"name": name}) for name in names], seed)
    return key


def verdicts(notebook):
    """The text of each check's verdict, by exercise."""
    checks = [(re.search(r'lesson\.check\(\s*"(\w+)"', cell.source), cell) for cell in code_of(notebook)]
    return {found[1]: cell.outputs[-1].data["text/plain"] for found, cell in checks if found}


def answer(notebook, name, code):
    """Type an answer, or with the name "prediction" a guess, in place of a cell's dots."""
    call = "lesson.predict(" if name == "prediction" else f'lesson.check("{name}", '
    (cell,) = (cell for cell in code_of(notebook) if call in cell.source)
    cell.source = f"{call}{code})"
