// Requests to the daemon. The other files here give its routes and replies, as docs/http.md does.
import { changed } from '../lib/address.js';

/** @typedef {URLSearchParams | import('../lib/address.js').Changes} Query */

/** The server's own refusal, with its code. */
export class Refusal extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/**
 * Relative, so that the page works under a path prefix.
 * @param {string} path
 * @param {Query} [query]
 */
export function apiUrl(path, query = {}) {
  const text = String(query instanceof URLSearchParams ? query : changed(query));
  return `api/v1/${path}${text && '?'}${text}`;
}

/**
 * For commands that run outside the browser.
 * @param {string} path
 * @param {Query} [query]
 */
export function absoluteApiUrl(path, query) {
  return new URL(apiUrl(path, query), location.href).href;
}

/**
 * Like fetch, but a refusal throws an Error with the server's message.
 * @param {string} path
 * @param {RequestInit & {query?: Query}} options
 */
export async function request(path, { query, ...options }) {
  const response = await fetch(apiUrl(path, query), options).catch((error) => {
    throw options.signal?.aborted ? error : new Error('The server does not answer.');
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
    return new Refusal(JSON.parse(body).error);
  } catch {
    // A proxy in between has error pages of its own.
    return new Error(`The server answered with status ${status}.`);
  }
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export async function getJson(path, query, signal) {
  return (await request(path, { query, signal })).json();
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function sendJson(method, path, body) {
  return (await request(path, { method, body: body && JSON.stringify(body) })).json();
}
