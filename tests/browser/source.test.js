// The source panel.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { directoryOf } from '../support/binaries.js';
import { slice } from '../support/traces.js';
import {
  expectRows,
  expectText,
  expectUrl,
  openPage,
  press,
  reload,
  useBrowser,
} from './browser.js';

const SELECTED = '.source [aria-selected=true]';
const LONG = Array.from({ length: 5000 }, (_, index) => `step(${index + 1}) # <b>\x1b`).join(
  '\r\n',
);
const folded = [
  'main (app/job.py:2);work (app/job.py:4000) 7',
  'main (app/job.py:2);work (app/job.py:4010) 2',
  'main (app/job.py:3);lost (lib/gone.py:12) 1\n',
].join('\n');

describe('the source panel', () => {
  useBrowser();

  it('opens at the hottest line, and keeps its place in the address', async (t) => {
    const args = ['--code-path', directoryOf({ 'app/job.py': LONG })];
    const address = 'trace=latest&view=functions';
    const { page } = await openPage(t, { traces: { folded }, args, address });
    await press(page, 'Source');
    await expectText(page, SELECTED, /70\.0%.*4000\s*step\(4000\) # <b>\\x1b$/s);
    await page.keyboard.press('j');
    await expectUrl(page, /code_line=4010/);
    await reload(page);
    await expectText(page, SELECTED, /step\(4010\)/);
    await press(page, 'Hottest line');
    await expectText(page, SELECTED, /step\(4000\)/);
    await page.keyboard.press('Escape');
    assert.equal(await page.locator('.source').isVisible(), false);

    await page.getByRole('gridcell', { name: /^lost/ }).first().click();
    await page.keyboard.press('v');
    await expectText(page, '.source .notes', /text of this file was not found/);
    await expectRows(page, 'Source lines', [['1 10.0%', '1 10.0%', '12', '']]);
  });

  it('is reached from a slice', async (t) => {
    const traceEvents = [slice('walk (/app/job.py:2)', 0, 5, { cat: 'fee' })];
    const files = { '/app/job.py': ['import os\ndef walk():\n  pass\n', 3] };
    const traces = { viz: JSON.stringify({ traceEvents, file_info: { files } }) };
    const { page } = await openPage(t, { traces, address: 'trace=latest&slice=1' });
    await press(page, 'Source');
    await expectText(page, SELECTED, /def walk\(\):/);
    await expectText(page, '.source .notes', /no figures by line/);
  });
});
