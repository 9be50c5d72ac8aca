// Showing the section that the address names: #locate, #library, #library/ID or #status.

import { report } from "./dialogs.js";
import { byId } from "./dom.js";
import * as library from "./library/view.js";
import * as locate from "./locate/view.js";
import * as status from "./status/view.js";
import { showSize } from "./summary.js";

const views = { locate, library, status };

function route() {
  const [asked, argument] = location.hash.slice(1).split("/");
  const shown = Object.hasOwn(views, asked) ? asked : "locate";
  for (const name of Object.keys(views)) {
    byId(`${name}-view`).hidden = name !== shown;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === shown ? "page" : null;
  }
  views[shown].show(argument).catch(report);
  showSize().catch(report);
}

addEventListener("hashchange", route);
route();
