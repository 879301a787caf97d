// The part `parquet`: an export of every table, beside the import of the same file.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';

import {
  DATA,
  ROUNDS,
  importAfresh,
  medianSeconds,
  peakMib,
  seconds,
  table,
  times,
  traced,
} from './tools.js';

/** @param {import('./tools.js').Input[]} inputs */
export function parquet(inputs) {
  const row = table('File', 'Import', 'Parquet export', '× import', 'Peak MiB', 'Size, × .gz');
  const directory = join(DATA, 'parquet');
  for (const input of inputs) {
    const rounds = times(ROUNDS, () => {
      rmSync(directory, { recursive: true, force: true });
      return [importAfresh(input), traced('export', 'latest', '--format=parquet', '-o', directory)];
    });
    const [imports, exports] = [0, 1].map((i) => rounds.map((round) => round[i]));
    const sizes = readdirSync(directory).map((name) => statSync(join(directory, name)).size);
    row(
      ...[basename(input.path), seconds(medianSeconds(imports)), seconds(medianSeconds(exports))],
      ...[(medianSeconds(exports) / medianSeconds(imports)).toFixed(2), peakMib(exports)],
      (sizes.reduce((sum, size) => sum + size) / statSync(input.path).size).toFixed(2),
    );
  }
  rmSync(directory, { recursive: true, force: true });
}
