"""What should I do: each choice's chance of winning, on the same deals and dice."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from catan_lab._intervals import Estimate, Sample, rate_difference_of
from catan_lab._tables import RoundedFrame
from catan_lab.advice.arguments import check_race, read_games, why_cards_are_needed
from catan_lab.advice.winning.chances import CONFIDENCE, chance_of, describe_play_outs
from catan_lab.advice.winning.default_choices import default_choices
from catan_lab.advice.winning.typed_choices import asker_of, label_of, offers_to, read_choices
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, read_seed, table_of
from catan_lab.game.notation import read_player
from catan_lab.play_outs.runner import Choice, Effort, Outcome, PlayOuts
from catan_lab.play_outs.spread_luck import BATCH

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_EFFORT = Effort(work=38_000, least=72, most=720)  # set by trial
_CONFIDENCE_TO_DROP = 0.995  # high, since the test is repeated after every batch
_NO_GAP = Estimate(0.0, 0.0, 0.0)


class Contest:
    """Some choices of one player, and the outcomes of their play-outs so far."""

    def __init__(self, play_outs: PlayOuts, player: str, choices: Sequence[Choice]) -> None:
        self._play_outs = play_outs
        self._player = player
        self.outcomes: dict[Choice, list[Outcome]] = {choice: [] for choice in choices}
        self._running = list(choices)

    def run(self, games: int | None, effort: Effort) -> None:
        """After each batch, drop the choices that are clearly behind, and stop if that leaves only one."""
        for number in self._play_outs.numbers(games, effort):
            for choice in self._running:
                self.outcomes[choice].append(self._play_outs.play(number, choice))
            if (number + 1) % BATCH == 0 and len(self._running) > 1:
                self._drop_those_behind()
                if len(self._running) == 1 or all(map(self._is_certain, self._running)):
                    return

    def _drop_those_behind(self) -> None:
        self._running = [choice for choice in self._running if self.gap(choice, _CONFIDENCE_TO_DROP).low <= 0]

    def _is_certain(self, choice: Choice) -> bool:
        return self._play_outs.is_certain(self.outcomes[choice])

    def _wins(self, choice: Choice) -> list[bool]:
        return [outcome.winner == self._player for outcome in self.outcomes[choice]]

    @property
    def best(self) -> Choice:
        """Between equal chances, a certain win goes first, and then the choice that was listed first."""
        return max(self._running, key=lambda choice: (sum(self._wins(choice)), self._is_certain(choice)))

    def gap(self, choice: Choice, confidence: float = CONFIDENCE) -> Estimate:
        """How far a choice is behind the best, over the play-outs that both had."""
        best = self.best
        wins = self._wins(choice)
        best_wins = self._wins(best)[: len(wins)]
        if choice == best or (wins == best_wins and self._is_certain(choice) and self._is_certain(best)):
            return _NO_GAP
        numbers = pd.Series(range(len(wins)))
        ahead, behind = (Sample(pd.Series(won, dtype=float), numbers) for won in (best_wins, wins))
        return rate_difference_of(ahead, behind, confidence, once_a_game=False)

    def rows(self) -> dict[Choice, dict[str, Any]]:
        """A row of `Weighing.table` for each choice, the best first."""
        best = self.best
        top_chance = chance_of(self._player, self.outcomes[best], self._play_outs).mean
        rows = {}
        for choice, outcomes in self.outcomes.items():
            gap = self.gap(choice)
            own = chance_of(self._player, outcomes, self._play_outs)
            # A dropped choice missed the later dice. Its gap carries over to those, where its own share would not.
            mean = own.mean if choice in self._running else max(0.0, top_chance - gap.mean)
            rows[choice] = {
                "mean": mean,
                "low": min(mean, own.low),
                "high": max(mean, own.high),
                "behind": gap.mean,
                "behind_low": gap.low,
                "behind_high": gap.high,
                "games": len(outcomes),
            }
        return {choice: rows[choice] for choice in sorted(rows, key=lambda one: (one != best, rows[one]["behind"]))}


class Weighing:
    """Some choices, ranked by the player's chance of winning after each. `weigh` returns it.

    Attributes
    ----------
    best : Move or None
        The first move of the best choice, which `game.play` takes. None if it is best to make no trade.
    too_close : bool
        Whether some other choice may be as good. More games can settle that, unless the choices are truly equal.
    table : pandas.DataFrame
        A row for each choice, the best first. `mean` is the chance of winning, from 0 to 1, and `low` and `high` are
        the ends of its 95% confidence interval. `behind` is the gap to the best choice, with its own interval from
        `behind_low` to `behind_high`. That one is paired: it compares the choices on the same dice, and so is the one
        to decide by. `games` counts the play-outs, which stop early for a choice that is clearly behind.
    player : str
        Whose chances these are.
    games, seed : int
        The most play-outs that a choice had, and the seed that repeats them.
    kind : str
        Always "simulated".

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("rally", seed=1).at(100)
    >>> list(cl.weigh(game, games=36, seed=1).table)
    ['mean', 'low', 'high', 'behind', 'behind_low', 'behind_high', 'games']
    """

    kind = "simulated"

    def __init__(self, rows: Mapping[Choice, Mapping[str, Any]], player: str, unfinished: int, seed: int) -> None:
        best_choice = next(iter(rows))
        self.best = best_choice[0] if best_choice else None
        self.table = RoundedFrame(list(rows.values()), index=pd.Index(list(map(label_of, rows)), name="move"))
        self.player = player
        self.games = int(self.table.games.max())
        self.seed = seed
        self._unfinished = unfinished
        self._has_own_offers = any(move.kind == "offer" and move.player == player for one in rows for move in one)

    @property
    def too_close(self) -> bool:
        """Whether some other choice may be as good as the best."""
        return bool(self._rivals_of_best())

    def _rivals_of_best(self) -> list[str]:
        best, others = self.table.iloc[0], self.table.iloc[1:]
        if best.low == 1:
            return []  # nothing beats a certain win
        return list(others.index[others.behind_low <= 0])

    def _verdict(self) -> str:
        best, chance = self.table.index[0], self.table["mean"].iloc[0]
        if len(self.table) == 1:
            return f'With "{best}", {self.player} wins {chance:.0%} of the time. There is no other choice to compare.'
        if close := self._rivals_of_best():
            others = " or ".join(f'"{label}"' for label in close)
            return (
                f'Too close to call: "{best}" did best, and {self.player} then wins {chance:.0%} of the time, '
                f"but {others} may be as good. More games would tell more."
            )
        return f'The best choice is "{best}": {self.player} then wins {chance:.0%} of the time.'

    def _shown(self) -> tuple[pd.DataFrame, str]:
        """The table in words, and its caption."""
        rows: list[tuple[str, str, int]] = []
        for mean, low, high, behind, behind_low, behind_high, games in self.table.itertuples(index=False):
            gap = "{:d} ({:d} to {:d})".format(*(round(100 * end) for end in (behind, behind_low, behind_high)))
            rows.append((f"{mean:.0%} ({low:.0%} to {high:.0%})", gap if rows else "", games))
        columns = ["chance of winning", "points behind the best", "play-outs"]
        basis = describe_play_outs(self.games, self._unfinished, self.player, self.seed)
        caption = f"In brackets are 95% confidence intervals. Each choice had the same dice, in up to {basis}."
        if self._has_own_offers:
            caption += " A trade is weighed as if the other player agrees."
        return pd.DataFrame(rows, index=self.table.index, columns=columns), caption

    def plot(self) -> Figure:
        """Draw how far each choice is behind the best, with the paired confidence interval as a line.

        Returns
        -------
        plotly.graph_objects.Figure
            A choice whose line reaches 0 may be as good as the best.

        Examples
        --------
        >>> import catan_lab as cl
        >>> figure = cl.weigh(cl.play("rally", seed=1).at(100), games=36, seed=1).plot()
        """
        from catan_lab.advice.winning import pictures
        from catan_lab.figures import spec

        return spec.figure(pictures.choices_chart(self))

    def _repr_html_(self) -> str:
        table, caption = self._shown()
        with pd.option_context("display.max_colwidth", None):
            parts = f"<p>{html.escape(self._verdict())}</p>{table.to_html(border=0)}<p>{html.escape(caption)}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'

    def __repr__(self) -> str:
        table, caption = self._shown()
        return f"{self._verdict()}\n{table.to_string()}\n{caption}"


def weigh(
    game: Game,
    moves: Sequence[Move | str | Sequence[Move | str]] | None = None,
    player: str | None = None,
    *,
    games: int | None = None,
    seed: int | None = None,
) -> Weighing:
    """Which of these moves gives me the best chance of winning?

    Each move is made, and then quick bots play the race to its end many times, as in `win_chances`. All moves meet the
    same deals and dice, and only what the player can know is used.

    Parameters
    ----------
    game : Game
        A Rally or a Regatta that nobody has won. It is not changed.
    moves : list, optional
        Up to 200 choices; by default, the plausible ones. Each is a move as for `game.play`, or a list of moves to make
        in a row, such as `["stash 2 ore", "end"]`. A trade with a player is weighed as if agreed, and "no trade" stands
        for making none. That choice is added if you give just one trade, or only offers that were made to you.
    player : str, optional
        Whose choice it is. Name yourself to answer an offer out of turn. By default it is whoever is to move, or the
        player whom a list of trades names first.
    games : int, optional
        The most play-outs for each choice, up to 100,000. By default 72 to 720: as many as take a few seconds.
    seed : int, optional
        The same seed gives the same answer. By default, a new one is drawn.

    Returns
    -------
    Weighing
        The `best` move, a `table` of all choices, and whether it is `too_close` to call.

    Raises
    ------
    RuleError
        If a move is illegal, the race is decided, or no moves are given for a player who has none, or whose own cards
        are unknown.
    CatanError
        If the game is no race, or an argument is not understood.

    Examples
    --------
    Blue needs one more wool to finish, and offers red an ore for it:

    >>> import catan_lab as cl
    >>> ships = {"red": {"start": "S2", "tolls": 17, "hand": "3 wool"}, "white": {"start": "S2"}}
    >>> ships["blue"] = {"start": "S2", "tolls": 17, "hand": "2 wool 1 ore"}
    >>> position = {"turn": "blue", "rolled": True, "players": ships}
    >>> game = cl.Game("regatta", board=cl.Board.beginners(), players=["red", "blue", "white"], position=position)
    >>> answer = cl.weigh(game, ["blue trade 1 ore for 1 wool with red"], "red", games=36, seed=1)
    >>> list(answer.table.index), answer.too_close
    (['no trade', 'blue trade 1 ore for 1 wool with red'], False)
    """
    check_race(game)
    table = table_of(game)
    if table.winner:
        raise RuleError(f"{table.winner.name} has won; go back first, with game.at(move)")
    name = asker_of(moves, table) if player is None else read_player(player, game.players)
    count = None if games is None else read_games(games)
    seed = read_seed(seed)
    play_outs = PlayOuts(table, HiddenCards(game, name), name, seed)
    if moves is None:
        choices = default_choices(play_outs, name)
        only_robs = all(move.kind == "robber" for choice in choices for move in choice)
        if not only_robs and (why := why_cards_are_needed(game, name)):
            raise RuleError(f"{why}; list the moves to weigh")
    else:
        choices = read_choices(moves, table, name)
        play_outs.offers = offers_to(name, choices)
        for choice in choices:
            play_outs.check(choice)
    contest = Contest(play_outs, name, choices)
    contest.run(count, _EFFORT)
    unfinished = sum(outcome.winner is None for outcome in contest.outcomes[contest.best])
    return Weighing(contest.rows(), name, unfinished, seed)
