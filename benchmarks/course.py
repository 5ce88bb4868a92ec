"""The lessons, and writing them for a class, beside Storm: `python benchmarks/course.py [STUDENTS]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import storm_baseline as storm
from common import heading, row, wall
from nbclient import NotebookClient
from support import course

PEAK = "print(next(int(line.split()[1]) for line in open('/proc/self/status') if line.startswith('VmHWM')) / 1000)"


def run(number):
    notebook = course.teachers_copy(number)
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
    start = time.perf_counter()
    NotebookClient(notebook, store_widget_state=False).execute()
    return time.perf_counter() - start, float(notebook.cells[-1].outputs[0].text)


def measure(peer):
    run(1)  # compiles the solver
    seconds, peak = map(max, zip(*map(run, course.SOURCES), strict=True))
    row("The slowest lesson, in wall time", f"{seconds:.1f} s = T / {peer / seconds:.1f}")
    row("The largest lesson's memory", f"{peak:.0f} MB")


def measure_class(peer, size, folder):
    """The whole command, with its imports. Students' boards differ in their cost, so several come late, one by one."""

    def write(students):
        (folder / "names.csv").write_text("id,name\n" + "".join(f"{at},Student {at}\n" for at in range(students)))
        command = [sys.executable, "-m", "catan_lab", "course", folder / "class", "--roster", folder / "names.csv"]
        seconds = wall(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats=1)
        assert len(list(folder.glob("class/students/*/*.ipynb"))) == students * len(course.SOURCES)
        return seconds

    seconds = write(size)
    row(f"Writing a class of {size}, in wall time (300 within 4 T)", f"{seconds:.0f} s = {seconds / peer:.1f} T")
    late = sorted(write(size + count) for count in range(1, 6))
    for which, seconds in {"median": late[2], "slowest": late[-1]}.items():
        row(f"A late student, the {which} of five (within T / 8)", f"{seconds:.1f} s = T / {peer / seconds:.1f}")


if __name__ == "__main__":
    heading()
    peer = storm.regatta(storm.BENCHMARK_INCOME, storm.BENCHMARK_LAP * 2, cap=15)[2]
    row("T in this run", f"{peer:.1f} s")
    measure(peer)
    with tempfile.TemporaryDirectory() as scratch:
        measure_class(peer, int(sys.argv[1]) if sys.argv[1:] else 300, Path(scratch))
