"""A third race, which the package has never heard of. It is also the model for adding one.

In the Hike, each walker starts on a coastal tile and goes once round the coast. Entering a tile costs 1 card of its
resource, or 2 of any one resource in the desert. Points and development cards count as in the base game.
"""

import copy
import math

import pytest

import catan_lab as cl
from catan_lab.board.resources import cards_of_one, read_resource
from catan_lab.cli import main
from catan_lab.engine.base_game import RaceGame
from catan_lab.engine.moves import Move
from catan_lab.plotting import style
from catan_lab.races import VARIANTS
from catan_lab.races.race import Tuning, Verb
from catan_lab.races.regatta.race import Regatta
from catan_lab.races.tolls import Toll, TollRace

COAST = ["A1", "A2", "A3", "B4", "C5", "D4", "E3", "E2", "E1", "D1", "C1", "B1"]
STARTS = COAST[::2]


def toll_from(board, here):
    there = COAST[(COAST.index(here) + 1) % len(COAST)]
    if there == board.desert:
        return Toll(here, to=there, harbour=there, resource=None, cards=2)
    return Toll(here, to=there, harbour=there, resource=board.resources[there], cards=1)


class HikeGame(RaceGame):
    after_roll = ("walk", *RaceGame.after_roll)

    def opening(self):
        return super().opening() + [(player, "start") for player in self.players]

    def starts(self):
        return STARTS

    def check_start(self, tile):
        Hike().read_start(self.board, self.rules, tile)

    def progress(self, player):
        return player.tolls / len(COAST)

    def list_walk(self, player):
        toll = toll_from(self.board, player.at)
        return [Move(player.name, "walk", resource=one) for one in toll.resources if player.hand[one] >= toll.cards]

    def make_walk(self, player, move, luck):
        toll = toll_from(self.board, player.at)
        if move.resource not in toll.resources:
            raise cl.RuleError(f"{toll.to} does not take {move.resource}")
        self.spend(player, cards_of_one(move.resource, toll.cards), toll.to, "H1")
        player.go(toll.to)
        player.tolls += 1
        if player.tolls == len(COAST):
            self.finish(player)
        return move


class Hike(TollRace):
    name, title, game_class = "hike", "Hike", HikeGame
    advance_kind, piece = "walk", "boot"
    position_keys = ("cards", "played", "start", "tolls")
    # Rough values are enough. They steer the advice and the bots, and no exact forecast depends on them.
    tuning = Tuning(time_spread=(1.2, 0.05), largest_plan_share=0.1, coarse_openings=10, building_pays=False)
    verbs = {  # noqa: RUF012
        "walk": Verb(
            other_spellings=("walks",),
            example="walk ore",
            read=lambda move, text: move._replace(resource=read_resource(text)),
            tell=lambda table, player, move: f"walks on to {player.at}",
            refusal="only the Hike has walkers",
        )
    }

    def starts(self, board, rules):
        return STARTS

    def tolls(self, board, rules, start):
        first = COAST.index(start)
        return [toll_from(board, here) for here in COAST[first:] + COAST[:first]]

    def study_columns(self, rules):
        return [*super().study_columns(rules), "tiles"]

    def study_values(self, table, player):
        return super().study_values(table, player) | {"tiles": player.tolls}


class Cruise(Regatta):
    name = "cruise"


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    """What `register` does, undone after each test."""
    monkeypatch.setitem(VARIANTS, "hike", Hike())
    monkeypatch.setitem(VARIANTS, "cruise", Cruise())
    monkeypatch.setitem(style.ICONS, "boot", [[(-0.6, 1), (0.1, 1), (0.1, 0), (1, -0.5), (1, -1), (-0.6, -1)]])


def test_it_plays_saves_loads_and_replays(tmp_path, capsys):
    game = cl.play("hike", bots=["planner", "sprinter", "builder", "random"], seed=1)
    assert (game.ended_by, game.player(game.winner).tolls) == ("finish", 12)
    game.save(tmp_path / "hike.toml")
    assert cl.load(tmp_path / "hike.toml") == game == copy.copy(game)
    assert main(["check", str(tmp_path / "hike.toml")]) == 0
    assert f"Hike after {len(game.moves)} moves: {game.winner} won" in capsys.readouterr().out
    last_words = f"{game.winner} walks on to {game.player(game.winner).start}. {game.winner} wins at the finish!"
    assert game.move_table.sentence.iloc[-1] == cl.replay(game)._replay["frames"][-1][-1] == last_words
    with pytest.raises(cl.RuleError, match="only the Hike has walkers"):
        cl.Game("regatta").play("red walks ore")


def test_its_last_step_takes_as_long_as_affording_its_toll(me):
    players = {name: {"start": "A1", "tolls": 11} for name in ("red", "blue", "white", "orange")}
    players["red"] |= {"settlements": me.settlements, "roads": me.roads}
    game = cl.Game("hike", board=me.board, position={"players": players})
    plan = cl.best_plan(game.racer("red"), "hike", "A1", tolls_paid=11, budget=0.01)
    assert game.player("red").at == "B1"
    assert plan.baseline.mean() == pytest.approx(cl.time_to_afford(me, "1 ore").mean(), abs=0.01)
    assert list(plan.baseline.timetable.place) == ["A1"]
    assert plan.plot().data
    assert plan.baseline.places[12][3] == plan.baseline.cdf(3)
    assert plan.forecast.animate().frames[0].data[1].text == ("<b>100%</b>", "finish<br><b>0%</b>")


@pytest.mark.slow
def test_it_gets_forecasts_advice_and_studies(me, tmp_path):
    assert sorted(cl.rank_starts(me, "hike").table.index) == sorted(STARTS)
    game = cl.play("hike", bots=["expert", "planner", "planner"], seed=2)
    assert cl.hints(game.at(-1)).moves[0] == cl.weigh(game.at(-1), games=4).best == game.moves[-1]
    assert cl.win_chances(game.at(30), "red", games=4).unfinished == 0
    assert cl.review(game).summary["at last"][game.winner] == math.ceil(game.turn / 3)
    cl.simulate("hike", games=8, seed=1, folder=tmp_path)
    study = cl.load_study(tmp_path)
    assert set(study.table.query("won and finished").tiles) == {12}
    assert study.plot("progress").data


@pytest.mark.long
def test_a_race_under_another_name_is_the_same_race(me, few_play_outs):
    def answers(name):
        game = cl.play(name, bots=["expert", "planner", "builder"], seed=3, rules=cl.Rules(laps=1))
        study = cl.simulate(name, games=4, seed=3)
        plan = cl.best_plan(me, name, "S2", tolls_paid=15, budget=0.05)
        results = [game.turn_table, cl.hints(game.at(60)), cl.review(game), plan, study.table, study.plot("waits")]
        return [
            *map(repr, results),
            cl.replay(game)._replay,
            cl.full_table_time(game.at(60), "red", games=2, seed=1).mean(),
        ]

    assert answers("cruise") == answers("regatta")
