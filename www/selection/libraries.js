// Tells from a frame's path or name which library it belongs to.
import { exactly, literal } from '../lib/patterns.js';

/** @import { Frame } from '../server/analysis.js' */
/** @typedef {{name: string, pattern: string}} Origin The pattern matches all of its frames. */

// Each matches a library's folder, and captures its name.
const FOLDERS = [
  /\/gems\/([^/]+)-\d[^/]*\/(?!gems\/)/,
  /(?:site|dist)-packages[/\\]([^/\\]+)[/\\]/,
  /node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)[/\\](?!.*node_modules)/,
  /\/pkg\/mod\/([^@]+)@/,
  /\/lib(?:64)?\/(ruby|python[\d.]+)\//,
  /^(node):/,
];
// PyTorch and VizTracer give no file but put it in the name.
const FILE_IN_NAME = /^(\S+\.py)\(\d+\): | \((\S+\.py):\d+\)$/;
const NAMESPACE = /^(?:void )?(\w+)::/;

/**
 * @param {Frame} frame
 * @returns {Origin | null}
 */
export function fileOf({ name, file }) {
  if (file) return { name: file, pattern: exactly(file) };
  const [, before, after] = FILE_IN_NAME.exec(name ?? '') ?? [];
  if (before) return { name: before, pattern: `^${literal(`${before}(`)}` };
  return after ? { name: after, pattern: literal(`(${after}:`) } : null;
}

/**
 * @param {Frame} frame
 * @returns {Origin | null}
 */
export function libraryOf(frame) {
  const path = fileOf(frame)?.name ?? '';
  for (const folder of FOLDERS) {
    const match = folder.exec(path);
    if (match) return { name: match[1], pattern: literal(match[0]) };
  }
  const prefix = frame.file ? null : (/^(\w+)\//.exec(path) ?? NAMESPACE.exec(frame.name ?? ''));
  if (prefix) return { name: prefix[1], pattern: `^${literal(prefix[0])}` };
  return frame.module ? { name: lastPart(frame.module), pattern: exactly(frame.module) } : null;
}

/**
 * What frames of one hue have in common. One module is often the whole program, so it comes last.
 * @param {Frame} frame
 */
export function familyOf(frame) {
  return libraryOf({ ...frame, module: null })?.name ?? fileOf(frame)?.name ?? frame.module;
}

/** @param {string} path */
export function lastPart(path) {
  return path.split(/[/\\]/).pop() || path;
}

/**
 * Such as "app/models/post.rb:12", or empty.
 * @param {Frame} frame
 */
export function locationOf({ file, line, module }) {
  return file ? file + (line ? `:${line}` : '') : (module ?? '');
}
