// Draws the map, and a shape over each place that takes a click. A picker keeps the places in its `value`.
const SVG = "http://www.w3.org/2000/svg";
const SITE_RADIUS = { corner: 9, side: 8 };

function element(name, attributes = {}) {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

function shapeOf([kind, x, y], tileWidth) {
  if (kind !== "tile") return element("circle", { cx: x, cy: y, r: SITE_RADIUS[kind] });
  const radius = tileWidth / Math.sqrt(3) - 1;
  const angles = [0, 1, 2, 3, 4, 5].map((corner) => (corner * Math.PI) / 3);
  const points = angles.map((angle) => `${x + radius * Math.sin(angle)},${y + radius * Math.cos(angle)}`);
  return element("polygon", { points: points.join(" ") });
}

// Later shapes lie on top. So a lit tile takes every click on it, except those on a lit side or corner.
function depthOf(kind, target) {
  return (target ? 2 : 0) + (kind === "tile" ? 0 : 1);
}

export default {
  render({ model, el }) {
    const root = el.appendChild(document.createElement("div"));
    root.className = "catan-map";
    const picture = root.appendChild(document.createElement("div"));
    const layer = root.appendChild(element("svg", { class: "targets", tabindex: -1 }));
    const picked = () => model.get("value");

    function drawPicture() {
      picture.innerHTML = model.get("_picture");
      if (picture.firstChild) layer.setAttribute("viewBox", picture.firstChild.getAttribute("viewBox"));
    }

    function targetShape(place, target, places) {
      const shape = shapeOf(places[place], places.A2[1] - places.A1[1]);
      shape.dataset.place = place;
      shape.classList.add(places[place][0]);
      shape.appendChild(element("title")).textContent = target?.label ?? place;
      if (!target) return shape;
      shape.classList.add("lit");
      shape.style.fill = target.fill;
      if (target.fill) shape.classList.add(target.fill === "transparent" ? "clear" : "shaded");
      shape.setAttribute("role", "button");
      shape.setAttribute("tabindex", 0);
      shape.setAttribute("aria-label", target.label);
      if (picked()) shape.setAttribute("aria-pressed", picked().includes(place));
      return shape;
    }

    function drawTargets() {
      const places = model.get("_places");
      const focused = layer.getRootNode().activeElement;
      const hadFocus = layer.contains(focused);
      const targets = Object.entries(model.get("_targets") ?? {});
      const depth = ([place, target]) => depthOf(places[place][0], target);
      targets.sort((one, other) => depth(one) - depth(other));
      layer.replaceChildren(...targets.map(([place, target]) => targetShape(place, target, places)));
      if (hadFocus) (layer.querySelector(`.lit[data-place="${focused.dataset.place}"]`) ?? layer).focus({ preventScroll: true });
    }

    function choose(event) {
      const place = event.target.closest("[data-place]")?.dataset.place;
      if (!place || event.detail > 1) return; // the second half of a double click would undo the first
      if (!picked()) return model.send(place);
      model.set("value", picked().includes(place) ? picked().filter((one) => one !== place) : [...picked(), place]);
      model.save_changes();
    }

    layer.onclick = choose;
    layer.onkeydown = (event) => {
      if (!["Enter", " "].includes(event.key) || event.shiftKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      choose(event);
    };
    // JupyterLab would take Enter to edit the cell. Keys with Ctrl or Cmd, such as the one that saves, stay its own.
    const shareKeys = (event) => root.toggleAttribute("data-lm-suppress-shortcuts", !event.ctrlKey && !event.metaKey);
    window.addEventListener("keydown", shareKeys, true);
    model.on("change:_picture", drawPicture);
    model.on("change:_targets", drawTargets);
    model.on("change:value", drawTargets);
    drawPicture();
    drawTargets();
    keepHearing(model);
    return () => window.removeEventListener("keydown", shareKeys, true);
  },
};
