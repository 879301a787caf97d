// The SQL panel.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { EXAMPLES } from '../../www/panels/sql-examples.js';
import { openPage, query, shownRows, slice, startQuery, useBrowser } from './browser.js';

const traces = { small: [slice('outer', 0, 10), slice('inner', 1, 2), slice('inner', 4, 1)] };
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

const status = (page) => page.getByRole('status').textContent();

describe('the SQL panel', () => {
  useBrowser();

  it('runs each example, and shows values exactly', async (t) => {
    const { page } = await openPage(t, { traces });
    await page.getByRole('tab', { name: 'SQL' }).click();
    const results = {};
    for (const label of Object.keys(EXAMPLES)) {
      await page.getByLabel('Examples').selectOption({ label });
      await page.getByRole('button', { name: 'Run' }).click();
      results[label] = await shownRows(page);
      assert.match(await status(page), /^\d+ rows? in/);
    }
    assert.deepEqual(results['Most self time'], [
      ['name', 'calls', 'self_ns'],
      ['outer', '1', '7000'],
      ['inner', '2', '3000'],
    ]);
    const sql = String.raw`SELECT 9223372036854775807, -9007199254740993, 0.5, NULL, '"1",\'`;
    const [, row] = await query(page, sql);
    assert.deepEqual(row, ['9223372036854775807', '-9007199254740993', '0.5', 'NULL', '"1",\\']);
  });

  it('stops reading a result that is too long or too large', async (t) => {
    const { page } = await openPage(t, { traces });
    assert.deepEqual((await query(page, `${ENDLESS} SELECT i FROM n`)).at(-1), ['1000']);
    assert.equal(await status(page), 'Stopped after the first 1,000 rows; there are more.');
    await query(page, `${ENDLESS} SELECT i FROM n LIMIT 1000`);
    assert.match(await status(page), /^1,000 rows in/);
    await query(page, `${ENDLESS} SELECT hex(zeroblob(500000)) FROM n`);
    assert.match(await status(page), /^Stopped after the first \d\d rows/);
  });

  it('shows errors, also one that follows some rows', async (t) => {
    const { page } = await openPage(t, { traces, refusals: [400] });
    await query(page, 'SELECT nonsense FROM slices');
    assert.match(await page.getByRole('alert').textContent(), /no such column: nonsense/);
    await query(page, `${ENDLESS} SELECT iif(i > 100, json('x'), hex(zeroblob(1000))) FROM n`);
    assert.match(await page.getByRole('alert').textContent(), /malformed JSON/);
    assert.equal(await status(page), 'Failed after 100 rows.');
  });

  it('cancels a query', async (t) => {
    const { page } = await openPage(t, { traces });
    await startQuery(page, `${ENDLESS} SELECT count(*) FROM n`);
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByText('Cancelled.').waitFor();
    assert.deepEqual(await query(page, 'SELECT 1 AS one'), [['one'], ['1']]);
  });
});
