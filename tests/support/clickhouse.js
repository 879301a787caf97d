// Runs private ClickHouse servers on loopback: Debian's, and the current one from the package chdb.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

import { freePort } from './port.js';
import { findPython } from './python.js';
import { ROOT, scratchDirectory } from './traced.js';
import { until } from './until.js';

export const CLUSTER = 'fleet';
export const ACCOUNT = { user: 'analyst', password: 'open: sesame' };
export const SERVER = join(ROOT, 'build/clickhouse-server/usr/sbin/clickhouse-server');

/** ClickHouse makes thousands of files, and a disk takes longer to remove them than the tests run. */
function dataDirectory() {
  const { bavail, bsize } = statfsSync('/dev/shm');
  if (bavail * bsize < 2 ** 31) return scratchDirectory();
  const directory = mkdtempSync('/dev/shm/traced-test-');
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

function user(name, password) {
  return `<${name}>
      <password>${password}</password>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </${name}>`;
}

// traced must not follow a profile that passes over dead shards.
function configuration({ directory, httpPort, tcpPort }, shards) {
  const shard = (it) =>
    `<shard><replica><host>127.0.0.1</host><port>${it.tcpPort}</port></replica></shard>`;
  return `<yandex>
    <logger><level>error</level><log>${directory}/log</log></logger>
    <listen_host>127.0.0.1</listen_host>
    <http_port>${httpPort}</http_port>
    <tcp_port>${tcpPort}</tcp_port>
    <path>${directory}/</path>
    <tmp_path>${directory}/tmp/</tmp_path>
    <timezone>UTC</timezone>
    <mark_cache_size>67108864</mark_cache_size>
    <remote_servers><${CLUSTER}>${shards.map(shard).join('')}</${CLUSTER}></remote_servers>
    <profiles><default>
      <max_threads>1</max_threads>
      <fsync_metadata>0</fsync_metadata>
      <background_pool_size>2</background_pool_size>
      <background_schedule_pool_size>1</background_schedule_pool_size>
      <skip_unavailable_shards>1</skip_unavailable_shards>
    </default></profiles>
    <users>${user('default', '')}${user(ACCOUNT.user, ACCOUNT.password)}</users>
    <quotas><default/></quotas>
  </yandex>`;
}

class Server {
  /** @type {import('node:child_process').ChildProcess | null} */
  child = null;

  /** Runs SQL past traced, and returns the reply's text. */
  async sql(body) {
    const reply = await fetch(this.url, { method: 'POST', body, headers: { Connection: 'close' } });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
    return text.trim();
  }

  async kill() {
    const { child } = this;
    this.child = null;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }
}

class Shard extends Server {
  constructor(directory, httpPort, tcpPort) {
    super();
    Object.assign(this, { directory, httpPort, tcpPort, url: `http://127.0.0.1:${httpPort}/` });
  }

  async start() {
    if (!existsSync(SERVER)) throw new Error('There is no ClickHouse; scripts/test fetches one.');
    const options = { cwd: this.directory, stdio: 'ignore' };
    const child = (this.child = spawn(SERVER, ['--config-file=config.xml'], options));
    await until('ClickHouse answers', () => {
      if (child.exitCode === null) return this.sql('SELECT 1').catch(() => false);
      throw new Error(`ClickHouse ended:\n${readFileSync(join(this.directory, 'log'))}`);
    });
  }
}

/** Starts the shards of CLUSTER, without ZooKeeper, and kills them when test `t` ends. */
export async function startShards(t, count, makeDirectory = dataDirectory) {
  const ports = new Set();
  while (ports.size < 2 * count) ports.add(await freePort());
  const shards = Array.from(
    { length: count },
    (_, i) => new Shard(makeDirectory(), ...[...ports].slice(2 * i)),
  );
  t.after(() => Promise.all(shards.map((shard) => shard.kill())));
  for (const shard of shards) {
    writeFileSync(join(shard.directory, 'config.xml'), configuration(shard, shards));
  }
  await Promise.all(shards.map((shard) => shard.start()));
  return shards;
}

/** Starts the current ClickHouse, and kills it when test `t` ends. */
export async function startCurrent(t) {
  const server = new Server();
  const words = [join(ROOT, 'tests/support/chdb-server.py'), dataDirectory()];
  server.child = spawn(findPython(), words, { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => server.kill());
  const [port] = await Promise.race([
    once(createInterface({ input: server.child.stdout }), 'line'),
    once(server.child, 'exit').then(() => Promise.reject(new Error('chdb did not start'))),
  ]);
  return Object.assign(server, { url: `http://127.0.0.1:${port}/` });
}
