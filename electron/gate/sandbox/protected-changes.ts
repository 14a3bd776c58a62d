import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Risk } from '#shared/levels.ts';
import type { Limits } from '#shared/limits.ts';
import { cutText } from '../../audit/abridge.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { sha256 } from '../../base/tokens.ts';
import { logFailure } from '../../base/user-error.ts';
import { decide, describeReason } from '../../policy/decide.ts';
import { NO_AGENT } from '../../policy/reach.ts';
import type { FileChange, ProtectedChange } from '../../runtime/sandbox/protected-files.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Snapshots } from '../../snapshots/snapshots.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import type { Inbox, BoundCall } from '../../state/approvals/inbox.ts';
import type { Conversations } from '../../state/exposure/conversations.ts';
import { homePaths } from '../../storage/home.ts';
import { boundCallOf, type Target } from '../call.ts';

const DIFF_MS = 500;
/** Another agent's call may hold the folder, and a person is waiting. */
const SNAPSHOT_WAIT_MS = 10_000;
const RISK: Risk = {
  inherent: 'L5',
  effective: 'L5',
  reasons: [{ level: 'L5', text: 'Changes a file that runs or instructs outside any sandbox' }],
};

interface ProtectedChangesParts {
  home: string;
  isUnattended: boolean;
  inbox: Inbox;
  audit: AuditLog;
  mask: Mask;
  limits: Limits;
  snapshots: Snapshots;
  conversations: Conversations;
  paths: CallPaths;
}

/** Puts a change to protected files, which has been undone, to a person. */
export class ProtectedChanges {
  readonly #parts: ProtectedChangesParts;

  constructor(parts: ProtectedChangesParts) {
    this.#parts = parts;
  }

  /** For a change that a server made outside any call. */
  holdForServer(server: string, change: ProtectedChange): void {
    const summary = `The server ${server} changed ${change.files.map(({ path }) => path).join(', ')} outside any call, which was put back`;
    this.#ask(
      change,
      { principalId: `server ${server}`, toolName: server, fingerprint: '', setup: '', args: {} },
      `(server ${server})`,
    );
    try {
      this.#parts.audit.append({
        type: 'signal',
        signal: 'sandbox-block',
        summary: cutText(this.#parts.mask.text(summary), 1000),
      });
    } catch (error) {
      logFailure('record a change to a protected file', error);
    }
  }

  /** False if no prompt could be made. */
  hold(change: ProtectedChange, target: Target, callId: string = randomUUID()): boolean {
    const conversation = this.#parts.conversations.find(target.principal)?.id;
    const apply = async () => {
      const recording =
        conversation === undefined ? undefined : await this.#record(target, callId, conversation);
      await change.apply().finally(() => recording?.end());
    };
    return this.#ask({ ...change, apply }, boundCallOf(target), target.principal.name);
  }

  /** So that it can be undone with the call's other changes. It was approved, so it is made even with no snapshot. */
  #record({ principal, tool }: Target, callId: string, conversation: string) {
    const { snapshots, paths } = this.#parts;
    const folders = paths.writableBy(tool);
    const signal = AbortSignal.timeout(SNAPSHOT_WAIT_MS);
    return snapshots
      .begin({ callId, conversation, agent: principal.name, tool: tool.listing.name, folders, signal })
      .catch((error: unknown) => logFailure('take a snapshot before an approved change', error));
  }

  #ask(change: ProtectedChange, call: BoundCall, agent: string): boolean {
    const { inbox, mask, limits, isUnattended } = this.#parts;
    const open = inbox.openOf(call.principalId);
    const diff = change.files.map(diffOf).join('');
    if (open.some((request) => request.change?.diff === diff)) return true;
    const { decision, reasons } = decide(
      {
        protectedFiles: change.files.map(({ path }) => path),
        isUnattended,
        waiting: { approvals: open.length, confirmations: 0 },
      },
      { ...NO_AGENT, limits },
    );
    const copies = this.#keepCopies(change.files, diff);
    if (decision !== 'ask' || change.failure !== undefined) return false;
    const said = [
      ...reasons.map(describeReason),
      'If this was your own edit, approve to get it back.',
      ...(copies ? [`A copy of the change is kept in ${copies}.`] : []),
    ];
    inbox.add(
      { ...call, paths: [], change: { diff, apply: () => change.apply() } },
      {
        agent,
        subject: null,
        description: '',
        risk: RISK,
        reasons: said.map((text) => mask.text(text)),
        askedFor: ['protected-change'],
        exposed: false,
        message: '',
        preview: null,
        privateText: [],
        allowance: null,
        ruleDraft: null,
      },
    );
    return true;
  }

  /** The user may have edited the file at that same moment, and a prompt expires. */
  #keepCopies(files: FileChange[], diff: string): string | undefined {
    const folder = join(homePaths(this.#parts.home).setAside, 'protected', sha256(diff).slice(0, 12));
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(folder, 'change.diff'), diff);
      for (const [index, { path, after }] of files.entries())
        if (after?.bytes) writeFileSync(join(folder, `${index + 1}-${basename(path)}`), after.bytes);
      return folder;
    } catch (error) {
      logFailure('keep a copy of a change to a protected file', error);
      return undefined;
    }
  }
}

function diffOf({ path, before, after }: FileChange): string {
  const [was, now] = [textOf(before), textOf(after)];
  const names = [before ? path : '/dev/null', after ? path : '/dev/null'] as const;
  const options = { timeout: DIFF_MS, context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch =
    createTwoFilesPatch(...names, was, now, undefined, undefined, options) ??
    `--- ${names[0]}\n+++ ${names[1]}\n${now.replaceAll(/^/gm, '+')}\n`;
  const becomesRunnable = after?.bytes && (after.mode & ~(before?.mode ?? 0) & 0o100) !== 0;
  return becomesRunnable ? `${patch}(${path} becomes executable)\n` : patch;
}

function textOf(state: FileChange['before']): string {
  if (!state) return '';
  if (state.link !== undefined) return `(a link to ${state.link})\n`;
  if (!state.bytes) return '(a file that is too large to show)\n';
  return isUtf8(state.bytes) ? state.bytes.toString() : `(${state.bytes.length} bytes that are not text)\n`;
}
