import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { describe } from 'vitest';

const HOW_TO_GET_IT =
  'install Chromium (on Debian: apt install chromium), or set GATEHOUSE_CHROMIUM to a Chromium or Chrome program';

/** The headless shell comes first, since it opens a page for about half the CPU time. */
const PROGRAM_NAMES = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'chromium.exe',
  'chrome.exe',
];

const QUIET_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function findChromium() {
  const chosen = process.env.GATEHOUSE_CHROMIUM;
  if (chosen && !existsSync(chosen))
    throw new Error(`GATEHOUSE_CHROMIUM names ${chosen}, which does not exist.`);
  if (chosen) return chosen;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return PROGRAM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

const executablePath = findChromium();

/** `describe`, for tests that need a browser. */
export function describeInBrowser(name: string, defineTests: () => void) {
  if (executablePath) {
    describe(name, defineTests);
    return;
  }
  process.stderr.write(`Skipping "${name}": ${HOW_TO_GET_IT}.\n`);
  describe.skip(`${name} (to run this, ${HOW_TO_GET_IT})`, defineTests);
}

export function launchBrowser(flags = []) {
  if (!executablePath) throw new Error(`No browser was found: ${HOW_TO_GET_IT}.`);
  return chromium.launch({ executablePath, args: [...QUIET_FLAGS, ...flags] });
}
