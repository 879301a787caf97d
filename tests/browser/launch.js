// What the tests and the benchmark share: the browser, and knowing when the page is at rest.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

export const USES_FIREFOX = process.env.TEST_BROWSER === 'firefox';

/** The options of a test that needs double clicks, touch or a file dialog from the driver. */
export const chromiumOnly = { skip: USES_FIREFOX };

/** The program that `variable` names, or else the first of `names` on the PATH. */
function findProgram(variable, names) {
  const directories = process.env.PATH.split(delimiter);
  const paths = names.flatMap((name) => directories.map((directory) => join(directory, name)));
  const path = process.env[variable] ?? paths.find(existsSync);
  if (!path) throw new Error(`Install ${names[0]}, or set ${variable} to its path.`);
  return path;
}

export function launchBrowser(options) {
  if (USES_FIREFOX) {
    // This channel drives an ordinary Firefox, through WebDriver BiDi.
    const executablePath = findProgram('FIREFOX', ['firefox-esr', 'firefox']);
    return firefox.launch({ ...options, executablePath, channel: 'moz-firefox' });
  }
  const executablePath = findProgram('CHROMIUM', ['chromium-headless-shell', 'chromium']);
  return chromium.launch({ ...options, executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Waits until everything in sight has loaded and been drawn. */
export async function settled(page) {
  await page.waitForFunction(() =>
    [...document.querySelectorAll('[aria-busy=true], .loading')].every((node) =>
      node.closest('[hidden]'),
    ),
  );
}
