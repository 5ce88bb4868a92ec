"""What should I do: each choice's chance of winning, on the same deals and dice."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from catan_lab._checks import as_list, not_none
from catan_lab._display import ShowsTables, figure, html_table, paragraph
from catan_lab._intervals import Estimate, Sample, rate_difference_of
from catan_lab._tables import RoundedFrame
from catan_lab.board.building import discards
from catan_lab.board.places import add_up
from catan_lab.board.resources import fold_text
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import NO_LOOT, Move, stream, without_player
from catan_lab.engine.table import holds
from catan_lab.errors import OverLimitError, ReadError, RuleError
from catan_lab.forecast.estimate import RESOURCE_NUMBERS
from catan_lab.game.game import Game, read_seed, table_of
from catan_lab.game.notation import read_move, read_player
from catan_lab.strategy import chances
from catan_lab.strategy.bots.planner import Planner, StrictPlanner
from catan_lab.strategy.bots.view import View
from catan_lab.strategy.play_outs import BATCH, Choice, Effort, Outcome, PlayOuts, line_wins, winning_line

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


NO_TRADE = "no trade"
MAX_CHOICES = 200
_REFUSALS = (NO_TRADE, "decline", "refuse", "reject")
_NEED_NO_CARDS = ("roll", "end")

# For the default choices. More of them would leave too few play-outs for each.
_MOST_CHOICES = 6
_MOST_AFTER_THE_ROLL = 11
_WAYS_TO_PLAY_PLENTY = 2
_DEALS = 50  # on which a win or a partner is checked; more would be surer, and slower

# More work settles more close calls, and takes longer. `benchmarks/hints.py` counts the answers that contradict.
_EFFORT = Effort(work=60_000, least=72, most=720)
_LEVEL = 0.08  # a choice that is surely no further behind the best is level with it, and needs no more play-outs
_RISK = 1 - chances.CONFIDENCE  # that a choice as good as any is said to be behind
_RISK_TO_DROP = 0.005  # low, since the test is repeated after every batch
_NO_GAP = Estimate(0.0, 0.0, 0.0)
_COLUMNS = ["mean", "low", "high", "behind", "behind_low", "behind_high", "games"]


def plausible_choices(view: View) -> list[Choice]:
    """The few choices that are worth weighing, for a player who has a move. A planner's favourites come first."""
    planner = StrictPlanner()
    favourite = planner.choose(view)
    planner.look(view, own_turn=True)
    if "end" in view.kinds:
        return list(dict.fromkeys([(favourite,), *_after_the_roll(planner)]))[:_MOST_AFTER_THE_ROLL]
    match view.kinds[0]:
        case "start":
            return [(move,) for move in view.legal_moves()]
        case "roll":
            moves = [*view.legal_moves("roll"), *card_moves(planner)]
            return [(move,) for move in dict.fromkeys([favourite, *moves])]
        case "robber":
            moves = _robberies(planner)
        case "discard":
            moves = list(_discards(planner))
        case "settle":
            moves = _in_order_of_liking(view.legal_moves(), planner.choose_settlement, _MOST_CHOICES)
        case _:
            moves = view.legal_moves()
    return [(move,) for move in list(dict.fromkeys([favourite, *moves]))[:_MOST_CHOICES]]


def _in_order_of_liking(moves: list[Move], pick: Callable[[list[Move]], Move], count: int) -> list[Move]:
    left, picked = list(moves), list[Move]()
    while left and len(picked) < count:
        picked.append(pick(left))
        left.remove(picked[-1])
    return picked


def _robberies(planner: Planner) -> list[Move]:
    """The best tile for each pile that can be robbed, and then the next best moves."""
    moves = planner.view.legal_moves("robber")
    liked = _in_order_of_liking(moves, planner.rob, len(moves))
    best_for_pile: dict[tuple[str, bool], Move] = {}
    for move in liked:
        if move.other:
            best_for_pile.setdefault((move.other, move.from_stash), move)
    return [*best_for_pile.values(), *liked]


def _discards(planner: Planner) -> Iterator[Move]:
    """For each resource, the least useful discard that spares all of it."""
    hand = planner.hand
    owed = discards(sum(hand), planner.view.rules.hand_limit)
    for spared in RESOURCE_NUMBERS:
        others = [0 if resource == spared else held for resource, held in enumerate(hand)]
        if sum(others) >= owed:
            yield planner.discard(others)


def card_moves(planner: Planner) -> list[Move]:
    """Playing each development card in its likeliest ways, and buying one."""
    view = planner.view
    plays = sorted(view.legal_moves("play"), key=planner.worth_of_cards_won, reverse=True)
    moves = []
    for card in dict.fromkeys(move.card for move in plays):
        ways = [move for move in plays if move.card == card]
        moves += ways[:_WAYS_TO_PLAY_PLENTY] if card == "plenty" else ways
    return moves + view.legal_moves("buy")


def _after_the_roll(planner: Planner) -> Iterator[Choice]:
    view = planner.view
    end = Move(view.name, "end")
    stash = planner.stash_for_route()
    yield (stash, end) if stash else (end,)
    advances = view.legal_moves(planner.advance_kind)
    if planner.has_routes:
        first_steps = [course.tiles[1] for course in planner.courses]
        advances = [move for move in advances if move.place in first_steps]
    buildings = view.legal_moves("city") + view.legal_moves("settle")
    richest = max(buildings, key=lambda move: add_up(planner.corners[not_none(move.place)].income), default=None)
    others = [*advances, *card_moves(planner), planner.build(), richest, planner.tidy_up()]
    yield from ((move,) for move in others if move and move != stash)


def _some_deals(play_outs: PlayOuts) -> list[BaseGame]:
    return [play_outs.deal(f"choices {number}") for number in range(_DEALS)]


def _line_now(table: BaseGame) -> Choice | None:
    return winning_line(table) if table.rolled and not table.due else None


def sure_win(game: Game, player: str) -> Choice | None:
    """The moves with which the player whose turn it is wins now, on every deal that was tried."""
    play_outs = PlayOuts(game, player, seed=0)
    line = _line_now(play_outs.deal("choices"))
    return line if line and all(line_wins(table, line) for table in _some_deals(play_outs)) else None


def _to_likeliest_partner(offer: Move, deals: Sequence[BaseGame]) -> Move:
    """A planner does not count cards, so it may ask the wrong player."""

    def times_able(name: str) -> tuple[int, bool]:
        return sum(holds(table.named[name].hand, offer.gets) for table in deals), name == offer.other

    return offer._replace(other=max((name for name in deals[0].named if name != offer.player), key=times_able))


def _default_choices(play_outs: PlayOuts, player: str) -> list[Choice]:
    """A win in hand, and the plausible choices that some deal allows."""
    table = play_outs.deal("choices")
    if not table.allowed_kinds(table.named[player]):
        raise RuleError(
            f"{player} has no move now. To answer an offer, give it as the move, "
            f'as in "{table.active.name} trade 1 wood for 1 ore with {player}"'
        )
    choices = [
        (_to_likeliest_partner(choice[0], _some_deals(play_outs)),) if choice[0].kind == "offer" else choice
        for choice in plausible_choices(View(table, table.named[player], stream(0, "choices")))
    ]
    if line := _line_now(table):
        choices = [line, *(choice for choice in choices if choice != line[:1])]
    return [choice for choice in dict.fromkeys(choices) if not play_outs.refusal(choice)]


def label_of(choice: Choice) -> str:
    """As in "red stash 2 ore, then end"."""
    if not choice:
        return NO_TRADE
    first, *others = choice
    return ", then ".join([str(first), *map(without_player, others)])


def _given_moves(moves: object) -> list[object]:
    given = [moves] if isinstance(moves, Move) else as_list("moves", moves)
    if not given:
        raise ReadError("moves is empty; list the moves to weigh, or leave it out for the plausible ones")
    if len(given) > MAX_CHOICES:
        raise OverLimitError(f"up to {MAX_CHOICES} moves can be weighed at once, not {len(given):,}")
    return given


def _asker_of(given: list[object], table: BaseGame) -> str:
    """Who asks, if nobody is named: the player whose own trades these all are, or else the mover."""
    single = [entry for entry in given if isinstance(entry, str | Move) and not _is_refusal(entry)]
    first_moves = [str(entry).split(", then ")[0] for entry in single]
    read = [read_move(text, list(table.named), table.mover.name, board=table.board) for text in first_moves]
    traders = {move.player if move.kind == "offer" else table.mover.name for move in read}
    return traders.pop() if len(traders) == 1 else table.mover.name


def _is_refusal(entry: object) -> bool:
    return entry is None or (isinstance(entry, str) and fold_text(entry).strip() in _REFUSALS)


def _read_choices(given: list[object], table: BaseGame, player: str) -> list[Choice]:
    """The different choices among those given. A trade with nothing to compare it with gets "no trade"."""
    choices = list(dict.fromkeys(_read_choice(entry, table, player) for entry in given))
    are_all_trades = all(len(choice) == 1 and choice[0].kind == "offer" for choice in choices)
    if are_all_trades and (len(choices) == 1 or player != table.active.name):
        choices.append(())
    return choices


def _read_choice(entry: object, table: BaseGame, player: str) -> Choice:
    if _is_refusal(entry):
        return ()
    is_sequence = isinstance(entry, list | tuple) and not isinstance(entry, Move)
    parts = as_list("a choice", entry) if is_sequence else [entry]
    if len(parts) == 1 and isinstance(parts[0], str):
        parts = parts[0].split(", then ")  # as `label_of` writes it
    choice = tuple(_read_move(part, table, player) for part in parts)
    for move in choice[:-1]:
        if table.takes_roll(move) or (move.kind == "robber" and move.other):
            raise ReadError(f'"{move}" must be the last move of its choice, since chance decides what can follow it')
    return choice


def _read_move(typed: object, table: BaseGame, player: str) -> Move:
    move = read_move(typed, list(table.named), player, board=table.board)
    if isinstance(typed, str) and move.kind == "roll" and move.roll:
        raise ReadError(f'"{move}" is no choice; write "roll", or play that roll first and weigh what follows it')
    move = _without_outcome(move)
    if move.kind == "offer" and move.other == table.active.name:
        move = from_other_side(move)  # the engine takes a trade from the player whose turn it is
    is_own = player in (move.player, move.other) if move.kind == "offer" else player == move.player
    is_due = move.kind in table.allowed_kinds(table.named[move.player])
    if not is_own and is_due and move.kind not in _NEED_NO_CARDS:
        raise RuleError(f'"{move}" is a choice for {move.player}, not for {player}; pass player="{move.player}"')
    return move


def from_other_side(trade: Move) -> Move:
    """A trade between two players, as the partner would tell it."""
    return trade._replace(player=not_none(trade.other), other=trade.player, gives=trade.gets, gets=trade.gives)


def _without_outcome(move: Move) -> Move:
    """A move from `game.moves` names what chance decided, which nobody could choose."""
    if move.kind == "buy":
        return Move(move.player, move.kind)
    if move.kind == "robber" and move.resource != NO_LOOT:
        return move._replace(resource=None, guessed=False)
    return move._replace(roll=None)


class _Contest:
    """Some choices of one player, and the outcomes of their play-outs so far."""

    def __init__(self, play_outs: PlayOuts, player: str, choices: Sequence[Choice]) -> None:
        self._play_outs = play_outs
        self._player = player
        self.outcomes: dict[Choice, list[Outcome]] = {choice: [] for choice in choices}
        self._running = list(choices)

    def run(self, games: int | None) -> None:
        """Play in batches, and drop the choices that are clearly behind, for as long as a call could change."""
        for played, number in enumerate(self._play_outs.numbers(games, _EFFORT), 1):
            for choice in self._running:
                self.outcomes[choice].append(self._play_outs.play(number, choice))
            if played % BATCH == 0 and len(self._running) > 1:
                self._running = [choice for choice in self._running if self.gap(choice, _RISK_TO_DROP).low <= 0]
                are_level = games is None and all(self.gap(choice).high <= _LEVEL for choice in self._running)
                if are_level or len(self._running) == 1 or all(map(self._is_certain, self._running)):
                    return

    def _is_certain(self, choice: Choice) -> bool:
        return self._play_outs.is_certain(self.outcomes[choice])

    def _wins(self, choice: Choice) -> list[bool]:
        return [outcome.winner == self._player for outcome in self.outcomes[choice]]

    @property
    def best(self) -> Choice:
        """Between equal chances, a certain win goes first, and then the choice that was listed first."""
        return max(self._running, key=lambda choice: (sum(self._wins(choice)), self._is_certain(choice)))

    def gap(self, choice: Choice, risk: float = _RISK) -> Estimate:
        """How far a choice is behind the best, over the play-outs that both had.

        Any of the others may have come first by luck, so the risk is shared among them (Bonferroni).
        """
        best = self.best
        wins = self._wins(choice)
        best_wins = self._wins(best)[: len(wins)]
        if choice == best or (wins == best_wins and self._is_certain(choice) and self._is_certain(best)):
            return _NO_GAP
        numbers = pd.Series(range(len(wins)))
        ahead, behind = (Sample(pd.Series(won, dtype=float), numbers) for won in (best_wins, wins))
        return rate_difference_of(ahead, behind, 1 - risk / (len(self.outcomes) - 1), once_a_game=False)

    def rows(self) -> dict[Choice, tuple[float, ...]]:
        """A row of `Weighing.table` for each choice, the best first."""
        best = self.best
        top_chance = chances.chance_of(self._player, self.outcomes[best], self._play_outs).mean
        gaps = {choice: self.gap(choice) for choice in self.outcomes}
        rows = {}
        for choice, outcomes in self.outcomes.items():
            own = chances.chance_of(self._player, outcomes, self._play_outs)
            # A dropped choice missed the later dice. Its gap carries over to those, where its own share would not.
            mean = own.mean if choice in self._running else max(0.0, top_chance - gaps[choice].mean)
            rows[choice] = (mean, min(mean, own.low), max(mean, own.high), *gaps[choice], len(outcomes))
        return {choice: rows[choice] for choice in sorted(rows, key=lambda one: (one != best, gaps[one].mean))}


class Weighing(ShowsTables):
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
        `behind_low` to `behind_high`. That one compares the choices on the same dice, and allows for the best having
        been picked among many, so decide by it. `games` counts the play-outs, which stop once a call is settled.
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

    def __init__(self, rows: Mapping[Choice, tuple[float, ...]], player: str, unfinished: int, seed: int) -> None:
        best_choice = next(iter(rows))
        self.best = best_choice[0] if best_choice else None
        self.table = RoundedFrame(list(rows.values()), pd.Index(list(map(label_of, rows)), name="move"), _COLUMNS)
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
                f"but it is level with {others}."
            )
        return f'The best choice is "{best}": {self.player} then wins {chance:.0%} of the time.'

    def _shown(self) -> tuple[pd.DataFrame, str]:
        """The table in words, and its caption."""
        rows: list[tuple[str, str, int]] = []
        for mean, low, high, behind, behind_low, behind_high, games in self.table.itertuples(index=False):
            gap = "{:d} ({:d} to {:d})".format(*(round(100 * end) for end in (behind, behind_low, behind_high)))
            rows.append((f"{mean:.0%} ({low:.0%} to {high:.0%})", gap if rows else "", games))
        columns = ["chance of winning", "points behind the best", "play-outs"]
        basis = chances.describe_play_outs(self.games, self._unfinished, self.player, self.seed)
        caption = f"In brackets are 95% confidence intervals. Each choice had the same dice, in up to {basis}."
        if self._has_own_offers:
            caption += " A trade is weighed as if the other player agrees."
        return pd.DataFrame(rows, index=self.table.index, columns=columns), caption

    def plot(self) -> Figure:
        """Draw each choice's gap to the best, with its paired interval. One that reaches 0 may be as good."""
        from catan_lab.plotting import results

        return figure(results.choices_chart(self))

    def _html_parts(self) -> list[str]:
        table, caption = self._shown()
        return [paragraph(self._verdict()), html_table(table), paragraph(caption)]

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
        The most play-outs for each choice, up to 100,000. By default up to 720: they go on for some seconds, while a
        close call could change.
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
    chances.check_race(game)
    table = table_of(game)
    if table.winner:
        raise RuleError(f"{table.winner.name} has won; go back first, with game.at(move)")
    given = [] if moves is None else _given_moves(moves)
    name = _asker_of(given, table) if player is None else read_player(player, game.players)
    count = None if games is None else chances.read_games(games)
    seed = read_seed(seed)
    play_outs = PlayOuts(game, name, seed)
    if moves is None:
        choices = _default_choices(play_outs, name)
        only_robs = all(move.kind == "robber" for choice in choices for move in choice)
        if not only_robs and (why := chances.why_cards_are_needed(game, name)):
            raise RuleError(why, remedy="list the moves to weigh")
    else:
        choices = _read_choices(given, table, name)
        play_outs.offers = [one[0] for one in choices if one and one[0].kind == "offer" and one[0].player != name]
        for refusal in filter(None, map(play_outs.refusal, choices)):
            raise refusal
    contest = _Contest(play_outs, name, choices)
    contest.run(count)
    unfinished = sum(outcome.winner is None for outcome in contest.outcomes[contest.best])
    return Weighing(contest.rows(), name, unfinished, seed)
