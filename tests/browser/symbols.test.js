// The notice of missing symbols, and adding them.
import { describe, it } from 'node:test';
import { compile, recording } from '../support/binaries.js';
import { expectText, openPage, useBrowser } from './browser.js';

describe('missing symbols', () => {
  useBrowser();

  it('are listed, and an uploaded binary gives a copy that has them', async (t) => {
    const app = compile('ab'.repeat(20));
    const traces = { run: recording(app, { path: '/gone/lib.so', offsets: [16, 32, 48] }) };
    const { page } = await openPage(t, { traces });
    await page.getByRole('button', { name: '100% without symbols' }).click();
    await expectText(page, 'dialog tbody td:last-child', '75%\n25%');
    const file = { name: 'app', mimeType: 'application/octet-stream', buffer: app.whole };
    await page.locator('dialog input').setInputFiles(file);
    await expectText(page, '.top-bar .badge', '75% without symbols');
  });
});
