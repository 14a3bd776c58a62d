import { expect, test } from 'vitest';
import { trayMenuOf } from '../../../electron/app/shell/tray-menu.ts';
import { READ_FILE } from '../../support/agents.ts';
import { startTestHost } from '../../support/host.ts';

test("the tray's menu pauses, resumes and clears an exposure on a real host", async () => {
  const host = await startTestHost();
  await host.publish(READ_FILE);
  const agent = await host.connect();
  const read = async () => (await agent.call('read_file', { file: 'a.txt' })).outcome;
  const menu = () => trayMenuOf({ waiting: 0, status: host.presented.status }, { open() {}, quit() {} });
  const item = (label) => menu().find((each) => each.label?.startsWith(label));
  expect(item('Reset for').visible).toBe(false);

  item('Pause').click();
  expect([await read(), menu()[0].label]).toEqual(['denied', 'Paused: every call is refused']);
  item('Let calls run').click();
  expect(await read()).toBe('ok');

  expect(item('Reset for')).toMatchObject({ visible: true, submenu: [{ label: 'tester' }] });
  item('Reset for').submenu[0].click();
  expect(await host.control.agents.get.query({ name: 'tester' })).toMatchObject({ exposure: null });
});
