// Opens the page in headless Chromium against a daemon of its own, and acts on it as a user does.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before } from 'node:test';
import { chromium } from 'playwright-core';
import { RULER_HEIGHT, ROW_HEIGHT } from '../../www/timeline/layout.js';
import { startDaemon } from '../support/traced.js';

const PATIENCE_MS = 30_000;

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, 'chromium'));
  const path = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!path) throw new Error('Install chromium, or set CHROMIUM to its path.');
  return path;
}

let browser;

/** Call this inside a `describe`: in Node 18 a top-level `after` waits for the browser to exit. */
export function useBrowser() {
  before(async () => {
    const args = ['--disable-gpu', '--disable-quic'];
    browser = await chromium.launch({ executablePath: findChromium(), args });
  });
  after(() => browser?.close());
}

/**
 * Opens the page for test `t`, which then fails on any console error or request to another host.
 * `traces` maps names to events or file contents, and is imported before the page opens.
 * `refusals` lists the HTTP statuses that the test provokes, since Chromium logs each as an error.
 */
export async function openPage(t, { traces = {}, args = [], refusals = [], screen = {} } = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...screen });
  page.setDefaultTimeout(PATIENCE_MS);
  // Hooks run in order and end at the first failure: close the page, stop the daemon, then judge.
  t.after(() => page.close());
  const { url, api } = await startDaemon(t, args);
  const problems = [];
  t.after(() => assert.deepEqual(problems, []));

  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('console', (message) => {
    const isExpected = refusals.some((code) => message.text().includes(`status of ${code}`));
    if (message.type() === 'error' && !isExpected) problems.push(message.text());
  });
  page.on('request', (request) => {
    if (!request.url().startsWith(url)) problems.push(`asked for ${request.url()}`);
  });

  for (const [name, content] of Object.entries(traces)) {
    const target = `${api}/traces?${new URLSearchParams({ name, wait: '1' })}`;
    const response = await fetch(target, { method: 'POST', body: fileContent(content) });
    assert.equal(response.status, 201, await response.text());
  }
  await page.goto(url);
  return { page, api };
}

export function fileContent(content) {
  return Array.isArray(content) ? JSON.stringify(content) : content;
}

/** A complete event, with times in microseconds. */
export function slice(name, ts, dur, more = {}) {
  return { ph: 'X', name, ts, dur, pid: 1, tid: 1, ...more };
}

/** Waits until the timeline has loaded and drawn all that it wants. */
export async function settled(page) {
  await page.locator('.timeline[aria-busy=false]').waitFor();
}

/** The time across the screen, as the page words it. */
export async function timeInView(page) {
  await settled(page);
  return (await page.getByText('in view').textContent()).replace(' in view', '');
}

/** Puts the pointer a fraction `across` the time axis, `down` pixels from the canvas's top. */
export async function pointAt(page, across, down) {
  await settled(page);
  const { x, y, width } = await page.locator('canvas').boundingBox();
  const gutter = Math.min(220, width / 4);
  const point = { x: x + gutter + across * (width - gutter), y: y + down };
  await page.mouse.move(point.x, point.y);
  return point;
}

/** Moves down the timeline until the tooltip matches `pattern`, and gives that point. */
export async function hoverOver(page, pattern, across = 0.5) {
  const { x, y: top } = await pointAt(page, across, 0);
  const { height } = await page.locator('canvas').boundingBox();
  const seen = new Set();
  for (let y = top + RULER_HEIGHT; y < top + height; y += ROW_HEIGHT - 1) {
    await page.mouse.move(x, y);
    const text = (await page.locator('.tooltip:not([hidden]) p').allTextContents()).join('\n');
    if (pattern.test(text)) return { x, y };
    seen.add(text);
  }
  assert.fail(`no tooltip matches ${pattern}, only ${JSON.stringify([...seen])}`);
}

/** Clicks the slice whose tooltip matches, and gives its details. */
export async function clickSlice(page, pattern, across) {
  const { x, y } = await hoverOver(page, pattern, across);
  await page.mouse.click(x, y);
  return shownDetails(page);
}

/** The facts and arguments of the selected slice, with its `name` and `ancestors`. */
export async function shownDetails(page) {
  const details = page.locator('.details[aria-busy=false]:has(h3)');
  return details.evaluate((panel) => ({
    ...Object.fromEntries(
      [...panel.querySelectorAll('dt')].map((dt) => [dt.textContent, dt.nextSibling.textContent]),
    ),
    name: panel.querySelector('h3').textContent,
    ancestors: [...panel.querySelectorAll('.stack button')].map((link) => link.textContent),
  }));
}

export async function startQuery(page, sql) {
  await page.getByRole('tab', { name: 'SQL' }).click();
  await page.getByLabel('SQL query').fill(sql);
  await page.keyboard.press('Control+Enter');
}

/** The text of the grid, headings first, once the query has ended. */
export async function shownRows(page) {
  return page
    .locator('.output[aria-busy=false]')
    .evaluate((output) =>
      [...output.querySelectorAll('tr')].map((row) => [...row.cells].map((td) => td.textContent)),
    );
}

export async function query(page, sql) {
  await startQuery(page, sql);
  return shownRows(page);
}
