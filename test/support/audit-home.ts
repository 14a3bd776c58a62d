import { onTestFinished, vi } from 'vitest';
import { openHome } from '../../electron/app/open-home.ts';
import { scratchFolder } from './host.ts';

export const DAY = 86_400_000;

/** A real home with no doors, for tests that write more rows than calls could in the time. */
export async function openAuditHome(home = scratchFolder()) {
  const opened = await openHome({ home, nodePath: process.execPath }, () => null);
  const close = () => opened[Symbol.asyncDispose]();
  onTestFinished(close);
  const { audit, database } = opened;
  return {
    home,
    audit,
    database,
    close,
    control: opened.control.createCaller({ serving: null, caller: 'window', audit: opened.audit }),

    note(summary, count = 1) {
      for (let row = 0; row < count; row++) audit.append({ type: 'signal', signal: 'rate-limit', summary });
    },

    /** Every row, read with no index. */
    stored: (): any[] =>
      database
        .prepare<[], any>('SELECT seq, body FROM audit ORDER BY seq')
        .all()
        .map(({ seq, body }) => Object.assign(JSON.parse(body), { seq })),
  };
}

export function atTime(now, work) {
  vi.useFakeTimers({ toFake: ['Date'], now });
  try {
    return work();
  } finally {
    vi.useRealTimers();
  }
}
