// Plays a clip before, after or removed. A worker cleans a few seconds at a time, just ahead of the
// listener, so memory does not grow with the clip. The input and the wind play together, and two gains
// choose what is heard; so a switch, or a change of strength, loses no sample.

import {CleanerWorker, Stopped} from "./cleaner-worker.js";

const RATE = 48000;
const PIECE_SECONDS = 6;
/** Each piece runs this far into the next, and they cross-fade. */
const FADE_SECONDS = 0.05;
const KEPT_PIECES = 5;
/** How far ahead sound must be scheduled. */
const LEAD_SECONDS = 0.04;

/** [input, wind], each in stereo. */
function buffersOf(rows, fadesIn) {
  const fade = FADE_SECONDS * RATE, own = PIECE_SECONDS * RATE;
  for (const row of rows) {
    for (let i = 0; i < fade; ++i) {
      if (fadesIn && i < row.length) row[i] *= i / fade;
      if (own + i < row.length) row[own + i] *= 1 - i / fade;
    }
  }
  return [0, 2].map(left => {
    const buffer = new AudioBuffer({numberOfChannels: 2, sampleRate: RATE, length: Math.max(rows[0].length, 1)});
    for (const side of [0, 1]) buffer.copyToChannel(rows[left + side], side);
    return buffer;
  });
}

export class Player {
  track = 1;
  playing = false;
  /** In seconds. */
  length = 0;
  /** Gets the clip and the error. */
  onfailure = () => {};

  #clip = null;
  #worker = null;
  #pieces = new Map();
  #context = null;
  #gains = [];
  #sources = new Set();
  #place = 0;
  /** When, on the context's clock, the clip's start played or would have. Null in silence. */
  #origin = null;
  #turn = 0;
  /** The output's, in seconds. It is read once a piece, since in Firefox each reading waits on the sound server. */
  #latency = 0;

  /** Whether the sound has started, and not only been asked for. */
  get sounding() { return this.#origin !== null; }

  get seconds() {
    if (!this.sounding) return this.#place;
    const heard = this.#context.currentTime - this.#latency - this.#origin;
    return Math.min(Math.max(heard, this.#place), this.length);
  }

  /** Gives {seconds, startSeconds}, or null if another clip is opened first or this one cannot be. */
  async open(clip) {
    this.pause();
    this.#worker?.stop();
    this.#pieces.clear();
    this.#place = this.length = 0;
    this.#clip = clip;
    if (!clip) return null;
    this.#worker = new CleanerWorker();
    return this.#worker.call("open", {file: clip.file}).catch(() => null);  // its cleaning says why
  }

  play() {
    if (!this.#context) {
      if (navigator.audioSession) navigator.audioSession.type = "playback";  // past an iPhone's mute switch
      this.#context = new AudioContext({sampleRate: RATE});
      this.#gains = [0, 1].map(() => new GainNode(this.#context, {gain: 0}));
      for (const gain of this.#gains) gain.connect(this.#context.destination);
    }
    this.#context.resume();
    if (this.#place >= this.length) this.#place = 0;
    this.playing = true;
    this.mix();
    this.#feed();
  }

  pause() {
    this.#place = this.seconds;
    this.#origin = null;
    this.playing = false;
    ++this.#turn;
    this.#silence(0);
  }

  seek(seconds) {
    const {playing} = this;
    this.pause();
    this.#place = seconds;
    if (playing && seconds < this.length) this.play();
  }

  choose(track) {
    this.track = track;
    this.mix();
  }

  /** Follows the track and the clip's strength. */
  mix() {
    const {strength} = this.#clip, weights = [[1, 0], [1, -strength], [0, strength]][this.track];
    this.#gains.forEach(({gain}, i) => gain.setTargetAtTime(weights[i], this.#context.currentTime, 0.005));
  }

  /** Follows the clip's other settings. The old sound plays until the new is ready. */
  refresh() {
    this.#pieces.clear();
    if (this.playing) this.#feed();
  }

  #piece(number) {
    if (!this.#pieces.has(number)) {
      const start = number * PIECE_SECONDS, choices = {...this.#clip.choices, strength: 1};
      const answer = this.#worker.call("listen", {choices, start, end: start + PIECE_SECONDS + FADE_SECONDS, rate: RATE});
      this.#pieces.set(number, answer.then(({rows}) => buffersOf(rows, number > 0)));
      if (this.#pieces.size > KEPT_PIECES) this.#pieces.delete(this.#pieces.keys().next().value);
    }
    return this.#pieces.get(number);
  }

  #silence(when) {
    for (const source of this.#sources) source.stop(when);
  }

  /** Schedules piece after piece, until another turn starts. */
  async #feed() {
    const turn = ++this.#turn, first = Math.floor(this.seconds / PIECE_SECONDS);
    const reach = async seconds => {
      while (turn === this.#turn && this.#context.currentTime < this.#origin + seconds) await new Promise(r => setTimeout(r, 50));
      return turn === this.#turn;
    };
    try {
      for (let number = first; ; ++number) {
        const buffers = await this.#piece(number), start = number * PIECE_SECONDS;
        if (turn !== this.#turn) return;
        this.#latency = this.#context.outputLatency ?? 0;
        // Times are whole samples, so that pieces add up exactly.
        const whole = seconds => Math.round(seconds * RATE) / RATE, soon = whole(this.#context.currentTime + LEAD_SECONDS);
        this.#origin ??= soon - whole(this.#place);
        if (number === first) this.#silence(soon);
        const when = Math.max(soon, this.#origin + start);
        buffers.forEach((buffer, i) => {
          const source = new AudioBufferSourceNode(this.#context, {buffer});
          source.onended = () => this.#sources.delete(source);
          source.connect(this.#gains[i]);
          source.start(when, Math.max(0, whole(when - this.#origin - start)));
          this.#sources.add(source);
        });
        if (buffers[0].duration <= PIECE_SECONDS) {
          if (!await reach(start + buffers[0].duration + this.#latency)) return;
          this.pause();
          this.#place = this.length;
          return;
        }
        if (!await reach(start)) return;
      }
    } catch (error) {
      if (error instanceof Stopped || turn !== this.#turn) return;
      this.pause();
      this.#pieces.clear();
      this.onfailure(this.#clip, error);
    }
  }
}
