// The timeline's search, the list of its matches, and how a slice ranks among those of its name.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { slice } from '../support/traces.js';
import {
  eventually,
  expectRows,
  expectText,
  gridRows,
  openPage,
  press,
  reload,
  useBrowser,
} from './browser.js';
import { colorAt, hoverOver } from './canvas.js';

// 450 slices that last from 1 to 450 µs, in a shuffled order.
const WORK = Array.from({ length: 450 }, (_, i) => slice('work', 1000 * i, 1 + ((7 * i) % 450)));
const EVENTS = [
  { ph: 'M', name: 'thread_name', pid: 1, tid: 1, args: { name: 'main' } },
  ...WORK,
  slice('Übung', 0, 100_000, { tid: 2, cat: 'kernel' }),
  slice('copy', 150_000, 120_000, { tid: 2, args: { after: 'a Kernel', stream: 7 } }),
  slice('workshop', 300_000, 140_000, { tid: 2, args: { stream: 70 } }),
];

describe('the search of the timeline', () => {
  useBrowser();

  it('finds by name, category and args, and dims the rest', async (t) => {
    const { page } = await openPage(t, { traces: { EVENTS }, address: 'view=timeline' });
    const points = [await hoverOver(page, /^copy/, 0.45), await hoverOver(page, /^workshop/, 0.8)];
    const colors = () => Promise.all(points.map((point) => colorAt(page, point, 'Timeline')));
    await page.mouse.move(0, 0);
    const before = await colors();
    for (const [text, status] of [
      ['übUNG', '1 match'],
      ['nothing', 'No match'],
      ['stream=7', '1 match'],
      ['kernel', '2 matches'],
    ]) {
      await page.getByLabel('Find by name').fill(text);
      await expectText(page, '.finder output', status);
    }
    const isLit = async () => (await colors()).map((it, i) => `${it}` === `${before[i]}`);
    await eventually(isLit, [true, false]);
    for (const [key, status, name] of [
      ['Shift+Enter', '2 of 2', 'copy'],
      ['Enter', '1 of 2', 'Übung'],
    ]) {
      await page.keyboard.press(key);
      await expectText(page, '.finder output', status);
      await expectText(page, '.details h3', name);
    }
    await expectText(page, '.same-name p', 'It is the only one of its name');
    await press(page, 'List');
    await expectText(page, '.matches h3', '2 matches 220 ms in all');
    await page.getByLabel('Where to search').selectOption('In arguments');
    await expectText(page, '.matches h3', '1 match 120 ms in all');
    await expectText(page, '.finder output', '1 match');
    await press(page, 'Close the list');
    await expectText(page, '.finder output', '1 of 2');
    await expectText(page, ':focus', 'List');
  });

  it('ranks a slice, and lists, sorts, narrows and pages those of its name', async (t) => {
    const address = 'view=timeline&slice=65';
    const screen = { viewport: { width: 800, height: 800 } };
    const { page } = await openPage(t, { traces: { EVENTS }, address, screen });
    await expectText(
      page,
      '.same-name p',
      'The 2nd longest of 450 of its name\nFrom 1 µs to 450 µs, and 225.5 µs on average',
    );
    await press(page, 'List them');
    await expectText(page, '.matches h3', '450 matches 101.5 ms in all');
    await expectText(page, '.finder output', '2 of 450');
    await expectRows(page, 'Matches', [
      ['work', '257 ms', '450 µs', 'main (1) Process 1'],
      ['work', '64 ms', '449 µs', 'main (1) Process 1'],
    ]);
    await expectText(page, '.matches [aria-selected=true] > :nth-child(3)', '449 µs');
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

    const grid = page.getByRole('grid', { name: 'Matches' });
    await eventually(async () => {
      await grid.evaluate((node) => (node.scrollTop = node.scrollHeight));
      return (await gridRows(page, 'Matches')).at(-1)[2];
    }, '1 µs');
    await grid.press('End');
    await expectText(page, '.finder output', '450 of 450');
    await expectText(page, '.same-name p:not(.hint)', /^The shortest of 450/);

    const histogram = page.getByLabel('Histogram of durations');
    for (const key of ['End', 'ArrowLeft', 'Enter']) await histogram.press(key);
    await expectText(page, '.matches [role=status]', '100 µs to under 200 µs, 100 of 450 (22.2%)');
    await expectText(page, '.matches h3', '100 matches 14.95 ms in all');
    await press(page, 'Duration');
    await expectRows(page, 'Matches', [['work', '207 ms', '100 µs', 'main (1) Process 1']]);
    await expectText(page, ':focus', 'Duration');
    await grid.getByText('102 µs').click();
    await expectText(page, '.finder output', '3 of 100');
    await reload(page);
    await press(page, 'Next match (Enter)');
    await expectText(page, '.finder output', '4 of 100');
    await expectText(page, '.same-name p:not(.hint)', /^The 348th longest of 450/);
    await eventually(() => {
      const keys = new URLSearchParams(new URL(page.url()).hash.slice(1));
      return keys.get('from') < 336_103_000 && keys.get('to') > 336_000_000;
    }, true);
    await press(page, 'Show all');
    await expectText(page, '.finder output', '103 of 450');
  });
});
