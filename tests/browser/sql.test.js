// The SQL view.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { makeRanks } from '../e2e/ranks.js';
import { tokenFile, WRITER } from '../support/tokens.js';
import { EXAMPLE } from '../support/traced.js';
import { slice } from '../support/traces.js';
import {
  answer,
  clipboard,
  downloaded,
  eventually,
  expectRows,
  expectText,
  goBack,
  goTo,
  gridRows,
  openPage,
  openView,
  pick,
  press,
  recording,
  reload,
  savedFile,
  settled,
  signIn,
  startQuery,
  useBrowser,
} from './browser.js';
import { shownDetails } from './canvas.js';

const small = [slice('outer', 0, 10), slice('inner', 1, 2), slice('inner', 4, 1)];
const SMALL = { traces: { small }, address: 'view=sql' };
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
const STATUS = '.toolbar [role=status]';

async function run(page, sql) {
  await startQuery(page, sql);
  await expectText(page, STATUS, /rows? in/);
  await settled(page);
}

async function type(page, sql) {
  await page.locator('.editor[aria-busy=false]').click();
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(sql);
}

function expectEditor(page, expected) {
  const read = () => page.locator('.CodeMirror').evaluate((node) => node.CodeMirror.getValue());
  return eventually(read, expected);
}

/** The titles of the result's columns that have links. */
function linkedColumns(page) {
  return page.getByRole('grid').evaluate((grid) => {
    const titles = [...grid.querySelectorAll('[role=columnheader]')];
    const hasLink = (_, index) => grid.querySelector(`.body > * > :nth-child(${index + 1}) > a`);
    return titles.filter(hasLink).map((title) => title.textContent);
  });
}

/** The horizontal stretches in which the chart has a series' colour, with their heights in pixels. */
async function chartShapes(page) {
  await settled(page);
  return page.getByLabel('Chart').evaluate((canvas) => {
    const { data, width, height } = canvas
      .getContext('2d')
      .getImageData(0, 0, canvas.width, canvas.height);
    const heights = [];
    let isInside = false;
    for (let x = 0; x < width; x++) {
      let count = 0;
      for (let y = 26, at = 4 * (y * width + x); y < height - 44; y++, at += 4 * width) {
        if (data[at + 2] - data[at] > 40) count++;
      }
      if (count && !isInside) heights.push(count);
      isInside = count > 0;
    }
    return heights;
  });
}

describe('the SQL view', () => {
  useBrowser();

  const gpu = [
    slice('kernel', 5, 1, { cat: 'kernel', pid: 0, args: { device: 0 } }),
    { ph: 'C', name: 'queue', ts: 0, pid: 1, args: { length: 3 } },
  ];
  const EXAMPLES = [
    ['PyTorch', readFileSync(EXAMPLE), /Operators by input shape/, /GPU|Heaviest/],
    ['a GPU', gpu, /GPU time.*Counter ranges/s, /Operators/],
    ['R', recording('memory-gc-line.Rprof.gz'), /Heaviest stacks.*Allocations/s, /slices/i],
  ];
  for (const [kind, trace, fitting, unfitting] of EXAMPLES) {
    it(`offers examples for ${kind}, which all run`, async (t) => {
      const { page } = await openPage(t, { traces: { trace }, address: 'view=sql' });
      await expectText(page, '[aria-label=Examples]', fitting);
      const list = page.getByLabel('Examples');
      assert.doesNotMatch(await list.textContent(), unfitting);
      for (const example of await list.getByRole('button').all()) {
        await example.click();
        await expectText(page, STATUS, /^\d+ rows? in/);
      }
    });
  }

  it('shows values exactly, and hands them out as CSV and as a command', async (t) => {
    const { page } = await openPage(t, SMALL);
    await startQuery(
      page,
      `SELECT 9223372036854775807 a, -9007199254740993 b, 0.5 c, NULL d, '$x''\\' e`,
    );
    await expectRows(page, 'Result', [
      ['9223372036854775807', '-9007199254740993', '0.5', 'NULL', "$x'\\"],
    ]);
    const csv = String(await downloaded(page, () => press(page, 'CSV')));
    assert.match(csv, /^a,b,c,d,e\r?\n9223372036854775807,-9007199254740993,0\.5,,\$x'\\\r?\n$/);
    await press(page, 'Copy as curl');
    await expectText(page, '.toast', 'Command copied');
    assert.equal(String(execSync(await clipboard(page), { stdio: 'pipe' })), csv);
  });

  it('links a slice to the timeline, and remembers queries', async (t) => {
    const { page } = await openPage(t, SMALL);
    await startQuery(page, 'SELECT 1 + 1');
    await startQuery(page, 'SELECT id, dur FROM slices ORDER BY dur');
    await page.getByRole('link', { name: '3', exact: true }).click();
    assert.equal((await shownDetails(page)).Start, '4 µs');
    await goBack(page);
    await reload(page);
    await expectRows(page, 'Result', [['3', '1000']]);
    await press(page, 'History');
    await pick(page, 'SELECT 1 + 1');
    await expectRows(page, 'Result', [['2']]);
  });

  it('works from the schema, also without CodeMirror', async (t) => {
    const { page } = await openPage(t, SMALL);
    await page.route('**/info', (route) => route.fulfill({ json: { codemirror: false } }));
    await reload(page);
    await page.getByText('slices', { exact: true }).click();
    await settled(page);
    await page.getByLabel('SQL query').fill('SELECT');
    await press(page, 'self_dur');
    await page.keyboard.type('FROM slices');
    await reload(page);
    await settled(page);
    await press(page, 'Run');
    await expectRows(page, 'Result', [['7000'], ['2000'], ['1000']]);
  });

  it('scrolls through many rows, and stops reading an endless result', async (t) => {
    const { page } = await openPage(t, SMALL);
    await startQuery(page, `${ENDLESS} SELECT i FROM n`);
    await expectText(page, STATUS, 'The first 100,000 rows. CSV has them all.');
    await page.getByRole('grid').press('End');
    await eventually(async () => (await gridRows(page, 'Result')).at(-1), ['100000']);
    assert.ok((await gridRows(page, 'Result')).length < 100);
    await startQuery(page, `${ENDLESS} SELECT hex(zeroblob(500000)) FROM n`);
    await expectText(page, STATUS, /^The first \d\d rows/);
  });

  it('shows errors, also one that follows some rows, and cancels', async (t) => {
    const { page } = await openPage(t, { ...SMALL, refusals: [400] });
    await startQuery(page, 'SELECT nonsense FROM slices');
    await expectText(page, '[role=alert]', /such column: nonsense/);
    await startQuery(page, `${ENDLESS} SELECT iif(i > 100, json('x'), hex(zeroblob(1000))) FROM n`);
    await expectText(page, STATUS, 'Failed after 100 rows.');
    await expectText(page, '[role=alert]', /malformed JSON/);
    await startQuery(page, `${ENDLESS} SELECT count(*) FROM n`);
    await press(page, 'Cancel');
    await expectText(page, STATUS, 'Cancelled.');
    await expectText(page, ':focus', 'Run');
    await startQuery(page, 'SELECT 1');
    await expectRows(page, 'Result', [['1']]);
  });

  it('links the ids of slices, wherever they come from, and no other ids', async (t) => {
    const { traces } = makeRanks({ ranks: 2, steps: 2, seed: 1 });
    const flow = { cat: 'c', name: 'f', id: 1, pid: 100, tid: 100, bp: 'e' };
    const { ts } = traces[0].traceEvents.find(({ name }) => name.startsWith('ProfilerStep'));
    traces[0].traceEvents.push({ ...flow, ph: 's', ts: ts + 1 }, { ...flow, ph: 'f', ts: ts + 30 });
    const { page, api } = await openPage(t, {
      traces: Object.fromEntries(traces.map((trace, rank) => [rank, JSON.stringify(trace)])),
    });
    const ids = (await (await fetch(`${api}/traces`)).json()).traces.map(({ id }) => id);
    const body = JSON.stringify({ traces: ids });
    const merge = await (await fetch(`${api}/merges?wait=1`, { method: 'POST', body })).json();
    await goTo(page, `trace=${merge.id}&view=sql`);
    for (const [sql, expected] of [
      ['SELECT t.id, t.id slice_id, s.id a FROM slices s JOIN tracks t ON t.id = track_id', ['a']],
      ['/* from tracks */ SELECT * FROM (SELECT * FROM thread_slices)', ['id', 'parent_id']],
      ['SELECT id + 1 AS id, min(id) AS slice_id FROM slices', ['slice_id']],
      ['SELECT id FROM slices UNION ALL SELECT id FROM tracks', []],
      ['SELECT * FROM stacks', []],
      ['SELECT * FROM flow', ['slice_out', 'slice_in']],
      ['SELECT * FROM torch_gpu_launches', ['id', 'launch_id']],
      ['SELECT * FROM torch_gpu_gap_causes', ['next_id', 'launch_id', 'host_id']],
      ['SELECT * FROM torch_stragglers, torch_gpu_kernels', ['worst_id', 'longest_id']],
    ]) {
      await run(page, sql);
      assert.deepEqual(await linkedColumns(page), expected, sql);
    }
  });

  it('has one Tab stop for the result, in which Enter follows a link', async (t) => {
    const { page } = await openPage(t, SMALL);
    await run(page, 'SELECT name, id, parent_id FROM slices');
    const focused = () => page.evaluate(() => document.activeElement.role);
    await page.getByRole('button', { name: 'Bars' }).focus();
    await page.keyboard.press('Tab');
    assert.equal(await focused(), 'grid');
    assert.equal(await page.locator('.grid a:not([tabindex="-1"])').count(), 0);
    for (const key of ['End', 'Enter']) await page.keyboard.press(key);
    assert.equal((await shownDetails(page)).Start, '4 µs');
    await page.locator('main :focus').waitFor();
    await goBack(page);
    for (const key of ['ArrowRight', 'ArrowRight']) await page.getByRole('grid').press(key);
    await expectText(page, '.grid .cursor', '1');
    await page.keyboard.press('Enter');
    await eventually(async () => (await shownDetails(page)).Duration, '10 µs');
  });

  it('completes columns, also after an alias, and inserts them with spaces', async (t) => {
    const { page } = await openPage(t, SMALL);
    await expectText(page, '[aria-label=Examples]', /Longest/);
    const complete = async (before, after) => {
      await type(page, before + after);
      for (let i = 0; i < after.length; i++) await page.keyboard.press('ArrowLeft');
      await page.keyboard.press('Control+Space');
    };
    await complete('SELECT self_', ' FROM slices');
    await expectEditor(page, 'SELECT self_dur FROM slices');
    await complete('SELECT * FROM slices s, -- tracks s\n tracks AS t WHERE s.d', '');
    await expectText(page, '.CodeMirror-hint', 'dur\ndepth');
    await page.keyboard.press('Escape');
    await complete('SELECT T.k', '\nFROM tracks t');
    await expectEditor(page, 'SELECT T.kind\nFROM tracks t');
    await complete('SELECT * FROM ancestor_slice(7) a WHERE a.par', '');
    await expectEditor(page, /a\.parent_id$/);
    await complete('SELECT t.tot', ` FROM top('by=file') t`);
    await expectEditor(page, /t\.total FROM/);
    await complete('SELECT 1 FROM function_t', '');
    await expectEditor(page, 'SELECT 1 FROM function_totals');
    await complete('SELEC', '');
    await expectEditor(page, 'SELECT');
    await page.getByText('slices', { exact: true }).click();
    await press(page, 'self_dur');
    await page.keyboard.type('FROM');
    await expectEditor(page, 'SELECT self_dur FROM');
  });

  it('keeps a draft through any navigation, until signing out', async (t) => {
    const args = ['--token-file', tokenFile()];
    const traces = { other: small, small };
    // The page may ask for the list of traces while it signs out.
    const { page } = await openPage(t, { ...SMALL, traces, args, refusals: [401] });
    await signIn(page, WRITER);
    await run(page, 'SELECT 1');
    await type(page, 'SELECT secret');
    await expectText(page, '.edited', 'Edited since it ran');
    await openView(page, 'Functions');
    await goBack(page);
    await reload(page);
    await expectEditor(page, 'SELECT secret');
    await expectRows(page, 'Result', [['1']]);
    await press(page, 'Longest slices');
    await expectEditor(page, /LIMIT 50$/);
    await goBack(page);
    await expectEditor(page, 'SELECT secret');

    for (const [name, draft, next] of [
      ['other', 'SELECT secret', 'SELECT another'],
      ['small', /LIMIT 50$/, 'SELECT third'],
      ['other', 'SELECT another', 'SELECT another'],
    ]) {
      await goTo(page, 'view=library');
      await page.getByRole('link', { name, exact: true }).click();
      await openView(page, 'SQL');
      await expectEditor(page, draft);
      await type(page, next);
    }
    await press(page, 'History');
    await expectText(page, '.menu .label', /^SELECT third\nSELECT secret\n.*SELECT 1$/s);
    await pick(page, 'SELECT secret');
    await expectEditor(page, 'SELECT secret');

    await goTo(page, 'view=trends&plot=query');
    await type(page, 'SELECT fourth');
    await reload(page);
    await expectEditor(page, 'SELECT fourth');
    await goTo(page, 'view=sql');
    await reload(page);

    await run(page, 'SELECT 2');
    await press(page, 'training');
    await Promise.all([page.waitForEvent('load'), pick(page, 'Sign out')]);
    assert.doesNotMatch(await page.evaluate(() => JSON.stringify([localStorage, location])), /SEL/);
  });

  it('saves the result on screen as CSV, or says why it cannot', async (t) => {
    const { page } = await openPage(t, { ...SMALL, refusals: [400] });
    const csv = async () => String(await downloaded(page, () => press(page, 'CSV')));
    await type(page, 'SELECT nmae');
    await press(page, 'CSV');
    await expectText(page, 'dialog [role=alert]', 'No such column: nmae');
    await answer(page, 'Close');
    await expectText(page, ':focus', 'CSV');
    await run(page, `SELECT count(*) AS n FROM slices -- ${'long '.repeat(2000)}`);
    await type(page, 'SELECT 2');
    assert.equal(await csv(), 'n\n3\n');

    // Too large for the page to hold, so the browser fetches it.
    await startQuery(page, `${ENDLESS} SELECT hex(zeroblob(500000)) AS h FROM n LIMIT 18`);
    await expectText(page, STATUS, /^The first|^18 rows/);
    const started = page.waitForEvent('download');
    const { name, bytes } = await savedFile(page, () => press(page, 'CSV'));
    assert.match((await started).url(), /^http/);
    assert.deepEqual([name, bytes.length], ['query.csv', 2 + 18 * 1_000_001]);
  });

  it('draws a result as a line or as bars, exactly, and leaves out NULLs', async (t) => {
    const { page } = await openPage(t, SMALL);
    const pointAt = async (...keys) => {
      for (const key of keys) await page.getByLabel('Chart').press(key);
      return page.locator('.result .announcement').textContent();
    };
    const values = '(5, 20), (1, 40), (2, 0), (3, NULL), (4, 10), (NULL, 5)';
    await run(page, `WITH v(i, n) AS (VALUES ${values}) SELECT (1 << 62) + i AS ts, n FROM v`);
    await press(page, 'Line');
    await expectText(page, '.omitted', /1 row whose ts is NULL.* 1 value of NULL/);
    // Rounded times would all lie on one spot, and a NULL drawn as 0 would join the two lines.
    assert.equal((await chartShapes(page)).length, 2);
    assert.equal(await pointAt('Home'), 'n: 40, ts: 4611686018427387905');
    assert.equal(await pointAt('ArrowRight', 'ArrowRight'), 'n: NULL, ts: 4611686018427387907');

    await press(page, 'Bars');
    await reload(page);
    const heights = await chartShapes(page);
    assert.deepEqual(
      heights.map((height) => Math.round((40 * height) / heights[1])),
      [20, 40, 0, 10, 5],
    );
    await run(page, `${ENDLESS} SELECT i, i % 9 AS rank, i * i AS square FROM n LIMIT 500`);
    await expectText(page, '.omitted', 'Only the first 200 of 500 rows are drawn.');
    await press(page, 'Values');
    await pick(page, 'square');
    await expectText(page, '.series li', 'rank\nsquare');
    await press(page, 'Values');
    await pick(page, 'rank');
    await press(page, 'Line');
    await page.getByLabel('A line for each').selectOption('rank');
    await expectText(page, '.omitted', 'Only the first 8 of 9 series are drawn.');
    assert.equal(await pointAt('End'), 'square: 250000, i: 500, rank: 5');
    await run(page, `SELECT 'text'`);
    await expectText(page, '.notice h2', 'Nothing to draw');
    await press(page, 'Table');
    await expectRows(page, 'Result', [['text']]);
  });
});
