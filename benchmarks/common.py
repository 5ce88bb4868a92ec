"""What the benchmarks share: clocks, fresh processes and the table of results."""

import json
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # benchmarks borrow the tests' positions and browser

_REPORT = "\nimport json, resource; u = resource.getrusage(0); print(json.dumps([u.ru_utime + u.ru_stime, PEAK]))"
# ru_maxrss would count the parent's memory from before the fork.
_PEAK = "next(int(line.split()[1]) for line in open('/proc/self/status') if line.startswith('VmHWM')) / 1000"


def cpu(work, repeats=1, clock=time.process_time):
    """The median CPU seconds of a call."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return sorted(times)[repeats // 2]


def wall(work, repeats=3):
    """The median seconds that one waits for a call."""
    return cpu(work, repeats, time.perf_counter)


def fresh_process(code, **environment):
    """The CPU seconds and the peak megabytes of a new Python that runs `code`. Linux only."""
    command = [sys.executable, "-c", code + _REPORT.replace("PEAK", _PEAK)]
    return json.loads(subprocess.check_output(command, env=os.environ | environment).splitlines()[-1])


def heading():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    chip = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())
    print(f"{chip}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Measure | Result |\n|---|---|")


def row(measure, result):
    print(f"| {measure} | {result} |", flush=True)
