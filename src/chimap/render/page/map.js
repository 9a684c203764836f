// Shows the scene that the controls choose. What a scene holds was decided in Python.

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("scenes").textContent);
const view = [...(await Bokeh.embed.embed_item(data.figure, "plot"))][0];
const plot = view.model;
const PIXELS = 1.25; // To a point of a marker's size.
const MOST_LABELS = 120, MOST_MATCHES = 6;
const SYMBOLS = { circle: "●○", triangle: "▲△", inverted_triangle: "▼▽", square: "■□", diamond: "◆◇", plus: "✚✚", arrow: "→→" };
const ruler = document.createElement("canvas").getContext("2d");
const hidden = new Set();
let points = [], curves = [], matches = [], fitted = [0, 0], timer;

function made(tag, text, style = "") {
  return Object.assign(document.createElement(tag), { textContent: text, style });
}

/** Fills a named source from a list of objects. */
function fill(name, items) {
  const source = plot.document.get_model_by_name(name);
  source.data = Object.fromEntries(Object.keys(source.data).map((key) => [key, items.map((item) => item[key])]));
}

const frame = () => [plot.inner_width, plot.inner_height];
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const percent = (share) => `${share > 0 && share < 0.001 ? (100 * share).toPrecision(1) : (100 * share).toFixed(1)}%`;

function card(point) {
  const box = made("div", "", "max-width:290px;font-size:13px;line-height:1.4;overflow-wrap:anywhere");
  box.append(made("b", point.label, `color:${point.colour}`), made("div", point.layer.name, "color:#59636e"));
  for (const [name, list] of Object.entries(point.facts)) box.append(made("div", `${name}: ${percent(data.lists[list][point.at])}`));
  const partners = point.layer.partners?.[point.at];
  if (partners) box.append(made("div", `Goes with: ${partners}`, "margin-top:4px"));
  return box;
}

function show() {
  const plane = data.planes[element("plane").selectedIndex], scene = plane.scalings[element("scaling").selectedIndex];
  const flat = plane.axes.length === 1;
  points = data.layers.flatMap((layer, owner) => {
    const marks = scene.marks[owner], hollow = layer.role === "supplementary";
    const [xs, ys, anchors, opacities, priorities] = ["x", "y", "anchor", "opacity", "priority"].map((key) => data.lists[marks[key]]);
    return hidden.has(owner) ? [] : xs.map((x, at) => {
      const y = ys[at], alpha = opacities[at], minor = layer.minor[at], form = layer.shapes[layer.forms[at]];
      const tail = marks.rays && !minor ? [0, flat ? y : 0] : null, head = form === "arrow" && tail;
      return {
        layer, at, x, y, alpha, minor, tail, anchor: anchors[at], facts: plane.facts[owner],
        text: layer.texts?.[at], label: layer.labels?.[at], priority: priorities?.[at],
        colour: layer.palette[layer.colours[at]], fill: hollow ? 0 : alpha, edge: hollow ? alpha : 0,
        size: PIXELS * layer.sizes[at] * (form === "diamond" ? 1.3 : 1),
        shape: form !== "arrow" ? form : head ? "triangle" : "circle",
        angle: head ? Math.atan2(y - tail[1], x) - Math.PI / 2 : 0,
      };
    });
  });
  curves = scene.curves.filter((curve) => !hidden.has(curve[2])).map(([kind, colour, , x, y]) => {
    const { width, opacity, fill } = data.strokes[kind];
    return { kind, x, y, colour, width, fill, alpha: opacity };
  });
  const rays = points.filter((point) => point.tail).map(({ x, y, tail, colour, alpha }) => (
    { x: [tail[0], x], y: [tail[1], y], colour, alpha: 0.7 * alpha, width: 1.1 }));
  fill("areas", curves.filter((curve) => curve.fill));
  fill("lines", curves.filter((curve) => !curve.fill).concat(rays));
  fill("dots", points.filter((point) => point.label === undefined));
  fill("points", points.filter((point) => point.label !== undefined).map((point) => ({ ...point, tip: card(point).outerHTML })));
  [plot.below[0].axis_label, plot.left[0].axis_label] = [plane.axes[0], plane.axes[1] ?? ""];
  element("caption").textContent = scene.caption;
  search();
  fit();
}

/** Centres the view on a place, with the same number of units to a pixel both ways. */
function look(x, y, unit) {
  const [width, height] = fitted = frame();
  plot.x_range.setv({ start: x - unit * width / 2, end: x + unit * width / 2 });
  plot.y_range.setv({ start: y - unit * height / 2, end: y + unit * height / 2 });
  later();
}

function fit() {
  const [[left, right], [bottom, top]] = ["x", "y"].map((way) => {
    const all = [0, ...points.map((point) => point[way]), ...curves.flatMap((curve) => curve[way])];
    return [Math.min(...all), Math.max(...all)];
  });
  const [width, height] = frame();
  if (data.planes[0].axes.length === 1) {
    // A dot plot is as high as its lines need.
    element("plot").style.height = `${Math.round(Math.min(1600, 170 + 640 * ((top - bottom) / (right - left) || 0)))}px`;
  }
  look((left + right) / 2, (bottom + top) / 2, Math.max((right - left) / (0.9 * width), (top - bottom) / (0.9 * height)) || 0.01);
}

const middle = (range) => (range.start + range.end) / 2;
const unitOf = (range, pixels) => (range.end - range.start) / pixels;

function later() {
  clearTimeout(timer);
  element("plot").dataset.state = "moving";
  timer = setTimeout(settle, 80);
}

/** Once the view rests: restores equal units if the frame has changed, and then places the labels. */
function settle() {
  const [width, height] = frame(), { x_range: across, y_range: up } = plot;
  if (!(width > 0 && height > 0)) return;
  if (Math.abs(width / fitted[0] - 1) > 0.1 || Math.abs(height / fitted[1] - 1) > 0.1) return fit();
  const unit = unitOf(across, width);
  if (Math.abs(unitOf(up, height) / unit - 1) > 1e-6) return look(middle(across), middle(up), unit);
  label(unit, across.start, up.start);
  element("plot").dataset.state = "ready";
}

function label(unit, left, bottom) {
  const [width, height] = frame(), pixels = (x, y) => [(x - left) / unit, (y - bottom) / unit];
  const inView = points.filter((point) => point.label !== undefined).map((point) => {
    const [x, y] = pixels(point.anchor, point.y), radius = point.size / 2 + 1;
    return { point, x, y, radius, box: [x - radius, y - radius, x + radius, y + radius], found: matches.includes(point) };
  }).filter(({ x, y }) => x >= 0 && y >= 0 && x <= width && y <= height);
  const markers = inView.filter(({ point, found }) => found || !point.minor || inView.length <= MOST_LABELS);
  const size = width < 500 ? 11 : markers.length <= 25 ? 14 : 12;
  let room = 0.32 * width * height;
  const labels = markers.sort((a, b) => b.found - a.found || b.point.priority - a.point.priority).slice(0, MOST_LABELS).filter((one) => {
    one.style = one.found ? "bold" : one.point.layer.role === "supplementary" ? "italic" : "normal";
    ruler.font = `${one.style} ${size}px helvetica`;
    [one.width, one.height] = [ruler.measureText(one.point.text).width + 2, size + 1];
    return (room -= one.width * one.height) > 0;
  });
  const shafts = points.filter((point) => point.tail).map(({ x, y, tail }) => [...pixels(...tail), ...pixels(x, y)]);
  for (const { kind, x, y } of curves) {
    if (kind === "stem" || kind === "interval") shafts.push([...pixels(x[0], y[0]), ...pixels(x[1], y[1])]);
  }
  const plate = points.some((point) => point.minor) ? 0.7 : 0;
  placeLabels(labels, markers, shafts, [width, height], data.placement);
  const placed = labels.filter((one) => one.place);
  fill("labels", placed.map(({ point, place: { box }, style, found }) => ({
    x: left + unit * (box[0] + 1), y: bottom + unit * (box[1] + box[3]) / 2, text: point.text, colour: point.colour,
    alpha: found ? 1 : matches.length ? 0.35 : 0.55 + 0.45 * point.alpha, style, plate, size: `${size}px`,
  })));
  fill("leaders", placed.filter((one) => one.place.leader).map(({ point, place: { leader: [x0, y0, x1, y1] } }) => ({
    x: [left + unit * x0, left + unit * x1], y: [bottom + unit * y0, bottom + unit * y1], colour: point.colour, alpha: 0.55, width: 0.8,
  })));
  const without = inView.length - placed.length, count = (number) => number.toLocaleString("en");
  element("unlabelled").textContent = without ? `${count(without)} of ${count(inView.length)} points in view ${without > 1 ? "are" : "is"} unlabelled.` : "";
}

function search() {
  const words = folded(element("search").value.trim());
  const all = words ? points.filter((point) => point.label !== undefined && folded(point.label).includes(words)) : [];
  matches = all.sort((a, b) => a.label.length - b.label.length).slice(0, MOST_LABELS);
  fill("found", matches);
  const cards = matches.slice(0, MOST_MATCHES).map(card);
  if (all.length > cards.length) cards.push(made("div", `And ${all.length - cards.length} more.`));
  if (words && !all.length) cards.push(made("div", "No label on the map holds that text."));
  element("matches").replaceChildren(...cards);
  const inside = (range, value) => range.start < value && value < range.end;
  if (matches.some(({ x, y }) => !inside(plot.x_range, x) || !inside(plot.y_range, y))) fit();
  later();
}

/** A finger cannot hover, so a tap puts the nearest point's figures under the map. */
function pick(event) {
  const corner = element("plot").getBoundingClientRect(), { x_scale, y_scale } = view.frame;
  const [x, y] = [event.clientX - corner.left, event.clientY - corner.top];
  const away = (point) => Math.hypot(x_scale.compute(point.x) - x, y_scale.compute(point.y) - y);
  const [nearest] = points.filter((point) => point.label !== undefined && away(point) < 20).sort((a, b) => away(a) - away(b));
  if (!nearest) return;
  fill("found", [nearest]);
  element("matches").replaceChildren(card(nearest));
}

for (const [owner, layer] of data.layers.entries()) {
  const entry = made("label", ""), box = Object.assign(made("input", ""), { type: "checkbox", checked: true, title: layer.name });
  box.onchange = () => {
    hidden[box.checked ? "delete" : "add"](owner);
    show();
  };
  entry.append(box);
  for (const key of layer.keys) {
    const span = entry.appendChild(made("span", key.name));
    span.prepend(made("b", SYMBOLS[key.shape][+key.hollow], `color:${key.colour}`));
  }
  element("legend").append(entry);
}
element("plane").onchange = element("scaling").onchange = show;
element("search").oninput = search;
element("reset").onclick = fit;
element("plot").onclick = pick;
for (const signal of [plot.x_range.change, plot.y_range.change, plot.properties.inner_width.change, plot.properties.inner_height.change]) {
  signal.connect(later);
}
// On a touch screen, a drag has to scroll the page until the reader picks a tool.
if (matchMedia("(pointer: coarse)").matches) plot.toolbar.gestures.pan.active.active = false;
await view.ready;
show();
