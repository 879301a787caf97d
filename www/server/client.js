// The lowest layer of the API client: URLs, single requests and error replies.
import { withChanges } from '../lib/address.js';

/** @typedef {URLSearchParams | import('../lib/address.js').Changes} Query */

/** A reply with an error status. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} body
   */
  constructor(status, body) {
    const error = errorIn(body);
    super(error?.message ?? `The server answered with status ${status}.`);
    this.status = status;
    this.code = error?.code ?? null;
  }
}

/**
 * @param {string} body
 * @returns {{code: string, message: string} | undefined}
 */
function errorIn(body) {
  try {
    return JSON.parse(body).error;
  } catch {
    // A proxy's error pages are not JSON.
    return undefined;
  }
}

/**
 * The URL is relative, so that the page works under a path prefix.
 * @param {string} path
 * @param {Query} [query]
 */
export function apiUrl(path, query = {}) {
  const text = String(query instanceof URLSearchParams ? query : withChanges(query));
  return `api/v1/${path}${text && '?'}${text}`;
}

/**
 * Like fetch, but throws an ApiError for an error status.
 * @param {string} path
 * @param {RequestInit & {query?: Query}} options
 */
export async function send(path, { query, ...options }) {
  const response = await fetch(apiUrl(path, query), options).catch((error) => {
    throw options.signal?.aborted ? error : new Error('The server does not answer.');
  });
  if (!response.ok) throw new ApiError(response.status, await response.text());
  return response;
}
