"""A study's report, and the page that shows it."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from catan_lab import _files
from catan_lab._checks import check_choice
from catan_lab._display import counted, picture_bundle
from catan_lab._tables import RoundedFrame
from catan_lab.board.rules import Rules
from catan_lab.figures import svg
from catan_lab.study.estimates import caveat_html
from catan_lab.study.report.findings import CHART_WIDTH, Examiner, Finding

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from catan_lab.study.study import Study

# The text takes its colours from the page around it, and so follows the theme. Styles are inline, and charts are
# images, because JupyterLab drops style sheets and bare SVG from a notebook that it does not trust.
_CARD = f"display: inline-block; vertical-align: top; width: {CHART_WIDTH}px; max-width: 100%"
_FOOTNOTE = (
    "Among several intervals, one may miss the fair share by luck. The verdicts allow for that, so they can be more "
    "cautious than the charts."
)
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>
body {{ max-width: 1100px; margin: 0 auto; padding: 10px; font: 15px/1.45 system-ui, sans-serif; }}
img {{ max-width: 100%; border-radius: 4px; }}
</style>
</head>
<body>
{report}
</body>
</html>
"""


class Report:
    """What a study found, on one page, from `Study.report`.

    It shows itself as a cell's last line, and `print` gives its words alone. It can be pickled and copied.

    Attributes
    ----------
    answers : dict of str
        The answer in words to each question: "seat", "start" in a race, "bot" if the bots differ, "length",
        "halfway", "lead_changes", "margin", "closest" and "most_lopsided".
    table : pandas.DataFrame
        The numbers behind them, by question and group: `mean`, the ends `low` and `high` of its interval, and `games`.
    closest, most_lopsided : int or None
        The numbers of the games with the smallest and the largest margin, for `Study.game`. None if no game has one.

    Examples
    --------
    >>> import catan_lab as cl
    >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
    >>> report = study.report()
    >>> study.game(report.closest).ended_by
    'finish'
    """

    def __init__(self, study: Study, confidence: float) -> None:
        examiner = Examiner(study, confidence)
        self._findings = examiner.findings()
        self._caveats = examiner.caveats
        self._title = study._title()
        self._setting = _setting_in_words(study)
        self.answers = {name: finding.answer for name, finding in self._findings.items()}
        tables = {name: finding.table for name, finding in self._findings.items() if finding.table is not None}
        self.table = RoundedFrame(pd.concat(tables, names=["question", "group"])[["mean", "low", "high", "games"]])
        self.closest = self._findings["closest"].game
        self.most_lopsided = self._findings["most_lopsided"].game

    def plot(self, what: str = "seat") -> Figure:
        """One of the report's charts, to edit or to save.

        Parameters
        ----------
        what : str, default "seat"
            A key of `answers`.

        Returns
        -------
        plotly.graph_objects.Figure
            The chart.

        Raises
        ------
        ReadError
            If this report has no such chart.

        Examples
        --------
        >>> import catan_lab as cl
        >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
        >>> figure = study.report().plot("margin")
        """
        from catan_lab.figures import spec

        charts = {name: finding.chart for name, finding in self._findings.items() if finding.chart}
        return spec.figure(charts[check_choice("a chart of this report", what, charts)])

    def save_html(self, path: _files.FilePath, *, overwrite: bool = False) -> None:
        """Write the report as one web page, which needs no network and runs no script.

        Parameters
        ----------
        path : str or path
            The file to write.
        overwrite : bool, default False
            Whether to replace even a file that was made or edited elsewhere.

        Raises
        ------
        CatanError
            If the file cannot be written or would lose someone's edits.

        Examples
        --------
        >>> import catan_lab as cl
        >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
        >>> study.report().save_html("report.html")
        """
        page = _PAGE.format(title=escape(self._title), report=self._repr_html_())
        _files.save(path, page.encode(), "html", overwrite)

    def _repr_html_(self) -> str:
        heading = f"<h2>{escape(self._title)}</h2><p>{escape(self._setting)}</p>"
        caveats = "".join(map(caveat_html, self._caveats))
        cards = "".join(map(_card, self._findings.values()))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap: anywhere">{heading}{caveats}'
            f'<div style="display: flex; flex-wrap: wrap; gap: 0 28px">{cards}</div><p>{_FOOTNOTE}</p></div>'
        )

    def __repr__(self) -> str:
        paragraphs = [" ".join([f"{self._title}.", self._setting, *self._caveats])]
        for finding in self._findings.values():
            paragraphs.append(finding.question + "\n" + " ".join([finding.answer, *finding.caveats]))
        return "\n\n".join(paragraphs)


def _setting_in_words(study: Study) -> str:
    rules = "the usual rules" if study.rules == Rules() else repr(study.rules)
    bots = f"The bots were {', '.join(study.bots)}"
    if len(set(study.bots)) == 1:
        bots = f"All {len(study.bots)} seats had the bot {study.bots[0]}"
    text = f"{bots}. They played by {rules}, from seed {study.seed}, and met {study._openings_in_words()}."
    if study.unfinished:
        text += f" The turn limit cut off {counted(study.unfinished, 'game')}."
    if study.interrupted:
        text += " The study was interrupted."
    return text


def _card(finding: Finding) -> str:
    parts = [f"<h3>{finding.question}</h3>"]
    if finding.chart:
        parts.append(picture_bundle(svg.render(finding.chart), svg.description(finding.chart))["text/html"])
    parts.append(f"<p>{escape(finding.answer)}</p>")
    parts += map(caveat_html, finding.caveats)
    if finding.game is not None:
        parts.append(f"<p>To watch it: <code>cl.replay(study.game({finding.game}))</code></p>")
    return f'<div style="{_CARD}">{"".join(parts)}</div>'
