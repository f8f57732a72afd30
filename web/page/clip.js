// A file that the user has added, with its settings and its result.

import {CleanerWorker, FileError, Stopped} from "./cleaner-worker.js";
import {timesOf} from "./marks.js";
import {discard, folderFor, isLarge} from "./storage.js";

const USUAL = {strength: 1, sensitivity: 0.5};
const FORMATS = "This page takes MP4, MOV, M4A, WAV, FLAC and MP3; the leeward command takes more.";

// Clips are cleaned side by side, with a core left for the player.
let freeCores = Math.max(1, Math.min((navigator.hardwareConcurrency ?? 1) - 1, 4));
const waiting = [];

async function onFreeCore(work, isUrgent) {
  if (freeCores > 0) --freeCores;
  else await new Promise(start => isUrgent ? waiting.unshift(start) : waiting.push(start));
  try {
    return await work();
  } finally {
    if (waiting.length > 0) waiting.shift()();
    else ++freeCores;
  }
}

/** A failure in words for the page's user, starting with the file's name. */
export function explain(file, error) {
  if (!(error instanceof FileError)) return `${file.name}: cannot be cleaned: ${error.message}`;
  const named = error.message.startsWith(`${file.name}: `) ? error.message : `${file.name}: ${error.message}`;
  const cause = named.slice(file.name.length).replace(/; choose another[^;]*$/, "");
  const advice = /cannot be read as audio|FFmpeg (cannot|decodes)/.test(cause) ? FORMATS :
    /No space left/.test(cause) ? "The browser has no more room: remove other clips, or use a window that is not private." :
    /I\/O error/.test(cause) ? "If it has been moved or changed, add it again." : "";
  return `${file.name}${cause}. ${advice}`.trim();
}

export class Clip {
  strength = USUAL.strength;
  sensitivity = USUAL.sensitivity;
  marks = [];

  /** From 0 to 1 while it is cleaned; null while it waits, and undefined when there is no work. */
  progress;
  /** For the viewer. Until the first result, it covers only what has been cleaned so far. */
  overview = null;
  /** The latest: {name, summary, notes, blob, folder, wasSaved}. `blob` is null if none was made. */
  result = null;
  hasWorked = false;
  error = "";
  wantsSaving = false;

  /** At each sensitivity, the gusts of all tracks with no marks. */
  #gusts = new Map();
  #latestGusts = [];
  #worker = null;
  #turn = 0;

  /** `onchange` gets this clip, and "state", "overview" or "gusts". */
  constructor(file, onchange) {
    this.file = file;
    this.tell = what => onchange(this, what);
  }

  /** As the C++ takes them. To force a stretch is to clean only that and the gusts. */
  get choices() {
    const forced = timesOf(this.marks, "force");
    const only = forced.length > 0 ? [...this.#gusts.get(this.sensitivity) ?? this.#latestGusts, ...forced] : null;
    return {strength: this.strength, sensitivity: this.sensitivity, only, keep: timesOf(this.marks, "keep")};
  }

  /** The options of `leeward clean` that do the same. */
  get options() {
    const {only, keep} = this.choices, ranges = times => times.map(ends => ends.map(s => +s.toFixed(6)).join("-")).join();
    return [
      ...Object.keys(USUAL).filter(name => this[name] !== USUAL[name]).map(name => `--${name} ${this[name]}`),
      ...only ? [`--only ${ranges(only)}`] : [],
      ...keep.length > 0 ? [`--keep ${ranges(keep)}`] : [],
    ];
  }

  /** Stops any work, and cleans with the settings as they are after `delayMs`. */
  async clean(delayMs = 0) {
    this.#stop();
    const turn = this.#turn;
    Object.assign(this, {progress: null, error: ""});
    this.tell("state");
    await new Promise(resume => setTimeout(resume, delayMs));
    try {
      const result = await onFreeCore(() => this.#work(turn), this.hasWorked);
      this.#dropResult();
      Object.assign(this, {result, hasWorked: true});
    } catch (error) {
      if (error instanceof Stopped) return;
      this.#dropResult();
      Object.assign(this, {error: explain(this.file, error), wantsSaving: false});
    }
    this.progress = undefined;
    if (this.wantsSaving) this.save();
    this.tell("state");
  }

  /** As soon as there is a file that fits the settings. */
  save() {
    this.wantsSaving = true;
    if (this.progress === undefined && !this.result?.blob) {
      this.clean();
    } else if (this.progress === undefined) {
      this.result.url ??= URL.createObjectURL(new Blob([this.result.blob], {type: "application/octet-stream"}));
      Object.assign(document.createElement("a"), {href: this.result.url, download: this.result.name}).click();
      this.result.wasSaved = true;
      this.wantsSaving = false;
    }
    this.tell("state");
  }

  close() {
    this.#stop();
    this.#dropResult();
  }

  #stop() {
    ++this.#turn;
    this.#worker?.stop();
  }

  #dropResult() {
    const {url, folder, wasSaved} = this.result ?? {};
    if (url) setTimeout(() => URL.revokeObjectURL(url), 60000);
    discard(folder, wasSaved);
    this.result = null;
  }

  async #work(turn) {
    const {sensitivity} = this;
    if (timesOf(this.marks, "force").length > 0 && !this.#gusts.has(sensitivity)) {
      this.#noteGusts(sensitivity, await this.#run(turn, {strength: 0, sensitivity, only: null, keep: []}, false, false));
      this.tell("gusts");
    }
    // A large file is not written again at each touch of a slider.
    const wantsFile = this.wantsSaving || !this.result || !isLarge(this.file), isPlain = this.marks.length === 0;
    const result = await this.#run(turn, this.choices, wantsFile, true);
    if (isPlain) this.#noteGusts(sensitivity, result);
    return result;
  }

  #noteGusts(sensitivity, {gusts}) {
    this.#gusts.set(sensitivity, this.#latestGusts = gusts);
  }

  async #run(turn, choices, wantsFile, isShown) {
    const folder = await folderFor(this.file);
    if (turn !== this.#turn) throw new Stopped();
    const worker = this.#worker = new CleanerWorker();
    let overview;
    const onnews = news => {
      this.progress = news.progress ?? this.progress;
      overview = news.overview ?? overview;
      if (news.overview && isShown && !this.hasWorked) this.#show(overview);
      this.tell("state");
    };
    try {
      const answer = await worker.call("clean", {file: this.file, choices, folder, wantsFile}, onnews);
      if (isShown && overview !== this.overview) this.#show(overview);
      if (!wantsFile) discard(folder, false);
      return {...answer, folder};
    } catch (error) {
      discard(folder, false);
      throw error;
    } finally {
      worker.stop();
    }
  }

  #show(overview) {
    this.overview = overview;
    this.tell("overview");
  }
}
