// Room on the disk for large results, in the browser's own file system. Each tab has a folder, and
// holds a lock of that name, so that another can tell what a closed tab left.

const TOP = "leeward";
/** A smaller file's result is held in memory. */
const LARGE_BYTES = 32 << 20;
/** A download reads its result as it goes, and does not say when it has finished. */
const DOWNLOAD_MS = 10 * 60 * 1000;
/** A stopped worker takes a while to close its files. */
const CLOSING_MS = 3000;

let count = 0;
const own = (async () => {
  const top = await (await navigator.storage.getDirectory()).getDirectoryHandle(TOP, {create: true});
  const name = crypto.randomUUID();
  await new Promise((held, refused) => navigator.locks.request(name, () => {
    held();
    return new Promise(() => {});
  }).catch(refused));
  for await (const other of top.keys()) {
    navigator.locks.request(other, {ifAvailable: true}, free => free && top.removeEntry(other, {recursive: true})).catch(() => {});
  }
  return top.getDirectoryHandle(name, {create: true});
})().catch(() => null);  // plain HTTP has no such file system, nor do some private windows

export const isLarge = file => file.size > LARGE_BYTES;

/** The path of a new folder for work on `file`, or null if it is to be done in memory. */
export async function folderFor(file) {
  const folder = isLarge(file) && await own;
  return folder ? [TOP, folder.name, String(++count)] : null;
}

export function discard(folder, wasSaved) {
  if (!folder) return;
  const remove = async () => (await own).removeEntry(folder.at(-1), {recursive: true}).catch(() => {});
  setTimeout(remove, wasSaved ? DOWNLOAD_MS : CLOSING_MS);
}
