// What tracks and processes are called on the page.

/** @import { Track } from '../server/client.js' */

const UNNAMED = {
  thread: 'Thread',
  async: 'Async events',
  counter: 'Counter',
  process: 'Process events',
  global: 'Global events',
};

/** @param {Track} track */
export function trackTitle({ name, kind, tid }) {
  return withId(name, UNNAMED[kind], kind === 'thread' ? tid : null);
}

/** @param {Track} track */
export function processTitle(track) {
  if (track.process_id === null) return 'Global';
  const title = withId(track.process_name, 'Process', track.pid);
  return track.process_labels ? `${title} · ${track.process_labels}` : title;
}

/**
 * @param {string | null} name
 * @param {string} standIn for a missing name
 * @param {string | null} id
 */
function withId(name, standIn, id) {
  if (id === null) return name || standIn;
  if (!name) return `${standIn} ${id}`;
  // PyTorch puts the id in the name itself, and once is enough.
  return ` ${name} `.includes(` ${id} `) ? name : `${name} (${id})`;
}
