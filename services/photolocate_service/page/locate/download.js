// Saving the answers as a file. The service writes it, as it does for the command line.

import { call } from "../api.js";
import { notify } from "../dialogs.js";
import { html } from "../dom.js";
import { counted } from "../format.js";

export async function download(photos, format) {
  const rows = photos.filter((photo) => photo.status !== "waiting").map((photo) => photo.row);
  const response = await call("export", {
    method: "POST",
    query: { format },
    body: JSON.stringify(rows),
  });
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: `photolocate.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const left = photos.length - rows.length;
  if (left) notify(`The file leaves out ${counted(left, "photo")} still waiting for an answer.`);
}
