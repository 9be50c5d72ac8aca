// One reference, opened: its picture, its facts, and removing it.

import { call, json, photoPath } from "../api.js";
import { confirmed, notify, report } from "../dialogs.js";
import { byId, facts } from "../dom.js";
import { position, shortName } from "../format.js";
import { paint, referencePicture } from "../pictures.js";
import { libraryChanged } from "../summary.js";

const dialog = byId("reference-dialog");

export async function openReference(id, showOnMap) {
  const reference = await json(photoPath(id));
  await paint(byId("reference-picture"), await referencePicture(id));
  const { source, place } = reference;
  byId("reference-name").textContent = shortName(reference);
  byId("reference-facts").replaceChildren(
    ...facts({ Position: position(reference), Place: place, Source: source, Id: id }),
  );
  byId("reference-on-map").onclick = () => showOnMap(reference);
  byId("remove").onclick = () => remove(reference).catch(report);
  if (!dialog.open) dialog.showModal();
}

async function remove(reference) {
  const detail =
    "The library forgets its position, picture and features. The original file is not touched.";
  if (!(await confirmed(`Remove ${shortName(reference)}?`, detail, "Remove"))) return;
  await call(photoPath(reference.id), { method: "DELETE" });
  dialog.close();
  notify(`Removed ${shortName(reference)}.`);
  await libraryChanged(reference.id);
}
