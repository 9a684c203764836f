// Files that the reader saves: the map as it is on screen, and tables.

const PNG_WIDTH = 3600;

function download(name, type, ...parts) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob(parts, { type })) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function wrappedLines(text, size, room, style) {
  const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    if (lines.length && textWidth(`${lines.at(-1)} ${word}`, size, style) < room) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

/** The map with its title, legend and caption: the SVG text, its width and its height. */
function picture(map) {
  const margin = 14, [width, height] = map.size, right = width + margin;
  let y = margin, x = Infinity, parts = "";
  for (const line of wrappedLines(map.data.options.title ?? "", 19, width, "bold")) {
    parts += svgText(line, margin, (y += 24) - 6, 19, INK, { "font-weight": "bold" });
  }
  for (const key of map.keys.filter((key) => !map.state.hidden.includes(key.id))) {
    const needed = 18 + textWidth(key.name, 13);
    if (x + needed > right) [x, y] = [margin + map.frame.left, y + 20];
    parts += keyMarker(map.data.outlines, key, x + 6, y - 9) + svgText(key.name, x + 17, y - 4.5, 13, INK);
    x += needed + 16;
  }
  parts += tag("g", { transform: `translate(${margin} ${y})` }, drawMap(map));
  y += height;
  for (const line of wrappedLines(`${map.scene.caption} ${map.remark}`, 12, width)) parts += svgText(line, margin, y += 16, 12, MUTED);
  const size = [right + margin, y + margin];
  return [svgElement(...size, tag("rect", { width: size[0], height: size[1], fill: "#fff" }) + parts), ...size];
}

async function savePng(map) {
  const [svg, width, height] = picture(map), image = new Image(), factor = PNG_WIDTH / Math.max(width, 0.8 * height);
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: factor * width, height: factor * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download("map.png", "image/png", blob));
}

/** Text that a spreadsheet would run as a formula gets an apostrophe. The byte-order mark tells it the encoding. */
function saveTable(table, name) {
  function field(cell) {
    const text = cell.textContent;
    if (cell.matches("td:not(.left)") && /^-?[\d,.e+-]*%?$/.test(text)) return text.replaceAll(",", "");
    return `"${text.replace(/^(?=[=@\t\r]|[+-].*[^\d.])/, "'").replaceAll('"', '""')}"`;
  }
  const lines = [...table.rows].map((row) => `${[...row.cells].map(field).join(",")}\r\n`);
  download(`${name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "") || "table"}.csv`, "text/csv", "\ufeff", ...lines);
}
