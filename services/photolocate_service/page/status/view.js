// The Status section. It reads the service only while it is on screen.

import { json, pause } from "../api.js";
import { byId, html } from "../dom.js";
import { counted, duration, number, sentence } from "../format.js";
import { gauge } from "./gauge.js";
import { atStart, latency, meanCall, photosPerSecond, sum } from "./readings.js";

const EVERY_MS = 2000;
const HISTORY_S = 120;
const RATE_OVER_S = 6;
const LATENCY_OVER_S = 60;
const OUTCOMES = {
  located: "Located",
  unknown: "Unknown",
  error: "Failed",
  added: "Added as references",
};
const STAGES = ["extraction", "selection", "search", "voting"];

let readings = [];
let watching = false;

export async function show() {
  if (watching) return;
  for (watching = true; !byId("status-view").hidden; await pause(EVERY_MS)) {
    if (!document.hidden) await read();
  }
  watching = false;
}

async function read() {
  const note = byId("status-note");
  try {
    const now = await json("status", { tries: 1 });
    const hasRestarted = readings.length && sum(now.photos) < sum(readings.at(-1).photos);
    readings = [
      ...readings.filter((r) => !hasRestarted && now.time_s - r.time_s <= HISTORY_S),
      now,
    ];
    draw(now);
    note.textContent = `Live, as of ${new Date().toLocaleTimeString()}. Lines show up to two minutes.`;
    byId("status-view").classList.remove("stale");
  } catch (error) {
    note.textContent = `${sentence(error.message)} Still trying.`;
    byId("status-view").classList.add("stale");
  }
}

/** The oldest reading within `seconds` of this one. */
const before = (reading, seconds) => readings.find((r) => reading.time_s - r.time_s <= seconds);
const rate = (reading) => photosPerSecond(before(reading, RATE_OVER_S), reading);
const median = (reading) => latency(baseline(reading), reading, 0.5);

/** A minute ago or, if nothing has been seen answered since then, the service's start. */
function baseline(reading) {
  const earlier = before(reading, LATENCY_OVER_S);
  return latency(earlier, reading, 0.5) === null ? atStart(reading) : earlier;
}

const shown = (value, format) => (value === null ? "–" : format(value));
const row = (name, ...cells) =>
  html("tr", {}, html("th", { scope: "row" }, name), ...cells.map((c) => html("td", {}, c)));

function draw(now) {
  const line = (title, measure, format, remark) => {
    const history = readings.map((reading) => [now.time_s - reading.time_s, measure(reading)]);
    return gauge(title, shown(measure(now), format), remark, history);
  };
  const minuteAgo = before(now, LATENCY_OVER_S);
  const slow = latency(baseline(now), now, 0.95);
  const period = baseline(now) === minuteAgo ? "of the last minute" : "since the start";
  const tail =
    slow === null
      ? "No direct requests yet"
      : `Median ${period}; 95% within about ${duration(slow)}`;
  const callOf = (stage) => meanCall(minuteAgo, now, stage) ?? meanCall(atStart(now), now, stage);
  const failed =
    now.backlog === null
      ? "The queue cannot be reached"
      : `Jobs waiting; ${number(now.dead_letters)} set aside as failed`;
  const deployments = Object.keys(now.replicas);
  byId("gauges").replaceChildren(
    line("Throughput", rate, (value) => number(value, 1), "Photos a second"),
    line("Latency", median, duration, tail),
    line("Backlog", (reading) => reading.backlog, number, failed),
    line(
      "Replicas",
      (reading) => sum(reading.replicas),
      number,
      `In ${counted(deployments.length, "deployment")}`,
    ),
  );
  const stageOf = (name) => name.split("-")[0]; // Shards are search-0, search-1 and so on.
  const order = (name) => (STAGES.indexOf(stageOf(name)) + 99) % 99;
  byId("deployments").replaceChildren(
    ...deployments
      .toSorted((a, b) => order(a) - order(b))
      .map((name) => row(name, number(now.replicas[name]), shown(callOf(stageOf(name)), duration))),
  );
  byId("outcomes").replaceChildren(
    ...Object.entries(OUTCOMES).map(([outcome, name]) =>
      row(name, number(now.photos[outcome] ?? 0)),
    ),
  );
}
