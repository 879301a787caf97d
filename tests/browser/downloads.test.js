// What is downloaded, followed or undone is what is on screen.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { describe, it } from 'node:test';
import { scratchFile, slice } from '../support/traces.js';
import {
  eventually,
  expectRows,
  expectText,
  goBack,
  goForward,
  goTo,
  gridRows,
  openPage,
  openView,
  pick,
  press,
  recording,
  reload,
  savedFile,
  shown,
  storedTraces,
  useBrowser,
} from './browser.js';

const memory = (ts, Addr, Bytes) => ({
  ...{ ph: 'i', name: '[memory]', pid: 1, tid: 1, s: 't', ts },
  args: { Addr, Bytes },
});

/** 700 B are allocated and 500 B live at the peak. From 65 µs on, the most is 300 B. */
const job = (weights = 100) => [
  slice('step', 0, 100),
  ...[slice('weights', 0, 20), memory(10, 1, weights)],
  ...[slice('scratch', 30, 30), memory(40, 2, 400), memory(50, 2, -400)],
  ...[slice('output', 70, 30), memory(80, 3, 200)],
];

const LABELS = {
  chrome: 'Chrome trace',
  speedscope: 'speedscope',
  pprof: 'pprof',
  folded: 'Folded stacks',
  flamegraph: 'Stacks for flamegraph.pl',
  svg: 'Flame graph',
  sqlite: 'SQLite database',
};

async function save(page, format) {
  await press(page, 'Download');
  return savedFile(page, () => pick(page, LABELS[format]));
}

async function expectRefusal(page, format, reason) {
  await press(page, 'Download');
  await pick(page, LABELS[format]);
  await expectText(page, 'dialog [role=alert]', reason);
  await page.keyboard.press('Escape');
}

async function expectHeadings(page, headings) {
  await press(page, 'Download');
  await expectText(page, '[role=menu] h3', headings);
  await page.keyboard.press('Escape');
}

/** The total of a downloaded file. All but a picture and a database are imported again. */
async function totalOf({ page, api }, format) {
  const { name, bytes } = await save(page, format);
  if (format === 'sqlite') {
    const sql = name.includes('alloc_bytes')
      ? 'SELECT sum(bytes) FROM allocations WHERE bytes > 0'
      : 'SELECT sum(self_dur) FROM slices';
    return Number(execFileSync('sqlite3', [scratchFile(bytes, name), sql]));
  }
  if (format === 'svg') return Number(/<title>all\n(\d+)/.exec(bytes)[1]);
  const imported = await fetch(`${api}/traces?wait=1`, { method: 'POST', body: bytes });
  const { id } = await imported.json();
  assert.equal(imported.status, 201, format);
  return (await (await fetch(`${api}/traces/${id}/top`)).json()).total;
}

/** Gives a function that shows a state of the newest trace, and waits for its total. */
async function stage({ page, api }) {
  const [{ id }] = await storedTraces(api);
  return async (address, summary) => {
    await goTo(page, `trace=${id}&${address}`);
    await expectText(page, '.summary', summary);
  };
}

describe('a download', () => {
  useBrowser();

  it('of Parquet tables has the whole trace, whatever is selected', async (t) => {
    const opened = await openPage(t, { traces: { job: job() } });
    await (
      await stage(opened)
    )('view=flame&ignore=output', /^Total 70 µs/);
    await press(opened.page, 'Download');
    const { name, bytes } = await savedFile(opened.page, () => pick(opened.page, 'Parquet tables'));
    assert.equal(name, 'job.parquet.tar');
    assert.match(`${execFileSync('tar', ['tf', scratchFile(bytes)])}`, /^\w+\/slices\.parquet$/m);
  });

  it('has the total on screen, in every format that can hold it', async (t) => {
    const opened = await openPage(t, { traces: { job: job() } });
    const show = await stage(opened);
    const totals = ['speedscope', 'pprof', 'folded', 'flamegraph', 'svg'];
    const range = 'start=65000&end=95000';
    for (const [address, summary, total, formats] of [
      ['view=flame', 'Total 100 µs', 100_000, Object.keys(LABELS)],
      [`view=timeline&${range}&ignore=output`, /^Total 5 µs/, 5000, Object.keys(LABELS)],
      ['view=memory', 'Total 700 B', 700, [...totals, 'sqlite']],
      [`view=memory&memory=peak&${range}`, 'Total 300 B', 300, totals],
    ]) {
      await show(address, summary);
      for (const format of formats)
        assert.equal(await totalOf(opened, format), total, `${address} as ${format}`);
    }
    const { name } = await save(opened.page, 'folded');
    assert.equal(name, 'job-live_bytes-peak-0.065ms-to-0.095ms.folded');
  });

  it('says why it is refused, and leaves out filters that are not on screen', async (t) => {
    const opened = await openPage(t, { traces: { job: job() }, refusals: [400, 404] });
    const { page } = opened;
    const show = await stage(opened);
    await show('view=memory&memory=peak', 'Total 500 B');
    await expectHeadings(page, 'The whole trace (live_bytes at the peak), as');
    await expectRefusal(page, 'sqlite', /cannot hold the memory that is live at one moment/);
    await show('view=memory&start=0&end=5000', 'Total 0');
    await expectRefusal(page, 'chrome', /holds time, not alloc_bytes/);
    await expectRefusal(page, 'pprof', /^Nothing to export: .* empty in this time range/);
    await openView(page, 'Summary');
    await expectHeadings(page, 'The whole trace, as');
    assert.equal(await totalOf(opened, 'folded'), 100_000);
  });

  it('says what a Chrome trace lacks', async (t) => {
    const opened = await openPage(t, { traces: { partly: 'main;work 30\n 10\nmain 20\n' } });
    await expectText(opened.page, '.summary', 'Total 60 samples · 16.7% has no stack');
    assert.equal(await totalOf(opened, 'speedscope'), 60);
    assert.equal(await totalOf(opened, 'chrome'), 50);
    await expectText(opened.page, 'dialog .hint', /^10 of 60 has no stack/);
  });

  it('holds a comparison, or says that it does not', async (t) => {
    const opened = await openPage(t, { traces: { old: job(), new: job(150) } });
    const { page, api } = opened;
    const show = await stage(opened);
    const base = (await storedTraces(api))[1].id;
    await show(`view=memory&at=peak&base=${base}`, 'Total 500 B → 550 B (+50 B, +10.0%)');
    await expectHeadings(page, /^The comparison .*\nThe whole trace without the comparison /);
    assert.equal(await totalOf(opened, 'pprof'), 50);
    assert.equal(await totalOf(opened, 'speedscope'), 550);
    const { name, bytes } = await save(page, 'folded');
    assert.deepEqual(
      [name, `${bytes}`],
      ['new-live_bytes-peak-vs-old.folded', 'step;weights 50\n'],
    );
    assert.match(`${(await save(page, 'flamegraph')).bytes}`, /^step;weights 100 150$/m);
    assert.match(`${(await save(page, 'svg')).bytes}`, /550 in all, against 500 in the base/);
  });
});

describe('the choice of memory', () => {
  useBrowser();

  it('is followed to callers and to the other views, whatever the curve does', async (t) => {
    const opened = await openPage(t, { traces: { job: job() }, refusals: [503] });
    const { page } = opened;
    const show = await stage(opened);
    const follow = async (name) => {
      await shown(page, '.memory .top').getByText(name).click({ button: 'right' });
      await pick(page, 'Show callers and callees');
    };
    await show('view=memory', 'Total 700 B');
    await follow('output');
    await expectRows(page, 'Callers', [['step', '200 B 28.6%']]);

    await show('view=memory&memory=peak', 'Total 500 B');
    await follow('scratch');
    await expectRows(page, 'Callers', [['step', '400 B 80.0%']]);
    await openView(page, 'Flame graph');
    await expectText(page, '.summary', 'Total 500 B');
    const metric = shown(page, '[aria-label=Metric]');
    assert.equal(await metric.inputValue(), 'live_bytes at the peak');
    await metric.selectOption('live_bytes');
    await expectText(page, '.summary', 'Total 300 B');
    await openView(page, 'Memory');
    await expectText(page, '.memory [aria-pressed=true]', 'Not freed');

    await page.route('**/memory?*', (route) => route.fulfill({ status: 503 }));
    await show('view=memory&memory=peak&start=0&end=20000', 'Total 100 B');
    await page.getByRole('button', { name: 'Try again' }).waitFor();
    await page.unroute('**/memory?*');
    await press(page, 'Try again');
    await expectText(page, '.notice', '');
    await expectRows(page, 'Top functions', [['weights', '100 B 100.0%', '100 B 100.0%']]);
  });

  it('is grouped by line, and downloaded as bytes where time is the default', async (t) => {
    const traces = { r: recording('memory-gc-line.Rprof.gz') };
    const opened = await openPage(t, { traces, address: 'view=memory' });
    const { page } = opened;
    await expectText(page, '.summary', /^Total 587\.4 MiB/);
    assert.equal(Math.round((await totalOf(opened, 'folded')) / 2 ** 20), 587);
    await page.getByLabel('Group by').selectOption('line');
    const second = async () => (await gridRows(page, 'Top functions'))[1]?.slice(0, 2);
    await eventually(second, ['fib work.R:1', '44.82 MiB 7.6%']);
  });
});

describe('Undo', () => {
  useBrowser();

  it('takes back Inverted, Swap and the choice of memory, as Back does', async (t) => {
    const opened = await openPage(t, { traces: { old: job(), new: job(150) } });
    const { page, api } = opened;
    const show = await stage(opened);
    const undo = () => press(page, 'Undo (Ctrl+Z)');
    const expectTotal = (text) => expectText(page, '.summary strong', new RegExp(`^${text}`));
    const base = (await storedTraces(api))[1].id;
    await show(`view=memory&base=${base}`, /700 B → 750 B/);
    await press(page, 'Live at the peak');
    await press(page, 'Swap');
    await expectTotal('550 B → 500 B');
    await undo();
    await expectTotal('500 B → 550 B');
    await goForward(page);
    await expectTotal('550 B → 500 B');
    await goBack(page);
    await expectTotal('500 B → 550 B');
    await undo();
    await expectTotal('700 B → 750 B');
    assert.equal(await shown(page, '[aria-label^=Undo]').count(), 0);
    await eventually(() => page.evaluate(() => document.activeElement === document.body), false);

    await press(page, 'Not freed');
    await openView(page, 'Flame graph');
    await press(page, 'Inverted');
    await reload(page);
    await undo();
    await expectText(page, '.segments [aria-pressed=true]', 'Top-down');
    await expectTotal('300 B → 350 B');
    await page.keyboard.press('Control+z');
    await expectTotal('100 µs → 100 µs');
    await expectText(page, 'nav [aria-current]', 'Flame graph');
  });
});
