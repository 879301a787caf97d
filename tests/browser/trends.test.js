// The trends view.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { describe, it } from 'node:test';
import { amount, exactTime } from '../../www/lib/format.js';
import { makeRanks } from '../e2e/ranks.js';
import { startShards } from '../support/clickhouse.js';
import { outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { scratchFile, slice } from '../support/traces.js';
import {
  eventually,
  expectRows,
  expectText,
  goBack,
  goTo,
  gridRows,
  openPage,
  pick,
  press,
  reload,
  settled,
  useBrowser,
} from './browser.js';
import { canvas } from './canvas.js';

const UTC = { timezoneId: 'UTC' };
const FIRST_SLOW = 19;
const sum = (values) => values.reduce((a, b) => a + b, 0);
const median = (values) => {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2;
};
const percent = (before, after) => `+${((100 * (after - before)) / before).toFixed(1)}%`;
const change = (before, after) =>
  `${amount(before, 'ns')} → ${amount(after, 'ns')} ` +
  `(+${amount(after - before, 'ns')}, ${percent(before, after)})`;

/** A job's archive, with the figures that the page should show. */
function night(number, stepCount = 3) {
  const slowerPercent = number >= FIRST_SLOW ? 20 : 0;
  const { traces, ranks, straggler } = makeRanks({
    ranks: 3,
    steps: stepCount,
    seed: number,
    slowerPercent,
  });
  const directory = scratchDirectory();
  traces.forEach((trace, rank) => scratchFile(JSON.stringify(trace), `${rank}.json`, directory));
  const steps = traces[0].traceEvents.filter(({ name }) => name.startsWith('ProfilerStep'));
  return {
    name: `night-${number}`,
    archive: execFileSync('tar', ['-cC', directory, '.']),
    stepTime: median(steps.map(({ dur }) => dur * 1000)),
    allSteps: ranks.length * sum(steps.map(({ dur }) => dur * 1000)),
    gemm: sum(ranks.map(({ gemm }) => gemm)),
    ranks,
    straggler,
  };
}

/** Moves along the chart until the tooltip names the run, and gives that point. */
async function pointAtRun(page, name, across) {
  await settled(page);
  const { x, y, width, height } = await canvas(page, 'Trend').boundingBox();
  const point = { x: x + 104 + across * (width - 140), y: y + height / 2 };
  await page.mouse.move(point.x, point.y);
  await expectText(page, '.tooltip p:first-child', name);
  return point;
}

const firstChange = async (page) => (await gridRows(page, 'Changed functions'))[0];
const runValues = async (page) =>
  (await gridRows(page, 'Runs')).map(([name, , value, remark]) => [name, value, remark]);

describe('trends', () => {
  useBrowser();

  it('plot and compare what other servers have published', async (t) => {
    const [{ url }] = await startShards(t, 1);
    const nights = [FIRST_SLOW - 1, FIRST_SLOW].map((number) => night(number));
    const other = new Store();
    for (const { name, archive } of nights) {
      outputOf(other.run(['import', '--name', name, '--tag=nightly', scratchFile(archive)]));
    }
    outputOf(other.run(['publish', '--clickhouse', url]));
    const runs = other.ids().map((id) => `run=${id}`);
    const address = ['view=trends', ...runs].join('&');
    const { page } = await openPage(t, { args: ['--clickhouse', url], address, screen: UTC });

    await expectText(page, '.caption > *', 'Median step time\n2 runs');
    const values = async () => (await runValues(page)).map(([, value]) => value).reverse();
    assert.deepEqual(
      await values(),
      nights.map(({ stepTime }) => amount(stepTime, 'ns')),
    );
    await eventually(async () => (await firstChange(page))?.[0], 'gemm');
    // Their traces cannot be opened here.
    assert.equal(await page.locator('.trends a').count(), 0);
    await page.getByText('Function', { exact: true }).first().click();
    await expectText(page, '.caption > *', 'Self duration of gemm\n2 runs');
    await eventually(async () => (await firstChange(page))?.[0], 'gemm');
    await page.close(); // ClickHouse is stopped first
  });

  it('find the first slow night, and the kernel that explains it', async (t) => {
    const nights = Array.from({ length: 30 }, (_, index) => night(index + 1));
    const [fast, slow] = [nights.slice(0, FIRST_SLOW - 1), nights.slice(FIRST_SLOW - 1)];
    const [before, after] = [fast.at(-1), slow[0]];
    const longer = night(31, 6);
    // The newest night is uploaded first, so only the time of recording gives the order.
    const uploads = nights.map(({ name, archive }) => [name, archive]).reverse();
    const { page } = await openPage(t, {
      traces: { longer: longer.archive, ...Object.fromEntries(uploads) },
      tags: Object.fromEntries(
        nights.map(({ name }, i) => [name, ['nightly', `commit=c${i + 1}`]]),
      ),
      address: 'view=library',
      screen: UTC,
    });
    await page.getByRole('link', { name: 'Trends' }).click();

    const levels = (key) => [fast, slow].map((part) => median(part.map((night) => night[key])));
    const step = 'Stepped up at night-19 (2025-07-04 15:06:41, commit=c19): ';
    await expectText(page, '.steps p', step + change(...levels('stepTime')));
    await expectText(page, '.caption > *', 'Median step time\n30 runs');
    await expectText(page, '.comparison .runs a', 'night-18\nnight-19');
    const figures = (a, b) => [
      `+${amount(b - a, 'ns')}`,
      percent(a, b),
      amount(a, 'ns'),
      amount(b, 'ns'),
    ];
    await expectRows(page, 'Changed functions', [['gemm', ...figures(before.gemm, after.gemm)]]);

    const names = (await gridRows(page, 'Changed functions')).map(([name]) => name.slice(0, 14));
    assert.deepEqual(names.slice(1, 3).sort(), ['ProfilerStep#*', 'ncclDevKernel_']);

    await press(page, `Compare only rank ${after.straggler}`);
    const own = [before, after].map(({ ranks }) => ranks[after.straggler].gemm);
    await expectRows(page, 'Changed functions', [['gemm', ...figures(...own)]]);

    const last = await pointAtRun(page, 'night-30', 1);
    const exact = exactTime(BigInt(nights[29].stepTime));
    await expectText(page, '.tooltip p', `night-30\n${exact}\n2025-07-15 15:06:41\ncommit=c30`);
    await page.mouse.click(last.x, last.y);
    await expectText(page, '.comparison h2', 'Click another point to compare');
    const first = await pointAtRun(page, 'night-1', 0);
    await page.mouse.click(first.x, first.y);
    await reload(page);
    await expectRows(page, 'Changed functions', [
      ['gemm', ...figures(nights[0].gemm, nights[29].gemm)],
    ]);

    await page.getByRole('gridcell', { name: 'ProfilerStep#*' }).click();
    await press(page, 'With callees');
    await expectText(page, '.steps p', step + change(...levels('allSteps')));
    await press(page, 'Total');
    await page.getByRole('gridcell', { name: 'gemm' }).click();
    await expectText(page, '.steps p', step + change(...levels('gemm')));
    await page.getByLabel('Last').fill('12');
    await page.keyboard.press('Enter');
    const level = amount(levels('gemm')[1], 'ns');
    await expectText(
      page,
      '.steps p',
      `No step stands out from the noise. The median is ${level}.`,
    );
    await goBack(page);
    await page.getByLabel('Recorded until').fill('2025-07-06');
    await expectText(page, '.caption > *', 'Total duration of gemm\n21 runs');

    await page.getByTitle('Compare night-19 with night-18').click();
    await page.getByRole('link', { name: 'Functions' }).click();
    await expectText(page, '.switcher', 'night-19');
    await expectText(page, '.functions .summary strong', change(before.gemm, after.gemm));

    await goTo(page, 'view=trends&plot=step');
    await expectText(page, '.caption > *', 'Median step time\n31 runs');
    await page.getByRole('grid', { name: 'Runs' }).press('Home');
    for (const key of ['Enter', 'End', 'Enter']) await page.keyboard.press(key);
    await expectText(page, '.comparison .runs a', 'night-1\nlonger');
    const perStep = figures(nights[0].gemm / 9, longer.gemm / 18);
    await expectRows(page, 'Changed functions', [['gemm', ...perStep]]);
  });

  it('keep functions and metrics apart, and name the traces that lack a figure', async (t) => {
    const MARKUP = '<b>x</b>';
    const profile = (a, b) =>
      `main (m.py:1);fit (a/util.py) ${a}\nmain (m.py:1);fit (b/util.py) ${b}\n`;
    const { page } = await openPage(t, {
      traces: { [MARKUP]: [slice('fit', 0, 5)], one: profile(10, 500), two: profile(20, 700) },
      tags: { one: ['cpu'] },
      address: 'view=trends',
      screen: UTC,
    });
    const lacking = /^<b>x<\/b>,–,.*samples/;
    await expectText(page, '.caption > *', 'Total samples\n2 runs\n1 trace not drawn');
    const [two, one, other] = await runValues(page);
    assert.deepEqual(
      [two, one],
      [
        ['two', '720', ''],
        ['one', '510', ''],
      ],
    );
    assert.match(String(other), lacking);

    await press(page, 'Function');
    await page.getByTitle('Choose a function').click();
    await page.getByLabel('Find functions').fill('a/util');
    await page.keyboard.press('Enter');
    const values = async () => (await runValues(page)).map(([, value]) => value);
    await eventually(values, ['20', '10', '–']);

    await press(page, 'Step time');
    await expectText(page, '.notice > *', /^No trace has this figure\nNo profiler steps.*one two/);

    await press(page, 'Query');
    await page.locator('.editor[aria-busy=false]').click();
    await page.keyboard.press('Control+a');
    await page.keyboard.insertText('SELECT 9007199254740000 + value FROM samples WHERE value > 15');
    await page.keyboard.press('Control+Enter');
    await eventually(
      () => runValues(page),
      [
        ['two', '–', 'The query gave 2 rows, and must give one'],
        ['one', '9,007,199,254,740,500', ''],
        [MARKUP, '–', 'The query gave 0 rows, and must give one'],
      ],
    );
    assert.equal(await page.locator('main b').count(), 0);

    await press(page, 'Tags');
    await pick(page, 'cpu');
    await eventually(values, ['9,007,199,254,740,500']);
    await page.getByLabel('Name').fill('t*');
    await page.keyboard.press('Enter');
    await expectText(page, '.notice', 'No trace matches');
  });

  it('compare memory at its peak, from the keyboard', async (t) => {
    const memory = (ts, Addr, Bytes) => ({
      ...{ ph: 'i', name: '[memory]', pid: 1, tid: 1, s: 't', ts },
      args: { Addr, Bytes, 'Device Type': 0, 'Device Id': -1 },
    });
    const run = (cache, sleep) => [
      ...[slice('cache', 0, 10), slice('sleep', 20, sleep), slice('late', 500, 10)],
      ...[memory(5, 1, cache), memory(25, 2, 1024), memory(26, 2, -1024), memory(27, 1, -cache)],
      memory(505, 3, 512),
    ];
    const { page } = await openPage(t, {
      traces: { small: run(2048, 10), large: run(6144, 400) },
      address: 'view=trends&plot=peak',
    });
    await canvas(page, 'Trend').waitFor();
    await settled(page);
    await canvas(page, 'Trend').focus();
    for (const key of ['Home', 'Space', 'ArrowRight', 'Space']) await page.keyboard.press(key);
    await expectText(page, '.comparison .runs strong', '3,072 bytes\n7,168 bytes');
    await eventually(() => firstChange(page), ['cache', '+4 KiB', '+200.0%', '2 KiB', '6 KiB']);
    assert.equal((await gridRows(page, 'Changed functions')).length, 1);
    await page.getByRole('gridcell', { name: 'cache' }).click();
    await expectText(page, '.comparison .runs strong', '2,048 bytes\n6,144 bytes');
    await goBack(page);
    await expectText(
      page,
      '.comparison .summary',
      'Live at the peak 3 KiB → 7 KiB (+4 KiB, +133.3%)',
    );
    await page.getByRole('link', { name: 'Flame graph' }).click();
    await expectText(page, '.status-bar .summary', /3 KiB → 7 KiB/);

    await goBack(page);
    await canvas(page, 'Trend').press('Home');
    await page.keyboard.press('Enter');
    await expectText(page, '.switcher', 'small');
    await press(page, 'Trends across traces');
    await expectText(page, '.caption h2', 'Total duration');
  });
});
