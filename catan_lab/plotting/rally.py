"""The Rally's pictures: an edited track, routes on the map, charts that compare routes, and a study's traffic.

`study` and `routes` are imported late: they load pandas and networkx, which the map of a game does not need.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from catan_lab._checks import check_bool, check_int
from catan_lab._display import counted
from catan_lab.board.board import Board
from catan_lab.board.graphs import Edge, in_map_order, tiles_of
from catan_lab.board.places import LAND, NORTH, SEA, TILES, Tiles, position
from catan_lab.board.race_graphs import RALLY_GRAPH
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import PlayerState
from catan_lab.plotting import maps, style
from catan_lab.plotting.charts import Panel, above_legend, chart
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

_TUNNEL = "#5b2a86"
_DOT_COLOURS = (*SERIES[:5], *SERIES[6:])  # those that are dark enough for a light number
_CARDS_APART = 0.3  # between the dots of routes that cost the same, so that their lines both show

# The map of turns to go. Its colours darken from no turns to the most, and are all light enough for dark text.
_TURN_COLOURS = ("#ffffe0", "#fee08b", "#fda55a", "#ee6a50")
_NEVER = "#b9bcc2"
_BAR_LEFT, _BAR_RIGHT, _BAR_BOTTOM, _BAR_TOP = 2.93, 3.13, 1.45, 2.8  # in tiles, in the map's empty corner
_BAR_SLICES = 40
_MOST_BAR_STEPS = 5

# A study's cars. Lower shares and more stops show more, and crowd the picture.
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
_LABEL_PLACE = 0.44  # along the step, so that the head of the arrow shows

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


def _add_tunnels(island: Map, tunnels: Sequence[Edge]) -> None:
    curves, arrows = [], []
    for edge in tunnels:
        bow = maps.bow(edge.here, edge.there)
        curve = [point for point in bow if min(math.dist(point, bow[0]), math.dist(point, bow[-1])) > _CLEAR_OF_CHIP]
        curves.append(curve)
        arrows += style.placed("arrow", [curve[-1]], 0.12, heading(curve[-2], curve[-1]))
        text = f"tunnel<br><b>{_price(edge)}</b>"
        island.tags.append(tag(bow[len(bow) // 2], text, island.px(10), CHANGED, edge=_TUNNEL))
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
    _add_prices(island, list(routes.values()))
    _add_edits(island, first.racer.rules)
    for tile, wait in zip(first.tiles[1:], waits, strict=False):
        island.tags.append(wait_tag(beside(tile, 0, _ABOVE_CHIP), wait, island.px(11)))
    add_own_piece(island, "car", sorted({position(route.tiles[0]) for route in routes.values()}))
    if first.tiles[0] in island.labels:
        island.labels[first.tiles[0]] = ""  # the car stands on this harbour's label
    return island


def _add_finish(island: Map, rules: Rules) -> None:
    open_tiles = track_of(island.board, rules).layout.open_tiles
    island.add_finish([tile for tile in rules.finish if tile in open_tiles])


def _add_prices(island: Map, routes: Sequence[Route]) -> None:
    racer, start = routes[0].racer, routes[0].tiles[0]
    track = track_of(racer.board, racer.rules)
    texts: dict[str, list[str]] = {}
    for route in routes:
        for here, there in pairwise(route.tiles):
            step = track.step(route.racer.roads, here, there)
            price = f"{step.cards} {step.resource}" if step.cards else "free"
            texts.setdefault(there, []).append(f"<b>{price}</b>")
            if step.chance < 1:
                texts.setdefault(here, []).append(f"out on ≤ {track.highest_escape_roll(there)}")
    for tile, own in texts.items():
        rows = list(dict.fromkeys(own))
        centre_is_free = tile == racer.board.desert and tile != start
        height = 0.0 if centre_is_free else -_PRICES_DROP - _ROW_HEIGHT * len(rows)
        island.tagged.add(tile)
        island.tags.append(tag(beside(tile, 0, height), "<br>".join(rows), island.px(12)))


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
    power = 10 ** math.floor(math.log10(most / _MOST_BAR_STEPS))
    step = next(power * factor for factor in (1, 2, 5, 10) if most <= power * factor * _MOST_BAR_STEPS)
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
    island.paths += _arrows(steps, _largest_share(steps), "took this step")
    for step, crowd in steps.items():
        if crowd.share >= _LEAST_SHARE_LABELLED:
            island.tags.append(tag(between(*_ends(step, _drawn(steps)), _LABEL_PLACE), f"{crowd.share:.0%}", 11))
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
        island.paths += [trace | own for trace in _arrows(cars.steps_by(stop), largest_share, "have taken this step")]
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


def _drawn(steps: Mapping[PlacePair, Crowd]) -> dict[PlacePair, Crowd]:
    return {step: crowd for step, crowd in steps.items() if crowd.share >= _LEAST_SHARE_DRAWN}


def _point_along(start: Point, end: Point, share: float, right: float) -> Point:
    """The point at `share` of a step, and then `right` tiles to the driver's right."""
    x, y = aside(start, end, share, -right)
    return round(x, 3), round(y, 3)


def _ends(step: PlacePair, drawn: Collection[PlacePair]) -> tuple[Point, Point]:
    """Where cars also drive the other way, both keep to the right."""
    start, end = map(position, step)
    shift = _TWO_WAY_SHIFT if step[::-1] in drawn else 0
    return _point_along(start, end, 0, shift), _point_along(start, end, 1, shift)


def _arrows(steps: Mapping[PlacePair, Crowd], largest_share: float, deed: str) -> list[Spec]:
    """A trace of arrows, and one of unseen dots that answer the mouse."""
    drawn = _drawn(steps)
    outlines, middles, hover = [], [], []
    for step, crowd in drawn.items():
        start, end = _ends(step, drawn)
        half = max(_THINNEST_ARROW, _WIDEST_ARROW * crowd.share / largest_share) / 2
        one_side = [(1 - _HEAD_END, half), (_HEAD_START, half), (_HEAD_START, half + _BARB)]
        corners = [*one_side, (_HEAD_END, 0), *((share, -right) for share, right in reversed(one_side))]
        outlines.append([_point_along(start, end, share, right) for share, right in corners])
        middles.append(_point_along(start, end, 0.5, 0))
        hover.append(_hover(" to ".join(step), crowd, deed))
    return [shapes(outlines, _ARROW_COLOUR, _ARROW_COLOUR, 0), dots(middles, 16, _CLEAR, _CLEAR, 0, hovertext=hover)]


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
