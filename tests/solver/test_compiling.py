"""Numba's cache, tried on a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import catan_lab as cl

PACKAGE = Path(cl.__file__).parent
# Prints a kernel's answer, and how often it was loaded from the cache.
PROBE = "from catan_lab.solver.kernels.forward import turns_left as f; print(f(7, 3), f.stats.cache_hits.total())"
KERNELS = Path("solver", "kernels")


@pytest.fixture
def installed(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "catan_lab", ignore=shutil.ignore_patterns("__pycache__", "notebooks"))
    return tmp_path


def probe(folder):
    own = {"HOME": folder / "home", "XDG_CACHE_HOME": folder / "home", "NUMBA_CACHE_DIR": "", "PYTHONPATH": folder}
    environment = os.environ | {name: str(value) for name, value in own.items()}
    return subprocess.check_output([sys.executable, "-c", PROBE], cwd=folder, env=environment, text=True).split()


@pytest.mark.slow
def test_kernels_compile_where_no_cache_can_be_written(installed):
    # Permissions do not stop root, but a file in each folder's place does.
    (installed / "home").touch()
    (installed / "catan_lab" / KERNELS / "__pycache__").touch()
    assert probe(installed) == probe(installed) == ["5", "0"]


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["simd.py", "tables.py"])
def test_the_cache_serves_until_another_compiled_file_changes(installed, changed):
    assert [probe(installed), probe(installed)] == [["5", "0"], ["5", "1"]]
    with (installed / "catan_lab" / KERNELS / changed).open("a", encoding="utf-8") as file:
        file.write("MENDED = True\n")
    assert probe(installed) == ["5", "0"]


def test_no_other_file_is_compiled_in():
    """The cache would miss a change to it."""
    sources = {path.relative_to(PACKAGE): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    compiles = re.compile(r"(?m)^(import|from) numba|kernels\.compiling")
    assert {path.parent for path, text in sources.items() if compiles.search(text)} == {KERNELS}
    kernels = "".join(text for path, text in sources.items() if path.parent == KERNELS)
    imported = re.findall(r"(?m)^(?:from|import) (catan_lab.*)", kernels)
    assert all(line.startswith("catan_lab.solver.kernels.") for line in imported)
