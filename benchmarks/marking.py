"""How `catan-lab mark` grows with the class: `python benchmarks/marking.py`."""

import json
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import nbformat
from common import cpu, fresh_process, heading, row
from support import course

from catan_lab.cli import main
from catan_lab.lessons import handouts
from catan_lab.lessons.roster import CLASS_FILE


def write_class(folder, size, after_run_all):
    """Lesson 1 of each student, answered, and with the pictures that Run All leaves in it."""
    key = course.class_of(f"Student {number}" for number in range(size))
    (folder / CLASS_FILE).parent.mkdir(parents=True)
    for name, (seed, *_) in key.students.items():
        filled = course.filled(1, seed, varied=True)
        key.lessons[seed, 1] = filled.edition.key()
        notebook = nbformat.reads(handouts.notebook(filled, teacher=False, student=name), 4)
        for cell, done in zip(course.code_of(notebook), course.code_of(after_run_all), strict=True):
            cell.update(outputs=done.outputs, source=cell.source if "cl.Lesson" in cell.source else done.source)
        course.run_questions(notebook, folder)
        (folder / f"{name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    key.save(folder / CLASS_FILE)


def quietly(*arguments):
    with redirect_stdout(StringIO()) as printed:
        assert main(list(map(str, arguments))) == 0
    return printed.getvalue()


def measure(scratch):
    after_run_all = course.teachers_copy(1)
    course.run_in_one_kernel([after_run_all], scratch)
    marking, command = {}, {}
    for size in (30, 300):
        folder = scratch / str(size)
        write_class(folder, size, after_run_all)
        assert f"{size} notebooks marked" in quietly("mark", folder)
        marking[size] = cpu(lambda folder=folder: quietly("mark", folder), repeats=9)
        command[size] = fresh_process(f"from catan_lab.cli import main; main(['mark', {str(folder)!r}])")[0]
    for what, seconds in {"The whole command": command, "The marking alone, after imports": marking}.items():
        times = f"{seconds[30]:.2f} s and {seconds[300]:.2f} s: {seconds[300] / seconds[30]:.1f} times as long"
        row(f"{what}, for 30 and for 300 notebooks", times)


if __name__ == "__main__":
    heading()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
