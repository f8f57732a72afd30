// Keeps the page's files, so that it opens again without a network. Browsers allow that only on HTTPS
// and localhost. Elsewhere it works offline for as long as it stays open.

const SMALL_FILES = ["./", "index.html", "icon.svg", "notices.txt", "page.css", "viewer.css", "viewer.js", "page.js",
  "cleaner-worker.js", "clip.js", "marks.js", "offline.js", "player.js", "storage.js"];

const cache = globalThis.caches?.open(`leeward ${new URL(".", location)}`).catch(() => null);
const keeping = [];

export async function fetchAndKeep(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name}: the server answered ${response.status}`);
  const copy = response.clone();
  keeping.push(cache?.then(kept => kept.put(name, copy)).then(() => true, () => false));
  return response.arrayBuffer();
}

/** Whether the page will open again without a network. */
export async function keepPage() {
  try {
    await (await cache).addAll(SMALL_FILES);
    await navigator.serviceWorker.register("service-worker.js");
    await navigator.serviceWorker.ready;
    return (await Promise.all(keeping)).every(Boolean);
  } catch {
    return false;
  }
}
