// A corner map that says where in the world a close-up is.

import { html } from "../dom.js";
import { addOutlines } from "./outlines.js";

const ZOOM = 2;

export async function addOverview(map) {
  const element = html("div", { className: "overview", inert: true });
  const control = L.control({ position: "bottomright" });
  control.onAdd = () => element;
  control.addTo(map);
  const overview = L.map(element, { zoomControl: false, attributionControl: false });
  function follow() {
    overview.invalidateSize({ pan: false });
    overview.setView(map.getCenter(), ZOOM, { animate: false });
  }
  map.on("moveend", follow);
  follow();
  await addOutlines(overview);
  follow(); // It may have come into view meanwhile.
}
