// The mouse, fingers and keys on the map.

const KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }, ZOOM = 1.4;

function listen(plot, map) {
  const down = new Map();
  let held, travelled;
  function place(event) {
    const corner = plot.getBoundingClientRect();
    return [event.clientX - corner.left, event.clientY - corner.top];
  }
  /** The middle of the pointers that are down, and how far apart they are. */
  function grip() {
    const [[x0, y0], [x1, y1] = [x0, y0]] = down.values();
    return [(x0 + x1) / 2, (y0 + y1) / 2, Math.hypot(x1 - x0, y1 - y0)];
  }
  plot.onpointerdown = (event) => {
    if (event.button) return;
    plot.setPointerCapture(event.pointerId);
    down.set(event.pointerId, place(event));
    [held, travelled] = down.size > 1 ? [null, Infinity] : [map.labelAt(...place(event)), 0];
  };
  plot.onpointermove = (event) => {
    if (!down.has(event.pointerId)) return event.pointerType === "touch" || map.hover(...place(event));
    const [x0, y0, before] = grip();
    down.set(event.pointerId, place(event));
    const [x, y, apart] = grip();
    travelled += Math.hypot(x - x0, y - y0);
    if (held) return map.dragLabel(held, x - x0, y - y0);
    map.pan(x - x0, y - y0);
    if (before && apart) map.zoomBy(apart / before, x, y);
  };
  plot.onpointerup = plot.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (held) map.dropLabel(held, travelled > 4);
    if (travelled <= 4 && event.type === "pointerup") map.pick(...place(event));
    held = null;
  };
  plot.onpointerleave = (event) => event.pointerType === "touch" || map.hover(-99, -99);
  // While the whole map is in view, one finger that moves up or down scrolls the page.
  plot.addEventListener("touchstart", (event) => {
    if (event.touches.length > 1 || held || map.state.zoom > 1.01) event.preventDefault();
  }, { passive: false });
  plot.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    map.zoomBy(Math.exp(-Math.max(-1, Math.min(1, event.deltaY / (event.deltaMode ? 10 : 300)))), ...place(event));
  }, { passive: false });
  plot.onkeydown = (event) => {
    const way = KEYS[event.key], factor = { "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(way || factor || event.key === "0")) return;
    event.preventDefault();
    if (way) map.pan(40 * way[0], 40 * way[1]);
    else if (factor) map.zoomBy(factor);
    else map.reset();
  };
}
