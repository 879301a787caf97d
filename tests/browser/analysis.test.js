// The flame graph, the functions and the memory, and the filters that they share.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { slice } from '../support/traces.js';
import {
  downloaded,
  eventually,
  expectRows,
  expectText,
  expectUrl,
  gridRows,
  openPage,
  openView,
  pick,
  press,
  recording,
  reload,
  useBrowser,
} from './browser.js';
import { canvas, clickFrame, dragAcross, hoverOver, pointAt } from './canvas.js';

const FLAME = 'Flame graph';
const folded = [
  'main;parse;walk;walk;leaf(a+b) 50',
  'main;draw;leaf(a+b) 30',
  'main;draw 15',
  'main;idle 5',
  '',
].join('\n');

async function chooseForFrame(page, pattern, across, command) {
  await clickFrame(page, pattern, across, { button: 'right' });
  await pick(page, command);
}

async function foldedDownload(page) {
  await press(page, 'Download');
  const file = await downloaded(page, () => pick(page, 'Folded stacks'));
  return String(file).trim().split('\n').sort();
}

describe('the flame graph', () => {
  useBrowser();

  it('filters from a frame’s menu, with chips and undo', async (t) => {
    const { page } = await openPage(t, { traces: { folded } });
    await chooseForFrame(page, /^idle/, 0.98, 'Drop its stacks');
    await expectText(page, '.summary', 'Total 95 samples · filters removed 5.0%');
    await chooseForFrame(page, /^leaf/, 0.1, 'Hide this function');
    await chooseForFrame(page, /^walk/, 0.1, 'Collapse recursion');
    await expectText(page, '.chip', 'Hide leaf(a+b)\nDrop idle\nRecursion collapsed');
    assert.deepEqual(await foldedDownload(page), ['main;draw 45', 'main;parse;walk 50']);

    await chooseForFrame(page, /^draw/, 0.7, 'Focus on its stacks');
    await expectText(page, '.summary', /^Total 45 samples/);
    await page.keyboard.press('Control+z');
    await press(page, 'Remove: Drop idle');
    await expectText(page, '.summary', 'Total 100 samples');
    await press(page, 'Undo (Ctrl+Z)');
    await expectText(page, '.summary', /^Total 95 samples/);
    await press(page, 'Clear all');
    await expectText(page, '.chip', '');
  });

  it('hides a library and a file', async (t) => {
    const { page } = await openPage(t, { traces: { rails: recording('stackprof-rails.json.gz') } });
    await chooseForFrame(page, /^Rack::MockRequest#get/, 0.1, 'Hide its library');
    await chooseForFrame(page, /^Integer#times/, 0.1, 'Hide its file');
    await expectText(page, '.chip', 'Hide /gems/rack-2.2.22/\nHide <cfunc>');
    const stacks = (await foldedDownload(page)).join('\n');
    assert.match(stacks, /Object#workload;PostsController#call/);
    assert.doesNotMatch(stacks, /Rack::Runtime|Integer#times/);
  });

  it('inverts, searches, and zooms by key and wheel', async (t) => {
    const { page } = await openPage(t, { traces: { folded } });
    await press(page, 'Inverted');
    await hoverOver(page, /^leaf\(a\+b\)\nTotal 80 \(80\.0%\)/, 0.1, FLAME);
    await press(page, 'Top-down');
    await page.keyboard.press('/');
    await page.keyboard.type('WALK');
    await page.keyboard.press('Enter');
    await expectText(page, '.search output', '50 · 50.0%');
    await expectText(page, '.box-details h3', 'walk');

    for (const key of ['ArrowUp', 'ArrowRight', 'Enter']) await canvas(page, FLAME).press(key);
    await hoverOver(page, /^draw\nTotal 45 \(45\.0%\)\nSelf 15/, 0.02, FLAME);
    await page.keyboard.press('0');
    await pointAt(page, 0.99, 5, FLAME);
    await page.keyboard.down('Control');
    for (let turn = 0; turn < 5; turn++) await page.mouse.wheel(0, -100);
    await page.keyboard.up('Control');
    await expectUrl(page, /lens=/);
    await reload(page);
    await hoverOver(page, /^idle/, 0.1, FLAME);
  });

  it('says when a pattern is wrong, or leaves nothing', async (t) => {
    const { page } = await openPage(t, { traces: { folded }, address: 'focus=(', refusals: [400] });
    await expectText(page, '[role=alert]', /^Focus: /);
    await press(page, 'Remove: Focus (');
    await press(page, 'Filter');
    await pick(page, 'By a pattern');
    await page.getByLabel('Kind of filter').selectOption('ignore');
    await page.getByLabel('Regular expression').fill('^ma.n');
    await page.keyboard.press('Enter');
    await expectText(page, '.notice h2', 'Nothing is left');
  });
});

describe('the functions', () => {
  useBrowser();

  it('sort, and lead from one to its callers and callees', async (t) => {
    const calls = [
      slice('step', 0, 100),
      slice('load', 10, 10),
      slice('load', 30, 10),
      slice('read', 31, 4),
    ];
    const { page } = await openPage(t, { traces: { calls }, address: 'view=functions' });
    await expectRows(page, 'Functions', [['step', '80 µs 80.0%', '100 µs 100.0%', '1']]);
    await press(page, 'Count');
    await expectRows(page, 'Functions', [['load', '16 µs 16.0%', '20 µs 20.0%', '2']]);
    await expectRows(page, 'Callers', [['step', '20 µs 20.0%']]);
    await page.getByRole('grid', { name: 'Callees' }).getByText('read').click();
    await expectRows(page, 'Callers', [['load', '4 µs 4.0%']]);
    await page.getByRole('grid', { name: 'Functions' }).press('Home');
    await expectText(page, '.relations h3', 'load');
  });

  it('are where a trace without stacks opens, which has no timeline either', async (t) => {
    const traces = { graph: recording('stackprof-graph.dump.gz') };
    const { page } = await openPage(t, { traces });
    await expectText(page, 'nav a', 'Flame graph\nFunctions\nSQL\nSummary');
    const names = async () => (await gridRows(page, 'Functions')).map(([name]) => name);
    await eventually(async () => (await names())[1], 'JSON::Ext::Parser#parse <cfunc>');
    await page.getByText('JSON::Ext::Parser#parse').click();
    await expectText(page, '[aria-label=Callers] .figure .value', '7 ms');
    await openView(page, FLAME);
    await expectText(page, '.flame-view .remark', /^Estimated/);
    await expectText(page, '.flame-view .summary', /stacks are estimated/);
  });
});

describe('the memory', () => {
  useBrowser();

  const memory = (ts, Addr, Bytes) => ({
    ph: 'i',
    name: '[memory]',
    cat: 'cpu_instant_event',
    ts,
    pid: 1,
    tid: 1,
    args: { Addr, Bytes, 'Device Type': 0, 'Device Id': -1 },
  });
  const events = [
    slice('weights', 0, 20),
    memory(10, 1, 1024),
    slice('scratch', 30, 30),
    memory(40, 2, 4096),
    memory(50, 2, -4096),
    slice('output', 70, 30),
    memory(80, 3, 2048),
  ];

  it('shows the curve, what is live at the peak, and what a range allocated', async (t) => {
    const { page } = await openPage(t, { traces: { events } });
    await hoverOver(page, /^cpu\n5 KiB$/, 0.45);
    await openView(page, 'Memory');
    await expectText(page, '.summary', 'Total 7 KiB');
    await hoverOver(page, /^3 KiB live/, 0.9, 'Memory over time');
    const selves = async () =>
      (await gridRows(page, 'Top functions')).map((row) => row.slice(0, 2));
    await press(page, 'Live at the peak');
    await eventually(selves, [
      ['scratch', '4 KiB 80.0%'],
      ['weights', '1 KiB 20.0%'],
    ]);
    await press(page, 'Allocated');
    await dragAcross(page, 0.65, 0.95, 60, 'Memory over time');
    await eventually(selves, [['output', '2 KiB 100.0%']]);
    await press(page, 'Live at the peak');
    await eventually(selves, [
      ['output', '2 KiB 66.7%'],
      ['weights', '1 KiB 33.3%'],
    ]);
  });
});
