// Showing pictures. They are fetched, since an <img> cannot send the token.

import { call, photoPath } from "./api.js";
import { html } from "./dom.js";

export const referencePicture = async (id, signal) =>
  (await call(`${photoPath(id)}/image`, { signal })).blob();

/** Draws a picture on a canvas, no more than `side` pixels along its shorter edge. */
export async function paint(canvas, blob, side = Infinity) {
  const bitmap = await createImageBitmap(blob);
  const scale = Math.min(1, side / Math.min(bitmap.width, bitmap.height));
  canvas.width = Math.round(bitmap.width * scale);
  canvas.height = Math.round(bitmap.height * scale);
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas;
}

const loaders = new WeakMap();
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    loaders
      .get(target)(target)
      .catch(() => target.classList.add("missing"));
  }
});

/** A canvas that `load` fills in once it is scrolled into view. */
export function thumbnail(load) {
  const canvas = html("canvas", { className: "thumbnail", width: 4, height: 3 });
  loaders.set(canvas, load);
  watcher.observe(canvas);
  return canvas;
}

export const referenceThumbnail = (id) =>
  thumbnail(async (canvas) => paint(canvas, await referencePicture(id), 220));
