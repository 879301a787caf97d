// What holds for the whole page: themes, keys, focus, narrow windows, and text that stays text.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { bearer, tokenFile, WRITER } from '../support/tokens.js';
import { slice, SMALL } from '../support/traces.js';
import {
  answer,
  eventually,
  expectRows,
  expectText,
  openPage,
  openView,
  pick,
  press,
  reload,
  signIn,
  startQuery,
  storedTraces,
  useBrowser,
} from './browser.js';
import { canvas, clickFrame, clickSlice, colorAt, hoverOver, pointAt } from './canvas.js';

const WHITE = [255, 255, 255];
const DARK = [20, 23, 28];

/** Asserts that the focused element matches a selector. */
function expectFocus(page, selector) {
  const read = (wanted) =>
    document.activeElement.matches(wanted) ? wanted : document.activeElement.cloneNode().outerHTML;
  return eventually(() => page.evaluate(read, selector), selector);
}

/** The controls and texts that lie beyond the window's sides, or those of their dialog or menu. */
function beyondTheEdge(page) {
  const parts = ':is(.top-bar, .library, dialog, .menu) :is(a, button, input, p, h2, dd, li)';
  return page.locator(parts).evaluateAll((nodes) =>
    nodes
      .filter((node) => {
        const frame = (node.closest('dialog, .menu') ?? document.body).getBoundingClientRect();
        const { left, right, width } = node.getBoundingClientRect();
        return (
          width && (left < Math.max(0, frame.left) || right > Math.min(innerWidth, frame.right))
        );
      })
      .map((node) => node.ariaLabel ?? node.textContent),
  );
}

describe('the page', () => {
  useBrowser();

  it('paints in the system’s theme or the chosen one, at the screen’s density', async (t) => {
    const { page } = await openPage(t, { traces: { SMALL }, screen: { deviceScaleFactor: 2 } });
    const filled = await hoverOver(page, /^save/, 0.8);
    const empty = await pointAt(page, 0.43, 300);
    assert.deepEqual(await colorAt(page, empty), WHITE);
    assert.notDeepEqual(await colorAt(page, filled), WHITE);
    assert.equal(await canvas(page).evaluate((node) => node.width / node.clientWidth), 2);
    await page.emulateMedia({ colorScheme: 'dark' });
    await eventually(() => colorAt(page, empty), DARK);
    await press(page, 'Switch between light and dark');
    await reload(page);
    await eventually(() => colorAt(page, empty), WHITE);
  });

  it('switches views, opens menus and explains itself by key', async (t) => {
    const { page } = await openPage(t, { traces: { SMALL } });
    await hoverOver(page, /^step/);
    await page.keyboard.press('3');
    await expectRows(page, 'Functions', [['save', '40 µs 40.0%', '40 µs 40.0%', '1']]);
    await page.getByRole('button', { name: 'Actions' }).press('Enter');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expectText(page, '.chip', 'Hide save');
    await page.keyboard.press('?');
    await expectText(page, 'dialog', /Keys and gestures.*Follow a flow/);
    await page.keyboard.press('Escape');
    await expectText(page, 'dialog', '');
  });

  it('never lets the focus fall to the body', async (t) => {
    const traces = { a: SMALL, b: SMALL, c: SMALL };
    const options = { traces, args: ['--token-file', tokenFile()], address: 'view=library' };
    const { page, api } = await openPage(t, options);
    const button = (name) => page.getByRole('button', { name, exact: true });
    await signIn(page, WRITER);
    await expectFocus(page, 'main');
    await button('Name').press('Enter');
    await expectFocus(page, '[aria-sort=ascending] button');

    // A poll rebuilds the row while its dialog is open.
    await button('Rename a').press('Enter');
    const { id } = (await storedTraces(api)).at(-1);
    const change = { method: 'PATCH', body: '{"add_tags": ["new"]}', headers: bearer(WRITER) };
    await fetch(`${api}/traces/${id}`, change);
    await expectText(page, '.tag', 'new');
    await page.keyboard.press('Escape');
    await expectFocus(page, '[aria-label="Rename a"]');

    await button('Delete a').press('Enter');
    await answer(page, 'Delete');
    await expectFocus(page, '[role=row]:has([title=b])');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Space');
    await button('Delete').press('Enter');
    await answer(page, 'Delete');
    await expectText(page, '.traces a', 'c');
    await expectFocus(page, '.listing > header *');
    await page.keyboard.press('/');
    await page.keyboard.press('Escape');
    await expectFocus(page, '.search');
    await page.getByText('3 slices').click();
    await page.keyboard.press('Tab');
    await expectFocus(page, '[aria-label^="Download c"]');

    await page.getByRole('link', { name: 'c', exact: true }).press('Enter');
    await expectFocus(page, 'main');
    await clickSlice(page, /^step/);
    await page.keyboard.press('3');
    await expectFocus(page, 'main :not([hidden], [hidden] *)');
    await button('c').press('Enter');
    await page.keyboard.press('Escape');
    await expectFocus(page, '.switcher');
    await page.keyboard.press('Enter');
    await pick(page, 'All traces');
    await expectFocus(page, '.top-bar, .top-bar :not([hidden])');
    await press(page, 'training');
    await Promise.all([page.waitForEvent('load'), pick(page, 'Sign out')]);
    await expectFocus(page, '#token');
  });

  it('keeps the library, the header, dialogs and menus within 800 pixels', async (t) => {
    const name = 'long'.repeat(60);
    const tag = 'tag'.repeat(42);
    const unfinished = { ph: 'B', name: 'open', ts: 2, pid: 1, tid: 2 };
    const { page } = await openPage(t, {
      traces: { [name]: [slice('one', 0, 10), unfinished] },
      tags: { [name]: [tag] },
      args: ['--token-file', tokenFile()],
      address: `view=library&tag=${tag}`,
      screen: { viewport: { width: 800, height: 600 } },
    });
    await signIn(page, WRITER);
    const inspect = async (...names) => {
      for (const opener of names) {
        await press(page, opener);
        await page.locator('dialog, .menu').waitFor();
        assert.deepEqual(await beyondTheEdge(page), [], opener);
        await page.keyboard.press('Escape');
      }
    };
    await inspect(`Delete ${name}`, `Edit the tags of ${name}`, 'Keys and gestures (?)');
    assert.ok((await page.locator('.traces .state').boundingBox()).width > 150);
    await page.getByRole('link', { name }).click();
    await inspect('Download', name, '1 warning', 'training');
  });

  it('shows HTML as text, under a policy without inline scripts', async (t) => {
    const HTML = '<img src=x onerror=alert(1)><b>bold</b>';
    const events = [
      { ph: 'M', name: 'thread_name', pid: 1, tid: 1, args: { name: HTML } },
      slice(HTML, 0, 10),
      slice(`${HTML} child`, 1, 8, { cat: HTML, args: { [HTML]: HTML } }),
    ];
    const { page, url } = await openPage(t, { traces: { [HTML]: events } });
    const policy = (await fetch(url)).headers.get('content-security-policy');
    assert.match(policy, /^default-src 'self';/);
    assert.doesNotMatch(policy, /unsafe/);

    const details = await clickSlice(page, /^<img.* child/);
    assert.deepEqual([details.Category, details[HTML], ...details.Stack], [HTML, HTML, HTML]);
    await openView(page, 'Flame graph');
    await clickFrame(page, /^<img.* child/, 0.5, { button: 'right' });
    await expectText(page, '.menu h3', `${HTML} child`);
    await pick(page, 'Hide this function');
    await expectText(page, '.chip', `Hide ${HTML} child`);
    await openView(page, 'Functions');
    await expectText(page, '.relations h3', HTML);
    await openView(page, 'SQL');
    await startQuery(page, `SELECT name AS "${HTML}" FROM slices LIMIT 1`);
    await expectText(page, '[role=columnheader], [role=gridcell]', `${HTML}\n${HTML}`);
    assert.equal(await page.locator('b, img[onerror]').count(), 0);
    await page.getByRole('link', { name: 'traced' }).click();
    await expectText(page, '.traces a', HTML);
  });
});
