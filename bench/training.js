// A job of many ranks: its breakdown against HolisticTraceAnalysis's, its views and its summary.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';

import {
  DATA,
  ROUNDS,
  STORE,
  TRACED,
  emptyStore,
  measure,
  medianSeconds,
  peakMib,
  repeatedGpuTrace,
  seconds,
  table,
  times,
  traced,
} from './tools.js';

const RANKS = Number(process.env.RANKS || 512);
const VIEWS = [
  'gpu_breakdown',
  'steps',
  'stragglers',
  'collectives',
  'gpu_kernels',
  'gpu_gap_causes',
];
const BREAKDOWN =
  'SELECT count(*), sum(span) / 1000, sum(compute) / 1000, sum(idle) / 1000 FROM torch_gpu_breakdown';

// Prints what BREAKDOWN gives, and then the seconds that it took once Python had its modules.
const HTA_BREAKDOWN = `
import sys, time
from hta.trace_analysis import TraceAnalysis
start = time.monotonic()
analysis = TraceAnalysis(trace_dir=sys.argv[1], include_last_profiler_step=True)
ranks = analysis.get_temporal_breakdown(visualize=False)
sums = [sum(map(int, ranks[name + "_time(us)"])) for name in ("kernel", "compute", "idle")]
print(len(ranks), *sums, sep=",")
print(time.monotonic() - start)
`;

/**
 * A directory of copies of a trace that differ in their rank.
 * @param {string} path
 */
function copiesAsRanks(path) {
  const directory = join(DATA, `ranks-${RANKS}`);
  if (existsSync(directory)) return directory;
  const text = gunzipSync(readFileSync(path)).toString();
  mkdirSync(`${directory}.part`, { recursive: true });
  for (let rank = 0; rank < RANKS; rank++) {
    // HolisticTraceAnalysis finds the rank only with this space.
    const copy = text.replace(/"rank": ?\d+/, `"rank": ${rank}`);
    writeFileSync(join(`${directory}.part`, `rank${rank}.json.gz`), gzipSync(copy));
  }
  renameSync(`${directory}.part`, directory);
  return directory;
}

/** @param {import('./tools.js').Run} run */
const linesOf = (run) => run.stdout.trim().split('\n');

/** @param {string} directory */
function compareBreakdown(directory) {
  const runs = times(Math.min(ROUNDS, 3), () => {
    emptyStore();
    return traced('query', '--format', 'csv', directory, BREAKDOWN);
  });
  const row = table(
    `Breakdown of ${RANKS} ranks, from their files`,
    'Time',
    'Peak MiB',
    '× traced',
  );
  row('traced', seconds(medianSeconds(runs)), peakMib(runs), '');
  if (!process.env.HTA) return;
  const peer = measure(process.env.HTA, '-c', HTA_BREAKDOWN, directory);
  const [ours, [theirs, time]] = [linesOf(runs[0]).at(-1), linesOf(peer).slice(-2)];
  const ratio = (Number(time) / medianSeconds(runs)).toFixed(1);
  row('HolisticTraceAnalysis', seconds(Number(time)), peakMib([peer]), ratio);
  if (ours !== theirs) console.log(`\nThe totals differ: ${ours} and ${theirs}.`);
}

export function training() {
  const trace = repeatedGpuTrace(1);
  if (!trace) return console.log('\nThe part training needs GPU_TRACE.');
  const directory = copiesAsRanks(trace.path);
  compareBreakdown(directory);

  const id = traced('import', directory).stdout.trim();
  const row = table('On their merge', 'Time', 'Peak MiB');
  for (const view of VIEWS) {
    const runs = times(ROUNDS, () => traced('query', id, `SELECT * FROM torch_${view}`));
    row(`\`torch_${view}\``, seconds(medianSeconds(runs)), peakMib(runs));
  }
  console.log();
  const page = fileURLToPath(new URL('page.js', import.meta.url));
  execFileSync(process.execPath, [page, TRACED, STORE, id], { stdio: 'inherit' });
}
