import { expect, it } from 'vitest';
import { SECRET, storeSecret } from '../fixtures/proxy/play.ts';
import { expectNoSeriousFinding } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, startTestHost } from '../support/host.ts';
import { SOON, startReceiver } from '../support/otlp-receiver.ts';
import { goTo, useWindows } from '../support/window.ts';

describeInBrowser('the Telemetry settings', () => {
  const openWindow = useWindows();

  it.each(['light', 'dark'] as const)(
    'set up a collector and Prometheus, and show a failure, in the %s theme',
    { timeout: 120_000 },
    async (colorScheme) => {
      const [host, receiver] = await Promise.all([startTestHost(), startReceiver()]);
      await storeSecret(host);
      await host.publish(ECHO);
      const page = await openWindow(host.makeSignInLink(), { colorScheme });
      const button = (name) => page.getByRole('button', { name, exact: true });
      const traces = () => page.getByRole('listitem').filter({ hasText: 'traces' }).first().innerText();
      await goTo(page, 'Settings');
      await page.getByRole('link', { name: 'Telemetry' }).click();

      await page.getByLabel('OpenTelemetry collector').fill(`${receiver.url}/`);
      await button('Add a header').click();
      await page.getByLabel('Name of header 1').fill('Authorization');
      await page.getByLabel('Value of header 1').fill('Bearer typed-key');
      await page.getByText('names a secret, as in').waitFor();
      expect(await button('Save').isDisabled()).toBe(true);
      await page.getByLabel('Value of header 1').fill('Bearer ${API_KEY}');
      await button('Save').click();

      await button('Send a test').click();
      await page.getByText('The collector accepted the test').waitFor();
      await page.getByText(receiver.traces[0].traceId).waitFor();
      expect(receiver.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);

      const agent = await host.connect();
      for (const text of ['one', 'two']) await agent.call('echo', { text });
      await expect.poll(traces, SOON).toMatch(/Working\s+2 sent/);
      receiver.close();
      await agent.call('echo', { text: 'three' });
      await expect.poll(traces, SOON).toMatch(/Failing[^]*nothing is listening/);
      expect(await page.getByText('The collector accepted the test').count()).toBe(0);

      await button('Create a token').click();
      const token = await page.getByRole('dialog').locator('code').innerText();
      await button('Done').click();
      const scrape = () => fetch(`${host.origin}/metrics`, { headers: { authorization: `Bearer ${token}` } });
      expect((await scrape()).status).toBe(200);
      await page.getByText('Last scraped').waitFor();
      expect(await page.content()).not.toMatch(new RegExp(`${token}|${SECRET}`));

      await expectNoSeriousFinding(page, 'Telemetry');

      await button('Turn off').click();
      await expect.poll(async () => (await scrape()).status).toBe(404);
    },
  );
});
