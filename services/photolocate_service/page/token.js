// The service's token: asked for when it is refused, and kept for this tab alone.

import { ask } from "./dialogs.js";
import { byId } from "./dom.js";

let asking = null;

export const token = () => sessionStorage.getItem("token");

/** Many requests may be refused at once. They share one question. */
export async function replaceToken(refused) {
  if (token() !== refused) return;
  asking ??= askForToken(refused).finally(() => (asking = null));
  await asking;
}

async function askForToken(refused) {
  byId("token-refused").hidden = !refused;
  await ask(byId("token-dialog"));
  sessionStorage.setItem("token", byId("token").value.trim());
  byId("token").value = "";
}
