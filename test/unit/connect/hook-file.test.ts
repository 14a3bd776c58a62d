import { expect, it } from 'vitest';
import { ConfigText } from '../../../electron/clients/connect/config-text.ts';
import { hookPlaceAt, withHooks, withoutHooks } from '../../../electron/clients/hooks/hook-file.ts';
import { handlersFor, readHandler } from '../../../electron/clients/hooks/hook-handlers.ts';

const INSTALLED = { home: String.raw`C:\Users\O'Hare’s $x`, installation: { root: 'root' }, serving: null };
const TARGET = {
  client: 'claude-code',
  agent: 'a',
  entry: 'gatehouse',
  platform: process.platform,
  mark: null,
  http: null,
};
const HANDLERS = handlersFor(TARGET, INSTALLED);
const fileOf = (text) => new ConfigText(hookPlaceAt('settings.json'), text);

it.each([
  '{}',
  '{"hooks":{}}',
  '{\n  "hooks": {\n    "Stop": [ // none yet\n    ],\n  },\n}\n',
  '{"hooks":{"Stop":[{"hooks":[{"command":"a"}]} /* last */]}}',
  '{\n  "hooks": { "Stop": [] },\n  "hooks": { "enabled": true, "Stop": [1, null] }\n}',
  '{\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{ "hooks": [{ "command": "echo gatehouse hooks" }] }, // mine\r\n\t\t]\r\n\t}\r\n}',
])('puts hooks into %j and takes them out again', (text) => {
  const before = fileOf(text);
  const hooked = withHooks(before, 'claude-code', HANDLERS);
  expect(hooked.entries.Stop.at(-1)).toEqual({ hooks: [HANDLERS.Stop] });
  expect(withHooks(hooked, 'claude-code', HANDLERS)).toBe(hooked);
  expect(withoutHooks(hooked, before).body.replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
});

it('replaces hooks of Gatehouse that were written by hand, and keeps their neighbours', () => {
  const [byHand, mine] = [{ command: 'gatehouse hook claude-code --agent=old' }, { command: 'mine' }];
  const hooks = {
    PreToolUse: [{ matcher: 'Bash', hooks: [byHand, mine] }],
    Stop: [{ hooks: [byHand, mine] }, { hooks: [byHand] }],
  };
  const { entries } = withHooks(fileOf(JSON.stringify({ hooks })), 'claude-code', HANDLERS);
  expect(entries.PreToolUse).toEqual([{ matcher: 'Bash', hooks: [mine] }, { hooks: [HANDLERS.PreToolUse] }]);
  expect(entries.Stop).toEqual([{ hooks: [HANDLERS.Stop, mine] }]);
});

it('quotes for PowerShell on Windows', () => {
  const { PreToolUse: handler } = handlersFor({ ...TARGET, platform: 'win32' }, INSTALLED);
  expect(handler.shell).toBe('powershell');
  expect(handler.command).toContain(String.raw`--agent a --home 'C:\Users\O''Hare’’s $x' ;`);
  expect(readHandler(handler, 'win32')).toMatchObject({ agent: 'a', home: INSTALLED.home });
});
