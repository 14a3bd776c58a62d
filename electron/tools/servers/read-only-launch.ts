import { runnerCallOf } from '#shared/upstream/catalog/runner-call.ts';
import type { Launch } from '#shared/upstream/server-config.ts';

type Option = [name: string, value: string];

const SWITCH = /^(?:[a-z\d]+_){0,3}read_?only(?:_mode)?$/;
const MODE = /^(?:[a-z\d]+_){0,2}(?:access_)?mode$/;
const ALLOWS_WRITES = /(?:^|_)(?:allow|enable)_(?:writes?|insert|update|delete|ddl|dml)/;
const NEGATED = /(?:^|_)(?:no|not|non|disable|skip)_/;
const ON = /^(?:true|1|yes|on)$/i;
const OFF = /^(?:false|0|no|off)$/i;
const READ_ONLY_MODE = /^(?:restricted|read[_-]?only|ro)$/i;
const WRITING_MODE = /^(?:unrestricted|read[_-]?write|rwc?)$/i;

/** Whether a flag, variable, header or URL tells the server only to read, and none says otherwise. */
export function isReadOnlyLaunch(launch: Launch): boolean {
  const said = optionsOf(launch).flatMap(([written, value]) => {
    const name = written.toLowerCase().replaceAll('-', '_');
    if (SWITCH.test(name)) return [ON.test(value) && !NEGATED.test(name)];
    if (ALLOWS_WRITES.test(name)) return OFF.test(value) ? [] : [false];
    if (!MODE.test(name)) return [];
    return READ_ONLY_MODE.test(value) ? [true] : WRITING_MODE.test(value) ? [false] : [];
  });
  return said.length > 0 && said.every(Boolean);
}

function optionsOf(launch: Launch): Option[] {
  const settings = (launch.transport === 'stdio' ? launch.env : launch.headers).map(
    ({ name, value }): Option => [name, value],
  );
  if (launch.transport !== 'stdio') return [...settings, ...optionsInUrl(launch.url)];
  const call = runnerCallOf(launch);
  const isDocker = [launch.command, ...launch.args].some((word) =>
    /(?:^|[/\\])(?:docker|podman)(?:\.exe)?$/.test(word),
  );
  // Docker's own --read-only is about the container's disk, and a container gets only the variables that are passed on.
  const start = call ? call.index + 1 : isDocker ? launch.args.length : 0;
  const passed = launch.args.slice(0, start).flatMap((word, at, words): Option[] => {
    if (!/^(?:-e|--env)$/.test(words[at - 1] ?? '')) return [];
    return word.includes('=') ? [split(word)] : settings.filter(([name]) => name === word);
  });
  const own = launch.args.slice(start).flatMap((word, at, words): Option[] => {
    if (!word.startsWith('--')) return optionsInUrl(word);
    if (word.includes('=')) return [split(word.slice(2))];
    const next = words[at + 1] ?? '';
    return [
      [word.slice(2), word.endsWith('mode') && !/only/i.test(word) ? next : OFF.test(next) ? next : 'true'],
    ];
  });
  return [...(isDocker ? passed : settings), ...own];
}

function optionsInUrl(url: string): Option[] {
  const [, path = '', query = ''] = /^[a-z][\w+.-]*:(?:\/\/[^/?#]*)?([^?#]*)\??([^#]*)/i.exec(url) ?? [];
  const inPath: Option[] =
    /^https?:/i.test(url) && /\/read-?only\/?$/.test(path) ? [['readonly', 'true']] : [];
  return [...inPath, ...query.split('&').map(split)];
}

function split(option: string): Option {
  const [name = '', ...value] = option.split('=');
  return [name, value.join('=')];
}
