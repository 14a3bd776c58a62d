export const RISK_IDS = [
  'MCP01',
  'MCP02',
  'MCP03',
  'MCP04',
  'MCP05',
  'MCP06',
  'MCP07',
  'MCP08',
  'MCP09',
  'MCP10',
] as const;
export type RiskId = (typeof RISK_IDS)[number];

export const COVERAGE_STATUSES = ['Enforced', 'Partial', 'Off'] as const;
export type CoverageStatus = (typeof COVERAGE_STATUSES)[number];

/** Where in the window a cause is fixed. */
export type FixPlace =
  | { screen: 'agent'; name: string; tab?: 'exposure' | 'allowances' | 'hooks' }
  | { screen: 'server'; name: string; tab?: 'settings'; tool?: string }
  | { screen: 'tool'; key: string }
  | { screen: 'agents' | 'servers' | 'move-in' | 'rules' | 'secrets' | 'activity' | 'retention' };

export interface Cause {
  /** Stable, such as `flow-guard-watch`. */
  rule: string;
  /** The best that its row can be while it stands. One that leaves it `Enforced` is only worth knowing. */
  status: CoverageStatus;
  text: string;
  fix: string;
  /** Null if the fix lies outside the window. */
  place: FixPlace | null;
}

export interface RiskDescription {
  id: RiskId;
  title: string;
  threat: string;
  controls: string[];
  limits: string[];
}

export interface CoverageRow extends RiskDescription {
  status: CoverageStatus;
  /** The gravest first. */
  causes: Cause[];
}

export interface Coverage {
  rows: CoverageRow[];
  /** A pause changes no rating: it says what would hold once calls run again. */
  paused: boolean;
  /** The audit chain is being verified, so MCP08 may be about to change. */
  verifying: boolean;
}

export function isLowering({ status }: Cause): boolean {
  return status !== 'Enforced';
}

/** `8 enforced, 2 partial, 0 off`. */
export function describeTally(rows: CoverageRow[]): string {
  return COVERAGE_STATUSES.map(
    (status) => `${rows.filter((row) => row.status === status).length} ${status.toLowerCase()}`,
  ).join(', ');
}
