// The timeline of a PyTorch job: where it opens, its ranks' tracks, its kernels and its links.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { ROW_HEIGHT } from '../../www/timeline/layout.js';
import { slice } from '../support/traces.js';
import {
  currentUrl,
  eventually,
  expectText,
  expectUrl,
  goTo,
  openPage,
  press,
  reload,
  settled,
  shown,
  storedTraces,
  useBrowser,
} from './browser.js';
import { canvas, clickSlice, hoverOver, shownDetails, timeInView } from './canvas.js';

const onGpu = (correlation) => ({ cat: 'kernel', pid: 2, tid: 7, args: { correlation } });

/** The work lasts from 4 to 5 ms, in a recording of 10 ms. */
function rankTrace(rank) {
  const traceEvents = [
    { ph: 'M', name: 'thread_name', pid: 2, tid: 7, args: { name: 'stream 7' } },
    slice('PyTorch Profiler (0)', 0, 10_000, { cat: 'Trace', pid: 'Spans' }),
    { ph: 'i', s: 'g', name: 'Record Window End', ts: 10_000, pid: '', tid: '' },
    ...Array.from({ length: 30 }, (_, i) => slice(`call ${i}`, 4000, 1000 - i)),
    slice(`aten::mm ${rank}`, 4100, 200, { cat: 'cpu_op' }),
    slice('cudaLaunchKernel', 4200, 50, { cat: 'cuda_runtime', args: { correlation: 5 } }),
    slice(`gemm ${rank}`, 4400, 200, onGpu(5)),
    slice('orphan', 4700, 0.01, onGpu(6)),
    // A file that has any flow to the GPU gets none by correlation, like those of the first release.
    slice('copy', 4800, 100, onGpu(7)),
    { ph: 's', name: 'ac2g', cat: 'ac2g', id: 7, ts: 4110, pid: 1, tid: 1 },
    { ph: 'f', name: 'ac2g', cat: 'ac2g', id: 7, ts: 4800, bp: 'e', pid: 2, tid: 7 },
  ];
  return JSON.stringify({ distributedInfo: { rank }, traceEvents });
}

async function openJob(t) {
  const traces = { a: rankTrace(0), b: rankTrace(1) };
  const { page, api } = await openPage(t, { traces, address: 'view=library' });
  const ids = (await storedTraces(api)).map(({ id }) => id);
  const reply = await fetch(`${api}/merges?wait=1`, {
    method: 'POST',
    body: JSON.stringify({ traces: ids }),
  });
  const { id, counts } = await reply.json();
  assert.equal(counts.flows, 2);
  await goTo(page, `trace=${id}&view=timeline`);
  return page;
}

async function findTracks(page, text, status) {
  await page.getByLabel('Find tracks').fill(text);
  await expectText(page, '[aria-label="Find tracks"] + output', status);
}

describe('the timeline of a job', () => {
  useBrowser();

  it('opens on the work, and shows a kernel’s launch in its own rank', async (t) => {
    const page = await openJob(t);
    assert.equal(await timeInView(page), '1.013 ms');
    await press(page, 'Whole trace');
    await expectUrl(page, /from=/);
    await reload(page);
    assert.equal(await timeInView(page), '10.13 ms');
    await page.keyboard.press('f');
    assert.equal(await timeInView(page), '1.013 ms');

    await findTracks(page, 'stream', '2 of 8');
    const kernel = await clickSlice(page, /^gemm 1\n/);
    assert.equal(kernel.Operator, 'aten::mm 1');
    assert.deepEqual(kernel['Launched by'].slice(0, 3), [
      'cudaLaunchKernel',
      'aten::mm 1',
      'call 29',
    ]);
    await page.keyboard.press('[');
    await eventually(async () => (await shownDetails(page))['Flows to'], ['gemm 1']);
    await page.keyboard.press(']');
    await expectText(page, '.details h3', 'gemm 1');
    await page.keyboard.press('.');
    await page.getByText('Its launch was not recorded').waitFor();
  });

  it('folds and pins ranks, and gives the receiver of a link the same picture', async (t) => {
    const page = await openJob(t);
    await clickSlice(page, /^call 1\n/);
    await page.keyboard.press('p');
    await press(page, 'Collapse all');
    await hoverOver(page, /^rank 0 · Thread 1\n32 slices/, -0.1);
    const more = await hoverOver(page, /^\d+ more rows\n/);
    const shownRows = 32 - parseInt(await shown(page, '.tooltip').textContent());
    await page.mouse.move(more.x, more.y - ROW_HEIGHT);
    await expectText(page, '.tooltip p:first-child', `call ${shownRows - 1}`);
    await page.mouse.click(more.x, more.y);
    await hoverOver(page, new RegExp(`^call ${shownRows}\n`));
    await page.keyboard.press('c');
    await press(page, 'Expand all');
    await page.keyboard.press('p');

    // The selection is too narrow to see, folded away and scrolled off the screen.
    await page.getByLabel('Find by name').fill('orphan');
    await page.keyboard.press('Enter');
    await expectText(page, '.details h3', 'orphan');
    await press(page, 'Whole trace');
    const picture = async (tab) => {
      await shownDetails(tab);
      await tab.mouse.move(0, 0);
      await settled(tab);
      return canvas(tab).evaluate((node) => node.toDataURL());
    };
    const receiver = await page.context().newPage();
    for (const [key, address] of [
      ['c', /scroll=0.*fold=all|fold=all.*scroll=0/],
      ['c End', /scroll=[1-9]\d{3}/],
    ]) {
      for (const each of key.split(' ')) {
        await canvas(page).press(each);
        await settled(page);
      }
      await expectUrl(page, address);
      await receiver.goto(await currentUrl(page));
      assert.equal(await timeInView(receiver), '10.13 ms');
      assert.ok((await picture(receiver)) === (await picture(page)), `after ${key}`);
    }
  });
});
