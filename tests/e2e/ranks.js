// Invents a training job, as one PyTorch trace for each rank, together with the right answers.
//
// One rank computes longer, and the others wait for it inside each all-reduce, so every step takes
// equally long on all ranks. Each host has its own clock, which is wrong by up to 5 ms.
import { Random } from '../support/random.js';

const RANKS_PER_HOST = 8;
const [HOST_ID, COMPUTE_STREAM, NCCL_STREAM] = [100, 7, 20];
const ALL_REDUCE = 'ncclDevKernel_AllReduce_Sum_f32_RING_LL';

/** The events and the answers of one rank. Its methods take microseconds. */
class Rank {
  events = [];
  answers = { compute: 0, communication: 0, overlap: 0, gemm: 0, waited: 0 };

  constructor(number, clockError) {
    this.device = number % RANKS_PER_HOST;
    this.origin = 1e6 + clockError;
  }

  add(cat, name, ts, dur, { pid = HOST_ID, tid = HOST_ID, args = {} } = {}) {
    this.events.push({ ph: 'X', cat, name, pid, tid, ts: this.origin + ts, dur, args });
  }

  launch(operator, at, { name, stream = COMPUTE_STREAM, ts, dur, args = {} }) {
    const { device } = this;
    const correlation = this.events.length + 1;
    this.add('cpu_op', operator, at, 8);
    this.add('cuda_runtime', 'cudaLaunchKernel', at + 1, 4, { args: { correlation } });
    const kernelArgs = { device, stream, correlation, ...args };
    this.add('kernel', name, ts, dur, { pid: device, tid: stream, args: kernelArgs });
  }

  addStep({ number, start, end, gemm, longestGemm, norm, groupSize }) {
    const ready = start + 50 + gemm;
    const communication = end - ready;
    const args = {
      'Collective name': 'allreduce',
      'In msg nelems': 1 << 20,
      'Out msg nelems': 1 << 20,
      'Group size': groupSize,
      dtype: 'Float',
      'Process Group Name': '0',
    };
    const reduce = { name: ALL_REDUCE, stream: NCCL_STREAM, ts: ready, dur: communication, args };
    this.add('user_annotation', `ProfilerStep#${number}`, start, end + 40 - start);
    this.launch('aten::mm', start + 10, { name: 'gemm', ts: start + 50, dur: gemm });
    this.launch('c10d::allreduce_', start + 20, reduce);
    this.launch('aten::layer_norm', start + 30, { name: 'layer_norm', ts: ready + 10, dur: norm });
    const waited = longestGemm - gemm;
    const spent = { compute: gemm + norm, communication, overlap: norm, gemm, waited };
    for (const [key, time] of Object.entries(spent)) this.answers[key] += time * 1000;
  }
}

/**
 * `slowerPercent` lengthens the kernel `gemm` on every rank. The job is recorded `seed` days after
 * 2025-06-15. The answers are in nanoseconds.
 */
export function makeRanks({ ranks, steps, seed, slowerPercent = 0 }) {
  const random = new Random(`ranks ${seed}`);
  const straggler = random.below(ranks);
  const numbers = [...Array(ranks).keys()];
  let clockError = 0;
  const job = numbers.map((number) => {
    if (number % RANKS_PER_HOST === 0) clockError = random.below(5000);
    return new Rank(number, clockError);
  });

  let start = 0;
  for (let step = 0; step < steps; step++) {
    const gemms = numbers.map((number) => {
      const factor = (number === straggler ? 1.6 : 1) * (1 + slowerPercent / 100);
      return Math.round((1000 + random.below(50)) * factor);
    });
    const longestGemm = Math.max(...gemms);
    const end = start + 50 + longestGemm + 300;
    const common = { number: (seed % 100) + step, start, end, longestGemm, groupSize: ranks };
    job.forEach((rank, i) =>
      rank.addStep({ ...common, gemm: gemms[i], norm: 100 + random.below(50) }),
    );
    start = end + 50;
  }

  const group = { pg_name: '0', pg_size: ranks, ranks: numbers };
  const traces = job.map(({ events }, rank) => ({
    schemaVersion: 1,
    distributedInfo: { backend: 'nccl', rank, world_size: ranks, pg_config: [group] },
    baseTimeNanoseconds: (1_750_000_000 + seed * 86400) * 1e9,
    traceEvents: events,
  }));
  return { traces, straggler, ranks: job.map((rank) => rank.answers) };
}
