// Street tiles. They tell a third party where the user is looking, so they are off until asked for.

import { html } from "../dom.js";

const TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
const CREDIT =
  '© <a href="https://www.openstreetmap.org/copyright" target="_blank">OpenStreetMap</a> contributors';
const updates = [];

export function addStreets(map) {
  const tiles = L.tileLayer(TILES, {
    attribution: CREDIT,
    maxNativeZoom: 19,
    maxZoom: map.getMaxZoom(),
    noWrap: true,
    bounds: [
      [-85, -180],
      [85, 180],
    ],
    referrerPolicy: "origin", // OpenStreetMap's servers require one.
  });
  const box = html("input", { type: "checkbox", onchange: () => choose(box.checked) });
  const warning = html("small", {}, "Tells OpenStreetMap where you look");
  const control = L.control({ position: "topright" });
  control.onAdd = () =>
    html("label", { className: "streets" }, box, html("span", {}, "Street map", warning));
  L.DomEvent.disableClickPropagation(control.addTo(map).getContainer());

  function update() {
    box.checked = sessionStorage.getItem("streets") === "true";
    if (box.checked) tiles.addTo(map);
    else tiles.remove();
  }
  updates.push(update);
  update();
}

function choose(wanted) {
  sessionStorage.setItem("streets", wanted);
  for (const update of updates) update();
}
