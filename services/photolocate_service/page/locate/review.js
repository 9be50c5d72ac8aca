// Accepting or correcting an answer, and adding the photo to the library.

import { finished, json, photoPath, submit } from "../api.js";
import { confirmed, report } from "../dialogs.js";
import { byId, html } from "../dom.js";
import { distance, position } from "../format.js";
import { point } from "../map/map.js";
import { libraryChanged } from "../summary.js";

const form = byId("review");
const { lat, lon, place } = form.elements;
let shown = null;
let filled = []; // The photo, and its pin, that the coordinates were last filled in from.

export function startReview(accepted) {
  form.onsubmit = (event) => event.preventDefault();
  lat.onchange = lon.onchange = () => {
    if (lat.validity.valid && lon.validity.valid)
      shown.moveTo({ lat: lat.valueAsNumber, lon: lon.valueAsNumber });
  };
  place.oninput = () => shown.update({ place: place.value });
  byId("reset").onclick = () => {
    shown.update({ movedTo: null, place: null, accepted: false });
    lat.focus();
  };
  byId("accept").onclick = () => {
    if (!form.reportValidity()) return;
    shown.update({ accepted: true });
    accepted();
  };
  byId("add").onclick = () => form.reportValidity() && !shown.saving && add(shown);
}

export function showReview(photo) {
  shown = photo;
  if ((form.hidden = !photo.result)) return;
  // Half a position that is being typed must outlast other updates.
  if (filled[0] !== photo || filled[1] !== photo.movedTo) {
    [lat.value, lon.value] = [photo.position?.lat ?? "", photo.position?.lon ?? ""];
  }
  filled = [photo, photo.movedTo];
  if (place.value !== photo.label) place.value = photo.label;
  byId("review-hint").textContent = hint(photo);
  byId("accept").textContent = photo.accepted ? "✓ Accepted" : "Accept";
  byId("accept").disabled = byId("add").disabled = !photo.position;
  byId("add").textContent = photo.saving
    ? "Adding…"
    : photo.savedAs
      ? "Update in library"
      : "Add to library";
  byId("reset").hidden = !photo.movedTo && !photo.accepted && photo.place === null;
  const link = photo.savedAs && html("a", { href: `#library/${photo.savedAs.id}` }, "Open it");
  byId("review-state").replaceChildren(
    ...(link ? [`In the library at ${position(photo.savedAs)}. `, link] : []),
  );
  showOwnPosition(photo).catch(() => {}); // The evidence reports a preview that fails.
}

const apart = (a, b) => distance(point(a).distanceTo(point(b)));

function hint({ movedTo, estimate }) {
  if (movedTo)
    return estimate ? `You moved the pin ${apart(movedTo, estimate)}.` : "You placed this pin.";
  return estimate
    ? "Drag the pin to correct it."
    : "If you know where it is, click the map or type it here.";
}

async function showOwnPosition(photo) {
  const line = byId("own-position");
  line.hidden = true;
  const own = (await photo.preview()).position;
  if (!own || shown !== photo || (photo.position && point(own).equals(point(photo.position))))
    return;
  line.hidden = false;
  line.firstChild.textContent = photo.position
    ? `The file’s own GPS position is ${apart(own, photo.position)} from the pin.`
    : "The file has a GPS position of its own.";
  line.lastChild.onclick = () => photo.moveTo(own);
}

async function add(photo) {
  const query = { ...photo.position, name: photo.name, place: photo.label };
  photo.update({ saving: true });
  try {
    if (!photo.savedAs && !(await mayReplace(photo))) return;
    const savedAs = await finished(await submit("photos", photo.file, { query }));
    photo.update({ savedAs });
    if (photo.isSaved) photo.update({ accepted: true });
    await libraryChanged();
  } catch (error) {
    report(error);
  } finally {
    photo.update({ saving: false });
  }
}

/** Adding a reference again overwrites its position, which may be better than this estimate. */
async function mayReplace(photo) {
  const { id } = await photo.preview();
  const stored = await json(photoPath(id)).catch((error) => {
    if (error.status !== 404) throw error;
  });
  if (!stored) return true;
  const detail = `Its position there, ${position(stored)}, is ${apart(stored, photo.position)} from the pin.`;
  return confirmed("This photo is already a reference", detail, "Replace its position");
}
