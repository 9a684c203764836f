// How the file was read: the roles of its lines, and the cells as they stand.

const FOUND = { base: "Base", net: "Net", subtotal: "Subtotal", total: "Total", statistic: "Statistic" };

function heading(line, roles, side) {
  const used = ["active", "categorical", "row", "column", "ticks", "group"].includes(line.role.split(" ")[0]) && !line.found;
  const change = (role) => (side === "rows" ? { side, labels: [line.name], role } : { columns: [line.name], role });
  const values = line.found ? [[line.found, `${FOUND[line.found]}: left out`], ...roles] : roles;
  const control = select(`${side} ${line.name}`, values, line.found ?? line.role, (role) => send(change(role)));
  control.setAttribute("aria-label", `Role of ${line.text}`);
  const className = used ? "used" : line.role === "unused" || line.found ? "unused" : "other";
  return holding("th", { className }, made("b", line.text, { title: line.text }), control, made("small", line.reason));
}

function showRead({ read, roles }) {
  element("read").hidden = !read;
  element("read-about").textContent = read ? `${read.about} Change what a ${read.rows ? "row or a " : ""}column is used for in its list.` : "";
  if (!read) return;
  const out = (line) => line && (line.role === "unused" || line.found), ofRows = roles.filter(([role]) => ["active", "supplementary", "unused"].includes(role));
  const corner = read.rows ? [holding("th", {}, made("b", read.corner), made("small", "The labels of the rows"))] : [];
  const lines = (read.rows ?? read.cells).map((_, at) => holding("tr", {}, ...read.rows ? [heading(read.rows[at], ofRows, "rows")] : [],
    ...read.columns.map((column, across) => made("td", read.cells[at]?.[across] ?? "", { className: out(column) || out(read.rows?.[at]) ? "unused" : "" }))));
  const head = holding("tr", {}, ...corner, ...read.columns.map((own) => heading(own, roles, "columns")));
  refill("read", [holding("table", {}, holding("thead", {}, head), holding("tbody", {}, ...lines))]);
}

function showRaw({ raw, read }) {
  element("raw-part").hidden = !raw;
  if (!raw) return;
  const names = new Set([...read?.columns ?? [], ...read?.rows ?? []].map((own) => own.name));
  const [, a, b, c, d] = (state.settings.reading.cells ?? "").toUpperCase().match(/^([A-Z]+)(\d+):([A-Z]+)(\d+)$/) ?? [];
  const beyond = (letters) => raw.letters.indexOf(letters) < 0;
  const chosen = (line, at) => a && line >= b && line <= d && at >= raw.letters.indexOf(a) && (beyond(c) || at <= raw.letters.indexOf(c));
  let first;
  function pick(cell, down, across) {
    cell.className = "chosen";
    if (!first) return (first = [down, across]);
    const [[top, bottom], [left, right]] = [down, across].map((own, at) => [own, first[at]].sort((x, y) => x - y));
    const last = [bottom + 1 < raw.lines.length ? raw.lines[bottom] : raw.last[0], right + 1 < raw.letters.length ? raw.letters[right] : raw.last[1]];
    return send({ set: { "reading.cells": `${raw.letters[left]}${raw.lines[top]}:${last[1]}${last[0]}` } });
  }
  const header = raw.rows.findIndex((row) => 2 * row.filter((own) => names.has(own.trim())).length > Math.min(row.length, read?.columns.length));
  const lines = raw.rows.map((row, down) => holding("tr", {}, made("th", raw.lines[down]), ...raw.letters.map((_, across) => {
    const text = row[across] ?? "", named = names.has(text.trim()) && (down === header || (read.rows && Number.isNaN(+text)));
    const cell = made("td", text, { className: `${named ? "named" : ""} ${chosen(raw.lines[down], across) ? "chosen" : ""}` });
    cell.onclick = () => pick(cell, down, across);
    return cell;
  })));
  const head = holding("tr", {}, ...["", ...raw.letters].map((own) => made("th", own)));
  refill("raw", [holding("table", {}, holding("thead", {}, head), holding("tbody", {}, ...lines))]);
}

async function showSheet() {
  const answer = await ask("/sheet", { settings: state.settings });
  showRead(answer);
  showRaw(answer);
  refill("reading-fields", (answer.fields ?? []).map((own) => field(own, send)));
}
