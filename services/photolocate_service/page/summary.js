// The library's size, and word of changes to it.

import { json } from "./api.js";
import { byId } from "./dom.js";
import { number } from "./format.js";

export const libraryEvents = new EventTarget();

export async function showSize() {
  const { photos } = await json("library");
  byId("library-size").textContent = number(photos);
  byId("empty-library").hidden = photos > 0;
}

export async function libraryChanged(removedId = null) {
  libraryEvents.dispatchEvent(new CustomEvent("change", { detail: removedId }));
  await showSize();
}
