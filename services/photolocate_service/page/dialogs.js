// Telling the user something, and asking.

import { byId } from "./dom.js";
import { sentence } from "./format.js";

const NOTICE_MS = 7000;
let fading;

export function notify(text) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.togglePopover(true);
  clearTimeout(fading);
  fading = setTimeout(() => notice.togglePopover(false), NOTICE_MS);
}

export function report(error) {
  if (error.name !== "AbortError") notify(sentence(error.message));
}

/** Resolves to the value of the button that closed it. */
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }),
  );
}

export async function confirmed(question, detail, action) {
  byId("confirm-question").textContent = question;
  byId("confirm-detail").textContent = detail;
  byId("confirm").textContent = action;
  return (await ask(byId("confirm-dialog"))) === "yes";
}
