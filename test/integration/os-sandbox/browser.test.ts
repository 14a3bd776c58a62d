import { expect, test } from 'vitest';
import { describeInBrowser, findChromium } from '../../support/browser.ts';
import { installed, launchOf, startUsersHost } from '../../support/confined.ts';
import { startLoopbackServer } from '../../support/sandbox.ts';

const PAGES = {
  '/': `<link rel=stylesheet href=/style.css><img src="http://cdn.example.org/logo.png"><a href=/form>Search</a>`,
  '/form': '<form action=/found><input name=words aria-label=Words></form>',
};

describeInBrowser('the Playwright server', () => {
  test('reads a dev server and follows its links unasked, and asks before it sends anything', async () => {
    const site = await startLoopbackServer(({ url }, response) =>
      response.setHeader('content-type', 'text/html').end(PAGES[url] ?? 'Nothing'),
    );
    const internet = await startLoopbackServer();
    const { host, add, agent, view, prompts, answer } = await startUsersHost({
      internetPort: internet.port,
      profile: { holdSeconds: 20 },
    });
    const flags = ['--headless', '--isolated', '--no-sandbox', '--executable-path', findChromium()];
    await add('web', launchOf([process.execPath, installed('@playwright/mcp/cli.js'), ...flags]));
    const origin = `http://localhost:${site.port}`;
    const visited = () => site.requests.map(({ url }) => url).filter((url) => url !== '/favicon.ico');
    const call = (name, args) => agent.call(`web_browser_${name}`, args);
    const find = async (role) =>
      new RegExp(`${role} .*?\\[ref=(\\w+)`).exec((await call('snapshot')).text)[1];
    async function answered(approve, name, args) {
      const [before, result] = [visited(), call(name, args)];
      await expect.poll(prompts).toMatchObject([{ tool: `web_browser_${name}` }]);
      expect(visited()).toEqual(before);
      await answer(approve);
      return (await result).outcome;
    }

    expect(await answered(true, 'navigate', { url: `${origin}/` })).toBe('ok');
    expect((await call('click', { target: await find('link') })).outcome).toBe('ok');
    expect(visited()).toEqual(['/', '/style.css', '/form']);

    const typing = { target: await find('textbox'), text: 'shoes', submit: true };
    expect(await answered(true, 'type', typing)).toBe('ok');
    expect(await answered(false, 'navigate', { url: `${origin}/found?words=private` })).toBe('denied');
    expect(visited().slice(3)).toEqual(['/found?words=shoes']);
    expect(internet.requests.map(({ url }) => url)).toEqual(['/logo.png']);
    expect(await prompts()).toEqual([]);
    expect((await view('web')).denials).toMatchObject([{ text: `Connecting to localhost:${site.port}` }]);

    // One approval answers a rule for the page, which opens more connections than one.
    await host.control.rules.replace.mutate({ text: 'rules: [{ id: a, hosts: localhost, decision: ask }]' });
    expect(await answered(true, 'navigate', { url: `${origin}/` })).toBe('ok');
    await call('click', { target: await find('link') });
    expect(visited().slice(4)).toEqual(['/', '/style.css', '/form']);
  });
});
