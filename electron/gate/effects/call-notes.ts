import { messageOf } from '../../base/user-error.ts';
import type { CallFacts } from '../../policy/facts.ts';
import type { Recording } from '../../snapshots/recordings.ts';
import type { Snapshots } from '../../snapshots/snapshots.ts';
import { AUTHOR } from '../../state/agents/identities.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import type { Conversations } from '../../state/exposure/conversations.ts';
import type { Exposures } from '../../state/exposure/exposures.ts';
import { addressesIn, onlyFollows } from '../../state/exposure/following.ts';
import type { Call, Target } from '../call.ts';
import type { FactFinder } from '../find-facts.ts';
import type { PrivateSources } from './private-sources.ts';

interface CallNotesParts {
  exposures: Exposures;
  conversations: Conversations;
  sources: PrivateSources;
  snapshots: Snapshots;
  paths: CallPaths;
  facts: FactFinder;
}

/** Records what must be known of a call before it runs: the files that it can change, and what it reads and sends. */
export class CallNotes {
  readonly #parts: CallNotesParts;

  constructor(parts: CallNotesParts) {
    this.#parts = parts;
  }

  /** A test run writes to a scratch folder. */
  foldersToSnapshot({ principal, tool }: Target, { effect }: CallFacts): string[] {
    const { paths } = this.#parts;
    const isPlainRead =
      effect === 'read' && tool.posture.effect === 'read' && tool.posture.approval !== 'auto';
    return isPlainRead || principal === AUTHOR ? [] : [...paths.writableBy(tool), ...paths.homeOf(tool)];
  }

  /** Returns why, if there is no snapshot. */
  async snapshot(
    { principal, tool }: Target,
    folders: string[],
    callId: string,
    signal: AbortSignal,
  ): Promise<Recording | string> {
    const { snapshots, conversations } = this.#parts;
    try {
      const conversation = conversations.idOf(principal);
      return await snapshots.begin({
        callId,
        conversation,
        agent: principal.name,
        tool: tool.listing.name,
        startsProcesses: tool.posture.effect === 'execute',
        isShared: tool.client !== undefined,
        folders,
        signal,
      });
    } catch (error) {
      return messageOf(error);
    }
  }

  followsLinks({ principal, tool, args }: Target): boolean {
    const mayFollow =
      tool.machine !== undefined && (tool.posture.effect === 'read' || tool.machine.isBrowser);
    return mayFollow && onlyFollows(this.#parts.exposures.journalOf(principal), tool.listing, args);
  }

  approveDeletions({ principal }: Target): void {
    this.#parts.conversations.approveDeletions(principal);
  }

  /** Returns the private sources that the call reads. */
  noteSources(target: Target, call: CallFacts, { feature }: Call, callId: string): string[] {
    const { conversations, sources, facts } = this.#parts;
    if (target.principal === AUTHOR || (feature && feature.method !== 'resources/read')) return [];
    const read = sources.readBy(target, call);
    // Once it is in a file, a push under an allowance would carry it out.
    const kind = call.effect !== 'read' && !call.leavesMachine && facts.hiddenCredentialIn(target);
    const written = kind ? [`a credential (${kind}) that it wrote in the call ${callId.slice(0, 8)}`] : [];
    conversations.noteSources(target.principal, [...read, ...written]);
    return read;
  }

  /** Tells the flow guard of a call that is about to run. Dispose of it once the result has been filtered. */
  noteStart(
    { principal, tool, args }: Target,
    { feature }: Call,
    restored: Map<string, string>,
  ): Disposable | null {
    const { exposures } = this.#parts;
    // A client lists resources of its own accord, and an empty list exposes nobody.
    if (principal === AUTHOR || feature?.method === 'resources/list') return null;
    const journal = exposures.journalOf(principal);
    for (const [placeholder, value] of restored) {
      const kind = /^\[credential:([\w-]+)/.exec(placeholder)?.[1];
      if (kind) journal.placeholders.writtenBack.learn(kind, value);
    }
    const { labels, effect } = tool.posture;
    journal.hasRunCommand ||=
      effect === 'execute' && (tool.source === 'local' || tool.machine?.isBrowser === false);
    const addresses = effect === 'read' && labels.includes('outbound') ? addressesIn(args) : [];
    const contacted = new Set<unknown>(addresses);
    const words = JSON.stringify(args, (_key, value: unknown) => (contacted.has(value) ? undefined : value));
    journal.noteSent(words, addresses, exposures.received(principal).length > 0);
    return labels.includes('untrusted') ? exposures.expect(principal, tool.listing.name) : null;
  }
}
