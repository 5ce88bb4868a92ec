"""One lesson, as its notebook sees it."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from catan_lab import __version__
from catan_lab._checks import check_bool, check_choice, check_type
from catan_lab._display import figure
from catan_lab.errors import ReadError
from catan_lab.lessons import answers, records
from catan_lab.lessons.content import Content, Edition
from catan_lab.lessons.records import PREDICTION, AnswerRecord, Feedback, Message, Numbers
from catan_lab.plotting import charts
from catan_lab.plotting.style import SERIES, Spec, bars

if TYPE_CHECKING:
    from catan_lab.widgets.chart import Experiment

_PREDICT_FIRST = "Make your prediction first, above, and run this cell again. A wrong one teaches more than none."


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
        restart of the kernel. Each `student` has their own. The students' notebooks do this.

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
        self._edition = edition = Edition(number, seed, varied)
        if student is not None:
            check_type("student", student, str)
        self._student = student
        self.racer = edition.content.racer
        self.board = self.racer.board
        # A copy, so that what a student does to these numbers cannot change the answers.
        self.given = SimpleNamespace(**deepcopy(edition.content.given))
        self._hinted = Counter[str]()  # the hints asked for, by exercise
        # In a roster's copies the seed tells namesakes apart, so tidying a name loses no progress.
        whose = records.plain_name(student or "", keep_number=not varied)
        self._file = records.file_for(edition.number, edition.seed, whose) if check_bool("remember", remember) else None
        self._progress = records.Progress()
        self._recall()

    def __getstate__(self) -> dict[str, Any]:
        """A copy gets its own copy of the student's progress and of the added questions."""
        return vars(self) | deepcopy({name: vars(self)[name] for name in ("_hinted", "_progress", "_edition")})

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

    def _record(self, name: str, answer: Numbers | None) -> AnswerRecord:
        """It is left in the running cell at once."""
        tries = deepcopy(self._progress.tries.get(name, []))
        whose = (self._edition.number, self._edition.seed, self._edition.varied, self._student)
        record = AnswerRecord(*whose, name, answer, tries, time.time(), __version__)
        record.leave_in_cell()
        return record

    def _exercise(self, name: str) -> answers.Exercise:
        exercises = self._edition.exercises()
        return exercises[check_choice("an exercise", name, exercises)]

    def ask(self, name: str) -> Message:
        """Show the question of the exercise with this name, or that of the "prediction"."""
        questions = self._edition.questions()
        return Message(questions[check_choice("an exercise", name, questions)], SERIES[0])

    def predict(self, guess: object) -> Message:
        """Record a guess at the lesson's opening question.

        It can be changed until the answer may have been seen: in the experiment, `reveal` or `after_prediction`.
        Where the question asks for a percentage, 25, "25%" and "1 in 4" all mean the same.

        Examples
        --------
        >>> lesson = cl.Lesson(1)
        >>> lesson.predict(33)
        Recorded: 33 rolls.
        """
        with self._changing_progress() as progress:
            reply = self._take_guess(guess, progress)
        record = self._record(PREDICTION, None if self.prediction is None else [self.prediction])
        return Message(reply, record=record) if isinstance(reply, str) else Feedback(*reply, record)

    def _take_guess(self, guess: object, progress: records.Progress) -> str | answers.Verdict:
        """What the prediction now is, or the verdict on a guess that is blank or cannot be read."""
        unit = self._edition.content.prediction.unit
        is_blank = guess is None or guess is ...
        if progress.prediction is not None:
            standing = f"{progress.prediction:.4g} {unit}"
            if progress.has_seen_answer:
                return f"You have gone on to see results, so your prediction stays at {standing}."
            if is_blank:
                return f"Recorded earlier: {standing}."
        if is_blank:
            return answers.UNANSWERED
        try:
            progress.prediction = answers.read_guess(guess, unit)
        except ReadError as error:
            return answers.Verdict(False, f"That was not recorded: {error}.")
        return f"Recorded: {progress.prediction:.4g} {unit}."

    def reveal(self) -> Any:
        """Draw the prediction against the answer, after which it stays. Without a prediction, give a reminder."""
        if self.prediction is None:
            return Message(_PREDICT_FIRST)
        self._note_answer_seen()
        return figure(_guess_against_truth(self.prediction, self._edition))

    def after_prediction(self, result: object) -> Any:
        """Hold back a result that would give the opening question away, until there is a prediction.

        `result` is anything that a cell can show, such as a figure. Once it has been shown, the prediction stays.

        Examples
        --------
        >>> lesson = cl.Lesson(1)
        >>> lesson.after_prediction(50)
        Make your prediction first...
        >>> recorded = lesson.predict(33)
        >>> lesson.after_prediction(50)
        50
        """
        if self.prediction is None:
            return Message(_PREDICT_FIRST)
        self._note_answer_seen()
        return result

    def experiment(self) -> "Experiment":
        """Try the lesson's idea with fresh dice. Once it has drawn a chart, the prediction stays.

        While there is no prediction, it asks for one, and draws nothing until a button is pressed. The widget has a
        few choices and a chart, and needs a running kernel.
        """
        from catan_lab.widgets.chart import Experiment

        content = self._edition.content

        def chart(*arguments: object) -> Spec:
            self._note_answer_seen()
            return content.experiment(*arguments)

        opening = _waiting_experiment(content) if self.prediction is None else None
        return Experiment(content.knobs, chart, opening)

    def check(self, name: str, answer: object) -> Feedback:
        """Mark an answer, and name the mistake if it is a usual one.

        An answer within 1% is right, or a little more where it is simulated. So is one rounded to two digits, unless
        a usual mistake rounds to the same: then more digits are asked for. Counts must be exact. An answer that cannot
        be read, or a function that fails, gets a message and raises no error.

        It leaves a record of the answer in its cell's output, for `catan-lab mark`.

        Parameters
        ----------
        name : str
            The exercise's name, as its notebook gives it.
        answer : number, str or function
            A number, a text such as "5/36", "1 in 6" or "13.9%", or the function that the exercise asks for.

        Returns
        -------
        Feedback
            The verdict, with `correct` and `mistake`.

        Examples
        --------
        >>> lesson = cl.Lesson(1)
        >>> lesson.check("chance", "5/36")
        Right: 0.1389.
        """
        numbers, verdict = answers.check(self._exercise(name), answer)
        if numbers is not None:
            with self._changing_progress() as progress:
                progress.add_try(name, numbers)
        return Feedback(*verdict, self._record(name, numbers))

    def hint(self, name: str) -> Message:
        """Show the hints for the exercise with this name: one more on each call."""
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
        self._edition.add(answers.checked(name, question, answer, hints, mistakes, within, solution))

    def load_questions(self, packed: str) -> None:
        """Add the questions that `catan-lab course --questions` packed into a student's notebook. It runs no code.

        `packed` is the text that stands in the notebook's cell.
        """
        for question in answers.unpack(packed):
            self._edition.add(question)


class TeachersLesson(Lesson):
    """The lesson to which a teacher's file adds its questions. Unlike a student's, it gives up its answers."""

    def edition(self) -> Edition:
        return self._edition


def _waiting_experiment(content: Content) -> Spec:
    """It has the size and the axes of the experiment's real charts, since a live chart cannot gain any."""
    layout = content.experiment(np.random.default_rng(), *(options[0] for options in content.knobs.values()))["layout"]
    hidden = {name: axis | {"visible": False} for name, axis in layout.items() if name[1:].startswith("axis")}
    title = layout["title"] | {"text": "Make your prediction first, above. Then press “run again”."}
    return {"data": [], "layout": layout | hidden | {"title": title}}


def _guess_against_truth(guess: float, edition: Edition) -> Spec:
    names = charts.named_ticks([f"your prediction: {guess:.4g}", f"the answer: {edition.truth:.4g}"])
    traces = [bars([0], [guess], SERIES[1], 0.5), bars([1], [edition.truth], SERIES[0], 0.5)]
    panel = charts.Panel("", edition.content.prediction.unit, traces, x=names, name_room=140)
    return charts.chart("", [panel], (280, 170))
