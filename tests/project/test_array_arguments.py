"""NumPy's and pandas' values as arguments: each does what the plain value does, or is refused with a `CatanError`."""

import re
from contextlib import suppress
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest

import catan_lab as cl
from catan_lab.lessons import answers

ROUTE = {"route": ["D1", "E1"], "builds": [], "tolerance": 0.5, "by_turn": None}
PLAY = {"bots": ["sprinter"] * 3, "seed": 1}
SETTING = {"variant": "regatta", "board": None, "rules": cl.Rules(turn_limit=2), "seed": 1}
NAMES = ["ann", "bo", "cy"]
HAND = {"hand": {"wood": 8}, "passed": 0, "stash": {"ore": 1}, "built": [], "turn": 1}

# Each call with good arguments. A name after "$" is one of the `Subjects`. A space sets a second use apart.
CALLS = {
    "cl.Board.load": {"path": "$board_file", "custom": False},
    "cl.Board.parse": {"text": str(cl.Board.beginners()), "custom": False},
    "cl.Board.random": {"seed": 1, "chips": "spiral", "balanced": False},
    "cl.Game": SETTING | {"players": NAMES, "position": None},
    "cl.Lesson": {"number": 1, "seed": 1, "varied": False, "student": "ann", "remember": False},
    "cl.Racer": {"board": "$board", "settlements": ["A1-A2-B2"], "roads": ["A2-B2"], "cities": ["C1-C2-D1"]}
    | {"hand": {"ore": 1}, "stash": {"ore": 1}, "players": 3, "seat": 1, "rules": None, "taken": ["D1-D2"]},
    "cl.Route": {"racer": "$me", "tiles": ["D1", "E1"]},
    "cl.Rules": {"discount": "crossing", "finish": ["E1", "E2"], "stash": False, "desert_tries": 2, "points": 9}
    | {"laps": 1, "tolls": [1, 2], "bonus_cards": [0, 0, 1, 1], "rally_graph": None, "regatta_graph": None},
    "cl.best_plan": {"racer": "$me", "variant": "regatta", "start": "S2", "tolls_paid": 17, "budget": 1},
    "cl.bot": {"name": "sprinter"},
    "cl.cheapest_route": {"racer": "$me", "start": "D1", "weight": "cards", "avoid_desert": True},
    "cl.cheapest_routes": {"racer": "$me", "start": "D1", "k": 2, "weight": "cards", "avoid_desert": True},
    "cl.compare": {"forecasts": "$times"},
    "cl.fastest_route": {"racer": "$me", "start": "D1", "builds": [], "avoid_desert": True, "tolerance": 0.5}
    | {"by_turn": None},
    "cl.full_table_time": {"game": "$late", "player": "red", "games": 2} | PLAY,
    "cl.hints": {"game": "$late", "player": "red", "count": 1, "by_turn": None},
    "cl.lab": {"subject": None, "view": "board", "alone": False},
    "cl.load": {"path": "$game_file"},
    "cl.load_study": {"folder": "$folder"},
    "cl.map_picker": {"subject": "$board", "kind": "tiles"},
    "cl.play": SETTING | PLAY | {"players": NAMES},
    "cl.play_on": {"game": "$late"} | PLAY,
    "cl.plot_graph": {"graph": "$ring", "board": "$board", "width": "weight", "colour": {"S2": 1}, "title": "a"},
    "cl.rally_graph": {"racer": "$board", "rules": None},
    "cl.rally_time": {"racer": "$me"} | ROUTE,
    "cl.rank_openings": {"position": "$empty", "variant": "regatta", "start": "S2", "budget": 1},
    "cl.rank_routes": {"racer": "$me", "start": "D1", "tolerance": 0.5},
    "cl.rank_starts": {"racer": "$me", "variant": "regatta"},
    "cl.regatta_graph": {"board": "$board", "rules": None},
    "cl.regatta_time": {"racer": "$me", "start": "S2", "laps": 1, "tolls_paid": 8, "builds": ["city A1-A2-B2"]}
    | {"tolerance": 0.5, "by_turn": 3},
    "cl.replay": {"game": "$short", "move": 1, "review": False},
    "cl.review": {"game": "$short", "builds": False},
    "cl.save_figure": {"figure": "$figure", "path": "a.svg", "scale": 1, "overwrite": True},
    "cl.save_graph": {"graph": "$ring", "path": "a.gexf", "overwrite": True},
    "cl.simulate": SETTING
    | PLAY
    | {"games": 3, "rotate": True, "workers": 1, "folder": None, "width": None}
    | {"of": "won", "by": "auto"},
    "cl.time_to_afford": {"racer": "$me", "cards": {"ore": 1}, "builds": [], "tolerance": 0.5},
    "cl.weigh": {"game": "$late", "moves": ["roll"], "player": "red", "games": 2, "seed": 1},
    "cl.win_chances": {"game": "$late", "player": "red", "games": 2, "seed": 1},
    "board.plot": {"names": True},
    "board.replace": {"chips": {"B2": 8}, "resources": {"B2": "brick"}, "harbours": {"S3": "grain"}},
    "me.plot": {"names": True},
    "me.replace": {"hand": {"ore": 1}, "roads": ["A2-B2"], "board": "$board"},
    "route.plot": {"names": True},
    "time.cdf": {"x": 2},
    "time.interval": {"confidence": 0.5},
    "time.pmf": {"k": 2},
    "time.ppf": {"q": 0.5},
    "time.rvs": {"size": 2, "random_state": 1},
    "time.sf": {"x": 2},
    "time.advice": HAND | {"tried": False},
    "time.discard": HAND | {"rolls_left": 0},
    "time.policy": {"min_visits": 0.5},
    "short.at": {"move": 1, "seed": 1},
    "short.legal_moves": {"kind": "roll"},
    "short.player": {"name": "red"},
    "short.plot": {"what": "map"},
    "short.racer": {"name": "red"},
    "short.save": {"path": "a.toml", "overwrite": True},
    "short.save_csv": {"path": "a.csv", "table": "turns", "overwrite": True},
    "short.save_html": {"path": "a.html", "review": None, "overwrite": True},
    "new_game.play": {"move": "settle A1-A2-B2"},
    "new_game.save_gif": {"path": "a.gif", "overwrite": True},
    "new_lesson.add_question": {"name": "own", "question": "Why?", "answer": 0.5, "hints": ["Count."]}
    | {"mistakes": None, "within": 0.5, "solution": "So."},
    "new_lesson.after_prediction": {"result": 1},
    "new_lesson.ask": {"name": "prediction"},
    "new_lesson.check": {"name": "own_first", "answer": 0.5},
    "new_lesson.hint": {"name": "own_first"},
    "new_lesson.load_questions": {"packed": "$packed"},
    "new_lesson.predict": {"guess": 0.5},
    "review.plot": {"what": "turns"},
    "review.save_html": {"path": "b.html", "overwrite": True},
    "view.legal_moves": {"kind": "start"},
    "view.player": {"name": "red"},
    "report.plot": {"what": "seat"},
    "report.save_html": {"path": "c.html", "overwrite": True},
    "study.game": {"number": 1},
    "study.means": {"of": "tolls", "by": ["seat", "bot"], "confidence": 0.5},
    "study.plot": {"what": "progress", "by": "seat", "racers": 3},
    "study.plot ": {"what": "laps", "forecast": None, "sample": 1},
    "study.report": {"confidence": 0.5},
    "study.save_csv": {"path": "b.csv", "overwrite": True},
    "study.versus": {"other": "$study", "of": "won", "by": "seat", "confidence": 0.5},
    "study.win_rates": {"by": "seat", "confidence": 0.5},
}
ODD_VALUES = [
    np.array(["seat", "bot"]),
    np.array([1, 2]),
    np.array([[1, 2], [3, 4]]),
    np.array([]),
    np.array(1),
    np.array(["S2"]),
    np.float64("nan"),
    pd.NA,
    pd.Series([1, 2]),
    pd.Series(["S2", None]),
    pd.Index(["S2", "S4"]),
    pd.DataFrame({"a": [1, 2]}),
]


def first_view():
    views = []

    def first_move(view):
        views.append(view)
        return view.legal_moves()[0]

    cl.play("regatta", bots=[first_move] * 3, seed=1, rules=cl.Rules(turn_limit=1))
    return views[0]


class Subjects:
    """What is called or given, for each name in `CALLS`. Those with new_ are made anew for each call."""

    def __init__(self, me, folder):
        self.cl, self.me, self.board, self.folder = cl, me, me.board, folder / "study"
        self.board_file, self.game_file = folder / "board.txt", folder / "game.toml"
        self.board_file.write_text(str(me.board))
        self.empty, self.ring = cl.Racer(me.board), cl.regatta_graph(me.board)
        self.route, self.figure = cl.Route(me, "D1 E1"), me.board.plot()
        self.time = cl.rally_time(me, **ROUTE)
        self.times = [self.time, cl.rally_time(me, "D2 E1", tolerance=0.5)]
        self.short = cl.play("regatta", rules=cl.Rules(turn_limit=2), **PLAY)
        self.short.save(self.game_file)
        whole = cl.play("regatta", rules=cl.Rules(laps=1), **PLAY)
        self.late = whole.at(max(n for n, move in enumerate(whole.moves) if str(move).startswith("red roll")))
        self.review = cl.review(self.short, builds=False)
        self.study = cl.simulate("regatta", games=3, rules=cl.Rules(laps=1), folder=self.folder, **PLAY)
        self.report = self.study.report()
        self.packed = answers.pack([answers.checked("faces", "How many?", 6, [], {}, 0.01, "")])
        self.view = first_view()

    @property
    def new_game(self):
        return cl.Game("regatta", seed=1)

    @property
    def new_lesson(self):
        lesson = cl.Lesson(1, seed=1)
        lesson.add_question("own_first", "How?", answer=0.5, hints=["Count."])
        return lesson


def like(value, container):
    """The same value as NumPy or pandas would hold it."""
    if isinstance(value, dict):
        return pd.Series(value)
    if isinstance(value, list):
        return container(value)
    return np.array([value])[0] if isinstance(value, str | int | float) else value


@pytest.fixture(scope="module")
def subjects(me, tmp_path_factory):
    return Subjects(me, tmp_path_factory.mktemp("subjects"))


@pytest.mark.long
@pytest.mark.parametrize("name", CALLS)
def test_every_argument_of_every_call(subjects, name, tmp_path, monkeypatch):
    def shown(**changes):
        result = attrgetter(name.strip())(subjects)(**(good | changes))
        return re.sub(r"0x\w+|model_id='\w+'", "", repr(result))

    monkeypatch.chdir(tmp_path)
    good = {
        key: getattr(subjects, value[1:]) if isinstance(value, str) and value.startswith("$") else value
        for key, value in CALLS[name].items()
    }
    expected = shown()
    for container in (np.array, pd.Series, pd.Index):
        assert shown(**{key: like(value, container) for key, value in good.items()}) == expected
    for key in good:
        for value in ODD_VALUES:
            with suppress(cl.CatanError):
                shown(**{key: value})


def test_scalars_and_series_stand_for_plain_values(me):
    rules = cl.Rules(stash=np.False_, discount=np.str_("crossing"), tolls=pd.Series([1, 2]))
    assert repr(rules) == "Rules(discount='crossing', stash=False, tolls=(1, 2))"
    assert me.replace(hand=pd.Series(["ore", "wool", "ore"]).value_counts()).hand == {"ore": 2, "wool": 1}
    assert me.board.replace(chips=pd.Series({"B2": 8})) == me.board.replace(chips={"B2": 8})


@pytest.mark.parametrize("key", ["turn", "rolled", "robber", "players", "longest_road"])
def test_a_position_refuses_an_array(key):
    with pytest.raises(cl.CatanError):
        cl.Game("base", position={key: np.array(["red", "blue"])})


def test_a_column_of_a_study_stands_for_its_name():
    study = cl.simulate("regatta", games=3, rules=cl.Rules(laps=1), **PLAY)
    table = study.table
    assert repr(study.win_rates(by=table.seat)) == repr(study.win_rates(by="seat"))
    assert repr(study.means(table.turns, by=[table.seat, "bot"])) == repr(study.means("turns", by=["seat", "bot"]))
    assert repr(study.versus(study, table.won, by=table.seat)) == repr(study.versus(study, by="seat"))
    assert study.plot("progress", by=table.seat) == study.plot("progress", by="seat")
    for other in (table.seat + 1, table.seat.to_numpy(), table.seat > 1):
        with pytest.raises(cl.ReadError, match='by="seat"'):
            study.win_rates(by=other)
