// Moving about the timeline, and what it says of the slices in it.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { slice } from '../support/traces.js';
import {
  downloaded,
  eventually,
  expectRows,
  expectText,
  expectUrl,
  openPage,
  pick,
  press,
  recording,
  reload,
  useBrowser,
} from './browser.js';
import {
  canvas,
  clickSlice,
  dragAcross,
  hoverOver,
  pointAt,
  shownDetails,
  timeInView,
} from './canvas.js';
import { chromiumOnly } from './launch.js';

const NESTED = [
  { ph: 'M', name: 'process_name', pid: 1, args: { name: 'trainer' } },
  { ph: 'M', name: 'thread_name', pid: 1, tid: 1, args: { name: 'main' } },
  slice('step', 1000, 1000),
  slice('forward', 1200, 400, { cat: 'op', args: { shape: [2, { n: 3 }], note: 'a, "b": }' } }),
  slice('matmul', 1300, 150.5),
];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('the timeline', () => {
  useBrowser();

  it('shows the details of a slice, also after a reload', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED } });
    const expected = {
      name: 'forward',
      Category: 'op',
      Start: '200 µs',
      Timestamp: '1200000 ns',
      Duration: '400 µs',
      'Self time': '249.5 µs',
      Thread: 'main (1)',
      Process: 'trainer (1)',
      'Slice id': '2',
      shape: '[2,{"n":3}]',
      note: 'a, "b": }',
      Stack: ['step'],
    };
    assert.deepEqual(await clickSlice(page, /^forward\n400 µs/), expected);
    await page.keyboard.press('f');
    await expectUrl(page, /from=1150000&to=1650000/);
    await reload(page);
    assert.deepEqual(await shownDetails(page), expected);
    assert.equal(await timeInView(page), '500 µs');
    await page.getByRole('button', { name: 'step' }).click();
    assert.equal((await shownDetails(page))['Self time'], '600 µs');
  });

  it('zooms at the pointer, and moves by drag, key and button', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED } });
    const whole = await timeInView(page);
    const { x, y } = await hoverOver(page, /^matmul/, 0.35);
    await page.mouse.wheel(0, -200);
    await expectUrl(page, /from=/);
    assert.equal(await timeInView(page), '556.1 µs');
    await hoverOver(page, /^matmul/, 0.35);

    await page.mouse.down();
    await page.mouse.move(x - 200, y);
    await page.mouse.up();
    await hoverOver(page, /^matmul/, 0.1);
    await page.getByRole('button', { name: 'Zoom in' }).click();
    assert.equal(await timeInView(page), '278.1 µs');
    await page.keyboard.press('w');
    assert.ok(parseFloat(await timeInView(page)) < 278);
    await page.getByRole('button', { name: 'Whole trace' }).click();
    assert.equal(await timeInView(page), whole);
    await page.keyboard.press('.');
    assert.equal((await shownDetails(page)).name, 'step');
  });

  it('steps along a row by key, beyond the screen, and clears the selection', async (t) => {
    const row = [slice('first', 0, 10), slice('child', 1, 2), slice('second', 40, 9)];
    row.push(slice('tiny', 49.998, 0.001), slice('last', 49.999, 0.001));
    const { page } = await openPage(t, { traces: { row } });
    await clickSlice(page, /^first/, 0.15);
    for (let step = 0; step < 3; step++) await page.keyboard.press('+');
    for (const [keys, name] of [
      ['.', 'second'],
      ['..', 'last'],
      [',', 'tiny'],
      [',,', 'first'],
    ]) {
      await page.keyboard.type(keys);
      await expectText(page, '.details h3', name);
    }
    await page.keyboard.press('Escape');
    await expectText(page, '.details', '');
    await page.waitForURL((url) => !url.hash.includes('slice='));
  });

  it('takes `start` and `end` in an address without a view as its window', async (t) => {
    const address = 'trace=latest&start=1150000&end=1650000&slice=2';
    const { page } = await openPage(t, { traces: { NESTED }, address });
    assert.equal((await shownDetails(page)).name, 'forward');
    assert.equal(await timeInView(page), '500 µs');
  });

  it('adds up a dragged range, and downloads it as a trace', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED } });
    await dragAcross(page, 0.1, 0.7, 10);
    await expectRows(page, 'Top functions', [['forward', '249.5 µs 41.0%', '400 µs 65.8%']]);
    await hoverOver(page, /^matmul\nTotal 150\.5 µs/, 0.1, 'Flame graph');
    await clickSlice(page, /^matmul/, 0.35);
    await page.keyboard.press('m');
    await expectText(page, '.summary', 'Total 150.5 µs');
    await press(page, 'Download range');
    const { traceEvents } = JSON.parse(await downloaded(page, () => pick(page, 'Chrome trace')));
    const slices = traceEvents
      .filter(({ ph }) => ph === 'X')
      .map(({ name, ts, dur }) => [name, ts, dur]);
    assert.deepEqual(
      slices,
      ['step', 'forward', 'matmul'].map((name) => [name, 1300, 150.5]),
    );
  });

  it('zooms and pans by two fingers', chromiumOnly, async (t) => {
    const { page } = await openPage(t, { traces: { NESTED }, screen: { hasTouch: true } });
    assert.equal(await timeInView(page), '1.013 ms');
    const { x, y } = await hoverOver(page, /^matmul/, 0.35);
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...offsets) => {
      const touchPoints = offsets.map((offset, id) => ({ x: Math.round(x) + offset, y, id }));
      return session.send('Input.dispatchTouchEvent', { type, touchPoints });
    };
    await touch('touchStart', -40);
    await touch('touchStart', -40, 40);
    await touch('touchMove', -80, 80);
    await touch('touchMove', 240, 560);
    await touch('touchEnd');
    await eventually(() => timeInView(page), '253.3 µs');
    await expectText(page, '.details', '');
    await hoverOver(page, /^matmul/, 0.9);
    await hoverOver(page, /^forward/, 0.2);
  });

  it('moves by the overview', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED } });
    await dragAcross(page, 0.7, 0.8, 10, 'Overview');
    assert.equal(await timeInView(page), '101.3 µs');
    await dragAcross(page, 0.75, 0.35, 10, 'Overview');
    await hoverOver(page, /^matmul/);
  });

  it('draws samples in time order, and finds a function among them', async (t) => {
    const traces = { r: recording('memory-gc-line.Rprof.gz') };
    const { page } = await openPage(t, { traces, address: 'view=timeline' });
    const details = await clickSlice(page, /^update_rows\nAbout 815 ms/, 0.3);
    assert.deepEqual(details.Stack, ['first']);
    await page.getByLabel('Find by name').fill('grow');
    await page.keyboard.press('Enter');
    await expectText(page, '.details h3', 'grow');
    await expectText(page, '.finder output', '1 of 1');
    assert.equal((await shownDetails(page)).Duration, 'About 85 ms');
  });

  it('gives a sampled frame the same figures at any zoom', async (t) => {
    const samples = times(6000, (i) => [0, i >= 1000 && i < 5000 ? 1 : 2 + (i % 2)]);
    const weights = samples.map((_, i) => (i === 301 ? 2 : 1));
    const frames = ['main', 'solve', 'read', 'parse'].map((name) => ({ name }));
    const profiles = [{ type: 'sampled', unit: 'milliseconds', startValue: 0, samples, weights }];
    const traces = { sampled: JSON.stringify({ shared: { frames }, profiles }) };
    const { page } = await openPage(t, { traces, address: 'view=timeline' });
    const whole = await clickSlice(page, /^solve\nAbout 4 s/);
    assert.deepEqual([whole.Start, whole.Duration], ['1.001 s', 'About 4 s']);
    await page.keyboard.press('Escape');
    for (let step = 0; step < 8; step++) await page.keyboard.press('+');
    await hoverOver(page, /^main\nAbout 6\.001 s/);
    assert.deepEqual(await clickSlice(page, /^solve\nAbout 4 s/), whole);

    await page.keyboard.press('0');
    const narrow = await clickSlice(page, /^\d+ frames in .*\nLongest: parse/, 0.056);
    assert.deepEqual([narrow.Start, narrow.Duration], ['301 ms', 'About 2 ms']);
    for (const [key, start] of [
      ['.', '303 ms'],
      [',', '301 ms'],
      [',', '300 ms'],
    ]) {
      await page.keyboard.press(key);
      await eventually(async () => (await shownDetails(page)).Start, start);
    }
    // A link of the first release holds the part of a frame that was on screen.
    await page.goto(page.url().replace(/sample=[\d.]+/, 'sample=1.1.2000000000.65000000'));
    await expectText(page, '.details h3', 'main');
    assert.equal((await shownDetails(page)).Duration, 'About 6.001 s');
  });

  // Written as text, since these numbers would not survive being JavaScript's.
  const epoch = `[
    {"ph":"X","name":"year","pid":1,"tid":1,"ts":1750000000000000,"dur":31536000000000},
    {"ph":"X","name":"blink","pid":1,"tid":1,"ts":1765768000000000.001,"dur":0.001,
     "args":{"address":18446744073709551615}},
    {"ph":"X","name":"later","pid":1,"tid":2,"ts":1765768000000000.004,"dur":0.001}]`;
  it('zooms to 1 ns at an epoch timestamp, in a trace a year long', async (t) => {
    const { page } = await openPage(t, { traces: { epoch } });
    const details = await clickSlice(page, /^blink\n1 ns/);
    assert.equal(details.Timestamp, '1765768000000000001 ns');
    assert.equal(details.Start, '15768000.000000001 s');
    assert.equal(details.Duration, '1 ns');
    assert.equal(details.address, '18446744073709551615');
    await page.keyboard.press('f');
    assert.equal(await timeInView(page), '10 ns');
    await hoverOver(page, /^blink/, 0.46);
    await hoverOver(page, /^blink/, 0.54);
    assert.equal((await clickSlice(page, /^later/, 0.8)).Timestamp, '1765768000000000004 ns');
  });

  const busy = [
    slice('all', 0, 1_000_000),
    ...times(50, (i) => slice(i === 7 ? 'longest' : 'tiny', 500_000 + 10 * i, i === 7 ? 9 : 5)),
    { ph: 'i', name: 'mark', ts: 250_000, pid: 1, tid: 1 },
    { ph: 'C', name: 'queue', ts: 0, pid: 1, args: { length: 3 } },
    { ph: 'C', name: 'queue', ts: 600_000, pid: 1, args: { length: 1234.5 } },
  ];
  it('shows counters, instants and merged runs', async (t) => {
    const { page } = await openPage(t, { traces: { busy } });
    await hoverOver(page, /^queue.*\n1,234\.5$/, 0.8);
    await hoverOver(page, /^mark\nInstant/, 0.253);
    assert.equal((await clickSlice(page, /^50 slices in 495 µs/)).name, 'longest');
    await page.getByRole('button', { name: 'Zoom to all of them' }).click();
    await hoverOver(page, /^tiny\n5 µs/, 0.104);
  });

  const wide = times(3000, (i) => slice(`job ${i}`, 0, 10, { tid: i + 1 }));
  it('scrolls through thousands of tracks, asking only for those on screen', async (t) => {
    const { page } = await openPage(t, { traces: { wide } });
    await hoverOver(page, /^job 0\n/);
    const asked = page.waitForRequest(/\/slices\?/);
    await pointAt(page, -0.1, 100);
    await page.mouse.wheel(0, 24_000);
    assert.ok(new URL((await asked).url()).searchParams.get('track').split(',').length < 30);
    await hoverOver(page, /^job 1000\n/);
    await canvas(page).press('End');
    await hoverOver(page, /^job 2999\n/);
  });

  it('steps through matches on tracks that are off screen', async (t) => {
    const { page } = await openPage(t, { traces: { wide } });
    await page.getByLabel('Find by name').fill('JOB 299');
    await expectText(page, '.finder output', '11 matches');
    for (const [key, name] of [
      ['Enter', 'job 299'],
      ['Enter', 'job 2990'],
      ['Shift+Enter', 'job 299'],
      ['Shift+Enter', 'job 2999'],
    ]) {
      await page.keyboard.press(key);
      await expectText(page, '.details h3', name);
    }
    await hoverOver(page, /^job 2999\n/);
  });

  it('keeps a pinned track in sight, also when its process is collapsed', async (t) => {
    const { page } = await openPage(t, { traces: { wide } });
    const pin = await hoverOver(page, /^Pin to the top/, -0.01);
    await page.mouse.click(pin.x, pin.y);
    await canvas(page).press('End');
    await hoverOver(page, /^job 2999\n/);
    await canvas(page).click({ button: 'right' });
    await pick(page, 'Collapse all');
    await expectUrl(page, /fold=/);
    await reload(page);
    await hoverOver(page, /^job 0\n/);
    await assert.rejects(hoverOver(page, /^job 1\n/), /no tooltip/);
  });

  it('redraws from what is loaded, and cancels a request that has become stale', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED } });
    await pointAt(page, 0.35, 98);
    const cancelled = page.waitForEvent('requestfailed');
    await page.route(/\/slices\?/, () => {});
    await Promise.all([page.waitForRequest(/\/slices\?/), page.keyboard.press('+')]);
    for (let step = 0; step < 4; step++) await page.keyboard.press('+');
    assert.match((await cancelled).url(), /\/slices\?/);
    await page.mouse.move(1100, (await canvas(page).boundingBox()).y + 98);
    await expectText(page, '.tooltip', 'matmul150.5 µs');
  });

  const deep = [
    ...times(50_001, (i) => slice(`level ${i}`, i, 1_000_000 - 2 * i)),
    slice('below', 0, 1_000_000, { tid: 2 }),
  ];
  it('reaches the bottom of a stack 50,000 deep, and folds it', async (t) => {
    const { page } = await openPage(t, { traces: { deep } });
    await canvas(page).press('End');
    const { Stack } = await clickSlice(page, /^level 50000\n/);
    assert.equal(Stack[0], 'level 49999');
    await page.getByText('and 49,800 more levels').waitFor();
    const { x, y } = await pointAt(page, -0.1, 100);
    await page.mouse.click(x, y);
    await hoverOver(page, /^level 0\n/);
    await hoverOver(page, /^below/);
  });

  it('brings a far ancestor and its details into sight', async (t) => {
    const { page } = await openPage(t, { traces: { deep: deep.slice(0, 150) } });
    await canvas(page).press('End');
    await clickSlice(page, /^level 149\n/);
    await page.getByRole('button', { name: 'level 60', exact: true }).click();
    assert.equal((await shownDetails(page)).name, 'level 60');
    assert.equal(await page.locator('.columns').evaluate((panel) => panel.scrollTop), 0);
    await hoverOver(page, /^level 60\n/);
  });

  it(
    'zooms to a box on a double click that the panel gets in the way of',
    chromiumOnly,
    async (t) => {
      const { page } = await openPage(t, { traces: { deep: deep.slice(0, 60) } });
      await hoverOver(page, /^level 0\n/);
      await page.keyboard.press('+');
      await pointAt(page, 0.7, 24 + 24 + 30 * 18 + 12);
      for (const clickCount of [1, 2]) {
        await page.mouse.down({ clickCount });
        await page.mouse.up({ clickCount });
        assert.equal((await shownDetails(page)).name, 'level 30');
      }
      assert.equal(await timeInView(page), '1.013 s');
      assert.equal((await shownDetails(page)).name, 'level 30');
      assert.equal(await page.evaluate(() => String(getSelection())), '');
    },
  );

  it('says when loading fails, and tries again', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED }, refusals: [500] });
    await timeInView(page);
    const json = { error: { code: 'out_of_memory', message: 'no memory left' } };
    await page.route(/\/slices\?/, (route) => route.fulfill({ status: 500, json }), { times: 1 });
    await page.getByRole('button', { name: 'Zoom in' }).click();
    await expectText(page, '[role=alert]', 'No memory left');
    await page.getByRole('button', { name: 'Try again' }).click();
    await hoverOver(page, /^forward/);
    assert.equal(await page.getByRole('alert').count(), 0);
  });
});
