// Requests that wait for sign-in. The other files here wrap the routes of docs/http.md, and declare
// the types of their replies.
import { send } from './client.js';
import { withAccess } from './session.js';

/** @import { Query } from './client.js' */

/** @type {typeof send} */
export function request(path, options) {
  return withAccess(() => send(path, options));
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
