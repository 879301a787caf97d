// Publishing to ClickHouse and running there, on two shards of Debian's and on the current one.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { ACCOUNT, CLUSTER, startCurrent, startShards } from '../support/clickhouse.js';
import { duckdb } from '../support/duckdb.js';
import {
  assertSame,
  randomSlices,
  randomWeights,
  remoteRows,
  setUpCluster,
} from '../support/fleet.js';
import { writeJob } from '../support/jobs.js';
import { DOCUMENT, violationsOf } from '../support/openapi.js';
import { Random } from '../support/random.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { run, scratchDirectory } from '../support/traced.js';
import { fixture, scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const ALL = ['--format=json', '--limit=0', '--wide'];
const dayOf = (number) => new Date(Date.UTC(2025, 0, 1 + number)).toISOString();

function add(store, path, day, ...words) {
  return outputOf(store.run(['import', '--recorded', dayOf(day), ...words, path])).trim();
}

const publish = (store, url, ...words) => store.run(['publish', '--clickhouse', url, ...words]);

/** Traces of every kind of total. */
function variedStore() {
  const random = new Random('varied');
  const store = new Store();
  let day = 0;
  for (const i of [1, 2, 3, 4]) {
    add(store, scratchFile(randomSlices(random), `run's-${i}.json`), day++, '--tag', 'slices');
  }
  for (let i = 0; i < 3; i++) add(store, scratchFile(randomWeights(random)), day++, '--tag=real');
  for (const name of ['stackprof-graph', 'stackprof-graph', 'stackprof-wall']) {
    const copy = scratchFile(readFileSync(fixture(`${name}.dump.gz`)), name);
    add(store, copy, day++, '--tag=ruby');
  }
  add(store, fixture('go-cpu.pb.gz'), day++);
  add(store, fixture('words.callgrind.gz'), day++, '--name=words');
  const job = scratchDirectory();
  writeJob(job, (rank) => `rank${rank}.json`, { ranks: 2 });
  add(store, job, day++, '--name=job');
  return store;
}

const SLICES = ['--tag', 'slices'];
const TOPS = [
  ['--together', '--metric=duration'],
  ['--each', '--metric=samples', '--by=line'],
  ['--each', '--name', "run's-[23]*", '--thread=2', '--callers-of=parse'],
  ['--each', ...SLICES, '--at=peak'],
  ['--together', ...SLICES, '--source=-[23]', '--thread=2', '--hide=load', '--collapse-recursion'],
  ['--together', '--tag=real'],
  ['--together', '--tag=ruby', '--metric=samples'],
];
const MORE_TOPS = [
  ['--each'],
  ['--together', '--metric=Ir', '--by=line'],
  ['--each', ...SLICES, '--last=2', '--base=tag:slices', '--normalize', '--category=a'],
  ['--together', '--since', dayOf(1), '--until', dayOf(3), '--base=tag:slices', '--fail-above=5'],
  ['--together', '--metric=live_bytes', '--focus=main', '--prune-from=gc'],
  ['--together', '--metric=duration', '--rank=1,7'],
  ['--together', 'tag:ruby', 'name:go-cpu.pb.gz', '--metric=samples', '--by=file'],
  ['--together', '--name=stackprof-graph*', '--callees-of=Object#workload'],
  // A trace that is named twice counts twice.
  ['--each', 'tag:slices', "name:run's-1.json", "name:run's-4.json"],
  ['--together', 'tag:slices', "name:run's-1.json", "name:run's-4.json", '--thread=2'],
];

function checkEngine(store, url, tops) {
  assert.match(publish(store, url).stderr, /published: (\d+), .* unchanged: 0/);
  // Its events are added later, and its totals must still count once.
  assert.match(publish(store, url, '--events', ...SLICES).stderr, /published: 4,/);
  for (const options of tops) {
    const { stdout } = assertSame(store, url, ['top', ...ALL, ...options]);
    assert.ok(JSON.parse(stdout).rows.length, options.join(' '));
  }
  outputOf(assertSame(store, url, ['export', '--together', ...SLICES, '--format=svg']));

  const embedded = (sql, then) => {
    const words = ['query', '--each', ...SLICES, '--format=json', sql, '--then', then];
    return JSON.parse(outputOf(store.run(words))).rows;
  };
  const byName = embedded(
    'SELECT name, dur FROM slices',
    'SELECT name, count(*), sum(dur) FROM results GROUP BY 1 ORDER BY 1',
  );
  const sql = 'SELECT name, count(), sum(dur) FROM slices GROUP BY name ORDER BY name;';
  assert.deepEqual(remoteRows(url, sql), byName);
  const allocated = 'SELECT sum(bytes) AS n FROM allocations WHERE bytes > 0';
  const expected = embedded(allocated, 'SELECT sum(n) FROM results');
  assert.deepEqual(remoteRows(url, allocated), expected);
  const total = `SELECT sum(self_integer) FROM totals WHERE metric = 'alloc_bytes'`;
  assert.deepEqual(remoteRows(url, total), expected);
  assert.deepEqual(
    remoteRows(url, `SELECT 1.5, NULL, ['a\\tb'], 18446744073709551615, toNullable(-1)`),
    [[1.5, null, "['a\\tb']", '18446744073709551615', -1]],
  );
  const withTotals = 'SELECT count() FROM numbers(4) GROUP BY number % 2 WITH TOTALS';
  assert.deepEqual(remoteRows(url, withTotals), [[2], [2], [4]]);
}

/** Deletes a trace there, and waits until the server has dropped its rows. */
async function checkDeletion(store, urls) {
  const id = add(store, scratchFile(SMALL), 99, '--tag=doomed');
  outputOf(publish(store, urls[0], id));
  outputOf(store.run(['rm', id]));
  const count = (table) => remoteRows(urls[0], `SELECT count() FROM ${table}`)[0][0];
  const [rows, traces] = [`stored_totals WHERE trace_id = '${id}'`, 'traces'];
  const before = count(traces);
  assert.equal(count(rows), 3);
  const remove = ['rm', '--clickhouse', urls[0], '--tag=doomed'];
  assertFails(store.run(remove), /--yes removes the 1 listed/, 2);
  outputOf(store.run([...remove, '--yes']));
  assert.equal(count(traces), before - 1);
  for (const url of urls) outputOf(publish(new Store(), url, '--purge'));
  await until('the rows are dropped', () => count(rows) === 0);
  assertSame(store, urls[0], ['top', ...ALL, ...TOPS[0]]);
}

/** Passes requests on to `url`. `interfere` runs before each insert, and before its reply. */
async function startProxy(t, url, interfere) {
  const { origin, search } = new URL(url);
  const proxy = createServer(async (request, response) => {
    try {
      const body = await buffer(request);
      const [, table] = request.url.match(/INTO\+(\w+)/) ?? [];
      if (table) await interfere(`before ${table}`);
      const headers = { Connection: 'close' };
      const reply = await fetch(origin + request.url, { method: 'POST', body, headers });
      const bytes = Buffer.from(await reply.arrayBuffer());
      if (table) await interfere(`after ${table}`);
      response.writeHead(reply.status).end(bytes);
    } catch {
      response.destroy();
    }
  });
  t.after(() => proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${proxy.address().port}/${search}`;
}

async function metricsOf(api) {
  const { text } = await api.get('/metrics');
  const lines = text.matchAll(/^traced_clickhouse_(\w+) (\d+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

const caughtUp = (api) => until('all is published', async () => !(await metricsOf(api)).backlog);

test('the current ClickHouse gives the figures of the embedded store', async (t) => {
  const { url } = await startCurrent(t);
  const store = variedStore();
  checkEngine(store, url, TOPS);
  await checkDeletion(store, [url]);
});

test('two shards', async (t) => {
  const shards = await startShards(t, 2);
  const urls = setUpCluster(shards, 'fleet');
  const [url] = urls;
  async function clear() {
    for (const shard of shards) await shard.sql('DROP TABLE fleet.stored_traces_local');
    setUpCluster(shards, 'fleet');
  }

  await t.test('give the figures of the embedded store', async () => {
    const store = variedStore();
    checkEngine(store, url, [...TOPS, ...MORE_TOPS]);
    outputOf(assertSame(store, url, ['export', '--together', 'name:words', '--format=svg']));
    assertSame(store, urls[1], ['list', '--since', dayOf(0)]);
    await checkDeletion(store, urls);
  });

  await t.test("write a query's rows as Parquet", () => {
    const file = scratchFile('', 'rows.parquet');
    const words = ['query', "SELECT 9007199254740993, 'a'", '--format=parquet', '-o', file];
    outputOf(new Store().run([...words, '--clickhouse', url]));
    assert.deepEqual(duckdb(`FROM '${file}'`)[0].rows, [[2n ** 53n + 1n, 'a']]);
  });

  await t.test('refuse by name what needs events, and what would change them', () => {
    const store = new Store();
    for (const [words, message, status = 2] of [
      [['top', '--together', '--start=5'], /start needs events/],
      [['top', '--each', '--heap=cpu'], /heap needs events/],
      [['top', '--together', '--at=peak'], /at peak of several traces/],
      [['export', '--together', '--format=chrome'], /chrome needs more than the totals/],
      [['top', 'latest'], /needs --each or --together/],
      [['query', '--each', 'SELECT 1'], /takes only the SQL/],
      [['publish', '--clickhouse-cluster=other'], /made for the cluster fleet/],
      [['top', '--each', '--tag=none'], /no published trace matches/, 1],
      [['query', 'SELECT nothing'], /Unknown identifier: nothing/, 1],
      [['query', 'DROP TABLE stacks'], /readonly|Syntax error/, 1],
    ]) {
      assertFails(store.run([...words, '--clickhouse', url]), message, status);
    }
    const settings = scratchFile(`clickhouse = ${url}\n`);
    assertFails(store.run(['rm', '--config', settings, 'latest']), /the store has no traces/);
  });

  await t.test('give an error, and no smaller sum, if rows are lost', async () => {
    for (const shard of shards) await shard.sql('TRUNCATE TABLE fleet.stored_totals_local');
    const result = new Store().run(['top', '--together', '--clickhouse', url]);
    assertFails(result, /lacks rows of a published trace/);
  });

  await t.test('take credentials from a file or the environment, and never show them', () => {
    const words = ['query', '--clickhouse', url, 'SELECT count() FROM traces'];
    const withFile = (line) => [...words, '--clickhouse-credentials', scratchFile(`${line}\n`)];
    const env = (CLICKHOUSE_PASSWORD) => ({
      env: { ...process.env, CLICKHOUSE_USER: ACCOUNT.user, CLICKHOUSE_PASSWORD },
    });
    const store = new Store();
    outputOf(store.run(withFile(`${ACCOUNT.user}:${ACCOUNT.password}`)));
    outputOf(store.run(words, env(ACCOUNT.password)));
    for (const [result, message, status] of [
      [store.run(withFile(`${ACCOUNT.user}:secret`)), /Wrong password/],
      [store.run(words, env('secret')), /Wrong password/],
      [store.run(withFile('secret')), /USER:PASSWORD/, 2],
      [publish(store, url.replace('//', '//me:secret@')), /no credentials/, 2],
      [publish(store, `${url}&password=secret`), /no credentials/, 2],
    ]) {
      assertFails(result, message, status);
      assert.doesNotMatch(result.stderr, /secret/);
    }
  });

  await t.test('count each trace once, whoever publishes it and whatever is killed', async (t) => {
    await clear();
    const random = new Random('kills');
    const [reference, ...stores] = [new Store(), new Store(), new Store()];
    const sumOf = (id) => reference.rows(id, 'SELECT sum(self_dur) FROM slices')[0][0];
    const totals = new Map();
    let publisher;
    let fatalMoment;
    let victim;
    const interfere = async (moment) => {
      if (moment !== fatalMoment) return;
      if (victim) return victim.kill();
      publisher.child.kill('SIGKILL');
    };
    const proxies = await Promise.all(urls.map((url) => startProxy(t, url, interfere)));

    for (let round = 0; round < 6; round++) {
      const side = round % 2;
      for (let i = 0; i < 3; i++) {
        const day = 3 * round + i;
        const path = scratchFile(randomSlices(random), `run-${day}.json`);
        totals.set(`run-${day}.json`, sumOf(add(reference, path, day)));
        // Both servers get the first trace of each round.
        for (const store of i ? [stores[side]] : stores) add(store, path, day);
      }
      const tables = ['stored_threads', 'frames', 'stacks', 'stored_trees', 'stored_totals'];
      // The insert into stored_traces is the one that makes traces visible.
      fatalMoment =
        { 0: 'before stored_traces', 1: 'after stored_traces', 3: 'before stacks' }[round] ??
        `${random.pick(['before', 'after'])} ${random.pick(tables)}`;
      victim = round === 3 ? shards[0] : null;
      publisher = stores[side].start(t, ['publish', '--clickhouse', proxies[side]]);
      const { status, signal } = await publisher.ended;
      assert.ok(victim ? status === 1 : signal === 'SIGKILL', `round ${round}`);
      if (victim) {
        const result = new Store().run(['top', '--together', '--clickhouse', urls[1]]);
        assertFails(result, /ClickHouse at .* answered 500/);
        assert.equal(result.stdout, '');
        await victim.start();
      }
      const { stdout } = new Store().run(['top', '--each', '--format=json', '--clickhouse', url]);
      const seen = stdout ? JSON.parse(stdout).traces : [];
      assert.equal(new Set(seen.map(({ name }) => name)).size, seen.length);
      for (const { name, total } of seen) assert.equal(total, totals.get(name));
    }

    // A copy of a store has the same ids. All publish at once, and one of them twice.
    const copy = new Store();
    cpSync(stores[0].path, copy.path, { recursive: true });
    const racers = [...stores, copy, stores[1]].map(
      (store, i) => store.start(t, ['publish', '--clickhouse', urls[i % 2]]).ended,
    );
    (await Promise.all(racers)).forEach(outputOf);
    // Equal traces of one store count twice, here as there.
    for (const store of [reference, stores[0]]) {
      for (let i = 0; i < 2; i++) add(store, scratchFile(SMALL), 50);
    }
    for (const store of [reference, stores[1]]) {
      const api = await Api.start(t, [], store);
      const change = JSON.stringify({ name: 'renamed', tags: ['new'] });
      assert.equal((await api.send('PATCH', 'traces/name:run-0.json', change)).status, 200);
      await api.daemon.stop();
    }
    assert.match(publish(stores[1], url).stderr, /published: 0, .* relabelled: 1;/);
    assert.match(publish(stores[0], url).stderr, /published: 2, .* relabelled: 0;/);

    const withoutIds = (text) => text.replace(/"[a-z][a-z1-9]{9}"/g, '""');
    for (const words of [['--together'], ['--each'], ['--together', '--tag=new']]) {
      outputOf(assertSame(reference, url, ['top', ...ALL, ...words], withoutIds));
    }
    const counts = shards.map((shard) => shard.sql('SELECT count() FROM fleet.traces_local'));
    const [first, second] = (await Promise.all(counts)).map(Number);
    assert.ok(first && second && first + second === 20, `${first} and ${second}`);
  });

  await t.test('have a daemon serve while one is down, and catch up', async (t) => {
    await clear();
    const watched = scratchDirectory();
    const args = ['--clickhouse', url, '--clickhouse-cluster', CLUSTER];
    const api = await Api.start(t, [...args, '--watch', watched, '--watch-quiet=0']);
    const random = new Random('daemon');
    const first = await api.upload(randomSlices(random), 'first');
    await caughtUp(api);

    await shards[1].kill();
    const second = await api.upload(randomSlices(random), 'second');
    await until('it has failed', async () => (await metricsOf(api)).failures_total);
    const { backlog, up } = await metricsOf(api);
    assert.deepEqual({ backlog, up }, { backlog: 1, up: 0 });
    assert.ok((await api.read(`traces/${second.id}/top`)).total);
    assertError(await api.get('top?together=1'), 503, 'unavailable');
    await shards[1].start();

    // The files of a run are published as they come, and then the run stands for them.
    const job = (has) => writeJob(watched, (rank) => has(rank) && `job/${rank}.json`, { ranks: 3 });
    for (const [count, has] of [
      [1, (rank) => rank === 0],
      [3, (rank) => rank > 0],
    ]) {
      job(has);
      await until('the files are in', async () => {
        const [newest] = await api.list('runs=1');
        return count === 1
          ? newest.name.endsWith('0.json') && newest.state === 'ready'
          : newest.ranks?.count === count;
      });
      await caughtUp(api);
    }
    for (const route of [
      'top?each=1',
      'top?together=1',
      'top?name=*1.json',
      'flamegraph?by=name',
    ]) {
      assert.deepEqual(await api.read(route), await api.read(`${route}&clickhouse=0`), route);
    }
    assert.match(api.daemon.log(), /publishing is held up[^]*has caught up/);

    await api.send('DELETE', `traces/${first.id}`);
    const deletion = await api.send('DELETE', `published/${second.id}`);
    const schema = DOCUMENT.components.schemas.PublishedTrace;
    assert.deepEqual(violationsOf(deletion.json, schema), []);
    await api.send('PATCH', `traces/${second.id}`, '{"name": "stays deleted"}');
    await caughtUp(api);
    const { traces } = await api.read('published');
    assert.deepEqual(traces.map(({ name }) => name).sort(), ['first', 'job']);
    const { id, step_count, median_step } = traces.find(({ ranks }) => ranks);
    const steps = await api.rows('SELECT count(*), median(dur) FROM torch_steps', id);
    assert.deepEqual([[step_count, median_step]], steps);
  });

  await t.test("run the examples of publish's help, without a cluster", async () => {
    const store = new Store();
    add(store, scratchFile(SMALL), 0, '--tag=nightly');
    const help = outputOf(run(['publish', '--help']));
    for (const example of help.match(/(?<=^ {2}traced ).*/gm)) {
      const words = example.replace('http://localhost:8123', shards[0].url).split(' ');
      assert.match(store.run(words).stderr, /published: 1,/);
    }
    assert.equal(await shards[0].sql('SELECT count() FROM slices'), '3');
  });
});
