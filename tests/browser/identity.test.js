// Functions and threads that share a name, grouping by line, long paths, and the search for what is
// not on screen.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { cpuProfile, namesakeFunctions, namesakeThreads } from '../support/namesakes.js';
import {
  downloaded,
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
  storedTraces,
  useBrowser,
} from './browser.js';
import { clickFrame, hoverOver } from './canvas.js';

function grid(page, name = 'Functions') {
  return page.getByRole('grid', { name, exact: true });
}

function rowOf(page, text, name) {
  return grid(page, name).locator('.body [role=row]', { hasText: text }).first();
}

async function chooseForRow(page, text, command) {
  await rowOf(page, text).click({ button: 'right' });
  await pick(page, command);
}

async function search(page, text) {
  await page.getByRole('searchbox', { name: 'Find functions' }).fill(text);
  await page.keyboard.press('Enter');
}

describe('functions of one name', () => {
  useBrowser();

  it('each have their own row, callers, filters and download', async (t) => {
    const address = 'view=functions&metric=samples&sort=total&search=/^f$/';
    const { page } = await openPage(t, { traces: { app: namesakeFunctions() }, address });
    const names = async () => (await gridRows(page, 'Functions')).map(([name]) => name);
    await eventually(names, ['f a&b.js:6:1', 'f a&b.js:6:40', 'f a&b.js:20', 'f c.js:6', 'f']);
    for (const caller of [
      ['one', '32 50.8%'],
      ['two', '16 25.4%'],
      ['three', '8 12.7%'],
      ['four', '4 6.3%'],
      ['five', '2 3.2%'],
    ]) {
      await eventually(() => gridRows(page, 'Callers'), [caller]);
      await grid(page).press('ArrowDown');
    }
    await rowOf(page, ':6:40').click();
    await reload(page);
    await expectText(page, '[aria-selected=true] .function', 'fa&b.js:6:40');
    await eventually(() => gridRows(page, 'Callees'), [['y', '16 25.4%']]);

    for (const [command, total] of [
      ['Drop its stacks', 47],
      ['Focus on its stacks', 16],
      ['Start stacks from it', 16],
    ]) {
      await chooseForRow(page, ':6:40', command);
      await expectText(page, '.summary', new RegExp(`^Total ${total} samples`));
      await goBack(page);
    }
    await chooseForRow(page, ':6:40', 'Find it in the flame graph');
    await expectText(page, '.search output', '16 · 25.4%');
    await clickFrame(page, /^f\nTotal 32/, 0.2, { button: 'right' });
    await pick(page, 'Drop what it calls');
    await clickFrame(page, /^f\nTotal 8/, 0.8, { button: 'right' });
    await pick(page, 'Hide this function');
    await expectText(page, '.chip', 'Hide f a&b.js:20\nPrune from f a&b.js:6');
    await press(page, 'Download');
    const file = await downloaded(page, () => pick(page, 'Folded stacks'));
    assert.equal(
      String(file).trim().split('\n').sort().join(', '),
      'five;f 2, four;f 4, one;f 32, six 1, three 8, two;f;y 16',
    );

    await clickFrame(page, /^f\nTotal 16/, 0.6, { button: 'right' });
    await pick(page, 'Show callers and callees');
    await eventually(() => gridRows(page, 'Callers'), [['two', '16 25.4%']]);
  });

  it('stay apart in a comparison of two builds, and in a trend', async (t) => {
    const traces = {
      old: namesakeFunctions({ root: '/old', scale: 3 }),
      new: namesakeFunctions(),
    };
    const { page } = await openPage(t, { traces, address: 'view=functions&metric=samples' });
    await press(page, 'Compare');
    await pick(page, 'old');
    await expectText(page, '.summary', /^Total 189 → 63 /);
    await rowOf(page, ':6:40').click();
    await eventually(() => gridRows(page, 'Callers'), [['two', '−32']]);
    await chooseForRow(page, ':6:40', 'Focus on its stacks');
    await expectText(page, '.summary', /^Total 48 → 16 /);
    await press(page, 'Swap');
    await expectText(page, '.summary', /^Total 16 → 48 /);

    const f = 'function=f&in_file=/new/src/a%26b.js&line=6&column=40';
    await goTo(page, `view=trends&plot=function&metric=samples&cost=total&${f}`);
    for (const name of ['old', 'new']) {
      await page.getByRole('row').filter({ hasText: name }).getByRole('gridcell').last().click();
    }
    await expectText(page, '.comparison .summary', /with this function 48 → 16 /);
  });

  it('are dropped one at a time among Python’s modules', async (t) => {
    const traces = { py: recording('py-spy.speedscope.json.gz') };
    const address = 'view=functions&search=<module>&sort=total';
    const { page } = await openPage(t, { traces, address });
    await rowOf(page, '<module>').waitFor();
    const rows = await gridRows(page, 'Functions');
    assert.equal(new Set(rows.map(([name]) => name)).size, rows.length);
    await grid(page).locator('.body [role=row]').nth(1).click({ button: 'right' });
    await pick(page, 'Drop its stacks');
    await expectText(page, '.summary', new RegExp(`removed ${rows[1][2].split(' ').at(-1)}`));
  });
});

describe('threads of one name', () => {
  useBrowser();

  it('each have their own flame graph', async (t) => {
    const { page } = await openPage(t, { traces: { threads: namesakeThreads() } });
    for (const [job, chip, total] of [
      [0, 'worker, tid 7, pid 1', 1],
      [1, 'worker, tid 8', 2],
      [3, 'other', 8],
    ]) {
      const { x, y } = await hoverOver(page, new RegExp(`^job${job}`), 0.06);
      await page.mouse.click(x, y, { button: 'right' });
      await pick(page, 'Flame graph of this thread');
      await expectText(page, '.chip', `Thread ${chip}`);
      await expectText(page, '.summary', `Total ${total} µs`);
      await openView(page, 'Timeline');
    }
    await openView(page, 'Functions');
    await press(page, 'Filter');
    await pick(page, 'worker');
    await expectText(page, '.summary', 'Total 15 µs');
    await press(page, 'Remove: Thread other');
    await expectText(page, '.summary', 'Total 7 µs');
  });
});

describe('the table of functions', () => {
  useBrowser();

  it('groups by line, beside the callers of the line’s function', async (t) => {
    const traces = { r: recording('memory-gc-line.Rprof.gz') };
    const { page } = await openPage(t, { traces, address: 'view=functions&search=fib' });
    await page.getByLabel('Group by').selectOption('line');
    await expectRows(page, 'Functions', [
      ['fib work.R:1', '80 ms 6.8%', '95 ms 8.1%'],
      ['fib work.R', '5 ms 0.4%', '5 ms 0.4%'],
    ]);
    await grid(page).press('ArrowDown');
    await reload(page);
    await expectText(page, '[aria-selected=true] .function', 'fibwork.R');
    await expectRows(page, 'Lines', [['Line 1', '80 ms 6.8%', '95 ms 8.1%']]);
    await chooseForRow(page, 'work.R:1', 'Focus on its stacks');
    await expectText(page, '.summary', /^Total 95 ms/);
  });

  it('shows the end of a long path, and filters by a file’s row', async (t) => {
    const path = `/${'directory/'.repeat(30)}end.js`;
    const traces = { app: cpuProfile({ [`main;f ${path} 1 1`]: 3, main: 1 }) };
    const { page } = await openPage(t, { traces, address: 'view=functions&by=file' });
    const cell = await rowOf(page, 'end.js').getByRole('gridcell').first().boundingBox();
    const text = await rowOf(page, 'end.js').locator('bdi').boundingBox();
    assert.ok(text.x < cell.x && text.x + text.width <= cell.x + cell.width);
    await chooseForRow(page, 'end.js', 'Focus on its stacks');
    await expectText(page, '.chip', /^Focus ….*\/end\.js$/);
    await chooseForRow(page, '(no file)', 'Hide this file');
    await eventually(() => gridRows(page, 'Functions'), [[path, '3 ms 100.0%', '3 ms 100.0%']]);
  });
});

describe('the flame graph’s search', () => {
  useBrowser();

  it('finds what went away, lies outside the zoom, or is too narrow to draw', async (t) => {
    const kept = 'main;left 50000\nmain;right;inner 30000\nmain;right;tiny 1\n';
    const traces = { old: `${kept}main;gone 20000\n`, new: kept };
    const { page, api } = await openPage(t, { traces });
    await clickFrame(page, /^left/, 0.1, { clickCount: 2 });
    await expectUrl(page, /zoom=/);
    await page.getByRole('searchbox').fill('inner');
    await expectText(page, '.status-bar .hint', /^The matches are outside this zoom/);
    for (const [name, total] of [
      ['inner', '30,000'],
      ['tiny', '1'],
    ]) {
      await search(page, name);
      await expectText(page, '.box-details', new RegExp(`^${name}Total${total} `));
    }

    const { id } = (await storedTraces(api)).find(({ name }) => name === 'old');
    await goTo(page, `view=flame&base=${id}`);
    await expectText(page, '.summary', /^Total 100,001 → 80,001/);
    await search(page, 'gone');
    await expectText(page, '.search output', '20,000 → 0');
    await expectText(page, '.box-details h3', 'gone');
    await search(page, 'never');
    await expectText(page, '.search output', 'No match');
  });
});

describe('the Compare menu', () => {
  useBrowser();

  it('offers the traces that have the metric in view', async (t) => {
    const traces = {
      time: namesakeFunctions(),
      bytes: recording('alloc.Rprofmem.gz'),
      both: recording('memory-gc-line.Rprof.gz'),
    };
    const { page } = await openPage(t, { traces });
    for (const [view, offered] of [
      ['Functions', 'time'],
      ['Memory', 'bytes'],
    ]) {
      await openView(page, view);
      await press(page, 'Compare');
      await expectText(page, '.menu .label', offered);
      await page.keyboard.press('Escape');
    }
  });
});
