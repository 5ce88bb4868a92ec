"""A study's report: its questions, each with an answer and a chart, and the page that shows them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup
from scipy.special import bdtr, bdtrc

from catan_lab import _files
from catan_lab._checks import check_choice
from catan_lab._display import counted, figure, in_words, picture_bundle
from catan_lab._intervals import Estimate
from catan_lab._tables import RoundedFrame
from catan_lab.board.rules import Rules
from catan_lab.game.game import NAMES
from catan_lab.plotting import svg
from catan_lab.plotting.studies import game_progress, histogram, interval_chart
from catan_lab.plotting.style import Spec
from catan_lab.races import VARIANTS, Race
from catan_lab.study import estimates
from catan_lab.study.estimates import Basis, caveat_html, shown
from catan_lab.study.study import Study, fair_share, openings_in_words, title_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


# Every chart is 340 pixels wide with its margins, so that a phone shows it at full size.
_CHART_WIDTH = 340
_PLOT_SIZE = (260, 170)

# The text takes its colours from the page around it, and so follows the theme. Styles are inline, and charts are
# images, because JupyterLab drops style sheets and bare SVG from a notebook that it does not trust.
_CARD = f"display: inline-block; vertical-align: top; width: {_CHART_WIDTH}px; max-width: 100%"
_FOOTNOTE = (
    "Among several intervals, one may miss the fair share by luck. The verdicts allow for that, so they can be more "
    "cautious than the charts."
)
_REPORT = Markup(
    '<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap: anywhere"><h2>{}</h2><p>{}</p>{}'
    '<div style="display: flex; flex-wrap: wrap; gap: 0 28px">{}</div><p>{}</p></div>'
)
_PAGE = Markup("""<!DOCTYPE html>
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
""")


class _Finding(NamedTuple):
    question: str
    answer: str
    chart: Spec | None = None
    table: pd.DataFrame | None = None  # as that of `Estimates`
    caveats: Sequence[str] = ()
    game: int | None = None  # the number of the one game that it is about


class _Examiner:
    """Works out the findings on one study."""

    def __init__(self, study: Study, confidence: float) -> None:
        self._study = study
        self._confidence = confidence
        self._variant = VARIANTS[study.variant]
        self._level = f"{100 * confidence:g}%"
        self._games = study.table[study.table.seat == 1].reset_index(drop=True)  # for the columns that players share
        self._won = study.table[study.table.groupby("game").won.transform("any")]  # the games that have a winner
        self.caveats = [caveat.text for caveat in estimates.caveats_of(study, ["seat"])]  # of all findings

    def findings(self) -> dict[str, _Finding]:
        found = {"seat": self._wins("seat", "Are the seats fair?", "seat")}
        if isinstance(self._variant, Race):
            found["start"] = self._wins("start", "Are the starts fair?", "start")
        if len(set(self._study.bots)) > 1:
            found["bot"] = self._wins("bot", "Which bot is best?", "the bot")
        return found | {
            "length": self._length(),
            "halfway": self._halfway(),
            "lead_changes": self._lead_changes(),
            "margin": self._margin(),
            "closest": self._extreme_game("closest", narrowest=True),
            "most_lopsided": self._extreme_game("most lopsided", narrowest=False),
        }

    def _interval(self, row: Estimate | pd.Series, rate: bool) -> str:
        if not math.isfinite(row.high):
            return "(one game gives no interval)"
        # None of these measures can be negative, though Student's interval for a few games can.
        return f"({self._level} interval {shown(max(0, row.low), rate)} to {shown(row.high, rate)})"

    def _rate(self, row: pd.Series) -> str:
        return f"{shown(row['mean'], rate=True)} {self._interval(row, rate=True)}"

    def _rates_chart(self, title: str, basis: Basis, table: pd.DataFrame) -> Spec:
        x_title = f"win rate, with {self._level} interval"
        return interval_chart(f"{self._variant.title}: {title}", table, x_title, basis, _CHART_WIDTH)

    def _wins(self, by: str, question: str, noun: str) -> _Finding:
        rates = self._study.win_rates(by, confidence=self._confidence)
        chart = self._rates_chart(f"wins by {by}", rates.basis, rates.table)
        caveats = [caveat for caveat in rates.caveats if caveat not in self.caveats]
        if not self._study.table.won.any():
            return _Finding(question, "Nobody won a game before the turn limit.", chart, rates.table, caveats)
        ranked = rates.table.sort_values("mean", ascending=False, kind="stable")
        highest, lowest = (f"{self._rate(row)} for {noun} {row.name}" for row in (ranked.iloc[0], ranked.iloc[-1]))
        spread = f"Win rates run from {lowest} to {highest}" if len(ranked) > 1 else f"The win rate is {highest}"
        return _Finding(question, f"{self._verdict(by, ranked, noun)} {spread}.", chart, rates.table, caveats)

    def _verdict(self, by: str, rates: pd.DataFrame, noun: str) -> str:
        """By the binomial test on the games that were won. Of several groups, one may well stand out by luck, so they
        share the risk of a false verdict, by Bonferroni's rule."""
        groups = len(rates)
        risk = (1 - self._confidence) / groups
        counts = self._won.groupby(by).agg(wins=("won", "sum"), games=("game", "nunique"), players=("won", "size"))
        fair_chance = counts.players / counts.games / len(self._study.bots)  # that the group wins one of its games
        as_many = bdtrc(counts.wins - 1, counts.games, fair_chance)
        as_few = bdtr(counts.wins, counts.games, fair_chance)
        fair = fair_share(self._study.table).value
        share = f"the fair share of {round(100 * fair, 1):g}%"
        clauses = []
        for side, by_luck in (("more", as_many), ("less", as_few)):
            if len(off := counts.index[by_luck < risk / 2]):
                names = in_words(f"{noun} {group}" for group in off)
                clauses.append(f"{names} {'wins' if len(off) == 1 else 'win'} {side}")
        if not clauses:
            verdict = f"No {by} is further from {share} than luck can explain in {counted(self._study.games, 'game')}."
            if groups > 1 and ((rates.low > fair) | (rates.high < fair)).any():
                verdict += f" An interval does miss that share, but among {groups} of them, luck alone can do that."
            table = self._study.win_rates(by, confidence=1 - risk).table
            widest = 100 * (table.high - table.low).max() / 2
            return f"{verdict} That does not prove them equal: a gap of up to {widest:.0f} points could go unseen."
        return f"Against {share}, {', and '.join(clauses)}, beyond what luck can explain."

    def _halfway(self) -> _Finding:
        question = "Does the leader at half way win?"
        if not self._won.led_halfway.any():
            return _Finding(question, "No game had both a sole leader at half way and a winner.")
        table = estimates.means(self._won, "won", "led_halfway", self._confidence).table
        table = table.rename(index={True: "the leader", False: "any other"})[::-1]
        answer = f"Whoever leads after half of a game's rounds wins {self._rate(table.iloc[0])} of the time."
        won = self._won.game.nunique()
        left_out = {"that nobody won": self._study.games - won}
        left_out["with a tie for the lead at that point"] = won - int(table.games.iloc[0])
        if parts := [f"{counted(games, 'game')} {which}" for which, games in left_out.items() if games]:
            answer += f" That leaves out {in_words(parts)}."
        basis = self._study.win_rates("led_halfway").basis._replace(benchmark=fair_share(self._won))
        return _Finding(question, answer, self._rates_chart("wins by place at half way", basis, table), table)

    def _games_that_count(self, column: str) -> pd.DataFrame:
        return self._games[~estimates.cut_short(self._games, column)]

    def _spread(
        self, column: str, title: str, x_title: str, shares: bool = False
    ) -> tuple[Estimate, Spec, pd.DataFrame]:
        """The mean over the games of a column that their players share, its histogram, and its table."""
        games = self._games_that_count(column)
        table = estimates.means(games, column, None, self._confidence).table
        mean = Estimate(*table.iloc[0, :3])
        values = games[column].dropna().to_numpy()
        title = f"{self._variant.title}: {title}"
        return mean, histogram(title, x_title, values, mean, self._confidence, _PLOT_SIZE, shares), table

    def _length(self) -> _Finding:
        question, study = "How long is a game?", self._study
        limit = f"the limit of {counted(study.rules.turn_limit, 'turn')}"
        lengths = self._games_that_count("game_turns").game_turns
        if lengths.empty:
            return _Finding(question, f"No game ended within {limit}.")
        subject, which = ("A game that ends", "games that ended") if study.unfinished else ("A game", "games")
        mean, chart, table = self._spread("game_turns", f"the length of {which}", "turns, all players counted")
        answer = f"{subject} lasts {shown(mean.mean, rate=False)} turns on average {self._interval(mean, rate=False)}, "
        answer += f"or {mean.mean / len(study.bots):.1f} for each player."
        shortest, longest = lengths.min(), lengths.max()
        if shortest < longest:
            answer += f" The shortest took {shortest:,}, and the longest {longest:,}."
        if study.unfinished:
            answer += f" Of {counted(study.games, 'game')}, {study.unfinished:,} did not end within {limit}."
        return _Finding(question, answer, chart, table)

    def _lead_changes(self) -> _Finding:
        mean, chart, table = self._spread("lead_changes", "changes of lead", "changes of lead in a game")
        changes = self._games_that_count("lead_changes").lead_changes
        answer = f"The lead changes hands {shown(mean.mean, rate=False)} times a game {self._interval(mean, False)}."
        answer += f" It never did in {(changes == 0).sum():,} of {counted(len(changes), 'game')}"
        answer += " that ended." if len(changes) < self._study.games else "."
        return _Finding("How often does the lead change?", answer, chart, table)

    def _margin(self) -> _Finding:
        question = "By how much are games won?"
        without = int(self._games.margin.isna().sum())
        if without == self._study.games:
            return _Finding(question, "No game has a winning margin.")
        mean, chart, table = self._spread("margin", "winning margins", "the runner-up's way still to go", shares=True)
        answer = f"At the win, the runner-up has on average {shown(mean.mean, rate=True)} of the way still to go "
        answer += f"{self._interval(mean, rate=True)}."
        if without:
            answer += f" That leaves out {counted(without, 'game')} with no margin."
        return _Finding(question, answer, chart, table)

    def _extreme_game(self, quality: str, narrowest: bool) -> _Finding:
        """Of equal margins, the closest game has the most changes of lead, and the most lopsided the fewest."""
        question = f"The {quality} game"
        ranked = self._games.dropna(subset="margin")
        if ranked.empty:
            return _Finding(question, "No game has a winning margin.")
        row = ranked.sort_values(["margin", "lead_changes"], ascending=[narrowest, not narrowest]).iloc[0]
        table = self._study.table
        winner = table[table.won & (table.game == row.game)].iloc[0]
        answer = (
            f"In game {row.game}, {NAMES[winner.seat - 1]} ({winner.bot}, seat {winner.seat}) won when the runner-up "
            f"had {row.margin:.0%} of the way to go. The lead changed hands {counted(row.lead_changes, 'time')}."
        )
        place = int(np.searchsorted(self._games.game, row.game))
        title = f"{self._variant.title}: game {row.game}, the {quality}"
        return _Finding(question, answer, game_progress(self._study, place, title, _PLOT_SIZE), game=int(row.game))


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
        examiner = _Examiner(study, confidence)
        self._findings = examiner.findings()
        self._caveats = examiner.caveats
        self._title = title_of(study)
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
        charts = {name: finding.chart for name, finding in self._findings.items() if finding.chart}
        return figure(charts[check_choice("a chart of this report", what, charts)])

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
        page = _PAGE.format(title=self._title, report=Markup(self._repr_html_()))
        _files.save(path, page.encode(), "html", overwrite)

    def _repr_html_(self) -> str:
        cards = Markup().join(map(_card, self._findings.values()))
        return str(_REPORT.format(self._title, self._setting, _caveats(self._caveats), cards, _FOOTNOTE))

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
    text = f"{bots}. They played by {rules}, from seed {study.seed}, and met {openings_in_words(study)}."
    if study.unfinished:
        text += f" The turn limit cut off {counted(study.unfinished, 'game')}."
    if study.interrupted:
        text += " The study was interrupted."
    return text


def _caveats(texts: Sequence[str]) -> Markup:
    return Markup("".join(map(caveat_html, texts)))


def _card(finding: _Finding) -> Markup:
    card = Markup("<h3>{}</h3>").format(finding.question)
    if finding.chart:
        card += Markup(picture_bundle(svg.render(finding.chart), svg.description(finding.chart))["text/html"])
    card += Markup("<p>{}</p>").format(finding.answer) + _caveats(finding.caveats)
    if finding.game is not None:
        card += Markup("<p>To watch it: <code>cl.replay(study.game({}))</code></p>").format(finding.game)
    return Markup('<div style="{}">{}</div>').format(_CARD, card)
