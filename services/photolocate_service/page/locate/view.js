// The Locate section: which photos there are, and which one is shown.

import { confirmed, report } from "../dialogs.js";
import { byId } from "../dom.js";
import { frameLibrary } from "../map/references.js";
import { libraryEvents } from "../summary.js";
import { showAnswer } from "./answer.js";
import { download } from "./download.js";
import { listMatches, showEvidence } from "./evidence.js";
import { onPhotos } from "./intake.js";
import { addRow, clearRows, markSelected, showRow, showTally } from "./list.js";
import { Photo } from "./photo.js";
import { Pins } from "./pins.js";
import { showReview, startReview } from "./review.js";
import { locateAll } from "./sending.js";

const MATCHES_SHOWN = 5;
const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

const view = byId("locate-view");
const pins = new Pins(select, chooseMatch);
const unsaved = new Set(); // Photos reviewed since the last download.
let photos = [];
let selected = null;
let shownStatus = null;
let sending = new AbortController();

const matches = () => selected.result?.matches.slice(0, MATCHES_SHOWN) ?? [];

export async function show() {
  if (selected) pins.frame(selected, matches());
  else await frameLibrary(pins.map);
  pins.refresh();
}

function receive(files) {
  if (!files.length) return;
  const added = files.map((file) => new Photo(file, changed));
  photos = photos.concat(added);
  view.classList.add("has-photos");
  for (const photo of added) addRow(photo, () => select(photo));
  showTally(photos);
  select(added[0]);
  locateAll(added, sending.signal);
  if (view.hidden) location.hash = "locate";
}

function changed(photo) {
  if (!photos.includes(photo)) return;
  if ((photo.accepted || photo.movedTo) && !photo.isSaved) unsaved.add(photo);
  else unsaved.delete(photo);
  showRow(photo);
  showTally(photos);
  pins.showDot(photo);
  if (photo !== selected) return;
  if (photo.status !== shownStatus) return select(photo);
  showReview(photo);
  pins.showPin(photo);
}

function select(photo) {
  [selected, shownStatus] = [photo, photo.status];
  markSelected(photo);
  showAnswer(photo, retry);
  showReview(photo);
  listMatches(photo, matches(), chooseMatch);
  if (!view.hidden) pins.frame(photo, matches());
  pins.showPin(photo);
  chooseMatch(0);
}

function chooseMatch(index) {
  pins.showMatches(matches(), index, selected.status === "unknown");
  showEvidence(selected, matches()[index], index);
}

function step(by) {
  const photo = photos[photos.indexOf(selected) + by];
  if (photo) select(photo);
}

/** Whatever kept this photo from the service kept others too. */
function retry() {
  const again = photos.filter((photo) => photo.error && !photo.isUnreadable);
  for (const photo of again) photo.update({ error: null });
  locateAll(again, sending.signal);
}

const hasWork = () => unsaved.size > 0 || photos.some((photo) => photo.status === "waiting");

async function clear() {
  const detail = "Answers still to come, and reviews that you have not downloaded, will be lost.";
  if (hasWork() && !(await confirmed("Clear these photos?", detail, "Clear"))) return;
  sending.abort();
  [photos, selected, sending] = [[], null, new AbortController()];
  unsaved.clear();
  clearRows();
  showEvidence(null);
  view.classList.remove("has-photos");
  byId("choose").focus();
  await pins.clear();
}

onPhotos(receive);
startReview(() => step(1));
byId("frame-all").onclick = () => pins.frameAll();
byId("clear").onclick = () => clear().catch(report);
byId("photos").onkeydown = (event) => {
  if (!STEPS[event.key]) return;
  event.preventDefault();
  step(STEPS[event.key]);
};
for (const button of document.querySelectorAll("[data-format]")) {
  button.onclick = () =>
    download(photos, button.dataset.format).then(() => unsaved.clear(), report);
}
libraryEvents.addEventListener("change", ({ detail: removedId }) => {
  for (const photo of photos) if (photo.savedAs?.id === removedId) photo.update({ savedAs: null });
});
addEventListener("beforeunload", (event) => hasWork() && event.preventDefault());
