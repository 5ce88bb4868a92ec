"""The bot that plays the races from the solver's values."""

from catan_lab.board.resources import RESOURCES, alike
from catan_lab.bots.judge import Judge, choices, plus
from catan_lab.bots.planner import Planner
from catan_lab.errors import LimitError
from catan_lab.forecast.outlook import Outlook
from catan_lab.game.moves import Move
from catan_lab.game.view import View


class Expert(Planner):
    """Solves its likeliest routes and builds, and looks up every trade, discard and payment there.

    It asks its rivals for whatever saves turns, the least dangerous first. The planner stands in where the solo model
    has nothing to say: the robber, development cards, a race for points, an empty bank, and the base game.
    """

    name = "expert"
    ideas = 2
    offers = 14
    least_gain = 0.04  # turns, for an offer to be worth making

    def judge(self, view: View, own_turn: bool) -> Judge | None:
        if view is not self._view:
            self.outlook, self._fresh = Outlook(), _NEVER
        self.look(view, own_turn)
        if view.variant == "base" or not view.turn or not self.course:
            return None
        judge = Judge(self.outlook, view._table, view._seat)
        moment = view.turn, judge.spot.pieces, judge.spot.at
        if (own_turn and moment != self._fresh) or not self.outlook.covers(judge.spot):
            self._fresh = moment
            try:
                self.outlook.refresh(judge.standing, self.ideas)
            except LimitError:
                return None
        return judge

    def choose(self, view: View) -> Move:
        kinds = view.kinds
        acting = "end" in kinds and len(kinds) > 1
        judge = self.judge(view, acting) if acting or kinds == ("discard",) or view is not self._view else None
        if judge is None or not (acting or kinds == ("discard",)):
            return super().choose(view)
        if acting and (move := self.play_card() or self.ask(judge)):
            return move
        ranked = judge.ranked(choices(view._table, view._seat))
        if not ranked or (ranked[0][1].kind == "end" and self.dry):
            return super().choose(view)
        return ranked[0][1]

    def ask(self, judge: Judge) -> Move | None:
        view, now = self.view, judge.now()
        if "offer" not in view.kinds or len(view.refused) >= self.offers or now < self.least_gain:
            return None
        best, appeal = None, 0.0
        dangers = {name: self.threat(view.player(name)) for name, _ in self.rivals()}
        for give, held in enumerate(self.hand):
            for take in range(len(RESOURCES)):
                for gives, gets in ((1, 1), (2, 1), (3, 1)):
                    if give == take or held < gives or not self.out(take):
                        continue
                    lots = alike(RESOURCES[give], gives), alike(RESOURCES[take], gets)
                    gain = now - self.outlook.value(plus(judge.spot, lots[1].counts, lots[0].counts))
                    for name, means in self.rivals() if gain > self.least_gain else ():
                        hope = (gain - 0.02 * gives * dangers[name]) * (1 + 0.3 * means.income[take])
                        move = Move(view.name, "offer", None, *lots, name)
                        if hope > appeal and move not in view.refused:
                            best, appeal = move, hope
        return best

    def accept(self, view: View, offer: Move) -> bool:
        if (judge := self.judge(view, False)) is None:
            return super().accept(view, offer)
        gain = judge.now() - self.outlook.value(plus(judge.spot, offer.gives.counts, offer.gets.counts))
        return gain > 0.12 * self.threat(view.player(offer.player))


_NEVER: object = None
