// Getting traces into the page and out again.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { EXAMPLE } from '../support/traced.js';
import {
  clickSlice,
  fileContent,
  hoverOver,
  openPage,
  query,
  settled,
  slice,
  timeInView,
  useBrowser,
} from './browser.js';

const ONE = [slice('one', 0, 10)];
const TWO = [slice('two', 0, 20)];

const entry = (page, name) => page.getByRole('link', { name });
const heading = (page, name) => page.getByRole('heading', { name, level: 2 });

async function pickFiles(page, files) {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Add traces' }).click();
  await (
    await chooser
  ).setFiles(
    Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: 'application/json',
      buffer: Buffer.from(fileContent(content)),
    })),
  );
}

describe('the library', () => {
  useBrowser();

  it('takes a dropped trace, which can then be zoomed, clicked and queried', async (t) => {
    const { page, api } = await openPage(t);
    await page.getByText(`curl -T trace.json.gz -X POST '${api}/traces`).waitFor();
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], 'run 1+2.json.gz'));
        return transfer;
      },
      [...readFileSync(EXAMPLE)],
    );
    await page.dispatchEvent('main', 'dragover', { dataTransfer });
    await page.getByText('Drop to import').dispatchEvent('drop', { dataTransfer });
    await entry(page, 'run 1+2.json.gz 2,346 slices').waitFor();

    assert.equal(await timeInView(page), '109.2 ms');
    await hoverOver(page, /: step\n28\.06 ms/, 0.3);
    await page.mouse.wheel(0, -200);
    await page.waitForURL(/start=/);
    assert.equal(await timeInView(page), '59.92 ms');
    const details = await clickSlice(page, /\): main\n/, 0.3);
    assert.equal(details.name, 'record_torch.py(36): main');
    assert.deepEqual(details.ancestors, ['record_torch.py(44): <module>']);
    assert.deepEqual(await query(page, 'SELECT count(*) AS n FROM slices'), [['n'], ['2346']]);
  });

  it('takes several picked files, and goes back from one to another', async (t) => {
    const { page } = await openPage(t);
    await pickFiles(page, { 'one.json': ONE, 'two.json': TWO });
    await heading(page, 'two.json').waitFor();
    await hoverOver(page, /^two/);
    await entry(page, 'one.json').click();
    await heading(page, 'one.json').waitFor();
    await hoverOver(page, /^one/);
    await page.goBack();
    await heading(page, 'two.json').waitFor();
  });

  it('opens the file that the daemon was started on', async (t) => {
    const { page } = await openPage(t, { args: [EXAMPLE] });
    await settled(page);
    assert.equal(await page.title(), 'pytorch-training.json.gz – traced');
    assert.match(page.url(), /#trace=\w+$/);
  });

  it('follows the pages of the list, and an import until it is ready', async (t) => {
    const { page, api } = await openPage(t, { traces: { one: ONE, two: TWO } });
    await settled(page);
    // A real import is over too soon to be watched.
    let progress = { state: 'importing', progress: 0.4 };
    await page.route(/\/traces\?/, async (route) => {
      const parameters = new URL(route.request().url()).searchParams;
      parameters.set('limit', '1');
      const reply = await (await fetch(`${api}/traces?${parameters}`)).json();
      await route.fulfill({ json: { ...reply, traces: [{ ...reply.traces[0], ...progress }] } });
    });
    await page.reload();
    await page.getByRole('main').getByText('Importing, 40%').waitFor();
    await page.getByRole('button', { name: 'Cancel the import of one' }).waitFor();
    progress = {};
    await hoverOver(page, /^two/);
    await page.unrouteAll({ behavior: 'wait' });
  });

  it('cancels an upload, and goes on to the next', async (t) => {
    const { page } = await openPage(t);
    await page.route(/name=stuck/, () => {});
    await pickFiles(page, { stuck: ONE, next: TWO });
    await page.getByRole('button', { name: 'Cancel the upload of stuck' }).click();
    await hoverOver(page, /^two/);
    assert.deepEqual(await page.locator('.entries .name').allTextContents(), ['next']);
  });

  it('says why an import failed, and what another had to repair', async (t) => {
    const { page } = await openPage(t);
    await pickFiles(page, { 'page.json': '<!DOCTYPE html><html><body>Sign in</body></html>' });
    assert.match(await page.getByRole('main').getByRole('alert').textContent(), /failed: .*HTML/);

    await pickFiles(page, {
      'open.json': [...ONE, { ph: 'B', name: 'open', ts: 2, pid: 1, tid: 2 }],
    });
    await page.getByRole('button', { name: '1 warning' }).click();
    assert.match(await page.getByRole('tabpanel').textContent(), /never ends.*1 time/);
    assert.equal((await clickSlice(page, /^open\nAt least/)).Duration, '8 µs (unfinished)');
  });

  it('deletes a trace only once that is confirmed', async (t) => {
    const { page, api } = await openPage(t, { traces: { one: ONE, two: TWO } });
    await settled(page);
    page.once('dialog', (dialog) => dialog.dismiss());
    await page.getByRole('button', { name: 'Delete one' }).click();

    page.on('dialog', (dialog) => dialog.accept());
    const deleted = page.waitForResponse((response) => response.request().method() === 'DELETE');
    await page.getByRole('button', { name: 'Delete two' }).click();
    await deleted;
    await hoverOver(page, /^one/);
    const { traces } = await (await fetch(`${api}/traces`)).json();
    assert.deepEqual(
      traces.map(({ name }) => name),
      ['one'],
    );

    await page.getByRole('button', { name: 'Delete one' }).click();
    await heading(page, 'No traces yet').waitFor();
  });
});
