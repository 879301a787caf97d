// A protobuf trace in the shape of Chromium's: small packets on many sequences, with incremental
// times, interned names, thread time, a flow from each posted task to its run, and async tracks.
import { closeSync, openSync, writeSync } from 'node:fs';

import { PERFETTO } from '../tools.js';

const SIZE = 205e6;
const [PROCESSES, THREADS, NAMES, LOCATIONS] = [8, 64, 600, 400];
const [BEGIN, END, INSTANT] = [1, 2, 3];
const [MONOTONIC, SEQUENCE_CLOCK] = [3, 64];
const CLEAR_PERIOD_US = 500_000;
const CATEGORIES = ['toplevel', 'toplevel.flow', 'blink', 'v8', 'loading', 'cc'];

const out = Buffer.alloc(4 << 20);
let size = 0;

/** @param {number} value */
function varint(value) {
  for (; value > 127; value = Math.floor(value / 128)) out[size++] = value % 128 | 128;
  out[size++] = value;
}

/** @type {(field: number, value: number) => void} */
function integer(field, value) {
  varint(field * 8);
  varint(value);
}

/** @type {(field: number, text: string) => void} */
function string(field, text) {
  varint(field * 8 + 2);
  varint(text.length);
  size += out.write(text, size, 'latin1');
}

/**
 * Like Perfetto's writer, it pads each size to four bytes, so that the content never has to move.
 * @type {(field: number, fill: () => void) => void}
 */
function message(field, fill) {
  varint(field * 8 + 2);
  const start = (size += 4);
  fill();
  const length = size - start;
  out.writeUInt32LE((length & 127) | ((length >> 7) << 8) | 0x808080, start - 4);
}

/** @type {(field: number, id: number) => void} */
function flow(field, id) {
  varint(field * 8 + 1);
  size = out.writeUInt32LE(Math.imul(id, 0x9e3779b1) >>> 0, size);
  size = out.writeUInt32LE(id, size);
}

let seed = 1;
/** @param {number} bound */
function below(bound) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return Math.floor((seed / 2 ** 32) * bound);
}

/** @param {number} bound Small values are the most common. */
const skewed = (bound) => below(below(below(bound) + 1) + 1);

class Thread {
  now = 1e9;
  written = 0;
  clearAt = 0;
  /** @type {number[]} The flow ids of the tasks that were posted to it. */
  tasks = [];
  /** @type {Map<number, number>[]} The iids, by kind. */
  interned = Array.from({ length: 5 }, () => new Map());
  /** @type {(() => void)[]} */
  newEntries = [];

  /** @param {number} index */
  constructor(index) {
    this.sequence = index + 2;
    this.pid = 1000 * (1 + (index % PROCESSES));
    this.tid = this.pid + index;
  }

  /** @type {(flags: number, fill: () => void) => void} */
  packet(flags, fill) {
    message(1, () => {
      fill();
      if (this.newEntries.length) message(12, () => this.newEntries.forEach((write) => write()));
      this.newEntries.length = 0;
      integer(13, flags);
      integer(3, 0);
      integer(10, this.sequence);
    });
  }

  /** @type {(kind: number, index: number, fill: () => void) => number} */
  intern(kind, index, fill) {
    const iids = this.interned[kind];
    const iid = iids.get(index) ?? iids.size + 1;
    if (iid > iids.size) this.newEntries.push(() => message(kind, () => (integer(1, iid), fill())));
    iids.set(index, iid);
    return iid;
  }

  /** @type {(uuid: number, parent: number, fill: () => void) => void} */
  describe(uuid, parent, fill) {
    this.packet(2, () =>
      message(60, () => (integer(1, uuid), parent && integer(5, parent), fill())),
    );
  }

  clear() {
    const [track, threadTime] = [1e6 + this.tid, 2e6 + this.tid];
    for (const iids of this.interned) iids.clear();
    this.written = this.now;
    this.clearAt = this.now + CLEAR_PERIOD_US;
    this.packet(1, () => {
      message(59, () => {
        integer(58, SEQUENCE_CLOCK);
        message(11, () => (integer(11, track), integer(31, threadTime)));
      });
      message(6, () => {
        message(1, () => (integer(1, MONOTONIC), integer(2, this.now * 1000)));
        message(
          1,
          () => (integer(1, SEQUENCE_CLOCK), integer(2, this.now), integer(3, 1), integer(4, 1000)),
        );
        integer(2, MONOTONIC);
      });
    });
    this.describe(this.pid, 0, () =>
      message(3, () => (integer(1, this.pid), string(6, 'Renderer'))),
    );
    this.describe(track, this.pid, () =>
      message(
        4,
        () => (integer(1, this.pid), integer(2, this.tid), string(5, `Worker ${this.tid}`)),
      ),
    );
    this.describe(threadTime, track, () =>
      message(8, () => (integer(1, 1), integer(4, 1000), integer(5, 1))),
    );
  }

  /** @type {(type: number, name?: number, more?: () => void) => void} */
  event(type, name = 0, more) {
    const elapsed = 1 + skewed(300);
    this.now += elapsed;
    this.packet(2, () => {
      integer(8, this.now - this.written);
      message(11, () => {
        integer(9, type);
        integer(12, elapsed - skewed(elapsed));
        if (type === END) return more?.();
        const category = name % CATEGORIES.length;
        integer(
          3,
          this.intern(1, category, () => string(2, CATEGORIES[category])),
        );
        integer(
          10,
          this.intern(2, name, () => string(2, `Component${name % 37}::Operation${name}`)),
        );
        more?.();
      });
    });
    this.written = this.now;
  }

  annotate() {
    const key = skewed(20);
    message(4, () => {
      integer(
        1,
        this.intern(3, key, () => string(2, `argument_${key}`)),
      );
      if (key % 3) integer(4, skewed(100000));
      else string(6, `https://example.com/assets/${skewed(5000)}/index.js`);
    });
  }

  /** @type {(depth: number, post: (from: Thread) => void) => void} */
  work(depth, post) {
    for (let calls = below(depth ? 2 : 3); calls > 0 && depth < 8; calls--) {
      this.event(BEGIN, 2 + skewed(NAMES), below(2) ? () => this.annotate() : undefined);
      this.work(depth + 1, post);
      this.event(END);
    }
    if (!depth) post(this);
  }

  /** @param {(from: Thread) => void} post */
  runTask(post) {
    if (this.now >= this.clearAt) this.clear();
    const task = this.tasks.shift();
    const place = skewed(LOCATIONS);
    const describePlace = () => {
      string(2, `components/module${place % 50}/source_file_${place}.cc`);
      string(3, `Function${place}`);
      integer(4, 20 + place);
    };
    this.event(BEGIN, 0, () => {
      message(5, () => integer(1, this.intern(4, place, describePlace)));
      if (task) flow(47, task);
    });
    this.work(0, post);
    this.event(END);
    if (below(100)) return;
    const track = 1e7 + below(1e9);
    this.describe(track, this.pid, () => string(10, `Request ${track % 8}`));
    this.event(BEGIN, 2, () => integer(11, track));
    this.event(END, 0, () => integer(11, track));
  }
}

/** @param {string} path */
function write(path) {
  const file = openSync(path, 'w');
  const threads = Array.from({ length: THREADS }, (_, index) => new Thread(index));
  let tasks = 0;
  /** @param {Thread} from */
  const post = (from) => {
    threads[(from.sequence + below(4)) % THREADS].tasks.push(++tasks);
    from.event(INSTANT, 1, () => flow(47, tasks));
  };
  for (let total = 0; total < SIZE; size = 0) {
    const now = Math.max(...threads.map((thread) => thread.now));
    for (const thread of threads) {
      thread.now = now;
      for (let count = 0; count < 40; count++) thread.runTask(post);
    }
    total += writeSync(file, out, 0, size);
  }
  closeSync(file);
}

/** @type {import('../native.js').NativeFormat} */
export const perfetto = {
  name: 'Perfetto protobuf',
  file: 'chromium.pftrace',
  write,
  peer: {
    name: 'Perfetto',
    command: (path) => (PERFETTO ? [PERFETTO, '-Q', 'SELECT 1', path] : null),
  },
};
