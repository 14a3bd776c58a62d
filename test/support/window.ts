import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, vi } from 'vitest';
import { launchBrowser } from './browser.ts';
import { asUserIn, folderWith } from './client-configs.ts';

/** Its result makes the caller exposed, and a path outside the workspace is blocked. */
export const READ_NOTE = {
  name: 'read_note',
  description: 'Reads a note from a file.',
  params: [{ name: 'file', type: 'STRING', required: false }],
  code: "return file ? safety.fs.readText(file) : 'No file was named.';",
  sandboxOverrides: { fileRead: true },
};

/** Shares one browser among a suite's tests. Any console error, CSP violation or crash fails the test. */
export function useWindows() {
  let browser: Browser;
  beforeAll(async () => {
    // A test's page closes before optimized code has paid for its compiling.
    browser = await launchBrowser(['--js-flags=--no-maglev --no-turbofan']);
  });
  afterAll(() => browser.close());
  // The window shows the clients' configs, and must not read the developer's own.
  beforeEach(() => {
    for (const [name, value] of Object.entries(asUserIn(folderWith({})))) vi.stubEnv(name, value);
    return () => vi.unstubAllEnvs();
  });

  return async function openWindow(
    link: string,
    { expectedErrors, ...options }: BrowserContextOptions & { expectedErrors?: RegExp } = {},
  ) {
    const context = await browser.newContext({
      viewport: { width: 1320, height: 860 },
      locale: 'en-US',
      reducedMotion: 'reduce',
      ...options,
    });
    const page = await context.newPage();
    const errors: string[] = [];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    // A violation that the page catches, as zod does, never reaches the console by itself.
    await page.addInitScript(
      `addEventListener('securitypolicyviolation', (e) => console.error('CSP: ' + e.violatedDirective))`,
    );
    onTestFinished(async () => {
      const unexpected = errors.filter((error) => !expectedErrors?.test(error));
      await context.close();
      expect(unexpected).toEqual([]);
    });
    await page.goto(link);
    return page;
  };
}

export function goTo(page: Page, screen: string) {
  return page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: screen }).click();
}

/** The prompt, once it takes input. */
export async function readyPrompt(page: Page) {
  const prompt = page.getByRole('alertdialog');
  await prompt.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  return prompt;
}

/** Types, waits until the tab has stored that, and reloads. Returns all that it had stored. */
export async function reloadAfter(page: Page, type: () => Promise<unknown>) {
  const stored = () => page.evaluate<string>('JSON.stringify([sessionStorage, localStorage])');
  const before = await stored();
  await type();
  await expect.poll(stored).not.toBe(before);
  const kept = await stored();
  await page.reload();
  return kept;
}

/** The text of each row that the screen's list has drawn. */
export function listedRows(page: Page) {
  return page.getByRole('main').getByRole('option').allInnerTexts();
}
