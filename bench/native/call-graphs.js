// About 200 MB of each format that holds a call graph. Most calls go to a few popular functions.
import { closeSync, openSync, writeSync } from 'node:fs';

const SIZE = 200e6;

let state = 1;
/** @param {number} bound */
function random(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}

/** @param {number} bound */
const skewed = (bound) => random(1 + random(1 + random(bound)));

/**
 * @param {(isFull: () => boolean) => Iterable<string | Buffer>} pieces
 * @returns {(path: string) => void}
 */
const writer = (pieces) => (path) => {
  const file = openSync(path, 'w');
  let size = 0;
  state = 1;
  for (const piece of pieces(() => size >= SIZE)) size += writeSync(file, Buffer.from(piece));
  closeSync(file);
};

/**
 * Gives a name in full the first time, and then only its number.
 * @param {(id: number) => string} nameOf
 */
function compressor(nameOf) {
  const known = new Set();
  return (/** @type {number} */ id) =>
    known.has(id) ? `(${id})` : known.add(id) && `(${id}) ${nameOf(id)}`;
}

/**
 * Periodic dumps of a program with 20,000 functions and 500,000 lines, with cache simulation.
 * @param {() => boolean} isFull
 */
function* callgrindDumps(isFull) {
  const [FUNCTIONS, PER_FILE] = [20000, 20];
  const name = compressor((id) => `app::Module${id % 90}::function_${id}(std::string const&, int)`);
  const file = compressor((id) => `/src/app/module${id % 90}/file_${id}.cc`);
  const fileOf = (/** @type {number} */ id) => file(Math.floor(id / PER_FILE));
  const bodies = Array.from({ length: FUNCTIONS }, () =>
    Array.from({ length: 5 + random(40) }, () => ({
      step: 1 + random(4),
      callee: random(7) ? -1 : skewed(FUNCTIONS),
    })),
  );
  yield '# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\n';
  for (let part = 1; !isFull(); part++) {
    const totals = Array(9).fill(0);
    let text = `part: ${part}\npositions: line\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\n`;
    for (const [id, body] of bodies.entries()) {
      if (random(3)) continue;
      const runs = 1 + skewed(5000);
      text += `\nfl=${fileOf(id)}\nfn=${name(id)}\n`;
      for (const [index, { step, callee }] of body.entries()) {
        const costs = [runs * (1 + random(6)), runs * random(3), runs * random(2)];
        if (!random(5)) costs.push(random(9), random(9), random(3), random(2), random(2), 1);
        costs.forEach((cost, event) => (totals[event] += cost));
        text += `${index ? `+${step}` : 1 + 200 * (id % PER_FILE)} ${costs.join(' ')}\n`;
        if (callee < 0) continue;
        text += `cfi=${fileOf(callee)}\ncfn=${name(callee)}\ncalls=${runs} 1\n`;
        text += `* ${costs.map((cost) => 9 * cost).join(' ')}\n`;
      }
    }
    yield `${text}\ntotals: ${totals.join(' ')}\n`;
  }
}

/**
 * Xdebug writes a record for every call, when it returns.
 * @param {() => boolean} isFull
 */
function* xdebugCalls(isFull) {
  const FUNCTIONS = 5000;
  const name = compressor((id) => `App\\Module${id % 90}\\Service->method${id}`);
  const file = compressor((id) => `/srv/app/src/File${id}.php`);
  yield 'version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.0)\npositions: line\n\n';
  yield 'events: Time_(10ns) Memory_(bytes)\n\n';
  while (!isFull()) {
    let text = '';
    for (let record = 0; record < 10000; record++) {
      const id = skewed(FUNCTIONS);
      text += `fl=${file(id >> 3)}\nfn=${name(id)}\n${10 + (id % 300)} ${random(900)} ${32 * random(4)}\n`;
      for (let call = random(3); call; call--) {
        const callee = (7 * id + call + random(3)) % FUNCTIONS;
        text += `cfl=${file(callee >> 3)}\ncfn=${name(callee)}\ncalls=1 0 0\n`;
        text += `${10 + (id % 300) + call} ${random(9000)} ${32 * random(9)}\n`;
      }
      text += '\n';
    }
    yield text;
  }
  yield 'summary: 1 1\n';
}

/**
 * Real profiles are a hundred times smaller. This one has 450,000 functions with 11 callers each.
 * @param {() => boolean} isFull
 */
function* pstatsEntries(isFull) {
  const FUNCTIONS = 450000;
  const bytes = Buffer.alloc(1 << 20);
  const slots = new Map(); // by function, and by file name
  let at = 0;
  const type = (/** @type {string} */ code, isRemembered = false) =>
    (bytes[at++] = code.charCodeAt(0) | (isRemembered ? 0x80 : 0));
  const word = (/** @type {string} */ code, /** @type {number} */ value) => {
    type(code);
    at = bytes.writeInt32LE(value, at);
  };
  /** @type {(code: string, size: number, key?: string | number) => void} */
  const sized = (code, size, key) => {
    if (key !== undefined) slots.set(key, slots.size);
    type(code, key !== undefined);
    bytes[at++] = size;
  };
  /** @type {(text: string, key?: string) => void} */
  const string = (text, key) => {
    sized('z', text.length, key);
    at += bytes.write(text, at);
  };
  const key = (/** @type {number} */ id) => {
    if (slots.has(id)) return word('r', slots.get(id));
    const file = `/srv/app/package${(id >> 5) % 90}/module_${id >> 5}.py`;
    sized(')', 3, id);
    if (slots.has(file)) word('r', slots.get(file));
    else string(file, file);
    word('i', 1 + 20 * (id % 32));
    string(`function_${id}`);
  };
  const figures = (/** @type {number} */ size) => {
    const [count, seconds] = [1 + skewed(5000), random(1e6) / 1e9];
    sized(')', size);
    word('i', count);
    word('i', count);
    for (const time of [seconds, 3 * seconds]) {
      type('g');
      at = bytes.writeDoubleLE(time, at);
    }
  };
  type('{');
  for (let id = 0; id < FUNCTIONS || !isFull(); id++) {
    key(id);
    figures(5);
    type('{');
    for (const caller of new Set(Array.from({ length: 1 + random(21) }, () => skewed(FUNCTIONS)))) {
      key(caller);
      figures(4);
    }
    type('0');
    if (at < bytes.length / 2) continue;
    yield bytes.subarray(0, at);
    at = 0;
  }
  type('0');
  yield bytes.subarray(0, at);
}

export const callgrind = {
  name: 'callgrind',
  file: 'callgrind.out',
  write: writer(callgrindDumps),
};
export const xdebug = { name: 'Xdebug', file: 'xdebug.out', write: writer(xdebugCalls) };
export const pstats = { name: 'cProfile', file: 'cprofile.prof', write: writer(pstatsEntries) };
