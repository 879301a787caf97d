// The daemon's JSON routes and the shapes of their replies, as docs/http.md gives them.

/**
 * @typedef {object} Trace
 * @property {string} id
 * @property {string} name
 * @property {string} created
 * @property {'queued' | 'importing' | 'ready' | 'failed'} state
 * @property {number} progress
 * @property {{code: string, message: string} | null} error
 * @property {string | null} start
 * @property {string | null} end
 * @property {Record<string, number> | null} counts
 * @property {{kind: string, count: number, first_offset: ?number, message: string}[]} warnings
 */

/**
 * @typedef {object} Track
 * @property {number} id
 * @property {'thread' | 'async' | 'counter' | 'process' | 'global'} kind
 * @property {string | null} name
 * @property {number | null} process_id
 * @property {number | null} overflow_of
 * @property {number} event_count
 * @property {number} max_depth
 * @property {string | null} tid
 * @property {string | null} pid
 * @property {string | null} process_name
 * @property {string | null} process_labels
 */

/**
 * @typedef {object} VisibleSlice One slice, or a run of `count` that are too narrow to tell apart.
 * @property {number} id
 * @property {number} track_id
 * @property {string} ts
 * @property {string} dur
 * @property {number} depth
 * @property {number} count
 * @property {string | null} name
 * @property {boolean} [unfinished]
 */

/**
 * @typedef {object} VisibleCounter The values of one pixel. One that is not finite is null.
 * @property {number} track_id
 * @property {string} ts
 * @property {number} count
 * @property {number | null} min
 * @property {number | null} max
 * @property {number | null} value
 */

// Relative, so that the page works under a path prefix.
export const TRACES_URL = 'api/v1/traces';

export const UNREACHABLE = 'The server does not answer.';

/**
 * Like fetch, but a refusal throws an Error with the server's message.
 * @param {string} path after /traces
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const response = await fetch(TRACES_URL + path, options).catch((error) => {
    throw options?.signal?.aborted ? error : new Error(UNREACHABLE);
  });
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

/**
 * @param {number} status
 * @param {string} body
 */
export function refusal(status, body) {
  try {
    return new Error(JSON.parse(body).error.message);
  } catch {
    // A proxy in between has error pages of its own.
    return new Error(`The server answered with status ${status}.`);
  }
}

/**
 * @param {string} path after /traces
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} [signal]
 */
export async function getJson(path, parameters, signal) {
  return (await request(`${path}?${new URLSearchParams(parameters)}`, { signal })).json();
}

/** All traces, newest first. */
export async function listTraces() {
  /** @type {Trace[]} */
  const traces = [];
  let cursor = null;
  do {
    /** @type {{traces: Trace[], next: string | null}} */
    const page = await getJson('', { limit: '1000', ...(cursor === null ? {} : { cursor }) });
    traces.push(...page.traces);
    cursor = page.next;
  } while (cursor !== null);
  return traces;
}

/** @param {string} id */
export async function deleteTrace(id) {
  await (await request(`/${id}`, { method: 'DELETE' })).json();
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<Track[]>}
 */
export async function listTracks(id, signal) {
  return (await getJson(`/${id}/tracks`, {}, signal)).tracks;
}
