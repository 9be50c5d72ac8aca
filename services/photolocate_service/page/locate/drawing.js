// Two pictures, with their matched word groups ringed in like colours and joined.

import { html, svg } from "../dom.js";
import { paint } from "../pictures.js";

const COLOURS = ["#ffd60a", "#30e3ff", "#ff6fd8", "#7dff6b", "#ff9f43", "#b9a2ff", "#ff6b6b", "#5cffc9"];
const RING_MARGIN_PX = 6;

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
  holder.style.setProperty("--shapes", canvases.reduce((sum, c) => sum + c.width / c.height, 0));
  holder.replaceChildren(...figures, overlay);
  return { canvases, overlay };
}

export function drawMatching({ canvases, overlay }, { pairs }) {
  redraw = () => {
    const origin = overlay.getBoundingClientRect();
    const [own, its] = canvases.map((canvas) => {
      const { x, y, width, height } = canvas.getBoundingClientRect();
      return ([right, down]) => [x - origin.x + right * width, y - origin.y + down * height];
    });
    const placed = pairs.map((pair) => [pair.photo_words.map(own), pair.reference_words.map(its)]);
    const ringed = spreadOut(placed);
    const others = placed.filter((pair) => !ringed.includes(pair));
    overlay.replaceChildren(
      svg("g", { class: "words" }, ...others.flat(2).map((spot) => circle(spot, 2))),
      ...ringed.map(drawPair),
    );
  };
  resizing.disconnect();
  resizing.observe(overlay);
}

/** The fullest pairs that do not cover one another: a ring round every pair would hide the photo. */
function spreadOut(pairs) {
  const kept = [];
  for (const pair of pairs) {
    const { centre, radius } = ring(pair[0]);
    const isClear = kept.every(([words]) => {
      const other = ring(words);
      return apart(centre, other.centre) > 0.75 * (radius + other.radius);
    });
    if (isClear && kept.length < COLOURS.length) kept.push(pair);
  }
  return kept;
}

function drawPair(sides, n) {
  const [a, b] = sides.map(ring);
  const length = apart(a.centre, b.centre);
  const along = (px) => a.centre.map((start, axis) => start + ((b.centre[axis] - start) * px) / length);
  return svg(
    "g",
    { class: "pair", color: COLOURS[n] },
    svg("path", { d: `M${along(a.radius)}L${along(length - b.radius)}` }),
    ...[a, b].map(({ centre, radius }) => circle(centre, radius, "ring")),
    ...sides.flat().map((spot) => circle(spot, 2.5)),
  );
}

function ring(words) {
  const centre = [0, 1].map((axis) => {
    const values = words.map((word) => word[axis]);
    return (Math.min(...values) + Math.max(...values)) / 2;
  });
  return { centre, radius: RING_MARGIN_PX + Math.max(...words.map((word) => apart(word, centre))) };
}

const apart = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);

const circle = ([cx, cy], r, kind = "word") => svg("circle", { cx, cy, r, class: kind });
