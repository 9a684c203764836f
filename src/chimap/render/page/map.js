// Shows the scene that the controls choose. What a scene holds was decided in Python.

const PIXELS = 1.25; // For each point of a marker's size.
const element = (id) => document.getElementById(id);
const made = (name, text, more = {}) => Object.assign(document.createElement(name), { textContent: text, ...more });
const share = (value) => `${value > 1e-6 && value < 0.00095 ? (100 * value).toPrecision(1) : (100 * value).toFixed(1)}%`;
const figure = (value) => (Math.abs(value) < 0.01 && value ? value.toPrecision(3) : value.toFixed(3));
/** Without accents, case, spaces or punctuation, unless that leaves nothing. */
const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || text.trim();

class InteractiveMap {
  /** Called when the reader has moved a label or the map, or has hidden a group. */
  onChanged = () => {};
  onPicked = () => {};
  /** Called with the dimensions and the scaling that the reader chose, where the data hold no such scene. */
  onMissing = () => {};

  constructor() {
    this.plot = element("plot");
    listen(this.plot, this);
    for (const name of ["plane", "scaling"]) {
      element(name).onchange = () => {
        const [plane, scaling] = ["plane", "scaling"].map((own) => element(own).selectedIndex), { dims, scalings } = this.data.planes[plane];
        if (scalings?.[scaling]) this.show({ plane, scaling, zoom: 1, centre: null });
        else this.onMissing(dims, Object.keys(this.data.scalings)[scaling]);
      };
    }
    element("search").oninput = () => this.search(0);
    element("search").addEventListener("keydown", (event) => event.key === "Enter" && this.search(this.match + 1));
    element("zoom-in").onclick = () => this.zoomBy(ZOOM);
    element("zoom-out").onclick = () => this.zoomBy(1 / ZOOM);
    element("reset").onclick = () => this.reset();
    element("save-svg").onclick = () => download("map.svg", "image/svg+xml", picture(this)[0]);
    element("save-png").onclick = () => savePng(this);
    element("save-view").onclick = () => download("view.json", "application/json", JSON.stringify(this.view(), null, 2));
    new ResizeObserver(() => this.data && this.plot.clientWidth && !matchMedia("print").matches && this.moved()).observe(this.plot);
    addEventListener("scroll", () => this.data && this.placeCard(), { passive: true, capture: true });
  }

  /** The controls are always set from the state, so that the two agree after the Back button too. */
  open(data, state) {
    this.data = data;
    const [plane, scaling] = data.opening, pinned = {};
    data.layers.forEach((layer, owner) => Object.entries(layer.pinned ?? {}).forEach(([at, place]) => {
      pinned[`${plane} ${scaling} ${owner} ${at}`] = place;
    }));
    const keys = data.layers.flatMap((layer, owner) => layer.keys.map((key, at) => ({ ...key, id: `${owner} ${at}` })));
    const hidden = keys.filter(({ name }) => [data.options.hide].flat().includes(name)).map(({ id }) => id);
    this.allKeys = keys;
    this.first = { plane, scaling, zoom: 1, centre: null, limits: data.options.limits, hidden, pinned, size: data.lists.length };
    this.state = structuredClone(state?.size === this.first.size && data.planes[state.plane] ? state : this.first);
    element("plane").replaceChildren(...data.planes.map(({ dims }) => made("option", `Dimension${dims[1] ? "s" : ""} ${dims.join(" and ")}`)));
    element("scaling").replaceChildren(...Object.values(data.scalings).map((name) => made("option", name)));
    element("scaling").hidden = element("scaling").length < 2;
    this.keys = data.options.legend === false ? [] : keys;
    element("legend").replaceChildren(...this.keys.map((key) => {
      const { id } = key;
      const button = made("button", key.name, { type: "button", value: id });
      button.insertAdjacentHTML("afterbegin", svgElement(14, 14, keyMarker(data.outlines, key, 7, 7)));
      button.onclick = () => this.show({ hidden: this.state.hidden.includes(id) ? this.state.hidden.filter((own) => own !== id) : [...this.state.hidden, id] });
      return button;
    }));
    element("search").value = "";
    this.show();
  }

  reset() {
    element("search").value = "";
    this.show({ zoom: 1, centre: null, hidden: [], pinned: { ...this.first.pinned } });
  }

  show(changes = {}) {
    const { data } = this, state = Object.assign(this.state, changes), plane = data.planes[state.plane];
    const scene = this.scene = plane.scalings[state.scaling], flat = scene.axes.length === 1;
    for (const name of ["plane", "scaling"]) element(name).selectedIndex = state[name];
    for (const button of element("legend").children) button.setAttribute("aria-pressed", !state.hidden.includes(button.value));
    this.axes = scene.axes;
    this.every = data.layers.flatMap((layer, owner) => {
      const marks = scene.marks[owner], [minors, sizes] = [plane.minor, plane.sizes].map((own) => data.lists[own[owner]]);
      const [xs, ys, anchors, opacities, priorities] = ["x", "y", "anchor", "opacity", "priority"].map((key) => data.lists[marks[key]]);
      return xs.map((x, at) => {
        const y = ys[at], minor = minors[at], form = layer.shapes[layer.forms[at]];
        const tail = marks.rays && !minor ? [0, flat ? y : 0] : null, head = form === "arrow" && tail;
        return {
          layer, owner, at, x, y, minor, tail, alpha: opacities[at], anchor: anchors[at], facts: plane.facts[owner],
          id: `${state.plane} ${state.scaling} ${owner} ${at}`, key: `${owner} ${layer.keyed[at]}`,
          text: minor && !layer.names ? "" : layer.texts?.[at], label: layer.labels?.[at], priority: priorities?.[at],
          colour: layer.palette[layer.colours[at]], hollow: layer.role === "supplementary", size: PIXELS * sizes[at],
          shape: head ? "triangle" : form, angle: head ? Math.atan2(y - tail[1], x) - Math.PI / 2 : 0,
        };
      });
    });
    this.points = this.every.filter((point) => !state.hidden.includes(point.key));
    // A curve goes when all the points of its colour do.
    const looks = (points) => new Set(points.map(({ owner, colour }) => `${owner} ${colour}`)), [all, left] = [this.every, this.points].map(looks);
    const curves = scene.curves.map(([kind, colour, owner, x, y]) => ({ kind, colour, owner, x, y }));
    this.curves = curves.filter(({ owner, colour }) => left.has(`${owner} ${colour}`) || !all.has(`${owner} ${colour}`));
    this.crowded = this.points.some((point) => point.minor);
    const pins = this.every.map((point) => this.first.pinned[point.id]).filter(Boolean);
    this.bounds = ["x", "y"].map((way, at) => [this.every.map((point) => point[way]), ...curves.map((curve) => curve[way]), pins.map((own) => own[at])]
      .flat().reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [0, 0]));
    const [across, up] = this.bounds.map(([low, high]) => high - low);
    // A dot plot is as high as its lines need.
    this.plot.style.height = flat ? `${Math.round(Math.min(1600, 130 + 640 * (up / across || 0)))}px` : "";
    element("caption").textContent = scene.caption;
    [this.labels, this.matches, this.picked] = [[], [], null];
    this.measure();
    this.search(0, false);
    this.settle();
  }

  /** One number gives the units to a pixel both ways, so they cannot differ. The frame never depends on the view. */
  measure() {
    const { clientWidth, clientHeight } = this.plot, flat = this.axes.length === 1, left = flat ? 1 : 36;
    if (!this.size || !matchMedia("print").matches) this.size = [Math.max(clientWidth, 200), Math.max(clientHeight, 120)];
    const { width, height } = this.frame = { left, top: 1, width: this.size[0] - left - 1, height: this.size[1] - 39 };
    const spans = this.bounds.map(([low, high]) => high - low), middle = this.bounds.map(([low, high]) => (low + high) / 2);
    const fitting = Math.max(spans[0] / (width - Math.min(flat ? 300 : 110, (flat ? 0.42 : 0.16) * width)), spans[1] / (height - Math.min(50, 0.14 * height)));
    if (this.state.limits) {
      const [x0, x1, y0, y1] = this.state.limits, zoom = fitting / Math.max((x1 - x0) / width, (y1 - y0) / height);
      Object.assign(this.state, { zoom, centre: [(x0 + x1) / 2, (y0 + y1) / 2], limits: null });
    }
    const unit = this.unit = (fitting || 0.01) / this.state.zoom, [x, y] = this.centre = this.state.centre ?? middle;
    const corner = this.corner = [x - unit * width / 2, y - unit * height / 2];
    this.inFrame = (a, b) => [(a - corner[0]) / unit, (b - corner[1]) / unit];
    this.onScreen = (a, b) => [left + (a - corner[0]) / unit, 1 + height - (b - corner[1]) / unit];
    this.sees = (point) => this.inFrame(point.x, point.y).every((value, at) => value >= 0 && value <= [width, height][at]);
    this.inView = this.points.filter(this.sees);
  }

  get marked() { return this.picked ? [this.picked] : this.matches.slice(0, 40); }

  draw() {
    this.plot.innerHTML = svgElement(...this.size, drawMap(this));
    this.placeCard();
  }

  /** Labels travel with their points, and are placed anew once the view rests. */
  moved() {
    this.measure();
    this.plot.dataset.state = "moving";
    cancelAnimationFrame(this.drawing);
    this.drawing = requestAnimationFrame(() => this.draw());
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.settle(), 120);
  }

  pan(dx, dy) {
    this.state.centre = [this.centre[0] - dx * this.unit, this.centre[1] + dy * this.unit];
    this.moved();
  }

  /** About a place on the screen; by default about the middle, or about the point whose card is open. */
  zoomBy(factor, x, y) {
    const zoom = Math.max(0.25, Math.min(1e4, this.state.zoom * factor)), middle = this.onScreen(...this.centre);
    const [a, b] = x !== undefined ? [x, y] : this.carded ? this.onScreen(this.carded.x, this.carded.y) : middle;
    const pull = (1 - this.state.zoom / zoom) * this.unit;
    Object.assign(this.state, { zoom, centre: [this.centre[0] + (a - middle[0]) * pull, this.centre[1] - (b - middle[1]) * pull] });
    this.moved();
  }

  settle() {
    clearTimeout(this.resting);
    const { frame: { width, height }, data: { placement: rules, options }, state: { pinned } } = this;
    const named = this.inView.filter((point) => point.text), few = named.length <= rules.most;
    const markers = named.filter((point) => few || !point.minor || pinned[point.id] || this.marked.includes(point)).map((point) => {
      const [x, y] = this.inFrame(point.anchor, point.y), radius = point.size / 2 + 1;
      return { point, x, y, radius, box: [x - radius, y - radius, x + radius, y + radius], first: this.marked.includes(point) || point.id in pinned };
    });
    const size = options.font_size * 4 / 3 || (width < 500 ? 11 : markers.length <= 30 && width * height > 3e5 ? 14 : 12);
    let room = rules.fullest * width * height;
    const labels = [...markers].sort((a, b) => b.first - a.first || b.point.priority - a.point.priority).slice(0, rules.most).filter((one) => {
      one.style = this.matches.includes(one.point) ? "bold" : one.point.hollow ? "italic" : "normal";
      [one.width, one.height] = [textWidth(one.point.text, size, one.style) + 2, size + 1];
      return (room -= one.width * one.height) > 0;
    });
    const fixed = labels.filter((one) => one.point.id in pinned);
    for (const one of fixed) one.place = pinnedPlace(one, this.inFrame(...pinned[one.point.id]), [width, height]);
    const shafts = this.points.filter((point) => point.tail).map(({ x, y, tail }) => [...this.inFrame(...tail), ...this.inFrame(x, y)]);
    for (const { x, y } of this.curves.filter(({ kind }) => ["stem", "interval", "move"].includes(kind))) {
      shafts.push([...this.inFrame(x[0], y[0]), ...this.inFrame(x[1], y[1])]);
    }
    placeLabels(labels.filter((one) => !fixed.includes(one)), [...markers, ...fixed.map(({ place: { box } }) => ({ box }))], shafts, [width, height], rules);
    const fromPoint = ({ x, y }, corners) => corners?.map((value, at) => value - (at % 2 ? y : x));
    this.labels = labels.filter((one) => one.place).map((one) => (
      { point: one.point, size, style: one.style, box: fromPoint(one, one.place.box), leader: fromPoint(one, one.place.leader) }));
    const without = named.length - this.labels.length, count = (number) => number.toLocaleString("en");
    const told = without && (options.caption ?? true) === true;
    this.remark = told ? `${count(without)} of ${count(named.length)} points in view ${without > 1 ? "are" : "is"} unlabelled.` : "";
    element("unlabelled").textContent = this.remark;
    this.draw();
    this.plot.dataset.state = "ready";
    this.onChanged();
  }

  labelAt(x, y) {
    return this.pointAt(x, y, 5) ? undefined : this.labels.find(({ point, box }) => {
      const [a, b] = this.onScreen(point.anchor, point.y);
      return touches([x - a, b - y, x - a, b - y], box, 2);
    });
  }

  pointAt(x, y, reach) {
    let nearest;
    for (const point of this.inView.filter((own) => own.label !== undefined)) {
      const [a, b] = this.onScreen(point.x, point.y), away = Math.hypot(a - x, b - y);
      if (away < reach) [nearest, reach] = [point, away];
    }
    return nearest;
  }

  dragLabel(label, dx, dy) {
    clearTimeout(this.resting);
    label.box = label.box.map((value, at) => value + (at % 2 ? -dy : dx));
    label.leader = leaderTo(label.box, 0, 0, label.point.size / 2 + 1);
    this.showCard(null);
    this.draw();
  }

  dropLabel({ point, box }, moved) {
    if (moved) this.state.pinned[point.id] = [point.anchor + this.unit * (box[0] + box[2]) / 2, point.y + this.unit * (box[1] + box[3]) / 2];
    this.settle();
  }

  hover(x, y) {
    const label = this.labelAt(x, y);
    this.plot.style.cursor = label ? "move" : "";
    this.showCard(label?.point ?? this.pointAt(x, y, 12) ?? this.picked ?? this.matches[this.match], element("search").value ? this.tally : "");
  }

  /** A finger cannot hover, so a tap keeps the card open. */
  pick(x, y) {
    this.picked = this.labelAt(x, y)?.point ?? this.pointAt(x, y, 22);
    this.showCard(this.picked);
    this.draw();
    this.onPicked(this.picked);
  }

  /** Shows the match with this number. With `reveal`, it is unhidden and brought into view. */
  search(number, reveal = true) {
    const typed = element("search").value.trim(), words = folded(typed);
    const holds = ({ label, text }) => label !== undefined && [label, text].some((own) => own.includes(typed) || folded(own).includes(words));
    const all = typed ? (reveal ? this.every : this.points).filter(holds).sort((a, b) => a.label.length - b.label.length) : [];
    const shown = all[number % all.length];
    if (shown && this.state.hidden.includes(shown.key)) {
      this.show({ hidden: this.state.hidden.filter((key) => key !== shown.key) });
      return this.search(number);
    }
    [this.matches, this.match, this.picked] = [all.filter((point) => !this.state.hidden.includes(point.key)), number % all.length, null];
    this.tally = all.length > 1 ? `${this.match + 1} of ${all.length} matches. Enter gives the next.` : typed && !shown ? "No label on the map holds that text." : "";
    if (reveal && shown && !this.sees(shown)) this.state.centre = [shown.x, shown.y];
    if (reveal) this.moved();
    this.showCard(shown, this.tally);
  }

  showCard(point, remark = "") {
    const card = element("card"), parts = [];
    if (point) {
      parts.push(made("b", point.label, { style: `color:${point.colour}` }), made("div", point.layer.name, { className: "muted" }));
      for (const [name, list, isShare] of point.facts) {
        parts.push(made("div", `${name}: ${(isShare ? share : figure)(this.data.lists[list][point.at])}`));
      }
      const partners = point.layer.partners?.[point.at];
      if (partners) parts.push(made("p", `Goes with: ${partners}`));
    }
    if (remark) parts.push(made("div", remark, { className: "muted" }));
    card.replaceChildren(...parts);
    this.carded = point;
    this.placeCard();
  }

  /** Beside its point, and always inside the window. */
  placeCard() {
    const card = element("card"), plot = this.plot.getBoundingClientRect(), { clientWidth } = document.documentElement;
    card.hidden = !card.firstChild || !plot.width || plot.bottom < 0 || plot.top > innerHeight;
    if (card.hidden) return;
    const [a, b] = this.carded ? this.onScreen(this.carded.x, this.carded.y) : [20, 20], [x, y] = [plot.left + a, plot.top + b];
    const { offsetWidth: width, offsetHeight: height } = card, between = (value, most) => `${Math.max(6, Math.min(value, most - 6))}px`;
    card.style.left = between(x + 16 + width < clientWidth ? x + 16 : x - 16 - width, clientWidth - width);
    card.style.top = between(y + 14 + height < innerHeight ? y + 14 : y - 14 - height, innerHeight - height);
  }

  /** The options that draw this map again. */
  view() {
    const { data, state } = this, own = state.plane === data.opening[0], options = { ...data.options };
    const moved = this.every.filter((point) => point.id in state.pinned && point.layer.names);
    if (!own) delete options.axis_titles;
    const [left, bottom] = this.corner, hide = this.allKeys.filter(({ id }) => state.hidden.includes(id)).map(({ name }) => name);
    const limits = [left, left + this.unit * this.frame.width, bottom, bottom + this.unit * this.frame.height].map((value) => +value.toPrecision(5));
    return {
      ...options, hide: hide.length ? hide : undefined, limits: state.centre ? limits : undefined, dims: data.planes[state.plane].dims, scaling: Object.keys(data.scalings)[state.scaling],
      label_positions: Object.fromEntries(moved.map(({ layer, at, id }) => [layer.names[at], state.pinned[id].map((value) => +value.toPrecision(5))])),
    };
  }
}
