// What the tests and the benchmark share: the browser, and knowing when the page is at rest.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function launchChromium() {
  const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('Install chromium, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Waits until everything in sight has loaded and been drawn. */
export async function settled(page) {
  await page.waitForFunction(() =>
    [...document.querySelectorAll('[aria-busy=true], .loading')].every((node) =>
      node.closest('[hidden]'),
    ),
  );
}
