// The page's side of the workers that run the C++.

import {fetchAndKeep} from "./offline.js";

/** Settles once nothing more is needed from the server. Workers then start from memory. */
export const loaded = (async () => {
  const [script, module] = await Promise.all([fetchAndKeep("cleaner.js"), fetchAndKeep("cleaner.wasm")]);
  return {
    url: URL.createObjectURL(new Blob([script], {type: "text/javascript"})),
    module: await WebAssembly.compile(module),
  };
})();

/** What a call throws once its worker is stopped. */
export class Stopped extends Error {}

/** A failure whose message names its file. */
export class FileError extends Error {}

export class CleanerWorker {
  #calls = [];
  #stopped = false;
  #worker = loaded.then(({url, module}) => {
    const worker = new Worker(url);
    worker.postMessage(module);
    worker.onmessage = ({data}) => this.#receive(data);
    worker.onerror = event => this.#fail(new Error(event.message || "the browser stopped the work"));
    return worker;
  });

  /** The calls are those of adapters/web/worker.js. */
  async call(call, details, onnews) {
    const worker = await this.#worker;
    if (this.#stopped) throw new Stopped();
    worker.postMessage({call, ...details});
    return new Promise((resolve, reject) => this.#calls.push({resolve, reject, onnews}));
  }

  /** At once, and its memory is freed. */
  stop() {
    this.#stopped = true;
    this.#worker.then(worker => worker.terminate(), () => {});
    this.#fail(new Stopped());
  }

  #fail(error) {
    for (const {reject} of this.#calls.splice(0)) reject(error);
  }

  #receive({news, answer}) {
    if (news) return this.#calls[0]?.onnews(news);
    const call = this.#calls.shift();
    if (answer.error) call?.reject(new FileError(answer.error));
    else if (answer.fault) call?.reject(new Error(answer.fault));
    else call?.resolve(answer);
  }
}
