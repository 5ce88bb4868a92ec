"""The panel beside the table: players, choices, hints, the last moves and the review."""

from __future__ import annotations

from typing import TYPE_CHECKING

from catan_lab.advice.pictures import expected_panel
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import seen
from catan_lab.figures import charts
from catan_lab.game.game import Game, steps_of, table_of
from catan_lab.game.history import CARD_NAMES, headline, told
from catan_lab.game.pictures import colours_of
from catan_lab.island.dice import WAYS
from catan_lab.island.resources import EMPTY_CARDS, RESOURCES
from catan_lab.races import VARIANTS, races
from catan_lab.races.toll_race import TollRace
from catan_lab.rules.supply import DECK
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.lab.match import Moment

if TYPE_CHECKING:
    from catan_lab.advice.hints import Hints
    from catan_lab.advice.review import Review
    from catan_lab.widgets.lab.table_pane import TablePane

_LOG = 24  # moves
_DUTIES = {
    "start": "click a lit tile to start",
    "settle": "click a lit corner",
    "road": "click a lit side",
    "robber": "click a tile for the robber",
    "discard": "pick the cards to discard",
    "roll": "roll the dice",
}


def _kinds(game: Game, name: str) -> tuple[str, ...]:
    return table_of(game).moment(table_of(game).named[name])


def prompt(now: Moment) -> str:
    if now.stopped:
        return f"{headline(now.game)}."
    if now.waiting or not now.person:
        return "Answer on the right." if now.waiting and not now.bots_turn else f"{now.game.to_move} is to move."
    kinds = _kinds(now.game, now.person)
    return f"{now.person}: {'click the map or a button, or end the turn' if 'end' in kinds else _DUTIES[kinds[0]]}."


def _public(move: Move, sentence: str, viewer: str | None) -> str:
    """The sentence, less what the viewer could not have seen."""
    if viewer == move.player or (viewer and viewer == move.other):
        return sentence
    match move.kind:
        case "buy":
            return sentence.replace(f"buys {CARD_NAMES[move.card or '']}", "buys a card")
        case "stash":
            return f"{move.player} stashes {(count := sum(move.gives.values()))} card{'s' * (count > 1)}."
        case "robber":
            return sentence.replace(f"steals 1 {move.resource}", "steals a card")
    return sentence


def _log(now: Moment) -> list[tuple[Move, str]]:
    _, *steps = told(steps_of(now.game), start=len(now.game.moves) - _LOG)
    return [(move, text) for move, _, _, text in steps if move and move.kind != "end"]


def _players(now: Moment, viewer: str | None) -> m.Html:
    game, rows, variant = now.game, [], VARIANTS[now.game.variant]
    for at, (seat, (fill, _, ink)) in enumerate(zip(table_of(game).players, colours_of(game.players), strict=True)):
        one = seen(seat, table_of(game).points(seat), seat.name == viewer)
        name = m.join(
            [m.swatch(fill, at + 1, ink), m.tag("b" if seat.name == game.to_move else "span", seat.name, class_="name")]
        )
        own = (one.stash_size, sum(seat.cards.values()), one.points) if variant.has_points else (one.tolls,)
        rows.append((name, now.seats[at], one.hand_size, *own))
    return m.table(
        ["", "", "hand", *(["stash", "cards", "points"] if variant.has_points else [variant.score_name])], rows
    )


def _picker(pane: TablePane, name: str, kinds: tuple[str, ...]) -> m.Html:
    own = pane.now.game.player(name)
    rows: list[tuple[object, ...]] = [("hand", *(m.tag("b", count) for count in (own.hand or EMPTY_CARDS).counts), "")]
    if own.stash:
        rows.append(("stash", *own.stash.counts, ""))
    wanted = [(True, pane.gives)] * ("trade" in kinds or "discard" in kinds)
    for giving, cards in wanted + [(False, pane.gets)] * (
        "trade" in kinds or ("play" in kinds and "plenty" in (own.cards or ()))
    ):
        verb = "give" if giving else "get"
        picks = (
            m.button(count or "+", "pick", giving, kind, 1, pressed=count > 0, aria_label=f"{verb} {kind}")
            for kind, count in zip(RESOURCES, cards, strict=True)
        )
        rows.append((verb, *picks, m.button("clear", "clear") if giving or not wanted else ""))
    return m.join(
        [m.table(["", *RESOURCES, ""], rows), m.note(f"Cards: {', '.join(own.cards)}") if own.cards else None]
    )


def _theft_label(move: Move) -> str:
    if move.other is None:
        return "take nothing"
    return f"rob {move.other}'s {'stash' if move.from_stash else 'hand'}"


def _buttons(pane: TablePane, name: str, kinds: tuple[str, ...]) -> m.Html:
    game = pane.now.game
    # A move that names no place cannot be a click on the map.
    race_kinds = [race.advance_kind for race in races().values()]
    moves = [move for kind in ("roll", *race_kinds, "buy", "play") for move in game.legal_moves(kind)]
    simple = [move for move in moves if move.place is None and move.card != "plenty"]
    texts = [str(move).removeprefix(f"{name} ") for move in simple]
    cards = set(game.player(name).cards or ())
    if game.guesses:  # another guess may allow these
        cards = set(DECK) if cards else cards
        more = {"buy": ["buy"]}
        if isinstance(race := VARIANTS[game.variant], TollRace):
            more[race.advance_kind] = [f"{race.advance_kind} {resource}" for resource in RESOURCES]
        more["play"] = ["play knight", "play roads", *(f"play monopoly {kind}" for kind in RESOURCES)] * bool(cards)
        texts += [text for kind, own in more.items() if kind in kinds for text in own if text not in texts]
    buttons = [m.button(text, "move", f"{name} {text}", class_="main" if text == "roll" else None) for text in texts]
    if "robber" in kinds:
        thefts = (move for move in game.legal_moves("robber") if move.place == pane.tile)
        buttons += [m.button(_theft_label(move), "move", str(move)) for move in thefts]
    buttons += [
        m.button(kind, "cards", kind)
        for kind in ("discard", "stash")
        if kind in kinds and (kind != "stash" or game.rules.stash)
    ]
    buttons += [m.button("play plenty", "cards", "plenty")] * ("play" in kinds and "plenty" in cards)
    trades = [m.button("the bank", "cards", "trade")] * ("trade" in kinds)
    trades += [
        m.button(m.tag("span", other, class_="name"), "cards", "offer", other)
        for other in game.players
        if "offer" in kinds and other != name
    ]
    buttons += [m.button("end turn", "move", f"{name} end", class_="main")] * ("end" in kinds)
    return m.join([m.row(m.tag("span", "Trade with", class_="label"), *trades) if trades else None, m.row(*buttons)])


def _question(move: Move) -> m.Html:
    if move.kind == "offer":
        asked = f"{move.player} offers {move.other} {move.gives} for {move.gets}."
        return m.join(
            [
                m.tag("p", asked, class_="answer"),
                m.row(m.button("accept", "answer", True), m.button("decline", "answer", False)),
            ]
        )
    options = [*DECK, "?"] if move.kind == "buy" else [*RESOURCES, "?"] if move.kind == "robber" else list(WAYS)
    what = "Which card? Choose ? if nobody saw it." if "?" in options else "What did the dice show?"
    return m.join([m.tag("p", f"{move}. {what}", class_="answer"), m.choice("", options, None, "outcome")])


def _hints(now: Moment) -> Hints:
    from catan_lab.advice.hints import hints

    return hints(now.game)


def _hint_list(desk: LabState, now: Moment) -> m.Html:
    if (found := desk.ask(_hints, now)) is None:
        return m.note("Working out the hints …")
    rows = [
        m.tag(
            "p",
            m.button(text.partition(" ")[2], "move", text),
            m.tag("b", f" {mean:.2f} turns"),
            f": {reason}",
            class_="hint",
        )
        for text, mean, reason in found.table.itertuples(index=False)
    ]
    odds = ", ".join(f"{name} {chance:.0%}" for name, chance in (found.chances or {}).items())
    return m.join([*rows, m.tag("p", f"Chances: {odds}", class_="note", title=found.method) if odds else None])


def playing(pane: TablePane) -> m.Html:
    now, viewer = pane.now, pane.viewer
    parts = [_players(now, viewer)]
    acting = now.person is not None and now.person == viewer and not now.waiting
    kinds = _kinds(now.game, viewer) if viewer and acting else ()
    if viewer:
        parts.append(_picker(pane, viewer, kinds))
    elif now.person:
        parts.append(m.row(m.button(f"show {now.person}'s cards", "look", class_="main")))
    if now.waiting and not now.bots_turn:
        parts.append(_question(now.waiting))
    elif viewer and acting:
        parts.append(_buttons(pane, viewer, kinds))
    if pane.hinting and acting:
        return m.join([*parts, m.tag("div", _hint_list(pane.desk, now), class_="log")])
    lines = [_public(move, text, viewer) for move, text in reversed(_log(now))]
    if now.refused and now.refused[-1].player == viewer:
        lines.insert(0, f"{now.refused[-1].other} declines your offer of {now.refused[-1].gives}.")
    return m.join(
        [
            *parts,
            m.tag(
                "div",
                *(m.tag("p", line) for line in lines),
                class_="log",
                role="log",
                tabindex=0,
                aria_label="last moves",
            ),
        ]
    )


def _review(now: Moment) -> Review:
    from catan_lab.advice.review import review

    return review(now.game)


def ending(desk: LabState, now: Moment) -> m.Html:
    if now.game.variant not in races():
        return _players(now, None)
    if (review := desk.ask(_review, now)) is None:
        return m.join([_players(now, None), m.note("Reviewing the game …")])
    looks = dict(zip(now.game.players, enumerate(colours_of(now.game.players), 1), strict=True))
    rows = []
    for name, first, *causes, last in review.summary.itertuples():
        number, (fill, _, ink) = looks[name]
        label = m.join([m.swatch(fill, number, ink), m.tag("span", name, class_="name")])
        rows.append((label, f"{first:.1f}", *(f"{turns:+.1f}" for turns in causes), f"{last:.1f}"))
    slips = [
        m.tag("p", f"Move {at}, {played}: {cost:.1f} turns lost" + f"; better: {better}." * isinstance(better, str))
        for at, _, played, better, cost in review.mistakes.head().itertuples(index=False)
    ]
    return m.join(
        [
            m.table(["finishing turn", "at first", "dice", "others", "choices", "at last"], rows),
            m.picture(charts.chart("", [expected_panel(review)], m.CHART, legend=False)),
            m.tag("div", *slips or [m.note("No choice cost a tenth of a turn.")], class_="log", tabindex=0),
        ]
    )
