"""Step through a game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import traitlets

from catan_lab.advice.pictures import expected_panel
from catan_lab.checks import check_int, check_type
from catan_lab.errors import ReadError
from catan_lab.files import asset
from catan_lab.game.game import Game
from catan_lab.game.replay.frames import frames_of
from catan_lab.game.replay.scripts import SCRIPT, STYLE, packed_plotly
from catan_lab.widgets.view import View

if TYPE_CHECKING:
    from catan_lab.advice.review import Review


class Replay(View):
    """What `replay` returns. `move` is the number of the move on screen, and can be set."""

    _noun = "replay"
    _esm, _css = SCRIPT, asset("catan_lab.widgets", "view.css") + STYLE
    _plotly = traitlets.Bytes().tag(sync=True)
    _film = traitlets.Any().tag(sync=True)
    move = traitlets.Any(0).tag(sync=True)

    def __init__(self, game: Game, move: int, review: Review | None) -> None:
        self._whole = game.at(len(game.moves))  # the user's own may go on
        frames = frames_of(game) if review is None else frames_of(game, expected_panel(review), _slips(review))
        super().__init__(_plotly=packed_plotly(), _film=frames, move=move)

    @traitlets.validate("move")
    def _within_the_game(self, proposal: Any) -> int:
        count = len(self._whole.moves)
        move = check_int("move", proposal["value"], -count, count)
        return move + count if move < 0 else move

    @property
    def game(self) -> Game:
        """A separate game, as it stands on screen."""
        return self._whole.at(self.move)

    def _still(self) -> str:
        return self._whole._repr_svg_()

    def __repr__(self) -> str:
        return f"<Replay at move {self.move} of {len(self._whole.moves)}>"


def _slips(review: Review) -> dict[int, str]:
    sentences = {}
    for move, name, _, better, cost in review.mistakes.itertuples(index=False):
        loss = f"That costs {name} {cost:.1f} turns"
        sentences[move] = f"{loss}; better: {better}." if isinstance(better, str) else f"{loss}."
    return sentences


def replay(game: Game, *, move: int = 0, review: Review | bool = False) -> Replay:
    """A widget that steps through a game, starting after `move`. Give its `review`, or True, to show that too."""
    check_type("game", game, Game)
    if review is True:
        from catan_lab.advice.review import review as review_of  # late, since only a review needs the solver

        review = review_of(game)
    if review is False or review is None:
        return Replay(game, move, None)
    if getattr(review, "game", None) != game:
        raise ReadError("review must be True, or cl.review of this very game")
    return Replay(game, move, review)
