// About 200 MB of each format that make-large does not write. Line formats repeat a real recording;
// the others draw from 20,000 stacks of about 30 frames, a few hundred of which are hot.
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const SIZE = 200e6;
const FRAMES = 3000;
const BATCH = 10000;

let state = 1;
/** @param {number} bound */
function random(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}

/** Each node's parent and frame; a parent comes first. Node 0 is the root. */
const NODES = [{ parent: -1, frame: 0, path: [0] }];
for (let node = NODES[0]; NODES.length < 20000; ) {
  for (let up = random(node.path.length > 30 ? 4 : 2); up && node.parent >= 0; up--) {
    node = NODES[node.parent];
  }
  const frame = random(FRAMES);
  node = { parent: NODES.lastIndexOf(node), frame, path: [...node.path, frame] };
  NODES.push(node);
}
const NAMES = Array.from({ length: FRAMES }, (_, i) => `Module${i % 90}.function_${i}`);
const randomNode = () => (random(10) ? random(400) * 50 : random(NODES.length));

/** @typedef {Iterable<string | Buffer>} Pieces */

/**
 * A list of `count` items, in which a batch repeats.
 * @param {number} count
 * @param {(index: number) => unknown} item
 * @param {boolean} [varies] whether each batch has to be made anew
 */
function* list(count, item, varies = false) {
  let batch = '';
  for (let done = 0; done < count; done += BATCH) {
    if (varies || !batch) batch = Array.from({ length: BATCH }, (_, i) => item(done + i)).join(',');
    yield `${done ? ',' : '['}${batch}`;
  }
  yield ']';
}

/** @param {string | Buffer} piece */
const repeated = (piece) => Array(Math.round(SIZE / piece.length)).fill(piece);

/** @param {string} name */
const recording = (name) => () =>
  repeated(gunzipSync(readFileSync(new URL(`../tests/fixtures/${name}.gz`, import.meta.url))));

/** @param {number} i */
const milliseconds = (i) => (1000 + i * 1.000123 + random(1e5) / 1e6).toFixed(6);

function* firefox() {
  const count = 7e6;
  yield '{"meta":{"interval":1,"preprocessedProfileVersion":50,"sampleUnits":';
  yield '{"threadCPUDelta":"us"}},"threads":[{"pid":"1","tid":1,"samples":{"stack":';
  yield* list(count, randomNode);
  yield ',"time":';
  yield* list(count, milliseconds, true);
  yield ',"weight":';
  yield* list(count, () => 1);
  yield ',"threadCPUDelta":';
  yield* list(count, () => random(1000));
  const tables = {
    stackTable: {
      prefix: NODES.map(({ parent }) => (parent < 0 ? null : parent)),
      frame: NODES.map(({ frame }) => frame),
    },
    frameTable: { func: [...NAMES.keys()] },
    funcTable: { name: [...NAMES.keys()] },
    stringArray: NAMES,
  };
  yield `},${JSON.stringify(tables).slice(1)}]}`;
}

function* gecko() {
  yield '{"meta":{"interval":1,"version":30,"sampleUnits":{"threadCPUDelta":"us"}},"threads":';
  yield '[{"pid":1,"tid":1,"samples":{"schema":{"stack":0,"time":1,"eventDelay":2,';
  yield '"threadCPUDelta":3},"data":';
  yield* list(7e6, (i) => `[${randomNode()},${milliseconds(i)},0,${random(1000)}]`, true);
  const tables = {
    stackTable: {
      schema: { prefix: 0, frame: 1 },
      data: NODES.map(({ parent, frame }) => [parent < 0 ? null : parent, frame]),
    },
    frameTable: { schema: { location: 0 }, data: NAMES.map((_, i) => [i]) },
    stringTable: NAMES,
  };
  yield `},${JSON.stringify(tables).slice(1)}]}`;
}

function* cpuprofile() {
  const count = 20e6;
  const nodes = NODES.map(({ parent, frame }, i) => ({
    id: i + 1,
    parent: parent + 1 || undefined,
    callFrame: { functionName: NAMES[frame], url: 'app.js', lineNumber: frame },
  }));
  yield `{"nodes":${JSON.stringify(nodes)},"startTime":1,"endTime":2,"samples":`;
  yield* list(count, () => randomNode() + 1);
  yield ',"timeDeltas":';
  yield* list(count, () => (random(500) ? 1040 + random(60) : -random(50)));
  yield '}';
}

function* heapprofile() {
  yield '{"head":{"callFrame":{"functionName":"(root)"},"selfSize":0,"id":1,"children":';
  /** @param {number} id */
  const node = (id, children = '') => {
    const frame = random(FRAMES);
    const callFrame = { functionName: NAMES[frame], scriptId: '7', url: 'file:///app/lib/app.js' };
    const start = JSON.stringify({ ...callFrame, lineNumber: frame, columnNumber: 4 });
    return `{"callFrame":${start},"selfSize":${random(9999)},"id":${id},"children":[${children}]}`;
  };
  yield* list(4e5, (i) => node(3 * i + 2, `${node(3 * i + 3)},${node(3 * i + 4)}`), true);
  yield '}}';
}

function* sampledSpeedscope() {
  const count = 1.4e6;
  yield '{"profiles":[{"type":"sampled","unit":"seconds","samples":';
  yield* list(count, () => `[${NODES[randomNode()].path}]`);
  yield ',"weights":';
  yield* list(count, () => 0.01);
  yield `}],"shared":{"frames":${JSON.stringify(NAMES.map((name) => ({ name })))}}}`;
}

/** @param {number} frame */
const address = (frame) => 140e12 + 40 * frame;

function rawRun() {
  const { path } = NODES[randomNode()];
  return [path.length, ...path.map(address), 1];
}

function* stackprofJson() {
  const frames = Object.fromEntries(NAMES.map((name, i) => [address(i), { name, file: 'a.rb' }]));
  yield `{"mode":"cpu","interval":1000,"frames":${JSON.stringify(frames)},"raw":`;
  yield* list(4e5, rawRun);
  yield '}';
}

function* stackprofDump() {
  /** @param {number} number */
  const packed = (number) =>
    number && number < 123
      ? [number + 5]
      : [4, ...new Uint8Array(new Uint32Array([number]).buffer)];
  /** @param {number} number */
  const integer = (number) =>
    number < 2 ** 30
      ? [0x69, ...packed(number)]
      : [0x6c, 0x2b, 8, ...new Uint8Array(new BigUint64Array([BigInt(number)]).buffer, 0, 6)];
  /** @type {(tag: string, text: string) => number[]} */
  const text = (tag, text) => [tag.charCodeAt(0), ...packed(text.length), ...Buffer.from(text)];
  /** @param {number} i */
  const frame = (i) => [integer(address(i)), 0x7b, 6, text(':', 'name'), text('"', NAMES[i])];
  const runs = Array.from({ length: BATCH }, rawRun).flat();
  const batches = repeated(Buffer.from(runs.flatMap(integer)));
  const start = [
    [4, 8, 0x7b, 9, text(':', 'mode'), text(':', 'cpu'), text(':', 'interval'), integer(1000)],
    [text(':', 'frames'), 0x7b, packed(FRAMES), ...NAMES.map((_, i) => frame(i))],
    [text(':', 'raw'), 0x5b, packed(runs.length * batches.length)],
  ];
  yield Buffer.from(start.flat(3));
  yield* batches;
}

function* pprof() {
  /** @type {(number: number) => number[]} */
  const varint = (number) =>
    number < 128 ? [number] : [(number & 127) | 128, ...varint(number >>> 7)];
  /** @type {(field: number, number: number) => number[]} */
  const integer = (field, number) => [field << 3, ...varint(number)];
  /** @type {(field: number, ...parts: number[][]) => number[]} */
  const bytes = (field, ...parts) => [
    (field << 3) | 2,
    ...varint(parts.flat().length),
    ...parts.flat(),
  ];
  const strings = ['', 'samples', 'count', 'cpu', 'nanoseconds'];
  const sample = () => {
    const locations = NODES[randomNode()].path.map((frame) => varint(frame + 1)).reverse();
    return bytes(2, bytes(1, ...locations), bytes(2, varint(1), varint(1e7)));
  };
  yield Buffer.from([1, 3].flatMap((i) => bytes(1, integer(1, i), integer(2, i + 1))));
  yield* repeated(Buffer.from(Array.from({ length: BATCH }, sample).flat()));
  for (let id = 1; id <= FRAMES; id++) {
    yield Buffer.from(bytes(4, integer(1, id), bytes(4, integer(1, id))));
    yield Buffer.from(bytes(5, integer(1, id), integer(2, strings.length + id - 1)));
  }
  for (const string of [...strings, ...NAMES])
    yield Buffer.from(bytes(6, [...Buffer.from(string)]));
}

function folded() {
  const line = () => `${NODES[randomNode()].path.map((frame) => NAMES[frame]).join(';')} 1\n`;
  return repeated(Array.from({ length: BATCH }, line).join(''));
}

/** @type {Record<string, () => Pieces>} */
export const PROFILES = {
  'Firefox, sampled': firefox,
  Gecko: gecko,
  'speedscope, sampled': sampledSpeedscope,
  'stackprof dump': stackprofDump,
  'stackprof JSON': stackprofJson,
  pprof,
  'Rprof with memory': recording('memory-gc-line.Rprof'),
  Rprofmem: recording('alloc.Rprofmem'),
  'perf script': recording('callgraph-pid.perf.txt'),
  'perf script, flat': recording('flat.perf.txt'),
  cpuprofile,
  heapprofile,
  folded,
};

/**
 * @param {string} name
 * @param {string} path
 */
export function writeProfile(name, path) {
  const file = openSync(path, 'w');
  for (const piece of PROFILES[name]()) writeSync(file, Buffer.from(piece));
  closeSync(file);
}
