// The answer for one photo, in words.

import { byId, facts, html } from "../dom.js";
import { distance, percent, position, sentence } from "../format.js";

export function showAnswer(photo, retry) {
  const { status, result } = photo;
  const word = { waiting: "Locating", located: "Located", unknown: "Unknown", error: "Failed" }[
    status
  ];
  const top = html(
    "p",
    { className: "top" },
    html("span", { className: `badge ${status}` }, word),
    html("span", { className: "name muted" }, photo.name),
  );
  const parts = { waiting, located, unknown, error: failed }[status](result ?? photo, retry);
  byId("answer").replaceChildren(top, ...parts);
}

const heading = (text) => html("h2", {}, text);
const remark = (text) => html("p", { className: "muted" }, text);

const waiting = () => [heading("Looking for it…")];

function located(result) {
  const shown = facts({
    Confidence: percent(result.confidence),
    Radius: distance(result.radius_m),
    Place: result.place,
  });
  shown[0].title = "The estimated chance that this is within 100 m of where the photo was taken";
  shown[2].title = "The true position lies this close for about 8 answers in 10";
  return [
    heading(result.near ? `Near ${result.near}` : position(result)),
    html("dl", {}, ...shown),
  ];
}

function unknown({ matches, confidence }) {
  const chance = confidence < 0.01 ? "under 1%" : `about ${percent(confidence)}`;
  const why = matches.length
    ? `No reference matches well enough. The closest are shown as guesses; the chance that the best is right is ${chance}.`
    : "Nothing in the library resembles it.";
  return [heading("No position for this photo"), remark(why)];
}

function failed({ isUnreadable, error: { message } }, retry) {
  if (isUnreadable) return [heading("This file cannot be read"), remark(sentence(message))];
  const again = html("button", { onclick: retry }, "Try again");
  return [heading("It was not answered"), remark(sentence(message)), again];
}
