// What holds for the whole page: themes, keys, and text that stays text.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { slice, SMALL } from '../support/traces.js';
import {
  eventually,
  expectRows,
  expectText,
  openPage,
  openView,
  pick,
  press,
  startQuery,
  useBrowser,
} from './browser.js';
import { canvas, clickFrame, clickSlice, colorAt, hoverOver, pointAt } from './canvas.js';

const WHITE = [255, 255, 255];
const DARK = [20, 23, 28];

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
    await page.reload();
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
