"""The page for the next class: predictions against the truth, hard exercises and common mistakes. It names nobody."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from catan_lab._display import counted, picture_bundle
from catan_lab.lessons.course.page import page
from catan_lab.lessons.marking.marks import BLANK, MARKED, RIGHT, WRONG, Mark
from catan_lab.lessons.mistakes import MISTAKES
from catan_lab.lessons.records import PREDICTION
from catan_lab.plotting import charts, svg
from catan_lab.plotting.style import INK, PAPER, SERIES, dots, faded, lines, words

_CLOSE = 0.1  # a prediction within this share of the truth counts as close
_CHART_REACH = 2.5  # times the largest truth; a wilder guess is drawn at the edge
_MOST_MISTAKES = 5


def class_page(marks: Sequence[Mark], titles: Mapping[int, str]) -> str:
    by_lesson = defaultdict(list)
    for mark in marks:
        if mark.status == MARKED:
            by_lesson[mark.lesson].append(mark)
    sections = [_section(titles[lesson], by_lesson[lesson]) for lesson in sorted(by_lesson)]
    body = "\n".join(sections) if sections else "<p>No notebook with answers has been handed in yet.</p>"
    return page("How the class did", f"<h1>How the class did</h1>\n{body}")


def _section(title: str, marks: Sequence[Mark]) -> str:
    count = counted(len(marks), "notebook")
    return "\n".join(
        [
            f'<h2>{escape(title)}</h2><p class="byline">From {count}. The questions are quoted from one of them.</p>',
            f"<h3>Predictions against the truth</h3>{_predictions(marks)}",
            f"<h3>The exercises, the hardest first</h3>{_exercises(marks)}",
            f"<h3>The commonest mistakes</h3>{_mistakes(marks)}",
        ]
    )


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in heading)
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def _predictions(marks: Sequence[Mark]) -> str:
    question = f"<blockquote><p>{escape(marks[0].key.questions[PREDICTION])}</p></blockquote>"
    pairs = [(mark.key.truth, mark.prediction) for mark in marks if mark.prediction is not None]
    if not pairs:
        return f"{question}<p>Nobody made a prediction.</p>"
    low = sum(guess < truth - _CLOSE * abs(truth) for truth, guess in pairs)
    high = sum(guess > truth + _CLOSE * abs(truth) for truth, guess in pairs)
    truths, guesses = zip(*pairs, strict=True)
    unit = escape(marks[0].key.unit)
    summary = (
        f"Of {counted(len(pairs), 'prediction')}: {low} too low, {len(pairs) - low - high} within {_CLOSE:.0%}, and "
        f"{high} too high. The median prediction was {statistics.median(guesses):.4g} {unit}, and the median truth "
        f"{statistics.median(truths):.4g}."
    )
    return f"{question}<p>{summary}</p>{_prediction_chart(pairs, unit)}"


def _prediction_chart(pairs: Sequence[tuple[float, float]], unit: str) -> str:
    largest = max(1.0, *(truth for truth, _ in pairs))
    edge = _CHART_REACH * largest
    shown = Counter((truth, guess) for truth, guess in pairs if 0 <= guess <= edge)
    shared = {point: count for point, count in shown.items() if count > 1}
    beyond = [(truth, edge if guess > 0 else 0) for truth, guess in pairs if not 0 <= guess <= edge]
    traces = [
        lines([[(0, 0), (1.1 * largest, 1.1 * largest)]], INK, 1.5, "dash", name="a perfect prediction"),
        dots(list(shown), 14, faded(SERIES[0], 0.75), PAPER, name="a student, or as many as it says"),
        words(list(shared), map(str, shared.values()), 10, PAPER),
    ]
    if beyond:
        traces.append(dots(beyond, 11, SERIES[1], PAPER, symbol="diamond", name="off the chart"))
    panel = charts.Panel(f"the truth for that student's numbers, in {unit}", f"prediction, in {unit}", traces)
    picture = svg.render(charts.chart("", [panel], (520, 220)))
    return picture_bundle(picture, "Each student's prediction against the truth")["text/html"]


def _exercises(marks: Sequence[Mark]) -> str:
    questions = {name: mark.key.questions[name] for mark in reversed(marks) for name in mark.verdicts}
    rows = []
    for name, question in questions.items():
        verdicts = [mark.verdicts[name] for mark in marks if name in mark.verdicts]
        outcomes = Counter(verdict.outcome for verdict in verdicts)
        at_first = sum(verdict.is_right_at_first_try for verdict in verdicts)
        ease = (outcomes[RIGHT] / len(verdicts), at_first / len(verdicts))
        rows.append((ease, (f"{name}: {question}", outcomes[RIGHT], at_first, outcomes[WRONG], outcomes[BLANK])))
    heading = ("Exercise", "Right", "At first try", "Wrong", "Blank")
    return _table(heading, (row for _, row in sorted(rows)))


def _mistakes(marks: Sequence[Mark]) -> str:
    students = Counter(name for mark in marks for name in mark.mistakes())
    if not students:
        return "<p>No answer showed a mistake that has a name.</p>"
    advice = MISTAKES | {name: text for mark in marks for name, text in mark.key.advice.items()}
    rows = []
    for name, count in students.most_common(_MOST_MISTAKES):
        where = {exercise for mark in marks for exercise, verdict in mark.verdicts.items() if name in verdict.mistakes}
        rows.append((name, count, ", ".join(sorted(where)), advice.get(name, "")))
    return _table(("Mistake", "Students, in any try", "In", "What to say"), rows)
