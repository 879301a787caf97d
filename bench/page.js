// Measures the page on a stored trace, in headless Chromium without a GPU: the view that it
// opens in, which is the summary for a merge of ranks.
// usage: node bench/page.js TRACED STORE TRACE_ID
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { launchBrowser, settled } from '../tests/browser/launch.js';

const SCREEN = { width: 1600, height: 900 };
const PATIENCE_MS = 300_000;
const ROUNDS = 4;
const ZOOM_STEPS = 30;
const PAN_STEPS = 30;
const WHEEL_PIXELS = 120;

/** Runs in the page before its own scripts, and notes what its work in each frame costs. */
function installProbe() {
  const probe = (globalThis.probe = { firstPicture: null, draws: new Map() });
  globalThis.plainFrame = requestAnimationFrame.bind(globalThis);
  globalThis.requestAnimationFrame = (callback) =>
    globalThis.plainFrame((time) => {
      const began = performance.now();
      callback(time);
      probe.draws.set(time, (probe.draws.get(time) ?? 0) + performance.now() - began);
      const picture = '.surface[aria-busy=false]:not(.overview)';
      probe.firstPicture ??= document.querySelector(picture) && performance.now();
    });
}

/** Runs in the page: turns the wheel once in each frame, and gives those frames' times. */
async function turnWheel({ steps, across, ...wheel }) {
  const canvas = document.querySelector('.scrolled canvas');
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const at = { clientX: left + across * width, clientY: top + height / 2 };
  const { plainFrame, probe } = globalThis;
  const frames = [];
  let last = await new Promise(plainFrame);
  while (frames.length < steps) {
    canvas.dispatchEvent(new WheelEvent('wheel', { ...at, ...wheel, cancelable: true }));
    const now = await new Promise(plainFrame);
    frames.push({ interval: now - last, drawing: probe.draws.get(now) ?? 0 });
    last = now;
  }
  return frames;
}

/** Zooms in at several places, pans and zooms out, and waits for the picture after each. */
async function explore(page, heap) {
  const [frames, waits, heaps] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    const across = 0.25 + (0.7 * round) / ROUNDS;
    // With ⌘, the wheel zooms a flame graph too.
    const zoom = { steps: ZOOM_STEPS, metaKey: true };
    const gestures = [
      { ...zoom, deltaY: -WHEEL_PIXELS },
      { steps: PAN_STEPS, deltaX: WHEEL_PIXELS / 2 },
      { ...zoom, deltaY: WHEEL_PIXELS },
    ];
    for (const gesture of gestures) {
      frames.push(...(await page.evaluate(turnWheel, { ...gesture, across })));
      const began = performance.now();
      await settled(page);
      waits.push(performance.now() - began);
      heaps.push(await heap());
    }
  }
  return { frames, waits, heaps };
}

function spread(milliseconds) {
  const sorted = [...milliseconds].sort((a, b) => a - b);
  const at = (fraction) => sorted[Math.round(fraction * (sorted.length - 1))].toFixed(1);
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`;
}

async function measure(browser, url) {
  const page = await browser.newPage({ viewport: SCREEN });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.addInitScript(installProbe);
  await page.goto(url);
  const view = await page.locator('nav [aria-current]').textContent();
  const results = await (view === 'Summary' ? measureSummary(page) : measureCanvas(page));
  const [problem] = await page.getByRole('alert').allTextContents();
  if (problem) throw new Error(problem);
  return results;
}

/** The time from opening the link until every section has loaded and been drawn. */
async function measureSummary(page) {
  const complete = await page.waitForFunction(
    () =>
      document.querySelector('.cards') &&
      !document.querySelector('[aria-busy=true]') &&
      performance.now(),
    null,
    { polling: 20 },
  );
  return {
    'summary complete': `${(await complete.jsonValue()).toFixed(0)} ms`,
    sections: (await page.locator('.card h3').allTextContents()).join(', '),
  };
}

async function measureCanvas(page) {
  const devTools = await page.context().newCDPSession(page);
  const heap = async () => (await devTools.send('Runtime.getHeapUsage')).usedSize / 1e6;
  await page.waitForFunction(() => globalThis.probe.firstPicture, null, { polling: 50 });
  await settled(page);

  const requests = { made: 0, cancelled: 0 };
  page.on('request', () => requests.made++);
  page.on('requestfailed', () => requests.cancelled++);
  const { frames, waits, heaps } = await explore(page, heap);
  await devTools.send('HeapProfiler.collectGarbage');
  const firstPicture = await page.evaluate(() => globalThis.probe.firstPicture);
  return {
    'first picture': `${firstPicture.toFixed(0)} ms`,
    heap: `${(await heap()).toFixed(1)} MB after collection, ${Math.max(...heaps).toFixed(1)} MB at most`,
    'frame interval': spread(frames.map(({ interval }) => interval)),
    'drawing a frame': spread(frames.map(({ drawing }) => drawing)),
    'sharp after a gesture': spread(waits),
    requests: `${requests.made}, of which ${requests.cancelled} were cancelled`,
  };
}

const [traced, store, id] = process.argv.slice(2);
if (!id) {
  console.error('usage: node bench/page.js TRACED STORE TRACE_ID');
  process.exit(2);
}
const browser = await launchBrowser();
const daemon = spawn(traced, ['--httpd', '--log-requests=no', '--http-port=0', '--store', store], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
try {
  const [url] = await Promise.race([
    once(createInterface({ input: daemon.stdout }), 'line'),
    once(daemon, 'exit').then(() => Promise.reject(new Error('traced did not start'))),
  ]);
  const reply = await (await fetch(`${url}api/v1/traces/${id}`)).json();
  if (reply.error) throw new Error(reply.error.message);
  const results = await measure(browser, `${url}#trace=${id}`);
  for (const [name, value] of Object.entries(results)) console.log(`${name.padEnd(22)} ${value}`);
} finally {
  daemon.kill();
  await browser.close();
}
