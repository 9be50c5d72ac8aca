// Taking photos in: picked, pasted or dropped, folders included.

import { notify, report } from "../dialogs.js";
import { byId } from "../dom.js";

// Folders hold these beside photos. Anything else is the service's to judge.
const NOT_PHOTOS = /^\.|\.(xmp|json|aae|txt|csv|gpx|ini|db|mov|mp4|m4v|avi)$/i;

export function onPhotos(receive) {
  const input = byId("files");
  byId("choose").onclick = () => input.click();
  input.onchange = () => {
    receive([...input.files]);
    input.value = "";
  };

  addEventListener("paste", ({ clipboardData }) => {
    if (clipboardData.files.length) receive([...clipboardData.files]);
  });

  const highlight = (on) => document.body.classList.toggle("dragging", on);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(false);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    Promise.all(found)
      .then((files) =>
        files.flat().length ? receive(files.flat()) : notify("That folder holds no photos."),
      )
      .catch(report);
  });
}

async function filesIn(folder) {
  const [reader, entries] = [folder.createReader(), []];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length;) {
    entries.push(...some.filter((entry) => !NOT_PHOTOS.test(entry.name)));
  }
  entries.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  const found = entries.map((e) => (e.isDirectory ? filesIn(e) : new Promise(e.file.bind(e))));
  return (await Promise.all(found)).flat();
}
