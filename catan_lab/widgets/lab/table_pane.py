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
from catan_lab.widgets.lab import markup
from catan_lab.widgets.lab import table_parts as parts
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen
from catan_lab.widgets.lab.match import PERSON, Moment, bots_play

_NOBODY = "nobody"


class TablePane(Pane):
    title = "The table"

    def __init__(self, state: LabState) -> None:
        super().__init__(state)
        self.moment: Moment | None = None
        # The set-up form.
        self.setting_up = True
        self.variant = next(iter(races()))
        self.controllers = [PERSON, "planner", "planner", "planner"]
        self.real_dice = False
        self.seed = None
        # The controls beside a game.
        self.hinting = False
        self.looking: str | None = None  # of several people, the one who asked to see their cards
        self.gives = self.gets = NO_CARDS  # the cards picked for the next move
        self.robber_tile = ""  # clicked, and waiting for the choice of whom to rob
        self.file = "game.toml"
        self.replacing = False  # whether the user has been told that the file exists

    def take_over(self, game: Game) -> None:
        """A person plays whoever is to move. Bots keep their seats; a typed-in game's players are all people."""
        named = game.notes.get("bots")
        bots = named if isinstance(named, list) and len(named) == len(game.players) else [PERSON] * len(game.players)
        controllers = [bot if bot in (*BOTS, PERSON) else "planner" for bot in bots]
        controllers[game.players.index(game.to_move or game.players[0])] = PERSON
        self.variant = game.variant
        self.controllers = [*controllers, _NOBODY][: len(NAMES)]
        self._go_to(Moment(game.at(len(game.moves)), tuple(controllers), self.real_dice))

    def _go_to(self, moment: Moment) -> None:
        """Show this moment, and drop whatever was half chosen."""
        if not self.moment or moment.person != self.moment.person:
            self.looking = None
        self.moment = moment
        self.setting_up = False
        self.robber_tile = ""
        self.replacing = False
        self.gives = self.gets = NO_CARDS

    def _seated(self) -> tuple[str, ...]:
        return tuple(controller for controller in self.controllers if controller != _NOBODY)

    @property
    def now(self) -> Moment:
        if self.moment is None:
            raise RuleError("there is no game yet; press new game")
        return self.moment

    @property
    def viewer(self) -> str | None:
        """Whose cards may be on screen."""
        people = [name for name in self.now.game.players if self.now.played_by(name) == PERSON]
        return people[0] if len(people) == 1 else self.looking

    def do_variant(self, variant: str) -> None:
        self.variant = variant

    def do_seat(self, seat: int, who: str) -> None:
        self.controllers[seat] = check_choice("a seat", who, [PERSON, *BOTS, _NOBODY])

    def do_typed(self, typed: bool) -> None:
        self.real_dice = typed

    def do_seed(self, seed: Any) -> None:
        self.seed = seed

    def do_set_up(self) -> None:
        self.setting_up = True

    def do_new(self) -> None:
        seated = self._seated()
        racer = self.racer
        game = Game(self.variant, board=racer.board, rules=racer.rules, players=NAMES[: len(seated)], seed=self.seed)
        self._go_to(Moment(game, seated, self.real_dice))

    def do_go_on(self) -> None:
        seated = self._seated()
        if len(seated) != len(self.now.controllers):
            raise RuleError(
                f"this game has {len(self.now.controllers)} players; fill as many seats, or start a new game"
            )
        self._go_to(Moment(self.now.game, seated, self.real_dice))

    def _mover(self) -> str:
        """The person who may move now. If there is none, the error says why."""
        if self.now.stopped:
            raise RuleError("the game is over")
        if self.now.waiting:
            raise RuleError("first answer on the right")
        if not self.now.person:
            raise RuleError(f"it is {self.now.game.to_move}'s move")
        return self.now.person

    def do_move(self, text: str) -> None:
        self._go_to(self.now.after(read_move(text, self.now.game.players, self._mover())))

    def do_click(self, place: str) -> None:
        game = self.now.game
        name = self._mover()
        kinds = parts.move_kinds(game, name)
        race = races().get(game.variant)
        if place in SIDES:
            self.do_move(f"{name} road {place}")
        elif place in CORNERS:
            piece = "city" if place in game.player(name).settlements else "settle"
            self.do_move(f"{name} {piece} {place}")
        elif "robber" in kinds:
            self._move_robber(name, place)
        elif table_of(game).deals_start:
            raise RuleError("the starts are dealt at random; press start")
        elif "start" in kinds or race is None:
            self.do_move(f"{name} start {place}")
        else:
            table = table_of(game)
            self.do_move(str(race.move_for_click(table, table.named[name], place)))

    def _move_robber(self, name: str, tile: str) -> None:
        thefts = [move for move in self.now.game.legal_moves("robber") if move.place == tile]
        if len(thefts) > 1:
            self.robber_tile = tile
        elif thefts:
            self.do_move(str(thefts[0]))
        else:
            self.do_move(f"{name} robber {tile}")  # the rules say why not

    def do_pick(self, giving: bool, resource: str, by: int) -> None:
        def changed(cards: Counts) -> Counts:
            return tuple(
                max(0, count + by) if kind == resource else count for kind, count in zip(RESOURCES, cards, strict=True)
            )

        if giving:
            self.gives = changed(self.gives)
        else:
            self.gets = changed(self.gets)

    def do_clear(self) -> None:
        self.gives = self.gets = NO_CARDS

    def do_cards(self, kind: str, other: str | None = None) -> None:
        """The move that the picked cards make."""
        gives, gets = cards_of(self.gives), cards_of(self.gets)
        if kind == "plenty":
            move = Move(self._mover(), "play", gets=gets, card=kind)
        elif gives and kind in ("discard", "stash"):
            move = Move(self._mover(), kind, gives=gives, other=other)
        elif gives and gets:
            move = Move(self._mover(), kind, gives=gives, gets=gets, other=other)
        else:
            raise RuleError("first pick the cards, with the give and get buttons")
        self._go_to(self.now.after(move))

    def do_outcome(self, outcome: int | str) -> None:
        """Finish the waiting move with the roll, the card or the start from a real table."""
        if (move := self.now.waiting) is None:
            raise RuleError("nothing is waiting for an outcome")
        if isinstance(outcome, int):
            move = move._replace(roll=outcome)
        elif move.kind == "start":
            move = move._replace(place=outcome)
        elif outcome == "?":
            move = move._replace(guessed=True)
        else:
            move = with_card(move, outcome)
        self._go_to(self.now.after(move))

    def do_answer(self, accepted: bool) -> None:
        self._go_to(self.now.answered(accepted))

    def do_look(self) -> None:
        self.looking = None if self.looking else self.now.person

    def do_hints(self) -> None:
        self.hinting = not self.hinting

    def do_undo(self) -> None:
        now = self.now
        if now.waiting and now.played_by(now.waiting.player) == PERSON:
            self._go_to(now._replace(waiting=None))
            return
        by_people = [
            number
            for number, move in enumerate(now.game.moves)
            if now.real_dice or now.played_by(move.player) == PERSON
        ]
        if not by_people:
            raise RuleError("there is no move of a person's to take back")
        self._go_to(Moment(now.game.at(by_people[-1]), now.controllers, now.real_dice))

    def do_save(self, replace: bool, name: str) -> str:
        confirmed = replace and self.replacing and name == self.file
        self.file = name
        self.replacing = False
        if Path(name).exists() and not confirmed:
            self.replacing = True
            return f"{name} exists. Press replace to write over it, or change the name."
        self.now.game.save(name, overwrite=True)
        return f"Saved as {name}."

    def _set_up(self) -> Screen:
        names = self.moment.game.players if self.moment else NAMES
        seats = []
        for seat, controller in enumerate(self.controllers):
            name = names[seat] if seat < len(names) else NAMES[-1]
            options = [PERSON, *BOTS]
            if seat == len(NAMES) - 1:  # only the last seat may stay empty
                options.append(_NOBODY)
            seats.append(markup.menu(f"{seat + 1} {name}", options, controller, "seat", seat))
        panel = markup.join(
            [
                markup.choice("Race", {race.title: name for name, race in races().items()}, self.variant, "variant"),
                markup.choice("Dice and cards", {"random": False, "from a real table": True}, self.real_dice, "typed"),
                markup.tag(
                    "div",
                    *seats,
                    markup.field(
                        "seed", "" if self.seed is None else self.seed, "seed", type="number", placeholder="any"
                    ),
                    class_="form",
                ),
                markup.row(
                    markup.button("new game", "new", class_="main"),
                    markup.button("go on with this game", "go_on") if self.moment else None,
                ),
            ]
        )
        return Screen(
            Map(self.racer.board, True, markup.SCALE),
            {},
            panel,
            "A new game takes its board and rules from the first view.",
        )

    def _targets(self) -> dict[str, str | None]:
        now = self.now
        targets: dict[str, str | None] = dict.fromkeys((*LAND, *SEA, *SIDES, *CORNERS))
        if not now.person or now.waiting or self.viewer != now.person:
            return targets
        for move in now.game.legal_moves():
            if move.place and move.player == now.person and move.kind != "offer":
                targets[move.place] = f"{move.kind} {move.place}"
        if race := races().get(now.game.variant):
            table = table_of(now.game)
            for move in now.game.legal_moves(race.advance_kind):
                target = race.click_target(table, table.named[move.player], move)
                if targets[target] is None:
                    targets[target] = f"{move.kind} on"
        return targets

    def screen(self) -> Screen:
        if self.setting_up or self.moment is None:
            return self._set_up()
        while self.now.bots_turn and (later := self.state.ask(bots_play, self.now)):
            self._go_to(later)
        now = self.now
        island = pictures.island_of(now.game, markup.SCALE)
        island.pieces += pictures.pieces(island, table_of(now.game))
        tools = markup.row(
            markup.button("undo", "undo"),
            None if now.stopped else markup.button("hints", "hints", pressed=self.hinting),
            markup.button("set-up", "set_up"),
            markup.tag("input", type="text", value=self.file, aria_label="file name", class_="file"),
            markup.button("replace" if self.replacing else "save", "save", self.replacing, data_from=".file"),
        )
        body = parts.ending(self.state, now) if now.stopped else parts.playing(self)
        return Screen(island, self._targets(), markup.join([tools, body]), parts.prompt(now))

    def code(self) -> list[str]:
        shown = "cl.review(game)" if self.moment and self.moment.stopped else "cl.hints(game)"
        if self.setting_up or self.moment is None:
            players = NAMES[: len(self._seated())]
            made = f'cl.Game("{self.variant}", board=board, rules=me.rules, players={players}, seed={self.seed})'
            return [*super().code(), f"game = {made}", "game"]
        return [
            "import catan_lab as cl",
            f"game = cl.load({self.file!r})  # press save first",
            "game.plot().show()",
            shown,
        ]
