// Infers a frame's file and library from its path or name.
import { exactPattern, escapePattern } from '../lib/patterns.js';

/** @import { Frame } from '../server/analysis.js' */
/**
 * @typedef {{name: string, pattern: string}} Origin A file or library, with a pattern for its
 * frames.
 */

// Each matches a library's folder, and captures its name.
const FOLDERS = [
  /\/gems\/([^/]+)-\d[^/]*\/(?!gems\/)/,
  /(?:site|dist)-packages[/\\]([^/\\]+)[/\\]/,
  /node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)[/\\](?!.*node_modules)/,
  /\/pkg\/mod\/([^@]+)@/,
  /\/lib(?:64)?\/(ruby|python[\d.]+)\//,
  /^(node):/,
];
// A slice on the timeline has only a name, in which PyTorch and VizTracer put its file.
const FILE_IN_NAME = /^(\S+\.py)\(\d+\): | \((\S+\.py):\d+\)$/;
// PyTorch and py-spy shorten a path to start at its package.
const PYTHON_PACKAGE = /^(\w+)[/\\](?=.*\.py$)/;
const NAMESPACE = /^(?:void )?(\w+)::/;

/**
 * @param {Frame} frame
 * @returns {Origin | null}
 */
export function fileOf({ name, file }) {
  const [, before, after] = FILE_IN_NAME.exec(name ?? '') ?? [];
  const path = file || before || after;
  return path ? { name: path, pattern: exactPattern(path) } : null;
}

/**
 * @param {Frame} frame
 * @returns {Origin | null}
 */
export function libraryOf(frame) {
  const path = fileOf(frame)?.name ?? '';
  for (const folder of FOLDERS) {
    const match = folder.exec(path);
    if (match) return { name: match[1], pattern: escapePattern(match[0]) };
  }
  const prefix = path ? PYTHON_PACKAGE.exec(path) : NAMESPACE.exec(frame.name ?? '');
  if (prefix) return { name: prefix[1], pattern: `^${escapePattern(prefix[0])}` };
  return frame.module
    ? { name: lastPart(frame.module), pattern: exactPattern(frame.module) }
    : null;
}

/**
 * The family that decides a frame's hue: its library, else its file, else its module. The module
 * comes last because it is often the whole program.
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
