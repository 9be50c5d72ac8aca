// A figure, with its recent history as a line.

import { html, svg } from "../dom.js";

const HEIGHT = 40;

/** `history` holds `[seconds ago, value]`, oldest first. A null value leaves a gap. */
export function gauge(title, figure, remark, history) {
  const spanS = history[0][0] || 1;
  const top = Math.max(...history.map(([, value]) => value ?? 0)) || 1;
  const steps = history.map(([ago, value], n) => {
    if (value === null) return "";
    const joined = n > 0 && history[n - 1][1] !== null;
    return `${joined ? "L" : "M"}${spanS - ago},${HEIGHT * (1 - (0.9 * value) / top)}h0`;
  });
  const box = {
    viewBox: `0 0 ${spanS} ${HEIGHT}`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  return html(
    "div",
    { className: "card gauge" },
    html("h3", {}, title),
    html("p", { className: "figure" }, figure),
    html("p", { className: "muted small" }, remark),
    svg("svg", box, svg("path", { d: steps.join("") })),
  );
}
