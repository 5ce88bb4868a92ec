"""`catan-lab course --install`: a lesson on a machine that does not have the kit."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support import course

from catan_lab.cli import main

ROOT = Path(__file__).parents[2]


@pytest.mark.long
def test_the_first_cell_installs_the_kit_and_the_lesson_goes_on(tmp_path, monkeypatch):
    wheels = tmp_path / "a shared folder"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", wheels], cwd=ROOT, check=True)
    (wheel,) = wheels.iterdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    assert main(["course", "course", "--install", str(wheel.relative_to(tmp_path))]) == 0

    builder = venv.EnvBuilder(with_pip=True)
    builder.create("empty")
    python = builder.ensure_directories(tmp_path / "empty").env_exec_cmd
    subprocess.run([python, "-m", "pip", "install", "--quiet", "ipykernel"], check=True)
    assert subprocess.run([python, "-c", "import catan_lab"], capture_output=True).returncode == 1
    # As `pip uninstall` leaves it, once Numba has cached a kernel.
    (next(tmp_path.glob("empty/**/site-packages")) / "catan_lab/forecast/kernels/__pycache__").mkdir(parents=True)
    (tmp_path / "kernels" / "empty").mkdir(parents=True)
    start = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (tmp_path / "kernels/empty/kernel.json").write_text(
        json.dumps({"argv": start, "display_name": "empty", "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))

    notebook = nbformat.read("course/teacher/1_sample_spaces.ipynb", 4)
    NotebookClient(notebook, kernel_name="empty", resources={"metadata": {"path": "course/teacher"}}).execute()
    assert [text[:5] for text in course.verdicts(notebook).values()] == ["Right"] * 6
    firsts = {nbformat.read(path, 4).cells[0].source for path in tmp_path.glob("course/*/*.ipynb")}
    assert firsts == {notebook.cells[0].source}


@pytest.mark.parametrize("source", ["", 'a" && echo "b', "$HOME/kit.whl", "a\nb", "--pre"])
def test_a_source_that_a_shell_would_act_on_is_refused(source, tmp_path, capsys):
    assert main(["course", str(tmp_path), f"--install={source}"]) == 1
    assert ("cannot install from" in capsys.readouterr().err, list(tmp_path.iterdir())) == (True, [])


@pytest.mark.parametrize("source", ["catan-lab", "Catan_Lab==0.3.0", "catan-lab[dask]"])
def test_the_kits_bare_name_is_not_looked_up_in_an_index(source, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["course", "stats", "--install", source]) == 1
    assert "in no package index" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("is_written_first", [False, True])
def test_every_notebook_begins_with_the_install(tmp_path, is_written_first):
    if is_written_first:
        assert main(["course", str(tmp_path)]) == 0
    assert main(["course", str(tmp_path), "--install", "https://example.org/kit.whl"]) == 0
    firsts = [nbformat.read(path, 4).cells[0].source for path in tmp_path.glob("*/*.ipynb")]
    assert ['%pip install --quiet "https://example.org/kit.whl"' in source for source in firsts] == [True] * 16
