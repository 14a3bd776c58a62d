import { type ApprovalEntry, type CallFacts, type Outcome, type Signal } from '#shared/audit-entries.ts';
import { FLOOR_OVERRIDE } from '../../ui/risk-chip.tsx';

export const OUTCOME_NAMES: Record<Outcome, string> = {
  ok: 'OK',
  error: 'Error',
  invalid: 'Invalid',
  'rate-limited': 'Rate-limited',
  pending: 'Pending',
  staged: 'Staged',
  denied: 'Denied',
  expired: 'Expired',
  withheld: 'Withheld',
  timeout: 'Timed out',
  blocked: 'Blocked',
  unreachable: 'Not available',
  cancelled: 'Cancelled',
  interrupted: 'Interrupted',
};

export const CUT_NAME = 'Result cut';

export const SIGNAL_NAMES: Record<Signal, string> = {
  'sandbox-block': 'Sandbox block',
  'rate-limit': 'Rate-limit hit',
  'ledger-mismatch': 'Tamper reject',
  'flow-guard': 'Flow guard',
  'exposure-changed': 'Untrusted content',
  'repeated-failure': 'Repeated failure',
  poisoning: 'Poisoning hit',
  credential: 'Credential seen',
  'floor-override': 'Floor override',
  'server-risk': 'Server rated',
  'tool-risk': 'Tool rated',
};

/** One line for each signal whose name does not explain itself. */
export const SIGNAL_HINTS: Partial<Record<Signal, string>> = {
  'ledger-mismatch': 'Tamper reject: a tool no longer matches the definition that you accepted or published.',
  poisoning: 'Poisoning hit: the scanner found text that looks like a prompt injection.',
  'floor-override': FLOOR_OVERRIDE,
  'flow-guard': 'Flow guard: asks for approval of risky calls while an agent may hold untrusted content.',
};

/** These say what level something got. No guard stepped in. */
export const RATING_SIGNALS: Signal[] = ['server-risk', 'tool-risk'];

export const DECISION_NAMES: Record<ApprovalEntry['decision'], string> = {
  approved: 'Approved',
  denied: 'Denied',
  expired: 'Expired',
  cancelled: 'Cancelled',
};

export const ACTOR_NAMES: Record<NonNullable<CallFacts['approvedBy']> | 'host', string> = {
  window: 'You, in the window',
  terminal: 'A terminal command',
  demo: 'The demo’s script',
  token: 'The agent, with its confirmation token',
  client: 'The agent’s own client',
  allowance: 'An allowance',
  host: 'Gatehouse',
};
