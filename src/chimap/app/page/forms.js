// Fields, and the notes and problems with their choices. Users' words only ever become text nodes.

const all = (selector) => [...document.querySelectorAll(selector)];
const valueAt = (settings, path) => path.split(".").reduce((own, key) => own?.[key], settings);
const button = (text, onclick, more) => made("button", text, { type: "button", onclick, ...more });

function holding(name, more, ...children) {
  const own = made(name, "", more);
  own.append(...children);
  return own;
}

/** Replaces an element's children, and gives the focus back to the one that takes the place of its holder. */
function refill(id, children) {
  const { key } = document.activeElement.dataset, inside = element(id).contains(document.activeElement);
  element(id).replaceChildren(...children);
  if (inside && key) all(`#${id} [data-key]`).find((own) => own.dataset.key === key)?.focus();
}

function select(key, values, value, chosen) {
  const own = holding("select", { onchange: () => chosen(values[own.selectedIndex][0]) }, ...values.map(([, words]) => made("option", words)));
  own.selectedIndex = values.findIndex(([one]) => one === (value ?? null));
  own.dataset.key = key;
  return own;
}

/** With `ready`, a button applies the value that the field suggests. */
function field({ path, label, type, values, value }, send, ready) {
  const set = (own) => send({ set: { [path]: own } });
  if (type === "choice") return holding("label", {}, label, select(path, values, value, set));
  const input = made("input", "", { type: type === "number" ? type : "text", step: "any", value: [value ?? []].flat().join(", ") });
  const typed = () => (input.value === "" ? null : type === "number" ? +input.value : type === "words" ? input.value.split(",").map((own) => own.trim()) : input.value);
  input.dataset.key = path;
  if (!ready) return holding("label", { onchange: () => set(typed()) }, label, input);
  input.addEventListener("keydown", (event) => event.key === "Enter" && set(typed()));
  return holding("span", { className: "buttons" }, holding("label", {}, label, input), button("Apply", () => set(typed())));
}

function told({ words, choices }, className, send) {
  const controls = choices.map((own) => (own.field ? field(own.field, send, true)
    : own.tab ? button("See how the file was read", () => showTab(own.tab)) : button(own.label, () => send(own.change))));
  return holding("div", { className }, made("p", words), holding("div", { className: "buttons" }, ...controls));
}

/** For what could not be opened or done. The work on screen stays, unless the user goes on to `mend` the newcomer. */
function refuse({ problems }, mend) {
  const box = element("refusal"), close = button("Close", () => { box.hidden = true; });
  const buttons = holding("p", { className: "buttons" }, ...mend ? [button("Open it, and choose what to do", mend)] : [], close);
  box.replaceChildren(...problems.slice(0, 3).map(({ words }) => made("p", words)), buttons);
  box.hidden = false;
}
