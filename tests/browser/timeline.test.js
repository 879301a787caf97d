// Moving about the timeline, and what it says of the slices in it.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import {
  clickSlice,
  hoverOver,
  openPage,
  pointAt,
  query,
  settled,
  shownDetails,
  slice,
  timeInView,
  useBrowser,
} from './browser.js';

const NESTED = [
  { ph: 'M', name: 'process_name', pid: 1, args: { name: 'trainer' } },
  { ph: 'M', name: 'thread_name', pid: 1, tid: 1, args: { name: 'main' } },
  slice('step', 1000, 1000),
  slice('forward', 1200, 400, { cat: 'op', args: { shape: [2, { n: 3 }], note: 'a, "b": }' } }),
  slice('matmul', 1300, 150.5),
];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The colour of the canvas at a point of the page. */
function colorAt(page, point) {
  return page.locator('canvas').evaluate((canvas, { x, y }) => {
    const { left, top } = canvas.getBoundingClientRect();
    const at = [(x - left) * devicePixelRatio, (y - top) * devicePixelRatio];
    return canvas
      .getContext('2d')
      .getImageData(...at, 1, 1)
      .data.join();
  }, point);
}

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
      ancestors: ['step'],
    };
    assert.deepEqual(await clickSlice(page, /^forward\n400 µs/), expected);
    await page.keyboard.press('f');
    await page.waitForURL(/start=1150000&end=1650000/);
    await page.reload();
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
    await page.waitForURL(/start=/);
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

  it('steps along a row by key, and clears the selection', async (t) => {
    const row = [slice('first', 0, 10), slice('child', 1, 2), slice('second', 20, 10)];
    const { page } = await openPage(t, { traces: { row } });
    await clickSlice(page, /^first/, 0.2);
    await page.keyboard.press('.');
    assert.equal((await shownDetails(page)).name, 'second');
    await page.keyboard.press(',');
    assert.equal((await shownDetails(page)).name, 'first');
    await page.keyboard.press('Escape');
    await page.getByText('Click a slice to see its details').waitFor();
    assert.doesNotMatch(page.url(), /slice=/);
  });

  it('paints slices in either theme, at the density of the screen', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED }, screen: { deviceScaleFactor: 2 } });
    const filled = await hoverOver(page, /^forward/);
    const empty = await pointAt(page, 0.5, 300);
    assert.equal(await colorAt(page, empty), '255,255,255,255');
    assert.notEqual(await colorAt(page, filled), '255,255,255,255');
    assert.equal(await page.locator('canvas').evaluate((it) => it.width / it.clientWidth), 2);
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.waitForFunction(
      () => document.querySelector('canvas').getContext('2d').getImageData(0, 0, 1, 1).data[0] < 50,
    );
  });

  const HTML = '<img src=x onerror=alert(1)><b>bold</b>';
  const hostile = [
    { ph: 'M', name: 'thread_name', pid: 1, tid: 1, args: { name: HTML } },
    slice(HTML, 0, 10),
    slice(`${HTML} child`, 1, 8, { cat: HTML, args: { [HTML]: HTML } }),
  ];
  it('shows HTML as text', async (t) => {
    const { page } = await openPage(t, { traces: { [HTML]: hostile } });
    const details = await clickSlice(page, /^<img.* child/);
    assert.equal(details.name, `${HTML} child`);
    assert.deepEqual([details.Category, details[HTML], ...details.ancestors], [HTML, HTML, HTML]);
    const rows = await query(page, `SELECT name AS "${HTML}" FROM slices LIMIT 1`);
    assert.deepEqual(rows, [[HTML], [HTML]]);
    assert.equal(await page.locator('b, img[onerror]').count(), 0);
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
    await page.locator('canvas').press('End');
    await hoverOver(page, /^job 2999\n/);
  });

  const deep = [
    ...times(50_001, (i) => slice(`level ${i}`, i, 1_000_000 - 2 * i)),
    slice('below', 0, 1_000_000, { tid: 2 }),
  ];
  it('reaches the bottom of a stack 50,000 deep, and folds it', async (t) => {
    const { page } = await openPage(t, { traces: { deep } });
    await settled(page);
    await page.locator('canvas').press('End');
    const { ancestors } = await clickSlice(page, /^level 50000\n/);
    assert.equal(ancestors[0], 'level 49999');
    await page.getByText('and 49,800 more levels').waitFor();
    const { x, y } = await pointAt(page, -0.1, 100);
    await page.mouse.click(x, y);
    await hoverOver(page, /^level 0\n/);
    await hoverOver(page, /^below/);
  });

  it('brings a far ancestor and its details into sight', async (t) => {
    const { page } = await openPage(t, { traces: { deep: deep.slice(0, 150) } });
    await settled(page);
    await page.locator('canvas').press('End');
    await clickSlice(page, /^level 149\n/);
    await page.getByRole('button', { name: 'level 60', exact: true }).click();
    assert.equal((await shownDetails(page)).name, 'level 60');
    assert.equal(await page.getByRole('tabpanel').evaluate((panel) => panel.scrollTop), 0);
    await hoverOver(page, /^level 60\n/);
  });

  it('says when loading fails, and tries again', async (t) => {
    const { page } = await openPage(t, { traces: { NESTED }, refusals: [500] });
    await settled(page);
    const json = { error: { code: 'out_of_memory', message: 'no memory left' } };
    await page.route(/\/slices\?/, (route) => route.fulfill({ status: 500, json }), { times: 1 });
    await page.getByRole('button', { name: 'Zoom in' }).click();
    await page.getByText('no memory left').waitFor();
    await page.getByRole('button', { name: 'Try again' }).click();
    await hoverOver(page, /^forward/);
    assert.equal(await page.getByRole('alert').count(), 0);
  });
});
