import axe from 'axe-core';
import { expect } from 'vitest';

/** A soft check, so that one run reports every place. `within` is a selector. */
export async function expectNoSeriousFinding(page, place, within?) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    `axe.run(${JSON.stringify(within) ?? 'document'}, { resultTypes: ['violations'] })`,
  );
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  expect.soft(serious, place).toEqual([]);
}

/** Also checks that the page does not scroll sideways. */
export async function expectAccessible(page, place) {
  await expectNoSeriousFinding(page, place);
  const width = await page.evaluate('document.documentElement.scrollWidth');
  expect.soft(width, place).toBe(page.viewportSize().width);
}

export async function expectAccessibleAt(page, text) {
  await page.getByText(text).first().waitFor();
  await expectNoSeriousFinding(page, text);
}
