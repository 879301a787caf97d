// Acts on the timeline and the flame graph as a user does: by pointing, and reading tooltips.
import assert from 'node:assert/strict';
import { ROW_HEIGHT } from '../../www/timeline/layout.js';
import { settled, shown } from './browser.js';
import { USES_FIREFOX } from './launch.js';

const GUTTERS = { Timeline: 220, Overview: 220, 'Flame graph': 0, 'Memory over time': 76 };

export function canvas(page, name = 'Timeline') {
  return page.getByRole('application', { name });
}

/** Puts the pointer a fraction `across` a canvas's axis, `down` pixels from its top. */
export async function pointAt(page, across, down, name = 'Timeline') {
  await canvas(page, name).waitFor();
  await settled(page);
  const { x, y, width } = await canvas(page, name).boundingBox();
  const point = { x: x + GUTTERS[name] + across * (width - GUTTERS[name]), y: y + down };
  await page.mouse.move(point.x, point.y);
  return point;
}

/** Drags between two fractions of a canvas's axis. */
export async function dragAcross(page, from, to, down, name) {
  await pointAt(page, from, down, name);
  await page.mouse.down();
  await pointAt(page, to, down, name);
  await page.mouse.up();
}

/** Moves down a canvas until the tooltip matches `pattern`, and gives that point. */
export async function hoverOver(page, pattern, across = 0.5, name = 'Timeline') {
  const { x, y: top } = await pointAt(page, across, 0, name);
  const { height } = await canvas(page, name).boundingBox();
  const seen = new Set();
  for (let y = top + ROW_HEIGHT / 2; y < top + height; y += ROW_HEIGHT - 1) {
    await page.mouse.move(x, y);
    const text = (await shown(page, '.tooltip p').allTextContents()).join('\n');
    if (pattern.test(text)) return { x, y };
    seen.add(text);
  }
  assert.fail(`no tooltip matches ${pattern}, only ${JSON.stringify([...seen])}`);
}

/** Clicks the frame of a flame graph whose tooltip matches. `options` are those of a click. */
export async function clickFrame(page, pattern, across, options) {
  const { x, y } = await hoverOver(page, pattern, across, 'Flame graph');
  await page.mouse.click(x, y, options);
  if (USES_FIREFOX && options?.clickCount === 2) {
    // Firefox's driver sends two single clicks, on any page.
    await canvas(page, 'Flame graph').dispatchEvent('dblclick', { clientX: x, clientY: y });
  }
}

/** Clicks the slice whose tooltip matches, and gives its details. */
export async function clickSlice(page, pattern, across) {
  const { x, y } = await hoverOver(page, pattern, across);
  await page.mouse.click(x, y);
  return shownDetails(page);
}

/** The facts and arguments of the selected slice, with its `name` and its lists of others. */
export async function shownDetails(page) {
  return shown(page, '.details[aria-busy=false]:has(h3)').evaluate((panel) => {
    const all = (selector, root = panel) => [...root.querySelectorAll(selector)];
    const names = (list) => all('li > :first-child', list).map((node) => node.textContent);
    return Object.fromEntries([
      ['name', panel.querySelector('h3').textContent],
      ...all('dt').map((term) => [term.textContent, term.nextSibling.textContent]),
      ...all('ol').map((list) => [list.ariaLabel, names(list)]),
    ]);
  });
}

/** The time across the timeline, as the page words it. */
export async function timeInView(page) {
  const text = page.getByText('in view');
  await text.waitFor();
  await settled(page);
  return (await text.textContent()).replace(' in view', '');
}

/** The red, green and blue of a canvas at a point of the page. */
export async function colorAt(page, point, name) {
  await settled(page);
  return canvas(page, name).evaluate((node, { x, y }) => {
    const { left, top } = node.getBoundingClientRect();
    const at = [(x - left) * devicePixelRatio, (y - top) * devicePixelRatio];
    return [...node.getContext('2d').getImageData(...at, 1, 1).data].slice(0, 3);
  }, point);
}
