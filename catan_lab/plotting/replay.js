// Steps through the frames that frames.py makes. Users' text only ever goes in as text nodes;
// `innerHTML` takes only the kit's own SVG, which holds no names.
// `replay` is what `frames_of` gives, and `at` is the number of the move on screen.
const AUTOPLAY_MS = 450; // between moves; set by trial

function add(parent, tag, properties = {}, ...children) {
  const child = parent.appendChild(Object.assign(document.createElement(tag), properties));
  child.append(...children);
  return child;
}

function frameAt(replay, at) {
  const [pieces, rows, bank, turn, mover, roll, tried, withheld, events, sentence] = replay.frames[at];
  return { pieces, rows, bank, turn, mover, roll, tried, withheld, events, sentence };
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

function mapPart(parent, replay) {
  const { image, width, height } = replay.map;
  const map = add(parent, "div", { className: "map" });
  add(map, "img", { src: image, width, height, alt: "The island, with everyone's pieces" });
  const layers = replay.pool[frameAt(replay, 0).pieces].map(() => "<g></g>").join("");
  map.insertAdjacentHTML("beforeend", `<svg viewBox="0 0 ${width} ${height}" aria-hidden="true">${layers}</svg>`);
  const drawers = [...map.querySelectorAll("g")].map((layer) => redrawing(layer, (marks) => (layer.innerHTML = marks)));
  return (frame) => replay.pool[frame.pieces].forEach((number, layer) => drawers[layer](replay.pool[number]));
}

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
    const { hand, stash, cards, score, notes } = replay.pool[number];
    const row = add(body, "tr", { className: "hand" });
    addName(add(row, "th", { scope: "row", title: replay.players[player].name }), replay, player);
    replay.resources.forEach((kind, column) => {
      const cell = add(row, "td");
      if (hand[column]) addPile(cell, replay, kind, hand[column]);
      else cell.append("·");
    });
    add(row, "td", { className: "score" }, score);
    const more = add(add(add(body, "tr"), "td", { colSpan: row.cells.length }), "div", { className: "more" });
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
  return (frame) => {
    draw(frame.rows[player]);
    body.className = player === frame.mover ? "moving" : "";
  };
}

function bankRow(table, replay) {
  const row = add(add(table, "tfoot"), "tr", { className: "bank" });
  add(row, "th", { scope: "row" }, "bank");
  const cells = replay.resources.map(() => add(row, "td"));
  add(row, "td");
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
  const rows = [...replay.players.map((_, player) => playerRows(table, replay, player)), bankRow(table, replay)];
  return (frame) => rows.forEach((show) => show(frame));
}

// The cursor is a plain element over the chart, so that a step does not redraw the chart.
function chartPart(parent, chart, moves, go) {
  const box = add(parent, "div", { className: "race", innerHTML: chart.svg });
  box.querySelector("title").textContent = `${chart.name}, by move. Click to go to a move.`;
  const plot = add(box, "div", { className: "plot" });
  for (const [side, share] of Object.entries(chart.plot)) plot.style[side] = `${100 * share}%`;
  const cursor = add(plot, "div", { className: "cursor" });
  box.onclick = (click) => {
    const { left, width } = plot.getBoundingClientRect();
    go(Math.round(((click.clientX - left) / width) * moves));
  };
  return (_, at) => (cursor.style.left = `${(100 * at) / Math.max(1, moves)}%`);
}

function addLegend(parent, replay) {
  const legend = add(parent, "div", { className: "legend" });
  for (const { name, line } of replay.players) add(legend, "span", { className: "name", innerHTML: line }, name);
  if (replay.caption) add(legend, "p", {}, replay.caption);
}

// Builds the replay inside `el`, at move `start`. `report` hears of each move that the user goes to.
function mount(el, replay, start, report) {
  const last = replay.frames.length - 1;
  let at = start;
  let timer;
  const root = add(el, "div", { className: "catan-replay", tabIndex: 0, role: "group", ariaLabel: replay.title });
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys
  const bar = add(root, "div", { className: "controls" });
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
  const showMap = mapPart(root, replay);
  const side = add(root, "div", { className: "side" });
  const status = add(side, "div", { className: "status" });
  const counter = add(status, "span", { className: "counter" });
  const story = add(side, "div", { className: "story", ariaLive: "polite" });
  const sentence = add(story, "p", { className: "sentence" });
  const parts = [showMap, dicePart(status, replay), withheldPart(story, replay), tablePart(side, replay)];
  const charts = add(replay.charts.length > 1 ? root : side, "div", { className: "charts" });
  parts.push(...replay.charts.map((chart) => chartPart(charts, chart, last, go)));
  addLegend(charts, replay);

  function show() {
    const frame = frameAt(replay, at);
    slider.value = at;
    counter.textContent = `Move ${at} of ${last}, ${frame.turn ? `turn ${frame.turn}` : "the opening"}`;
    sentence.textContent = frame.sentence;
    for (const [jump, final] of jumps) jump.ariaDisabled = at >= final;
    for (const showPart of parts) showPart(frame, at);
  }

  function go(to = at) {
    at = Math.max(0, Math.min(last, to));
    show();
    report(at);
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
    if (!keys[press.key] || (press.key === " " && press.target.tagName === "BUTTON")) return;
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
    close: () => autoplay(false),
  };
}

export default {
  render({ model, el }) {
    const view = mount(el, model.get("_frames"), model.get("move"), (at) => {
      model.set("move", at);
      model.save_changes();
    });
    const follow = () => view.follow(model.get("move"));
    model.on("change:move", follow);
    return () => {
      model.off("change:move", follow);
      view.close();
    };
  },
};
