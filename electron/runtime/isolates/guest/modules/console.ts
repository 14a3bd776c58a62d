import type { Console } from '#shared/guest-api.ts';
import type { Bridge } from '../wire.ts';

export function create(bridge: Bridge): { console: Console } {
  const at =
    (level: keyof Console) =>
    (...values: unknown[]) =>
      bridge.log(level, () => format(values));
  const console = {
    log: at('log'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    debug: at('debug'),
  };
  // Code copied from elsewhere should not fail on a line that only prints.
  return { console: Object.assign(console, { table: console.log, dir: console.log, trace: console.debug }) };
}

function format(values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== 'string' || rest.length === 0) return values.map(show).join(' ');
  const filled = first.replaceAll(/%[sdifoOj]/g, (mark) => (rest.length > 0 ? show(rest.shift()) : mark));
  return [filled, ...rest.map(show)].join(' ');
}

function show(value: unknown): string {
  if (typeof value === 'function') return `[Function ${value.name}]`;
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (Object(value) !== value) return String(value);
  const parents: unknown[] = [];
  return JSON.stringify(value, function (this: unknown, _key, item: unknown) {
    if (typeof item === 'bigint' || item instanceof Error || item instanceof RegExp) return String(item);
    if (typeof item !== 'object' || item === null) return item;

    parents.length = parents.lastIndexOf(this) + 1;
    if (parents.includes(item)) return '[Circular]';
    const shown = item instanceof Map || item instanceof Set ? [...item] : item;
    parents.push(item, shown);
    return shown;
  });
}
