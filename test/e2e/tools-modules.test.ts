import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { definitionOf, ECHO, startTestHost } from '../support/host.ts';
import { openTab, openTool, pickFile, press, runPanel, writeCode, writtenTools } from '../support/studio.ts';
import { toolText } from '../support/tool-modules.ts';
import { goTo, useWindows } from '../support/window.ts';

const marks = (page) => page.locator('.squiggly-warning, .squiggly-error');

describeInBrowser('a TypeScript module in the studio', () => {
  const openWindow = useWindows();

  it('starts from a template, keeps code with a mistake, and publishes what the code says', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Tools');
    await page.getByRole('link', { name: 'A TypeScript module' }).click();
    await openTab(page, 'Arguments');
    await page.getByLabel('Arguments as JSON').fill('{"text": "a b c"}');
    await press(page, /^Run/);
    await runPanel(page).getByText('"words": 3').first().waitFor();

    const broken = toolText('grants: { fileRed: true },\nrun: () => 7');
    await writeCode(page, broken);
    await page.getByRole('button', { name: 'tool.ts:4' }).waitFor();
    await expect.poll(async () => (await writtenTools(host))[0].draft.code).toBe(broken);
    await press(page, 'Test and publish');
    await runPanel(page).getByText('fileRed').waitFor();

    await writeCode(page, toolText('tests: [{ expect: 7 }],\nrun: () => 7'));
    await press(page, 'Test and publish');
    await page.getByText('Published: 1 case passed').waitFor();
    expect((await (await host.connect()).call('sample')).text).toBe('7');

    await press(page, 'More actions');
    await page.getByRole('menuitem', { name: 'Duplicate' }).click();
    await expect.poll(async () => (await writtenTools(host))[1]?.draft.code).toContain("name: 'sample_copy'");
  });

  it('edits its other files with types, and says which grant to write', async () => {
    const host = await startTestHost();
    const code = toolText(
      `input: z.object({ text: z.string() }), output: z.object({ size: z.number() }),\ntests: [{ args: { text: 'a' }, expect: { size: 1 } }],\nrun: ({ text }) => ({ size: size(text) + wrong.length })`,
      `import { z } from 'zod'; import { size } from './lib/size.ts'; import { safety } from 'gatehouse/tool';\nconst wrong: string = size('');`,
    );
    const files = { 'lib/size.ts': 'export const size = (text: string): number => text.length;' };
    const definition = await host.control.toolFiles.read.mutate({
      code,
      module: { entry: 'a.ts', files, packages: [], bundle: '' },
    });
    await host.control.tools.create.mutate({ definition });
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, 'sample');
    // The one real mistake, which only the other file's types reveal.
    await marks(page).first().waitFor();
    expect(await marks(page).count()).toBe(1);

    await page.getByRole('combobox', { name: 'File' }).click();
    await page.getByRole('option', { name: 'lib/size.ts' }).click();
    const edited = `export const size = (text: string) => text && safety.fs.readText(text).length;`;
    await writeCode(page, edited);
    await press(page, /^Run/);
    await runPanel(page).getByText('fileRead: true,').waitFor();
    expect((await writtenTools(host))[0].draft).toMatchObject({
      code,
      module: { files: { 'lib/size.ts': edited } },
    });
  });

  it('shows the other files, packages and schema of a module that is imported', async () => {
    const [from, host] = await Promise.all([startTestHost(), startTestHost()]);
    const packages = [{ name: 'left-pad', version: '1.3.0' }];
    const module = { entry: 'a.ts', files: { 'b.ts': 'export const b = 41;' }, packages, bundle: '' };
    const code = toolText(`input: { type: 'object', required: ['city'] }, run() {}`);
    const definition = await from.control.toolFiles.read.mutate({ code, module });
    const { key } = await from.control.tools.create.mutate({ definition });
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Tools');
    await press(page, 'Import a file');
    await pickFile(page, 'sample.json', (await from.control.toolFiles.export.query({ key })).text);
    expect(await page.getByRole('article', { name: 'sample' }).innerText()).toMatch(
      /b\.ts\s+export const b = 41;[^]*left-pad 1\.3\.0[^]*"city"/,
    );
  });

  it('publishes the very draft of an agent that was reviewed', async () => {
    const host = await startTestHost();
    await host.control.tools.setEnabled.mutate({ key: 'built-in:tool_draft', enabled: true });
    await host.control.secrets.set.mutate({ name: 'KEY', value: 'a-real-value-1234' });
    const agent = await host.connect({ name: 'writer', maxRisk: 'L5' });
    const returning = (word) =>
      toolText(
        `secrets: ['KEY'], grants: { hostsAllow: ['api.example.com'], readOnly: true },\ntests: [{}], run: () => '${word}'`,
      );
    await agent.call('tool_draft', { code: returning('reviewed') });
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, 'sample');
    await press(page, 'More actions');
    await page.getByRole('menuitem', { name: 'Duplicate' }).click();
    await page.getByRole('heading', { name: 'sample_copy' }).waitFor();
    await page.getByText('The agent writer drafted this tool.').waitFor();
    await openTool(page, 'sample');
    await press(page, 'Review and publish');
    const review = page.getByRole('dialog', { name: 'Review the draft by writer' });
    await review.getByText('Test 1: passed').waitFor();
    expect(await review.innerText()).toMatch(
      /Can reach api.example.com[^]*KEY, once you allow it[^]*'reviewed'/,
    );
    expect(await agent.names()).not.toContain('sample');

    await agent.call('tool_draft', { code: returning('swapped') });
    await press(page, 'Allow the secrets and publish');
    await page.getByText('Published: 1 case passed').waitFor();
    expect((await agent.call('sample')).text).toContain('reviewed');
  });

  it('asks for a review of an edit to an agent’s draft that is recovered as a tool of its own', async () => {
    const host = await startTestHost();
    await host.control.tools.setEnabled.mutate({ key: 'built-in:tool_draft', enabled: true });
    const agent = await host.connect({ name: 'writer', maxRisk: 'L5' });
    const returning = (word) => toolText(`tests: [{}], run: () => '${word}'`);
    await agent.call('tool_draft', { code: returning('first') });
    const page = await openWindow(host.makeSignInLink(), { expectedErrors: /ERR_FAILED/ });
    await openTool(page, 'sample');
    await page.route(/tools\.saveDraft/, (route) => route.abort());
    await writeCode(page, returning('edited'));
    await page.getByText('Not saved yet').waitFor();
    await page.goto('about:blank');
    await agent.call('tool_draft', { code: returning('second') });

    await page.goto(host.makeSignInLink());
    await goTo(page, 'Tools');
    await expect
      .poll(() => writtenTools(host))
      .toMatchObject([{ draftedBy: 'writer' }, { draftedBy: 'writer' }]);
  });

  it('keeps the fixtures of a JSON tool’s test that is made to expect an error', async () => {
    const host = await startTestHost();
    const test = {
      name: 'Offline',
      arguments: { text: 'a' },
      expected: 'a',
      files: { 'a.txt': 'a' },
      http: [{ url: '*' }],
    };
    await host.control.tools.create.mutate({ definition: { ...definitionOf(ECHO), tests: [test] } });
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, ECHO.name);
    await openTab(page, 'Tests');
    await press(page, 'Edit the test');
    await page.getByText('An error', { exact: true }).click();
    await page.getByLabel('Part of the message').fill('No such');
    await press(page, 'Save the test');
    const { expected: _expected, ...kept } = test;
    await expect
      .poll(async () => (await writtenTools(host))[0].draft.tests)
      .toEqual([{ ...kept, expectError: 'No such' }]);
  });
});
