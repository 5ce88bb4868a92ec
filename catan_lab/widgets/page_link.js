// What standard widgets cannot do: ask the kernel for news, hand over a download, and tame keys and double clicks.
const POLL_MS = 100;
const RETRY_MS = 3000; // a question or its answer can be lost while the page reconnects

function download({ name, text }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function tame(root, signal) {
  const listen = (target, type, listener) => target.addEventListener(type, listener, { capture: true, signal });
  // The second half of a double click would land on whatever the first half has brought there.
  listen(root, "click", (event) => {
    const button = event.target.closest("button");
    if (button && event.detail > 1 && !button.matches(".repeats")) event.stopPropagation();
  });
  // JupyterLab would take Enter and plain letters as commands. Keys with Ctrl or Cmd stay its own.
  listen(window, "keydown", (event) => {
    const isCommand = event.ctrlKey || event.metaKey;
    root.toggleAttribute("data-lm-suppress-shortcuts", !isCommand);
    // A text box keeps every key to itself, so saving is passed on by hand.
    if (isCommand && event.key === "s" && root.contains(event.target) && event.target.matches("input, textarea")) {
      event.preventDefault();
      event.stopPropagation();
      root.dispatchEvent(new KeyboardEvent("keydown", event));
    }
  });
  // A number box drops what it cannot read, so "1,5" would become 15. As "1.5", it is refused.
  listen(root, "beforeinput", (event) => {
    const typed = event.data?.trim().replace(/[^\d+-]+/g, ".");
    if (event.target.type !== "number" || typed === undefined || typed === event.data) return;
    event.preventDefault();
    document.execCommand("insertText", false, typed || ".");
  });
  // A button that hides or is greyed out would drop the focus out of the widget.
  root.tabIndex = -1;
  listen(root, "focusout", ({ target, relatedTarget }) => {
    const isGone = target.disabled || !target.checkVisibility();
    if (relatedTarget || !isGone) return;
    const neighbours = [...(target.closest(".stack")?.querySelectorAll("button:enabled") ?? [])];
    (neighbours.find((button) => button.checkVisibility()) ?? root).focus({ preventScroll: true });
  });
  // Plotly follows only the window's width. A chart's own changes too, as when it was drawn while hidden.
  const widths = new WeakMap();
  const observer = new ResizeObserver((entries) => {
    const changed = entries.filter(({ target }) => widths.get(target) !== target.clientWidth);
    for (const { target } of changed) widths.set(target, target.clientWidth);
    if (changed.length) window.dispatchEvent(new Event("resize"));
  });
  signal.addEventListener("abort", () => observer.disconnect());
  for (const plot of root.querySelectorAll(".js-plotly-plot")) observer.observe(plot);
  listen(document, "plotlywidget-after-render", ({ detail }) => observer.observe(detail.element));
}

// After a reload, ipywidgets' tabs can ignore the pointer. The kernel then opens the tab.
function passOnIgnoredTab(model, { target }) {
  const tab = target.closest(".lm-TabBar-tab:not(.lm-mod-current)");
  if (tab) model.send({ tab: [...tab.parentNode.children].indexOf(tab) });
}

export default {
  initialize({ model }) {
    model.on("msg:custom", download);
  },
  render({ model, el }) {
    const ending = new AbortController();
    let root, timer;

    function poll() {
      if (root.classList.contains("jupyter-widgets-disconnected")) return;
      model.send("poll");
      timer = setTimeout(poll, RETRY_MS);
    }

    function follow() {
      const { busy, actions } = model.get("status");
      root.setAttribute("aria-busy", busy);
      root.dataset.actions = actions;
      clearTimeout(timer);
      if (busy) timer = setTimeout(poll, POLL_MS);
    }

    function attach() {
      root = el.closest(".catan-lab");
      if (!root) return void (timer = setTimeout(attach, 20)); // its box takes it in only after it has been drawn
      tame(root, ending.signal);
      root.addEventListener("click", (event) => passOnIgnoredTab(model, event), { signal: ending.signal });
      model.on("change:status", follow);
      follow();
    }

    attach();
    keepHearing(model);
    return () => {
      ending.abort();
      clearTimeout(timer);
    };
  },
};
