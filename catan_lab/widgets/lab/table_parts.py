"""The panel beside the table: players, choices, hints, the last moves and the review."""

from __future__ import annotations

from typing import TYPE_CHECKING

from catan_lab.advice.pictures import expected_panel
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import player_record
from catan_lab.engine.race_game import RaceGame
from catan_lab.figures import charts
from catan_lab.figures.players import colours_of
from catan_lab.game.game import Game, has_guesses, table_of
from catan_lab.game.history import CARD_NAMES, headline, narrated_steps
from catan_lab.island.dice import WAYS
from catan_lab.island.resources import EMPTY_CARDS, RESOURCES, UNKNOWN, Cards, Counts
from catan_lab.races import VARIANTS, races
from catan_lab.races.toll_race import TollRace
from catan_lab.rules.supply import DECK
from catan_lab.widgets.lab import markup
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.lab.match import Moment
from catan_lab.words import counted

if TYPE_CHECKING:
    from catan_lab.advice.hints import Hints
    from catan_lab.advice.review import Review
    from catan_lab.widgets.lab.table_pane import TablePane

_MOVES_IN_LOG = 24  # set by trial
_PROMPTS = {
    "start": "click a lit tile to start",
    "settle": "click a lit corner",
    "road": "click a lit side",
    "robber": "click a tile for the robber",
    "discard": "pick the cards to discard",
    "roll": "roll the dice",
}


def move_kinds(game: Game, name: str) -> tuple[str, ...]:
    """The kinds of move that a player may make now."""
    return table_of(game).allowed_kinds(table_of(game).named[name])


def prompt(now: Moment) -> str:
    """The line under the map, which says what to do next."""
    if now.stopped:
        return f"{headline(now.game)}."
    if now.waiting or not now.person:
        return "Answer on the right." if now.waiting and not now.bots_turn else f"{now.game.to_move} is to move."
    kinds = move_kinds(now.game, now.person)
    if table_of(now.game).deals_start:
        return f"{now.person}: press start, to be dealt a tile."
    task = "click the map or a button, or end the turn" if "end" in kinds else _PROMPTS[kinds[0]]
    return f"{now.person}: {task}."


def _as_seen_by(move: Move, sentence: str, viewer: str | None) -> str:
    """The sentence, less what the viewer could not have seen."""
    if viewer == move.player or (viewer and viewer == move.other):
        return sentence
    match move.kind:
        case "buy" if move.card:
            return sentence.replace(f"buys {CARD_NAMES[move.card]}", "buys a card")
        case "stash":
            return f"{move.player} stashes {counted(sum(move.gives.values()), 'card')}."
        case "robber":
            return sentence.replace(f"steals 1 {move.resource}", "steals a card")
    return sentence


def _log(now: Moment) -> list[tuple[Move, str]]:
    _, *steps = narrated_steps(now.game, start=len(now.game.moves) - _MOVES_IN_LOG)
    return [(move, text) for move, _, _, _, text in steps if move and move.kind != "end"]


def _players(now: Moment, viewer: str | None) -> markup.Html:
    game = now.game
    table = table_of(game)
    variant = VARIANTS[game.variant]
    rows = []
    for seat, (player, (fill, _, ink)) in enumerate(zip(table.players, colours_of(game.players), strict=True)):
        visible = game.player(viewer) if player.name == viewer else player_record(player, table.points(player), False)
        name = markup.tag("b" if player.name == game.to_move else "span", player.name, class_="name")
        row = [markup.join([markup.swatch(fill, seat + 1, ink), name]), now.controllers[seat], visible.hand_size]
        if variant.has_points:
            row += [visible.stash_size, sum(player.cards.values()), visible.points]
        else:
            row.append(visible.tolls)
        rows.append(row)
    scores = ["stash", "cards", "points"] if variant.has_points else [variant.score_name]
    return markup.table(["", "", "hand", *scores], rows)


def _pick_buttons(giving: bool, picked: Counts) -> list[markup.Html]:
    verb = "give" if giving else "get"
    return [
        markup.button(count if count else "+", "pick", giving, kind, 1, pressed=count > 0, aria_label=f"{verb} {kind}")
        for kind, count in zip(RESOURCES, picked, strict=True)
    ]


def _unknown(cards: Cards) -> str:
    return f"{cards[UNKNOWN]} {UNKNOWN}" if cards[UNKNOWN] else ""


def _picker(pane: TablePane, name: str, kinds: tuple[str, ...]) -> markup.Html:
    """A player's cards, and the buttons that pick some to give or to get."""
    player = pane.now.game.player(name)
    hand = player.hand or EMPTY_CARDS
    rows: list[tuple[object, ...]] = [("hand", *(markup.tag("b", count) for count in hand.counts), _unknown(hand))]
    if player.stash:
        rows.append(("stash", *player.stash.counts, _unknown(player.stash)))
    may_give = "trade" in kinds or "discard" in kinds
    may_get = "trade" in kinds or ("play" in kinds and not {"plenty", UNKNOWN}.isdisjoint(player.cards or ()))
    clear = markup.button("clear", "clear")
    if may_give:
        rows.append(("give", *_pick_buttons(True, pane.gives), clear))
    if may_get:
        rows.append(("get", *_pick_buttons(False, pane.gets), "" if may_give else clear))
    development_cards = markup.note(f"Cards: {', '.join(player.cards)}") if player.cards else None
    return markup.join([markup.table(["", *RESOURCES, ""], rows), development_cards])


def _theft_label(move: Move) -> str:
    if move.other is None:
        return "take nothing"
    return f"rob {move.other}'s {'stash' if move.from_stash else 'hand'}"


def _playable_cards(game: Game, name: str) -> set[str]:
    """The development cards that a player holds. While the game has guesses, they could be any."""
    held = set(game.player(name).cards or ())
    return set(DECK) if held and has_guesses(game) else held


def _moves_without_a_place(game: Game, name: str, kinds: tuple[str, ...]) -> list[str]:
    """The moves that need a button, since they name no place to click and no cards to pick."""
    race_kinds = [race.advance_kind for race in races().values()]
    moves = [move for kind in ("start", "roll", *race_kinds, "buy", "play") for move in game.legal_moves(kind)]
    texts = [str(move).removeprefix(f"{name} ") for move in moves if move.place is None and move.card != "plenty"]
    if has_guesses(game):  # another guess may allow these
        if "buy" in kinds:
            texts.append("buy")
        race = VARIANTS[game.variant]
        if isinstance(race, TollRace) and race.advance_kind in kinds:
            texts += [f"{race.advance_kind} {resource}" for resource in RESOURCES]
        if "play" in kinds and _playable_cards(game, name):
            texts += ["play knight", "play roads", *(f"play monopoly {resource}" for resource in RESOURCES)]
    return list(dict.fromkeys(texts))


def _trade_row(game: Game, name: str, kinds: tuple[str, ...]) -> markup.Html | None:
    partners = []
    if "trade" in kinds:
        partners.append(markup.button("the bank", "cards", "trade"))
    if "offer" in kinds:
        others = [other for other in game.players if other != name]
        partners += [
            markup.button(markup.tag("span", other, class_="name"), "cards", "offer", other) for other in others
        ]
    return markup.row(markup.tag("span", "Trade with", class_="label"), *partners) if partners else None


def _buttons(pane: TablePane, name: str, kinds: tuple[str, ...]) -> markup.Html:
    game = pane.now.game
    buttons = [
        markup.button(text, "move", f"{name} {text}", class_="main" if text == "roll" else None)
        for text in _moves_without_a_place(game, name, kinds)
    ]
    if "robber" in kinds:
        thefts = (move for move in game.legal_moves("robber") if move.place == pane.robber_tile)
        buttons += [markup.button(_theft_label(move), "move", str(move)) for move in thefts]
    if "discard" in kinds:
        buttons.append(markup.button("discard", "cards", "discard"))
    if "stash" in kinds and game.rules.stash:
        buttons.append(markup.button("stash", "cards", "stash"))
    if "play" in kinds and "plenty" in _playable_cards(game, name):
        buttons.append(markup.button("play plenty", "cards", "plenty"))
    if "end" in kinds:
        buttons.append(markup.button("end turn", "move", f"{name} end", class_="main"))
    return markup.join([_trade_row(game, name, kinds), markup.row(*buttons)])


def _question(game: Game, move: Move) -> markup.Html:
    """What a waiting move needs: an answer to an offer, or an outcome from a real table."""
    if move.kind == "offer":
        asked = f"{move.player} offers {move.other} {move.gives} for {move.gets}."
        return markup.join(
            [
                markup.tag("p", asked, class_="answer"),
                markup.row(markup.button("accept", "answer", True), markup.button("decline", "answer", False)),
            ]
        )
    what = "Which card? Choose ? if nobody saw it."
    options: list[object]
    if move.kind == "buy":
        options = [*DECK, "?"]
    elif move.kind == "robber":
        options = [*RESOURCES, "?"]
    elif move.kind == "start" and isinstance(table := table_of(game), RaceGame):
        what = "Which start was dealt?"
        options = list(table.starts())
    else:
        what = "What did the dice show?"
        options = list(WAYS)
    return markup.join(
        [markup.tag("p", f"{move}. {what}", class_="answer"), markup.choice("", options, None, "outcome")]
    )


def _hints(now: Moment) -> Hints:
    from catan_lab.advice.hints import hints

    return hints(now.game)


def _chances(found: Hints) -> str:
    from catan_lab.advice.hints import describe_chances

    return describe_chances(found)


def _hint_list(state: LabState, now: Moment) -> markup.Html:
    if (found := state.ask(_hints, now)) is None:
        return markup.note("Working out the hints …")
    rows = [
        markup.tag(
            "p",
            markup.button(text.partition(" ")[2], "move", text),
            markup.tag("b", f" {mean:.2f} turns"),
            f": {reason}",
            class_="hint",
        )
        for text, mean, reason in found.table.itertuples(index=False)
    ]
    if not rows:
        rows.append(markup.note(found.note))
    # Asked for apart, so that the hints can be followed before the play-outs are done.
    return markup.join([*rows, markup.note(state.ask(_chances, found) or "Working out who is winning …")])


def playing(pane: TablePane) -> markup.Html:
    """The panel while the game lasts."""
    now = pane.now
    viewer = pane.viewer
    parts = [_players(now, viewer)]
    acting = now.person is not None and now.person == viewer and not now.waiting
    kinds = move_kinds(now.game, viewer) if viewer and acting else ()
    if viewer:
        parts.append(_picker(pane, viewer, kinds))
    elif now.person:
        parts.append(markup.row(markup.button(f"show {now.person}'s cards", "look", class_="main")))
    if now.waiting and not now.bots_turn:
        parts.append(_question(now.game, now.waiting))
    elif viewer and acting:
        parts.append(_buttons(pane, viewer, kinds))
    if pane.hinting and acting:
        parts.append(markup.tag("div", _hint_list(pane.state, now), class_="log"))
    else:
        if pane.hinting and now.person and not viewer:
            parts.append(markup.note(f"Hints give cards away, so they come once {now.person}'s cards are shown."))
        parts.append(_last_moves(now, viewer))
    return markup.join(parts)


def _last_moves(now: Moment, viewer: str | None) -> markup.Html:
    lines = [_as_seen_by(move, text, viewer) for move, text in reversed(_log(now))]
    if now.refused and now.refused[-1].player == viewer:
        lines.insert(0, f"{now.refused[-1].other} declines your offer of {now.refused[-1].gives}.")
    paragraphs = [markup.tag("p", line) for line in lines]
    return markup.tag("div", *paragraphs, class_="log", role="log", tabindex=0, aria_label="last moves")


def _review(now: Moment) -> Review:
    from catan_lab.advice.review import review

    return review(now.game)


def ending(state: LabState, now: Moment) -> markup.Html:
    """The panel once the game has stopped: the review of a race."""
    if now.game.variant not in races():
        return _players(now, None)
    if (review := state.ask(_review, now)) is None:
        return markup.join([_players(now, None), markup.note("Reviewing the game …")])
    numbers_and_colours = dict(zip(now.game.players, enumerate(colours_of(now.game.players), 1), strict=True))
    rows = []
    for name, first, *causes, last in review.summary.itertuples():
        number, (fill, _, ink) = numbers_and_colours[name]
        label = markup.join([markup.swatch(fill, number, ink), markup.tag("span", name, class_="name")])
        rows.append((label, f"{first:.1f}", *(f"{turns:+.1f}" for turns in causes), f"{last:.1f}"))
    mistakes = []
    for number, _, played, better, cost in review.mistakes.head().itertuples(index=False):
        sentence = f"Move {number}, {played}: {cost:.1f} turns lost"
        if isinstance(better, str):
            sentence += f"; better: {better}."
        mistakes.append(markup.tag("p", sentence))
    if not mistakes:
        mistakes.append(markup.note("No choice cost a tenth of a turn."))
    return markup.join(
        [
            markup.table(["finishing turn", "at first", "dice", "others", "choices", "at last"], rows),
            markup.picture(charts.chart("", [expected_panel(review)], markup.CHART, legend=False)),
            markup.tag("div", *mistakes, class_="log", tabindex=0),
        ]
    )
