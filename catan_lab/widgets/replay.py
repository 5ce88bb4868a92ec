"""Step through a game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from catan_lab._checks import as_builtin, check_int, check_type
from catan_lab._files import FilePath, asset
from catan_lab.errors import ReadError
from catan_lab.game.game import Game
from catan_lab.plotting.replay import SCRIPT, STYLE, commentary_of, frames_of, save_page
from catan_lab.widgets.surface import LeavesPicture

if TYPE_CHECKING:
    from catan_lab.strategy.review import Review


class Replay(LeavesPicture, anywidget.AnyWidget):
    """A widget that steps through a game, from `replay`.

    Attributes
    ----------
    move : int
        How many moves have been made on screen. Set it to jump; a negative number counts from the end.
    game : Game
        The game as it stands on screen.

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
    _esm = SCRIPT
    _css = asset("catan_lab.widgets", "view.css") + STYLE
    _frames = traitlets.Any().tag(sync=True)  # the frames: all that the browser needs to show any move
    move = traitlets.Any(0).tag(sync=True)

    def __init__(self, game: Game, move: int, review: Review | None) -> None:
        self._whole_game = game.at(len(game.moves))  # the user's own may go on
        frames = frames_of(game, None if review is None else commentary_of(review))
        super().__init__(_frames=frames, move=move)

    @traitlets.validate("move")
    def _within_the_game(self, proposal: Any) -> int:
        count = len(self._whole_game.moves)
        move = check_int("move", proposal["value"], -count, count)
        return move + count if move < 0 else move

    @property
    def game(self) -> Game:
        """The game as it stands on screen: a copy, which you can play on or ask about."""
        return self._whole_game.at(self.move)

    def save_html(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the replay as one web page that works offline. It keeps its review, and opens at the move on screen.

        A file at `path` that was made or edited elsewhere raises a `CatanError`, unless `overwrite` is true.
        """
        save_page(path, self._frames, overwrite, self.move)

    def _still(self) -> str:
        return str(self._whole_game._repr_svg_())

    def __repr__(self) -> str:
        return f"<Replay at move {self.move} of {len(self._whole_game.moves)}>"


def replay(game: Game, *, move: int = 0, review: Review | bool = False) -> Replay:
    """Step through a game, move by move, in a notebook.

    The widget needs a running kernel. Its `save_html` writes a replay that needs none.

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
