"""What is always in sight at the table: the standings, the dice, the viewer's cards and the log."""

from collections import Counter
from collections.abc import Mapping

from catan_lab._checks import not_none
from catan_lab.board.resources import UNKNOWN
from catan_lab.game.game import table_of
from catan_lab.plotting.replay import drawings
from catan_lab.plotting.style import colours_of
from catan_lab.races import VARIANTS, Race
from catan_lab.widgets.lab.table.match import Moment
from catan_lab.widgets.lab.table.sight import Sight
from catan_lab.widgets.parts import markup

_DRAWINGS = {name: markup.Html(drawing) for name, drawing in drawings().items()}
_MOST_CARDS_DRAWN = 4  # of one kind; the number beside them says how many there are


def player_label(players: tuple[str, ...], name: str, is_bold: bool = False) -> markup.Html:
    fill = colours_of(players)[players.index(name)].fill
    return markup.join([markup.swatch(fill), markup.tag("b" if is_bold else "span", name, class_="name")])


def standings(now: Moment, sight: Sight, chances: Mapping[str, str]) -> markup.Html:
    """What all can see of each player. `chances` adds a column, if it is not empty."""
    game = now.game
    variant = VARIANTS[game.variant]
    rows = []
    for player, controller in zip(sight.players, now.controllers, strict=True):
        row: dict[str, object] = {"player": player_label(game.players, player.name, player.name == game.to_move)}
        row["played by"] = markup.tag("span", controller, class_="note")
        if isinstance(variant, Race):
            row[variant.piece] = "" if player.at is None else player.at
        row["hand"] = player.hand_size
        if variant.has_stash:
            row["stash"] = player.stash_size
        if variant.has_points:
            row |= {"cards": sight.card_counts[player.name], "points": player.points}
        else:
            row[variant.score_name] = player.tolls
        if chances:
            row["wins"] = chances[player.name]
        rows.append(row)
    return markup.table(rows[0], (row.values() for row in rows))


def dice(now: Moment) -> markup.Html:
    """The last roll. A game records only the total, so the two dice are the most even pair that makes it."""
    last = next((move for move in reversed(now.game.moves) if move.kind == "roll"), None)
    if last is None or last.roll is None:
        return markup.note("This turn has had its roll." if table_of(now.game).rolled else "No roll yet.")
    faces = (last.roll // 2, last.roll - last.roll // 2)
    pictures = [_DRAWINGS[str(face)] for face in faces]
    pair = markup.tag("span", *pictures, class_="picture", title="Only the total is recorded.")
    return markup.tag("p", pair, f" {last.player} rolled ", markup.tag("b", last.roll))


def own_cards(sight: Sight) -> markup.Html | None:
    """The viewer's piles, as pictures. A card that is only guessed lies face down."""
    own = sight.own
    if own is None:
        return None
    piles = {
        "hand": not_none(own.hand),
        "stash": not_none(own.stash),
        "development cards": Counter(not_none(own.cards)),
    }
    rows = []
    for label, pile in piles.items():
        if pile or label == "hand":
            kinds = [_some_cards(kind, count) for kind, count in pile.items()]
            heading = markup.tag("span", f"{own.name}'s {label}: ", class_="note")
            rows.append(markup.tag("p", heading, markup.join(kinds) or "empty"))
    return markup.join(rows)


def _some_cards(kind: str, count: int) -> markup.Html:
    pictures = markup.tag("span", *[_DRAWINGS[kind]] * min(count, _MOST_CARDS_DRAWN), class_="picture fanned")
    return markup.tag("span", pictures, f" {count} {'unknown' if kind == UNKNOWN else kind}", class_="pile")


def log(now: Moment, sight: Sight) -> markup.Html:
    lines = list(sight.log)
    if now.refused:
        lines.insert(0, f"{now.refused[-1].other} declines {now.refused[-1].player}'s offer.")
    paragraphs = [markup.tag("p", line) for line in lines] or [markup.note("The moves will be told here.")]
    return markup.tag("div", *paragraphs, class_="log", role="log", tabindex=0, aria_label="last moves, newest first")
