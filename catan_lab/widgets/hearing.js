// On a busy page, anywidget gives up on a widget that is not ready within 2 s, and drops every later message to it,
// though it still draws it. Such a widget gets the messages handed to it directly, and asks for what it has missed.
async function keepHearing(model) {
  const widget = await Promise.resolve()
    .then(() => model.widget_manager.get_model(model.get("_own_id")))
    .catch(() => null); // marimo has no such manager, and no such limit
  if (!widget?._handle_comm_msg) return;
  const noNews = { content: { data: { method: "none" } } };
  if (await Promise.resolve(widget._handle_comm_msg(noNews)).then(() => true, () => false)) return;
  const plainWidget = Object.getPrototypeOf(Object.getPrototypeOf(widget));
  widget.comm.on_msg(plainWidget._handle_comm_msg.bind(widget));
  const caughtUp = new Promise((resolve) => widget.once("change:_catch_ups", resolve));
  model.send("catch up");
  await caughtUp;
}

