// The SQL view.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { EXAMPLE } from '../support/traced.js';
import { slice } from '../support/traces.js';
import {
  clipboard,
  downloaded,
  eventually,
  expectRows,
  expectText,
  gridRows,
  openPage,
  pick,
  press,
  recording,
  settled,
  startQuery,
  useBrowser,
} from './browser.js';
import { shownDetails } from './canvas.js';

const small = [slice('outer', 0, 10), slice('inner', 1, 2), slice('inner', 4, 1)];
const SMALL = { traces: { small }, address: 'view=sql' };
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
const STATUS = '.toolbar [role=status]';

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
    await page.goBack();
    await page.reload();
    await expectRows(page, 'Result', [['3', '1000']]);
    await press(page, 'History');
    await pick(page, 'SELECT 1 + 1');
    await expectRows(page, 'Result', [['2']]);
  });

  it('works from the schema, also without CodeMirror', async (t) => {
    const { page } = await openPage(t, SMALL);
    await page.route('**/info', (route) => route.fulfill({ json: { codemirror: false } }));
    await page.reload();
    await page.getByText('slices', { exact: true }).click();
    await settled(page);
    await page.getByLabel('SQL query').fill('SELECT ');
    await press(page, 'self_dur');
    await page.keyboard.type(' FROM slices');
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
    await startQuery(page, 'SELECT 1');
    await expectRows(page, 'Result', [['1']]);
  });
});
