// Steps through the frames that frames.py makes. Users' text only ever goes in as text nodes.
// `replay` is what `frames_of` gives, and `at` is the number of the move on screen.
const AUTOPLAY_MS = 450; // between moves; set by trial
const RESTORE_MS = 200; // lets the notebook's other widgets find their state before Plotly's start-up blocks the page
let Plotly; // set by `render`, or by the page that includes this script

async function unpackPlotly(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const source = await new Response(stream, { headers: { "Content-Type": "text/javascript" } }).blob();
  await new Promise((resume) => setTimeout(resume, RESTORE_MS));
  return (await import(URL.createObjectURL(source))).default;
}

function add(parent, tag, properties = {}, ...children) {
  const child = parent.appendChild(Object.assign(document.createElement(tag), properties));
  child.append(...children);
  return child;
}

function frameAt(replay, at) {
  const [pieces, rows, turn, mover, roll, events, sentence] = replay.frames[at];
  return { pieces, rows, turn, mover, roll, events, sentence };
}

// The first frame from `at` in a direction that passes a test, or undefined.
function seek(replay, at, direction, wanted) {
  for (let to = at + direction; replay.frames[to]; to += direction) {
    if (wanted(frameAt(replay, to), to)) return to;
  }
}

// Adds the table of everyone's cards, and gives a function that fills it in for a frame.
function playersTable(parent, replay) {
  const table = add(parent, "table");
  const head = add(add(table, "thead"), "tr");
  for (const name of ["player", ...replay.resources, replay.score]) add(head, "th", { scope: "col" }, name);
  const views = replay.players.map(([name, fill, , ink], at) => {
    const body = add(table, "tbody");
    const row = add(body, "tr", { className: "hand" });
    const label = add(row, "th", { scope: "row", title: name });
    add(label, "span", { className: "token", style: `background: ${fill}; color: ${ink}` }, at + 1);
    label.append(name);
    const cells = replay.resources.map(() => add(row, "td"));
    const score = add(row, "td", { className: "score" });
    const notes = add(add(body, "tr"), "td", { colSpan: row.cells.length, className: "notes" });
    return { body, cells, score, notes };
  });
  return (frame) =>
    views.forEach(({ body, cells, score, notes }, player) => {
      const row = replay.pool[frame.rows[player]];
      const stash = row.stash.flatMap((count, at) => (count ? `${count} ${replay.resources[at]}` : []));
      cells.forEach((cell, at) => (cell.textContent = row.hand[at] || "·"));
      score.textContent = row.score;
      const stashed = replay.stashes ? `stash: ${stash.join(", ") || "empty"}` : "";
      notes.title = notes.textContent = [stashed, row.notes].filter(Boolean).join("; ");
      body.className = player === frame.mover ? "moving" : "";
    });
}

// The cursor is a plain element over the chart, so that a step does not redraw the chart.
function raceChart(parent, chart, go) {
  const box = add(parent, "div", { className: "race", title: "Click to go to that move" });
  const { data, layout } = structuredClone(chart);
  Plotly.newPlot(add(box, "div"), data, layout, { staticPlot: true });
  const { l, r, t, b } = layout.margin;
  const width = layout.width - l - r;
  const moves = layout.xaxis.range[1];
  const cursor = add(box, "div", { className: "cursor", style: `top: ${t}px; bottom: ${b}px` });
  box.onclick = (click) => go(Math.round(((click.clientX - box.getBoundingClientRect().left - l) / width) * moves));
  return (at) => (cursor.style.left = `${l + (width * at) / moves}px`);
}

// Builds the replay inside `el`, at move `start`. `report` hears of each move that the user goes to.
function mount(el, replay, start, report) {
  const last = replay.frames.length - 1;
  let at = start;
  let drawn, timer;
  const root = add(el, "div", { className: "catan-replay", tabIndex: 0, role: "group", ariaLabel: replay.title });
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys
  const bar = add(root, "div", { className: "controls" });
  const turnEnds = (frame, to) => to === 0 || to === last || frameAt(replay, to + 1).turn !== frame.turn;
  const byTurn = (direction) => go(seek(replay, at, direction, turnEnds) ?? at);
  const button = (text, ariaLabel, onclick) => add(bar, "button", { ariaLabel, title: ariaLabel, onclick }, text);
  button("« turn", "Previous turn (↑)", () => byTurn(-1));
  button("‹ move", "Previous move (←)", () => go(at - 1));
  const playButton = button("play", "Play or pause (space)", () => autoplay(!timer));
  button("move ›", "Next move (→)", () => go(at + 1));
  button("turn »", "Next turn (↓)", () => byTurn(1));
  const slider = add(bar, "input", { type: "range", min: 0, max: last, ariaLabel: "Move" });
  slider.oninput = () => go(slider.valueAsNumber);
  add(bar, "span", {}, "next:");
  const jumps = replay.events.map((event) => {
    const hasEvent = (frame) => frame.events.includes(event);
    const final = seek(replay, last + 1, -1, hasEvent) ?? 0;
    return [button(event, `Next ${event}`, () => go(seek(replay, at, 1, hasEvent))), final];
  });
  const map = add(root, "div", { className: "map" });
  const side = add(root, "div", { className: "side" });
  const status = add(side, "div", { className: "status" });
  const counter = add(status, "span", { className: "counter" });
  const dice = add(status, "span", { className: "dice" });
  const sentence = add(side, "p", { className: "sentence", ariaLive: "polite" });
  const showPlayers = playersTable(side, replay);
  const below = replay.charts[1] ? add(root, "div", { className: "below" }) : side;
  const cursors = replay.charts.map((chart) => raceChart(below, chart, go));
  const layout = structuredClone(replay.map);

  function show() {
    const frame = frameAt(replay, at);
    if (frame.pieces !== drawn) {
      drawn = frame.pieces;
      const traces = replay.pool[drawn].map((number) => ({ ...replay.pool[number] }));
      Plotly.react(map, traces, layout, { staticPlot: true });
    }
    slider.value = at;
    counter.textContent = `Move ${at} of ${last}, ${frame.turn ? `turn ${frame.turn}` : "the opening"}`;
    dice.textContent = `dice: ${frame.roll ?? "–"}`;
    sentence.textContent = frame.sentence;
    for (const [jump, final] of jumps) jump.ariaDisabled = at >= final;
    showPlayers(frame);
    cursors.forEach((showCursor) => showCursor(at));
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
    focus: () => root.focus(),
    follow(to) {
      if (to === at) return;
      at = to;
      show();
    },
    close() {
      autoplay(false);
      root.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
    },
  };
}

export default {
  async render({ model, el }) {
    globalThis.catanLabPlotly ??= unpackPlotly(model.get("_plotly")); // once for all replays on the page
    Plotly = await globalThis.catanLabPlotly;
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
