"""The sprinter, whose way with cards the builder and the planner share."""

from collections.abc import Sequence
from operator import add, ge, sub

from catan_lab.bots.card_worth import CardWorth
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Player
from catan_lab.estimate import build_options
from catan_lab.estimate.build_options import BuildOption
from catan_lab.estimate.courses import ANY, Course
from catan_lab.estimate.income import NO_AMOUNTS, IncomeAndRates, corner_earnings, earnings_of, turns_to_earn
from catan_lab.island.arithmetic import add_up
from catan_lab.island.dice import WAYS
from catan_lab.island.places import CORNERS_OF, NEXT_CORNERS, TILES_AT
from catan_lab.island.resources import RESOURCES, alike, cards_of
from catan_lab.races import VARIANTS, Race
from catan_lab.rules.placing import Pieces
from catan_lab.rules.prices import discards
from catan_lab.rules.supply import BANK

_FIVE = range(len(RESOURCES))
_EVEN = IncomeAndRates((0.5,) * len(RESOURCES), (4,) * len(RESOURCES))  # a guess at an income, before the opening
_SCARCE = 6  # cards of a resource left in the bank
_UNSET: object = None
CARD = build_options.build_option([("buy", None)], points=0.45)  # a fifth are points, and knights lead to an award


class Sprinter:
    """Races at once, and builds nothing for income. In the base game it goes for the cheapest next point."""

    name = "sprinter"
    shortlist = 3  # routes kept in mind

    def __init__(self) -> None:
        self._view: View | None = None
        self.dry = False  # whether the bank has run out of something

    def look(self, view: View, own_turn: bool) -> None:
        """Catch up with the game. It plans afresh on each of its turns, and after a build or a drive."""
        if view is not self._view:
            self._view = self.view = view
            self.corners = corner_earnings(view.board, len(view.players))
            variant = VARIANTS[view.variant]
            self.race = variant if isinstance(variant, Race) else None
            self.has_routes, self.uses_stash = False, variant.uses_stash(view.rules)
            if self.race:
                self.book = self.race.course_book(view.board, view.rules)
                self.has_routes, self.advance_kind = self.book.has_routes, self.race.advance_kind
            self._own = self._stage = self._turn = self._sites = self._worth = self._jam_broken = _UNSET
        self.me = me = view.player()
        self.hand, self.stash = view.hand.counts, view.stash.counts
        self.held: list[int] = list(map(add, self.hand, self.stash))
        if built := (own := (me.roads, me.settlements, me.cities, me.cards)) != self._own:
            self._own, self.earnings = own, earnings_of(self.corners, me.settlements, me.cities)
        if not view.turn:
            self._own = _UNSET
            return
        self.dry = len(view.bank) < len(RESOURCES)
        if moved := built or (me.at, me.tolls, self.dry) != self._stage:
            self._stage = me.at, me.tolls, self.dry
            self.courses = self.find_courses(me.at, me.roads, self.earnings) if me.at and not me.finished else []
        if (afresh := built or (own_turn and view.turn != self._turn)) or moved:
            self._turn, self._worth = view.turn if own_turn else _UNSET, _UNSET
            self.course = min(self.courses, key=self.prospect) if self.courses[1:] else next(iter(self.courses), None)
            if afresh or self.has_routes:
                self.project = None if me.finished else self.choose_project()

    def prospect(self, course: Course) -> float:
        """Its turns, and one more for each card that the bank could not give now that it runs dry."""
        stock = zip(course.bill, self.held, self.view.bank.counts, strict=True)
        return course.time(self.earnings, self.held) + sum(
            max(0, owed - held) for owed, held, left in stock if left < 2
        )

    def buildings(self, reach: int) -> list[BuildOption]:
        pieces = self.pieces()
        if (sites := (reach, self._own, len(pieces.taken))) != self._sites:
            self._sites, self._buildings = sites, list(build_options.buildings(pieces, self.corners, reach))
        return self._buildings

    def pieces(self) -> Pieces:
        return Pieces(self.me.roads, self.me.settlements, self.me.cities, self.view.taken)

    def find_courses(self, here: str, roads: Sequence[str], earnings: IncomeAndRates) -> list[Course]:
        start = here if self.has_routes else self.me.start or here  # tolls are counted from where the race began
        count = self.shortlist * (4 if self.dry else 1)
        return self.book.quickest(start, self.me.tolls, roads, earnings, self.held, count)

    def point_projects(self) -> list[BuildOption]:
        return [*self.buildings(3), *[CARD] * bool(self.view.deck)]

    def wait_for(self, project: BuildOption) -> float:
        return turns_to_earn(list(map(sub, project.cost, self.hand)), self.earnings)

    def choose_project(self) -> BuildOption | None:
        if self.course:
            return None
        return min(self.point_projects(), key=lambda one: (1 + self.wait_for(one)) / one.points, default=None)

    def payments(self) -> list[tuple[int, int]]:
        """What the hand still has to pay, in order."""
        ahead, stash = [], [*self.stash, 0]
        for resource, count in self.course.payments if self.course else ():
            covered = min(count, stash[resource])
            stash[resource] -= covered
            ahead += [(resource, count - covered)] * (count > covered)
        return (self.project.payments if self.project else []) + ahead

    @property
    def stashing(self) -> bool:
        return self.uses_stash and not self.project

    def worth(self) -> CardWorth:
        if self._worth != (self.hand, self.stash):
            self._worth, self._values = (self.hand, self.stash), self._weigh()
        return self._values

    def _weigh(self) -> CardWorth:
        if self.stashing and self.course:
            pace = 0.8 * self.course._replace(delay=0).time(self.earnings, self.held)
        else:
            pace = 1.4 / (add_up(self.earnings.income) or 1e-9)
        return CardWorth(self.payments(), self.earnings, self.hand, self.stashing, pace)

    def choose(self, view: View) -> Move:
        kinds = view.kinds
        if kinds == ("end",) or (kinds[0] == "roll" and not view.legal_moves("play")):
            return Move(view.name, kinds[0])
        self.look(view, "end" in kinds)
        if "end" in kinds:
            acting = self.play_card() or self.build() or self.advance() or self.tidy_up() or self.break_jam()
            return acting or Move(view.name, "end")
        match kinds[0]:
            case "roll":
                return self.play_card() or Move(view.name, "roll")
            case "discard":
                lost = self.worth().least(self.hand, discards(sum(self.hand), view.rules.hand_limit))
                return Move(view.name, "discard", gives=cards_of(tuple(lost)))
            case "robber":
                return self.rob(view.legal_moves("robber"))
            case "start":
                return min(view.legal_moves("start"), key=lambda move: self.start_time(move.place or ""))
            case "settle":
                return self.open_with(view.legal_moves("settle"))
        return self.free_road(view.legal_moves("road"))

    def accept(self, view: View, offer: Move) -> bool:
        self.look(view, False)
        return self.worth().change(self.hand, offer.gets.counts, offer.gives.counts) > 0.5

    def start_time(self, start: str) -> float:
        if not self.me.settlements:
            return min(course.time(_EVEN, NO_AMOUNTS) for course in self.find_courses(start, (), _EVEN))
        # A racer does best where the cards in hand fit the first tolls, and the scarce ones come late.
        payments = self.find_courses(start, (), self.earnings)[0].payments[:9]
        return add_up(
            0.7**at * max(0, count - self.hand[r]) / (0.3 + self.earnings.income[r] * (1 + at))
            for at, (r, count) in enumerate(payments)
            if r != ANY
        )

    def open_with(self, moves: list[Move]) -> Move:
        """The most cards, with a liking for resources that it lacks."""

        def appeal(move: Move) -> float:
            income = self.corners[move.place or ""].income
            return add_up(
                more + 0.15 * (more > 0 and not had) for more, had in zip(income, self.earnings.income, strict=True)
            )

        return max(moves, key=appeal)

    def free_road(self, moves: list[Move]) -> Move:
        """Along the project, else where it halves the route, else towards the richest free corner."""
        view, pieces = self.view, self.pieces()
        planned = [place for _, place in self.project.moves] if view.turn and self.project else []
        routes = self.find_courses(self.me.at, self.me.roads, self.earnings) if self.me.at and self.has_routes else []

        def appeal(move: Move) -> tuple[bool, float, float]:
            side = move.place or ""
            priced = (self.book.with_roads(route, (*self.me.roads, side)) for route in routes)
            beyond = (near for end in CORNERS_OF[side] for near in NEXT_CORNERS[end] if not pieces.crowding(near))
            richest = max((add_up(self.corners[corner].income) for corner in beyond), default=0)
            return (
                side in planned,
                -min((course.time(self.earnings, self.held) for course in priced), default=0),
                richest,
            )

        return max(moves, key=appeal)

    def threat(self, rival: Player) -> float:
        return 1.0

    def rob(self, moves: list[Move]) -> Move:
        chips, players = self.view.board.chips, list(map(self.view.player, self.view.players))
        harm = dict.fromkeys(self.view.board.resources, 0.0)
        weights = {one.name: -3.0 if one.name == self.me.name else self.threat(one) for one in players}
        for one in players:
            for corner in (*one.settlements, *one.cities, *one.cities):
                for tile in TILES_AT[corner]:
                    if tile in chips:
                        harm[tile] += weights[one.name] * WAYS[chips[tile]]
        return max(moves, key=lambda m: harm[m.place or ""] + weights.get(m.other or "", 0) * (5 + 3 * m.from_stash))

    def out(self, resource: int) -> int:
        """The cards of a resource that opponents have."""
        return BANK - self.view.bank.counts[resource] - self.held[resource]

    def play_card(self) -> Move | None:
        if not self.me.cards or not (moves := self.view.legal_moves("play")):
            return None
        worth, hand = self.worth(), self.hand

        def appeal(move: Move) -> float:
            if move.resource:
                at = RESOURCES.index(move.resource)
                return self.out(at) * worth.of(at, hand[at] + 1) - 4
            return worth.change(hand, (0,) * 5, move.gets.counts) if move.gets else 2.0

        best = max(moves, key=appeal)
        return best if appeal(best) > 0 else None

    def build(self) -> Move | None:
        if not self.project:
            return None
        kind, place = self.project.moves[0]
        cost = build_options.cost_of(kind)
        return Move(self.me.name, kind, place) if all(map(ge, self.hand, cost)) else self.complete(cost)

    def advance(self) -> Move | None:
        """Pay the next step or toll, with trades if need be."""
        if not self.course:
            return None
        view, keep = self.view, self.project.cost if self.project else (0,) * 5
        if self.has_routes:
            return self.drive(self.course, keep)
        resource, count = self.course.payments[0]
        spare = [held - kept for held, kept in zip(self.hand, keep, strict=True)]
        able = [r for r in (_FIVE if resource == ANY else [resource]) if spare[r] >= count]
        if len(able) > 1:
            later = CardWorth(
                self.course.payments[1:], self.earnings, self.hand, False, 1.4 / (add_up(self.earnings.income) or 1)
            )
            able.sort(key=lambda r: later.loss(r, self.hand[r], count) - 0.01 * self.hand[r])
        if able:
            return Move(view.name, self.advance_kind, resource=RESOURCES[able[0]])
        if self.project:
            return None
        resource = max(_FIVE, key=self.hand.__getitem__) if resource == ANY else resource
        return self.complete([count * (r == resource) for r in _FIVE])

    def drive(self, course: Course, keep: Sequence[int]) -> Move | None:
        view, there = self.view, course.tiles[1]
        free = there == view.board.desert
        resource, count = (0, 0) if free else course.payments[0]
        if self.project and self.project.moves[-1][0] == "road":
            return None  # the road may halve this very step
        if self.stash[resource] + max(0, self.hand[resource] - keep[resource]) >= count:
            return next((move for move in view.legal_moves(self.advance_kind) if move.place == there), None)
        if self.project:
            return None
        if not self.uses_stash:
            return self.complete([count * (r == resource) for r in _FIVE])
        bill = [max(0, int(owed) - had) for owed, had in zip(course.bill, self.stash, strict=True)]
        if course.delay:
            bill = [max(0, owed - int(later)) for owed, later in zip(bill, course.after, strict=True)]
        return self.complete(bill)

    def break_jam(self) -> Move | None:
        """If the next step's cards are all in other piles, another step frees one's own; a detour only now and then."""
        view = self.view
        if not (self.course and self.course.tiles and self.course.payments):
            return None
        if view.bank.counts[self.course.payments[0][0]] or self._jam_broken == view.turn:
            return None
        self._jam_broken, left = view.turn, self.book.steps_to_finish
        ways = [move for move in view.legal_moves(self.advance_kind) if move.place != view.board.desert]
        best = min(ways, key=lambda move: left(move.place or ""), default=None)
        willing = best and view.random.random() < (1, 0.3, 0.05)[1 + left(best.place or "") - left(self.me.at or "")]
        return best if willing else None

    def complete(self, cost: Sequence[int]) -> Move | None:
        """A trade with the bank, if trades can make up all that the hand lacks of a cost."""
        hand, rates = self.hand, self.earnings.rates
        lacking = [r for r in _FIVE for _ in range(cost[r] - hand[r])]
        lots = [r for r in _FIVE for _ in range((hand[r] - cost[r]) // rates[r])]
        if not lacking or len(lots) < len(lacking) or not self.view.bank[RESOURCES[lacking[0]]]:
            return None
        worth = self.worth()
        return self.trade(min(lots, key=lambda r: worth.loss(r, hand[r], rates[r])), lacking[0])

    def trade(self, give: int, take: int) -> Move:
        gives, gets = alike(RESOURCES[give], self.earnings.rates[give]), alike(RESOURCES[take], 1)
        return Move(self.me.name, "trade", None, gives, gets)

    def tidy_up(self) -> Move | None:
        """Before the turn ends: stash what the route needs, and trade what a 7 might take."""
        view, hand, rates = self.view, self.hand, self.earnings.rates
        if self.course and self.uses_stash:
            keep = self.project.cost if self.project else (0,) * 5
            # Stashes that empty the bank can stall everyone, so what it is short of stays in the hand.
            bill = [
                int(owed) * (left >= _SCARCE) for owed, left in zip(self.course.bill, view.bank.counts, strict=True)
            ]
            for resource, count in self.course.payments[:1]:
                bill[resource] = max(bill[resource], count)
            wanted = tuple(max(0, min(hand[r] - keep[r], bill[r] - self.stash[r])) for r in _FIVE)
            if any(wanted):
                return Move(view.name, "stash", gives=cards_of(wanted))
        lots = [r for r in _FIVE if hand[r] >= rates[r]]
        crowding = sum(hand) + add_up(self.earnings.income) - view.rules.hand_limit
        if not lots or crowding < -1:
            return None
        worth, bank = self.worth(), view.bank
        give = min(lots, key=lambda r: worth.loss(r, hand[r], rates[r]))
        takes = [r for r in _FIVE if r != give and bank[RESOURCES[r]]]
        take = max(takes, key=lambda r: worth.of(r, hand[r] + 1) - 0.01 * self.earnings.income[r], default=None)
        allowance = min(0.62, 0.3 + 0.1 * crowding) * worth.rate
        if take is None or worth.of(take, hand[take] + 1) + allowance < worth.loss(give, hand[give], rates[give]):
            return None
        return self.trade(give, take)
