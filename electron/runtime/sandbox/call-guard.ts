import type { Effect } from '#shared/posture.ts';
import type { Denial } from '#shared/program-grants.ts';
import type { ConnectionFacts } from '../../policy/facts.ts';
import type { ProtectedChange } from './protected-files.ts';

/**
 * A signal allows the connection until it aborts. The rest refuse it: without asking, after asking a person,
 * or as a browser's background traffic, which is not worth a mention.
 */
export type Verdict = AbortSignal | 'denied' | 'not-approved' | 'ignored';

/** How a sandbox reaches the gate about one running call. */
export interface CallGuard {
  readonly effect: Effect;
  /** The absolute paths that its arguments name. */
  paths(): string[];
  /** Whether a connection to this `host:port` is likely its own, if several calls run at once. */
  expects(host: string): boolean;
  /** Whether a rule of the user's has a say on this connection, though its host is granted. */
  isRuled(connection: ConnectionFacts): boolean;
  /** For a host that is not granted. It may be asked after the call has ended. */
  judgeConnection(connection: ConnectionFacts): Promise<Verdict>;
  /** Why the user's rules stop a command that a local tool is about to start, if they do. */
  refusalOf(command: string[]): string | undefined;
  onDenial(denial: Denial): void;
  onPutBack(change: ProtectedChange): void;
}

/** The calls that one program is working on. */
export interface RunningCalls {
  current: Set<CallGuard>;
  /** The latest, even if it has ended. */
  last: CallGuard | undefined;
}

export interface ProgramEvents {
  onDenial(denial: Denial, isInCall: boolean): void;
  /** For a change made outside any call. */
  onPutBack(change: ProtectedChange): void;
}
