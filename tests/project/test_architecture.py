"""The shape of the package: the order of its folders, and what one may know of another."""

import ast
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import catan_lab as cl
from catan_lab.races import races

ROOT, PACKAGE = Path(__file__).parents[2], Path(cl.__file__).parent
MODULES = {
    path.relative_to(PACKAGE): ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
    if path.relative_to(PACKAGE).parts[0] not in ("docs", "notebooks")
}


def test_folders_import_only_from_those_below_them():
    lint = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"
    result = subprocess.run([sys.executable, "-c", lint], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, "1 kept" in result.stdout) == (0, True), result.stdout + result.stderr


def imported_at_once(node):
    """The names that importing a module imports: all but those in functions, or for type checkers only."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        for child in node.orelse:
            yield from imported_at_once(child)
    elif not isinstance(node, ast.FunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from imported_at_once(child)


def test_folders_below_plotting_import_it_only_in_the_call_that_draws():
    for module, tree in MODULES.items():
        if module.parts[0] not in ("plotting", "widgets", "lessons", "cli.py"):
            assert [name for name in imported_at_once(tree) if name.startswith("catan_lab.plotting")] == [], module


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in ("_replace", "_asdict", "_fields", "_make")


def test_no_private_name_is_used_across_folders():
    """A subclass may use what it inherits, through `self`."""
    defined, used = defaultdict(set), set()
    for module, tree in MODULES.items():
        folder = module.parts[0]
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                defined[folder].add(node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                defined[folder].add(node.id)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                defined[folder].add(node.attr)
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls", "super()"):
                used.add((module, node.attr))
            elif isinstance(node, ast.ImportFrom) and node.module != "catan_lab":  # which gives the plumbing modules
                assert [alias.name for alias in node.names if is_private(alias.name)] == [], module
    ours = set().union(*defined.values())
    foreign = [(module, name) for module, name in used if name in ours - defined[module.parts[0]] and is_private(name)]
    assert foreign == []


def test_the_expert_sees_only_what_any_bot_sees():
    for module in ("expert", "planner"):
        attributes = [
            node for node in ast.walk(MODULES[Path(f"strategy/bots/{module}.py")]) if isinstance(node, ast.Attribute)
        ]
        assert [
            one.attr for one in attributes if ast.unparse(one.value).endswith("view") and is_private(one.attr)
        ] == []


def words_tested(tree):
    """The texts that code compares with, matches, or looks up."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare | ast.MatchValue):
            parts = ast.walk(node)
        elif isinstance(node, ast.Dict):
            parts = node.keys
        else:
            continue
        yield from (part.value for part in parts if isinstance(part, ast.Constant))


@pytest.mark.parametrize("race", races().values(), ids=races())
def test_only_a_races_own_modules_test_its_name_or_its_moves(race):
    own_words = {race.name, race.advance_kind}
    lab_views = Path("widgets/lab/shell.py")  # one of the lab's views has the name of a race
    for module, tree in MODULES.items():
        if module.parent != Path("races", race.name) and module != lab_views:
            assert own_words.isdisjoint(words_tested(tree)), module


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "loaded"),
    [
        ("pass", set()),
        ("cl.play('rally', seed=1), cl.play('regatta', seed=1)", set()),
        ("cl.time_to_afford(cl.Racer(cl.Board.beginners()), {'ore': 1})", {"numba"}),
    ],
)
def test_large_libraries_load_only_when_they_are_needed(code, loaded):
    large = "{'plotly', 'ipywidgets', 'numba', 'pandas'}"
    script = f"import sys, catan_lab as cl; {code}; print(*{large} & set(sys.modules))"
    assert set(subprocess.check_output([sys.executable, "-c", script], text=True).split()) == loaded
