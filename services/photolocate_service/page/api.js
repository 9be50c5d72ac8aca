// Calling the service's public routes.

import { replaceToken, token } from "./token.js";

const PATIENT_TRIES = 60; // A second apart, while the service is busy or starting.

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** `options` are those of `fetch`, with `query` for the parameters and `tries` to bound waiting. */
export async function call(path, { query = {}, tries = PATIENT_TRIES, ...options } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const url = `v1/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
  for (;;) {
    const sent = token();
    const headers = { ...options.headers, ...(sent && { Authorization: `Bearer ${sent}` }) };
    const response = await fetch(url, { ...options, headers }).catch((error) => {
      throw error.name === "AbortError" ? error : new ApiError("the service cannot be reached", 0);
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    if (response.status === 401) await replaceToken(sent);
    else if (response.status === 503 && --tries > 0) await pause(1000);
    else
      throw new ApiError(
        problem.detail ?? `the service answered ${response.status}`,
        response.status,
      );
  }
}

export const json = async (path, options) => (await call(path, options)).json();

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const photoPath = (id) => `photos/${encodeURIComponent(id)}`;

/** Queue a photo, and give its job. */
export const submit = (path, body, options) => json(path, { ...options, method: "POST", body });

/** The result of a job, once it has finished. */
export async function finished(job, signal) {
  while (job.state === "queued")
    job = await json(`jobs/${job.id}`, { query: { wait: 20 }, signal });
  if (job.state === "failed") throw new ApiError(job.error, 400);
  return job.result;
}
