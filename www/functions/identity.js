// Reads and writes the selected function in the address.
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
 * Whether `frame` matches `wanted`. A missing file or line matches any, so that an address can give
 * only a name.
 * @param {Frame} frame
 * @param {Frame} wanted
 */
export function isFunction(frame, { name, file, line }) {
  return frame.name === name && (!file || frame.file === file) && (!line || frame.line === line);
}
