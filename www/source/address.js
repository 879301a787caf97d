// The source panel's state in the address: its function, and the file and line within that.
import { identityOf } from '../functions/identity.js';
import { navigate, readAddress } from '../lib/address.js';
import { identityText } from '../lib/patterns.js';

export const NO_SOURCE = { code: null, code_file: null, code_line: null };

let isFocusWanted = false;

/**
 * Opens the source panel, at the hottest line unless `place` gives one.
 * @param {import('../server/analysis.js').Frame} frame
 * @param {{file?: string | null, line?: number | null}} place
 */
export function showSource(frame, { file = null, line = null } = {}) {
  // A comparison shows files and lines in a form that fits both traces.
  const identity = readAddress().has('base') ? { name: frame.name ?? '' } : identityOf(frame);
  isFocusWanted = true;
  navigate({ code: identityText(identity), code_file: file, code_line: line ? `${line}` : null });
}

/** Whether the user has opened the panel since the last call, as opposed to following a link. */
export function takeFocusRequest() {
  const isWanted = isFocusWanted;
  isFocusWanted = false;
  return isWanted;
}
