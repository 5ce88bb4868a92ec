// Loads plotly's own widget once a chart is to be drawn, and lets it start from the chart's state at that time.
export default () => {
  let loading;

  async function load(model) {
    const address = URL.createObjectURL(new Blob([model.get("_plotly_script")], { type: "text/javascript" }));
    const { default: makeWidget } = await import(address);
    URL.revokeObjectURL(address);
    return makeWidget;
  }

  return {
    async render({ model, el }) {
      loading ??= load(model);
      const makeWidget = await loading;
      await keepHearing(model);
      while (model.get("_is_changing")) await new Promise((resolve) => setTimeout(resolve, 20));
      const widget = makeWidget();
      widget.initialize({ model });
      return widget.render({ el });
    },
  };
};
