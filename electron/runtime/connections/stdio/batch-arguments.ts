import { UserError } from '../../../base/user-error.ts';

/**
 * The arguments for `cmd.exe`, which alone can run a launcher such as `npx.cmd`. A launcher has its arguments parsed
 * a second time, so carets do not protect them; quotes that stay balanced do.
 */
export function batchArguments(file: string, args: string[]): string[] {
  if (args.some((arg) => /[\r\n]/.test(arg)))
    throw new UserError(
      `cannot be started: Windows cannot pass a line break to ${file}. Take it out of the arguments.`,
    );
  return ['/d', '/e:on', '/v:off', '/s', '/c', `"${[file, ...args].map(quote).join(' ')}"`];
}

function quote(arg: string): string {
  if (/^[\w@+./:-]+$/.test(arg)) return arg;
  const escaped = arg
    .replace(/(\\+)(?="|$)/g, '$1$1')
    .replaceAll('"', '""')
    // An empty slice of %cd% after each percent sign keeps a pair of them from naming a variable.
    .replaceAll('%', '%%cd:~,%');
  return `"${escaped}"`;
}
