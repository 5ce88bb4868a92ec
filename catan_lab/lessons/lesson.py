"""One lesson, as its notebook sees it."""

import time
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from catan_lab._checks import check_bool, check_choice, check_int, check_type
from catan_lab.errors import ReadError, quote
from catan_lab.lessons import answers, records
from catan_lab.lessons import unit as prediction_charts
from catan_lab.lessons.answers import read_guess
from catan_lab.lessons.records import PREDICTION, AnswerRecord, Feedback, Message, Numbers, unanswered
from catan_lab.lessons.unit import Unit
from catan_lab.lessons.units import UNITS, make_unit
from catan_lab.plotting.style import SERIES, Spec
from catan_lab.version import __version__

if TYPE_CHECKING:
    from catan_lab.widgets.chart import Experiment


class Lesson:
    """One lesson of the probability course: its questions, hints, checks and experiment.

    The course's notebooks call it; it is also in `catan_lab.lessons`. A copy or a pickle takes along the prediction,
    the hints shown and any added questions.

    Parameters
    ----------
    number : int
        From 1 to 8: sample spaces, expectation and variance, waiting times, conditional probability, Markov chains,
        simulation and intervals, shortest paths, and decisions.
    seed : int, optional
        Take the numbers from this seed's random board. By default, they come from the beginners' board.
    varied : bool, default False
        Let the seed choose from a wider range of numbers than the board itself suggests, so that fewer students
        share an answer. The copies for a roster do.
    student : str, optional
        The name under which `catan-lab mark` lists this notebook's answers.
    remember : bool, default False
        Keep the prediction and the answers tried in a hidden file in the working folder, so that they outlast a
        restart of the kernel. The students' notebooks do.

    Attributes
    ----------
    board : Board
        The board that the questions are about.
    racer : Racer
        The student's position on it.
    given : types.SimpleNamespace
        The numbers that the questions name, such as ``given.chip``. Changing them does not change the answers.

    Raises
    ------
    ReadError
        If there is no such lesson, `seed` is not a whole number of 0 or more, or the hidden file is damaged.

    Examples
    --------
    >>> import catan_lab as cl
    >>> lesson = cl.Lesson(1)
    >>> lesson.given.chip
    6
    """

    def __init__(
        self,
        number: int,
        *,
        seed: int | None = None,
        varied: bool = False,
        student: str | None = None,
        remember: bool = False,
    ) -> None:
        self._number = check_int("a lesson's number", number, 1, len(UNITS))
        self._seed = None if seed is None else check_int("seed", seed, 0)
        self._varied = check_bool("varied", varied)
        if student is not None:
            check_type("student", student, str)
        self._student = student
        self.racer = self._unit.racer
        self.board = self.racer.board
        # A copy, so that what a student does to these numbers cannot change the answers.
        self.given = SimpleNamespace(**deepcopy(self._unit.given))
        self._own: dict[str, answers.OwnQuestion] = {}
        self._hinted = Counter[str]()  # the hints asked for, by exercise
        self._file = records.file_for(self._number, self._seed) if check_bool("remember", remember) else None
        self._progress = records.Progress()
        self._recall()

    @cached_property
    def _unit(self) -> Unit:
        return make_unit(self._number, self._seed, self._varied)

    def __getstate__(self) -> dict[str, Any]:
        """The student's progress, which a copy does not share. The unit holds local functions, and is made again."""
        state = vars(self) | deepcopy({name: vars(self)[name] for name in ("_hinted", "_progress", "_own")})
        state.pop("_unit", None)
        return state

    @property
    def prediction(self) -> float | None:
        """The guess that `predict` recorded, or None."""
        return self._progress.prediction

    def _recall(self) -> None:
        if self._file is not None and self._file.exists():
            self._progress = records.load(self._file)

    @contextmanager
    def _changing_progress(self) -> Iterator[records.Progress]:
        """The file is read first, since an experiment on the screen may belong to an earlier run of the first cell."""
        self._recall()
        before = deepcopy(self._progress)
        yield self._progress
        if self._file is not None and self._progress != before:
            records.save(self._file, self._progress)

    def _note_answer_seen(self) -> None:
        with self._changing_progress() as progress:
            progress.has_seen_answer = True

    def _record(self, message: Message, name: str, answer: Numbers | None) -> None:
        tries = deepcopy(self._progress.tries.get(name, []))
        whose = (self._number, self._seed, self._varied, self._student)
        message._record = AnswerRecord(*whose, name, answer, tries, time.time(), __version__)

    def _exercises(self) -> dict[str, answers.Exercise]:
        return {**self._unit.exercises, **{name: own.exercise() for name, own in self._own.items()}}

    def _exercise(self, name: str) -> answers.Exercise:
        exercises = self._exercises()
        return exercises[check_choice("an exercise", name, exercises)]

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
        questions = {PREDICTION: self._unit.prediction.question}
        questions |= {key: exercise.question for key, exercise in self._exercises().items()}
        return Message(questions[check_choice("an exercise", name, questions)], SERIES[0])

    def predict(self, guess: object) -> Message:
        """Record a guess at the lesson's opening question.

        It can be changed until the answer may have been seen: in the experiment, `reveal` or `after_prediction`.

        Parameters
        ----------
        guess : number or str
            A number. Where the question asks for a percentage, 25, "25%" and "1 in 4" all mean the same.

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
        with self._changing_progress() as progress:
            message = self._take_guess(guess, progress)
        self._record(message, PREDICTION, None if self.prediction is None else [self.prediction])
        return message

    def _take_guess(self, guess: object, progress: records.Progress) -> Message:
        unit = self._unit.prediction.unit
        is_blank = guess is None or guess is ...
        if progress.prediction is not None:
            standing = f"{progress.prediction:.4g} {unit}"
            if progress.has_seen_answer:
                return Message(f"You have gone on to see results, so your prediction stays at {standing}.")
            if is_blank:
                return Message(f"Recorded earlier: {standing}.")
        if is_blank:
            return unanswered()
        try:
            progress.prediction = read_guess(guess, unit)
        except ReadError as error:
            return Feedback(False, f"That was not recorded: {error}.")
        return Message(f"Recorded: {progress.prediction:.4g} {unit}.")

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
            return _predict_first()
        from catan_lab.plotting import spec

        self._note_answer_seen()
        return spec.figure(prediction_charts.guess_against_answer(self.prediction, self._unit.prediction))

    def after_prediction(self, result: object) -> Any:
        """Hold back a result that would give the opening question away, until there is a prediction.

        Parameters
        ----------
        result : object
            Anything that a cell can show, such as a figure.

        Returns
        -------
        object
            The result, after which the prediction stays; or a reminder if there is no prediction yet.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> lesson.after_prediction(50)
        Make your prediction first...
        >>> recorded = lesson.predict(33)
        >>> lesson.after_prediction(50)
        50
        """
        if self.prediction is None:
            return _predict_first()
        self._note_answer_seen()
        return result

    def experiment(self) -> "Experiment":
        """Try the lesson's idea with fresh dice. Once it has drawn a chart, the prediction stays.

        While there is no prediction, it asks for one, and draws nothing until a button is pressed.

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
        from catan_lab.widgets.chart import Experiment

        def chart(*arguments: object) -> Spec:
            self._note_answer_seen()
            return self._unit.experiment(*arguments)

        opening = prediction_charts.waiting_experiment(self._unit) if self.prediction is None else None
        return Experiment(self._unit.knobs, chart, opening)

    def check(self, name: str, answer: object) -> Feedback:
        """Mark an answer, and name the mistake if it is a usual one.

        An answer within 1% is right, or a little more where it is simulated. So is one rounded to two digits. Counts
        must be exact. An answer that cannot be read, or a function that fails, gets a message and raises no error.

        As the last line of a cell, it leaves a record of the answer in the notebook, for `catan-lab mark`.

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
        numbers, feedback = answers.check(self._exercise(name), answer)
        if numbers is not None:
            with self._changing_progress() as progress:
                progress.add_try(name, numbers)
        self._record(feedback, name, numbers)
        return feedback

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
        if not hints:
            return Message("This question has no hints.")
        self._hinted[name] += 1
        shown = hints[: self._hinted[name]]
        return Message("\n".join(f"Hint {number} of {len(hints)}: {hint}" for number, hint in enumerate(shown, 1)))

    def add_question(
        self,
        name: str,
        question: str,
        *,
        answer: float,
        hints: Sequence[str] = (),
        mistakes: Mapping[str, tuple[float, str]] | None = None,
        within: float = answers.USUAL_TOLERANCE,
        solution: str = "",
    ) -> None:
        """Add a question of your own, which `ask`, `hint` and `check` then treat like the others.

        To put it in every student's notebook, see `--questions` in the course's guide. All its texts are plain text.

        Parameters
        ----------
        name : str
            One word, by which it is checked. A second question of the same name replaces the first.
        question : str
            What the student reads.
        answer : float or int
            Work it out from `board`, `racer` or `given`, and each student gets their own. An int must be met exactly.
        hints : list of str, optional
            They are shown one more at a time.
        mistakes : dict, optional
            By each mistake's name, the answer that it leads to and what to tell the student. One that comes too near
            the right answer on this board is left out, with a warning.
        within : float, default 0.01
            The error that still counts as right, as a share of the answer.
        solution : str, optional
            The working, for the teacher's copy.

        Raises
        ------
        ReadError
            If an argument cannot be read, or one of the lesson's own exercises has that name.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> p = (6 - abs(lesson.given.chip - 7)) / 36
        >>> lesson.add_question(
        ...     "twice",
        ...     f"What is the chance that two rolls are both {lesson.given.chip}?",
        ...     answer=p * p,
        ...     hints=["The rolls are independent."],
        ...     mistakes={"adding for both": (p + p, "For this and that, multiply.")},
        ... )
        >>> lesson.check("twice", 10 / 36)
        Not yet. A usual mistake: adding for both. For this and that, multiply.
        """
        self._add(answers.checked(name, question, answer, hints, mistakes, within, solution))

    def load_questions(self, packed: str) -> None:
        """Add the questions that `catan-lab course --questions` packed into a student's notebook. It runs no code.

        Parameters
        ----------
        packed : str
            The text that stands in the notebook's cell.

        Raises
        ------
        ReadError
            If the text is damaged.

        Examples
        --------
        >>> import catan_lab as cl
        >>> lesson = cl.Lesson(1)
        >>> lesson.load_questions(
        ...     "eyJmb3JtYXQiOiAxLCAicXVlc3Rpb25zIjogW1siZmFjZXMiLCAiSG93IG1hbnkg"
        ...     "ZmFjZXMgaGFzIGEgZGllPyIsIDYsIFtdLCB7fSwgMC4wMSwgIiJdXX0="
        ... )
        >>> lesson.ask("faces")
        How many faces has a die?
        """
        for question in answers.unpack(packed):
            self._add(question)

    def _add(self, own: answers.OwnQuestion) -> None:
        if own.name == PREDICTION or own.name in self._unit.exercises:
            raise ReadError(f"lesson {self._number} already has a question called {quote(own.name)}; use another name")
        for mistake in own.exercise().key().unnoticed_mistakes():
            del own.mistakes[mistake]
            about = f"in the question {quote(own.name)}, the mistake {quote(mistake)}"
            warnings.warn(f"{about} comes too near the answer to be told from it, and is left out", stacklevel=3)
        self._own[own.name] = own


def _predict_first() -> Message:
    return Message("Make your prediction first, above, and run this cell again. A wrong one teaches more than none.")
