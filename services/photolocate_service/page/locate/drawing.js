// Two pictures, with their matched word groups outlined in like colours and joined.

import { html, svg } from "../dom.js";
import { paint } from "../pictures.js";

const COLOURS = [
  "#ffd60a",
  "#30e3ff",
  "#ff6fd8",
  "#7dff6b",
  "#ff9f43",
  "#b9a2ff",
  "#ff6b6b",
  "#5cffc9",
];
const MARGIN_PX = 7;
const COMPASS = Array.from({ length: 16 }, (_, n) => [
  Math.cos((n * Math.PI) / 8),
  Math.sin((n * Math.PI) / 8),
]);

let redraw = () => {};
const resizing = new ResizeObserver(() => redraw());

/** `pictures` are pairs of a blob and its caption. */
export async function drawPictures(holder, pictures, signal) {
  const canvases = await Promise.all(pictures.map(([blob]) => paint(html("canvas"), blob)));
  signal.throwIfAborted();
  const overlay = svg("svg", { "aria-hidden": "true" });
  const figures = canvases.map((canvas, n) => {
    const figure = html("figure", {}, canvas, html("figcaption", {}, pictures[n][1]));
    figure.style.setProperty("--shape", canvas.width / canvas.height);
    return figure;
  });
  holder.style.setProperty(
    "--shapes",
    canvases.reduce((sum, c) => sum + c.width / c.height, 0),
  );
  holder.replaceChildren(...figures, overlay);
  return { canvases, overlay };
}

export function drawMatching({ canvases, overlay }, { pairs }) {
  redraw = () => {
    const origin = overlay.getBoundingClientRect();
    if (!origin.width) return;
    const [own, its] = canvases.map((canvas) => {
      const { x, y, width, height } = canvas.getBoundingClientRect();
      return ([right, down]) => [x - origin.x + right * width, y - origin.y + down * height];
    });
    const placed = pairs.map((pair) => [pair.photo_words.map(own), pair.reference_words.map(its)]);
    const outlined = placed.filter(
      ([words], n) => n < COLOURS.length && (words.length > 2 || n < 3),
    );
    const others = placed.filter((pair) => !outlined.includes(pair));
    overlay.replaceChildren(
      svg("g", { class: "words" }, ...others.flat(2).map(dot)),
      ...outlined.map(drawPair),
    );
  };
  resizing.disconnect();
  resizing.observe(overlay);
}

function drawPair(sides, n) {
  return svg(
    "g",
    { class: "pair", color: COLOURS[n] },
    svg("path", { d: `M${middle(sides[0])}L${middle(sides[1])}` }),
    ...sides.map((words) => svg("polygon", { points: outline(words).join(" ") })),
    ...sides.flat().map(dot),
  );
}

const dot = ([cx, cy]) => svg("circle", { cx, cy, r: 1.8 });

const middle = (words) =>
  [0, 1].map((axis) => words.reduce((sum, word) => sum + word[axis], 0) / words.length);

/** A rounded hull: in each direction, a little beyond the furthest word. */
function outline(words) {
  return COMPASS.map(([dx, dy]) => {
    const reach = ([x, y]) => x * dx + y * dy;
    const [x, y] = words.reduce((far, word) => (reach(word) > reach(far) ? word : far));
    return [x + MARGIN_PX * dx, y + MARGIN_PX * dy];
  });
}
