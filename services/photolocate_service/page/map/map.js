// A map that works offline. `L` is Leaflet.

import { report } from "../dialogs.js";
import { addOutlines } from "./outlines.js";
import { addOverview } from "./overview.js";
import { addStreets } from "./streets.js";

export const MAX_ZOOM = 20;
const WORLD = [
  [-88, -220],
  [88, 220],
];

export const point = ({ lat, lon }) => L.latLng(lat, lon);

export const boundsOf = ({ west, south, east, north }) =>
  L.latLngBounds([south, west], [north, east]);

/** As the routes take it: WEST,SOUTH,EAST,NORTH. */
export function boxOf(bounds) {
  const within = (limit, value) => Math.max(-limit, Math.min(limit, value));
  const pole = (lat) => (Math.abs(lat) > 85 ? 90 * Math.sign(lat) : lat);
  const [west, east] = [bounds.getWest(), bounds.getEast()].map((lon) => within(180, lon));
  return [west, pole(bounds.getSouth()), east, pole(bounds.getNorth())].join(",");
}

export function frame(map, bounds, maxZoom = 19) {
  map.setMaxBounds(null); // Or a resize starts a slide back to the world, which outlasts the fit.
  map.invalidateSize({ animate: false });
  map.fitBounds(bounds, { maxZoom, padding: [48, 48], animate: false });
  map.setMaxBounds(WORLD);
}

export function createMap(element) {
  const map = L.map(element, { maxZoom: MAX_ZOOM, maxBounds: WORLD });
  map.setView([25, 0], 1);
  map.attributionControl.setPrefix('<a href="page/vendor/NOTICE.txt" target="_blank">Leaflet</a>');
  L.control.scale({ imperial: false }).addTo(map);
  map.attributionControl.addAttribution("Natural Earth");
  Promise.all([addOutlines(map), addOverview(map)]).catch(report);
  addStreets(map);
  new ResizeObserver(() => element.offsetWidth && map.invalidateSize()).observe(element);
  return map;
}

/** Leaflet's markers take focus, but only a mouse presses them. */
export function onPress(marker, label, action) {
  marker.on("add", () => (marker.getElement().ariaLabel = marker.getElement().title = label));
  marker.on("click", action);
  marker.on("keypress", ({ originalEvent: event }) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
  return marker;
}

/** A round marker with text in it. */
export function disc(className, size, text = "") {
  const label = document.createElement("span");
  label.textContent = text;
  return L.divIcon({ className: `disc ${className}`, iconSize: [size, size], html: label });
}
