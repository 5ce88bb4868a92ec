"""Each lesson from a fresh kernel to its last cell, beside Storm: `python benchmarks/course.py`."""

import time

import nbformat
import storm_baseline as storm
from common import heading, row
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


if __name__ == "__main__":
    heading()
    peer = storm.regatta(storm.BENCHMARK_INCOME, storm.BENCHMARK_LAP * 2, cap=15)[2]
    row("T in this run", f"{peer:.1f} s")
    measure(peer)
