// Countries, from a file that ships with the page.

const LAST_ZOOM = 9; // Any closer, and a coast drawn at 1:50 million puts harbours out at sea.
const dark = matchMedia("(prefers-color-scheme: dark)");
let loading;

export async function addOutlines(map) {
  const rings = await (loading ??= loadRings());
  const renderer = L.canvas({ pane: "outlines", padding: 0.5 });
  map.createPane("outlines");
  const land = L.polygon(rings, { renderer, interactive: false, weight: 0.8, fillOpacity: 1 });

  function colour() {
    const colours = getComputedStyle(document.body);
    land.setStyle({
      color: colours.getPropertyValue("--border-line"),
      fillColor: colours.getPropertyValue("--land"),
    });
  }
  function update() {
    const close = map.getZoom() > LAST_ZOOM;
    map.getContainer().classList.toggle("close-up", close);
    if (close || !map.getSize().x) land.remove();
    else land.addTo(map);
  }
  map.on("zoomend resize", update);
  dark.addEventListener("change", colour);
  colour();
  update();
}

async function loadRings() {
  const world = await (await fetch("page/vendor/world-atlas/countries-50m.json")).json();
  return topojson
    .feature(world, world.objects.countries)
    .features.flatMap(({ geometry }) =>
      geometry.coordinates.flat(geometry.type === "Polygon" ? 0 : 1),
    )
    .flatMap(flatten)
    .map((ring) => ring.map((spot) => L.latLng(spot)));
}

/** A ring on the sphere, as rings on the plane: one on each side if it crosses longitude 180. */
function flatten(ring) {
  let last = ring[0][0];
  const points = ring.map(([lon, lat]) => [
    lat,
    (last = lon + 360 * Math.round((last - lon) / 360)),
  ]);
  if (Math.abs(last - ring[0][0]) > 180) {
    // It goes round the pole. Antarctica has one such ring for its coast, and one at the pole itself.
    return ring.some(([, lat]) => lat > -85) ? [[...points, [-90, last], [-90, ring[0][0]]]] : [];
  }
  const beyond = points.find(([, lon]) => Math.abs(lon) > 180.01);
  if (!beyond) return [points];
  return [0, 360 * Math.sign(beyond[1])].map((shift) =>
    points.map(([lat, lon]) => [lat, lon - shift]).filter(([, lon]) => Math.abs(lon) < 180.01),
  );
}
