import type * as api from '#shared/guest-api.ts';
import type { Bridge } from '../wire.ts';

type Timers = Pick<
  typeof api,
  'setTimeout' | 'setInterval' | 'clearTimeout' | 'clearInterval' | 'queueMicrotask'
>;
const LONGEST_MS = 2 ** 31 - 1;

export function create(bridge: Bridge): Timers {
  const cancels = new Map<number | undefined, () => void>();
  let lastId = 0;

  const timer =
    (repeats: boolean): Timers['setTimeout'] =>
    (run, ms: unknown, ...args) => {
      if (typeof run !== 'function') throw new TypeError('A timer needs a function to run');
      const id = ++lastId;
      const wait = Math.min(Math.max(Number(ms) || 0, 0), LONGEST_MS);
      const fire = () => {
        if (repeats) cancels.set(id, bridge.after(wait, fire));
        else cancels.delete(id);
        run(...args);
      };
      cancels.set(id, bridge.after(wait, fire));
      return id;
    };

  function clear(id?: number): void {
    cancels.get(id)?.();
    cancels.delete(id);
  }

  return {
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clear,
    clearInterval: clear,
    queueMicrotask(run) {
      Promise.resolve()
        .then(() => run())
        .catch((error: unknown) => bridge.fail(error));
    },
  };
}
