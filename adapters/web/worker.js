// A worker that answers the page's calls, one after another. The first message has the compiled
// module. Each later one is {call, ...arguments}, and gets some {news} and then one {answer}.

const CLIPS = "/clips/", RESULTS = "/results/";
let leeward, input;

function mount(file) {
  if (input) leeward.FS.unlink(input);
  input = CLIPS + file.name.replaceAll("/", "_");
  mountInput(leeward.FS, input, file);
}

/** A message names the file as its user knows it. */
const plain = message => message.replaceAll(CLIPS, "").replaceAll(RESULTS, "");

const calls = {
  open({file}) {
    mount(file);
    return leeward.open(input);
  },

  listen: ({choices, start, end, rate}) => leeward.listen(input, choices, start, end, rate),

  /** Once for each worker. `folder` names one in the browser's file system, if there is one to use. */
  async clean({file, choices, folder, wantsFile}) {
    let place = folder && await navigator.storage.getDirectory();
    for (const name of folder ?? []) place = await place.getDirectoryHandle(name, {create: true});
    const store = name => place ? DiskStore.open(place, name) : new BlobStore();
    const working = await store("working");
    const result = new GrowingFile(wantsFile ? await store("result") : new NoStore());
    mount(file);
    mountOutput(leeward.FS, RESULTS, result, working);
    const answer = leeward.clean(input, RESULTS, choices, {
      progress: progress => postMessage({news: {progress}}),
      overview: json => postMessage({news: {overview: JSON.parse(json)}}),
    });
    await working.close();
    await place?.removeEntry("working");
    return answer.error ? answer : {...answer, notes: answer.notes.map(plain), blob: await result.finish()};
  },
};

async function start(module) {
  leeward = await new Promise((resolve, reject) => createLeeward({
    instantiateWasm(imports, use) {
      WebAssembly.instantiate(module, imports).then(use, reject);
      return {};
    },
  }).then(resolve, reject));
  leeward.FS.mkdir(CLIPS);
}

onmessage = ({data: module}) => {
  const started = start(module);
  let last = Promise.resolve();
  onmessage = ({data}) => last = last.then(async () => {
    try {
      await started;
      const answer = await calls[data.call](data);
      answer.error &&= plain(answer.error);
      postMessage({answer}, answer.rows?.map(row => row.buffer));
    } catch (error) {
      postMessage({answer: {fault: error.message ?? String(error)}});
    }
  });
};
