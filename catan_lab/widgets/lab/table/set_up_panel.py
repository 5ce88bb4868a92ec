"""The form that starts a game, or changes who plays in one."""

from collections.abc import Callable
from functools import partial

from catan_lab.errors import RuleError
from catan_lab.game.game import NAMES, Game
from catan_lab.races import races
from catan_lab.strategy.bots.play import BOTS
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.lab.position import NOBODY
from catan_lab.widgets.lab.table.match import PEOPLE, PERSON, UNSEEN, Moment
from catan_lab.widgets.lab.table.table_state import TableState
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.controls import Controls, Question, read_whole_number, show, write


class SetUpPanel:
    """Its widgets hold the choices themselves, until a button is pressed. `close` is called once there is a game."""

    def __init__(self, state: LabState, table: TableState, make: Controls, close: Callable[[], None]) -> None:
        self._state, self._table, self._close = state, table, close
        self._question = Question(make)
        self._race = make.choice("Race", {race.title: name for name, race in races().items()}, self._on_change)
        self._dice = make.choice("Dice and cards", {"random": False, "from a real table": True}, self._on_change)
        self._seats, self._names = [], []
        for seat in range(1, len(NAMES) + 1):
            options = [*PEOPLE, *BOTS]
            if seat == len(NAMES):  # only the last seat may stay empty
                options.append(NOBODY)
            usual = PERSON if seat == 1 else "planner"
            self._seats.append(make.menu(f"Seat {seat}", options, self._on_change, value=usual))
            self._names.append(make.html())
        self._seed = make.text("Seed", self._on_change, "any")
        self._go_on_button = make.button("go on with this game", self._go_on)
        seats = map(make.row, self._seats, self._names)
        explanation = "An unseen opponent sits at a real table: you record the moves, and never see the cards."
        self.widget = make.column(
            self._race,
            self._dice,
            *seats,
            make.html(markup.note(explanation)),
            make.row(self._seed, make.button("new game", self._new_game, look="main"), self._go_on_button),
            self._question.widget,
        )

    def _on_change(self, _value: object) -> None:
        self._question.drop()  # it was about other choices

    def copy_game(self) -> None:
        """Start from how the game at the table is played."""
        now = self._table.now
        if now.game.variant in races():
            self._race.value = now.game.variant
        self._dice.value = now.real_dice
        for seat, controller in zip(self._seats, (*now.controllers, NOBODY), strict=False):
            seat.value = controller
        self._question.drop()

    def _seated(self) -> tuple[str, ...]:
        seated = tuple(seat.value for seat in self._seats if seat.value != NOBODY)
        if UNSEEN in seated and not self._dice.value:
            raise RuleError("an unseen opponent needs dice and cards from a real table")
        return seated

    def _new_game(self) -> None:
        seated, racer = self._seated(), self._state.position.racer
        seed = read_whole_number("the seed", self._seed.value)
        game = Game(self._race.value, board=racer.board, rules=racer.rules, players=NAMES[: len(seated)], seed=seed)
        start = partial(self._start, Moment(game, seated, self._dice.value))
        if self._table.is_unsaved and not self._table.now.stopped:
            self._question.ask("The game at the table is not saved. Start a new one?", "start the new game", start)
        else:
            start()

    def _start(self, moment: Moment) -> None:
        self._table.open(moment)
        self._close()

    def _go_on(self) -> None:
        now, seated = self._table.now, self._seated()
        if len(seated) != len(now.controllers):
            raise RuleError(f"this game has {len(now.controllers)} players; fill as many seats, or start a new game")
        self._start(Moment(now.game, seated, self._dice.value, postponed=now.postponed))

    def code(self) -> str:
        """The call that makes the game which the form describes."""
        players = NAMES[: sum(seat.value != NOBODY for seat in self._seats)]
        seed = self._seed.value.strip()
        seeded = f", seed={int(seed)}" if seed.isdecimal() else ""
        return f'cl.Game("{self._race.value}", board=board, rules=me.rules, players={players}{seeded})'

    def draw(self) -> None:
        now = self._table.history.now
        names = (*now.game.players, NAMES[-1]) if now else NAMES
        for label, name in zip(self._names, names, strict=False):
            write(label, markup.tag("span", name, class_="name"))
        show(self._go_on_button, now)
