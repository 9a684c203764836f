// Requests to the app's own server, one at a time, with progress for those that take long.

const TAB = crypto.randomUUID(), PATIENCE = 400;
let queue = Promise.resolve(), waiting = 0;

/** Runs `work` after all that was asked before it. */
function inTurn(work) {
  document.body.dataset.busy = ++waiting;
  queue = queue.then(work).catch((error) => refuse({ problems: [{ words: error.message }] })).finally(() => {
    document.body.dataset.busy = --waiting;
  });
}

/** The answer as an object, or as a blob if it is a file. */
async function ask(path, body) {
  const busy = element("busy"), address = (own) => `${own}${own.includes("?") ? "&" : "?"}tab=${TAB}`;
  let done = false;
  const watching = setInterval(async () => {
    const [doing, share] = await fetch(address("/progress")).then((own) => own.json(), () => []);
    if (done) return;
    element("doing").textContent = doing || "Working…";
    if (share) element("progress").value = share; else element("progress").removeAttribute("value");
    busy.hidden = false;
  }, PATIENCE);
  element("stop").onclick = () => fetch(address("/stop"), { method: "POST" });
  try {
    const raw = body instanceof Blob, headers = { "Content-Type": raw ? "application/octet-stream" : "application/json" };
    const response = await fetch(address(path), { method: "POST", headers, body: raw ? body : JSON.stringify(body ?? {}) }).catch(() => null);
    if (!response || response.status === 403) throw new Error("The app is no longer running here. Start it again, and open the address that it prints.");
    if (response.headers.get("Content-Type").includes("json")) return await response.json();
    if (!response.ok) throw new Error("That did not work, and nothing was changed.");
    return await response.blob();
  } finally {
    clearInterval(watching);
    done = busy.hidden = true;
  }
}
