// Answers on the map: a dot for each photo, and the selected one's pin, radius and references.

import { byId, html } from "../dom.js";
import { shortName } from "../format.js";
import { createMap, disc, frame, onPress, point } from "../map/map.js";
import { addReferences, frameLibrary } from "../map/references.js";

const NUDGES_PX = { ArrowLeft: [-4, 0], ArrowRight: [4, 0], ArrowUp: [0, -4], ArrowDown: [0, 4] };
const NEARBY_M = 300; // References further from the answer than this are not framed with it.

export class Pins {
  #dots = new Map();
  #photo = null;

  constructor(selectPhoto, selectMatch) {
    Object.assign(this, { selectPhoto, selectMatch, map: createMap(byId("locate-map")) });
    this.refresh = addReferences(this.map);
    const legend = L.control({ position: "bottomleft" });
    legend.onAdd = () =>
      html(
        "div",
        { className: "legend" },
        html("span", {}, "Your photos"),
        html("span", {}, "References"),
      );
    legend.addTo(this.map);
    this.matches = L.layerGroup().addTo(this.map);
    this.radius = L.circle([0, 0], { radius: 1, className: "radius", interactive: false });
    const image = html("img", { src: "page/icon.svg", alt: "" });
    const icon = L.divIcon({
      className: "pin",
      html: image,
      iconSize: [38, 38],
      iconAnchor: [19, 37],
    });
    const title = "The photo’s position: drag it, or use the arrow keys";
    this.pin = L.marker([0, 0], {
      icon,
      title,
      draggable: true,
      autoPan: true,
      zIndexOffset: 3000,
    });
    this.pin.on("dragend", () => this.#move(this.pin.getLatLng()));
    this.pin.on("keydown", ({ originalEvent: event }) => {
      if (!NUDGES_PX[event.key]) return;
      event.preventDefault();
      this.#move(
        this.map.unproject(this.map.project(this.pin.getLatLng()).add(NUDGES_PX[event.key])),
      );
    });
    this.map.on(
      "click",
      ({ latlng }) => this.#photo?.result && !this.#photo.position && this.#move(latlng),
    );
  }

  #move(to) {
    this.#photo.moveTo({ lat: to.lat, lon: to.wrap().lng });
  }

  showDot(photo) {
    this.#dots.get(photo)?.remove();
    this.#dots.delete(photo);
    if (!photo.position) return;
    const options = { radius: 5, className: "answer-dot", bubblingMouseEvents: false };
    const dot = L.circleMarker(point(photo.position), options).bindTooltip(
      html("span", {}, photo.name),
    );
    this.#dots.set(photo, dot.on("click", () => this.selectPhoto(photo)).addTo(this.map));
  }

  showPin(photo) {
    this.#photo = photo;
    const { position, estimate, result } = photo ?? {};
    if (estimate) this.radius.setLatLng(point(estimate)).setRadius(result.radius_m).addTo(this.map);
    else this.radius.remove();
    if (!position) return this.pin.remove();
    this.pin.setLatLng(point(position)).addTo(this.map);
    this.map.panInside(point(position), { padding: [30, 44], animate: false });
  }

  showMatches(matches, chosen, areGuesses) {
    const focused = this.matches.getLayers().some((m) => m.getElement() === document.activeElement);
    this.matches.clearLayers();
    matches.forEach((match, n) => {
      const className = `match ${areGuesses ? "guess" : ""} ${n === chosen ? "chosen" : ""}`;
      const icon = disc(className, 22, `${n + 1}${areGuesses ? "?" : ""}`);
      const marker = L.marker(point(match), {
        icon,
        zIndexOffset: n === chosen ? 2000 : 1000 - 30 * n,
      });
      const label = `${areGuesses ? "Guess" : "Reference"} ${n + 1}: ${shortName(match)}`;
      onPress(marker, label, () => this.selectMatch(n)).addTo(this.matches);
      if (focused && n === chosen) marker.getElement().focus();
    });
  }

  /** Bring a photo's answer, or its guesses, into view. */
  frame({ position, result }, matches) {
    const spots = matches.map(point);
    if (!position) return spots.length && frame(this.map, L.latLngBounds(spots), 17);
    const centre = point(position);
    const bounds = centre.toBounds(2 * (result.radius_m ?? 50));
    for (const spot of spots) if (spot.distanceTo(centre) < NEARBY_M) bounds.extend(spot);
    frame(this.map, bounds);
  }

  frameAll() {
    const spots = [...this.#dots.values()].map((dot) => dot.getLatLng());
    if (spots.length) frame(this.map, L.latLngBounds(spots));
  }

  async clear() {
    for (const dot of this.#dots.values()) dot.remove();
    this.#dots.clear();
    this.matches.clearLayers();
    this.showPin(null);
    await frameLibrary(this.map);
  }
}
