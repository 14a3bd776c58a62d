import { acceptBreaks, lossesOf } from './accept-breaks.ts';
import { holdStoppedHome, withLog } from './stopped-home.ts';

/** Returns what was accepted, which is nothing if the log verifies. */
export async function acceptLog(home: string): Promise<string[]> {
  using _held = holdStoppedHome(home);
  return await withLog(home, async (audit) => {
    const losses = lossesOf(audit);
    if (losses.length === 0) return losses;
    const summary = 'Accepted the breaks in the audit log';
    audit.append({
      type: 'policy',
      action: 'audit.accept',
      summary,
      by: 'terminal',
      before: null,
      after: { losses },
    });
    await acceptBreaks(audit);
    return losses;
  });
}
