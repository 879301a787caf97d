// How the address names the chosen function.
import { readAddress } from '../lib/address.js';

/** @import { Frame } from '../server/analysis.js' */

/** @param {Frame | null} frame */
export function addressOfFunction(frame) {
  return {
    function: frame?.name ?? null,
    in_file: frame?.file ?? null,
    line: frame?.line ? String(frame.line) : null,
  };
}

/** @returns {Frame | null} */
export function functionInAddress() {
  const address = readAddress();
  const name = address.get('function');
  if (name === null) return null;
  return { name, file: address.get('in_file'), line: Number(address.get('line')) || null };
}

/**
 * What `wanted` leaves out may be anything, so an address can give a name alone.
 * @param {Frame} frame
 * @param {Frame} wanted
 */
export function isFunction(frame, { name, file, line }) {
  return frame.name === name && (!file || frame.file === file) && (!line || frame.line === line);
}
