"""What could mislead the reader of a study's figures, in words."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab._display import counted
from catan_lab.races import VARIANTS, Race
from catan_lab.study.leads import by_game

if TYPE_CHECKING:
    from catan_lab.study.study import Study

_MOST_PAIRS_ALIKE = 1 / 20  # openings are few if a larger share of all pairs of games open alike


class Caveat(NamedTuple):
    brief: str  # fits under a chart
    text: str  # with the cause and the remedy


def games_by_opening(study: Study) -> NDArray[Any]:
    """How many games began with each of the different openings. No two boards share one."""
    if study.board is None:
        return np.ones(study.games, np.int64)
    _, games = np.unique(by_game(study, "opening")[:, 0], return_counts=True)
    return games


def caveats_of(study: Study, grouped_by: Collection[str]) -> list[Caveat]:
    """Those that apply to means by these columns."""
    found = [_few_openings(study)]
    if "start" in grouped_by and "seat" not in grouped_by:
        found.append(_start_follows_seat(study))
    if {"seat", "slot", "bot"}.intersection(grouped_by):
        found.append(_bot_follows_seat(study))
    return [caveat for caveat in found if caveat]


def caveats_of_pair(one: Study, other: Study, grouped_by: Collection[str]) -> list[Caveat]:
    """Those that apply to the differences between two studies."""
    found = list(dict.fromkeys(caveats_of(one, grouped_by) + caveats_of(other, grouped_by)))
    if one._setting.format != other._setting.format:
        brief = "The two studies' bots may play differently."
        cause = "One study's folder has an older format, from a kit with other bots. Play it again in a new folder."
        found.append(Caveat(brief, f"{brief} {cause}"))
    return found


def _few_openings(study: Study) -> Caveat | None:
    games = games_by_opening(study)
    pairs_alike = int((games * (games - 1)).sum())
    if pairs_alike <= _MOST_PAIRS_ALIKE * study.games * (study.games - 1):
        return None
    if len(games) == 1:
        cause = f"All {study.games:,} games began with the same opening. The figures describe that opening"
    else:
        cause = (
            f"These {study.games:,} games met only {len(games):,} different openings, and {games.max():,} of them "
            "began with the commonest. The figures describe those openings"
        )
    return Caveat(
        f"The games met only {counted(len(games), 'opening')}.",
        f"{cause} on this board, and the intervals allow for no others. To judge the game itself, use random boards.",
    )


def _start_follows_seat(study: Study) -> Caveat | None:
    race = VARIANTS[study.variant]
    if study.rules.random_starts or not (isinstance(race, Race) and race.exclusive_starts):
        return None
    return Caveat(
        "Start is confounded with seat.",
        "Start is confounded with seat: the seats choose in turn, and the last to choose take what is left. "
        "To see what a start itself is worth, deal the starts with Rules(random_starts=True).",
    )


def _bot_follows_seat(study: Study) -> Caveat | None:
    if study._setting.rotate or len(set(study.bots)) == 1:
        return None
    return Caveat(
        "Bot is confounded with seat.",
        "Bot is confounded with seat: each bot kept its seat in all games. To tell them apart, leave out rotate=False.",
    )
