"""How an error looks in a notebook."""

import re

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


@pytest.fixture
def shown_for(tmp_path):
    """The lines that a cell's error shows, without their colours."""
    shell = InteractiveShell(ipython_dir=str(tmp_path), config=Config(HistoryManager={"enabled": False}))

    def run(cell):
        shown = []
        shell._showtraceback = lambda _kind, _error, lines: shown.extend(lines)  # as a kernel does
        shell.run_cell(f"import catan_lab as cl\n{cell}")
        return re.sub(r"\x1b\[\d+m", "", "\n".join(shown)).splitlines()

    yield run
    shell.cleanup()


def test_the_message_comes_first_and_then_only_the_users_own_line(shown_for):
    assert shown_for("cl.Board.random(1, chips='spirl')") == [
        "ReadError: chips must be one of spiral, shuffled, not 'spirl' (did you mean spiral?)",
        "  line 2 of the cell: cl.Board.random(1, chips='spirl')",
    ]


@pytest.mark.parametrize("fault", ["{}['ore']", "cl.Rules(laps=0)"])
@pytest.mark.parametrize(
    "call",
    [
        "cl.play('rally', bots=[mine] * 3, seed=1)",
        pytest.param("cl.simulate('rally', bots=[mine] * 3, games=8, seed=1, workers=2)", marks=pytest.mark.slow),
    ],
)
def test_the_faulty_line_of_a_users_bot_is_shown(fault, call, shown_for):
    message, *rest = shown_for(f"def mine(view):\n    return {fault}\n{call}")
    assert re.match("GameError: .*the bot mine", message)
    assert [line for line in rest if re.search("line 3(, in| of) mine", line)] != []
