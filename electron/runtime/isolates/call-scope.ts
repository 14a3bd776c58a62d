import type { Grants } from '#shared/grants.ts';
import type { Connections } from '../network/connections.ts';
import type { CallRecord } from './call-record.ts';
import type { SandboxOptions } from './contract.ts';

export interface CallScope {
  options: SandboxOptions;
  connections: Connections;
  grants: Grants;
  scratch: boolean;
  record: CallRecord;
  /** Aborted when the call ends, for whatever reason. */
  ended: AbortSignal;
}
