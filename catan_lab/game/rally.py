"""The Rally (R1 to R7)."""

from collections.abc import Collection, Sequence

from catan_lab.engine.base_game import BaseGame, shared_move
from catan_lab.engine.luck import Luck
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState, pass_cards
from catan_lab.engine.race_game import RaceGame
from catan_lab.errors import RuleError
from catan_lab.island.places import LAND, NEIGHBOURS, NORTH
from catan_lab.island.resources import alike
from catan_lab.rules import prices
from catan_lab.rules.roadbook import DELAY, roadbook


class RallyGame(RaceGame):
    variant = "rally"
    usual_points = 12
    after_roll = ("drive", "stash", *BaseGame.after_roll)

    def opening(self) -> list[tuple[PlayerState, str]]:
        return [(player, "start") for player in self.players] + super().opening()

    def starts(self) -> Sequence[str]:
        return [tile for tile in NORTH if all(player.at != tile for player in self.players)]

    def check_start(self, tile: str) -> None:
        if tile not in self.starts():
            raise RuleError(f"a car starts on a northern sea tile of its own: {', '.join(self.starts())} (R1)")

    def progress(self, player: PlayerState) -> float:
        """By the cards that the stash lacks for the nearest direct route, against those needed from the start."""
        if player.finished or not (player.at and player.start):
            return float(player.finished)
        book = roadbook(self.board, self.rules)
        whole = book.bills(player.start, player.roads)[1][:, :DELAY].sum(axis=1).min()
        lacking = (
            (book.bills(player.at, player.roads)[1][:, :DELAY] - [*player.stash.values()]).clip(0).sum(axis=1).min()
        )
        return max(0.0, float(whole - lacking) / float(whole + 1))  # the last step counts as a card

    def exposed(self, thief: PlayerState) -> list[tuple[str, bool, Collection[str]]]:
        cars = {player.name: [player.at] if player.at in LAND else [] for player in self.players if player is not thief}
        hands = [(name, False, dict.fromkeys([*tiles, *cars[name]])) for name, _, tiles in super().exposed(thief)]
        return [*hands, *((name, True, car) for name, car in cars.items() if any(self.named[name].stash.values()))]

    def empty_handed(self, thief: PlayerState) -> list[tuple[str, Collection[str]]]:
        """Where the car stands, the stash must be empty too."""
        found: list[tuple[str, Collection[str]]] = []
        for name, buildings in super().empty_handed(thief):
            player = self.named[name]
            tiles = [tile for tile in buildings if tile != player.at]
            if player.at in LAND and not any(player.stash.values()):
                tiles.append(player.at)
            found.append((name, tiles))
        return found

    def list_stash(self, player: PlayerState) -> Sequence[Move]:
        """One resource at a time."""
        piles = player.hand.items() if self.rules.stash else ()
        return [
            shared_move(player.name, "stash", None, alike(kind, n + 1)) for kind, held in piles for n in range(held)
        ]

    def make_stash(self, player: PlayerState, move: Move, _: object) -> Move:
        if not self.rules.stash:
            raise RuleError("these rules have no stash (stash = false)")
        self.need(player, move.gives, "that stash", "R2")
        pass_cards(move.gives, player.hand, player.stash)
        return move

    def _stuck(self, player: PlayerState) -> bool:
        return player.at == self.board.desert and self.tries >= self.rules.desert_tries

    def _price(self, player: PlayerState, there: str) -> tuple[prices.Step, int]:
        """A step, and the cards that are there to pay it."""
        step = prices.step(self.board, self.rules, player.roads, player.at or "", there)
        return step, player.hand[step.resource] + player.stash[step.resource] if step.resource else 0

    def list_drive(self, player: PlayerState) -> Sequence[Move]:
        ways = () if self._stuck(player) else NEIGHBOURS[player.at or ""]
        priced = [(there, *self._price(player, there)) for there in ways if there in LAND]
        return [shared_move(player.name, "drive", there) for there, step, held in priced if held >= step.cards]

    def make_drive(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        here, there = player.at or "", move.place or ""
        if there not in LAND or there not in NEIGHBOURS[here]:
            ways = ", ".join(tile for tile in NEIGHBOURS[here] if tile in LAND)
            raise RuleError(f"{player.name}'s car on {here} can drive only to the land beside it: {ways} (R4)")
        if self._stuck(player):
            raise RuleError(f"{player.name} has had this turn's {self.tries} try to leave the desert (R6)")
        step, held = self._price(player, there)
        if held < step.cards:
            halved = f" ({self.board.chips[there]}, halved by the road {step.road})" if step.road else ""
            price = f"{step.cards} {step.resource}{halved}"
            raise RuleError(f"{there} costs {player.name} {price}, but hand and stash hold {held} (R4)")
        if here == self.board.desert:
            total = self.throw(move, luck, "desert", self.draws["desert"])
            move = shared_move(player.name, "drive", there, roll=total)
            self.draws["desert"] += 1
            self.tries += 1
            if not prices.escapes(total, self.board.chips[there]):
                return move
        elif move.roll is not None:
            raise RuleError(f"only a car that leaves the desert rolls, and {player.name}'s is on {here} (R6)")
        if step.resource:
            stashed = min(step.cards, player.stash[step.resource])
            pass_cards({step.resource: stashed}, player.stash, player.hand)
            self.spend(player, alike(step.resource, step.cards), there, "R4")
        player.go(there)
        if there in self.rules.finish:
            self.finish(player)
        return move
