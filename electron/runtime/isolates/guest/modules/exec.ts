import type { Safety } from '#shared/guest-api.ts';
import { requireText } from '../arguments.ts';
import type { Bridge } from '../wire.ts';

export function create(bridge: Bridge): Pick<Safety, 'exec'> {
  return {
    exec(program, args = [], options) {
      if (!Array.isArray(args))
        throw new TypeError("exec takes its arguments as an array, as in ['status', '-s']");
      const request = {
        kind: 'command',
        program: requireText(program, 'The program for exec'),
        args: args.map((arg: unknown) =>
          typeof arg === 'number' ? String(arg) : requireText(arg, 'An argument for exec'),
        ),
      };
      return bridge.wait(request, requireText(options?.input ?? '', 'The input for exec'))
        .value as ReturnType<Safety['exec']>;
    },
  };
}
