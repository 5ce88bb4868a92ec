"""The kit's bots by name, and the one loop in which they play."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Protocol

from catan_lab._checks import as_list, check_choice, check_type
from catan_lab.board.board import Board
from catan_lab.board.building import FEWEST_PLAYERS, MOST_PLAYERS
from catan_lab.board.rules import Rules
from catan_lab.engine.moves import Move, stream
from catan_lab.engine.table import PlayerState, holds
from catan_lab.errors import CatanError, GameError, OverLimitError, ReadError, RuleError, quote
from catan_lab.game.game import NAMES, Game, table_of
from catan_lab.game.notation import read_move, read_names
from catan_lab.strategy.bots.planner import Builder, Planner
from catan_lab.strategy.bots.sprinter import Sprinter
from catan_lab.strategy.bots.view import View

DEFAULT = ("planner",) * MOST_PLAYERS
MAX_TURN = 2000  # moves and offers in one turn


class Bot(Protocol):
    """Chooses its own moves, and answers other players' offers."""

    def choose(self, view: View) -> Move: ...

    def accept(self, view: View, offer: Move) -> bool: ...


class Random:
    """Picks evenly among the legal kinds of move, and then within the kind."""

    name = "random"

    def choose(self, view: View) -> Move:
        return view.random_move()

    def accept(self, view: View, offer: Move) -> bool:
        return view.random.random() < 0.5


def _expert() -> Bot:
    from catan_lab.strategy.bots.expert import Expert  # only this bot needs the solver

    return Expert()


BOTS: dict[str, Callable[[], Bot]] = {kind.name: kind for kind in (Random, Sprinter, Builder, Planner)}
BOTS["expert"] = _expert


def bot(name: str) -> Bot:
    """One of the kit's bots, for a bot of your own to hand choices to.

    A bot of your own is a function that takes a view of the game and returns a move, as a `Move` or as text. It can
    also be a class or an object with a method `choose(view)`, and perhaps `accept(view, offer)`.

    Parameters
    ----------
    name : {"random", "sprinter", "builder", "planner", "expert"}
        Which bot. `docs/bots.md` says how each one plays.

    Returns
    -------
    Bot
        A new bot. Its `choose(view)` gives a move, and its `accept(view, offer)` gives True or False. It keeps a plan
        between moves, so make one for each seat.

    Raises
    ------
    CatanError
        If there is no bot of that name.

    Examples
    --------
    A planner that leaves the robber to chance:

    >>> import catan_lab as cl
    >>> planner = cl.bot("planner")
    >>> def careless(view):
    ...     if view.kinds == ("robber",):
    ...         return view.random.choice(view.legal_moves())
    ...     return planner.choose(view)
    >>> cl.play("regatta", bots=[careless, "sprinter", "sprinter"], seed=1).notes["bots"]
    ['careless', 'sprinter', 'sprinter']
    """
    return BOTS[check_choice("a bot", name, BOTS)]()


def bot_name(given: Any) -> str:
    """What to call a bot in a game's notes and in errors."""
    if isinstance(given, str):
        return check_choice("a bot", given, BOTS)
    if not callable(getattr(given, "choose", given)):
        raise ReadError(f"a bot is a name, a function of the view, or has a method choose(view), unlike {quote(given)}")
    names = (getattr(given, "name", None), getattr(given, "__name__", None), type(given).__name__)
    return next(name for name in names if isinstance(name, str))


def read_bots(bots: object) -> list[Any]:
    """Check a user's list of bots, one for each seat."""
    given = as_list("bots", bots)
    if not FEWEST_PLAYERS <= len(given) <= MOST_PLAYERS:
        error = OverLimitError if len(given) > MOST_PLAYERS else ReadError
        raise error(f'give a bot for each of 3 or 4 seats, as in ["planner"] * 4, not {len(given)}')
    for entry in given:
        bot_name(entry)  # raises if it is not a bot
    return given


class _SeatedBot:
    """A bot with its view. What a user's own bot answers is read like typed text."""

    def __init__(self, given: Any, view: View) -> None:
        is_ours = isinstance(given, str)
        player: Any = bot(given) if is_ours else given
        if isinstance(player, type):
            player = player()
        self._choose: Callable[[View], Move] = getattr(player, "choose", player)
        self.choose: Callable[[], Move] = partial(self._choose if is_ours else self._read_choice, view)
        self.accept: Callable[[Move], bool] = partial(getattr(player, "accept", lambda view, offer: False), view)

    def _read_choice(self, view: View) -> Move:
        move = read_move(self._choose(view), view.players, view.name, board=view.board)
        if move.player != view.name:
            raise RuleError(f'"{move}" is a move for another player')
        picks_dealt_start = view.rules.random_starts and move.kind == "start" and move.place
        if move.outcome is not None or move.guessed or picks_dealt_start:
            raise RuleError(f'"{move}" names its own chance outcome; leave that out')
        return move


class BotLoop:
    """Lets bots move in a game. `bots` is by player, and a player who is not in it is a person.

    A bot's random numbers come from the game's seed, its seat and `stream_name`.
    """

    def __init__(self, game: Game, bots: Mapping[str, Any], stream_name: str = "bot") -> None:
        self._game = game
        self._given = bots
        self._table = table_of(game)
        self._make = game.record.make
        self.refused: dict[str, list[Move]] = {name: [] for name in game.players}  # each one's offers, this turn
        self._bots = {}
        for seat_index, player in enumerate(self._table.players):
            if player.name in bots:
                source = stream(game.seed, f"{stream_name} {seat_index}")
                view = View(self._table, player, source, self.refused[player.name])
                try:
                    self._bots[player.name] = _SeatedBot(bots[player.name], view)
                except Exception as error:
                    raise self._blame(player.name, None, error) from error

    def accepts(self, offer: Move) -> bool:
        """The answer of the bot to whom an offer is made."""
        assert offer.other is not None
        giver, taker = self._table.named[offer.player], self._table.named[offer.other]
        return holds(giver.hand, offer.gives) and holds(taker.hand, offer.gets) and self._bots[taker.name].accept(offer)

    def _is_worth_asking_a_person(self, offer: Move) -> bool:
        """A person hears one offer a turn, and only one that they could accept."""
        assert offer.other is not None
        hand = self._table.named[offer.other].hand
        heard = [made for made in self.refused[offer.player] if made.other == offer.other and holds(hand, made.gets)]
        return not heard and holds(hand, offer.gets)

    def play_turn(self, must_wait: Callable[[Move], bool] | None = None) -> Move | None:
        """Let the bots move until the turn or the opening ends, or until a person is needed.

        Gives a bot's move that is chosen but not made: an offer to a person, or one for which `must_wait` holds.
        """
        table, bots = self._table, self._bots
        turn = table.turn
        active = table.active.name
        asked = active  # whose bot is to blame if something goes wrong
        move = None
        try:
            for _ in range(MAX_TURN):
                mover = table.mover
                asked = mover.name
                move = None
                if asked not in bots:
                    return None
                move = bots[asked].choose()
                if move.kind == "offer" and move.kind in table.allowed_kinds(mover):
                    asked = table.check_offer(mover, move).name
                    if asked not in bots and self._is_worth_asking_a_person(move):
                        return move
                    if asked not in bots or not self.accepts(move):
                        self.refused[active].append(move)
                        continue
                elif must_wait and must_wait(move):
                    return move
                self._make(move)
                if table.over or table.turn != turn:
                    self.refused[active].clear()
                    return None
            asked = active
            raise RuleError(f"it made {MAX_TURN:,} moves and offers without ending its turn")
        except Exception as error:
            raise self._blame(asked, move, error) from error

    def _blame(self, player: str, move: Move | None, error: Exception) -> GameError:
        number = len(self._game.moves) + 1
        at_move = f'move {number} ("{move}")' if move else f"move {number}"
        who = f"the bot {bot_name(self._given[player])}, playing {player},"
        what = str(error) if isinstance(error, CatanError) else f"it raised {type(error).__name__}: {error}"
        message = f"{who} failed at {at_move} of seed {self._game.seed}: {what}. The game so far is this error's .game"
        return GameError(message, self._game, number)


def play(
    variant: str,
    *,
    bots: Iterable[Any] = DEFAULT,
    seed: int | None = None,
    board: Board | None = None,
    rules: Rules | None = None,
    players: Iterable[str] | None = None,
) -> Game:
    """Play a whole game, with a bot in each seat.

    Parameters
    ----------
    variant : {"rally", "regatta", "base"}
        The game to play.
    bots : list, optional
        A bot for each of 3 or 4 seats; planners by default. Each is a name ("random", "sprinter", "builder",
        "planner" or "expert") or a bot of your own: see `bot`.
    seed : int, optional
        The same seed gives the same game. By default a new one is drawn, and kept as the game's `seed`.
    board : Board, optional
        By default a random board, from the seed.
    rules : Rules, optional
        By default `Rules()`.
    players : list of str, optional
        The players' names in seat order. By default "red", "blue", "white" and "orange".

    Returns
    -------
    Game
        The game at its end, or at the rules' turn limit. Its `notes["bots"]` names the bots.

    Raises
    ------
    GameError
        If a bot raises an error, plays an illegal move or never ends its turn. The error's `game` is the game so far.
    CatanError
        If an argument is not understood, or there is not one bot for each player.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("regatta", bots=["planner", "random", "random"], seed=1)
    >>> game.winner
    'red'
    """
    given = read_bots(bots)
    names = NAMES[: len(given)] if players is None else read_names(players)
    if bots is DEFAULT:
        given = given[: len(names)]
    return run(Game(variant, board=board, players=names, rules=rules, seed=seed), given)


def play_on(game: Game, *, bots: Iterable[Any] | None = None, seed: int | None = None) -> Game:
    """Let bots finish a copy of a game, to see how it might have gone on.

    Parameters
    ----------
    game : Game
        A game that is not over. It is left as it is.
    bots : list, optional
        A bot for each player in seat order, as for `play`; planners by default.
    seed : int, optional
        A seed for other dice from here on. By default the game's own seed goes on.

    Returns
    -------
    Game
        A new game with the moves so far, and then the bots' moves.

    Raises
    ------
    RuleError
        If the game is over, or past its turn limit. Go back first, with `game.at(move)`.
    GameError
        If a bot raises an error, plays an illegal move or never ends its turn.
    CatanError
        If an argument is not understood, or there is not one bot for each player.

    Examples
    --------
    >>> import catan_lab as cl
    >>> begun = cl.play("regatta", bots=["sprinter"] * 3, seed=1).at(30)
    >>> finished = cl.play_on(begun, bots=["random", "planner", "random"], seed=2)
    >>> len(begun.moves), finished.winner
    (30, 'blue')
    """
    check_type("game", game, Game)
    if game.to_move is None or game.turn > game.rules.turn_limit:
        raise RuleError("that game is over, or past its turn limit; go back first, with game.at(move)")
    given = read_bots(DEFAULT[: len(game.players)] if bots is None else bots)
    return run(game.at(len(game.moves), seed=seed), given)


def run(
    game: Game,
    given: list[Any],
    after_turn: Callable[[PlayerState], None] | None = None,
    until: PlayerState | None = None,
) -> Game:
    """Let the bots play `game` itself to its end, or until the player `until` has finished.

    `given` has a bot for each seat. `after_turn` is called with the player whose turn has just ended.
    """
    if len(given) != len(game.players):
        raise ReadError(f"there are {len(game.players)} players and {len(given)} bots; give one bot for each player")
    game.notes["bots"] = list(map(bot_name, given))
    table = table_of(game)
    limit = game.rules.turn_limit
    loop = BotLoop(game, dict(zip(game.players, given, strict=True)))
    while not table.over and table.turn <= limit and not (until and until.finished):
        in_opening = not table.turn
        active = table.active
        loop.play_turn()
        if after_turn and not in_opening:
            after_turn(active)
    return game
