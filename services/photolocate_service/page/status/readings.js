// Rates and latencies, from the difference between two readings of /v1/status.

export const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

export const photosPerSecond = (from, to) =>
  from === to ? null : (sum(to.photos) - sum(from.photos)) / (to.time_s - from.time_s);

/** What a reading would have been when the service started. */
export const atStart = (reading) => ({
  answered_within: reading.answered_within.map(() => 0),
  stage_calls: {},
  stage_s: {},
});

/** Interpolated within a bucket, as Prometheus does. Null if nothing was answered. */
export function latency(from, to, share) {
  const within = to.answered_within.map((count, n) => count - from.answered_within[n]);
  if (!within.at(-1)) return null;
  const rank = share * within.at(-1);
  const n = within.findIndex((count) => count >= rank);
  const [low, below] = [to.latency_bounds_s[n - 1] ?? 0, within[n - 1] ?? 0];
  return low + (((to.latency_bounds_s[n] ?? low) - low) * (rank - below)) / (within[n] - below);
}

export function meanCall(from, to, stage) {
  const since = (totals) => (to[totals][stage] ?? 0) - (from[totals][stage] ?? 0);
  return since("stage_calls") ? since("stage_s") / since("stage_calls") : null;
}
