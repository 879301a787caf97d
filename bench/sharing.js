// A light user's requests, on an idle daemon and while others overload it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { measureSharing } from '../tests/support/overload.js';
import { treeMiB } from '../tests/support/process.js';
import { STORE, TRACED, emptyStore, generated, shaped, table, traced } from './tools.js';

const MEMORY_MIB = 512;
const STEPS = 200;

export async function sharing() {
  const calls = generated('chrome', 2e6);
  emptyStore();
  const [light, deep] = [calls, shaped('stacks', 1e6)].map(({ path }) =>
    traced('import', path).stdout.trim(),
  );
  const flags = [`--max-memory=${MEMORY_MIB}M`, '--query-timeout=0'];
  const child = spawn(TRACED, ['--httpd', '--http-port=0', '--store', STORE, ...flags], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const [url] = await once(createInterface({ input: child.stdout }), 'line');
    const { idle, overloaded, heavy } = await measureSharing({
      api: `${url}api/v1`,
      pid: child.pid,
      light,
      deep,
      gzipped: readFileSync(calls.path),
      steps: STEPS,
    });
    const row = table(
      ...[`With \`--max-memory ${MEMORY_MIB}M\``, 'Timeline, median', '95th percentile'],
      ...['Small query, median', '95th percentile', 'Peak MiB'],
    );
    for (const [name, result] of Object.entries({ Idle: idle, Overloaded: overloaded })) {
      const times = [result.timeline, result.query].flatMap(({ median, p95 }) => [median, p95]);
      row(name, ...times.map((ms) => `${ms.toFixed(1)} ms`), result.peakMiB.toFixed(0));
    }
    await sleep(5000);
    console.log(
      `\n${heavy.answered} heavy requests succeeded and ${heavy.failures.length} failed; ` +
        `${treeMiB(child.pid).toFixed(0)} MiB stayed.`,
    );
    for (const message of new Set(heavy.failures)) console.log(message);
  } finally {
    child.kill();
    await once(child, 'close');
  }
}
