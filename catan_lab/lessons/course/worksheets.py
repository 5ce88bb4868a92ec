"""A lesson on paper: the worksheet, and its answer key. Formulas become MathML, which browsers typeset themselves."""

from functools import lru_cache
from html import escape

import mistune
from latex2mathml.converter import convert

from catan_lab.lessons.course.page import page
from catan_lab.lessons.course.source import FilledLesson
from catan_lab.lessons.records import PREDICTION


class _Renderer(mistune.HTMLRenderer):
    """It trusts its input: users' texts have been through `as_markdown`, and the pictures are the kit's."""

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f'<img alt="{text}" src="{url}">'

    def inline_math(self, text: str) -> str:
        return convert(text)

    def block_math(self, text: str) -> str:
        return f'<div class="wide">{convert(text, display="block")}</div>'


_MARKDOWN = mistune.create_markdown(renderer=_Renderer(escape=False), plugins=["math", "table"])


@lru_cache(maxsize=512)  # a class's worksheets share most of their text
def _html(markdown: str) -> str:
    return str(_MARKDOWN(markdown))


def _title(filled: FilledLesson) -> str:
    return filled.cells[0].body.partition("\n")[0].removeprefix("# ")


def _heading(filled: FilledLesson, byline: str) -> str:
    seed = filled.lesson._seed
    board = "the beginners' board" if seed is None else f"board {seed}"
    return f'<h1>{escape(_title(filled))}</h1><p class="byline">{escape(byline)} · {board}</p>'


def worksheet(filled: FilledLesson, student: str | None) -> str:
    """All that can be done on paper, with room for each answer, and the hints at the end."""
    parts = [
        _heading(filled, f"Name: {'_' * 30 if student is None else student}"),
        _html(filled.cells[0].body.partition("\n")[2]),
    ]
    for kind, body, _ in filled.cells[1:]:
        if kind in ("text", "paper"):
            parts.append(_html(body))
        elif kind == "exercise":
            question = parts.pop()
            parts.append(f'<div class="question">{question}<div class="room"></div></div>')
    hints = [
        f"<li><code>{name}</code>: {escape(exercise.hints[0])}</li>"
        for name, exercise in filled.lesson._exercises().items()
        if exercise.hints
    ]
    parts.append(f"<h2>Hints</h2><ul>{''.join(hints)}</ul>")
    return page(_title(filled), "\n".join(parts))


def answer_key(filled: FilledLesson, student: str | None) -> str:
    """Each question with its worked solution, and the wrong answers that have a name."""
    parts = [_heading(filled, "Answer key" if student is None else f"Answer key for {student}")]
    for place, (kind, _, name) in enumerate(filled.cells):
        if kind == "exercise":
            question, solution = filled.cells[place - 1], filled.cells[place + 1]
            mistakes = "" if name == PREDICTION else _mistakes(filled, name)
            worked = f'<div class="solution">{_html(solution.body)}{mistakes}</div>'
            parts.append(f'<div class="question">{_html(question.body)}{worked}</div>')
    return page(f"Answer key: {_title(filled)}", "\n".join(parts))


def _mistakes(filled: FilledLesson, name: str) -> str:
    exercise = filled.lesson._exercise(name)
    numeric = {mistake: wrong for mistake, wrong in exercise.mistakes.items() if isinstance(wrong, int | float)}
    if not numeric:
        return ""
    listed = "; ".join(f"{wrong:.4g} ({escape(mistake)})" for mistake, wrong in numeric.items())
    return f'<p class="byline">Usual wrong answers: {listed}.</p>'
