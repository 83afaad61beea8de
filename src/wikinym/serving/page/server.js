// Calls to the server, and how waiting for them and their failures are shown.

import { byId } from "./elements.js";

const BUSY = 503;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Call an endpoint for the chosen knowledge base. With a `body`, which may be a file, the call is a POST. */
export async function call(path, { query = {}, body, signal } = {}) {
  const kb = byId("kb").value;
  const post = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(`${path}?${new URLSearchParams(kb ? { ...query, kb } : query)}`, { ...post, signal });
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  throw new Refusal(response.status, failure.error ?? `The server answered with status ${response.status}.`);
}

/** With `retry`, the message has a button that calls it. */
export function showProblem(message, retry = null) {
  byId("problem-text").textContent = message;
  byId("problem").hidden = !message;
  byId("retry").hidden = !retry;
  byId("retry").onclick = retry;
}

const underWay = new Map();

function showWaiting() {
  byId("waiting").textContent = [...underWay.values()].at(-1) ?? "";
}

/**
 * Wrap a task so that starting it cancels its earlier run. The page says `doing` while it runs, and then any failure.
 * The task is given an AbortSignal.
 */
export function latest(doing, task) {
  let running;
  return async function run(...args) {
    running?.abort();
    running = new AbortController();
    const { signal } = running;
    showProblem("");
    underWay.set(signal, doing);
    showWaiting();
    try {
      await task(signal, ...args);
    } catch (error) {
      if (signal.aborted) return;
      const retry = () => run(...args);
      if (error instanceof Refusal) showProblem(error.message, error.status === BUSY ? retry : null);
      else showProblem(`The server cannot be reached (${error.message}).`, retry);
    } finally {
      underWay.delete(signal);
      showWaiting();
    }
  };
}
