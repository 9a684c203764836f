// The page holds the settings. Each change goes to the server with them, and comes back with what they now show.

const given = JSON.parse(element("given").textContent), map = window.map = new InteractiveMap();
const FILES = ["file", "environment", "template", "fit_variables"], BY_HAND = ["label_positions", "hide", "limits"], MOST_UNDONE = 100;
/** It outlives a reload, and belongs to this tab alone. */
const state = JSON.parse(sessionStorage.getItem("chimap")) ?? { settings: null, past: [], future: [], tab: "map" };
/** The work done by hand on each plane that is not on screen. */
const finished = new Map();
let answer = {}, point;

const filesOf = (settings) => Object.fromEntries(FILES.filter((key) => settings[key]).map((key) => [key, settings[key]]));
const withoutFiles = (settings) => Object.fromEntries(Object.entries(settings).filter(([key]) => !FILES.includes(key)));
const keep = () => sessionStorage.setItem("chimap", JSON.stringify(state));

function remember(settings) {
  if (state.settings && JSON.stringify(settings) !== JSON.stringify(state.settings)) {
    Object.assign(state, { past: [...state.past, state.settings].slice(-MOST_UNDONE), future: [] });
  }
  state.settings = settings;
  keep();
}

/** Shows some settings after a change. A file that gives no analysis at all does not replace the work on screen. */
async function open(settings, change, { undoing, anyway } = {}) {
  const got = await ask("/update", { settings, change }), fresh = settings.file.id !== state.settings?.file.id;
  const hopeless = got.problems?.every(({ choices }) => !choices.length);
  if (!got.settings || (fresh && got.problems && (hopeless || (state.settings && !settings.kind && !anyway)))) {
    if (got.code === "upload_gone") state.again = settings;
    refuse(got, got.settings && !hopeless && (() => inTurn(() => open(settings, change, { anyway: true }))));
    return !fresh && answer.form && showForm();
  }
  element("refusal").hidden = true;
  if (undoing) state.settings = { ...got.settings, ...filesOf(settings) };
  remember({ ...got.settings, ...filesOf(settings) });
  [answer, state.again] = [got, null];
  if (fresh) [state.tab, point] = ["map", undefined];
  return show();
}

/** `change` may be a function, which is then given the view as it is when its turn comes. */
const send = (change) => inTurn(() => open(state.settings, change instanceof Function ? change(state.settings.view) : change));
const setView = (values) => send((view) => ({ set: Object.fromEntries(Object.entries(values(view)).map(([name, own]) => [`view.${name}`, own ?? null])) }));
const withLabel = (option, label, value) => setView((view) => ({ [option]: { ...view[option], [label]: value } }));

async function show() {
  const { settings } = state, { told: reading, problems = [] } = answer;
  document.body.classList.add("open");
  [element("start").hidden, element("work").hidden] = [true, false];
  document.title = `${element("file-name").textContent = settings.file.name} – chimap`;
  refill("problems", problems.map((own) => told(own, "problem", send)));
  for (const own of all("#pane-map, #pane-details, #pane-repeat pre")) own.classList.toggle("stale", own.inert = !reading);
  if (reading) {
    element("finding").textContent = settings.view.title ?? reading.finding;
    element("support").className = reading.support;
    element("support").replaceChildren(made("b", answer.trust), ` ${reading.limits[0] ?? ""} `,
      ...answer.notes.length ? [button(`${answer.notes.length} ${answer.notes[1] ? "notes" : "note"} below`, () => element("notes").scrollIntoView({ block: "center" }), { className: "link" })] : []);
    refill("notes", answer.notes.map((own) => told(own, "note", send)));
    refill("reading", [answer.about, reading.evidence, ...reading.directions, ...reading.pairings, ...reading.limits.slice(1)].map((own) => made("li", own)));
    // The server has escaped every label in these two.
    [element("findings").innerHTML, element("pane-details").innerHTML] = [answer.findings, answer.details];
    showCode(answer.code);
    element("explorer").hidden = !answer.map;
  }
  element("pane-map").classList.toggle("empty", !reading && !map.data);
  const sheet = showTab(state.tab, true);
  map.touched = false;
  if (answer.map) map.open(answer.map);
  const inPanel = element("panel").contains(document.activeElement);
  showForm();
  if (inPanel && !document.activeElement.matches("#panel :not([hidden], [hidden] *)")) element("point").focus();
  await sheet;
}

function showCode({ command, python }) {
  [element("command").textContent, element("python").textContent] = [command, python];
}

function showTab(name, now) {
  state.tab = name;
  keep();
  for (const own of all("[role=tab]")) {
    own.setAttribute("aria-selected", own.dataset.tab === name);
    element(`pane-${own.dataset.tab}`).hidden = own.dataset.tab !== name;
  }
  if (name === "data") return now ? showSheet() : inTurn(showSheet);
}

function showForm() {
  const { settings } = state, { form } = answer, { view, findings } = settings, offers = form.offers ?? [];
  const options = (id, pairs) => element(id).replaceChildren(...pairs.map(([value, words]) => made("option", words, { value })));
  options("kind", form.kinds.map(([key, name]) => [key, key === form.suggested ? `${name} (suggested)` : name]));
  options("sheet", form.sheets.map((own) => [own, own]));
  options("table", form.tables.map((own, at) => [at + 1, `${at + 1}. ${own}`]));
  for (const own of all("[data-path]")) {
    const value = valueAt(settings, own.dataset.path);
    if (own.dataset.on) own.checked = value !== undefined && value !== null;
    else if (own !== document.activeElement || own.matches("select")) own.value = value ?? "";
  }
  [element("kind").value, element("sheet").value] = [settings.kind, form.sheet];
  element("kind-about").textContent = form.kinds.find(([key]) => key === settings.kind)?.[2] ?? "";
  for (const own of all("[data-offer]")) own.hidden = !offers.includes(own.dataset.offer);
  const shown = { "sheet-field": form.sheets[1], "table-field": form.tables.length > 1, "segment-count": findings.cluster, "regions-field": findings.bootstrap };
  for (const [id, visible] of Object.entries(shown)) element(id).hidden = !visible;
  for (const source of FILES.slice(1)) {
    const without = () => inTurn(() => open({ ...state.settings, [source]: undefined }));
    element(`${source}-name`).replaceChildren(...settings[source] ? [`${settings[source].name} `, button("Remove", without, { className: "link" })] : []);
  }
  refill("fields", (form.fields ?? []).map((own) => field(own, send)));
  refill("aside", (form.aside ?? []).map(({ label, side, role }) => holding("p", {}, `${label} is ${role === "unused" ? "left out" : "supplementary"}.`,
    button("Put it back", () => send({ side, labels: [label], role: "active" }), { className: "link" }))));
  refill("class", Object.entries(settings.within).map(([name, levels]) => holding("p", {}, `Only those whose ${name} is ${levels.join(" or ")}.`,
    button("Take everyone", () => send({ set: { [`within.${name}`]: null } }), { className: "link" }))));
  [element("undo").disabled, element("redo").disabled] = [!state.past.length, !state.future.length];
  for (const own of all("[data-download]")) own.disabled = !answer.told;
  if (!answer.map) return;
  for (const at of [0, 1]) {
    Object.assign(element(`axis-${at}`), { value: (view.axis_titles?.[at] ?? "").replace(/^{usual}$/, ""), placeholder: map.axes[at] ?? "", disabled: at >= map.axes.length });
  }
  refill("keys", map.allKeys.slice(0, 12).map(({ name, colour }, at) => {
    const old = Object.keys(view.rename ?? {}).find((key) => view.rename[key] === name) ?? name;
    const inputs = [["text", name, "rename"], ["color", colour, "colors"]].map(([type, value, option]) => {
      const input = made("input", "", { type, value, onchange: () => withLabel(option, old, input.value) });
      input.dataset.key = `${option} ${at}`;
      input.setAttribute("aria-label", `${type === "text" ? "Name" : "Colour"} of ${name}`);
      return input;
    });
    return holding("div", { className: "row" }, holding("label", {}, at ? "" : "The legend", inputs[0]), holding("label", {}, inputs[1]));
  }));
  const named = map.every.filter((own) => own.layer.names && own.layer.role !== "means" && (!own.minor || own.layer.names[own.at] === point));
  options("point", [["", "None"], ...named.map((own) => [own.layer.names[own.at], own.label])]);
  showPoint(point);
}

/** By its name in the options, such as "rows: Brown". */
function showPoint(name) {
  const own = map.every.find(({ layer, at }) => name && layer.names?.[at] === name && layer.role !== "means");
  point = own && name;
  if (own && ![...element("point").options].some(({ value }) => value === name)) element("point").append(made("option", own.label, { value: name }));
  [element("point").value, element("point-tools").hidden] = [point ?? "", !own];
  if (!own) return;
  [element("point-name").value, element("point-colour").value] = [own.label, own.colour];
  const [, side, label] = name.match(/^(\w+): (.*)$/s), { offers } = answer.form, table = offers.includes("exclude_rows");
  const category = !table && own.layer.role !== "arrows", cast = (role) => () => send({ side, labels: [label], role });
  const passive = category && offers.includes("passive") && own.layer.role === "active";
  Object.assign(element("point-out"), { textContent: passive ? "Do not let it shape the map" : category ? "Leave its question out" : "Leave it out", onclick: cast(passive ? "passive" : "unused") });
  Object.assign(element("point-aside"), { textContent: `Make ${category ? "its question" : "it"} supplementary`, onclick: cast("supplementary") });
  Object.assign(element("point-class"), { hidden: !category || side === "rows" || !offers.includes("within"), onclick: cast("within") });
  element("point-out").hidden = (!table && side === "rows") || (table && own.layer.role === "arrows");
  element("point-aside").hidden = element("point-out").hidden || own.hollow || !offers.includes("supplementary_columns");
}

async function upload(file, name = file.name) {
  if (file.size > given.most) throw new Error(`${name} is larger than the ${given.most / 1e6} MB that the page takes. Start the app with the file's name after it, which has no such limit.`);
  const own = await ask(`/files?name=${encodeURIComponent(name)}`, file);
  if (own.problems) throw new Error(own.problems[0].words);
  return own;
}

/** What to do with a file that the user picks, by the button that asked for it. */
const PICKED = {
  file: async (file, name) => open({ ...state.again && withoutFiles(state.again), file: await upload(file, name) }),
  again: async (file) => open({ ...state.settings, file: await upload(file) }),
  ...Object.fromEntries(FILES.slice(1).map((source) => [source, async (file) => open({ ...state.settings, [source]: await upload(file) })])),
  async settings(file) {
    const saved = await new Response(file.slice(0, 1e7)).json().catch(() => null);
    if (saved?.chimap_settings !== 1) throw new Error("That is no file of settings that this app saved.");
    return open({ ...saved, ...Object.fromEntries(FILES.map((key) => [key, state.settings[key]])) });
  },
};

async function deliver(name) {
  const got = await ask(`/download/${name}`, { settings: state.settings }), { file } = state.settings;
  if (got.problems) return refuse(got);
  return download(name === "data" ? file.name : `${file.name.replace(/\..*/, "")}-${name}`, "application/octet-stream", got);
}

function travel(from, to) {
  inTurn(async () => {
    if (!state[from].length) return;
    state[to].push(state.settings);
    await open(state[from].pop(), undefined, { undoing: true });
  });
}

document.onclick = ({ target }) => {
  const { pick, example, tab, download: name } = target.closest("button")?.dataset ?? {}, picker = element("picker");
  if (tab) showTab(tab);
  if (name) inTurn(() => deliver(name));
  if (example) inTurn(async () => open({ file: await ask(`/examples/${example}`) }));
  if (!pick) return;
  picker.value = "";
  picker.onchange = () => {
    const [file] = picker.files;
    if (file) inTurn(() => PICKED[pick](file));
  };
  picker.click();
};
for (const own of all("[data-path]")) {
  own.onchange = () => {
    const { path, on } = own.dataset, typed = own.value === "" ? null : own.type === "number" ? +own.value : own.value;
    if (own.type === "number" && (own.validity.rangeUnderflow || own.validity.rangeOverflow)) return own.reportValidity();
    const set = { [path]: on ? own.checked ? JSON.parse(on) : null : typed };
    // What belongs to a finding goes with it.
    const partner = { "findings.cluster": "findings.n_clusters", "findings.bootstrap": "view.regions_for" }[path];
    return send({ set: partner ? { ...set, [partner]: null } : set });
  };
}
element("kind").onchange = ({ target }) => send({ kind: target.value });
element("point").onchange = ({ target }) => showPoint(target.value);
element("point-name").onchange = ({ target }) => withLabel("rename", point, target.value);
element("point-colour").onchange = ({ target }) => withLabel("colors", point, target.value);
element("point-focus").onclick = () => setView(() => ({ focus: point, rotate: null }));
element("unturn").onclick = () => setView(() => ({ focus: null, rotate: null, flip: null }));
for (const at of [0, 1]) {
  element(`axis-${at}`).onchange = () => {
    const titles = map.axes.map((own, axis) => element(`axis-${axis}`).value), usual = titles.map((own) => own || "{usual}");
    setView(() => ({ axis_titles: titles.some(Boolean) ? usual : null }));
  };
  // A mirror on the screen is one of a dimension, with the turn reversed.
  element(`flip-${at}`).onclick = () => setView(({ flip = [], label_positions: places = {}, limits }) => {
    const dim = map.data.planes[map.state.plane].dims[at], turn = Math.round(-10 * answer.turn) / 10;
    return dim ? {
      flip: flip.includes(dim) ? flip.filter((own) => own !== dim) : [...flip, dim], focus: null, rotate: map.axes[1] && turn || null,
      label_positions: Object.fromEntries(Object.entries(places).map(([name, own]) => [name, own.with(at, -own[at])])),
      limits: limits?.toSpliced(2 * at, 2, -limits[2 * at + 1], -limits[2 * at]),
    } : {};
  });
}
element("undo").onclick = () => travel("past", "future");
element("redo").onclick = () => travel("future", "past");
element("home").onclick = () => {
  document.body.classList.remove("open");
  [element("start").hidden, element("work").hidden] = [false, true];
};
element("save-settings").onclick = () => download("chimap-settings.json", "application/json", JSON.stringify({ chimap_settings: 1, ...withoutFiles(state.settings) }, null, 2));
map.onPicked = (own) => showPoint(own?.layer.names?.[own.at]);
/** What was done by hand on a plane waits there, for as long as its points stay where they are. */
map.onMissing = (dims, scaling) => setView(({ axis_titles, label_positions, limits, flip, focus, rotate, ...view }) => {
  const { file, reading, options, within } = state.settings;
  const key = (...plane) => JSON.stringify([...plane, file, reading, options, within, flip, focus, rotate]);
  finished.set(key(view.dims ?? [1, 2], view.scaling ?? answer.scaling), { axis_titles, label_positions, limits });
  return { dims, scaling, axis_titles: `${dims}` === `${view.dims ?? [1, 2]}` ? axis_titles : null, ...finished.get(key(dims, scaling)) };
});
/** What is done on the map itself goes into the settings, so that every download shows it. */
map.onChanged = () => {
  if (!answer.map || !map.touched) return;
  const now = map.view(), view = Object.fromEntries(Object.entries(state.settings.view).filter(([name]) => !BY_HAND.includes(name)));
  for (const name of BY_HAND) if (Object.keys(now[name] ?? {}).length) view[name] = now[name];
  remember({ ...state.settings, view });
  [map.touched, element("undo").disabled] = [false, !state.past.length];
  inTurn(async () => showCode(await ask("/code", { settings: state.settings })));
};
for (const kind of ["pointerup", "click", "keydown", "wheel"]) {
  element("explorer").addEventListener(kind, () => { map.touched = true; }, { capture: true, passive: true });
}

document.onkeydown = (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.matches("input[type=text], input[type=search]")) return;
  event.preventDefault();
  element(event.shiftKey ? "redo" : "undo").click();
};
document.onpaste = ({ clipboardData, target }) => {
  const text = clipboardData.getData("text/plain"), [file] = clipboardData.files;
  if (target.matches("input")) return;
  if (text.trim().includes("\n")) inTurn(() => PICKED.file(new Blob([text]), "pasted.txt"));
  else if (file) inTurn(() => PICKED.file(file));
};
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  const [file] = event.type === "drop" ? event.dataTransfer.files : [];
  if (file) inTurn(() => PICKED[file.name.endsWith(".json") && state.settings ? "settings" : "file"](file));
};

inTurn(async () => {
  if (state.settings) await open(state.settings);
  else if (given.opening) await open({ file: given.opening });
});
