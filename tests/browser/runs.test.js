// Runs of ranks in the library, and its dates.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { writeJob } from '../support/jobs.js';
import { scratchDirectory } from '../support/traced.js';
import {
  answer,
  eventually,
  expectRows,
  expectText,
  expectUrl,
  goTo,
  openPage,
  press,
  storedTraces,
  useBrowser,
} from './browser.js';

const NAMES = '.traces a';
const STATES = '.traces .state';
const screen = { timezoneId: 'UTC', locale: 'en-US' };

describe('runs of ranks', () => {
  useBrowser();

  it('are one row each, which expands, filters by date and opens as the merge', async (t) => {
    const directory = scratchDirectory();
    const writeNew = (wanted) =>
      writeJob(directory, (rank) => wanted(rank) && `new/rank${rank}.json`, { seed: 5 });
    writeNew((rank) => rank < 3);
    writeJob(directory, (rank) => `old/rank${rank}.json`, { ranks: 2 });
    const args = ['--watch', directory, '--watch-quiet=0'];
    const { page, api } = await openPage(t, { args, screen, address: 'view=library' });

    await press(page, 'Recorded');
    await expectText(page, STATES, '3 of 4 ranks, steps 5–6\n2 of 2 ranks, steps 1–2');
    await expectText(page, '.traces .recorded', /^Jun 20, 2025.*\nJun 16, 2025/);
    await page.getByLabel('Recorded until').fill('2025-06-16');
    await expectText(page, NAMES, 'old');
    await expectUrl(page, /until=2025-06-16/);
    await goTo(page, 'view=library&since=2025-06-17');
    await expectText(page, NAMES, 'new');
    assert.equal(await page.getByLabel('Recorded from').inputValue(), '2025-06-17');

    await press(page, 'Files of new');
    await expectText(page, NAMES, 'new\nnew/rank0.json\nnew/rank1.json\nnew/rank2.json');
    await press(page, 'Edit the tags of new/rank1.json');
    await page.getByRole('textbox', { name: 'Tags' }).fill('cause=a=b');
    await answer(page, 'Save');
    await expectText(page, '.tag :is(.key, .value)', 'cause\na=b');
    await page.getByTitle('Filter by cause=a=b').click();
    await expectText(page, NAMES, 'new/rank1.json');
    await page.getByRole('link', { name: 'new/rank1.json' }).click();
    await eventually(() => page.title(), 'new/rank1.json – traced');

    // The page's request for the merge is held back, so that the notice can be seen.
    const { run } = (await storedTraces(api)).find(({ name }) => name === 'new/rank0.json');
    const held = new Promise((resolve) => page.route('**/query*', resolve, { times: 1 }));
    await goTo(page, 'view=library');
    await goTo(page, `trace=${run}&view=sql&sql=SELECT+count(*)+FROM+sources`);
    await page.getByText('Merging 3 ranks of new…').waitFor();
    await page.getByLabel('Merge progress').waitFor();
    await (await held).continue();
    await expectRows(page, 'Result', [['3']]);
    writeNew((rank) => rank === 3);
    await expectRows(page, 'Result', [['4']]);

    await goTo(page, 'view=library');
    await press(page, 'Delete new');
    await page.getByText('This deletes the traces of 4 ranks.').waitFor();
    await answer(page, 'Delete');
    await expectText(page, NAMES, 'old');
    assert.equal((await storedTraces(api)).length, 2);
  });
});
