// Sends one file to the daemon. It uses XMLHttpRequest because fetch reports no upload progress.
import { apiUrl, ApiError } from './client.js';
import { withAccess } from './session.js';

/**
 * @param {File} file
 * @param {(fraction: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<import('./traces.js').Trace>}
 */
export function uploadTrace(file, onProgress, signal) {
  return withAccess(() => sendFile(apiUrl('traces', { name: file.name }), file, onProgress, signal));
}

/**
 * Resolves to a copy of the trace with symbols, once that is ready.
 * @param {string} id
 * @param {File | null} binaries null to use only those that the server has
 * @param {(fraction: number) => void} onProgress
 * @param {AbortSignal} signal
 */
export function symbolizeTrace(id, binaries, onProgress, signal) {
  const url = apiUrl(`traces/${id}/symbolize`, { wait: '1', filename: binaries?.name ?? null });
  return withAccess(() => sendFile(url, binaries, onProgress, signal));
}

/**
 * @param {ReturnType<typeof apiUrl>} url
 * @param {File | null} file
 * @param {(fraction: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<import('./traces.js').Trace>}
 */
function sendFile(url, file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const xhr = new XMLHttpRequest();
    xhr.open('POST', url);
    xhr.setRequestHeader('Content-Type', 'application/octet-stream');
    xhr.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    xhr.onload = () => {
      if (xhr.status === 201 || xhr.status === 202) resolve(JSON.parse(xhr.responseText));
      else reject(new ApiError(xhr.status, xhr.responseText));
    };
    xhr.onerror = () => reject(new Error('It is not a readable file, or the connection broke.'));
    xhr.onabort = () => reject(signal.reason);
    signal.addEventListener('abort', () => xhr.abort());
    xhr.send(file);
  });
}
