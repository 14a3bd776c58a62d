import type { Grants } from '#shared/grants.ts';
import type { Fixtures } from '#shared/tool-fixtures.ts';
import type { Connections } from '../network/connections.ts';
import type { CallGuard } from '../sandbox/call-guard.ts';
import type { CallRecord } from './call-record.ts';
import type { SandboxOptions } from './contract.ts';

export interface CallScope {
  options: SandboxOptions;
  connections: Connections;
  grants: Grants;
  scratch: boolean;
  fixtures: Fixtures | undefined;
  record: CallRecord;
  guard: CallGuard | undefined;
  /** Aborted when the call ends, for whatever reason. */
  ended: AbortSignal;
}
