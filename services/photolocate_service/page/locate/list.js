// The list of the user's photos, with the progress of the batch.

import { byId, html } from "../dom.js";
import { number, percent, position } from "../format.js";
import { paint, thumbnail } from "../pictures.js";

const THUMBNAIL_PX = 112;
const rows = new Map();

export function addRow(photo, select) {
  const picture = thumbnail((canvas) =>
    paint(canvas, photo.file, THUMBNAIL_PX).catch(async () =>
      paint(canvas, (await photo.preview()).jpeg, THUMBNAIL_PX),
    ),
  );
  const name = html("span", { className: "name" }, photo.name);
  const row = html("button", { title: photo.name, tabIndex: -1, onclick: select });
  row.append(picture, name, html("span", { className: "outcome" }));
  rows.set(photo, row);
  byId("photos").append(html("li", {}, row));
  showRow(photo);
}

export function showRow(photo) {
  const row = rows.get(photo);
  row.dataset.status = photo.movedTo ? "located" : photo.status;
  row.querySelector(".outcome").textContent = outcome(photo);
}

/** Only this row is a tab stop. The arrow keys reach the others. */
export function markSelected(selected) {
  for (const [photo, row] of rows) {
    row.ariaCurrent = photo === selected ? "true" : null;
    row.tabIndex = photo === selected ? 0 : -1;
  }
  const [row, list] = [rows.get(selected), byId("photos")];
  if (list.contains(document.activeElement)) row.focus();
  // Not `scrollIntoView`, which on a phone would also scroll the page away from the answer.
  const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
  const past = (start, end) =>
    Math.min(0, inner[start] - outer[start]) || Math.max(0, inner[end] - outer[end]);
  list.scrollBy(past("left", "right"), past("top", "bottom"));
}

export function showTally(photos) {
  const count = (status) => photos.filter((photo) => photo.status === status).length;
  const answered = photos.length - count("waiting");
  const parts = Object.entries({ located: "located", unknown: "unknown", error: "failed" })
    .filter(([status]) => count(status))
    .map(([status, word]) => `${number(count(status))} ${word}`);
  const busy = answered < photos.length;
  if (busy) parts.unshift(`${number(answered)} of ${number(photos.length)}`);
  byId("tally").textContent = parts.join(" · ");
  byId("frame-all").hidden = count("located") < 2;
  Object.assign(byId("progress"), { max: photos.length || 1, value: answered, hidden: !busy });
}

export function clearRows() {
  rows.clear();
  byId("photos").replaceChildren();
}

function outcome(photo) {
  const { status, result } = photo;
  if (photo.isSaved) return "✓ In the library";
  if (photo.movedTo) return `${photo.accepted ? "✓ " : ""}Placed by you`;
  if (status !== "located")
    return { waiting: "Waiting…", unknown: "Unknown", error: "Failed" }[status];
  const where = photo.label || result.near || position(result);
  return `${photo.accepted ? "✓ " : ""}${percent(result.confidence)} · ${where}`;
}
