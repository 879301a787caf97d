// Signing in and out, and what each kind of token is offered.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { describe, it } from 'node:test';
import { READER, tokenFile, WRITER } from '../support/tokens.js';
import { scratchDirectory } from '../support/traced.js';
import { scratchFile, SMALL } from '../support/traces.js';
import {
  answer,
  clipboard,
  downloaded,
  dragFile,
  expectRows,
  expectText,
  openPage,
  openView,
  pick,
  pickFiles,
  press,
  reload,
  shown,
  signIn,
  startQuery,
  storedTraces,
  submitToken,
  useBrowser,
} from './browser.js';
import { clickSlice, hoverOver } from './canvas.js';

const traces = { SMALL };
const NEW_TOKEN = 'another-0123456789abcdef';

async function openGuarded(t, options = {}) {
  const tokens = tokenFile();
  return { tokens, ...(await openPage(t, { args: ['--token-file', tokens], ...options })) };
}

function buttonNames(page, selector) {
  return shown(page, selector).evaluateAll((nodes) =>
    nodes.map((node) => node.ariaLabel ?? node.textContent),
  );
}

describe('a daemon with tokens', () => {
  useBrowser();

  it('asks once, and then shows what the link named', async (t) => {
    const address = 'trace=latest&view=functions&hide=save';
    const { page } = await openGuarded(t, { traces, address, refusals: [401] });
    await submitToken(page, 'not one of the tokens');
    await expectText(page, 'dialog [role=alert]', 'This server does not know that token.');
    assert.equal(await page.getByLabel('Token').getAttribute('aria-invalid'), 'true');
    await signIn(page, ` ${WRITER} `);
    await expectRows(page, 'Functions', [['step', '70 µs 70.0%', '100 µs 100.0%', '1']]);
    await reload(page);
    await expectText(page, '.chip', 'Hide save');
    await expectText(page, '.account .name', 'training');
  });

  it('has a form that password managers understand, and that stays', async (t) => {
    const { page } = await openGuarded(t);
    await page.getByRole('dialog', { name: 'Sign in' }).waitFor();
    const fields = await page
      .locator('form[method=post] input')
      .evaluateAll((nodes) => nodes.map(({ type, autocomplete }) => `${type} ${autocomplete}`));
    assert.deepEqual(fields, ['text username', 'password current-password']);
    for (let i = 0; i < 3; i++) await page.keyboard.press('Escape');
    await page.locator('dialog[open] input[type=password]:focus').waitFor();
  });

  it('keeps no token, and a cookie that neither scripts nor other sites get', async (t) => {
    const { page } = await openGuarded(t, { traces });
    const urls = [];
    page.on('request', (request) => urls.push(request.url()));
    await signIn(page, WRITER);
    await hoverOver(page, /^step/);
    const { cookies, origins } = await page.context().storageState({ indexedDB: true });
    assert.deepEqual(
      cookies.map(({ httpOnly, sameSite, path }) => ({ httpOnly, sameSite, path })),
      [{ httpOnly: true, sameSite: 'Strict', path: '/' }],
    );
    assert.equal(await page.evaluate(() => document.cookie), '');
    const inTab = await page.evaluate(() => [{ ...sessionStorage }, history.state, location.href]);
    const everything = JSON.stringify([cookies, origins, urls, inTab, await page.content()]);
    assert.ok(!everything.includes(WRITER));
  });

  it('says so if the browser drops the cookie', async (t) => {
    const { page } = await openGuarded(t);
    // Success without a cookie is all that the page sees of that.
    await page.route(/\/session$/, (route) =>
      route.request().method() === 'POST' ? route.fulfill({ json: {} }) : route.fallback(),
    );
    await submitToken(page, WRITER);
    await expectText(page, 'dialog [role=alert]', /did not keep this site’s cookie/);
  });

  it('asks again when the token is withdrawn, and goes on where it was', async (t) => {
    const address = 'trace=latest&view=sql';
    const { page, tokens } = await openGuarded(t, { traces, address, refusals: [401] });
    await signIn(page, WRITER);
    // Without polls, it is the query that meets the refusal.
    await page.locator('.editor[aria-busy=false]').waitFor();
    await page.route(/\/traces\?limit/, () => {});
    tokenFile(`read-write ${NEW_TOKEN} successor\n`, tokens);
    await startQuery(page, 'SELECT count(*) FROM slices');
    await expectText(page, 'dialog .hint', /^You have been signed out/);
    await signIn(page, NEW_TOKEN);
    await expectText(page, '[role=gridcell]', '3');
    await expectText(page, '.account .name', 'successor');
  });

  it('keeps what was being typed, and sends an upload that was refused', async (t) => {
    const { page } = await openGuarded(t, { traces, address: 'view=library', refusals: [401] });
    await signIn(page, WRITER);
    await press(page, 'Rename SMALL');
    await page.keyboard.type('half');
    await page.context().clearCookies();
    await signIn(page, WRITER);
    await page.keyboard.type(' and half');
    await answer(page, 'Rename');
    await expectText(page, '.traces a', 'half and half');

    await page.route(/\/traces\?limit/, () => {});
    await page.context().clearCookies();
    await pickFiles(page, { late: SMALL });
    await signIn(page, WRITER);
    await expectText(page, '.switcher', 'late');
  });

  it('signs out, and leaves nothing of the traces in the tab', async (t) => {
    const { page } = await openGuarded(t, { traces, refusals: [401] });
    await signIn(page, WRITER);
    await hoverOver(page, /^step/);
    await press(page, 'training');
    await Promise.all([page.waitForEvent('load'), pick(page, 'Sign out')]);
    await expectText(page, 'dialog .hint', /^Whoever runs this server/);
    assert.deepEqual(await page.context().cookies(), []);
    assert.doesNotMatch(await page.content(), /SMALL/);
  });

  it('offers a read-only token nothing that changes the library', async (t) => {
    const { page, api } = await openGuarded(t, { traces, address: 'view=library' });
    await signIn(page, READER);
    await page.getByLabel('Select SMALL').check();
    await expectText(page, '.account span', 'dashboards\nread-only');
    assert.deepEqual(await buttonNames(page, '.listing > header button, .actions button'), [
      'Compare',
      `Download SMALL as uploaded (${SMALL.length} B)`,
    ]);
    const drop = await dragFile(page, 'dropped', Buffer.from(SMALL));
    assert.ok(await page.getByText('Drop to import').isHidden());
    await drop();
    assert.equal(await page.locator('.uploads li').count(), 0);

    await page.getByRole('link', { name: 'SMALL' }).click();
    assert.equal((await clickSlice(page, /^step/)).batch, '7');
    await press(page, 'SMALL');
    await expectText(page, '.menu .label', 'SMALL\nAll traces');
    assert.equal((await storedTraces(api)).length, 1);
  });

  it('stops offering changes once the token has become read-only', async (t) => {
    const { page, tokens } = await openGuarded(t, { refusals: [401, 403] });
    await signIn(page, WRITER);
    await page.getByText('Send one from a shell').waitFor();
    tokenFile(`read-only ${WRITER} <b>x</b>\n`, tokens);
    await pickFiles(page, { SMALL });
    await expectText(page, '.welcome p', /^Your token is read-only/);
    await expectText(page, '.account span', '<b>x</b>\nread-only');
    assert.deepEqual(await buttonNames(page, '.welcome button, .uploads button'), ['Dismiss']);
  });

  it('shows curl commands that work with the token in the environment', async (t) => {
    const { page } = await openGuarded(t);
    const cwd = scratchDirectory();
    const env = { ...process.env, TOKEN: WRITER };
    const shell = (command) => String(execSync(command, { cwd, env, stdio: 'pipe' }));
    await signIn(page, WRITER);
    scratchFile(SMALL, 'trace.json.gz', cwd);
    assert.equal(JSON.parse(shell(await page.getByText(/^curl/).textContent())).name, 'my-trace');
    await openView(page, 'SQL');
    await startQuery(page, 'SELECT count(*) AS n FROM slices');
    await press(page, 'Copy as curl');
    await expectText(page, '.toast', 'Command copied');
    assert.match(shell(await clipboard(page)), /^n\s+3\s+$/);
  });

  for (const strips of [false, true]) {
    it(`works behind an nginx that ${strips ? 'strips' : 'keeps'} the prefix`, async (t) => {
      const { page, api } = await openGuarded(t, { nginx: { strips }, refusals: [401] });
      await signIn(page, WRITER);
      const paths = (await page.context().cookies()).map(({ path }) => path);
      assert.deepEqual(paths, ['/traced/']);
      await page.getByText(`'${api}/traces?name=my-trace'`).waitFor();
      await pickFiles(page, { SMALL });
      await hoverOver(page, /^step/);
      await press(page, 'Download');
      assert.match(
        String(await downloaded(page, () => pick(page, 'Folded'))),
        /^step;load 30000$/m,
      );
      await openView(page, 'SQL');
      await startQuery(page, 'SELECT count(*) FROM slices');
      await expectText(page, '[role=gridcell]', '3');
      await press(page, 'training');
      await Promise.all([page.waitForEvent('load'), pick(page, 'Sign out')]);
      await page.getByLabel('Token').waitFor();
      assert.deepEqual(await page.context().cookies(), []);
    });
  }
});

describe('a daemon without tokens', () => {
  useBrowser();

  it('names nobody', async (t) => {
    const { page } = await openPage(t, { traces });
    await hoverOver(page, /^step/);
    assert.equal(await shown(page, '.account, .sign-in').count(), 0);
  });
});
