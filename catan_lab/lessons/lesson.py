"""One lesson, as its notebook sees it."""

from collections import Counter
from copy import deepcopy
from functools import cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from catan_lab.checks import check_choice, check_int
from catan_lab.errors import ReadError
from catan_lab.figures import charts
from catan_lab.figures.style import SERIES, bars
from catan_lab.lessons import answers
from catan_lab.lessons.answers import Feedback, Message
from catan_lab.lessons.unit import LessonSetting, Unit

if TYPE_CHECKING:
    from catan_lab.widgets.experiment import Experiment

UNITS = ("spaces", "moments", "waiting", "conditions", "chains", "sampling", "paths", "decisions")


class Lesson:
    """One lesson of the probability course: its questions, hints, checks and experiment.

    The course's notebooks call it; it is also in `catan_lab.lessons`. A copy or a pickle takes along the prediction
    and the hints shown.

    Parameters
    ----------
    number : int
        From 1 to 8: sample spaces, expectation and variance, waiting times, conditional probability, Markov chains,
        simulation and intervals, shortest paths, and decisions.
    seed : int, optional
        Take the numbers from this seed's random board. By default, they come from the beginners' board.

    Attributes
    ----------
    board : Board
        The board that the questions are about.
    racer : Racer
        The student's position on it.
    given : types.SimpleNamespace
        The numbers that the questions name, such as ``given.chip``. Changing them does not change the answers.
    prediction : float or None
        The guess that `predict` recorded.

    Raises
    ------
    ReadError
        If there is no such lesson, or `seed` is not a whole number of 0 or more.

    Examples
    --------
    >>> import catan_lab as cl
    >>> lesson = cl.Lesson(1)
    >>> lesson.given.chip
    6
    """

    def __init__(self, number: int, *, seed: int | None = None) -> None:
        self._name = UNITS[check_int("a lesson's number", number, 1, len(UNITS)) - 1]
        self._setting = LessonSetting(None if seed is None else check_int("seed", seed, 0))
        self.board = self._setting.board
        self.racer = self._setting.racer
        # A copy, so that what a student does to these numbers cannot change the answers.
        self.given = SimpleNamespace(**deepcopy(self._unit.given))
        self.prediction: float | None = None
        self._revealed = False
        self._hinted = Counter[str]()  # the hints asked for, by exercise

    @cached_property
    def _unit(self) -> Unit:
        unit: Unit = import_module(f"catan_lab.lessons.units.{self._name}").unit(self._setting)
        return unit

    def __getstate__(self) -> dict[str, Any]:
        """The student's progress, which a copy does not share. The unit holds local functions, and is made again."""
        state = vars(self) | {"_hinted": self._hinted.copy()}
        state.pop("_unit", None)
        return state

    def _exercise(self, name: str) -> answers.Exercise:
        return self._unit.exercises[check_choice("an exercise", name, self._unit.exercises)]

    def ask(self, name: str) -> Message:
        """Show a question.

        Parameters
        ----------
        name : str
            The exercise's name, as its notebook gives it, or "prediction".

        Returns
        -------
        Message
            The question, which shows itself in a notebook.

        Raises
        ------
        ReadError
            If the lesson has no exercise of that name.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> lesson.ask("chance")
        What is the chance that one roll is 6?
        """
        questions = {"prediction": self._unit.prediction.question}
        questions |= {key: exercise.question for key, exercise in self._unit.exercises.items()}
        return Message(questions[check_choice("an exercise", name, questions)], SERIES[0])

    def predict(self, guess: object) -> Message:
        """Record a guess at the lesson's opening question. It can be changed until `reveal` has shown the answer.

        Parameters
        ----------
        guess : number or str
            A number, or a text such as "5/36" or "14%".

        Returns
        -------
        Message
            What was recorded, or why nothing was.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> lesson.predict(33)
        Recorded: 33 rolls.
        """
        if guess is None or guess is ...:
            return answers.unanswered()
        if self._revealed:
            return Message(f"You have seen the answer, so your prediction stays at {self.prediction:.4g}.")
        try:
            self.prediction = answers.read_number(guess)
        except ReadError as error:
            return Feedback(False, f"That was not recorded: {error}.")
        return Message(f"Recorded: {self.prediction:.4g} {self._unit.prediction.unit}.")

    def reveal(self) -> Any:
        """Draw the prediction against the answer. After that, the prediction stays.

        Returns
        -------
        plotly.graph_objects.Figure or Message
            The two bars, or a reminder if there is no prediction yet.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> recorded = lesson.predict(33)
        >>> [round(bar.y[0]) for bar in lesson.reveal().data]
        [33, 50]
        """
        if self.prediction is None:
            return Message("Make your prediction first, above. A wrong one teaches more than none.")
        from catan_lab.figures import spec

        self._revealed = True
        asked = self._unit.prediction
        values = {"your prediction": self.prediction, "the answer": asked.answer()}
        names = charts.named_ticks([f"{name}: {value:.4g}" for name, value in values.items()])
        guess, answer = values.values()
        traces = [bars([0], [guess], SERIES[1], 0.5), bars([1], [answer], SERIES[0], 0.5)]
        return spec.figure(charts.chart("", [charts.Panel("", asked.unit, traces, x=names)], (420, 170)))

    def experiment(self) -> "Experiment":
        """Try the lesson's idea with fresh dice.

        Returns
        -------
        Experiment
            A widget with a few choices and a chart. It needs a running kernel.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> lesson.experiment()
        <Experiment: throws 36, of two dice>
        """
        from catan_lab.widgets.experiment import Experiment

        return Experiment(self._unit.knobs, self._unit.experiment)

    def check(self, name: str, answer: object) -> Feedback:
        """Mark an answer, and name the mistake if it is a usual one.

        An answer within 1% is right, or a little more where it is simulated. So is one rounded to two digits. Counts
        must be exact. An answer that cannot be read, or a function that fails, gets a message and raises no error.

        Parameters
        ----------
        name : str
            The exercise's name, as its notebook gives it.
        answer : number, str or function
            A number, a text such as "5/36", "1 in 6" or "14%", or the function that the exercise asks for.

        Returns
        -------
        Feedback
            The verdict, with `correct` and `mistake`.

        Raises
        ------
        ReadError
            If the lesson has no exercise of that name.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> lesson.check("chance", "5/36")
        Right: 0.1389.
        """
        return answers.check(self._exercise(name), answer)

    def hint(self, name: str) -> Message:
        """Show one more hint on each call.

        Parameters
        ----------
        name : str
            The exercise's name, as its notebook gives it.

        Returns
        -------
        Message
            The hints so far.

        Raises
        ------
        ReadError
            If the lesson has no exercise of that name.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> lesson.hint("chance")
        Hint 1 of 2: Which outcomes are equally likely?
        """
        hints = self._exercise(name).hints
        self._hinted[name] += 1
        shown = hints[: self._hinted[name]]
        return Message("\n".join(f"Hint {number} of {len(hints)}: {hint}" for number, hint in enumerate(shown, 1)))
