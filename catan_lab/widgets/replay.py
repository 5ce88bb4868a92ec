"""Step through a game."""

from __future__ import annotations

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from catan_lab._checks import as_builtin, check_int, check_type
from catan_lab._files import FilePath, asset
from catan_lab.errors import ReadError
from catan_lab.game.game import Game
from catan_lab.plotting.frames import MOVING, Frame, is_moving
from catan_lab.plotting.replay import SCRIPT, STYLE, plotly_script, replay_of, save_page
from catan_lab.plotting.style import TEMPLATES
from catan_lab.widgets.surface import KeepsHearing, LeavesPicture

if TYPE_CHECKING:
    from plotly.graph_objects import FigureWidget

    from catan_lab.strategy.review import Review

_USUAL_LOOK = TEMPLATES["catan_lab"]


class Replay(LeavesPicture, KeepsHearing, anywidget.AnyWidget):
    """A widget that steps through a game, from `replay`.

    Attributes
    ----------
    move : int
        How many moves have been made on screen. Set it to jump; a negative number counts from the end.
    game : Game
        The game as it stands on screen.
    figure : plotly.graph_objects.FigureWidget
        The map on screen.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("regatta", bots=["sprinter"] * 3, seed=1, rules=cl.Rules(laps=1))
    >>> shown = cl.replay(game)
    >>> shown.move = 20
    >>> len(shown.game.moves)
    20
    """

    _noun = "replay"
    _esm = asset(__package__, "hearing.js") + SCRIPT
    _css = asset("catan_lab.widgets", "view.css") + STYLE
    _replay = traitlets.Any().tag(sync=True)  # all that the browser needs to show any move
    _styled_map = traitlets.Any().tag(sync=True)  # `figure` without its moving points, once the user has asked for it
    move = traitlets.Any(0).tag(sync=True)

    def __init__(self, game: Game, move: int, review: Review | None) -> None:
        self._whole_game = game.at(len(game.moves))  # the user's own may go on
        super().__init__(_replay=replay_of(game, review), move=move)
        self.on_msg(self._hear)

    def _hear(self, _widget: object, message: Any, _buffers: object) -> None:
        if message == "plotly":
            self.send({"script": plotly_script()})
        else:
            self.figure.set_state({"_js2py_pointsCallback": message})

    @traitlets.validate("move")
    def _within_the_game(self, proposal: Any) -> int:
        count = len(self._whole_game.moves)
        move = check_int("move", proposal["value"], -count, count)
        return move + count if move < 0 else move

    @property
    def game(self) -> Game:
        """The game as it stands on screen: a copy, which you can play on or ask about."""
        return self._whole_game.at(self.move)

    @cached_property
    def figure(self) -> FigureWidget:
        """The map, as a live plotly figure. A title, a style or a trace that you add shows at once, and stays.

        Examples
        --------
        >>> view = cl.replay(cl.play("rally", seed=1))
        >>> figure = view.figure.update_layout(title="Friday's Rally")
        >>> figure = view.figure.update_traces(line_width=8, selector={"name": "red's trail"})
        """
        from catan_lab.widgets.chart import WatchedFigure  # late, since only this needs plotly in the kernel

        figure = WatchedFigure(self._replay["map"]["data"], self._replay["map"]["layout"] | {"template": _USUAL_LOOK})
        self._place_pieces(figure)
        self.observe(lambda _: self._place_pieces(figure), "move")
        figure.watch(self._send_style)
        return figure

    def _place_pieces(self, figure: FigureWidget) -> None:
        """The browser steps by itself, so this is for those who read the figure, save it or show it elsewhere."""
        pool = self._replay["pool"]
        numbers = pool[Frame(*self._replay["frames"][self.move]).marks]
        moving = [index for index, trace in enumerate(figure.data) if is_moving(trace.meta)]
        marks = [pool[numbers[figure.data[index].meta["moving"]]] for index in moving]
        figure.plotly_restyle({key: [mark[key] for mark in marks] for key in MOVING}, moving)

    def _send_style(self, figure: FigureWidget) -> None:
        styled = json.loads(figure.to_json())
        for trace in styled["data"]:
            if is_moving(trace.get("meta")):
                trace |= {key: [] for key in MOVING}  # so that a step sends nothing
        if styled["layout"].get("template") == _USUAL_LOOK:
            del styled["layout"]["template"]  # so that the map follows the page's theme
        self._styled_map = styled

    def save_html(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the replay as one web page that works offline. It keeps its review and your changes to `figure`.

        The page opens at the move on screen. A file at `path` that was made or edited elsewhere raises a `CatanError`,
        unless `overwrite` is true.
        """
        save_page(path, self._replay | {"map": self._styled_map or self._replay["map"]}, overwrite, self.move)

    def _still(self) -> str:
        return str(self._whole_game._repr_svg_())

    def __repr__(self) -> str:
        return f"<Replay at move {self.move} of {len(self._whole_game.moves)}>"


def replay(game: Game, *, move: int = 0, review: Review | bool = False) -> Replay:
    """Step through a game, move by move, in a notebook.

    The map and the charts are plotly's: hover over them, zoom, or restyle the widget's `figure`. The widget needs a
    running kernel. Its `save_html` writes a replay that needs none, and so does `game.animate()`.

    Parameters
    ----------
    game : Game
        The game to show. Moves that are made in it later do not appear.
    move : int, default 0
        Start after this many moves. A negative number counts from the end.
    review : Review or bool, default False
        The game's `review`, or True to work it out. It adds the chances of winning with their turning points,
        the expected finishing turns, and the mistakes. Working out the chances takes some seconds.

    Returns
    -------
    Replay
        The widget, which shows itself as a cell's last line.

    Raises
    ------
    ReadError
        If `game` is not a game, it has no such move, or the review is of another game.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("regatta", bots=["sprinter"] * 3, seed=1, rules=cl.Rules(laps=1))
    >>> cl.replay(game, move=20).move
    20
    """
    check_type("game", game, Game)
    review = as_builtin(review)
    if review is True:
        from catan_lab.strategy.review import review as review_of  # late, since only a review needs the solver

        review = review_of(game)
    if review is False or review is None:
        return Replay(game, move, None)
    if getattr(review, "game", None) != game:
        raise ReadError("review must be True, or cl.review of this very game")
    return Replay(game, move, review)
