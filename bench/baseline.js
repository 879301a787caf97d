// Compares this build with an earlier one, $BASELINE, so that a loss of speed shows within one run.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';

import { PROFILES, writeProfile } from './profiles.js';
import { DATA, measure, peakMib, percentile, ROUNDS, table, TRACED } from './tools.js';

/** @typedef {{program: string, store: string}} Build */
/** @typedef {import('./tools.js').Run} Run */

/**
 * @param {Build} build
 * @param {string} command
 * @param {...string} args
 */
const run = ({ program, store }, command, ...args) =>
  measure(program, command, '--store', store, ...args);

/** @param {Build} build */
const emptyStore = ({ store }) => rmSync(store, { recursive: true, force: true });

/**
 * The builds take turns, also at going first, and each turn gives one ratio.
 * @param {Build[]} builds ours, then the baseline
 * @param {(build: Build) => Run} work
 */
function compare(builds, work) {
  const turns = Array.from({ length: ROUNDS }, (_, round) =>
    round % 2 ? [...builds].reverse().map(work).reverse() : builds.map(work),
  );
  const ratios = turns.map(([ours, theirs]) => ours.seconds / theirs.seconds);
  const [median, low, high] = [0.5, 0, 1].map((share) => percentile(ratios, share).toFixed(2));
  const peaks = builds.map((_, index) => peakMib(turns.map((turn) => turn[index])));
  return [median, `${low} to ${high}`, ...peaks];
}

/**
 * @param {string} baseline the earlier program
 * @param {string[]} traces the files to import
 * @param {string[][]} commands to run on the last of them; "latest" stands for it
 */
export function compareWithBaseline(baseline, traces, commands) {
  const builds = [TRACED, baseline].map((program, i) => ({
    program,
    store: join(DATA, `store-${i}`),
  }));
  const row = table('Against the baseline', 'Time, × its', 'Range', 'Peak MiB', 'Its peak MiB');
  /** @param {string} path */
  const imports = (path) =>
    compare(builds, (build) => {
      emptyStore(build);
      return run(build, 'import', path);
    });

  for (const path of traces) row(basename(path), ...imports(path));
  for (const [command, ...args] of commands) {
    const cells = compare(builds, (build) => run(build, command, ...args));
    row(`\`${[command, ...args].join(' ')}\``, ...cells);
  }
  for (const name of Object.keys(PROFILES)) {
    const path = join(DATA, 'profile');
    writeProfile(name, path);
    execFileSync('sync', [path]);
    row(name, ...imports(path));
    rmSync(path);
  }
  builds.forEach(emptyStore);
}
