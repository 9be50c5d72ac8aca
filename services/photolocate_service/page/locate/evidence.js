// The best references, and the chosen one beside the photo.

import { json, photoPath } from "../api.js";
import { byId, html, latestOnly } from "../dom.js";
import { counted, distance, number, sentence, shortName } from "../format.js";
import { point } from "../map/map.js";
import { referencePicture, referenceThumbnail } from "../pictures.js";
import { drawMatching, drawPictures } from "./drawing.js";

const next = latestOnly();
const summary = byId("evidence-summary");

byId("show-groups").onchange = ({ target }) =>
  byId("drawing").classList.toggle("plain", !target.checked);

export function listMatches(photo, matches, choose) {
  const titles = {
    located: "Why here",
    unknown: matches.length ? "Closest guesses" : "Your photo",
  };
  byId("evidence-title").textContent = titles[photo.status] ?? "";
  byId("evidence").dataset.status = photo.status;
  byId("candidates").hidden = byId("show-groups").parentElement.hidden = !matches.length;
  const rows = matches.map((match, n) => {
    const where = photo.estimate
      ? `${distance(point(match).distanceTo(point(photo.estimate)))} away`
      : "Guess";
    const button = html(
      "button",
      { title: match.source, onclick: () => choose(n) },
      referenceThumbnail(match.id),
      html("span", { className: "name" }, `${n + 1}. ${shortName(match)}`),
      html("span", { className: "outcome" }, `${where} · score ${number(match.score, 1)}`),
    );
    return html("li", {}, button);
  });
  byId("matches").replaceChildren(...rows);
}

export async function showEvidence(photo, match, index) {
  const signal = next();
  byId("matches")
    .querySelectorAll("button")
    .forEach((button, n) => (button.ariaCurrent = n === index ? "true" : null));
  byId("drawing").replaceChildren();
  summary.textContent = "";
  if (!photo?.result) return;
  try {
    if (match) {
      byId("use-reference").onclick = () => photo.moveTo(match);
      byId("open-reference").href = `#library/${match.id}`;
    }
    const [{ jpeg }, reference] = await Promise.all([
      photo.preview(),
      match && referencePicture(match.id, signal),
    ]);
    const pictures = [[jpeg, "Your photo"]];
    if (match)
      pictures.push([
        reference,
        `${photo.estimate ? "Reference" : "Guess"} ${index + 1}${match.place ? ` · ${match.place}` : ""}`,
      ]);
    const drawing = await drawPictures(byId("drawing"), pictures, signal);
    if (!match) return;
    const matching = await json(`${photoPath(match.id)}/matching`, {
      method: "POST",
      body: jpeg,
      signal,
    });
    drawMatching(drawing, matching);
    summary.textContent = describe(matching, photo.status);
  } catch (error) {
    if (signal.aborted) return;
    summary.textContent =
      error.status === 404 ? "This reference has since been removed." : sentence(error.message);
  }
}

function describe({ pairs, turn_deg: turn }, status) {
  if (!pairs.length) return "No word groups agree between these two pictures.";
  const words = pairs.reduce((sum, pair) => sum + pair.photo_words.length, 0);
  const turned = turn ? `, with your photo turned ${turn}°` : "";
  const caution = status === "unknown" ? " A few agree by chance in any two pictures." : "";
  return `${counted(words, "visual word")} in ${counted(pairs.length, "matched group")} agree${turned}.${caution}`;
}
