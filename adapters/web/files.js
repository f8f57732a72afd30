// Files for the C++ that are not held in memory: the user's, and those that it writes. They take the
// place of the contents of nodes in Emscripten's file system.

const PAGE_BYTES = 1 << 20;
const CACHED_PAGES = 4;
// Emscripten's numbers.
const EIO = 29, ENOSPC = 51, ESPIPE = 70;

const bytesOf = blob => new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));

/** A file that is read a page at a time. `load` gives the page with a number. */
class PagedFile {
  #cache = new Map();

  constructor(size, load) {
    this.size = size;
    this.load = load;
  }

  page(number) {
    const page = this.#cache.get(number) ?? this.load(number);
    this.#cache.delete(number);
    this.#cache.set(number, page);
    if (this.#cache.size > CACHED_PAGES) this.#cache.delete(this.#cache.keys().next().value);
    return page;
  }

  /** Returns how many bytes came. */
  read(bytes, position) {
    const count = Math.max(0, Math.min(bytes.length, this.size - position));
    for (let done = 0; done < count;) {
      const first = (position + done) % PAGE_BYTES;
      const part = this.page(Math.floor((position + done) / PAGE_BYTES)).subarray(first, first + count - done);
      bytes.set(part, done);
      done += part.length;
    }
    return count;
  }
}

/** A file that grows at its end, and hands each full page to a store. */
class GrowingFile extends PagedFile {
  #places = [];
  #last = new Uint8Array(PAGE_BYTES);

  constructor(store) {
    super(0, number => store.get(this.#places[number]));
    this.store = store;
  }

  page(number) {
    return number === this.#places.length ? this.#last : super.page(number);
  }

  append(bytes) {
    while (bytes.length > 0) {
      const held = this.size % PAGE_BYTES, part = bytes.subarray(0, PAGE_BYTES - held);
      this.#last.set(part, held);
      if (held + part.length === PAGE_BYTES) this.#places.push(this.store.put(this.#last));
      this.size += part.length;
      bytes = bytes.subarray(part.length);
    }
  }

  /** The file as a Blob, if no other shares its store. */
  finish() {
    this.store.put(this.#last.subarray(0, this.size % PAGE_BYTES));
    return this.store.close();
  }
}

/** Pages in Blobs, which the browser keeps where it sees fit. */
class BlobStore {
  #pages = [];

  put(page) { return this.#pages.push(new Blob([page])) - 1; }
  get(place) { return bytesOf(this.#pages[place]); }
  async close() { return new Blob(this.#pages); }
}

/** Pages in a file of the browser's own file system, which is on the disk. */
class DiskStore {
  #size = 0;

  static async open(folder, name) {
    const entry = await folder.getFileHandle(name, {create: true});
    return Object.assign(new DiskStore(), {entry, file: await entry.createSyncAccessHandle()});
  }

  put(page) {
    const at = this.#size;
    if (this.file.write(page, {at}) !== page.length) throw new DOMException("", "QuotaExceededError");
    this.#size += page.length;
    return at;
  }

  get(at) {
    const page = new Uint8Array(PAGE_BYTES);
    this.file.read(page, {at});
    return page;
  }

  async close() {
    await this.file.close();
    return this.entry.getFile();
  }
}

/** For a result that nobody has asked for. */
class NoStore {
  put() {}
  async close() { return null; }
}

function attach(FS, node, file) {
  const withErrno = work => {
    try {
      return work();
    } catch (error) {
      throw new FS.ErrnoError(error.name === "QuotaExceededError" ? ENOSPC : EIO);
    }
  };
  const view = (heap, offset, length) => new Uint8Array(heap.buffer, offset, length);
  node.usedBytes = file.size;
  node.stream_ops = {
    llseek: node.stream_ops.llseek,
    read: (_, heap, offset, length, position) => withErrno(() => file.read(view(heap, offset, length), position)),
    write(_, heap, offset, length, position) {
      if (position !== file.size) throw new FS.ErrnoError(ESPIPE);
      withErrno(() => file.append(view(heap, offset, length)));
      node.usedBytes = file.size;
      return length;
    },
  };
  return node;
}

/** Makes the user's file readable at `path`. */
function mountInput(FS, path, blob) {
  const load = number => bytesOf(blob.slice(number * PAGE_BYTES, (number + 1) * PAGE_BYTES));
  attach(FS, FS.create(path), new PagedFile(blob.size, load));
}

/** Makes a folder. The first file that is made in it is `result`; the rest are working data. */
function mountOutput(FS, path, result, workingStore) {
  const folder = FS.mkdir(path), {mknod, lookup} = folder.node_ops;
  const first = [result], unlinked = new Map();
  folder.node_ops = {
    ...folder.node_ops,
    mknod: (...details) => attach(FS, mknod(...details), first.pop() ?? new GrowingFile(workingStore)),
    // Emscripten's fstat goes by the name, even of an open file that has lost it.
    unlink: (_, name) => unlinked.set(name, folder.contents[name]),
    lookup: (parent, name) => unlinked.get(name) ?? lookup(parent, name),
  };
}
