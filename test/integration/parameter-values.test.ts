import { expect, it } from 'vitest';
import { readToolFile } from '#shared/tool-file/read.ts';
import { localFingerprint } from '../../electron/tools/local/local-tool.ts';
import { specOf } from '../../electron/tools/local/write-tool-file.ts';
import { gatehouse, toolFile } from '../support/cli.ts';
import { definitionOf, scratchFolder, startTestHost } from '../support/host.ts';

const UNIT = { name: 'unit', type: 'STRING', enum: ['C', 'F'], default: 'C' };
const DAYS = { name: 'days', type: 'INTEGER', enum: [0, 7], default: 7 };
const WEATHER = {
  name: 'weather',
  codeType: 'Javascript',
  params: [UNIT, DAYS],
  code: 'return [unit, days];',
};
const read = (...params) => readToolFile(JSON.stringify({ ...WEATHER, params }));

it('lists enum and default, refuses other values, and hands the default to the code', async () => {
  const host = await startTestHost();
  await host.publish(WEATHER);
  const agent = await host.connect();
  const { tools } = await host.control.agents.contract.query({ name: 'tester' });
  expect(tools.find(({ name }) => name === 'weather').inputSchema.properties).toEqual({
    unit: { type: 'string', enum: ['C', 'F'], default: 'C' },
    days: { type: 'integer', enum: [0, 7], default: 7 },
  });
  expect(JSON.parse((await agent.call('weather', { unit: null })).text)).toEqual(['C', 7]);
  expect(JSON.parse((await agent.call('weather', { unit: 'F', days: 0 })).text)).toEqual(['F', 0]);
  expect(await agent.call('weather', { unit: 'K' })).toMatchObject({
    outcome: 'invalid',
    text: expect.stringContaining('"unit" must be one of "C", "F"'),
  });
});

it('exports them with their types, and pins them', () => {
  const tool = definitionOf(WEATHER);
  const spec = specOf(tool, { toolId: 'a', draft: true, createTimestamp: 1, updateTimestamp: 1 });
  expect(spec.params).toMatchObject([UNIT, DAYS]);
  expect(readToolFile(JSON.stringify(spec)).notes).toBeUndefined();
  const changed = [{}, { default: 'F' }, { enum: ['C'] }].map(
    (change) => read({ ...UNIT, ...change }).tools[0],
  );
  expect(new Set(changed.map(localFingerprint)).size).toBe(3);
});

it.each([
  [{ default: 1 }, 'params[0].default: must be one of 0, 7'],
  [{ testValue: 1 }, 'params[0].testValue: must be one of 0, 7'],
  [{ enum: [7, 'week'] }, 'params[0].enum: "week" is not an integer'],
  [{ enum: [] }, 'params[0].enum: list at least one value'],
  [{ enum: '0, 7' }, 'params[0].enum: must be a list'],
  [{ default: 2 ** 60 }, 'params[0].default: has too many digits'],
])('refuses %j', (change, error) => {
  expect(read({ ...DAYS, ...change }).errors).toEqual([expect.stringContaining(error)]);
});

it('names each field that has no effect', async () => {
  const spec = {
    ...WEATHER,
    params: [UNIT, { ...DAYS, maximum: 7 }],
    timeout: 5,
    humanInTheLoop: { mode: 'REQUIRED', ttl: 1 },
  };
  const file = toolFile(JSON.stringify({ toolSpecs: [spec], settings: {} }));
  const { status, stderr } = await gatehouse(scratchFolder(), ['tool', 'risk', file]);
  expect(status).toBe(0);
  expect(stderr).toMatch(
    /no effect: settings[^]*no effect: timeout, params\[1\]\.maximum, humanInTheLoop\.ttl/,
  );
});
