// Calls to the server, and how their failures are shown.

import { byId } from "./elements.js";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Call an endpoint for the chosen knowledge base. With a `body`, the call is a POST. */
export async function call(path, { query = {}, body, signal } = {}) {
  const kb = byId("kb").value;
  const post = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`${path}?${new URLSearchParams(kb ? { ...query, kb } : query)}`, { ...post, signal });
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  throw new Refusal(response.status, failure.error ?? `The server answered with status ${response.status}.`);
}

export function showProblem(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

/** Wrap a task so that starting it cancels its earlier run, and a failure is shown. It is given an AbortSignal. */
export function latest(task) {
  let running;
  return async (...args) => {
    running?.abort();
    running = new AbortController();
    const { signal } = running;
    showProblem("");
    try {
      await task(signal, ...args);
    } catch (error) {
      if (signal.aborted) return;
      showProblem(error instanceof Refusal ? error.message : `The server cannot be reached (${error.message}).`);
    }
  };
}
