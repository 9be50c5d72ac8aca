// The references in view, gathered by the service, so a library of any size is a few markers.

import { json } from "../api.js";
import { report } from "../dialogs.js";
import { latestOnly } from "../dom.js";
import { counted, shortName } from "../format.js";
import { libraryEvents } from "../summary.js";
import { boundsOf, boxOf, disc, frame, onPress, point } from "./map.js";

const OVERLAP_PX = 38;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

/** `choose` is called with a marker when it is pressed. Without it, they are only a backdrop. */
export function addReferences(map, choose = null) {
  const [layer, next] = [L.layerGroup().addTo(map), latestOnly()];
  map.createPane("references");

  async function load() {
    if (!map.getContainer().offsetWidth) return;
    // Finer cells for a backdrop, where close up each reference should be a dot of its own.
    const zoom = map.getZoom() + (choose || map.getZoom() < 14 ? 0 : 2);
    const query = { box: boxOf(map.getBounds().pad(0.1)), zoom };
    const markers = await json("markers", { query, signal: next() });
    if (map.getPane("references").contains(document.activeElement)) map.getContainer().focus();
    layer.clearLayers();
    const apartPx = zoom === map.getZoom() ? OVERLAP_PX : 0;
    for (const marker of separated(map, markers, apartPx))
      draw(marker, apartPx, choose).addTo(layer);
  }
  const refresh = () => load().catch(report);
  map.on("moveend", refresh);
  libraryEvents.addEventListener("change", refresh);
  return refresh;
}

export async function frameLibrary(map) {
  const markers = await json("markers");
  if (!markers.length) return;
  frame(
    map,
    markers.reduce((all, { box }) => all.extend(boundsOf(box)), boundsOf(markers[0].box)),
    18,
  );
}

/** Markers of neighbouring cells may overlap. The larger takes in the smaller. */
function separated(map, markers, apartPx) {
  const kept = [];
  for (const marker of markers.toSorted((a, b) => b.photos - a.photos)) {
    const [at, bounds] = [map.project(point(marker)), boundsOf(marker.box)];
    const larger = kept.find((other) => other.at.distanceTo(at) < apartPx);
    if (larger) {
      larger.photos += marker.photos;
      larger.bounds.extend(bounds);
    } else kept.push({ ...marker, at, bounds });
  }
  return kept;
}

function draw(marker, numbered, choose) {
  const { photos, newest } = marker;
  const text = photos < 1000 ? String(photos) : compact.format(photos);
  const icon =
    numbered && photos > 1
      ? disc("cluster", Math.min(38, 25 + 3 * Math.log10(photos)), text)
      : disc("reference", choose ? 18 : 9);
  const drawn = L.marker(point(marker), {
    icon,
    pane: "references",
    interactive: !!choose,
    keyboard: !!choose,
  });
  const label = photos > 1 ? counted(photos, "reference") : shortName(newest);
  return choose ? onPress(drawn, label, () => choose(marker)) : drawn;
}
