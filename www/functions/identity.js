// What tells a function from others of its name, and the selected function in the address.
import { readAddress } from '../lib/address.js';
import { lastPart } from '../selection/libraries.js';

/** @import { Identity } from '../lib/patterns.js' */
/** @import { Frame } from '../server/analysis.js' */

/** The key in the address for each field of an identity. */
const KEYS = {
  name: 'function',
  file: 'in_file',
  module: 'module',
  line: 'line',
  column: 'column',
};

/**
 * The function of a box, or of a row, even one that stands for a line.
 * @param {Frame} frame
 * @returns {Identity}
 */
export function identityOf(frame) {
  const { name, file, module, line, start_file = file, start_line = line, start_column } = frame;
  const fields = { name, file: start_file, module, line: start_line, column: start_column };
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, `${value ?? ''}`]));
}

/**
 * What the identity leaves out is undefined, and what it says is lacking is null.
 * @param {Identity} identity
 * @returns {Frame}
 */
export function frameOf({ name, file, module, line, column }) {
  /** @param {string} [text] */
  const number = (text) => (text === undefined ? text : Number(text) || null);
  return {
    name,
    file: file === '' ? null : file,
    module: module === '' ? null : module,
    line: number(line),
    start_column: number(column),
  };
}

/**
 * @param {Frame} frame
 * @param {Identity} wanted
 */
export function isFunction(frame, wanted) {
  const identity = identityOf(frame);
  return Object.entries(wanted).every(([field, value]) =>
    field === 'module' ? isSameModule(identity.module, value) : identity[field] === value,
  );
}

/**
 * A comparison shows modules without their directories.
 * @param {string} a
 * @param {string} b
 */
function isSameModule(a, b) {
  return a === b || lastPart(a) === b || a === lastPart(b);
}

/**
 * It also clears `at_line`, which chooses among the function's lines.
 * @param {Frame | null} frame
 * @returns {import('../lib/address.js').Changes}
 */
export function addressOfFunction(frame) {
  const identity = frame && identityOf(frame);
  const entries = Object.entries(KEYS).map(([field, key]) => [key, identity?.[field] ?? null]);
  return { ...Object.fromEntries(entries), at_line: null };
}

/**
 * An address may give only a name.
 * @returns {Identity | null}
 */
export function functionInAddress() {
  const address = readAddress();
  if (!address.has(KEYS.name)) return null;
  const given = Object.entries(KEYS).filter(([, key]) => address.has(key));
  return Object.fromEntries(given.map(([field, key]) => [field, address.get(key) ?? '']));
}
