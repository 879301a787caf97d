// Getting traces into the page and out again.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { writeJob } from '../support/jobs.js';
import { EXAMPLE, scratchDirectory } from '../support/traced.js';
import { scratchFile, slice } from '../support/traces.js';
import {
  answer,
  dragFile,
  eventually,
  expectRows,
  expectText,
  expectUrl,
  goBack,
  openPage,
  openView,
  pick,
  pickFiles,
  press,
  reload,
  storedTraces,
  useBrowser,
} from './browser.js';
import { clickSlice, hoverOver, timeInView } from './canvas.js';
import { chromiumOnly } from './launch.js';

const ONE = [slice('one', 0, 10)];
const TWO = [slice('two', 0, 20)];
const NAMES = '.traces a';
const LISTED = 'dialog .trace-list .name';
const address = 'view=library';

async function storedNames(api) {
  return (await storedTraces(api)).map(({ name }) => name);
}

async function tick(page, ...names) {
  for (const name of names) await page.getByLabel(`Select ${name}`, { exact: true }).check();
}

/** Uploads a file that is no trace, and waits until its import has failed. */
async function uploadBroken(api, name) {
  await fetch(`${api}/traces?name=${name}`, { method: 'POST', body: '<html>' });
  await eventually(async () => (await storedTraces(api))[0].state, 'failed');
}

/** Whether the page would ask before it is closed or reloaded. */
function warnsOnLeaving(page) {
  return page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));
}

describe('the library', () => {
  useBrowser();

  it('says how to begin, and opens a dropped trace', async (t) => {
    const { page, api } = await openPage(t);
    await page.getByText(`curl -T trace.json.gz -X POST '${api}/traces`).waitFor();
    await page.getByText('py-spy record').waitFor();
    const drop = await dragFile(page, 'run 1+2.json.gz', readFileSync(EXAMPLE));
    await page.getByText('Drop to import').waitFor();
    await drop();
    assert.equal(await timeInView(page), '77.05 ms');
    assert.equal(await page.title(), 'run 1+2.json.gz – traced');
  });

  it('lists several picked files, and comes back from one of them', async (t) => {
    const { page } = await openPage(t);
    await pickFiles(page, { 'one.json': ONE, 'two.json': TWO });
    await expectText(page, '.traces .state', '1 slice\n1 slice');
    await page.getByRole('link', { name: 'one.json' }).click();
    await hoverOver(page, /^one/);
    await goBack(page);
    await expectText(page, NAMES, 'two.json\none.json');
  });

  it('opens the file that the daemon was started on', async (t) => {
    const { page } = await openPage(t, { args: [EXAMPLE] });
    await expectUrl(page, /#trace=\w+&view=timeline$/);
    assert.equal(await page.title(), 'pytorch-training.json.gz – traced');
  });

  it('searches, sorts and renames', async (t) => {
    const traces = { 'run 10': ONE, other: ONE, 'run 9': TWO };
    const { page } = await openPage(t, { traces, address, refusals: [400] });
    await press(page, 'Name');
    await expectText(page, NAMES, 'other\nrun 9\nrun 10');
    await press(page, 'Name');
    await page.getByLabel('Find traces').fill('RUN');
    await expectText(page, NAMES, 'run 10\nrun 9');
    await press(page, 'Rename run 9');
    await page.keyboard.type('  ');
    await page.keyboard.press('Enter');
    await expectText(page, 'dialog [role=alert]', 'A name cannot be empty or only spaces');
    await page.keyboard.type('run 11');
    await page.keyboard.press('Enter');
    await expectText(page, NAMES, 'run 11\nrun 10');
    await reload(page);
    await expectText(page, NAMES, 'run 11\nrun 10');
  });

  it('fetches a long list again only when it has changed', async (t) => {
    const { page, api } = await openPage(t, { traces: { one: ONE }, address });
    const [trace] = (await (await fetch(`${api}/traces`)).json()).traces;
    const traces = Array.from({ length: 1001 }, (_, i) => ({ ...trace, id: `t${i}` }));
    const seen = { lists: 0, polls: 0 };
    let revision = '1';
    await page.route(/\/traces\?/, (route) => {
      seen[route.request().url().endsWith('?limit=1') ? 'polls' : 'lists']++;
      const headers = { 'Traces-Revision': revision };
      return route.fulfill({ json: { traces, next: null }, headers });
    });
    async function poll() {
      const before = seen.polls;
      await eventually(async () => {
        if (seen.polls === before) await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
        return seen.polls > before;
      }, true);
    }
    await poll();
    await expectText(page, NAMES, /one/);
    await eventually(async () => {
      const before = seen.lists;
      await poll();
      await poll();
      return seen.lists - before;
    }, 0);
    const before = seen.lists;
    revision = '2';
    await eventually(() => seen.lists > before, true);
    await page.unrouteAll({ behavior: 'wait' });
  });

  it('follows the pages of the list, and an import until it is ready', async (t) => {
    const { page, api } = await openPage(t, { traces: { one: ONE, two: TWO }, address });
    // A real import is over too soon to be watched.
    let progress = { state: 'importing', progress: 0.4 };
    await page.route(/\/traces\?/, async (route) => {
      const parameters = new URL(route.request().url()).searchParams;
      parameters.set('limit', '1');
      const reply = await (await fetch(`${api}/traces?${parameters}`)).json();
      await route.fulfill({ json: { ...reply, traces: [{ ...reply.traces[0], ...progress }] } });
    });
    await reload(page);
    await page.getByRole('button', { name: 'Cancel the import of one' }).waitFor();
    await page.getByRole('link', { name: 'two' }).click();
    await expectText(page, '.notice p', 'Importing, 40%');
    progress = {};
    await hoverOver(page, /^two/);
    await page.unrouteAll({ behavior: 'wait' });
  });

  it('cancels an upload, and goes on to the next', async (t) => {
    const { page } = await openPage(t);
    await page.route(/name=stuck/, () => {});
    await pickFiles(page, { stuck: ONE, next: TWO });
    await press(page, 'Cancel the upload of stuck');
    await expectText(page, NAMES, 'next');
  });

  it('says why an import failed, and what another had to repair', async (t) => {
    const { page } = await openPage(t);
    await pickFiles(page, { 'page.json': '<!DOCTYPE html><html><body>Sign in</body></html>' });
    await expectText(page, '.notice [role=alert]', /failed: .*HTML/);
    await page.getByText('Go to the library').click();
    await pickFiles(page, { open: [...ONE, { ph: 'B', name: 'open', ts: 2, pid: 1, tid: 2 }] });
    assert.equal((await clickSlice(page, /^open\nAt least/)).Duration, '8 µs (unfinished)');
    await press(page, '1 warning');
    await expectText(page, '.warnings', /never ends.*1 time/);
  });

  it('deletes a trace only once that is confirmed', async (t) => {
    const { page, api } = await openPage(t, { traces: { one: ONE, two: TWO }, address });
    await press(page, 'Delete one');
    await answer(page, 'Cancel');
    await press(page, 'Delete two');
    await answer(page, 'Delete');
    await eventually(() => storedNames(api), ['one']);
    await page.getByLabel('Select one').check();
    await press(page, 'Delete');
    await answer(page, 'Delete');
    await expectText(page, 'h2', 'No traces yet');
  });

  it('acts only on ticks that are in sight, and ends them with their action', async (t) => {
    const traces = { a: ONE, b: TWO, third: ONE };
    const { page, api } = await openPage(t, { traces, address });
    await tick(page, 'a', 'b');
    await press(page, 'Merge');
    await answer(page, 'Cancel');
    await expectText(page, '.listing header p', '2 selected');
    await press(page, 'Merge');
    await answer(page, 'Merge');
    await expectText(page, '.switcher', 'a + b');
    await goBack(page);
    await expectText(page, '.listing header p', '4 traces');
    await tick(page, 'a', 'b');
    await press(page, 'Compare');
    await expectText(page, '.switcher', 'b');
    await goBack(page);
    await expectText(page, '.listing header p', '4 traces');

    await tick(page, 'a', 'b');
    await page.getByLabel('Find traces').fill('third');
    await expectText(page, '.listing header p', '1 trace');
    await tick(page, 'third');
    await expectText(page, '.listing header p', '1 selected');
    await press(page, 'Delete');
    await expectText(page, `dialog h2, ${LISTED}`, 'Delete third?\nthird');
    await answer(page, 'Delete');
    await eventually(() => storedNames(api), ['a + b', 'b', 'a']);
    await page.getByLabel('Find traces').clear();
    await expectText(page, NAMES, 'a + b\nb\na');
    assert.equal(await page.locator(':checked').count(), 0);
  });

  it('returns at once on Back, before the trace that was left can change the address', async (t) => {
    const { page } = await openPage(t, { traces: { a: ONE }, address });
    await page.locator(NAMES).click();
    await expectText(page, '.switcher', 'a');
    const isListed = await page.evaluate(
      () =>
        new Promise((resolve) => {
          addEventListener('popstate', () => resolve(!!document.querySelector('main .listing')));
          history.back();
        }),
    );
    assert.ok(isListed);
  });

  it('deletes the rest when one trace is missing or refused, and says which', async (t) => {
    const traces = { gone: ONE, refused: ONE, c: ONE, d: ONE };
    const { page, api } = await openPage(t, { traces, address, refusals: [404, 503] });
    const [, , refused, gone] = await storedTraces(api);
    await tick(page, ...Object.keys(traces));
    await press(page, 'Delete');
    await expectText(page, `dialog h2, ${LISTED}`, 'Delete 4 traces?\ngone\nrefused\nc\nd');
    await fetch(`${api}/traces/${gone.id}`, { method: 'DELETE' });
    await page.route(`**/${refused.id}`, (route) => route.fulfill({ status: 503 }));
    await answer(page, 'Delete');
    await expectText(page, `dialog h2, ${LISTED}`, 'Could not delete 1 trace\nrefused');
    await expectText(page, 'dialog p', /503.\nDeleted 2 traces. 1 had been deleted already.$/);
    assert.deepEqual(await storedNames(api), ['refused']);
  });

  it('names the files of a run, and keeps it if another arrives meanwhile', async (t) => {
    const directory = scratchDirectory();
    const write = (ranks) =>
      writeJob(directory, (rank) => ranks.includes(rank) && `job/rank${rank}.json`, { seed: 5 });
    write([0, 1]);
    const args = ['--watch', directory, '--watch-quiet=0'];
    const { page, api } = await openPage(t, { args, address });
    await expectText(page, '.traces .state', /^2 of 4 ranks[^\n]*$/);
    await press(page, 'Delete job');
    await expectText(page, 'dialog .files li', 'job/rank0.json\njob/rank1.json');
    write([2]);
    await eventually(async () => (await storedTraces(api)).filter(({ run }) => run).length, 3);
    await answer(page, 'Delete');
    await expectText(page, 'dialog [role=alert]', 'Its files changed after you were asked.');
    assert.equal((await storedTraces(api)).length, 3);
  });

  it(
    'passes over failed uploads, and deletes none by a double click or a held key',
    chromiumOnly,
    async (t) => {
      const { page, api, url } = await openPage(t, { address });
      await uploadBroken(api, 'bad1');
      await page.goto(url);
      await expectUrl(page, /#view=library$/);
      await fetch(`${api}/traces?name=good&wait=1`, { method: 'POST', body: JSON.stringify(ONE) });
      await uploadBroken(api, 'bad2');
      await page.goto(url);
      await expectText(page, '.switcher', 'good');

      await page.getByRole('link', { name: 'traced' }).click();
      const remove = page.getByRole('button', { name: 'Delete bad2' });
      await remove.press('Enter');
      await expectText(page, `dialog h2, ${LISTED}`, 'Delete bad2?\nbad2');
      await page.keyboard.press('Enter');
      await expectText(page, 'dialog', '');
      // The second click of a double click, wherever the dialog's button happens to be.
      await remove.click();
      const box = await page.locator('dialog .primary').boundingBox();
      await page.mouse.move(box.x + 5, box.y + 5);
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
      await expectText(page, 'dialog h2', 'Delete bad2?');
      assert.deepEqual(await storedNames(api), ['bad2', 'good', 'bad1']);
      await page.locator('dialog .primary').dblclick();
      await expectText(page, NAMES, 'good\nbad1');
      await expectText(page, 'dialog', '');
    },
  );

  it(
    'warns on leaving during an upload, and lets whoever works meanwhile go on',
    chromiumOnly,
    async (t) => {
      const { page } = await openPage(t, { traces: { one: ONE } });
      const held = new Promise((resolve) => page.route(/name=late/, resolve));
      await press(page, 'one');
      const chooser = page.waitForEvent('filechooser');
      await pick(page, 'Add traces…');
      assert.equal(await warnsOnLeaving(page), false);
      await (await chooser).setFiles(scratchFile(JSON.stringify(TWO), 'late'));
      await openView(page, 'SQL');
      await page.locator('.editor[aria-busy=false]').click();
      await page.keyboard.press('Control+a');
      await page.keyboard.type('SELECT 4');
      assert.equal(await warnsOnLeaving(page), true);
      await (await held).continue();
      await expectText(page, '.uploads li', 'lateUploaded. Open it');
      assert.equal(await warnsOnLeaving(page), false);
      await page.keyboard.type('2');
      await page.keyboard.press('Control+Enter');
      await expectRows(page, 'Result', [['42']]);
      await expectText(page, '.switcher', 'one');
      await page.getByRole('link', { name: 'Open it' }).click();
      await expectText(page, '.switcher, .uploads li', 'late');
    },
  );
});
