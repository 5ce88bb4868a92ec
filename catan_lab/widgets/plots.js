// Draws the model's figures, and reports the place that a click lands on.
export default {
  render({ model, el }) {
    el.classList.add("catan-plots");
    const panes = [];
    function draw() {
      model.get("specs").forEach((spec, at) => {
        const fresh = !panes[at];
        panes[at] ??= el.appendChild(document.createElement("div"));
        const { data, layout } = structuredClone(spec);
        Plotly.react(panes[at], data, layout, { displayModeBar: false });
        if (fresh) {
          panes[at].on("plotly_click", ({ points }) => points[0].customdata && model.send(points[0].customdata));
        }
      });
    }
    draw();
    model.on("change:specs", draw);
    return () => {
      model.off("change:specs", draw);
      panes.forEach((pane) => Plotly.purge(pane));
    };
  },
};
