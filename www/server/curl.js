// Builds curl commands that are equivalent to the page's requests.
import { apiUrl } from './client.js';
import { currentSession } from './session.js';

/**
 * The page does not know the token, so the command takes it from the environment.
 * @param {string} options
 * @param {string} path
 * @param {import('./client.js').Query} query
 */
export function curlCommand(options, path, query) {
  const access = currentSession()?.required ? '-H "Authorization: Bearer $TOKEN" ' : '';
  const url = new URL(apiUrl(path, query), location.href);
  return `curl ${access}${options} ${shellWord(url.href)}`;
}

/** @param {string} text */
export function shellWord(text) {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
