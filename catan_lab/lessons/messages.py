"""What a lesson says in a cell's output."""

from html import escape
from typing import Any

from catan_lab.lessons import records

_GREY = "#5d6570"
_VERDICT_COLOURS = {True: "#00876c", False: "#d55e00", None: _GREY}


class Message:
    """Text for a cell's output, which may take the record of an answer along."""

    def __init__(self, text: str, colour: str = _GREY) -> None:
        self._text = text
        self._colour = colour
        self._record: records.Record | None = None

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {self._colour}; padding: 4px 10px; white-space: pre-line; font-size: 14px"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{escape(self._text)}</div>'

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        return {} if self._record is None else {records.MIME_TYPE: self._record.stored()}

    def __repr__(self) -> str:
        return self._text


class Feedback(Message):
    """The verdict on an answer, from `Lesson.check`. It shows itself, and is true if the answer was right.

    Attributes
    ----------
    correct : bool or None
        Whether the answer was right; None while there is no answer.
    mistake : str or None
        The name of the usual mistake that gives this answer, if there is one.

    Examples
    --------
    >>> import catan_lab as cl
    >>> feedback = cl.Lesson(1).check("chance", "1/11")
    >>> feedback.correct, feedback.mistake
    (False, 'eleven equally likely totals')
    """

    def __init__(self, correct: bool | None, text: str, mistake: str | None = None) -> None:
        super().__init__(text, _VERDICT_COLOURS[correct])
        self.correct = correct
        self.mistake = mistake

    def __bool__(self) -> bool:
        return bool(self.correct)


def unanswered() -> Feedback:
    return Feedback(None, "Not answered yet. Put your answer in place of the three dots.")
