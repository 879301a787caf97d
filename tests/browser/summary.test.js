// The summary view, held to the answers of generated jobs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { describe, it } from 'node:test';
import { amount, exactTime, share } from '../../www/lib/format.js';
import { median, sum } from '../../www/lib/numbers.js';
import { findStragglers } from '../../www/summary/straggler-rule.js';
import { makeRanks } from '../e2e/ranks.js';
import { Random } from '../support/random.js';
import { scratchDirectory } from '../support/traced.js';
import { CUT_SHORT, scratchFile, slice } from '../support/traces.js';
import {
  currentUrl,
  eventually,
  expectRows,
  expectText,
  expectUrl,
  goBack,
  goTo,
  gridRows,
  openPage,
  press,
  recording,
  settled,
  storedTraces,
  useBrowser,
} from './browser.js';
import { canvas, hoverOver, pointAt, shownDetails, timeInView } from './canvas.js';

const short = (ns) => amount(ns, 'ns');
const exact = (ns) => exactTime(BigInt(ns));
const card = (page, title) => page.getByRole('region', { name: title, exact: true });

/** An archive of traces, which is imported as their merge. */
function archiveOf(traces) {
  const directory = scratchDirectory();
  traces.forEach((trace, i) => scratchFile(JSON.stringify(trace), `${i}.json`, directory));
  return execFileSync('tar', ['-cz', '-C', directory, '.']);
}

/** A generated job of three steps, in which the slow rank has swapped numbers with `straggler`. */
function jobWithStraggler(size, straggler) {
  const { traces, ranks, straggler: slow } = makeRanks({ ranks: size, steps: 3, seed: 1 });
  for (const list of [traces, ranks]) [list[slow], list[straggler]] = [list[straggler], list[slow]];
  traces.forEach((trace, rank) => (trace.distributedInfo.rank = rank));
  return { traces, ranks };
}

/** A job on CPUs. `lateness(rank, step)` is in microseconds, and a rank with null skips the step. */
function glooJob(lateness, hasRanks = true) {
  const ranks = [0, 1, 2];
  const events = (rank) =>
    [0, 1, 2, 3].flatMap((step) => {
      const [start, late] = [1000 * step, lateness(rank, step)];
      const collective = { cat: 'user_annotation', tid: 2 };
      if (late === null) return [];
      return [
        slice(`ProfilerStep#${step}`, start, 900 + rank, { cat: 'user_annotation' }),
        slice('aten::mm', start, 100, { cat: 'cpu_op' }),
        slice('gloo:all_reduce', start + 100 + late, 700 - late, collective),
      ];
    });
  const info = (rank) => (hasRanks ? { backend: 'gloo', rank, world_size: 4 } : undefined);
  return archiveOf(
    ranks.map((rank) => ({ distributedInfo: info(rank), traceEvents: events(rank) })),
  );
}

async function openSummary(page, api, name) {
  const { id } = (await storedTraces(api)).find((trace) => trace.name === name);
  await goTo(page, `trace=${id}&view=summary`);
  await eventually(() => page.title(), `${name} – traced`);
  await page.locator('.cards').waitFor();
  await settled(page);
}

async function backToSummary(page) {
  await goBack(page);
  await expectText(page, 'nav [aria-current]', 'Summary');
}

describe('the summary', () => {
  useBrowser();

  it('finds the straggler among many ranks, and shows it on the timeline', async (t) => {
    // With three tracks each, this rank is beyond the timeline's first page.
    const straggler = 200;
    const { traces, ranks } = jobWithStraggler(240, straggler);
    const { page } = await openPage(t, { traces: { job: archiveOf(traces) } });
    const total = (key) => sum(ranks.map((rank) => rank[key]));
    const { compute } = ranks[straggler];
    const usual = median(ranks.map((rank) => rank.compute));
    const evidence = [short(total('waited')), '3 of 3', `+${share(compute - usual, usual)}`];
    await expectText(page, '.report h2', 'Trace of 240 ranks');
    await expectText(page, '.finding h4', `rank ${straggler} is the straggler`);
    await expectText(page, '.finding li a', evidence.join('\n'));
    await settled(page);
    const window = page.viewportSize();
    await page.setViewportSize({ width: 800, height: 800 });
    const tooWide = (grids) =>
      grids.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.ariaLabel);
    await eventually(() => page.getByRole('grid').evaluateAll(tooWide), []);
    await page.setViewportSize(window);

    // The GPU is idle for 100 µs between steps.
    const figuresOf = (rank) => {
      const { compute, communication, overlap } = ranks[rank];
      const parts = [compute - overlap, overlap, communication - overlap, 0, 200_000];
      return [`rank ${rank}`, ...[...parts, sum(parts)].map(exact)];
    };
    const legend = () =>
      card(page, 'GPU time')
        .locator('.key > div')
        .evaluateAll(([name, ...parts]) => [
          name.textContent,
          ...parts.map((part) => part.lastChild.data),
        ]);
    await eventually(legend, figuresOf(straggler));
    await canvas(page, 'Ranks side by side').press('ArrowRight');
    await eventually(legend, figuresOf(straggler + 1));
    await canvas(page, 'Ranks side by side').hover({ position: { x: 66, y: 100 } });
    await expectText(
      page,
      '.tooltip p:nth-child(-n+3)',
      `rank 0\nCompute only: ${figuresOf(0)[1]}\nOverlap: ${figuresOf(0)[2]}`,
    );

    const steps = traces[0].traceEvents.filter(({ name }) => name.startsWith('ProfilerStep'));
    const stepRow = ({ name, dur }) => [
      name.replace('ProfilerStep#', 'step '),
      '',
      ...Array(3).fill(short(1000 * dur)),
    ];
    await expectRows(page, 'Steps', steps.map(stepRow));
    const allKernels = total('compute') + total('communication');
    const gemmRow = (await gridRows(page, 'Kernels')).find(([name]) => name === 'gemm');
    const gemmTotal = `${short(total('gemm'))} ${share(total('gemm'), allKernels)}`;
    assert.deepEqual([gemmRow[1], gemmRow[2], gemmRow[4]], ['compute', '720', gemmTotal]);
    const [collective] = await gridRows(page, 'Collectives');
    assert.deepEqual(collective.slice(1, 4), ['4 MiB', short(total('waited')), '720']);
    assert.equal(collective[5], `${short(total('communication'))} 100.0%`);
    assert.deepEqual((await gridRows(page, 'Idle gaps'))[0].slice(2, 5), [
      '100 µs',
      '65 µs',
      'Was launched late',
    ]);

    // Twice, since the second time the slice is selected already.
    for (let round = 0; round < 2; round++) {
      await page.locator('.finding li a').first().click();
      const details = await shownDetails(page);
      assert.match(details.Process, new RegExp(`^rank ${straggler} `));
      assert.equal(details.Duration, '300 µs');
      // The others' all-reduces take three times as long.
      await hoverOver(page, /^ncclDevKernel.*\n300 µs$/, 0.75);
      await expectUrl(page, /scroll_from/);
      await backToSummary(page);
    }

    // A bar puts its device at the top.
    await card(page, 'GPU time').getByRole('grid').press('End');
    await page.keyboard.press('PageUp');
    const [label] = await legend();
    await page.keyboard.press('Enter');
    await expectUrl(page, /scroll_from/);
    const address = new URLSearchParams(await currentUrl(page));
    const [from, to] = ['from', 'to'].map((key) => Number(address.get(key)));
    const gemm = traces[label.slice(5)].traceEvents.find(({ name }) => name === 'gemm');
    const { x, y } = await pointAt(page, (1000 * (gemm.ts + 500) - from) / (to - from), 60);
    await page.mouse.click(x, y);
    const { name, Process } = await shownDetails(page);
    assert.deepEqual([name, Process.split(' · ')[0]], ['gemm', label]);
    await backToSummary(page);

    await card(page, 'Longest idle gaps').getByRole('link').nth(1).click();
    assert.equal((await shownDetails(page)).name, 'gemm');
    assert.equal(await timeInView(page), '150 µs');
    await backToSummary(page);
    await card(page, 'Top kernels').getByRole('link', { name: 'SQL' }).click();
    await expectText(page, '.toolbar [role=status]', /^3 rows in/);
  });

  it('names a straggler without GPUs, and only when the evidence holds', async (t) => {
    const traces = {
      slow: glooJob((rank) => (rank === 1 ? 500 : 0)),
      equal: glooJob(() => 0),
      once: glooJob((rank, step) => (rank === 1 && step === 0 ? 600 : 5 * ((rank + step) % 3))),
      uneven: glooJob((rank, step) => (rank === step % 3 ? null : 0)),
      unranked: glooJob((rank) => 100 * rank, false),
    };
    const { page, api } = await openPage(t, { traces, address: 'view=library' });
    await openSummary(page, api, 'slow');
    await expectText(page, '.finding h4', 'rank 1 is the straggler');
    await expectText(page, '.finding li a', '4 ms\n4 of 4\n+0.0%');
    await expectText(page, '.finding > p', /^This trace has 3 of the job’s 4 ranks/);
    await expectRows(page, 'Ranks', [
      ['rank 0', '', '2 ms', '800 µs', '0', '2.8 ms'],
      ['rank 1', '', '0', '800 µs', '0', '800 µs'],
    ]);
    await expectRows(page, 'Steps', [['step 0', '', '900 µs', '901 µs', '902 µs']]);
    await page.getByRole('link', { name: 'step 3' }).click();
    const { name, Process } = await shownDetails(page);
    assert.deepEqual([name, Process], ['ProfilerStep#3', 'rank 2 · Process 1']);

    await openSummary(page, api, 'equal');
    await expectText(page, '.finding', /^No rank stands out.*equally long/);
    await openSummary(page, api, 'once');
    await expectText(page, '.finding', /^No rank stands out.*rank 1.*a single collective/);
    await openSummary(page, api, 'uneven');
    await expectText(page, '.finding', /4 of 8 collectives could not be matched.*counts differ/);
    await openSummary(page, api, 'unranked');
    await expectText(page, '.finding', /^The ranks cannot be compared.*states no rank/);
  });

  it('describes any other trace as a whole, and says what failed', async (t) => {
    const traces = { cut: CUT_SHORT, heap: recording('memory-gc-line.Rprof.gz') };
    const address = 'view=flame&hide=GC';
    const { page, api } = await openPage(t, { traces, address, refusals: [500] });
    const failing = /top\?.*metric=time/;
    const error = { code: 'internal', message: 'the disk failed' };
    await page.route(failing, (route) => route.fulfill({ status: 500, json: { error } }));
    await expectText(page, '.chip', 'Hide GC');
    await page.keyboard.press('6');
    await expectText(page, '.remark', /describes the whole trace/);
    await expectRows(page, 'Top allocators', [['<GC>', '53.24 MiB 9.1%', '53.24 MiB 9.1%']]);
    await expectText(page, '.card [role=alert]', 'The disk failed');
    await page.unroute(failing);
    await press(page, 'Try again');
    await expectRows(page, 'Top functions', [['lm.fit', '120 ms 10.3%', '120 ms 10.3%']]);
    await card(page, 'Top allocators').getByRole('link', { name: '<GC>' }).click();
    await expectText(page, '.relations h3', '<GC>');
    await expectText(page, '.summary', 'Total 587.4 MiB');

    await openSummary(page, api, 'cut');
    await expectText(page, '.remark', '');
    await expectText(page, '.facts', /^Formatchrome.*Length100 µs.*Slices2/);
    await expectText(page, '.warnings', /^The file is cut short/);
  });
});

describe('the rule for stragglers', () => {
  /** Ranks that compute for `time(rank)` before each collective, and the numbers of those named. */
  function namedAmong(size, collectives, time) {
    const blank = { matched: collectives, arrivedLast: 0, waited: 0, caused: 0, worstCaused: 0 };
    const ranks = Array.from({ length: size }, (_, number) => ({ number, ...blank, compute: 0 }));
    let span = 0;
    for (let i = 0; i < collectives; i++) {
      const times = ranks.map(({ number }) => time(number));
      const longest = Math.max(...times);
      const [last, waiting] = [ranks[times.indexOf(longest)], size * longest - sum(times)];
      for (const rank of ranks) {
        rank.compute += times[rank.number];
        rank.waited += longest - times[rank.number];
      }
      last.arrivedLast++;
      last.caused += waiting;
      last.worstCaused = Math.max(last.worstCaused, waiting);
      span += longest;
    }
    ranks.sort((a, b) => b.caused - a.caused);
    return findStragglers(ranks, span)
      .map(({ number }) => number)
      .sort();
  }

  it('tells slow ranks from noise', () => {
    const random = new Random('stragglers');
    const noisy = () => 1000 + random.below(80);
    for (const size of [2, 3, 8, 64]) {
      for (const collectives of [1, 2, 5]) {
        assert.deepEqual(namedAmong(size, collectives, noisy), []);
      }
      const slowBy = (extra) => (rank) => noisy() + (rank === 1 ? extra : 0);
      assert.deepEqual(namedAmong(size, 3, slowBy(600)), [1]);
      assert.deepEqual(namedAmong(size, 40, slowBy(90)), [1]);
    }
    const slowHost = (rank) => noisy() + (rank < 3 ? 400 : 0);
    assert.deepEqual(namedAmong(24, 60, slowHost), [0, 1, 2]);
  });

  it('passes over a rank that the straggler held up in another group', () => {
    const rank = (name, caused, arrivedLast, waited) => ({
      name,
      caused,
      arrivedLast,
      waited,
      matched: 9,
      worstCaused: caused / 3,
      compute: null,
    });
    const ranks = [
      rank('peer', 1800, 4, 600),
      rank('slow', 1500, 5, 30),
      rank('a', 9, 2, 1300),
      rank('b', 0, 0, 1300),
    ];
    assert.deepEqual(findStragglers(ranks, 750), [ranks[1]]);
  });
});
