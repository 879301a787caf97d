// Runs a private nginx in front of a daemon. It needs no root and touches no system file.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { freePort } from './port.js';
import { ROOT, scratchDirectory } from './traced.js';
import { scratchFile } from './traces.js';
import { until } from './until.js';

export const PREFIX = '/traced';
const UNPACKED = join(ROOT, 'build/nginx/usr/sbin');
const TEMPORARY_KINDS = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];

function findNginx() {
  // An ordinary user's PATH lacks /usr/sbin.
  const directories = [...process.env.PATH.split(delimiter), '/usr/sbin', UNPACKED];
  const program = directories.map((directory) => join(directory, 'nginx')).find(existsSync);
  if (!program) throw new Error('There is no nginx; scripts/test fetches one.');
  return program;
}

/** The location block from docs/server.md. A proxy_pass that ends in a slash strips the prefix. */
function locationBlock(daemon, { strips = false, largestBody, directives = '' }) {
  const [, block] = readFileSync(join(ROOT, 'docs/server.md'), 'utf8').match(/```nginx\n([^`]*)/);
  const target = new URL(daemon.url).origin + (strips ? '/' : '');
  const passes = block.match(/proxy_pass .*;/g);
  assert.equal(passes.length, 1);
  return block
    .replace(passes[0], `proxy_pass ${target}; ${directives}`)
    .replace(/(?<=client_max_body_size )\w+/, (advised) => largestBody ?? advised);
}

// Without a master process, nginx neither switches user nor leaves workers behind.
function configuration(port, location) {
  return `daemon off;
    master_process off;
    pid nginx.pid;
    events {}
    http {
      access_log off;
      ${TEMPORARY_KINDS.map((kind) => `${kind}_temp_path ${kind};`).join('\n')}
      server {
        listen 127.0.0.1:${port};
        ${location}
      }
    }`;
}

/**
 * Proxies a daemon that runs with `--path-prefix PREFIX` until test `t` ends. Returns the daemon
 * with the proxy's `url` and `api`. `options` go to locationBlock.
 */
export async function behindNginx(t, daemon, options = {}) {
  const directory = scratchDirectory();
  const port = await freePort();
  const text = configuration(port, locationBlock(daemon, options));
  const file = scratchFile(text, 'nginx.conf', directory);
  const child = spawn(findNginx(), ['-p', directory, '-c', file, '-e', 'stderr']);
  let log = '';
  let hasEnded = false;
  child.stderr.setEncoding('utf8').on('data', (piece) => (log += piece));
  const closed = once(child, 'close').then(() => (hasEnded = true));
  t.after(() => {
    child.kill('SIGKILL');
    return closed;
  });
  // nginx writes its pid file once it is listening.
  await until('nginx listens', () => hasEnded || existsSync(join(directory, 'nginx.pid')));
  if (hasEnded) throw new Error(`nginx did not start:\n${log}`);
  const url = `http://127.0.0.1:${port}${PREFIX}/`;
  return { ...daemon, url, api: `${url}api/v1` };
}
