"""The Rally's pictures: an edited track, routes and forks on the map, charts of routes, and a study's traffic.

`study` and `routes` are imported late: they load pandas and networkx, which the map of a game does not need.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from catan_lab._checks import check_bool, check_int
from catan_lab._display import counted
from catan_lab.board.board import Board
from catan_lab.board.graphs import Edge, in_map_order, tiles_of
from catan_lab.board.places import LAND, NEIGHBOURS, NORTH, SEA, TILES, Tiles, position
from catan_lab.board.race_graphs import RALLY_GRAPH
from catan_lab.board.racer import Racer
from catan_lab.board.resources import Cards, Counts, less
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import PlayerState
from catan_lab.plotting import maps, style
from catan_lab.plotting.charts import Panel, above_legend, chart, round_step
from catan_lab.plotting.island import OFF_THE_MAP, SCALE, Map, aside, beside, between, heading, hexagon
from catan_lab.plotting.maps import BELOW_CHIP, CHANGED, PlacePair, add_own_piece, add_path, racer_map, wait_tag
from catan_lab.plotting.style import FAINT, INK, PAPER, SERIES, Point, Spec, dots, escaped, lines, shapes, tag, words
from catan_lab.races import VARIANTS, RacePosition, race_named
from catan_lab.races.rally.track import Step, furthest_way, track_of

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.races.rally.routes import Route
    from catan_lab.study.study import Study
    from catan_lab.study.trajectories import Cars, Crowd

# Lengths on the map, in tiles.
_CLEAR_OF_CHIP = 0.24  # where a tunnel ends
_ROUTE_SPACING = 0.1  # between routes side by side; more than three share the width of three
_PRICES_DROP, _ROW_HEIGHT, _ABOVE_CHIP = 0.25, 0.08, 0.33

_TUNNEL, _FORK = "#5b2a86", SERIES[1]
_DOT_COLOURS = (*SERIES[:5], *SERIES[6:])  # those that are dark enough for a light number
_CARDS_APART = 0.3  # between the dots of routes that cost the same, so that their lines both show

# The map of turns to go. Its colours darken from no turns to the most, and are all light enough for dark text.
_TURN_COLOURS = ("#ffffe0", "#fee08b", "#fda55a", "#ee6a50")
_NEVER = "#b9bcc2"
_BAR_LEFT, _BAR_RIGHT, _BAR_BOTTOM, _BAR_TOP = 2.93, 3.13, 1.45, 2.8  # in tiles, in the map's empty corner
_BAR_SLICES = 40
_MOST_BAR_STEPS = 5

# Forks.
_Branches = dict[str, dict[Tiles, float]]  # by the next tile: the ways on from a fork, with their chances
_FULL_WIDTH_CHANCE = 1.4  # over 1, so that even a sure step leaves room for the names and the prices
_FORK_OPACITY = 0.65  # of the arrows, so that a tile's name shows on one
_LEAST_CHANCE_LABELLED = 0.03  # nor is a step labelled that is so near to sure
_LIKELY = 0.25  # times the chance of a branch's likeliest route: those above it say what the branch needs
_FORK_RING = 35  # pixels; just inside the chip, since of two discs the smaller answers the mouse

# A study's cars, and a car's forks. Lower shares and more stops show more, and crowd the picture.
_LEAST_SHARE_DRAWN = 0.005
_LEAST_SHARE_LABELLED = 0.1
_MOST_STOPS = 20  # of the slider, after turn 0
_LAST_STOP = 0.98  # the quantile of the games' lengths at which the slider ends
_SLIDER_HEIGHT = 70  # pixels
# The discs that show where cars stand, from few cars to the most: their widths in pixels, and their colours.
_DISCS = ((24, "#fff6dd"), (27, "#ffe7a8"), (30, "#ffd36e"), (33, "#fbb837"), (36, "#f09a00"))

# Lengths on the map, in tiles.
_THINNEST_ARROW, _WIDEST_ARROW = 0.012, 0.26
_HEAD_START, _HEAD_END = 0.64, 0.79  # along the step
_BARB = 0.035
_TWO_WAY_SHIFT = 0.16
_DISC_RISE = 0.38
_LABEL_PLACE = 0.6  # along the shaft, so that the head of the arrow shows

_BLANK_SEA, _BLANK_LAND = "#e3eef5", "#f0ece1"
_ARROW_COLOUR = style.faded(style.STUDY_COLOUR, 0.75)
_CLEAR = style.faded(PAPER, 0)


class RallyPictures(maps.RacePictures):
    def add_edits(self, island: Map, rules: Rules) -> None:
        _add_edits(island, rules)

    def mark_map(self, island: Map, rules: Rules) -> None:
        _add_edits(island, rules)
        _add_finish(island, rules)

    def plan_map(self, start: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        from catan_lab.races.rally.routes import Route

        paved = start.racer.replace(roads=(*start.racer.roads, *new_roads))
        return route_map({"": Route(paved, route)}, scale=scale)

    def way_ahead(self, table: BaseGame, player: PlayerState) -> Tiles:
        if player.at is None or player.finished:
            return ()
        track = track_of(table.board, table.rules)
        return furthest_way(track, tuple(player.roads), player.at, tuple(player.stash.values()))

    def prices_at(self, table: BaseGame, tile: str) -> list[str]:
        """Each car's price, which may depend on the tile that it comes from."""
        track, told = track_of(table.board, table.rules), []
        for player in table.players:
            tiles_by_price: dict[str, list[str]] = {}
            for here, there in track.edges:
                if there == tile:
                    tiles_by_price.setdefault(_price(track.step(player.roads, here, there)), []).append(here)
            if tiles_by_price:
                usual, *others = sorted(tiles_by_price, key=lambda price: -len(tiles_by_price[price]))
                exceptions = [f"{price} from {', '.join(tiles_by_price[price])}" for price in others]
                told.append(f"price for {player.name}: {'; '.join([usual, *exceptions])}")
        return told

    def study_plots(self) -> dict[str, Callable[..., Spec]]:
        return {"traffic": traffic, "flow": flow}


def _add_edits(island: Map, rules: Rules) -> None:
    board = island.board
    if not RALLY_GRAPH.is_edited(board, rules):
        return
    edges, usual = RALLY_GRAPH.edges_on(board, rules), RALLY_GRAPH.usual_edges(board, rules)
    usual_steps = [(edge.here, edge.there) for edge in usual]
    open_tiles = tiles_of(edges)
    maps.add_closed_tiles(island, [tile for tile in (*LAND, *NORTH) if tile not in open_tiles])
    steps = {(edge.here, edge.there) for edge in edges}
    for here, there in usual_steps:
        if (here, there) not in steps and here in open_tiles and there in open_tiles:
            _add_step_tag(island, here, there, "closed", INK, PAPER)
    changed = in_map_order(set(edges) - set(usual))
    tunnels = [edge for edge in changed if (edge.here, edge.there) not in usual_steps]
    if tunnels:
        _add_tunnels(island, tunnels)
    for tile in LAND:
        ways_in = [edge for edge in edges if edge.there == tile and edge not in tunnels]
        repriced = [edge for edge in ways_in if edge in changed]
        if not repriced or len(set(map(_price, ways_in))) > 1:
            for edge in repriced:
                _add_step_tag(island, edge.here, tile, _price(edge), CHANGED, INK)
        elif tile not in island.tagged:  # or a route's own price is shown there
            island.tagged.add(tile)
            island.tags.append(tag(beside(tile, 0, -BELOW_CHIP), _price(repriced[0]), island.px(11), CHANGED))


def _add_step_tag(island: Map, here: str, there: str, text: str, fill: str, ink: str) -> None:
    """A tag between two tiles, which names the one that the step leads to."""
    at = aside(position(here), position(there), 0.5, maps.PRICE_ASIDE)
    island.tags.append(tag(at, f"to {there}:<br>{text}", island.px(10), fill, ink))


def _tunnel_curve(here: str, there: str) -> list[Point]:
    bow = maps.bow(here, there)
    return [point for point in bow if min(math.dist(point, bow[0]), math.dist(point, bow[-1])) > _CLEAR_OF_CHIP]


def _add_tunnels(island: Map, tunnels: Sequence[Edge]) -> None:
    curves, arrows = [], []
    for edge in tunnels:
        curve = _tunnel_curve(edge.here, edge.there)
        curves.append(curve)
        arrows += style.placed("arrow", [curve[-1]], 0.12, heading(curve[-2], curve[-1]))
        text = f"tunnel<br><b>{_price(edge)}</b>"
        island.tags.append(tag(curve[len(curve) // 2], text, island.px(10), CHANGED, edge=_TUNNEL))
    island.pieces += [lines(curves, PAPER, island.px(7)), lines(curves, _TUNNEL, island.px(4), "dot")]
    island.pieces.append(shapes(arrows, _TUNNEL, PAPER, 1))


def _price(edge: Edge | Step) -> str:
    return f"{edge.cards} {edge.resource}" if edge.cards else "free"


def route_map(
    routes: Mapping[str, Route],
    *,
    names: bool | str = True,
    waits: Sequence[float] = (),
    scale: float = SCALE,
    looks: Sequence[int] = (),
) -> Map:
    """Routes of one racer, by their names.

    `waits` are the mean turns for each step of a single route. `looks` are the numbers of the series to draw the routes
    as, if not the first ones.
    """
    first = next(iter(routes.values()))
    island = racer_map(first.racer, names, scale)
    _add_finish(island, first.racer.rules)
    for at, (name, route) in enumerate(routes.items()):
        colour = SERIES[(looks[at] if looks else at) % len(SERIES)]
        shift = _ROUTE_SPACING * (at - (len(routes) - 1) / 2) / max(1, len(routes) / 3)
        legend = {"name": escaped(name)} if len(routes) > 1 else {}
        add_path(island, route.tiles, colour, shift, "dot" if at % 2 else "solid", **legend)
    steps = [step for route in routes.values() for step in pairwise(route.tiles)]
    _add_prices(island, first.racer, first.tiles[0], steps)
    _add_edits(island, first.racer.rules)
    for tile, wait in zip(first.tiles[1:], waits, strict=False):
        island.tags.append(wait_tag(beside(tile, 0, _ABOVE_CHIP), wait, island.px(11)))
    _add_cars(island, {route.tiles[0] for route in routes.values()})
    return island


def _add_cars(island: Map, tiles: Collection[str]) -> None:
    add_own_piece(island, "car", sorted(map(position, tiles)))
    island.labels |= {tile: "" for tile in tiles if tile in island.labels}  # a car stands on that harbour's label


def _add_finish(island: Map, rules: Rules) -> None:
    open_tiles = track_of(island.board, rules).layout.open_tiles
    island.add_finish([tile for tile in rules.finish if tile in open_tiles])


def _add_prices(island: Map, racer: Racer, start: str, steps: Iterable[PlacePair], exits: bool = True) -> None:
    """With `exits`, the desert also tells the rolls that lead out of it."""
    track = track_of(racer.board, racer.rules)
    texts: dict[str, list[str]] = {}
    for here, there in steps:
        step = track.step(racer.roads, here, there)
        texts.setdefault(there, []).append(f"<b>{_price(step)}</b>")
        if step.chance < 1 and exits:
            texts.setdefault(here, []).append(f"out on ≤ {track.highest_escape_roll(there)}")
    for tile, own in texts.items():
        rows = list(dict.fromkeys(own))
        centre_is_free = tile == racer.board.desert and tile != start
        height = 0.0 if centre_is_free else -_PRICES_DROP - _ROW_HEIGHT * len(rows)
        island.tagged.add(tile)
        island.tags.append(tag(beside(tile, 0, height), "<br>".join(rows), island.px(12)))


def forks_map(
    racer: Racer, start: str, routes: Mapping[Tiles, float], *, labelled: bool = True, scale: float = SCALE
) -> Map:
    """The steps of some routes, each as wide as its chance. `labelled` adds those chances, and marks the forks."""
    island, track = racer_map(racer, scale=scale), track_of(racer.board, racer.rules)
    island.fade()
    _add_finish(island, racer.rules)
    chances: dict[PlacePair, float] = defaultdict(float)
    for route, chance in routes.items():
        for step in dict.fromkeys(pairwise(route)):
            chances[step] += chance
    drawn = _drawn(chances)
    hover = {
        step: f"{' to '.join(step)}, {_price(track.step(racer.roads, *step))}: taken in {chance:.1%} of races"
        for step, chance in drawn.items()
    }
    island.paths += [trace | {"opacity": _FORK_OPACITY} for trace in _arrows(drawn, _FULL_WIDTH_CHANCE, hover)]
    if labelled:  # before the prices, which have more room to move aside
        _add_forks(island, racer, routes, drawn)
    _add_prices(island, racer, start, drawn, exits=False)  # several would fill the desert, so hovering tells them
    _add_edits(island, racer.rules)
    _add_cars(island, [start])
    return island


def _add_forks(island: Map, racer: Racer, routes: Mapping[Tiles, float], drawn: Mapping[PlacePair, float]) -> None:
    ways_on = Counter(here for here, _ in drawn)
    for step, chance in drawn.items():
        if ways_on[step[0]] > 1 and min(chance, 1 - chance) >= _LEAST_CHANCE_LABELLED:
            spot = _mid_shaft(_spine(step, drawn))
            island.tags.append(tag(spot, f"{chance:.0%}", island.px(11), style.STUDY_COLOUR, PAPER, PAPER))
    if drawn:
        island.pieces.append(_legend_entry(_ARROW_COLOUR, "a step, as wide as its share of all races"))
    if forks := [tile for tile in ways_on if ways_on[tile] > 1]:
        told = [_fork_in_words(racer, tile, _branches(racer, tile, routes), drawn) for tile in forks]
        name, spots = "a fork: hover for what decides it", list(map(position, forks))
        island.pieces.append(dots(spots, island.px(_FORK_RING), _CLEAR, _FORK, 3, hovertext=told, name=name))


def _branches(racer: Racer, tile: str, routes: Mapping[Tiles, float]) -> _Branches:
    """A way ends where the car gets to choose afresh: in the desert, or with no stash on the next tile."""
    branches: _Branches = defaultdict(lambda: defaultdict(float))
    for route, chance in routes.items():
        for at in (at for at, here in enumerate(route[:-1]) if here == tile):
            way = route[at:] if racer.rules.stash else route[at : at + 2]
            if racer.board.desert in way[1:]:
                way = way[: way.index(racer.board.desert, 1) + 1]
            branches[way[1]][way] += chance
    return branches


def _fork_in_words(racer: Racer, tile: str, branches: _Branches, drawn: Collection[PlacePair]) -> str:
    """A line for each branch: its chance once the car is here, and what its likely ways need that others do not."""
    track, desert = track_of(racer.board, racer.rules), racer.board.desert
    chances = {there: sum(ways.values()) for there, ways in branches.items()}
    likely = {
        there: [way for way, chance in ways.items() if chance >= _LIKELY * max(ways.values())]
        for there, ways in branches.items()
        if (tile, there) in drawn
    }
    bills = {there: _least(track.bill(racer.roads, way) for way in ways) for there, ways in likely.items()}
    needs = {there: Cards.of(less(bill, _least(bills.values()))) for there, bill in bills.items()}
    rows = [f"<b>Once at {tile}</b>, the car goes where its cards take it soonest:"]
    for there in sorted(needs, key=lambda there: (not needs[there], -chances[there])):
        if tile == desert:
            price = _price(track.step(racer.roads, tile, there))
            when = f"takes {price}, and a roll of up to {track.highest_escape_roll(there)}"
        elif needs[there]:
            when = f"is favoured by {needs[there]}"
        else:
            when = "is taken otherwise" if any(needs.values()) else "takes much the same cards"
        rows.append(f"{there} ({chances[there] / sum(chances.values()):.0%}) {when}")
    enters_desert = {way[-1] == desert for ways in likely.values() for way in ways}
    if tile == desert or enters_desert == {True, False}:
        tries = "a try" if racer.rules.desert_tries == 1 else f"{racer.rules.desert_tries} tries"
        rows.append(
            f"Entering the desert, {desert}, rules out the ways round it,<br>and gives {tries} each turn to leave it."
        )
    return "<br>".join(rows)


def _least(bills: Iterable[Counts]) -> Counts:
    """What all of them need."""
    return tuple(map(min, zip(*bills, strict=True)))


def cards_against_turns(table: pd.DataFrame) -> Spec:
    """A dot for each row of a `RouteRanking` table. The legend names its route, by its colour and its number."""
    panel = ranking_panel(table)
    plain_dots = panel.traces.pop()
    for number, point in enumerate(zip(plain_dots["x"], plain_dots["y"], strict=True)):
        name, hover = f"{number}: {table.route[number]}", [plain_dots["hovertext"][number]]
        colour, group = _DOT_COLOURS[number % len(_DOT_COLOURS)], {"legendgroup": name}
        panel.traces.append(dots([point], 20, colour, PAPER, name=name, hovertext=hover) | group)
        panel.traces.append(words([point], [str(number)], 11, PAPER) | group)
    title = "Rally routes by cost and time: the mean (dot), and one std either way (line)"
    return chart(title if plain_dots["x"] else "No route is sure to finish", [panel], (620, 300))


def ranking_panel(table: pd.DataFrame) -> Panel:
    """A line for the spread of each route that finishes, and then the dots. Those routes are the table's first."""
    table = table[table["mean"] < math.inf]
    same_cards = table.groupby("cards")["cards"]
    places = table["cards"] + _CARDS_APART * (same_cards.cumcount() - (same_cards.transform("size") - 1) / 2)
    points = list(zip(places, table["mean"], strict=True))
    spreads = [[(x, max(0, mean - std)), (x, mean + std)] for (x, mean), std in zip(points, table["std"], strict=True)]
    hover = [
        f"{route}<br>{cards} cards: {bill}<br>mean {mean:.2f} turns, std {std:.2f}"
        for route, cards, bill, mean, std in table[["route", "cards", "bill", "mean", "std"]].itertuples(index=False)
    ]
    low, high = min(table["cards"], default=1) - 1, max(table["cards"], default=1) + 1
    ticks = list(range(max(0, low), high + 1, math.ceil((high - low) / 12)))
    traces = [lines(spreads, SERIES[5], 3), dots(points, 20, SERIES[0], PAPER, hovertext=hover)]
    x_axis = {"range": [low, high], "tickvals": ticks, "ticktext": list(map(str, ticks))}
    return Panel("cards", "own turns", traces, x_axis)


def turns_map(quickest: Route, turns: Mapping[str, float]) -> Spec:
    """Tiles coloured by the turns still needed from there, under the quickest route. The values cover the chips."""
    racer, board = quickest.racer, quickest.racer.board
    island = racer_map(racer, names=False)
    _add_finish(island, racer.rules)
    most = max([1, *filter(math.isfinite, turns.values())])
    for tile, value in turns.items():
        island.paths.append(shapes([hexagon(tile)], _turn_colour(value / most), PAPER, width=2))
    add_path(island, quickest.tiles, name="the quickest route")
    _add_edits(island, racer.rules)

    values = [f"{value:.{1 if value < 100 else 0}f}" if value < math.inf else "∞" for value in turns.values()]
    hover = [f"{tile}: {value} own turns to go" for tile, value in zip(turns, values, strict=True)]
    island.pieces += [
        dots(list(map(position, turns)), 46, PAPER, INK, hovertext=hover),
        words([beside(tile, 0, 0.15) for tile in turns], turns, 10),
        words([beside(tile, 0, -0.04) for tile in turns], [f"<b>{value}</b>" for value in values], 17),
    ]
    for tile, chip in board.chips.items():
        if tile in turns:
            island.tagged.add(tile)
            text = f"{board.resources[tile]} {chip}"
            island.tags.append(tag(beside(tile, 0, -BELOW_CHIP), text, 10, style.faded(PAPER, 0.7), edge=_CLEAR))
    island.pieces += _colour_bar(most)
    if math.inf in turns.values():
        island.pieces.append(_legend_entry(_NEVER, "∞: may never finish"))
    return island.spec("Mean own turns to the finish, from each tile")


def _turn_colour(share: float) -> str:
    """The colour at this share of the way along the scale."""
    if not math.isfinite(share):
        return _NEVER
    stops = np.linspace(0, 1, len(_TURN_COLOURS))
    channels = zip(*(bytes.fromhex(colour[1:]) for colour in _TURN_COLOURS), strict=True)
    return "#" + bytes(round(np.interp(share, stops, channel)) for channel in channels).hex()


def _colour_bar(most: float) -> list[Spec]:
    """The scale from 0 to `most` turns. It is made of plain marks, so that saving it needs no browser."""

    def across(share: float, beyond: float = 0) -> list[Point]:
        height = _BAR_BOTTOM + share * (_BAR_TOP - _BAR_BOTTOM)
        return [(_BAR_LEFT, height), (_BAR_RIGHT + beyond, height)]

    traces = []
    for low, high in pairwise(np.linspace(0, 1, _BAR_SLICES + 1)):
        colour = _turn_colour((low + high) / 2)
        traces.append(shapes([across(low) + across(high)[::-1]], colour, colour, 1))
    step = round_step(most / _MOST_BAR_STEPS)
    ticks = [step * count for count in range(int(most / step) + 1)]
    frame = [*across(0), *across(1)[::-1], across(0)[0]]
    traces.append(lines([frame, *(across(tick / most, 0.04) for tick in ticks)], FAINT, 0.7))
    spots = [across(tick / most, 0.08)[1] for tick in ticks]
    traces.append(words(spots, [f"{tick:g}" for tick in ticks], 12, None) | {"textposition": "middle right"})
    return [*traces, words([(_BAR_RIGHT, _BAR_TOP + 0.2)], ["own turns"], 12, None)]


def traffic(study: Study, winners: bool = False) -> Spec:
    """An arrow for each step, as wide as the share of the cars that took it."""
    from catan_lab.study import trajectories

    cars = trajectories.Cars(study, check_bool("winners", winners))
    steps = cars.steps_by(math.inf)
    island = _island(study)
    island.paths += _crowd_arrows(steps, _largest_share(steps), "took this step")
    drawn = _drawn({step: crowd.share for step, crowd in steps.items()})
    for step, share in drawn.items():
        if share >= _LEAST_SHARE_LABELLED:
            island.tags.append(tag(_mid_shaft(_spine(step, drawn)), f"{share:.0%}", 11))
    island.pieces.append(_legend_entry(_ARROW_COLOUR, "a step: the wider, the more cars took it"))
    return _finished(study, island, f"{_whose(study, cars, winners)}, and the share that took each step")


def flow(study: Study, winners: bool = False, turn: int | None = None) -> Spec:
    """The steps taken so far and where the cars stand, after the own turn that a slider picks."""
    from catan_lab.study import trajectories

    cars = trajectories.Cars(study, check_bool("winners", winners))
    ends = trajectories.endings(study)
    was_won = ends.winner != trajectories.NOBODY
    lengths = ends.rounds[was_won] if was_won.any() else ends.rounds
    first_shown = int(np.median(lengths)) if turn is None else check_int("turn", turn, 0)
    last = int(np.quantile(lengths, _LAST_STOP, method="higher"))
    stops = sorted({*range(0, last, math.ceil(last / _MOST_STOPS) or 1), last, first_shown})
    largest_share = _largest_share(cars.steps_by(math.inf))  # one scale for all turns, so that arrows only grow

    island = _island(study)
    island.pieces.append(_legend_entry(_ARROW_COLOUR, "steps so far: the wider, the more cars"))
    _, darkest = _DISCS[-1]
    for stop in stops:
        own = {"meta": stop, "visible": stop == first_shown}
        arrows = _crowd_arrows(cars.steps_by(stop), largest_share, "have taken this step")
        island.paths += [trace | own for trace in arrows]
        island.pieces += [trace | own for trace in _discs(cars.tiles_after(stop))]
        # The legend names the turn: a still picture has no slider, and the title is the user's to change.
        name = f"share of the cars after own turn {stop}"
        island.pieces.append(dots([OFF_THE_MAP], 14, darkest, INK, name=name) | own)
    spec = _finished(study, island, f"{_whose(study, cars, winners)}, and where they stand")
    _add_slider(spec, stops, first_shown)
    return spec


def _whose(study: Study, cars: Cars, winners: bool) -> str:
    boards = "one board" if study.board else "random boards"
    which = counted(cars.count, "winning car" if winners else "car")
    return f"{VARIANTS[study.variant].title}: {which} on {boards}"


def _island(study: Study) -> Map:
    island = Map(study.board or Board.beginners())
    island.fade()
    if study.board:
        race_named(study.variant).pictures.mark_map(island, study.rules)
    else:
        island.add_finish(study.rules.finish)
    return island


def _finished(study: Study, island: Map, title: str) -> Spec:
    """With random boards, the map has blank tiles."""
    if study.board:
        return island.spec(title)
    ground = [shapes(map(hexagon, SEA), _BLANK_SEA, PAPER, 2), shapes(map(hexagon, LAND), _BLANK_LAND, PAPER, 2)]
    centres = list(map(position, TILES))
    names = [dots(centres, 30, PAPER, FAINT), words(centres, TILES, 12)]
    return island.framed(ground + island.paths + names + island.pieces, title, annotations=island.tags)


def _legend_entry(colour: str, name: str) -> Spec:
    return shapes([[OFF_THE_MAP]], colour, colour, 0, name=name)


def _largest_share(crowds: Mapping[PlacePair, Crowd] | Mapping[str, Crowd]) -> float:
    return max((crowd.share for crowd in crowds.values()), default=1)


def _drawn(shares: Mapping[PlacePair, float]) -> dict[PlacePair, float]:
    return {step: share for step, share in shares.items() if share >= _LEAST_SHARE_DRAWN}


def _spine(step: PlacePair, drawn: Collection[PlacePair]) -> list[Point]:
    """An arrow's middle line, whose last stretch is the head. Where cars also drive the other way, both keep right."""
    if step[1] not in NEIGHBOURS[step[0]]:
        return _tunnel_curve(*step)
    start, end = map(position, step)
    shift = _TWO_WAY_SHIFT if step[::-1] in drawn else 0
    return [aside(start, end, share, -shift) for share in (1 - _HEAD_END, _HEAD_START, _HEAD_END)]


def _mid_shaft(spine: Sequence[Point]) -> Point:
    middle = len(spine) // 2
    return between(spine[middle - 1], spine[middle], _LABEL_PLACE)


def _arrows(shares: Mapping[PlacePair, float], largest_share: float, hover: Mapping[PlacePair, str]) -> list[Spec]:
    """A trace of arrows, and one of unseen dots that answer the mouse."""
    outlines, middles = [], []
    for step, share in shares.items():
        spine, half = _spine(step, shares), max(_THINNEST_ARROW, _WIDEST_ARROW * share / largest_share) / 2
        corners = [*((start, end, half) for start, end in pairwise(spine)), (spine[-2], spine[-1], half + _BARB)]
        left, right = ([aside(start, end, 0, side * width) for start, end, width in corners] for side in (1, -1))
        outlines.append([(round(x, 3), round(y, 3)) for x, y in (*left, spine[-1], *reversed(right))])
        middles.append(_mid_shaft(spine))
    texts = [hover[step] for step in shares]
    return [shapes(outlines, _ARROW_COLOUR, _ARROW_COLOUR, 0), dots(middles, 16, _CLEAR, _CLEAR, 0, hovertext=texts)]


def _crowd_arrows(steps: Mapping[PlacePair, Crowd], largest_share: float, deed: str) -> list[Spec]:
    drawn = _drawn({step: crowd.share for step, crowd in steps.items()})
    return _arrows(drawn, largest_share, {step: _hover(" to ".join(step), steps[step], deed) for step in drawn})


def _hover(place: str, crowd: Crowd, deed: str) -> str:
    examples = ", ".join(f"study.game({number})" for number in crowd.games)
    return f"{place}: {crowd.share:.1%} {deed}<br>as in {examples}"


def _discs(tiles: Mapping[str, Crowd]) -> list[Spec]:
    """A disc on each tile with its share of the cars: a trace for each size of disc, and one for the numbers."""
    drawn = {tile: crowd for tile, crowd in tiles.items() if crowd.share > _LEAST_SHARE_DRAWN}
    spots = {tile: beside(tile, 0, _DISC_RISE) for tile in drawn}
    by_disc: dict[tuple[int, str], list[str]] = {}
    for tile, crowd in drawn.items():
        rank = math.ceil(len(_DISCS) * (crowd.share / _largest_share(drawn)))
        by_disc.setdefault(_DISCS[rank - 1], []).append(tile)
    traces = []
    for (width, colour), alike in by_disc.items():
        hover = [_hover(tile, drawn[tile], "stand here") for tile in alike]
        traces.append(dots([spots[tile] for tile in alike], width, colour, INK, hovertext=hover))
    return [*traces, words(list(spots.values()), [f"{crowd.share:.0%}" for crowd in drawn.values()], 11)]


def _add_slider(spec: Spec, stops: list[int], first_shown: int) -> None:
    """Each stop shows the traces whose `meta` is its turn, and those that have none."""
    layout = spec["layout"]
    steps = []
    for stop in stops:
        visible = [trace.get("meta", stop) == stop for trace in spec["data"]]
        steps.append({"label": str(stop), "method": "restyle", "args": [{"visible": visible}]})
    slider = {"steps": steps, "active": stops.index(first_shown), "currentvalue": {"prefix": "own turn "}}
    under_map = {"y": 0, "pad": {"t": above_legend(spec), "l": 12, "r": 12}}
    layout["sliders"] = [slider | under_map]
    layout["margin"]["b"] += _SLIDER_HEIGHT
    layout["height"] += _SLIDER_HEIGHT
