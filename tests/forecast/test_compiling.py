"""Numba's cache, tried on a copy of the package."""

import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import catan_lab as cl
from catan_lab.forecast.kernels.compiling import kernel

PACKAGE = Path(cl.__file__).parent
# Prints a kernel's answer, and how often it was loaded from the cache.
PROBE = "from catan_lab.forecast.kernels.forward import turns_left as f; print(f(7, 3), f.stats.cache_hits.total())"
KERNELS = Path("forecast", "kernels")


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
@pytest.mark.parametrize("changed", ["simd.py", "__init__.py"])
def test_the_cache_serves_until_another_compiled_file_changes(installed, changed):
    assert [probe(installed), probe(installed)] == [["5", "0"], ["5", "1"]]
    with (installed / "catan_lab" / KERNELS / changed).open("a", encoding="utf-8") as file:
        file.write("MENDED = True\n")
    assert probe(installed) == ["5", "0"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def double_afresh(number=21):
    """A new kernel's answer, as in a new process, and whether it came from the cache."""

    @kernel
    def double(number):
        return 2 * number

    return double(number), bool(double.stats.cache_hits)


def fill_the_disk(monkeypatch, suffix=""):
    def replace(source, target, replace=os.replace):
        if str(target).endswith(suffix):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace)


DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "garbage": lambda content: random.Random(1).randbytes(len(content)),
    "zeros within": lambda content: content[:100] + bytes(len(content[100:900])) + content[900:],
}


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", [*DAMAGE, "unreadable"])
def test_a_damaged_cache_heals(cache, suffix, damage):
    double_afresh()
    (file,) = cache.rglob(f"*{suffix}")
    if damage == "unreadable":  # permissions do not stop root, but a link to itself does
        file.unlink()
        file.symlink_to(file)
    else:
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [double_afresh(), double_afresh()] == [(42, False), (42, True)]


def test_a_full_disk_only_costs_time_even_with_a_damaged_index(cache, monkeypatch):
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        assert double_afresh() == (42, False)
    assert [double_afresh(), double_afresh()] == [(42, False), (42, True)]
    next(cache.rglob("*.nbi")).write_bytes(b"")
    fill_the_disk(monkeypatch)
    assert double_afresh() == (42, False)


def test_a_save_that_failed_halfway_does_not_serve_other_code(cache, monkeypatch):
    double_afresh(21)
    next(cache.rglob("*.nbi")).unlink()
    fill_the_disk(monkeypatch, ".nbc")
    assert [double_afresh(0.25), double_afresh(0.25)] == [(0.5, False), (0.5, False)]


def test_no_other_file_is_compiled_in():
    """The cache would miss a change to it."""
    sources = {path.relative_to(PACKAGE): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    compiles = re.compile(r"(?m)^(import|from) numba|kernels\.compiling")
    assert {path.parent for path, text in sources.items() if compiles.search(text)} == {KERNELS}
    kernels = "".join(text for path, text in sources.items() if path.parent == KERNELS)
    imported = re.findall(r"(?m)^(?:from|import) (catan_lab.*)", kernels)
    assert all(re.match(r"catan_lab\.forecast\.kernels[. ]", line) for line in imported)
