// The training views, on invented jobs whose answers are known and on recordings of real ones.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { Store } from '../support/store.js';
import { ROOT, scratchDirectory } from '../support/traced.js';
import { fixture, scratchFile } from '../support/traces.js';
import { makeRanks } from './ranks.js';

const store = new Store();

/** A directory with these traces. The keys of an object are their paths. */
function directoryOf(traces) {
  const directory = scratchDirectory();
  for (const [name, trace] of Object.entries(traces)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    scratchFile(JSON.stringify(trace), `${name}.json`, directory);
  }
  return directory;
}

const query = (traces, sql) => store.rows(directoryOf(traces), sql);
const named = (trace, pattern) => trace.traceEvents.filter(({ name }) => pattern.test(name));
const collectives = (trace) => named(trace, /nccl.*Kernel|rccl|gloo:/);

function remove(trace, events) {
  trace.traceEvents = trace.traceEvents.filter((event) => !events.includes(event));
}

const removeSteps = (trace) => remove(trace, named(trace, /^ProfilerStep/));

/** Leaves only the correlation id in the kernels' args, and returns what was removed. */
function removeArgs(trace) {
  return collectives(trace).map((kernel) => {
    const { correlation, ...others } = kernel.args;
    kernel.args = { correlation };
    return others;
  });
}

/** Adds a slice around the launch of each collective. */
function surroundLaunches(trace, name, argsOf) {
  named(trace, /^c10d/).forEach((operator, i) => {
    trace.traceEvents.push({ ...operator, name, dur: 7, args: argsOf(i) });
  });
}

/** Turns the kernels into gloo's slices. */
function useGloo(trace, tidOf) {
  collectives(trace).forEach((event, i) => {
    const args = { 'Input Dims': [[1024, 1024]], 'Input type': ['float'] };
    const place = { pid: 100, tid: tidOf(i) };
    Object.assign(event, { cat: 'user_annotation', name: 'gloo:all_reduce', args }, place);
  });
}

function addPairs({ distributedInfo: { rank, pg_config } }) {
  const first = rank - (rank % 2);
  pg_config.push({ pg_name: `${1 + first / 2}`, pg_size: 2, ranks: [first, first + 1] });
}

test('every figure of an invented job is exact, and ranks sort as numbers', () => {
  for (const seed of [1, 2]) {
    const { traces, straggler, ranks } = makeRanks({ ranks: 6 + 6 * seed, steps: 4, seed });
    const id = store.import(directoryOf(traces));
    const figures = `
      SELECT rank, compute, communication, overlap, waited, caused, arrived_last, matched,
        (SELECT sum(dur) FROM torch_gpu_work w WHERE w.rank = b.rank AND name = 'gemm')
      FROM torch_gpu_breakdown b JOIN torch_stragglers USING (rank) ORDER BY rank`;
    const total = (key) => ranks.reduce((sum, rank) => sum + rank[key], 0);
    const expected = ranks.map(({ compute, communication, overlap, waited, gemm }, i) => [
      ...[`rank ${i}`, compute, communication, overlap, waited],
      ...(i === straggler ? [total('waited'), 4] : [0, 0]),
      ...[4, gemm],
    ]);
    assert.deepEqual(store.rows(id, figures), expected);
    const others = `SELECT
      (SELECT dur FROM torch_gpu_kernels WHERE name = 'gemm' AND kind = 'compute'),
      (SELECT count(*) FROM torch_collectives WHERE rank = 'rank 1'),
      (SELECT c.caused = (SELECT max(caused) FROM torch_collectives)
        FROM torch_stragglers JOIN torch_collectives c ON c.id = worst_id)`;
    assert.deepEqual(store.rows(id, others), [[total('gemm'), 4, 1]]);
  }
});

const STEPS = 4;
const job = (seed = 3) => makeRanks({ ranks: 4, steps: STEPS, seed });
const MIB_4 = 4 << 20;

// Each changes the trace of every rank, and leaves the waits as they were.
const RECORDINGS = {
  'args on the kernels': [() => {}, ['0', 'allreduce', MIB_4]],
  'args on the host': [
    (trace) => {
      const args = removeArgs(trace);
      delete trace.distributedInfo.pg_config;
      surroundLaunches(trace, 'record_param_comms', (i) => args[i]);
    },
    ['0', 'allreduce', MIB_4],
  ],
  'RCCL, with shapes on the host': [
    (trace) => {
      removeArgs(trace);
      for (const kernel of collectives(trace)) kernel.name = 'void rccl_main_kernel<1>(int)';
      const args = { 'Input Dims': [[3, 5], [1]], 'Input type': ['c10::BFloat16', 'long int'] };
      surroundLaunches(trace, 'nccl:all_reduce', () => args);
    },
    ['0', 'all_reduce', 38],
  ],
  'no args, groups, steps or launches': [
    (trace) => {
      removeArgs(trace);
      remove(trace, named(trace, /^ProfilerStep|^cudaLaunch/));
      delete trace.distributedInfo.pg_config;
    },
    [null, 'allreduce', null],
  ],
  'gloo on one thread, as early versions record it': [
    (trace) => useGloo(trace, () => 100),
    ['0', 'all_reduce', MIB_4],
  ],
  'clocks that are hours apart': [
    (trace) => (trace.baseTimeNanoseconds += trace.distributedInfo.rank * 3600e9),
    ['0', 'allreduce', MIB_4],
  ],
  'gloo, whose workers take turns differently on each rank': [
    (trace) => useGloo(trace, (i) => 200 + ((i + trace.distributedInfo.rank) % 3)),
    ['0', 'all_reduce', MIB_4],
  ],
};

for (const [title, [change, description]] of Object.entries(RECORDINGS)) {
  test(`collectives are matched with ${title}`, () => {
    const { traces, ranks } = job();
    traces.forEach(change);
    const sql = `SELECT process_group, collective, bytes, sum(waited), sum(sequence), min(compared)
      FROM torch_collectives GROUP BY rank, 1, 2, 3 ORDER BY rank`;
    const expected = ranks.map(({ waited }) => [...description, waited, 1 + 2 + 3 + 4, 4]);
    assert.deepEqual(query(traces, sql), expected);
  });
}

const numberCollectives = (trace) =>
  collectives(trace).forEach(({ args }, i) => (args.Seq = 9 + i));
const removeCollective = (trace, index) => remove(trace, [collectives(trace).at(index)]);
const [ALONE, COUNTS] = ['no other rank recorded it', "the ranks' counts differ"];
const NO_GROUP = 'its process group is not recorded';
const always = (outcome) => Array(STEPS).fill(outcome);

// Each changes a job. For each collective of rank 0, it gives how many ranks are compared, or why
// none is.
const FLAWS = {
  'a missing rank': [(traces) => traces.splice(1, 1), always(3)],
  'one rank': [(traces) => traces.splice(1), always(ALONE)],
  'no ranks': [
    (traces) => traces.forEach((trace) => delete trace.distributedInfo),
    always('the file states no rank'),
  ],
  'another job': [(traces) => (traces[0].distributedInfo.world_size = 8), always(ALONE)],
  'a rank that occurs twice': [
    (traces) => traces.push({ ...traces[1], copy: true }),
    always('a rank occurs twice'),
  ],
  'a lost collective': [(traces) => removeCollective(traces[1], 1), [4, COUNTS, 4, 4]],
  'a lost collective and no steps': [
    (traces) => (traces.forEach(removeSteps), removeCollective(traces[1], -1)),
    always(COUNTS),
  ],
  'profiles of different steps': [
    ([, second]) => remove(second, second.traceEvents.slice(0, second.traceEvents.length / STEPS)),
    [3, 4, 4, 4],
  ],
  'a kernel left over from before the profile': [
    ([, second]) => {
      const [first] = collectives(second);
      const args = { ...first.args, correlation: 0 };
      second.traceEvents.push({ ...first, ts: first.ts - 50, dur: 9, args });
    },
    always(4),
  ],
  'sequence numbers that begin and end differently': [
    (traces) => {
      traces.forEach(removeSteps);
      traces.forEach(numberCollectives);
      traces.slice(1).forEach((trace) => removeCollective(trace, 0));
      removeCollective(traces[1], -1);
    },
    [ALONE, 4, 4, 3],
  ],
  'equal counts that cannot be the same collectives': [
    (traces) => (traces.forEach(removeSteps), (collectives(traces[1]).at(-1).ts += 1e5)),
    always("the ranks' timings differ"),
  ],
  'another kind': [
    (traces) => (collectives(traces[1])[2].args['Collective name'] = 'broadcast'),
    [4, 4, "the ranks' kinds differ", 4],
  ],
  'another size': [
    (traces) => (collectives(traces[1])[0].args.dtype = 'Half'),
    ["the ranks' sizes differ", 4, 4, 4],
  ],
  'all-to-alls of different sizes': [
    (traces) =>
      traces.flatMap(collectives).forEach(({ args }, i) => {
        Object.assign(args, { 'Collective name': 'all_to_allv', 'In msg nelems': i });
      }),
    always(4),
  ],
  'an unfinished collective': [
    (traces) => (collectives(traces[1])[3].args.finished = false),
    [4, 4, 4, 'unfinished on a rank'],
  ],
  'sends and coalesced operations': [
    (traces) => {
      for (const trace of traces) {
        const [send, sends, reductions] = collectives(trace);
        send.args['Collective name'] = trace.distributedInfo.rank % 2 ? 'recv' : 'send';
        sends.args['Collective name'] = reductions.args['Collective name'] = 'coalesced';
        sends.name = 'ncclDevKernel_SendRecv(ncclDevComm*)';
      }
    },
    ['a send or receive', 'a send or receive', 4, 4],
  ],
  'a second process group': [
    (traces) => {
      for (const trace of traces) {
        addPairs(trace);
        const { pg_name } = trace.distributedInfo.pg_config[1];
        Object.assign(collectives(trace)[1].args, { 'Process Group Name': pg_name });
      }
    },
    [4, 2, 4, 4],
  ],
  'a group that is too small': [
    (traces) => {
      for (const trace of traces) delete trace.distributedInfo.pg_config;
      for (const { args } of traces.flatMap(collectives)) args['Group size'] = 2;
    },
    always('more ranks than its group has'),
  ],
  'several groups and no args': [
    (traces) => (traces.forEach(removeArgs), traces.forEach(addPairs)),
    always(NO_GROUP),
  ],
  'a second stream on one rank, and no groups': [
    (traces) => {
      for (const trace of traces) delete trace.distributedInfo.pg_config;
      traces.forEach(removeArgs);
      collectives(traces[1])[0].tid++;
    },
    always(NO_GROUP),
  ],
  'gloo workers of two groups': [
    (traces) => traces.forEach((trace) => (addPairs(trace), useGloo(trace, (i) => 200 + 3 * i))),
    [4, 4, 2, 2],
  ],
  'too few gloo workers to tell two groups apart': [
    (traces) => traces.forEach((trace) => (addPairs(trace), useGloo(trace, (i) => 200 + (i % 2)))),
    always(NO_GROUP),
  ],
};

for (const [title, [change, expected]] of Object.entries(FLAWS)) {
  test(`no wait is guessed with ${title}`, () => {
    const { traces } = job();
    change(traces);
    const sql = `SELECT iif(waited IS NULL, unmatched, compared) FROM torch_collectives
      WHERE source_id = 1 ORDER BY ts`;
    assert.deepEqual(query(traces, sql).flat(), expected);
  });
}

test('gloo may start two collectives of a step in either order', () => {
  const { traces } = makeRanks({ ranks: 2, steps: 1, seed: 1 });
  traces.forEach((trace, rank) => {
    useGloo(trace, () => 200);
    const [large] = collectives(trace);
    const args = { 'Input Dims': [[2]], 'Input type': ['float'] };
    trace.traceEvents.push({
      ...large,
      tid: 201,
      ts: large.ts + (rank ? -1 : 1),
      dur: 5 + rank,
      args,
    });
  });
  const sql = 'SELECT sequence, waited FROM torch_collectives WHERE bytes = 8 ORDER BY rank';
  assert.deepEqual(query(traces, sql), [
    [2, 0],
    [2, 1000],
  ]);
});

test('two runs in a merge are told apart by directory, by steps or by time', () => {
  const layouts = [
    { seed: 103, path: (run, rank) => `host${rank % 2}/run${run}/${rank}`, isSameDay: true },
    { seed: 13, path: (run, rank) => `${run}-${rank}`, isSameDay: true },
    { seed: 103, path: (run, rank) => `host${rank % 2}/${run}-${rank}`, isSameDay: false },
  ];
  for (const { seed, path, isSameDay } of layouts) {
    const runs = [job(), job(seed)];
    const [files, expected] = [{}, {}];
    runs.forEach(({ traces, ranks }, run) => {
      traces.forEach((trace, rank) => {
        if (isSameDay) trace.baseTimeNanoseconds = runs[0].traces[0].baseTimeNanoseconds;
        files[path(run, rank)] = trace;
        expected[`rank ${rank} (${path(run, rank)}.json)`] = ranks[rank].waited;
      });
    });
    const found = query(files, 'SELECT rank, waited FROM torch_stragglers');
    assert.deepEqual(Object.fromEntries(found), expected);
  }
});

test('gaps are explained by what the host was doing', () => {
  const slice = (cat, name, tid, ts, dur, correlation) => {
    return { ph: 'X', cat, name, pid: tid === 7 ? 0 : 9, tid, ts, dur, args: { correlation } };
  };
  const launch = (tid, ts, dur, id) => slice('cuda_runtime', 'cudaLaunchKernel', tid, ts, dur, id);
  const kernel = (ts, id) => slice('kernel', 'k', 7, ts, 10, id);
  const traceEvents = [
    ...[slice('user_annotation', 'step', 1, 1, 2000), kernel(10, 1)],
    ...[slice('user_annotation', 'load', 1, 5, 480), slice('cpu_op', 'read', 1, 200, 100)],
    ...[launch(1, 500, 5, 2), launch(1, 506, 5, 3), kernel(520, 2), kernel(930, 3)],
    ...[slice('cpu_op', 'item', 1, 935, 290), launch(2, 1230, 5, 4), kernel(1240, 4)],
    ...[launch(1, 1255, 190, 5), kernel(1450, 5), kernel(1560, 6)],
    ...[1, 2, 3, 4, 5, 6, 7].map((i) => kernel(1560 + 20 * i, 6)),
  ];
  const sql = `SELECT dur / 1000, cause, host_name, count(*) OVER ()
    FROM torch_gpu_gap_causes ORDER BY dur DESC LIMIT 5`;
  assert.deepEqual(query([{ traceEvents }], sql), [
    [500, 'host', 'load', 10],
    [400, 'queued', null, 10],
    [300, 'host', 'item', 10],
    [200, 'host', 'cudaLaunchKernel', 10],
    [100, null, null, 10],
  ]);
});

// In both recordings, rank 2 sleeps for 0.2 s in each of three steps.
test('a real gloo job names the rank that sleeps', () => {
  const sql = `SELECT rank, arrived_last, matched, round(own_delay / 1e9, 1) FROM torch_stragglers
    WHERE caused > 0`;
  assert.deepEqual(store.rows(join(ROOT, 'examples/ranks'), sql), [['rank 2', 3, 3, 0.6]]);
});

test('with two process groups, a rank that only passes a delay on has none of its own', () => {
  const id = store.import(fixture('gloo-groups.tar.gz'));
  const groups = `SELECT process_group, min(rank), max(rank), count(waited), min(bytes)
    FROM torch_collectives GROUP BY 1`;
  assert.deepEqual(store.rows(id, groups), [
    ['0', 'rank 0', 'rank 3', 24, 16640 * 4],
    ['1', 'rank 0', 'rank 1', 6, 32 * 64 * 4],
    ['2', 'rank 2', 'rank 3', 6, 32 * 64 * 4],
  ]);
  const late = 'SELECT rank, own_delay > 0 FROM torch_stragglers WHERE caused > 1e9 ORDER BY rank';
  assert.deepEqual(store.rows(id, late), [
    ['rank 2', 1],
    ['rank 3', 0],
  ]);
});
