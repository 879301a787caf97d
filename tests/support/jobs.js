// Writes the files of invented training jobs into a watched directory.
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { makeRanks } from '../e2e/ranks.js';
import { scratchFile } from './traces.js';

/**
 * `pathOf` gives the path of a rank's file within `directory`, or null to leave the rank out.
 * `clockError` gives the seconds by which a rank's clock is ahead. Returns makeRanks's answers.
 */
export function writeJob(directory, pathOf, { clockError = () => 0, ...options }) {
  const job = makeRanks({ ranks: 4, steps: 2, seed: 1, ...options });
  job.traces.forEach((trace, rank) => {
    if (!pathOf(rank)) return;
    const path = join(directory, pathOf(rank));
    trace.baseTimeNanoseconds += clockError(rank) * 1e9;
    mkdirSync(dirname(path), { recursive: true });
    renameSync(scratchFile(JSON.stringify(trace)), path);
  });
  return job;
}
