"""The view in which a race is played."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from catan_lab.bots.roster import BOTS
from catan_lab.checks import check_choice
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError
from catan_lab.figures.island import Map
from catan_lab.game import pictures
from catan_lab.game.game import NAMES, Game, table_of
from catan_lab.game.guesses import with_card
from catan_lab.game.notation import read_move
from catan_lab.island.places import CORNERS, LAND, SEA, SIDES
from catan_lab.island.resources import NO_CARDS, RESOURCES, Counts, cards_of
from catan_lab.races import races
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab import table_parts as parts
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen
from catan_lab.widgets.lab.match import PERSON, Moment, bots_play

_NOBODY = "nobody"


class TablePane(Pane):
    title = "The table"

    def __init__(self, desk: LabState) -> None:
        super().__init__(desk)
        self.moment: Moment | None = None
        self.variant, self.seats, self.typed, self.seed = next(iter(races())), [PERSON, *["planner"] * 3], False, None
        self.setting_up, self.hinting, self.looking = True, False, ""
        self.gives = self.gets = NO_CARDS
        self.tile, self.file, self.replacing = "", "game.toml", False

    def take_over(self, game: Game) -> None:
        """A person plays whoever is to move. Bots keep their seats; a typed-in game's players are all people."""
        named = game.notes.get("bots")
        bots = named if isinstance(named, list) and len(named) == len(game.players) else [PERSON] * len(game.players)
        seats = [bot if bot in (*BOTS, PERSON) else "planner" for bot in bots]
        seats[game.players.index(game.to_move or game.players[0])] = PERSON
        self.variant, self.seats = game.variant, [*seats, _NOBODY][:4]
        self._go(Moment(game.at(len(game.moves)), tuple(seats), self.typed))

    def _go(self, moment: Moment) -> None:
        if not self.moment or moment.person != self.moment.person:
            self.looking = ""
        self.moment, self.setting_up, self.tile, self.replacing = moment, False, "", False
        self.gives = self.gets = NO_CARDS

    @property
    def now(self) -> Moment:
        if self.moment is None:
            raise RuleError("there is no game yet; press new game")
        return self.moment

    @property
    def viewer(self) -> str | None:
        """Whose cards may be on screen."""
        people = [name for name in self.now.game.players if self.now.seat_of(name) == PERSON]
        return people[0] if len(people) == 1 else self.looking or None

    def do_variant(self, variant: str) -> None:
        self.variant = variant

    def do_seat(self, at: int, who: str) -> None:
        self.seats[at] = check_choice("a seat", who, [PERSON, *BOTS, _NOBODY])

    def do_typed(self, typed: bool) -> None:
        self.typed = typed

    def do_seed(self, seed: Any) -> None:
        self.seed = seed

    def do_set_up(self) -> None:
        self.setting_up = True

    def do_new(self) -> None:
        seats, racer = tuple(seat for seat in self.seats if seat != _NOBODY), self.racer
        game = Game(self.variant, board=racer.board, rules=racer.rules, players=NAMES[: len(seats)], seed=self.seed)
        self._go(Moment(game, seats, self.typed))

    def do_go_on(self) -> None:
        seats = tuple(seat for seat in self.seats if seat != _NOBODY)
        if len(seats) != len(self.now.seats):
            raise RuleError(f"this game has {len(self.now.seats)} players; fill as many seats, or start a new game")
        self._go(Moment(self.now.game, seats, self.typed))

    def _mover(self) -> str:
        if self.now.stopped:
            raise RuleError("the game is over")
        if self.now.waiting or not self.now.person:
            raise RuleError(
                "first answer on the right" if self.now.waiting else f"it is {self.now.game.to_move}'s move"
            )
        return self.now.person

    def do_move(self, text: str) -> None:
        self._go(self.now.after(read_move(text, self.now.game.players, self._mover())))

    def do_click(self, place: str) -> None:
        game, name = self.now.game, self._mover()
        kinds = table_of(game).moment(table_of(game).named[name])
        if place in SIDES or place in CORNERS:
            piece = "road" if place in SIDES else "city" if place in game.player(name).settlements else "settle"
            return self.do_move(f"{name} {piece} {place}")
        if "robber" in kinds:
            options = [move for move in game.legal_moves("robber") if move.place == place]
            if len(options) > 1:
                self.tile = place
                return None
            return self.do_move(str(options[0]) if options else f"{name} robber {place}")
        race, table = races().get(game.variant), table_of(game)
        if "start" in kinds or race is None:
            return self.do_move(f"{name} start {place}")
        return self.do_move(str(race.move_for_click(table, table.named[name], place)))

    def do_pick(self, giving: bool, resource: str, by: int) -> None:
        def changed(cards: Counts) -> Counts:
            return tuple(max(0, count + by * (kind == resource)) for kind, count in zip(RESOURCES, cards, strict=True))

        self.gives, self.gets = (changed(self.gives), self.gets) if giving else (self.gives, changed(self.gets))

    def do_clear(self) -> None:
        self.gives = self.gets = NO_CARDS

    def do_cards(self, kind: str, other: str | None = None) -> None:
        """The move that the picked cards make."""
        gives, gets = cards_of(self.gives), cards_of(self.gets)
        if kind != "plenty" and not (gives and (gets or kind in ("discard", "stash"))):
            raise RuleError("first pick the cards, with the give and get buttons")
        if kind == "plenty":
            return self._go(self.now.after(Move(self._mover(), "play", gets=gets, card=kind)))
        wanted = gets if kind in ("trade", "offer") else cards_of(NO_CARDS)
        return self._go(self.now.after(Move(self._mover(), kind, None, gives, wanted, other)))

    def do_outcome(self, outcome: int | str) -> None:
        if (move := self.now.waiting) is None:
            raise RuleError("nothing is waiting for an outcome")
        if isinstance(outcome, int):
            return self._go(self.now.after(move._replace(roll=outcome)))
        return self._go(self.now.after(move._replace(guessed=True) if outcome == "?" else with_card(move, outcome)))

    def do_answer(self, accepted: bool) -> None:
        self._go(self.now.answered(accepted))

    def do_look(self) -> None:
        self.looking = "" if self.looking else self.now.person or ""

    def do_hints(self) -> None:
        self.hinting = not self.hinting

    def do_undo(self) -> None:
        now = self.now
        if now.waiting and now.seat_of(now.waiting.player) == PERSON:
            return self._go(now._replace(waiting=None))
        own = [at for at, move in enumerate(now.game.moves) if now.typed or now.seat_of(move.player) == PERSON]
        if not own:
            raise RuleError("there is no move of a person's to take back")
        return self._go(Moment(now.game.at(own[-1]), now.seats, now.typed))

    def do_save(self, replace: bool, name: str) -> str:
        asked, self.file, self.replacing = self.replacing and name == self.file, name, False
        if Path(name).exists() and not (replace and asked):
            self.replacing = True
            return f"{name} exists. Press replace to write over it, or change the name."
        self.now.game.save(name, overwrite=True)
        return f"Saved as {name}."

    def _set_up(self) -> Screen:
        names = self.moment.game.players if self.moment else NAMES
        seats = [
            m.menu(f"{at + 1} {[*names, NAMES[-1]][at]}", [PERSON, *BOTS, *[_NOBODY] * (at == 3)], who, "seat", at)
            for at, who in enumerate(self.seats)
        ]
        panel = m.join(
            [
                m.choice("Race", {race.title: name for name, race in races().items()}, self.variant, "variant"),
                m.choice("Dice and cards", {"random": False, "from a real table": True}, self.typed, "typed"),
                m.tag(
                    "div",
                    *seats,
                    m.field("seed", "" if self.seed is None else self.seed, "seed", type="number", placeholder="any"),
                    class_="form",
                ),
                m.row(
                    m.button("new game", "new", class_="main"),
                    m.button("go on with this game", "go_on") if self.moment else None,
                ),
            ]
        )
        return Screen(
            Map(self.racer.board, True, m.SCALE), {}, panel, "A new game takes its board and rules from the first view."
        )

    def screen(self) -> Screen:
        if self.setting_up or self.moment is None:
            return self._set_up()
        while self.now.bots_turn and (later := self.desk.ask(bots_play, self.now)):
            self._go(later)
        now, game = self.now, self.now.game
        island = pictures.island_of(game, m.SCALE)
        island.pieces += pictures.pieces(island, table_of(game))
        targets: dict[str, str | None] = dict.fromkeys((*LAND, *SEA, *SIDES, *CORNERS))
        if now.person and not now.waiting and self.viewer == now.person:
            moves = [move for move in game.legal_moves() if move.player == now.person and move.kind != "offer"]
            targets |= {move.place: f"{move.kind} {move.place}" for move in moves if move.place}
            if race := races().get(game.variant):
                table = table_of(game)
                for move in game.legal_moves(race.advance_kind):
                    target = race.click_target(table, table.named[move.player], move)
                    targets[target] = targets[target] or f"{move.kind} on"
        tools = m.row(
            m.button("undo", "undo"),
            None if now.stopped else m.button("hints", "hints", pressed=self.hinting),
            m.button("set-up", "set_up"),
            m.tag("input", type="text", value=self.file, aria_label="file name", class_="file"),
            m.button("replace" if self.replacing else "save", "save", self.replacing, data_from=".file"),
        )
        body = parts.ending(self.desk, now) if now.stopped else parts.playing(self)
        return Screen(island, targets, m.join([tools, body]), parts.prompt(now))

    def code(self) -> list[str]:
        shown = "cl.review(game)" if self.moment and self.moment.stopped else "cl.hints(game)"
        if self.setting_up or self.moment is None:
            players = NAMES[: len(self.seats) - self.seats.count(_NOBODY)]
            made = f'cl.Game("{self.variant}", board=board, rules=me.rules, players={players}, seed={self.seed})'
            return [*super().code(), f"game = {made}", "game"]
        return [
            "import catan_lab as cl",
            f"game = cl.load({self.file!r})  # press save first",
            "game.plot().show()",
            shown,
        ]
