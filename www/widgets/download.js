// Saves a reply of the server as a file, or says on the page why it cannot.
import { element, failure } from '../lib/dom.js';
import { messageOf } from '../lib/format.js';
import { apiUrl } from '../server/client.js';
import { request } from '../server/requests.js';
import { openDialog, toast } from './dialog.js';

const MAX_HELD_BYTES = 16 << 20;
const NOTICE_AFTER_MS = 700;
/** A browser does not say when it has read a blob that it saves. */
const BLOB_LIFETIME_MS = 60_000;

/**
 * A link to the file would fail unseen, so the page fetches it. If it turns out to be large, the
 * browser fetches it anew, straight to disk, and shows its progress. Resolves to whether it is saved.
 * @param {string} path
 * @param {import('../server/client.js').Query} [query]
 * @param {object} [options]
 * @param {string} [options.name] of the file, unless the server names it
 * @param {string} [options.body] to post. A link cannot, so the reply is a blob whatever its size
 */
export async function download(path, query = {}, { name = '', body } = {}) {
  const notice = setTimeout(() => toast('Preparing the download…'), NOTICE_AFTER_MS);
  try {
    const response = await request(path, { query, method: body ? 'POST' : 'GET', body });
    const file = await (body ? response.blob() : readIfSmall(response)).catch(() => {
      throw new Error('The server broke off before the end of the file, so nothing was saved.');
    });
    const href = file ? URL.createObjectURL(file) : apiUrl(path, query);
    const disposition = response.headers.get('Content-Disposition') ?? '';
    element('a', { href, download: /filename="(.*)"/.exec(disposition)?.[1] ?? name }).click();
    if (file) setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFETIME_MS);
    return true;
  } catch (error) {
    openDialog('The download failed', failure(messageOf(error)));
    return false;
  } finally {
    clearTimeout(notice);
  }
}

/**
 * Returns the body, or null after closing the connection.
 * @param {Response} response
 */
async function readIfSmall({ body, headers }) {
  const reader = /** @type {ReadableStream} */ (body).getReader();
  const chunks = [];
  for (let size = 0; Math.max(size, Number(headers.get('Content-Length'))) <= MAX_HELD_BYTES; ) {
    const { done, value } = await reader.read();
    // With any other type, a browser may change the name's suffix.
    if (done) return new Blob(chunks, { type: 'application/octet-stream' });
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  return null;
}
