"""A game at the lab's table: who plays, what the viewer may see, and mending a move."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from catan_lab._checks import as_list, not_none
from catan_lab.board.building import DECK, NOUN
from catan_lab.board.resources import RESOURCES, UNKNOWN, WAYS
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move, as_seen
from catan_lab.engine.table import Player, player_record
from catan_lab.errors import CatanError, GameError, RuleError
from catan_lab.game import loading
from catan_lab.game.deals import SIZE
from catan_lab.game.game import Game
from catan_lab.game.history import CARD_NAMES, NEEDS_SHORT_BANK, narrated_steps
from catan_lab.game.notation import read_move
from catan_lab.game.position import with_unknown_cards
from catan_lab.game.record import ONLOOKER
from catan_lab.game.sightings import sightings_of, spot_of
from catan_lab.races import Race, races
from catan_lab.strategy.bots.play import BOTS, BotLoop
from catan_lab.widgets.lab.state import History

PERSON = "person"  # whose cards the screen may show
UNSEEN = "unseen opponent"  # someone at a real table, whose moves are recorded and whose cards are never shown
PEOPLE = (PERSON, UNSEEN)
_NOTE_KEY = "lab"  # under which a game's notes say who plays, and where the dice come from
_REAL, _RANDOM = "real", "random"
_MOST_NAMED = 5  # of the moves that a mend drops, so that the notice stays short
_MOVES_IN_LOG = 40  # during a game; more would reach further back, but all are told afresh after every move
_REFUSED = "that move was refused: the cards do not allow it"


def _needs_answer(game: Game, move: Move) -> bool:
    """Whether a real table has to say what chance decided in this move, or what it saw the move do."""
    return game.record.table.awaits_chance(move) or bool(game.record.open_sightings(move))


def _has_stopped(game: Game) -> bool:
    """Whether the game is over, or past its turn limit."""
    return game.to_move is None or game.turn > game.rules.turn_limit


class Moment(NamedTuple):
    """A game as it stood, which other threads can work on. It is known by its identity."""

    game: Game
    controllers: tuple[str, ...]  # for each seat, one of PEOPLE or the name of a bot
    real_dice: bool  # whether chance comes from a real table
    refused: tuple[Move, ...] = ()  # this turn's declined offers
    waiting: Move | None = None  # for its outcome, for what the table saw, or for an answer to an offer
    postponed: tuple[Move, ...] = ()  # after a mend, the later moves that wait for an answer, a discard or the robber
    mover: str | None = None  # if the game cannot know who must discard, and so has someone else to move

    def __hash__(self) -> int:
        return hash((id(self.game), self[1:]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moment) and self.game is other.game and self[1:] == other[1:]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def played_by(self, name: str | None) -> str:
        return self.controllers[self.game.players.index(not_none(name))]

    @property
    def table(self) -> BaseGame:
        return self.game.record.table

    @property
    def race(self) -> Race | None:
        """None for the base game."""
        return races().get(self.game.variant)

    @property
    def only_person(self) -> str | None:
        """Who has the screen alone, if anyone has."""
        return self.game.players[self.controllers.index(PERSON)] if self.controllers.count(PERSON) == 1 else None

    @property
    def stopped(self) -> bool:
        return _has_stopped(self.game)

    @property
    def bots_turn(self) -> bool:
        if self.waiting:
            return self.waiting.kind == "offer" and self.played_by(self.waiting.other) not in PEOPLE
        return not self.stopped and self.played_by(self.mover or self.game.to_move) not in PEOPLE

    @property
    def offer(self) -> Move | None:
        """The one that waits for its answer."""
        return self.waiting if self.waiting and self.waiting.kind == "offer" else None

    @property
    def person(self) -> str | None:
        """Whose decision it is, if a person's."""
        name = self.offer.other if self.offer else self.mover or self.game.to_move
        return name if name and not self.stopped and self.played_by(name) in PEOPLE else None

    def copy(self) -> Game:
        """The game, with a note by which it reopens as it is played here."""
        game = self.game.at(len(self.game.moves))
        game.notes[_NOTE_KEY] = {"seats": list(self.controllers), "dice": _REAL if self.real_dice else _RANDOM}
        if self.postponed:
            is_mending = self.waiting and not self.table.due  # then the mended move waits too
            mended = [not_none(self.waiting)._replace(seen=())] if is_mending else []
            game.notes[_NOTE_KEY] |= {"postponed": list(map(str, [*mended, *self.postponed])), "after": len(game.moves)}
        return game

    def after(self, move: Move, game: Game | None = None) -> Moment:
        """With the move made, or waiting. It is made on a copy unless a game is given."""
        game = game or self.copy()
        if move.kind == "offer" and not self.offer:
            table = game.record.table
            if move.kind not in table.allowed_kinds(table.named[move.player]):
                table.make(move, None)  # raises, with the reason
            if not game.record.unknown:
                table.check_offer(table.named[move.player], move)
            return self._replace(game=game, waiting=move)
        if self.real_dice and _needs_answer(game, move):
            self.copy().play(move._replace(seen=()))  # an illegal one is refused before anyone is asked
            return self._replace(game=game, waiting=move)
        turn = game.turn
        is_haul = move.seen and move.kind == "play"  # which must also name those whose cards were known
        game.play(game.record.with_sightings(move) if is_haul else move)
        return self._replace(game=game, waiting=None, mover=None, refused=self.refused if game.turn == turn else ())

    def answered(self, accepted: bool, game: Game | None = None) -> Moment:
        """With the open offer accepted or declined."""
        if (offer := self.offer) is None:
            raise RuleError("nobody has made an offer")
        return self.after(offer, game) if accepted else self._replace(waiting=None, refused=(*self.refused, offer))


def taken_over(game: Game) -> Moment:
    """A game from the lab goes on as it was played. In one between bots, a person plays whoever is to move.

    In any other, those whose cards were not seen are unseen opponents.
    """
    game = game.at(len(game.moves))
    note = game.notes.get(_NOTE_KEY)
    if isinstance(note, dict) and (seats := _seats_in(note.get("seats"), game)):
        moment = Moment(game, tuple(seats), real_dice=note.get("dice") != _RANDOM, postponed=_postponed_in(note, game))
        return _resumed(moment)[0] if moment.postponed and not moment.table.due else moment
    if seats := _seats_in(game.notes.get("bots"), game):
        seats[game.players.index(game.to_move or game.players[0])] = PERSON
        return Moment(game, tuple(seats), real_dice=False)
    viewers = _viewers_of(game)
    if len(viewers) > 1:
        unseen = {move.player for move in game.moves if move.guessed and move.kind in ("buy", "stash")}
        viewers = [name for name in viewers if name not in unseen]
    seats = [PERSON if name in viewers else UNSEEN for name in game.players]
    return Moment(game, tuple(seats), real_dice=bool(game.record.unknown) or _has_typed_rolls(game))


def _viewers_of(game: Game) -> Sequence[str]:
    """Whose view the game's position may be. An empty hand is no sign of that, if another is known."""
    position = game.record.position or {}
    if "seen_by" in position or not (unknown := with_unknown_cards(position)):
        return [position["seen_by"]] if "seen_by" in position else game.players
    known = [player for player in game.record.fresh_table().players if player.name not in unknown]
    with_cards = [player for player in known if player.hand_size + player.stash_size + player.card_count]
    return [player.name for player in with_cards or known]


def _postponed_in(note: dict[str, object], game: Game) -> tuple[Move, ...]:
    """Someone may have played on since, outside the lab. Then they wait only while something is due."""
    are_waiting = game.record.table.due or note.get("after") == len(game.moves)
    lines = as_list("the postponed moves", note.get("postponed", ())) if are_waiting else []
    return tuple(read_move(line, game.players) for line in lines)


def _seats_in(names: object, game: Game) -> list[str] | None:
    """A planner stands in for a bot that is not the kit's."""
    if not isinstance(names, list) or len(names) != len(game.players):
        return None
    return [name if name in (*BOTS, *PEOPLE) else "planner" for name in names]


def _has_typed_rolls(game: Game) -> bool:
    """Whether any roll is not the one that the game's seed gives."""
    luck = Luck(game.seed)
    rolls = [move.roll for move in game.moves if move.kind == "roll"]
    skipped = int(game.record.fresh_table().rolled)  # a position may start after its turn's roll
    return any(roll != luck.roll("dice", turn) for turn, roll in enumerate(rolls, 1 + skipped))


def bots_play(moment: Moment) -> Moment:
    """Let the bots play to the end of the turn, or until a person is needed."""
    game = moment.copy()
    bots = {name: moment.played_by(name) for name in game.players if moment.played_by(name) not in PEOPLE}
    loop = BotLoop(game, bots, f"table {len(game.moves)}")
    if moment.waiting:
        return moment.answered(loop.accepts(moment.waiting), game)
    refused = loop.refused[game.record.table.active.name]
    refused += moment.refused
    waiting = loop.play_turn(partial(_needs_answer, game) if moment.real_dice else None)
    return moment._replace(game=game, refused=tuple(refused), waiting=waiting)


class PastEntry(NamedTuple):
    """A number or a card that was typed in, or should have been."""

    move_index: int
    key: str | None  # as in `Move.seen`; or "?" for a stash's unseen cards, or None for what chance decided


def past_entries(game: Game) -> dict[str, PastEntry]:
    """By a label, the latest first. No label names a card that was drawn or stolen."""
    entries: dict[str, PastEntry] = {}
    for index, (move, (_, before)) in enumerate(zip(game.moves, game.record.replay(), strict=False)):
        name = _name_of(move)
        labels: dict[str | None, str] = {key: f"{name}, {as_seen(move, key, count)}" for key, count in move.seen}
        if move.kind != "roll" and not move.seen and (unsaid := before.open_sightings(move)):
            labels[unsaid[0].key] = f"{name}, ? from {unsaid[0].key}"
        if move.roll:
            labels[None] = f"{move.player} rolled {move.roll}" + (f" for {move.place}" if move.place else "")
        elif move.guessed and not move.gives:
            labels[None] = f"{move.player} {f'robbed {move.other} of' if move.other else 'bought'} an unseen card"
        elif move.guessed and move.kind == "stash":
            labels[UNKNOWN] = f"{move.player} stashed {move.gives[UNKNOWN]} unseen"
        when = f"move {index + 1}, turn {before.table.turn}"
        entries |= {f"{when}: {label}": PastEntry(index, key) for key, label in labels.items()}
    return dict(reversed(entries.items()))


def mended_moves(game: Game, entry: PastEntry) -> dict[object, Move]:
    """The move with each value that this entry can have."""
    index, key = entry
    move = game.moves[index]
    if key is None and move.roll:
        return {total: move._replace(roll=total, seen=()) for total in WAYS}
    if key is None and move.other:
        return {resource: move._replace(resource=resource, guessed=False) for resource in RESOURCES}
    if key is None:
        return {card: move._replace(card=card, guessed=False) for card in DECK}
    before = game.record.at(index)
    if key == UNKNOWN:
        most = max(table.named[move.player].hand_size for table in before.hopeful_tables())
        return {count: move._replace(gives=move.gives.with_unknown(count)) for count in range(1, most + 1)}
    counts = [count for one in sightings_of(before.table, move) if one.key == key for count in before.outcomes(one)]
    return {count: move._replace(seen=tuple((dict(move.seen) | {key: count}).items())) for count in counts}


def _resumed(moment: Moment) -> tuple[Moment, str]:
    """Make the postponed moves that are legal, until the game needs a discard or the robber that they do not have."""
    game = moment.copy()
    dropped: list[str] = []
    turn = game.turn
    for index, move in enumerate(moment.postponed):
        try:
            game.play(move)
        except CatanError:
            due = {kind for _, kind in game.record.table.due}
            if due and move.kind != "discard" and (move.kind not in due or "discard" in due):
                notice = f"{_list_of(dropped)} First record what is due now.".strip()
                return moment._replace(game=game, postponed=moment.postponed[index:]), notice
            dropped.append(f"{_name_of(move)} in turn {turn}")
        turn += move.kind == "end"
    return moment._replace(game=game, postponed=()), _list_of(dropped) or "All later moves were kept."


def _name_of(move: Move) -> str:
    """As in "red's road on B2-B3". Its cards are left out, since they may be hidden."""
    what = (
        CARD_NAMES[move.card].removeprefix("a ")
        if move.kind == "play" and move.card
        else NOUN.get(move.kind, move.kind)
    )
    place = f" {'on' if move.kind in NOUN else 'to'} {move.place}" if move.place else ""
    return f"{move.player}'s {what}{place}"


def _list_of(dropped: Sequence[str]) -> str:
    if not dropped:
        return ""
    named = ", ".join(dropped[:_MOST_NAMED])
    more = f" and {len(dropped) - _MOST_NAMED} more" if len(dropped) > _MOST_NAMED else ""
    return f"Dropped, since the cards or the dice no longer allow them: {named}{more}. Undo brings everything back."


class SeenGame:
    """A game as `viewer` sees it, or with None, as someone does who holds no cards.

    All that the table shows about cards comes from here, and never from the game.
    """

    def __init__(self, game: Game, viewer: str | None) -> None:
        self.viewer = viewer
        self._game = game
        name = ONLOOKER if viewer is None else viewer
        self._record = game.record.seen_by(name, counts_bank=False)  # the screen does not show the bank
        table = self._record.table
        self.players = [player_record(player, table.points(player), openly=False) for player in table.players]
        self.card_counts = {player.name: player.card_count for player in table.players}
        self.own: Player | None = player_record(table.named[viewer], 0, openly=True) if viewer else None
        self._hopeful_tables = self._record.hopeful_tables()
        self.hopeful_table = self._hopeful_tables[0]
        self._legal_moves = cache(lambda kind: self._record.legal_moves([kind]))

    def sizes(self, name: str, of_stash: bool = False) -> range:
        """There is more than one only after a move that did not say what the table saw."""
        table, unknown = self._record.table, self._record.unknown
        size = table.named[name].stash_size if of_stash else table.named[name].hand_size
        return unknown.deals.possible(spot_of(table, name, of_stash), SIZE) if unknown else range(size, size + 1)

    def kinds(self, name: str) -> tuple[str, ...]:
        """The kinds of move that it may be time for."""
        return tuple({kind: None for table in self._hopeful_tables for kind in table.allowed_kinds(table.named[name])})

    def discards(self, name: str) -> list[int]:
        """How many cards a player may owe, after a 7."""
        return sorted({table.cards_to_discard(table.named[name]) for table in self._hopeful_tables})

    def possible_moves(self, name: str, kind: str) -> Sequence[Move]:
        """All that some deal allows."""
        return [move for move in self._legal_moves(kind) if move.player == name]

    def refusal(self, move: Move) -> RuleError:
        """Why the game refused a move, as far as the viewer can tell."""
        try:
            self._record.copy().play(move, Luck(0))
        except CatanError as error:
            return RuleError(error.cause)
        return RuleError(_REFUSED)

    @cached_property
    def log(self) -> list[tuple[int, str]]:
        """The last moves, numbered and in words, the newest first. Once a review can cite them, all are there."""
        game = self._game
        is_whole = _has_stopped(game)
        skipped = 0 if is_whole else max(0, len(game.moves) - _MOVES_IN_LOG)
        _, *steps = narrated_steps(game, skipped, [self.viewer] if self.viewer else [])
        lines = []
        for number, step in enumerate(steps, skipped + 1):
            kind = not_none(step.move).kind
            if is_whole or kind != "end":
                lines.append((number, f"Turn {step.turn}: {step.sentence}" if kind == "roll" else step.sentence))
        return lines[::-1]


class TableState:
    """The game at the table with its history, and who is looking at the screen.

    Every move of a person's goes through `play` or `answer`, which keep hidden cards out of refusals.
    """

    def __init__(self) -> None:
        self.history = History[Moment | None](None)
        self.safe_moment: Moment | None = None  # as it was last given, opened or saved
        self._looking: tuple[str, int] | None = None  # who asked to see their cards, and in which turn
        self._last_sight: tuple[Moment, SeenGame] | None = None

    @property
    def now(self) -> Moment:
        if self.history.now is None:
            raise RuleError("there is no game yet; press new game")
        return self.history.now

    @property
    def is_unsaved(self) -> bool:
        now, safe = self.history.now, self.safe_moment
        return now is not None and bool(now.game.moves) and (safe is None or now.game is not safe.game)

    @property
    def has_several_viewers(self) -> bool:
        return self.now.controllers.count(PERSON) > 1

    @property
    def viewer(self) -> str | None:
        """Whose cards may be on screen. Of several people, only one who has asked since it became their decision."""
        now = self.now
        return now.only_person or (now.person if self._looking == (now.person, now.game.turn) else None)

    @property
    def sight(self) -> SeenGame:
        last = self._last_sight
        if last is None or last[0].game is not self.now.game or last[1].viewer != self.viewer:
            last = self._last_sight = self.now, SeenGame(self.now.game, self.viewer)
        return last[1]

    def toggle_looking(self) -> None:
        person = self.now.person
        if person and self.now.played_by(person) == PERSON and self.viewer is None:
            self._looking = (person, self.now.game.turn)
        else:
            self._looking = None

    def _go_to(self, moment: Moment) -> None:
        """A step that can be undone."""
        self._hide_cards_unless_same_person(moment)
        self.history.change(moment)

    def pass_on_to(self, moment: Moment) -> None:
        """A step by bots, which is undone together with the person's step before it."""
        self._hide_cards_unless_same_person(moment)
        self.history.now = moment

    def _hide_cards_unless_same_person(self, moment: Moment) -> None:
        if self.history.now is None or moment.person != self.now.person:
            self._looking = None

    def open(self, moment: Moment) -> None:
        self._looking = None
        self.history.change(moment)

    def open_text(self, text: str) -> str:
        """Open the game of a file's text. A faulty move is only numbered, since its reason may name cards."""
        try:
            game, is_whole, notice = loading.read(text), True, "The game was opened."
        except GameError as error:
            game, is_whole = error.game, False
            notice = (
                f"Move {error.move} of the file is not legal, so the game stops before it. "
                "What you save or download from here lacks that move and all after it."
            )
        self.open(moment := taken_over(game))
        self.safe_moment = moment if is_whole else None
        return f"{notice} Its dice {'come from a real table' if moment.real_dice else 'are random'}."

    def can_undo(self) -> bool:
        return any(self.history.past) or self._before_last_decision() is not None

    def _before_last_decision(self) -> int | None:
        now = self.now
        moves = enumerate(now.game.moves)
        return max((at for at, move in moves if now.real_dice or now.played_by(move.player) in PEOPLE), default=None)

    def undo(self) -> None:
        """Past the steps made here, a game that was opened goes back by a person's move at a time."""
        history, now = self.history, self.now
        self._looking = None
        if history.past and history.past[-1] is not None:
            history.undo()
        elif (kept := self._before_last_decision()) is not None:
            history.future.append(now)
            history.now = Moment(now.game.at(kept), now.controllers, now.real_dice)

    def redo(self) -> None:
        self._looking = None
        self.history.redo()

    def mover(self) -> str:
        """The person who may move now. If there is none, the error says why."""
        now = self.now
        if now.stopped:
            raise RuleError("the game is over")
        if now.waiting and not now.bots_turn:
            raise RuleError("first answer the question beside the map")
        if now.waiting or not now.person:
            raise RuleError("wait for the bots to move")
        return now.person

    def play(self, move: Move) -> str | None:
        """Make a move, or set it waiting for its outcome or its answer."""
        if self._is_unseen_draw(move):
            move = move._replace(guessed=True)
        try:
            after = self.now.after(move)
        except CatanError:
            raise self.sight.refusal(move) from None
        return self._go_on(after)

    def choose(self, move: Move) -> str | None:
        """Play the move of a button, unless the game has gone on since that was drawn and no person is to move."""
        self.mover()
        return self.play(move)

    def let_move(self, name: str) -> None:
        self._go_to(self.now._replace(mover=name))

    def _is_unseen_draw(self, move: Move) -> bool:
        """Whether only unseen opponents see the card that this move draws or steals, so that nobody is asked for it."""
        now = self.now
        if move.kind not in ("buy", "robber") or not now.table.awaits_chance(move):
            return False
        return all(now.played_by(name) == UNSEEN for name in (move.player, move.other) if name)

    def answer(self, accepted: bool) -> str | None:
        """Accept or decline the open offer."""
        now = self.now
        if now.waiting is None:
            return None
        try:
            after = now.answered(accepted)
        except CatanError:
            raise self.sight.refusal(now.waiting) from None
        return self._go_on(after)

    def _go_on(self, moment: Moment) -> str | None:
        notice = None
        if moment.postponed and not moment.waiting and not moment.table.due:
            moment, notice = _resumed(moment)
        elif moment.game.record.doubts_bank and not self.now.game.record.doubts_bank:
            notice = f"That {NEEDS_SHORT_BANK}. If it did not, press undo."
        self._go_to(moment)
        return notice

    def mend(self, index: int, move: Move) -> str:
        """Put another move in the place of one, and tell what became of the later ones."""
        now = self.now
        later = (*now.game.moves[index + 1 :], *now.postponed)
        try:
            mended = Moment(now.game.at(index), now.controllers, now.real_dice, postponed=later).after(move)
        except CatanError:
            raise SeenGame(now.game.at(index), self.viewer).refusal(move) from None
        if mended.waiting:
            self._go_to(mended)
            return "The later moves wait for your answer."
        mended, notice = _resumed(mended)
        self._go_to(mended)
        return f"Move {index + 1} is mended. {notice}"
