// Times publishing, and `top` over many traces in the embedded store and on two shards of Debian's
// ClickHouse, which scripts/test unpacks. The traces are profiles of one invented service.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { CLUSTER, SERVER, startShards } from '../tests/support/clickhouse.js';
import { scratchDirectory } from '../tests/support/traced.js';
import {
  DATA,
  ROUNDS,
  emptyStore,
  generated,
  importAfresh,
  medianSeconds,
  peakMib,
  percentile,
  seconds,
  storedSize,
  table,
  times,
  traced,
} from './tools.js';

const TRACES = 10_000;
const TRACES_IN_IMPORT = 500;
const [SAMPLES, FUNCTIONS, CALL_PATHS] = [500, 3000, 20_000];
const CALLS_WITH_EVENTS = 1e6;

const TICKS_IN_SECOND = 100;

/** @type {number[]} */
let shardPids = [];

/** The user and system time of the shards, and of the commands that have ended. */
function processorSeconds() {
  const [OWN, OF_CHILDREN] = [11, 13];
  const ticks = (/** @type {number} */ pid, /** @type {number} */ at) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return Number(fields[at]) + Number(fields[at + 1]);
  };
  const ofShards = shardPids.reduce((sum, pid) => sum + ticks(pid, OWN), 0);
  return {
    here: ticks(process.pid, OF_CHILDREN) / TICKS_IN_SECOND,
    there: ofShards / TICKS_IN_SECOND,
  };
}

/**
 * Runs traced. `processor` includes the time of the shards if the command uses them.
 * @param {string} command
 * @param {...string} args
 */
function timed(command, ...args) {
  const before = processorSeconds();
  const run = traced(command, ...args);
  const { here, there } = processorSeconds();
  const ofShards = args.includes('--clickhouse') ? there - before.there : 0;
  return { ...run, processor: here - before.here + ofShards };
}

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
/** From 0 to `count` - 1, with a chance that falls as in Zipf's law. */
const skewed = (/** @type {number} */ count) => Math.floor((count + 1) ** random()) - 1;

/** Each path extends an earlier one, so that they form a tree about ten levels deep. */
function callPaths() {
  const paths = ['main'];
  while (paths.length < CALL_PATHS) {
    const callee = skewed(FUNCTIONS);
    const caller = paths[Math.floor(paths.length * random())];
    paths.push(`${caller};handle_${callee} (service/module_${callee % 200}.py:${callee % 97})`);
  }
  return paths.map((_, rank) => paths[(rank * 7919) % CALL_PATHS]);
}

function storeProfiles() {
  const paths = callPaths();
  const folder = join(DATA, 'fleet');
  emptyStore();
  for (let first = 0; first < TRACES; first += TRACES_IN_IMPORT) {
    mkdirSync(folder, { recursive: true });
    const files = times(TRACES_IN_IMPORT, (i) => join(folder, `profile-${first + i}.folded`));
    for (const file of files) {
      writeFileSync(file, times(SAMPLES, () => `${paths[skewed(CALL_PATHS)]} 1\n`).join(''));
    }
    traced('import', ...files);
    rmSync(folder, { recursive: true });
  }
}

/**
 * @param {(...cells: string[]) => void} row
 * @param {string} title
 * @param {ReturnType<typeof timed>} run of `publish`
 * @param {number} bytes in ClickHouse
 */
function publishingRow(row, title, run, bytes) {
  const rows = Number(run.stderr.match(/in (\d+) rows/)?.[1]);
  const grouped = (/** @type {number} */ count) => Math.round(count).toLocaleString('en');
  const sizes = [bytes, storedSize()].map((size) => `${(size / 1e6).toFixed(1)} MB`);
  const speed = [run.seconds, run.processor].flatMap((time) => [
    seconds(time),
    grouped(rows / time),
  ]);
  row(title, grouped(rows), ...speed, peakMib([run]), ...sizes);
}

/** @param {string} url */
function compareEngines(url) {
  const columns = ['Embedded', 'ClickHouse'].flatMap((name) => [name, 'Processor', 'Peak MiB']);
  const row = table('Command', 'Traces', ...columns, 'Ratio');
  for (const [form, counts] of Object.entries({
    '--together': [10, 100, 1000, TRACES],
    '--each': [1000],
  })) {
    for (const count of counts) {
      const words = [form, '--name=profile-*', `--last=${count}`, '--format=csv', '--limit=100'];
      const [here, there] = [[], ['--clickhouse', url]].map((engine) =>
        times(ROUNDS, () => timed('top', ...words, ...engine)),
      );
      if (here[0].stdout !== there[0].stdout) throw new Error(`the engines differ: top ${words}`);
      const cells = [here, there].flatMap((runs) => [
        seconds(medianSeconds(runs)),
        seconds(
          percentile(
            runs.map((run) => run.processor),
            0.5,
          ),
        ),
        peakMib(runs),
      ]);
      const ratio = (medianSeconds(here) / medianSeconds(there)).toFixed(1);
      row(`\`top ${form}\``, count.toLocaleString('en'), ...cells, ratio);
    }
  }
}

export async function fleet() {
  if (!existsSync(SERVER)) return console.log('\nThere is no ClickHouse; run scripts/test first.');
  /** @type {(() => unknown)[]} */
  const cleanUps = [];
  try {
    const owner = { after: (/** @type {() => unknown} */ action) => cleanUps.push(action) };
    const shards = await startShards(owner, 2, scratchDirectory);
    const { url } = shards[0];
    shardPids = shards.map(({ child }) => child.pid);
    const sql = 'SELECT sum(bytes_on_disk) FROM system.parts WHERE active';
    const size = async () =>
      (await Promise.all(shards.map((it) => it.sql(sql)))).reduce((sum, it) => sum + Number(it), 0);
    emptyStore();
    for (const shard of shards) {
      traced('publish', '--clickhouse', shard.url, '--clickhouse-cluster', CLUSTER);
    }

    const columns = ['Rows', 'Time', 'Rows a second', 'Processor', 'Rows a second'];
    const row = table('Publishing', ...columns, 'Peak MiB', 'In ClickHouse', 'In the store');
    importAfresh(generated('chrome', CALLS_WITH_EVENTS));
    const withEvents = timed('publish', '--clickhouse', url, '--events');
    const sizeOfEvents = await size();
    publishingRow(row, 'One trace, with `--events`', withEvents, sizeOfEvents);
    storeProfiles();
    const ofTotals = timed('publish', '--clickhouse', url);
    publishingRow(row, '10,000 profiles', ofTotals, (await size()) - sizeOfEvents);
    compareEngines(url);
  } finally {
    for (const action of cleanUps) await action();
  }
}
