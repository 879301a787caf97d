// Opens the page in a headless browser against a daemon of its own, and reads what it shows.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { behindNginx, PREFIX } from '../support/nginx.js';
import { bearer, WRITER } from '../support/tokens.js';
import { scratchDirectory, startDaemon } from '../support/traced.js';
import { fixture, scratchFile } from '../support/traces.js';
import { until } from '../support/until.js';
import { launchBrowser, settled, USES_FIREFOX } from './launch.js';

export { settled };

const PATIENCE_MS = 30_000;

const foreignTabs = new WeakSet();
const downloadsPath = scratchDirectory();
let browser;

/** Call this inside a `describe`: in Node 18 a top-level `after` waits for the browser to exit. */
export function useBrowser() {
  before(async () => (browser = await launchBrowser({ downloadsPath })));
  after(() => browser?.close());
}

/**
 * Opens the page for test `t`, which then fails on any console error or request to another host.
 * `traces` maps names to events or file contents, and is imported before the page opens.
 * `tags` maps some of those names to tags. With `nginx`, the options of behindNginx, the page is
 * served under a prefix. A token file among `args` has to hold WRITER.
 * `refusals` lists the HTTP statuses that the test provokes, since Chromium logs each as an error.
 */
export async function openPage(t, options = {}) {
  const { traces = {}, tags = {}, address = '', args = [], refusals = [], screen, nginx } = options;
  const context = await browser.newContext({
    viewport: { width: 1200, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...screen,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  // Hooks run in order and end at the first failure: close the page, stop the daemon, then judge.
  t.after(() => context.close());
  const daemon = await startDaemon(t, nginx ? ['--path-prefix', PREFIX, ...args] : args);
  const { url, api } = nginx ? await behindNginx(t, daemon, nginx) : daemon;
  const problems = [];
  t.after(() => assert.deepEqual(problems, []));

  context.on('page', (page) => watch(page, url, refusals, problems));

  for (const [name, content] of Object.entries(traces)) {
    const query = new URLSearchParams({ name, wait: '1' });
    for (const tag of tags[name] ?? []) query.append('tag', tag);
    const upload = { method: 'POST', body: fileContent(content), headers: bearer(WRITER) };
    const response = await fetch(`${api}/traces?${query}`, upload);
    assert.equal(response.status, 201, await response.text());
  }
  const page = await context.newPage();
  await page.goto(`${url}#${address}`);
  return { page, api, url };
}

function watch(page, url, refusals, problems) {
  const report = (problem) => foreignTabs.has(page) || problems.push(problem);
  page.on('pageerror', (error) => report(error.stack));
  page.on('console', (message) => {
    const isExpected = refusals.some((code) => message.text().includes(`status of ${code}`));
    if (message.type() === 'error' && !isExpected) report(message.text());
  });
  page.on('request', (request) => {
    if (!request.url().startsWith(url)) report(`asked for ${request.url()}`);
  });
}

/** A tab beside `page` for another site, whose errors and requests fail no test. */
export async function openForeignTab(page, url) {
  const tab = await page.context().newPage();
  foreignTabs.add(tab);
  await tab.goto(url);
  return tab;
}

/** The daemon's own list, whatever the page shows. */
export async function storedTraces(api) {
  return (await (await fetch(`${api}/traces`, { headers: bearer(WRITER) })).json()).traces;
}

export function fileContent(content) {
  return Array.isArray(content) ? JSON.stringify(content) : content;
}

export function recording(name) {
  return readFileSync(fixture(name));
}

/** Asserts that `read` comes to give `expected`, which is a value or a regular expression. */
export async function eventually(read, expected) {
  const isPattern = expected instanceof RegExp;
  let actual;
  try {
    await until('the page shows what is expected', async () => {
      actual = await read();
      return isPattern ? expected.test(actual) : isDeepStrictEqual(actual, expected);
    });
  } catch (error) {
    (isPattern ? assert.match : assert.deepEqual)(actual, expected);
    throw error;
  }
}

// Firefox's driver now and then misses a navigation within the page, and waits for it in vain. So
// these ask the page itself.

/** Goes to an address, as when a user edits the URL's fragment. */
export function goTo(page, address) {
  return page.evaluate((hash) => void (location.hash = hash), address);
}

export const goBack = (page) => traverseHistory(page, -1);
export const goForward = (page) => traverseHistory(page, 1);

function traverseHistory(page, delta) {
  return page.evaluate(async (delta) => {
    await new Promise((resolve) => {
      addEventListener('popstate', resolve, { once: true });
      history.go(delta);
    });
  }, delta);
}

export function currentUrl(page) {
  return page.evaluate(() => location.href);
}

export function expectUrl(page, pattern) {
  return eventually(() => currentUrl(page), pattern);
}

/** The page throttles changes to its URL, and a test can be quicker than that. */
export async function reload(page) {
  await until('the URL is up to date', () =>
    page.evaluate(async () => {
      const { shareableAddress } = await import(new URL('lib/address.js', location.href).href);
      return shareableAddress() === location.href;
    }),
  );
  await page.reload();
}

/** Views that were left stay in the document, hidden. */
export function shown(page, selector) {
  return page.locator(selector).filter({ visible: true });
}

/** Asserts the text of what a selector finds. */
export function expectText(page, selector, expected) {
  return eventually(
    async () => (await shown(page, selector).allTextContents()).join('\n'),
    expected,
  );
}

/** The text of a grid's rows that are in sight. The parts of a cell are set apart by spaces. */
export function gridRows(page, name) {
  const rows = page.getByRole('grid', { name, exact: true }).locator('.body [role=row]');
  return rows.evaluateAll((nodes) =>
    nodes.map((row) =>
      [...row.children].map((cell) => {
        const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
        const parts = [];
        while (walker.nextNode()) parts.push(walker.currentNode.data);
        return parts.join(' ').trim();
      }),
    ),
  );
}

/** Asserts the first rows of a grid. */
export function expectRows(page, name, expected) {
  return eventually(async () => (await gridRows(page, name)).slice(0, expected.length), expected);
}

export function press(page, name) {
  return page.getByRole('button', { name, exact: true }).click();
}

/** Presses a button of the open dialog. */
export function answer(page, name) {
  return page.getByRole('dialog').getByRole('button', { name }).click();
}

export async function submitToken(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

export async function signIn(page, token) {
  await submitToken(page, token);
  await page.getByLabel('Token').waitFor({ state: 'detached' });
}

/** `files` maps names to events or file contents. */
export async function pickFiles(page, files) {
  // As paths, since large contents take long to hand over.
  const paths = Object.entries(files).map(([name, data]) => scratchFile(fileContent(data), name));
  // Firefox's driver does not intercept the file dialog.
  if (USES_FIREFOX) return page.locator('input[type=file]').setInputFiles(paths);
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    press(page, 'Add traces…'),
  ]);
  await chooser.setFiles(paths);
}

/** Holds a file over the page. Gives a function that lets it go. */
export async function dragFile(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...bytes]],
  );
  await page.dispatchEvent('main', 'dragover', { dataTransfer });
  return () => page.dispatchEvent('main', 'drop', { dataTransfer });
}

/** Picks from the open menu, by the start of a label. */
export function pick(page, label) {
  return page.getByRole('menu').locator('.label').getByText(label).first().click();
}

export async function openView(page, name) {
  await page.getByRole('link', { name, exact: true }).click();
  await expectText(page, 'nav [aria-current]', name);
}

export function clipboard(page) {
  return page.evaluate(() => navigator.clipboard.readText());
}

/** The name and bytes of the file that `act` downloads. */
export async function savedFile(page, act) {
  if (!USES_FIREFOX) {
    const [download] = await Promise.all([page.waitForEvent('download'), act()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
  // The driver does not report a blob. Firefox makes an empty file, and moves a .part over it.
  await act();
  let names;
  await until('the file is saved', () => {
    names = readdirSync(downloadsPath).filter((name) => !name.endsWith('.part'));
    return names.length === 1 && statSync(join(downloadsPath, names[0])).size > 0;
  });
  const path = join(downloadsPath, names[0]);
  const bytes = readFileSync(path);
  rmSync(path);
  return { name: names[0], bytes };
}

export async function downloaded(page, act) {
  return (await savedFile(page, act)).bytes;
}

/** Types over the SQL view's query and runs it. */
export async function startQuery(page, sql) {
  await page.locator('.editor[aria-busy=false]').click();
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(sql);
  await page.keyboard.press('Control+Enter');
}
