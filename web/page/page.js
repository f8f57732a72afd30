// Joins the page's elements to the clips, the player and the viewer.

import {loaded} from "./cleaner-worker.js";
import {Clip, explain} from "./clip.js";
import {withMark} from "./marks.js";
import {keepPage} from "./offline.js";
import {Player} from "./player.js";

/** After a change, the whole clip is cleaned again once the user has been still for this long. */
const SETTLING_MS = 600;
const LABELS = {keep: "Keep", force: "Force"};
const SLIDERS = ["strength", "sensitivity"];

const find = selector => document.querySelector(selector);
const video = find("video");
const player = new Player();
const viewer = new Viewer(find("#viewer"), player);
/** Each clip's row. */
const rows = new Map();
let chosen = null;
/** What the chosen clip's file states. */
let stated = null;

// The list of clips.

function addClips(files) {
  const clips = [...files].map(file => new Clip(file, follow));
  for (const clip of clips) {
    const row = find("#clip").content.firstElementChild.cloneNode(true), {name} = clip.file;
    Object.assign(row.querySelector(".name"), {textContent: name, title: name, onclick: () => choose(clip)});
    Object.assign(row.querySelector(".save"), {title: name, onclick: () => clip.save()});
    row.querySelector(".remove").setAttribute("aria-label", `Remove ${name}`);
    row.querySelector(".remove").onclick = () => removeClip(clip);
    rows.set(clip, find("#clips").appendChild(row));
    clip.clean();
  }
  document.body.classList.toggle("empty", rows.size === 0);
  if (clips.length > 0) choose(clips[0]);
}

function removeClip(clip) {
  clip.close();
  rows.get(clip).remove();
  rows.delete(clip);
  document.body.classList.toggle("empty", rows.size === 0);
  if (clip === chosen) chooseAnother();
  (rows.get(chosen)?.querySelector(".name") ?? find("#files")).focus();
}

function stateOf({error, progress, result, wantsSaving}) {
  if (error) return error;
  if (wantsSaving) return "Saving…";
  if (progress !== undefined) return result ? "Updating…" : progress === null ? "Waiting…" : "Cleaning…";
  const summary = result.summary.startsWith("copied") ? "No wind removed: the file is as it was" :
    result.summary[0].toUpperCase() + result.summary.slice(1);
  return [`${result.wasSaved ? "Saved. " : ""}${summary}.`, ...result.notes].join("\n");
}

function showRow(clip) {
  const row = rows.get(clip), bar = row.querySelector("progress"), state = row.querySelector("[role=status]");
  bar.hidden = clip.progress === undefined;
  bar.value = clip.progress ?? 0;
  if (state.textContent !== stateOf(clip)) state.textContent = stateOf(clip);
  state.classList.toggle("error", clip.error !== "");
  row.querySelector(".save").hidden = !clip.hasWorked;
  row.querySelector(".name").disabled = isUnusable(clip);
}

/** One that has failed after a result may do better with other settings, or more room. */
const isUnusable = clip => clip.error !== "" && !clip.hasWorked;

function follow(clip, what) {
  showRow(clip);
  if (clip !== chosen) return;
  if (isUnusable(clip)) chooseAnother();
  else if (what === "overview" || (what === "state" && clip.progress === undefined)) draw();
  else if (what === "gusts") listenAgain();
}

// The chosen clip.

function chooseAnother() {
  choose([...rows.keys()].find(clip => !isUnusable(clip)) ?? null);
}

async function choose(clip) {
  if (clip === chosen) return;
  chosen = clip;
  stated = null;
  for (const [other, row] of rows) row.querySelector(".name").setAttribute("aria-current", other === clip);
  find("#trouble").textContent = "";
  showPicture(clip?.file);
  const opening = player.open(clip);
  if (!clip) return void (find("#editor").hidden = true);
  for (const name of SLIDERS) find(`#${name}`).value = Math.round(100 * clip[name]);
  find("#from").value = find("#to").value = "";
  draw();
  const facts = await opening;
  if (!facts || clip !== chosen) return;
  stated = facts;
  find("#editor").hidden = false;
  draw();
}

function draw() {
  const {overview, hasWorked} = chosen;
  player.length = hasWorked ? overview.seconds : Math.max(overview?.seconds ?? 0, stated?.seconds ?? 0);
  viewer.draw(overview, player.length);
  showSettings();
}

function showSettings() {
  for (const name of SLIDERS) find(`output[for=${name}]`).value = `${find(`#${name}`).value}%`;
  find("#command").textContent = ["leeward clean FILE", ...chosen.options].join(" ");
  const stretch = stretchNow();
  viewer.mark([...chosen.marks.map(mark => ({...mark, label: LABELS[mark.kind]})), ...stretch ? [{kind: "chosen", ...stretch}] : []]);
  for (const kind in LABELS) find(`#${kind}`).disabled = !stretch;
  showMarks(chosen.marks);
}

let shownMarks;
function showMarks(marks) {
  if (marks === shownMarks) return;  // their buttons keep the focus
  shownMarks = marks;
  find("#marks").replaceChildren(...marks.map(mark => {
    const item = document.createElement("li"), button = item.appendChild(document.createElement("button"));
    const text = `${LABELS[mark.kind]} ${Viewer.clock(mark.start)} to ${Viewer.clock(mark.end)}`;
    Object.assign(button, {className: mark.kind, textContent: `${text} ×`});
    button.setAttribute("aria-label", `Undo: ${text}`);
    button.onclick = () => setMarks(marks.filter(other => other !== mark));
    return item;
  }));
}

function stretchNow() {
  const start = Math.max(find("#from").valueAsNumber, 0), end = Math.min(find("#to").valueAsNumber, player.length);
  return start < end ? {start, end} : null;
}

function setEnds(ends) {
  for (const name in ends) find(`#${name}`).value = +ends[name].toFixed(2);
  showSettings();
}

function mark(kind) {
  const stretch = stretchNow();
  if (!stretch) return;
  find("#from").value = find("#to").value = "";
  setMarks(withMark(chosen.marks, {kind, ...stretch}));
}

function setMarks(marks) {
  chosen.marks = marks;
  chosen.clean(SETTLING_MS);
  listenAgain();
  find(".timeline").focus({preventScroll: true});
}

function listenAgain() {
  player.refresh();
  showSettings();
}

// The picture, which is silent and follows the player.

function showPicture(file) {
  URL.revokeObjectURL(video.src);
  video.removeAttribute("src");
  find("#screen p").textContent = "";
  const mayHaveOne = file && !file.type.startsWith("audio/");
  find("#editor").classList.toggle("sound", !mayHaveOne);
  if (mayHaveOne) video.src = URL.createObjectURL(file);
  else video.load();
}

function followWithPicture() {
  if (video.readyState === 0 || video.videoWidth === 0 || video.seeking) return;
  const wanted = Math.min(player.seconds + (stated?.startSeconds ?? 0), video.duration), late = wanted - video.currentTime;
  const runs = player.sounding && wanted < video.duration && !video.ended;
  if (!runs) video.pause();
  else if (video.paused) video.play().catch(() => {});  // a quick pause rejects it
  // A jump takes time, and so would never catch up. A small lag is made up by speed.
  if (Math.abs(late) > (runs ? 0.6 : 0.05)) video.currentTime = wanted;
  const rate = !runs || Math.abs(late) < 0.03 ? 1 : late > 0 ? 1.25 : 0.8;
  if (video.playbackRate !== rate) video.playbackRate = rate;
}

video.onerror = video.onloadedmetadata = () => {
  if (video.videoWidth > 0) return;
  find("#screen p").textContent = "This browser cannot show the picture. The saved file keeps it all the same.";
  find("#editor").classList.toggle("sound", !chosen?.file.type.startsWith("video/"));
};
video.onseeked = viewer.onshow = followWithPicture;
video.onclick = () => viewer.toggle();

// What the user does.

find("#files").onchange = ({target}) => {
  addClips(target.files);
  target.value = "";
};
addEventListener("dragover", event => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", event => event.relatedTarget || document.body.classList.remove("dropping"));
addEventListener("drop", event => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  addClips(event.dataTransfer.files);
});

let settling;
for (const name of SLIDERS) {
  find(`#${name}`).oninput = ({target}) => {
    chosen[name] = target.valueAsNumber / 100;
    chosen.clean(SETTLING_MS);
    player.mix();
    showSettings();
    if (name !== "sensitivity") return;
    clearTimeout(settling);
    settling = setTimeout(() => player.refresh(), SETTLING_MS / 4);
  };
}
viewer.onchoose = (from, to) => setEnds({from, to});
find("#from").oninput = find("#to").oninput = showSettings;
for (const kind in LABELS) find(`#${kind}`).onclick = () => mark(kind);
addEventListener("keydown", event => {
  if (!chosen || !Viewer.isShortcut(event)) return;
  const keys = {i: () => setEnds({from: player.seconds}), o: () => setEnds({to: player.seconds}), k: () => mark("keep"), f: () => mark("force")};
  keys[event.key.toLowerCase()]?.();
});
player.onfailure = (clip, error) => find("#trouble").textContent = explain(clip.file, error);

find("#unserved").remove();
loaded.then(async () => {
  find("#ready").textContent = "It works offline while it stays open.";
  if (await keepPage()) find("#ready").textContent = "It now works offline.";
}, error => {
  find("#ready").textContent = "";
  find("#trouble").textContent = error instanceof WebAssembly.CompileError ?
    "This browser cannot run the page, which needs WebAssembly with SIMD and exceptions. Try a newer one." :
    `The page did not finish loading (${error.message}). Load it again.`;
});
