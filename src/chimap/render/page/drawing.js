// A frame of the map as SVG text. Lengths are pixels; inside the frame, y runs upward until it is written.

const FONT = "Helvetica, Arial, sans-serif", INK = "#1f2933", MUTED = "#59636e", RULE = "#c5cbd2";
const ruler = document.createElement("canvas").getContext("2d");
const escaped = (text) => String(text).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`).replace(/\p{Cc}/gu, " ");
const rounded = (number) => Math.round(number * 100) / 100;

function textWidth(text, size, style = "normal") {
  ruler.font = `${style} ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

function tag(name, attributes, inner = "") {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return `<${name}${pairs.map(([key, value]) => ` ${key}="${escaped(typeof value === "number" ? rounded(value) : value)}"`).join("")}>${inner}</${name}>`;
}

const svgText = (text, x, y, size, fill, more = {}) => tag("text", { x, y, "font-size": size, fill, ...more }, escaped(text));
const polyline = (places) => `M${places.map(([x, y]) => `${rounded(x)} ${rounded(y)}`).join("L")}`;

/** The path of a marker. `angle` turns an arrowhead. */
function outline(outlines, shape, x, y, size, angle = 0) {
  const corners = outlines[shape], r = rounded(size / 2), [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  if (!corners) return `M${rounded(x - r)} ${rounded(y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  return `${polyline(corners.map(([a, b]) => [x + size * (a * cos - b * sin), y - size * (a * sin + b * cos)]))}Z`;
}

function keyMarker(outlines, { shape, colour, hollow }, x, y) {
  const d = shape === "arrow" ? `M${x - 6} ${y}h12m-4 -3.5l4 3.5l-4 3.5` : outline(outlines, shape, x, y, 9);
  return tag("path", { d, ...(hollow || shape === "arrow" ? { fill: "none", stroke: colour, "stroke-width": 1.5 } : { fill: colour }) });
}

/** Round values between two ends, about `count` of them. */
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 2), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.7 * rough), first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => +((first + at) * step).toPrecision(10));
}

function drawAxes({ frame, axes, onScreen, corner, unit }) {
  const { left, top, width, height } = frame, [x0, y0] = onScreen(0, 0), bottom = top + height, small = width < 450 ? 10 : 11.5;
  const written = (value) => String(value).replace("-", "−"), line = (d) => tag("path", { d, stroke: RULE, fill: "none" });
  const title = (text, room, x, y, more) => svgText(text, x, y, Math.min(13.5, 13.5 * room / textWidth(text, 13.5)), INK, { class: "axis", "text-anchor": "middle", ...more });
  let parts = tag("rect", { x: left, y: top, width, height, fill: "none", stroke: RULE });
  if (x0 > left && x0 < left + width) parts += line(`M${x0} ${top}V${bottom}`);
  for (const value of ticks(corner[0], corner[0] + unit * width, width / 110)) {
    parts += svgText(written(value), onScreen(value, 0)[0], bottom + 14, small, MUTED, { "text-anchor": "middle" });
  }
  parts += title(axes[0], width, left + width / 2, bottom + 32);
  if (axes.length === 1) return parts;
  if (y0 > top && y0 < bottom) parts += line(`M${left} ${y0}h${width}`);
  for (const value of ticks(corner[1], corner[1] + unit * height, height / 90)) {
    const y = onScreen(0, value)[1];
    parts += svgText(written(value), 0, 0, small, MUTED, { "text-anchor": "middle", transform: `translate(${left - 5} ${rounded(y)}) rotate(-90)` });
  }
  return parts + title(axes[1], height, 0, 0, { transform: `translate(13 ${top + height / 2}) rotate(-90)` });
}

function drawCurves({ curves, onScreen, data }) {
  return curves.map(({ kind, colour, x, y }) => {
    const { width, opacity, fill, dashed } = data.strokes[kind];
    return tag("path", {
      class: kind, d: polyline(x.map((own, at) => onScreen(own, y[at]))), stroke: colour, "stroke-width": width * 1.2,
      "stroke-opacity": opacity, "stroke-dasharray": dashed ? "6 4" : undefined, fill: fill ? colour : "none", "fill-opacity": fill,
    });
  }).join("");
}

/** Minor points of one look share a path, since there may be thousands. */
function drawPoints({ inView, points, onScreen, data }) {
  const backdrop = new Map();
  let rays = "", solid = "";
  for (const { tail, x, y, colour, alpha } of points.filter((point) => point.tail)) {
    rays += tag("path", { d: polyline([onScreen(...tail), onScreen(x, y)]), stroke: colour, opacity: 0.7 * alpha, "stroke-width": 1.1 });
  }
  for (const point of inView) {
    const d = outline(data.outlines, point.shape, ...onScreen(point.x, point.y), point.size, point.angle);
    const look = { opacity: point.alpha, ...(point.hollow ? { fill: "none", stroke: point.colour, "stroke-width": 1.5 } : { fill: point.colour }) };
    if (point.minor) {
      const key = JSON.stringify(look);
      backdrop.set(key, (backdrop.get(key) ?? "") + d);
    } else solid += tag("path", { class: "point", d, ...look });
  }
  return [...backdrop].map(([look, d]) => tag("path", { d, ...JSON.parse(look) })).join("") + rays + solid;
}

function drawLabels({ labels, onScreen, marked, crowded, matches }) {
  const rings = marked.map((point) => {
    const [cx, cy] = onScreen(point.x, point.y);
    return tag("circle", { class: "found", cx, cy, r: 11, fill: "#ffd43b", "fill-opacity": 0.35, stroke: INK });
  });
  return rings.join("") + labels.map(({ point, box, leader, size, style }) => {
    const [x, y] = onScreen(point.anchor, point.y), faded = matches.length && !matches.includes(point);
    const line = leader && polyline([[x + leader[0], y - leader[1]], [x + leader[2], y - leader[3]]]);
    const halo = crowded ? { stroke: "#fff", "stroke-width": 3, "stroke-opacity": 0.8, "paint-order": "stroke", "stroke-linejoin": "round" } : {};
    const font = { "font-style": style === "italic" ? style : undefined, "font-weight": style === "bold" ? style : undefined };
    return (line ? tag("path", { d: line, stroke: point.colour, opacity: 0.55, "stroke-width": 0.8 }) : "")
      + svgText(point.text, x + box[0] + 1, y - box[1] - 0.24 * size, size, point.colour, { class: "label", opacity: faded ? 0.35 : 0.55 + 0.45 * point.alpha, ...font, ...halo });
  }).join("");
}

/** What goes inside the svg element. */
function drawMap(map) {
  const { left: x, top: y, width, height } = map.frame;
  return tag("clipPath", { id: "frame" }, tag("rect", { x, y, width, height })) + drawAxes(map)
    + tag("g", { "clip-path": "url(#frame)" }, drawCurves(map) + drawPoints(map) + drawLabels(map));
}

const svgElement = (width, height, inner) => tag("svg", {
  xmlns: "http://www.w3.org/2000/svg", width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT,
}, inner);
