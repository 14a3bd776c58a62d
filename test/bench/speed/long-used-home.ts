import { setImmediate } from 'node:timers/promises';
import { openHome } from '../../../electron/app/open-home.ts';
import { indexFullSegments } from '../../../electron/audit/search-index.ts';
import { auditTraffic } from '../../support/audit-traffic.ts';

export async function fillAuditLog(home, rows) {
  process.env.GATEHOUSE_KEY_STORE = 'file';
  await using opened = await openHome({ home, nodePath: process.execPath }, () => null);
  const { audit, database } = opened;
  const traffic = auditTraffic();
  for (let row = 0; row < rows; row++) {
    audit.append(traffic.next().value);
    if (row % 50 === 0) await setImmediate();
  }
  await indexFullSegments(database, () => true);
}
