// Infers a frame's file and library from its path or name.
import { exactPattern, escapePattern, identityText } from '../lib/patterns.js';

/** @import { Frame } from '../server/analysis.js' */
/**
 * @typedef {{name: string, pattern: string}} Origin A file or library, with the value of a
 * filter for its frames.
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
  const { module } = frame;
  // A comparison shows modules without their directories, which no exact pattern would match.
  return module ? { name: lastPart(module), pattern: identityText({ module }) } : null;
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

/**
 * Returns a function that gives the location of one of these frames: its last part, and as much
 * more as tells it from the others of its name.
 * @param {Frame[]} frames
 * @returns {(frame: Frame) => string}
 */
export function shortLocations(frames) {
  /** @param {Frame} frame */
  const keyOf = (frame) => `${frame.name}\n${lastPart(locationOf(frame))}`;
  /** @type {Map<string, Frame[]>} */
  const alike = new Map();
  for (const frame of frames) {
    const key = keyOf(frame);
    if (!alike.get(key)?.push(frame)) alike.set(key, [frame]);
  }
  return (frame) => {
    const location = locationOf(frame);
    const others = (alike.get(keyOf(frame)) ?? []).filter((other) => other !== frame);
    const paths = others.map(locationOf).filter((other) => other !== location);
    const parts = location.split(/(?<=[/\\])/);
    let end = parts.pop() ?? '';
    while (parts.length && paths.some((other) => other.endsWith(end))) end = parts.pop() + end;
    if (paths.length === others.length) return end;
    const { file, module, start_column: column } = frame;
    const differs = file && module && others.some((other) => other.module !== module);
    return differs ? `${end} in ${lastPart(module)}` : end + (column ? `:${column}` : '');
  };
}

/**
 * Whether a name starts with a path, so that its end says more than its start.
 * @param {string} name
 */
export function startsWithPath(name) {
  return /^[^\s(<]*[/\\]/.test(name);
}
