// Selecting ranks and categories on the page.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { makeRanks } from '../e2e/ranks.js';
import {
  eventually,
  expectText,
  goTo,
  gridRows,
  openPage,
  openView,
  pick,
  press,
  storedTraces,
  useBrowser,
} from './browser.js';
import { hoverOver } from './canvas.js';

describe('a merge of ranks', () => {
  useBrowser();

  it('selects one rank and a category exactly, and says what matches nothing', async (t) => {
    const job = makeRanks({ ranks: 12, steps: 3, seed: 1 });
    const traces = Object.fromEntries(
      job.traces.map((trace, rank) => [rank, JSON.stringify(trace)]),
    );
    const { page, api } = await openPage(t, { traces, address: 'view=library' });
    const ids = (await storedTraces(api)).map(({ id }) => id);
    const merge = { method: 'POST', body: JSON.stringify({ traces: ids }) };
    const { id } = await (await fetch(`${api}/merges?wait=1`, merge)).json();
    const counts = async () => (await gridRows(page, 'Functions')).map((row) => row.at(-1));

    await goTo(page, `trace=${id}&view=functions`);
    await press(page, 'Filter');
    const offered = await page.getByRole('menuitemcheckbox', { name: /^rank/ }).allTextContents();
    assert.deepEqual(
      offered,
      job.ranks.map((_, rank) => `rank ${rank}`),
    );
    await pick(page, 'kernel');
    await eventually(counts, ['36', '36', '36']);
    await press(page, 'Filter');
    await page.getByRole('menuitemcheckbox', { name: 'rank 1', exact: true }).click();
    await expectText(page, '.chip', 'Rank 1\nCategory kernel');
    await eventually(counts, ['3', '3', '3']);

    await goTo(page, `trace=${id}&view=flame&rank=12`);
    await expectText(page, '.notice p', 'rank 12 matches nothing in the trace (ranks: 0 to 11)');
    await goTo(page, `trace=${id}&view=flame&rank=1,12&category=cpu_op`);
    await expectText(
      page,
      '.summary',
      /50\.0% is in calls to other categories · rank 12 matches nothing/,
    );

    await press(page, 'Clear all');
    await openView(page, 'Timeline');
    const { x, y } = await hoverOver(page, /^ProfilerStep/);
    await page.mouse.click(x, y, { button: 'right' });
    await pick(page, 'Flame graph of this thread');
    await expectText(page, '.chip', 'Rank 0\nThread 100');
  });
});
