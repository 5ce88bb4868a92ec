// Patches Python's screen into the page, and reports what the user does. See lab/markup.py for the controls.
const MOST_BYTES = 400_004; // enough for Python to tell that a board text is over its limit

// Changing only what differs keeps the focus, a half-typed text and a slider's drag.
function patch(old, fresh, answered) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data !== fresh.data && (old.data = fresh.data));
  const control = old.matches("input:not([type=file]), select, textarea");
  const changed = !old.isEqualNode(fresh);
  if (!changed && !control && !(answered && old.querySelector("input, select"))) return;
  const [value, checked] = [fresh.value, fresh.checked];
  for (const { name } of [...old.attributes]) fresh.hasAttribute(name) || old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.getAttribute(name) === value || old.setAttribute(name, value);
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, at) => (olds[at] ? patch(olds[at], child, answered) : old.append(child)));
  olds.slice(freshes.length).forEach((child) => child.remove());
  // A refused entry goes back to what Python holds.
  const sliding = old.type === "range" && old.matches(":active");
  if (control && !sliding && (changed || (answered && old.dataset.do && !old.typing))) Object.assign(old, { value, checked });
}

async function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type === "file") {
    const text = await control.files[0]?.slice(0, MOST_BYTES).text();
    control.value = "";
    return text;
  }
  return ["number", "range"].includes(control.type) ? (control.value ? control.valueAsNumber : null) : control.value;
}

export default {
  render({ model, el }) {
    const root = el.appendChild(document.createElement("div"));
    root.className = "catan-lab tex2jax_ignore mathjax_ignore";
    root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys
    root.innerHTML = model.get("_html");
    const screen = root.firstChild;

    function draw() {
      const holder = document.createElement("template");
      holder.innerHTML = model.get("_html");
      const fresh = holder.content.firstChild;
      const answered = fresh.dataset.heard !== screen.dataset.heard;
      patch(screen, fresh, answered);
      if (answered) root.classList.remove("asking");
    }

    function send(control, ...values) {
      root.classList.add("asking"); // the sign shows at once, even while the kernel is busy
      model.send([screen.dataset.view, ...JSON.parse(control.dataset.do), ...values]);
    }

    function press(event) {
      const control = event.target.closest("button[data-do], circle[data-do]");
      if (control) send(control, ...(control.dataset.from ? [root.querySelector(control.dataset.from).value] : []));
    }

    root.onclick = press;
    root.onkeydown = (event) => {
      if (event.target.matches("circle") && ["Enter", " "].includes(event.key)) event.preventDefault(), press(event);
    };
    root.oninput = ({ target }) => (target.type === "range" ? send(target, target.valueAsNumber) : (target.typing = true));
    root.onchange = async ({ target }) => {
      target.typing = false;
      if (!target.dataset.do || target.type === "range") return;
      const value = await valueOf(target);
      if (value !== undefined) send(target, value);
    };
    model.on("change:_html", draw);
    model.send("resend"); // a screen that was sent while the page reloaded is lost, and would leave "working" on show
    return () => model.off("change:_html", draw);
  },
};
