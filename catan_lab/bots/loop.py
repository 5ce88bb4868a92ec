"""The one loop in which bots play: whole games, studies, and the bots' part of a game with people."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from catan_lab.bots.roster import bot, bot_name
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move, stream
from catan_lab.engine.table import holds
from catan_lab.errors import CatanError, GameError, RuleError
from catan_lab.game.game import Game, move_maker, table_of
from catan_lab.game.notation import read_move

MAX_TURN = 2000  # moves and offers in one turn


class _SeatedBot:
    """A bot with its view. What a user's own bot answers is read like typed text."""

    def __init__(self, given: Any, view: View) -> None:
        is_ours = isinstance(given, str)
        player: Any = bot(given) if is_ours else given
        if isinstance(player, type):
            player = player()
        self._choose: Callable[[View], Move] = getattr(player, "choose", player)
        self.choose: Callable[[], Move] = partial(self._choose if is_ours else self._read_choice, view)
        self.accept: Callable[[Move], bool] = partial(getattr(player, "accept", _never_accept), view)

    def _read_choice(self, view: View) -> Move:
        move = read_move(self._choose(view), view.players, view.name)
        if move.player != view.name:
            raise RuleError(f'"{move}" is a move for another player')
        picks_dealt_start = view.rules.random_starts and move.kind == "start" and move.place
        if move.outcome is not None or move.guessed or picks_dealt_start:
            raise RuleError(f'"{move}" names its own chance outcome; leave that out')
        return move


def _never_accept(view: View, offer: Move) -> bool:
    return False


class BotLoop:
    """Lets bots move in a game. `bots` is by player, and a player who is not in it is a person.

    A bot's random numbers come from the game's seed, its seat and `stream_name`.
    """

    def __init__(self, game: Game, bots: Mapping[str, Any], stream_name: str = "bot") -> None:
        self._game = game
        self._given = bots
        self._table = table_of(game)
        self._make = move_maker(game)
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
