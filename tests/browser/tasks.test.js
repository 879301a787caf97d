// What people come for, on real recordings.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { EXAMPLE } from '../support/traced.js';
import { slice } from '../support/traces.js';
import {
  clipboard,
  currentUrl,
  eventually,
  expectRows,
  expectText,
  expectUrl,
  goBack,
  goTo,
  gridRows,
  openPage,
  openView,
  pick,
  press,
  recording,
  reload,
  settled,
  useBrowser,
} from './browser.js';
import {
  canvas,
  clickFrame,
  clickSlice,
  colorAt,
  dragAcross,
  hoverOver,
  shownDetails,
} from './canvas.js';

const rails = recording('stackprof-rails.json.gz');

/** An operator that launches a kernel, as Kineto writes them. */
function launch(operator, kernel, ts, correlation) {
  const [host, device] = [
    { pid: 4242, tid: 4242 },
    { pid: 0, tid: 7 },
  ];
  const flow = { cat: 'ac2g', name: 'ac2g', id: correlation };
  return [
    slice(operator, ts, 100, { ...host, cat: 'cpu_op' }),
    slice('cudaLaunchKernel', ts + 40, 40, { ...host, cat: 'cuda_runtime', args: { correlation } }),
    { ph: 's', ts: ts + 40, ...host, ...flow },
    slice(kernel, ts + 300, 87.25, { ...device, cat: 'kernel', args: { correlation, stream: 7 } }),
    { ph: 'f', bp: 'e', ts: ts + 300, ...device, ...flow },
  ];
}

async function select(page, ...names) {
  for (const name of names) await page.getByLabel(`Select ${name}`).check();
}

describe('a user', () => {
  useBrowser();

  it('hides Rails’ frames, and finds the hottest method of the application', async (t) => {
    const { page } = await openPage(t, { traces: { rails } });
    await expectText(page, 'nav [aria-current]', 'Flame graph');
    await press(page, 'Filter');
    await pick(page, 'rails');
    await hoverOver(page, /^Post#score\nTotal 52 ms \(23\.7%\)/, 0.1, 'Flame graph');
    await openView(page, 'Functions');
    await expectRows(page, 'Functions', [
      ['PostsController#index rails.rb:29', '100 ms 45.7%', '152 ms 69.4%'],
      ['PostsController#create rails.rb:24', '60 ms 27.4%', '60 ms 27.4%'],
      ['Post#score rails.rb:13', '52 ms 23.7%', '52 ms 23.7%'],
    ]);
    await expectRows(page, 'Callers', [['PostsController#call rails.rb:19', '152 ms 69.4%']]);
  });

  it('finds the R function that allocates most, and its line', async (t) => {
    const { page } = await openPage(t, { traces: { r: recording('memory-gc-line.Rprof.gz') } });
    await openView(page, 'Memory');
    await expectText(page, '.summary', 'Total 587.4 MiB');
    await press(page, 'Filter');
    await pick(page, /^r$/);
    const heaviest = ['381.9 MiB 65.0%', '381.9 MiB 65.0%'];
    await expectRows(page, 'Top functions', [['update_rows work.R', ...heaviest]]);
    await page.getByText('update_rows').click({ button: 'right' });
    await pick(page, 'Show callers and callees');
    await expectRows(page, 'Lines', [['Line 6', ...heaviest]]);
  });

  it('follows a PyTorch launch to its GPU kernel, and back', async (t) => {
    const gpu = [
      ...launch('aten::mm', 'sgemm_128x64', 0, 11),
      ...launch('aten::relu', 'clamp', 150, 12),
    ];
    const { page } = await openPage(t, { traces: { gpu } });
    const call = await clickSlice(page, /^cudaLaunchKernel/, 0.11);
    assert.deepEqual([call.Stack, call['Flows to']], [['aten::mm'], ['sgemm_128x64']]);
    await press(page, 'sgemm_128x64');
    const kernel = await shownDetails(page);
    assert.deepEqual(
      [kernel.Start, kernel.Duration, kernel.correlation],
      ['300 µs', '87.25 µs', '11'],
    );
    await page.keyboard.press('[');
    assert.deepEqual(await shownDetails(page), call);

    // An operator shows the kernels of the launches within it, and no others.
    await page.keyboard.press('u');
    const operator = await shownDetails(page);
    assert.deepEqual([operator.name, operator['Flows to']], ['aten::mm', ['sgemm_128x64']]);
  });

  it('merges two ranks, and tells them apart', async (t) => {
    const traces = { zero: readFileSync(EXAMPLE), one: recording('pytorch-rank1.json.gz') };
    const { page } = await openPage(t, { traces, address: 'view=library' });
    await select(page, 'zero', 'one');
    await press(page, 'Merge');
    await page.getByRole('dialog').getByRole('button', { name: 'Merge' }).click();
    await eventually(() => page.title(), 'zero + one – traced');
    await openView(page, 'Functions');
    await page.getByLabel('Find functions').fill('/^aten::mm$/');
    await expectRows(page, 'Functions', [['aten::mm', '10.59 ms 4.6%', '10.6 ms 4.6%', '18']]);
    await press(page, 'Filter');
    await pick(page, 'rank 0');
    await expectText(page, '.chip', 'Rank 0');
    await eventually(
      async () =>
        (await gridRows(page, 'Functions'))[0].slice(2).map((cell) => cell.replace(/ \S+%/, '')),
      ['265.2 µs', '9'],
    );
  });

  it('compares two profiles', async (t) => {
    const traces = { before: recording('go-cpu.pb.gz'), after: recording('go-cpu-later.pb.gz') };
    const { page } = await openPage(t, { traces, address: 'view=library' });
    await select(page, 'before', 'after');
    await press(page, 'Compare');
    await expectText(page, '.summary', 'Total 1.03 s → 1.04 s (+10 ms, +1.0%)');
    const tint = async (pattern, across) => {
      const { x, y } = await hoverOver(page, pattern, across, 'Flame graph');
      await page.mouse.move(0, 0);
      const [red, , blue] = await colorAt(page, { x, y }, 'Flame graph');
      return red > blue ? 'orange' : 'blue';
    };
    assert.equal(
      await tint(/^main.hashLoop\nTotal 680 ms → 300 ms \(−380 ms, −55\.9%\)/, 0.2),
      'blue',
    );
    assert.equal(await tint(/^main.encode\nTotal 200 ms → 560 ms \(\+360 ms/, 0.65), 'orange');
    await openView(page, 'Functions');
    await expectRows(page, 'Functions', [
      ['main.mix app.go:23', '−220 ms', '−350 ms', '370 ms', '150 ms'],
    ]);
    await press(page, 'Swap');
    await expectText(page, '.summary', 'Total 1.04 s → 1.03 s (−10 ms, −1.0%)');
  });

  it('keeps a time range on the same part of each run when swapping', async (t) => {
    const traces = {
      before: [slice('load', 5000, 100), slice('work', 5100, 100)],
      after: [slice('load', 100, 100), slice('work', 200, 300)],
    };
    const { page } = await openPage(t, { traces, address: 'view=library' });
    await select(page, 'before', 'after');
    await press(page, 'Compare');
    await expectText(page, '.summary', 'Total 200 µs → 400 µs (+200 µs, +100.0%)');
    await goTo(page, `${new URL(await currentUrl(page)).hash}&start=200000&end=400000`);
    await expectText(page, '.summary', 'Total 100 µs → 200 µs (+100 µs, +100.0%)');
    await press(page, 'Swap');
    await expectText(page, '.summary', 'Total 200 µs → 100 µs (−100 µs, −50.0%)');
  });

  /** Opens the copied link in a new tab, and asserts that a canvas there has the same pixels. */
  async function assertSamePicture(page, name) {
    const picture = async (tab) => {
      await canvas(tab, name).waitFor();
      await settled(tab);
      return canvas(tab, name).evaluate((node) => node.toDataURL());
    };
    await press(page, 'Copy link');
    const expected = await picture(page);
    const colleague = await page.context().newPage();
    await colleague.goto(await clipboard(page));
    assert.ok((await picture(colleague)) === expected, `${name} differs at ${colleague.url()}`);
    return colleague;
  }

  it('reopens a copied link to a flame graph, and goes back step by step', async (t) => {
    const { page } = await openPage(t, { traces: { rails }, address: 'preset=rails' });
    await page.getByLabel('Metric').selectOption('samples');
    await clickFrame(page, /^PostsController#index/, 0.1, { clickCount: 2 });
    await page.getByLabel('Find functions').fill('score');
    await expectText(page, '.search output', '52 · 23.7%');
    const colleague = await assertSamePicture(page, 'Flame graph');
    await expectText(colleague, '.box-details dd', '152 (69.4%)\n11 (5.0%)');
    await goBack(page);
    await hoverOver(page, /^PostsController#create\nTotal 60 \(/, 0.8, 'Flame graph');
    await goBack(page);
    await expectText(page, '.summary', 'Total 219 ms');
  });

  it('reopens a copied link to the timeline', async (t) => {
    const { page } = await openPage(t, { traces: { torch: readFileSync(EXAMPLE) } });
    await press(page, 'Whole trace');
    await dragAcross(page, 0.25, 0.35, 10);
    const details = await clickSlice(page, /: step\n28\.06 ms/, 0.3);
    await page.keyboard.press('f');
    await page.keyboard.press('p');
    await expectUrl(page, /from=.*pin=/);
    // The address has whole nanoseconds, and so has a page that starts from it.
    await reload(page);
    await shownDetails(page);
    const colleague = await assertSamePicture(page, 'Timeline');
    assert.deepEqual(await shownDetails(colleague), details);
    await colleague.keyboard.press('Escape');
    await expectText(colleague, '.chip', /^Range 10\.9\d ms at 26\.5\d ms$/);
  });
});
