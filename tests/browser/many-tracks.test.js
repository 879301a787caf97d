// A timeline with more tracks than one page holds.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { slice } from '../support/traces.js';
import { expectText, expectUrl, openPage, pick, reload, settled, useBrowser } from './browser.js';
import { canvas, clickSlice, hoverOver, pointAt, shownDetails } from './canvas.js';

const THREADS = 3000;
const ownerOf = (tid) => ({ pid: 1 + Math.floor(tid / 1000), tid });

// Each thread has two rows, and so is higher than the page assumes before it has loaded.
const MANY = [
  ...Array.from({ length: THREADS }, (_, tid) => [
    slice(`job ${tid}.`, 0, 100, ownerOf(tid)),
    slice('part', 0, 10, ownerOf(tid)),
  ]).flat(),
  { ph: 's', name: 'hand', cat: 'c', id: 1, ts: 50, ...ownerOf(1700) },
  { ph: 'f', name: 'hand', cat: 'c', id: 1, ts: 60, bp: 'e', ...ownerOf(2600) },
];

async function findTracks(page, text, status) {
  await page.getByLabel('Find tracks').fill(text);
  await expectText(page, '[aria-label="Find tracks"] + output', status);
}

describe('a timeline of many tracks', () => {
  useBrowser();

  it('loads only the pages that are scrolled to, and keeps its place in a link', async (t) => {
    const { page } = await openPage(t, { traces: { MANY } });
    await expectText(page, '[aria-label="Find tracks"] + output', '3,000 tracks');
    await hoverOver(page, /^job 0\./);
    const cursors = [];
    page.on('request', (request) => cursors.push(...(request.url().match(/cursor=\d+/) ?? [])));
    await canvas(page).press('End');
    await settled(page);
    await canvas(page).press('End');
    const { y } = await hoverOver(page, /^job 2990\./);
    assert.deepEqual(cursors, ['cursor=2500']);
    await expectUrl(page, /scroll_from=29/);
    await reload(page);
    assert.equal((await hoverOver(page, /^job 2990\./)).y, y);

    const point = await pointAt(page, 0.5, 100);
    await page.mouse.click(point.x, point.y, { button: 'right' });
    await pick(page, 'Collapse all');
    await expectUrl(page, /fold=all/);
    await page.getByLabel('Find by name').fill('job 1200.');
    await page.keyboard.press('Enter');
    assert.equal((await shownDetails(page)).Thread, 'Thread 1200');
    await hoverOver(page, /^job 1200\./);
    await expectUrl(page, /fold=all\.p2/);
  });

  it('reaches other tracks by link, pin, search and flow', async (t) => {
    const address = 'view=timeline&slice=2401&pin=t2901.t99999.x';
    const { page } = await openPage(t, { traces: { MANY }, address });
    assert.equal((await shownDetails(page)).Thread, 'Thread 1200');
    await hoverOver(page, /^job 1200\./);
    await hoverOver(page, /^job 2900\./);

    await findTracks(page, '1700', '1 of 3,000');
    await hoverOver(page, /^job 2900\./);
    assert.deepEqual((await clickSlice(page, /^job 1700\./))['Flows to'], ['job 2600.']);
    await page.keyboard.press(']');
    await expectText(page, '[aria-label="Find tracks"] + output', '3,000 tracks');
    assert.equal((await shownDetails(page)).Process, 'Process 3');
    await hoverOver(page, /^job 2600\./);
    await findTracks(page, 'nothing', '0 of 3,000');
  });
});
