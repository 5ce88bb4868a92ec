// Steps through the frames that frames.py makes. Users' text only ever goes in as text nodes, or escaped for plotly;
// `innerHTML` takes only the kit's own SVG, which holds no names.
// `replay` is what `replay_of` gives, and `at` is the number of the move on screen.
const AUTOPLAY_MS = 450; // between moves
const ASK_AGAIN_MS = 3000; // for plotly.js, if another replay's kernel does not answer
const LARGEST_ZOOM = 6; // of the map's texts, dots and lines
const POINTER_EVENTS = ["plotly_click", "plotly_hover", "plotly_unhover"];
const DASH_STYLES = { solid: "", dash: "6 4", dot: "2 3", dashdot: "7 3 2 3" };

function add(parent, tag, properties = {}, ...children) {
  const child = parent.appendChild(Object.assign(document.createElement(tag), properties));
  child.append(...children);
  return child;
}

function frameAt(replay, at) {
  const [marks, rows, bank, progress, turn, mover, roll, tried, withheld, events, sentence] = replay.frames[at];
  return { marks, rows, bank, progress, turn, mover, roll, tried, withheld, events, sentence };
}

// The first frame from `at` in a direction that passes a test, or undefined.
function seek(replay, at, direction, wanted) {
  for (let to = at + direction; replay.frames[to]; to += direction) {
    if (wanted(frameAt(replay, to), to)) return to;
  }
}

// A function that empties `parent` and has `draw` fill it, but only for another value than it had last time.
function redrawing(parent, draw) {
  let drawn;
  return (value) => {
    if (value === drawn) return;
    drawn = value;
    parent.replaceChildren();
    draw(value);
  };
}

function nameOf(kind) {
  return kind === "?" ? "unknown" : kind;
}

function addDrawing(parent, replay, name, className) {
  return add(parent, "span", { className, role: "img", ariaLabel: nameOf(name), innerHTML: replay.drawings[name] });
}

// A pile of one kind of card: its picture, with the edges of up to two more behind it, and the count.
function addPile(parent, replay, kind, count) {
  const pile = add(parent, "span", { className: "pile", title: `${count} ${nameOf(kind)}` });
  addDrawing(pile, replay, kind, `card depth-${Math.min(count, 3)}`);
  pile.append(count);
  return pile;
}

function addName(parent, replay, index) {
  const { name, fill, ink } = replay.players[index];
  add(parent, "span", { className: "token", style: `background: ${fill}; color: ${ink}` }, index + 1);
  parent.append(name);
}

// Each part of the replay adds itself to `parent`, and gives a function that makes it show a frame.

// A game records only the total, so this shows every pair of dice that makes it.
function dicePart(parent, replay) {
  const dice = add(parent, "span", { className: "dice" });
  const label = add(dice, "span");
  const throws = add(dice, "span", { className: "throws" });
  throws.title = "A game records only the total. These are the dice that can make it.";
  const showTotal = redrawing(throws, (total) => {
    if (total === null) return;
    add(throws, "strong", {}, total);
    for (let low = Math.max(1, total - 6); 2 * low <= total; low++) {
      throws.append(throws.querySelector(".pair") ? "or" : "=");
      const pair = add(throws, "span", { className: "pair" });
      for (const face of [low, total - low]) addDrawing(pair, replay, face, "die");
    }
  });
  return (frame) => {
    const total = frame.tried ?? frame.roll;
    label.textContent = total === null ? "" : frame.tried ? "try" : "roll";
    showTotal(total);
  };
}

function withheldPart(parent, replay) {
  const box = add(parent, "div", { className: "withheld" });
  const draw = redrawing(box, (number) => {
    for (const { resource, missed, robber, cause } of replay.pool[number]) {
      const line = add(box, "p", { className: robber ? "block" : "shortage" });
      if (robber) addDrawing(line, replay, "robber", "card");
      line.append(`${cause}: `);
      missed.forEach((count, player) => {
        if (!count) return;
        const loss = add(line, "span", { className: "loss" });
        addName(add(loss, "span", { className: "name" }), replay, player);
        addPile(loss, replay, resource, count);
      });
    }
  });
  return (frame) => draw(frame.withheld);
}

function playerRows(table, replay, player) {
  const body = add(table, "tbody");
  const draw = redrawing(body, (number) => {
    const { hand, stash, cards, score, notes, hasWon } = replay.pool[number];
    const row = add(body, "tr", { className: "hand" });
    addName(add(row, "th", { scope: "row", title: replay.players[player].name }), replay, player);
    replay.resources.forEach((kind, column) => {
      const cell = add(row, "td");
      if (hand[column]) addPile(cell, replay, kind, hand[column]);
      else cell.append("·");
    });
    add(row, "td", { className: "score" }, score);
    if (replay.hasReview) add(row, "td", { className: "chance" });
    const more = add(add(add(body, "tr"), "td", { colSpan: row.cells.length }), "div", { className: "more" });
    if (hasWon) add(more, "span", { className: "winner" }, "winner");
    if (replay.stashes) {
      const piles = add(more, "span", { className: "stash" }, stash.some(Boolean) ? "stash" : "stash empty");
      replay.resources.forEach((kind, column) => stash[column] && addPile(piles, replay, kind, stash[column]));
    }
    if (Object.keys(cards).length) {
      const piles = add(more, "span", { className: "development" }, "holds");
      for (const [card, count] of Object.entries(cards)) addPile(piles, replay, card, count).append(` ${nameOf(card)}`);
    }
    if (notes) add(more, "span", { className: "notes" }, notes);
  });
  return (frame, at) => {
    draw(frame.rows[player]);
    if (replay.hasReview) {
      const chance = replay.charts.at(-1).values[player][at];
      body.querySelector(".chance").textContent = chance === null ? "·" : `${Math.round(100 * chance)}%`;
    }
    body.className = player === frame.mover ? "moving" : "";
  };
}

function bankRow(table, replay) {
  const row = add(add(table, "tfoot"), "tr", { className: "bank" });
  add(row, "th", { scope: "row" }, "bank");
  const cells = replay.resources.map(() => add(row, "td"));
  add(row, "td", { colSpan: replay.hasReview ? 2 : 1 });
  return (frame) => {
    const scarce = replay.pool[frame.withheld].filter(({ robber }) => !robber).map(({ resource }) => resource);
    cells.forEach((cell, column) => {
      cell.textContent = replay.pool[frame.bank][column];
      cell.className = scarce.includes(replay.resources[column]) ? "shortage" : "";
    });
  };
}

function tablePart(parent, replay) {
  const table = add(parent, "table");
  const head = add(add(table, "thead"), "tr");
  for (const name of ["player", ...replay.resources, replay.score]) add(head, "th", { scope: "col" }, name);
  if (replay.hasReview) add(head, "th", { scope: "col", title: "The chance of winning, as last worked out" }, "wins");
  const rows = [...replay.players.map((_, player) => playerRows(table, replay, player)), bankRow(table, replay)];
  return (frame, at) => rows.forEach((show) => show(frame, at));
}

// What the plots need to know of the page: its theme, and the size of its text.
function lookOf(element, replay) {
  const { color, fontSize } = getComputedStyle(element);
  const isDark = Number(color.match(/\d+/)[0]) > 127;
  const { layout } = structuredClone(replay.templates[isDark ? "catan_lab_dark" : "catan_lab"]);
  layout.font.size = 0.9 * parseFloat(fontSize);
  layout.hoverlabel.font.size = parseFloat(fontSize);
  layout.dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // a finger must scroll the page
  return { isDark, template: { layout } };
}

// Draws a figure at its element's size, and keeps the user's zoom.
function plot(Plotly, box, data, layout) {
  const size = { width: box.clientWidth, height: box.clientHeight };
  const modeBarButtons = [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]];
  const config = { modeBarButtons, displaylogo: false, doubleClick: "reset", showTips: false, typesetMath: false };
  Plotly.react(box, data, { uirevision: "same", ...size, ...layout }, config);
}

// A copy of a trace or a tag, with its texts, dots and lines `zoom` times as large.
function zoomed(settings, zoom) {
  const copy = { ...settings };
  for (const key of ["size", "width"]) if (typeof copy[key] === "number") copy[key] *= zoom;
  for (const key of ["line", "marker", "textfont", "font"]) if (copy[key]) copy[key] = zoomed(copy[key], zoom);
  return copy;
}

// A moving trace's points in a frame. Plotly would drop a trace with none, so that has a gap.
function pointsOf(replay, marks, { meta }) {
  const points = replay.pool[replay.pool[marks][meta?.moving]];
  return points?.x.length === 0 ? { ...points, x: [null], y: [null] } : points;
}

// Redraws only the traces that differ between two frames, which takes under half the time of the whole map.
function movePieces(Plotly, box, replay, from, to) {
  const hasMoved = ({ meta }) => replay.pool[from][meta?.moving] !== replay.pool[to][meta?.moving];
  const traces = [...box.data.keys()].filter((index) => hasMoved(box.data[index]));
  const data = traces.map((index) => pointsOf(replay, to, box.data[index]));
  // Plotly lifts the traces that it redraws, so they are put back before the next paint.
  const layer = box.querySelector(".scatterlayer");
  const order = [...layer.children];
  const lifting = new MutationObserver(() => {
    lifting.disconnect();
    layer.append(...order);
  });
  lifting.observe(layer, { childList: true });
  const atOnce = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
  Plotly.animate(box, { data, traces }, atOnce).catch(() => {}); // a later step may cut it short
  requestAnimationFrame(() => lifting.disconnect());
}

// The kit's own traces say so in their `meta`. They take their points from the frame, and grow with the map.
function mapFigure(replay, figure, marks, look, zoom) {
  const { data, layout } = structuredClone(figure); // plotly writes into what it is given
  const own = (trace) => zoomed({ ...trace, ...pointsOf(replay, marks, trace) }, zoom);
  layout.template ??= look.template;
  layout.title = { ...look.template.layout.title, ...layout.title }; // whatever the template, it needs room
  layout.font = { size: look.template.layout.font.size, ...layout.font };
  layout.annotations = layout.annotations?.map((tag) => (tag.name === "island" ? zoomed(tag, zoom) : tag));
  return [data.map((trace) => (trace.meta?.island ? own(trace) : trace)), layout];
}

// Each plot gives a function like the other parts. It draws again only when something that it shows has changed.

function mapPart(box, replay, Plotly, host, redraw) {
  let drawn, figure, marks;
  let zoom = 1;
  const zoomNeeded = () => {
    const { l2p } = box._fullLayout.xaxis;
    return Math.min(LARGEST_ZOOM, Math.abs(l2p(1) - l2p(0)) / replay.mapScale).toFixed(2);
  };
  return (frame, _, look) => {
    const state = () => JSON.stringify([look, box.clientWidth, box.clientHeight, zoom]);
    if (drawn) zoom = zoomNeeded();
    if (drawn === state() && figure === host.figure()) {
      if (marks !== frame.marks) movePieces(Plotly, box, replay, marks, frame.marks);
      marks = frame.marks;
      return;
    }
    [figure, marks] = [host.figure(), frame.marks];
    plot(Plotly, box, ...mapFigure(replay, figure, frame.marks, look, zoom));
    if (!drawn) {
      box.on("plotly_relayout", redraw);
      for (const kind of POINTER_EVENTS) box.on(kind, (event) => host.point(kind, event));
    }
    drawn = state();
    if (zoom !== zoomNeeded()) redraw();
  };
}

function chartFigure(replay, chart, { isDark, template }) {
  const lines = replay.players.map(({ label, line, darkLine, dash }, player) => ({
    name: label,
    y: chart.values[player],
    mode: "lines",
    line: { color: isDark ? darkLine : line, dash, shape: "hv", width: template.layout.font.size / 6 },
  }));
  const dots = chart.dots.map((trace) => ({ ...trace, hoverinfo: "skip", cliponaxis: false }));
  const { size } = template.layout.font;
  const last = Math.max(1, replay.frames.length - 1);
  const dtick = last < 7 ? 1 : undefined; // or the ticks would fall between moves
  const layout = {
    template,
    title: { text: `${chart.name}, by move`, font: { size }, x: 0, xref: "paper", pad: { l: 0 } },
    margin: { l: 3.4 * size, r: size, t: 2.2 * size, b: 1.8 * size },
    xaxis: { range: [0, last], showgrid: false, dtick, hoverformat: "d", unifiedhovertitle: { text: "move %{x}" } },
    yaxis: { nticks: 6, ...structuredClone(chart.yaxis) },
    hovermode: "x unified",
    hoverlabel: { namelength: -1 },
    showlegend: false,
  };
  return [[...lines, ...dots], layout];
}

// The cursor is a plain element over the chart, so that a step does not redraw the chart.
function chartPart(box, replay, chart, Plotly, go, redraw) {
  const canvas = add(box, "div", { className: "canvas" });
  const cursor = add(box, "div", { className: "cursor" });
  let drawn;
  return (_, at, look) => {
    const state = JSON.stringify([look, canvas.clientWidth, canvas.clientHeight]);
    if (state !== drawn) plot(Plotly, canvas, ...chartFigure(replay, chart, look));
    if (!drawn) {
      canvas.on("plotly_relayout", redraw);
      canvas.on("plotly_click", ({ points }) => go(points[0].x));
    }
    drawn = state;
    const { xaxis, _size: area } = canvas._fullLayout;
    const across = xaxis.l2p(at);
    cursor.style = `left: ${area.l + across}px; top: ${area.t}px; height: ${area.h}px`;
    cursor.hidden = across < 0 || across > area.w;
  };
}

function addLegend(parent, replay) {
  const legend = add(parent, "div", { className: "key" });
  for (const { name, line, darkLine, dash } of replay.players) {
    const look = `style="stroke: light-dark(${line}, ${darkLine})" stroke-dasharray="${DASH_STYLES[dash]}"`;
    const innerHTML = `<svg viewBox="0 0 27 10"><path d="M0 5h27" stroke-width="2" ${look}/></svg>`;
    add(legend, "span", { className: "name", innerHTML }, name);
  }
  if (replay.caption) add(legend, "p", {}, replay.caption);
}

// Plotly styles the document, which does not reach a widget in a shadow tree, as in marimo.
function copyPlotlyStyles(root) {
  if (root.getRootNode() === document) return;
  const rules = document.getElementById("plotly.js-style-global")?.sheet.cssRules ?? [];
  add(root, "style", {}, ...[...rules].map((rule) => rule.cssText));
}

function addFullScreenButton(root, button) {
  const toggle = () => (root.matches(":fullscreen") ? document.exitFullscreen() : root.requestFullscreen());
  const own = button("full screen", "Full screen", toggle);
  own.hidden = !document.fullscreenEnabled;
  root.onfullscreenchange = () => (own.textContent = root.matches(":fullscreen") ? "leave full screen" : "full screen");
}

// Calls back when the replay's size or the theme may have changed, until the function that it gives is called.
function watchPage(boxes, changed) {
  const [sizes, theme] = [new ResizeObserver(changed), new MutationObserver(changed)];
  const system = matchMedia("(prefers-color-scheme: dark)");
  boxes.forEach((box) => sizes.observe(box));
  theme.observe(document.body, { attributes: true });
  system.addEventListener("change", changed);
  return () => {
    sizes.disconnect();
    theme.disconnect();
    system.removeEventListener("change", changed);
  };
}

// Builds the replay inside `el`, at move `start`. `plotly` is the library, or a promise of it. A widget is the `host`:
// it hears of each move that the user goes to and of each point on the map, and has the map as the user has styled it.
function mount(el, replay, start, plotly, host = { report() {}, point() {}, figure: () => replay.map }) {
  const last = replay.frames.length - 1;
  let at = start;
  let timer, drawing;
  const root = add(el, "div", { className: "catan-replay", tabIndex: 0, role: "group", ariaLabel: replay.title });
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys
  const stage = add(root, "div", { className: "stage" });
  const bar = add(stage, "div", { className: "controls" });
  const turnEnds = (frame, to) => to === 0 || to === last || frameAt(replay, to + 1).turn !== frame.turn;
  const byTurn = (direction) => go(seek(replay, at, direction, turnEnds) ?? at);
  const steps = add(bar, "div", { className: "steps" });
  const button = (text, ariaLabel, onclick, parent = steps) =>
    add(parent, "button", { ariaLabel, title: ariaLabel, onclick }, text);
  button("« turn", "Previous turn (↑)", () => byTurn(-1));
  button("‹ move", "Previous move (←)", () => go(at - 1));
  const playButton = button("play", "Play or pause (space)", () => autoplay(!timer));
  button("move ›", "Next move (→)", () => go(at + 1));
  button("turn »", "Next turn (↓)", () => byTurn(1));
  const slider = add(bar, "input", { type: "range", min: 0, max: last, ariaLabel: "Move" });
  slider.oninput = () => go(slider.valueAsNumber);
  const jumpBar = add(bar, "div", { className: "jumps" }, "next:");
  const jumps = replay.events.map((event) => {
    const hasEvent = (frame) => frame.events.includes(event);
    const final = seek(replay, last + 1, -1, hasEvent) ?? 0;
    return [button(event, `Next ${event}`, () => go(seek(replay, at, 1, hasEvent)), jumpBar), final];
  });
  addFullScreenButton(root, (...parts) => button(...parts, bar));
  const map = add(add(stage, "div", { className: "map" }), "div", { className: "canvas" }, "Waiting for the kernel…");
  const side = add(stage, "div", { className: "side" });
  const status = add(side, "div", { className: "status" });
  const counter = add(status, "span", { className: "counter" });
  const story = add(side, "div", { className: "story", ariaLive: "polite" });
  const sentence = add(story, "p", { className: "sentence" });
  const parts = [dicePart(status, replay), withheldPart(story, replay), tablePart(side, replay)];
  const charts = add(stage, "div", { className: "charts" });
  const below = add(stage, "div", { className: "below" });
  const isMain = (chart) => chart === replay.charts.at(-1); // the chances, if there are any
  const chartBoxes = replay.charts.map((chart) => add(isMain(chart) ? charts : below, "div", { className: "race" }));
  addLegend(charts, replay);
  const plots = [];
  const stopWatching = watchPage([map, ...chartBoxes], redraw);
  Promise.resolve(plotly).then((Plotly) => {
    map.replaceChildren();
    plots.push(mapPart(map, replay, Plotly, host, redraw));
    plots.push(...replay.charts.map((chart, index) => chartPart(chartBoxes[index], replay, chart, Plotly, go, redraw)));
    copyPlotlyStyles(root);
    redraw();
  });

  // Plots are slow, so they draw only the latest move before each paint. A held key then builds up no queue.
  function redraw() {
    cancelAnimationFrame(drawing);
    drawing = requestAnimationFrame(() => {
      if (!map.clientWidth) return; // it is not on the page
      const look = lookOf(stage, replay);
      for (const showPlot of plots) showPlot(frameAt(replay, at), at, look);
    });
  }

  function show() {
    const frame = frameAt(replay, at);
    slider.value = at;
    counter.textContent = `Move ${at} of ${last}, ${frame.turn ? `turn ${frame.turn}` : "the opening"}`;
    sentence.textContent = frame.sentence;
    for (const [jump, final] of jumps) jump.ariaDisabled = at >= final;
    for (const showPart of parts) showPart(frame, at);
    redraw();
  }

  function go(to = at) {
    at = Math.max(0, Math.min(last, to));
    show();
    host.report(at);
  }

  function autoplayStep() {
    go(at + 1);
    if (at === last) autoplay(false);
  }

  function autoplay(on) {
    clearInterval(timer);
    if (on && at === last) go(0);
    timer = on ? setInterval(autoplayStep, AUTOPLAY_MS) : undefined;
    playButton.textContent = on ? "pause" : "play";
  }

  const keys = {
    ArrowLeft: () => go(at - 1),
    ArrowRight: () => go(at + 1),
    ArrowUp: () => byTurn(-1),
    ArrowDown: () => byTurn(1),
    Home: () => go(0),
    End: () => go(last),
    " ": () => autoplay(!timer),
  };
  root.onkeydown = (press) => {
    if (!keys[press.key] || (press.key === " " && press.target.matches(".controls button"))) return;
    press.preventDefault();
    press.stopPropagation();
    keys[press.key]();
  };
  root.onclick = () => {
    if (!root.contains(document.activeElement)) root.focus({ preventScroll: true });
  };
  show();
  return {
    focus: () => root.focus({ focusVisible: false }),
    follow(to) {
      if (to === at) return;
      at = to;
      show();
    },
    redraw,
    close() {
      autoplay(false);
      stopWatching();
      root.querySelectorAll(".js-plotly-plot").forEach(async (box) => (await plotly).purge(box));
    },
  };
}

// plotly.js is 5 MB. It comes from the kernel once for the whole page, in a message that no saved notebook keeps.
function plotlyFromKernel(model) {
  const isFirst = !globalThis.catanPlotly;
  const shared = (globalThis.catanPlotly ??= Promise.withResolvers());
  const asking = setTimeout(() => model.send("plotly"), isFirst ? 0 : ASK_AGAIN_MS);
  model.on("msg:custom", async ({ script }) => {
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    await import(address);
    URL.revokeObjectURL(address);
    shared.resolve(globalThis.Plotly);
  });
  return shared.promise.finally(() => clearTimeout(asking));
}

// A click or a hover, in the form in which a FigureWidget takes it.
function pointsMessage(kind, { points, event }) {
  const each = (key) => points.map((point) => point[key]);
  return {
    event_type: kind,
    points: { trace_indexes: each("curveNumber"), point_indexes: each("pointNumber"), xs: each("x"), ys: each("y") },
    device_state: { alt: event?.altKey, ctrl: event?.ctrlKey, meta: event?.metaKey, shift: event?.shiftKey },
  };
}

export default {
  async render({ model, el }) {
    await keepHearing(model);
    const replay = model.get("_replay");
    const view = mount(el, replay, model.get("move"), plotlyFromKernel(model), {
      report(at) {
        model.set("move", at);
        model.save_changes();
      },
      point: (kind, event) => model.get("_styled_map") && model.send(pointsMessage(kind, event)),
      figure: () => model.get("_styled_map") ?? replay.map,
    });
    const follow = () => view.follow(model.get("move"));
    model.on("change:move", follow);
    model.on("change:_styled_map", view.redraw);
    return () => {
      model.off("change:move", follow);
      model.off("change:_styled_map", view.redraw);
      view.close();
    };
  },
};
