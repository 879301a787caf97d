// Times SQL on a trace of calls and on a GPU trace, in turns with Perfetto.
import { basename } from 'node:path';

import {
  PERFETTO,
  ROUNDS,
  generated,
  importAfresh,
  measure,
  medianSeconds,
  peakMib,
  repeatedGpuTrace,
  seconds,
  table,
  times,
  traced,
} from './tools.js';

/** @typedef {import('./tools.js').Input} Input */
/** @typedef {[title: string, sql: string]} Query */

const ONE_NAME = "name = 'function_7 (app/module.py:1)'";
export const CALL_QUERIES = [
  'SELECT name, count(*), sum(dur) FROM slice GROUP BY name',
  'SELECT count(*), sum(dur) FROM slice',
  `SELECT count(*) FROM slice WHERE ${ONE_NAME}`,
  'SELECT name, ts, dur FROM slice ORDER BY dur DESC LIMIT 10',
  // Like the first three, but the totals cannot answer them.
  'SELECT name, count(*), max(dur) FROM slice GROUP BY name',
  'SELECT count(*), max(dur) FROM slice',
  `SELECT max(dur) FROM slice WHERE ${ONE_NAME}`,
];

/** @type {Query[]} */
const GPU_QUERIES = [
  [
    'Kernel time by `extract_arg`',
    `SELECT extract_arg(arg_set_id, 'args.stream'), sum(dur) FROM slice
     WHERE category = 'kernel' GROUP BY 1`,
  ],
  [
    'Join with `args` on a key',
    `SELECT a.int_value, sum(dur) FROM slice JOIN args a USING (arg_set_id)
     WHERE a.key = 'args.stream' GROUP BY 1`,
  ],
  [
    "Find a slice by an arg's value",
    `SELECT s.name FROM args a JOIN slice s USING (arg_set_id)
     WHERE a.key = 'args.correlation' AND a.int_value = 7006935929 ORDER BY 1`,
  ],
  [
    '`extract_arg` after a sort',
    `SELECT sum(extract_arg(arg_set_id, 'args.stream')) FROM
     (SELECT arg_set_id FROM slice WHERE category = 'kernel' ORDER BY dur DESC LIMIT 10000000)`,
  ],
  [
    'Join with threads, grouped',
    `SELECT t.name, s.name, count(*), sum(dur) FROM slice s
     JOIN thread_track tt ON s.track_id = tt.id JOIN thread t USING (utid) GROUP BY 1, 2`,
  ],
  [
    'Join with parents, grouped',
    'SELECT p.name, c.name, count(*) FROM slice c JOIN slice p ON c.parent_id = p.id GROUP BY 1, 2',
  ],
  [
    '`name LIKE`, longest 20',
    "SELECT name, ts, dur FROM slice WHERE name LIKE '%nccl%' ORDER BY dur DESC LIMIT 20",
  ],
  [
    "Slices over three times their name's mean",
    `SELECT count(*) FROM (SELECT name, avg(dur) a FROM slice GROUP BY 1) m
     JOIN slice s ON s.name = m.name WHERE s.dur > 3 * m.a`,
  ],
];

/**
 * SQLite cannot index a join on an expression, so this is quadratic in both programs.
 * @type {Query}
 */
const LAUNCH_JOIN = [
  'Kernels joined to launches by arg, on one copy',
  `SELECT count(*) FROM slice k JOIN slice l
   ON extract_arg(k.arg_set_id, 'args.correlation') = extract_arg(l.arg_set_id, 'args.correlation')
   WHERE k.category = 'kernel' AND l.category = 'cuda_runtime'`,
];

const TORCH_VIEWS = ['torch_gpu_by_operator', 'torch_operators', 'torch_gpu_idle'];

/** @param {string} sql */
const query = (sql) => traced('query', '--format', 'csv', 'latest', sql);

/** @param {string} csv */
const countRows = (csv) => csv.trim().split('\n').length - 1;

/**
 * Loads the trace into Perfetto once, and reads its clock between the queries. Each runs twice and
 * the faster run counts, because a query may pay for freeing the memory of the one before.
 * @param {string} path
 * @param {Query[]} queries
 */
function runInPerfetto(path, queries) {
  const clock = "SELECT CAST(julianday('now') * 86400000 AS INTEGER) AS clock;";
  const script = clock + queries.map(([, sql]) => `${sql}; ${clock}`.repeat(2)).join('');
  const { stdout, mib } = measure(PERFETTO ?? '', '-Q', script, path);
  const [, ...parts] = stdout.split(/^"clock"\n(\d+)$/m); // a time, then rows and a time each
  /** @param {number} run */
  const elapsed = (run) => (Number(parts[2 * run + 2]) - Number(parts[2 * run])) / 1000;
  return queries.map((_, i) => ({
    seconds: Math.min(elapsed(2 * i), elapsed(2 * i + 1)),
    rows: countRows(parts[4 * i + 1]),
    mib,
  }));
}

/** @param {string} title */
const queryTable = (title) => table(title, 'traced', 'Peak MiB', 'Perfetto', 'Its MiB', 'Ratio');

/**
 * Prints a row for each query, and returns the ratios to Perfetto.
 * @param {(...cells: string[]) => void} row
 * @param {Input} input
 * @param {Query[]} queries
 */
function compareQueries(row, input, queries) {
  importAfresh(input);
  const rounds = times(Math.min(ROUNDS, 3), () => ({
    ours: queries.map(([, sql]) => query(sql)),
    theirs: PERFETTO ? runInPerfetto(input.path, queries) : [],
  }));
  return queries.map(([title], i) => {
    const ours = rounds.map((round) => round.ours[i]);
    const theirs = rounds.flatMap((round) => round.theirs[i] ?? []);
    if (theirs.some(({ rows }) => rows !== countRows(ours[0].stdout))) {
      throw new Error(`${title}: Perfetto gives another number of rows`);
    }
    const ratio = medianSeconds(ours) / medianSeconds(theirs);
    const peer = PERFETTO
      ? [seconds(medianSeconds(theirs)), peakMib(theirs), ratio.toFixed(2)]
      : ['', '', ''];
    row(title, seconds(medianSeconds(ours)), peakMib(ours), ...peer);
    return ratio;
  });
}

export function queries() {
  const input = generated('chrome', 9e6);
  const row = queryTable(`On ${basename(input.path)}`);
  compareQueries(
    row,
    input,
    CALL_QUERIES.map((sql) => [`\`${sql}\``, sql]),
  );
  for (const command of ['top', 'export --format svg']) {
    const [name, ...options] = `${command} --hide function_1 --focus function_2`.split(' ');
    const runs = times(ROUNDS, () => traced(name, 'latest', ...options));
    const title = `\`${[name, ...options].join(' ')}\``;
    row(title, seconds(medianSeconds(runs)), peakMib(runs), '', '', '');
  }
}

export function gpu() {
  const [one, large, tenfold] = [1, 500, 5000].map(repeatedGpuTrace);
  if (!one || !large || !tenfold) return console.log('\nThe part gpu needs GPU_TRACE.');
  const row = queryTable(`On ${basename(large.path)}`);
  const ratios = [
    ...compareQueries(row, large, GPU_QUERIES),
    ...compareQueries(row, one, [LAUNCH_JOIN]),
  ];
  const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
  if (PERFETTO) row('Geometric mean', '', '', '', '', mean.toFixed(2));
  timeGrowth(large, tenfold);
}

/**
 * Both traces stay in the store, so that they can take turns.
 * @param {Input} small
 * @param {Input} tenfold
 */
function timeGrowth(small, tenfold) {
  const ids = [importAfresh(small), traced('import', tenfold.path)].map((run) => run.stdout.trim());
  const row = table('Ten times as much', 'Before', 'After', '× as long', 'Peak MiB after');
  const views = TORCH_VIEWS.map((view) => [`\`${view}\``, `SELECT * FROM ${view}`]);
  for (const [title, sql] of [...views, ...GPU_QUERIES.filter(([, sql]) => /arg/.test(sql))]) {
    const rounds = times(Math.min(ROUNDS, 3), () => ids.map((id) => traced('query', id, sql)));
    const [before, after] = ids.map((_, i) => medianSeconds(rounds.map((round) => round[i])));
    const peak = peakMib(rounds.map((round) => round[1]));
    row(title, seconds(before), seconds(after), (after / before).toFixed(1), peak);
  }
}
