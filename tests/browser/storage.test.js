// What the page says when the daemon's limits bite, and getting an upload back.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { EXAMPLE, IN_TURN } from '../support/traced.js';
import { scratchFifo, scratchFile, SMALL } from '../support/traces.js';
import {
  answer,
  downloaded,
  expectText,
  goBack,
  openPage,
  pick,
  pickFiles,
  press,
  useBrowser,
} from './browser.js';
import { hoverOver } from './canvas.js';

const REPORT = '.uploads p';
// More than the sockets' buffers hold, so that the refusal comes while the browser is sending.
const LARGE = Buffer.alloc(32 << 20, ' ');

describe('an upload', () => {
  useBrowser();

  it('can be downloaded again, from its trace or, if that failed, from the library', async (t) => {
    const packed = readFileSync(EXAMPLE);
    const { page } = await openPage(t, { traces: { packed } });
    await press(page, 'Download');
    assert.deepEqual(await downloaded(page, () => pick(page, 'The file as uploaded')), packed);
    await page.getByRole('link', { name: 'traced' }).click();
    await pickFiles(page, { broken: '<html>' });
    await expectText(page, '.notice [role=alert]', /failed/);
    await page.getByText('Go to the library').click();
    const bytes = await downloaded(page, () => press(page, 'Download broken as uploaded (6 B)'));
    assert.equal(String(bytes), '<html>');
  });

  it('is not offered for a file that the daemon read itself', async (t) => {
    const { page } = await openPage(t, { args: [EXAMPLE] });
    await press(page, 'Download');
    await expectText(page, '.menu .label', /Parquet tables$/);
  });

  it('that is too large says which limit it passed', async (t) => {
    const { page } = await openPage(t, { args: ['--max-upload-size', '1M'], refusals: [413] });
    await pickFiles(page, { LARGE });
    await expectText(page, REPORT, /^The file is too large for this server\n.*--max-upload-size/);
    assert.equal(await page.getByText('Try again').count(), 0);
    await press(page, 'Dismiss');
    await expectText(page, REPORT, '');
  });

  it('that is too large for a proxy says so too', async (t) => {
    const nginx = { largestBody: '1m' };
    const { page } = await openPage(t, { nginx, refusals: [413] });
    await pickFiles(page, { LARGE });
    await expectText(page, REPORT, /^The file is too large for this server\n.*status 413/);
  });

  it('that finds no room says so', async (t) => {
    const { page } = await openPage(t, { args: ['--max-store-size', '1M'], refusals: [507] });
    await pickFiles(page, { LARGE });
    await expectText(page, REPORT, /^The server has no room for it\n.*--max-store-size/);
  });

  it('that meets a full queue can be tried again', async (t) => {
    // The only job waits on a FIFO, so what follows stays queued.
    const args = [...IN_TURN, '--max-queue', '1', scratchFifo()];
    const { page } = await openPage(t, { args, address: 'view=library', refusals: [429] });
    await expectText(page, '.traces .state', /^Importing/);
    await pickFiles(page, { first: SMALL, second: SMALL });
    await expectText(page, REPORT, /^The server is busy\n.*--max-queue/);
    await press(page, 'Cancel the import of pipe');
    await answer(page, 'Stop importing');
    await expectText(page, '.traces .state', '3 slices');
    await press(page, 'Try again');
    await expectText(page, '.traces a', 'second\nfirst');
    await expectText(page, REPORT, '');
  });
});

describe('an evicted trace', () => {
  useBrowser();

  it('is marked, and says why it is slow to open', async (t) => {
    const args = ['--max-store-size', '1M', scratchFile(SMALL, 'SMALL')];
    const { page, api } = await openPage(t, { args, address: 'view=library' });
    await expectText(page, '.traces .state', '3 slices');
    // This leaves no room for the stored form of SMALL.
    const body = Buffer.alloc((1 << 20) - 4096, ' ');
    const filler = await fetch(`${api}/traces`, { method: 'POST', body });
    await press(page, 'evicted');
    await expectText(page, 'dialog .hint', /opening it takes as long as an import/);
    await press(page, 'Close');
    await fetch(`${api}/traces/${(await filler.json()).id}`, { method: 'DELETE' });

    // A real import is over too soon to be watched.
    const held = new Promise((resolve) => page.route(/\/query$/, resolve, { times: 1 }));
    await page.getByRole('link', { name: 'SMALL' }).click();
    await expectText(page, '.notice h2', 'Importing SMALL again…');
    await (await held).continue();
    await hoverOver(page, /^step/);
    await goBack(page);
    await expectText(page, '.traces .name', 'SMALL');
  });
});
