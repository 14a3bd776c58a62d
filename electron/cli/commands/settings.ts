import { resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { table, type Output } from '../common/output.ts';
import {
  DEFAULTS,
  describeValue,
  limitOf,
  readValue,
  SECTION_KEYS,
  sectionWith,
  VALUE_KEYS,
  valueAt,
  withDefaultLimits,
  type SettingKey,
} from '../common/setting-keys.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

const ALL_KEYS = [...SECTION_KEYS, ...VALUE_KEYS];

export function addSettingsCommands(program: Command, output: Output): void {
  const settings = program
    .command('settings')
    .description('see and change the workspace, limits, snapshots, retention, redaction and telemetry');

  const change = (key: SettingKey, value: unknown) =>
    withControl(async (control) => {
      const whole = sectionWith(await control.settings.get.query(), key, value);
      await awaitingApproval(control, () =>
        control.settings.set.mutate({ section: key.section, value: whole }),
      );
      await show(control, output, key);
    });

  settings
    .command('show')
    .description('show every setting, one section or one key')
    .argument('[key]', 'such as limits, or limits.fetches', oneOf(ALL_KEYS))
    .action((key?: SettingKey) => withControl((control) => show(control, output, key)));

  settings
    .command('set')
    .description('change one setting')
    .argument('<key>', 'as "settings show" lists it', oneOf(VALUE_KEYS))
    .argument('<value...>', 'such as 50, 10MB, 45s or none; for a list, all of its items')
    .action((key: SettingKey, words: string[]) => {
      const value = readValue(key, words);
      // The host has a working folder of its own.
      const isPath = key.section === 'workspace' || key.name === 'limits.sharedStoreCa';
      const isRelative = isPath && value !== null && value !== undefined && !words[0]?.startsWith('~');
      return change(key, isRelative ? resolve(words.join(' ')) : value);
    });

  settings
    .command('reset')
    .description('return a setting or a whole section to its default')
    .argument('<key>', 'such as limits, or limits.fetches', oneOf(ALL_KEYS))
    .action((key: SettingKey) => change(key, undefined));
}

function oneOf(keys: SettingKey[]) {
  return (typed: string): SettingKey => {
    const key = keys.find(({ name }) => name.toLowerCase() === typed.toLowerCase());
    if (key) return key;
    const near = keys.filter(({ section }) => typed.startsWith(section));
    const names = (near.length > 0 ? near : keys).map(({ name }) => name);
    throw new InvalidArgumentError(`Choose from: ${[...new Set(names)].join(', ')}.`);
  };
}

async function show(control: ControlClient, output: Output, only?: SettingKey): Promise<void> {
  const values = withDefaultLimits(await control.settings.get.query());
  const { limits, workspace } = await control.settings.inForce.query();
  const keys = VALUE_KEYS.filter(({ name, section }) => !only || [name, section].includes(only.name));
  const rows = keys.map((key) => {
    const value = valueAt(values, key);
    const [shown, usual] = [describeValue(key, value), describeValue(key, valueAt(DEFAULTS, key))];
    if (key.section === 'workspace') return [key.name, workspace.path, workspace.problem ?? ''];
    const limit = limitOf(key);
    if (limit && limits[limit] !== value)
      return [key.name, shown, `${describeValue(key, limits[limit])} until Gatehouse restarts`];
    return [key.name, shown, shown === usual ? '' : `default: ${usual}`];
  });
  output.print(only ? valueAt(values, only) : values, table(['KEY', 'VALUE', ''], rows, ''));
}
