// The Library section: the references on a map, and a page of those in view.

import { json } from "../api.js";
import { report } from "../dialogs.js";
import { byId, html, latestOnly } from "../dom.js";
import { counted, number, position, shortName } from "../format.js";
import { boxOf, createMap, frame, MAX_ZOOM, point } from "../map/map.js";
import { addReferences, frameLibrary } from "../map/references.js";
import { referenceThumbnail } from "../pictures.js";
import { libraryEvents } from "../summary.js";
import { openReference } from "./reference.js";

const PAGE = 24;

const map = createMap(byId("library-map"));
const refreshMarkers = addReferences(map, choose);
const next = latestOnly();
let framed = false;
let spot = null; // The bounds of a marker that no zoom can split, while its references are listed.
let cursors = [null]; // Of each page up to the one shown.
let following = null;

export async function show(id) {
  if (framed) {
    refreshMarkers();
    list();
  } else {
    framed = true;
    await frameLibrary(map);
    list();
  }
  if (id) {
    history.replaceState(null, "", "#library");
    await open(id);
  }
}

const open = (id) =>
  openReference(id, (reference) => frame(map, point(reference).toBounds(20), MAX_ZOOM)).catch(
    report,
  );

function choose({ photos, newest, bounds }) {
  if (photos === 1) return open(newest.id);
  const isSpot = map.getZoom() === MAX_ZOOM || bounds.getNorthEast().equals(bounds.getSouthWest());
  if (!isSpot) {
    const zoom = Math.max(map.getZoom() + 1, map.getBoundsZoom(bounds, false, L.point(96, 96)));
    return map.setView(bounds.getCenter(), zoom);
  }
  restart(bounds);
}

function restart(bounds = null) {
  [spot, cursors] = [bounds, [null]];
  list();
}

async function list() {
  if (byId("library-view").hidden) return;
  const query = { box: boxOf(spot ?? map.getBounds()), cursor: cursors.at(-1), limit: PAGE };
  const page = await json("photos", { query, signal: next() }).catch(report);
  if (!page) return;
  if (!page.photos.length && cursors.length > 1) return turn(cursors.slice(0, -1));
  const before = PAGE * (cursors.length - 1);
  following = page.next;
  byId("in-view").textContent =
    `${counted(page.total, "reference")} ${spot ? "at this spot" : "in view"}`;
  byId("page-range").textContent = `${number(before + 1)}–${number(before + page.photos.length)}`;
  byId("newer").disabled = cursors.length === 1;
  byId("older").disabled = following === null;
  byId("pager").hidden = page.total <= PAGE && cursors.length === 1;
  showCards(page.photos);
}

let cards = new Map();

/** Cards that stay in view are kept, so panning does not load their pictures again. */
function showCards(references) {
  const keys = references.map((reference) => JSON.stringify(reference));
  if (keys.join() === [...cards.keys()].join()) return;
  cards = new Map(keys.map((key, n) => [key, cards.get(key) ?? card(references[n])]));
  byId("references").replaceChildren(...cards.values());
  byId("references").scrollTop = 0;
}

function card(reference) {
  const button = html(
    "button",
    { title: reference.source, onclick: () => open(reference.id) },
    referenceThumbnail(reference.id),
    html("span", { className: "name" }, shortName(reference)),
    html("span", { className: "outcome" }, reference.place ?? position(reference)),
  );
  return html("li", {}, button);
}

function turn(to) {
  cursors = to;
  list();
}

map.on("moveend", () => restart());
libraryEvents.addEventListener("change", list);
byId("show-all").onclick = () => frameLibrary(map).then(() => restart(), report);
byId("newer").onclick = () => cursors.length > 1 && turn(cursors.slice(0, -1));
byId("older").onclick = () => following !== cursors.at(-1) && turn([...cursors, following]);
