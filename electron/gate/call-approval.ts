import { isDeepStrictEqual } from 'node:util';
import { Deadline } from '../base/deadline.ts';
import type { ApprovalFacts } from '../policy/facts.ts';
import type { CallPaths } from '../state/approvals/call-paths.ts';
import { type ApprovalRequest, type Inbox, APPROVAL_LASTS_MS } from '../state/approvals/inbox.ts';
import type { Target, Call } from './call.ts';

/** One call's share in a request to a person. Identical calls share the request, and only one can use it. */
export class CallApproval {
  readonly request: ApprovalRequest;
  hasWaited = false;
  readonly #inbox: Inbox;
  readonly #paths: CallPaths;
  /** Set once this call has used it. An agent that keeps its own slots full must not save an approval for later. */
  #expiry: Deadline | undefined;

  constructor(request: ApprovalRequest, inbox: Inbox, paths: CallPaths) {
    this.request = request;
    this.#inbox = inbox;
    this.#paths = paths;
  }

  facts({ tool, args }: Target, { gone }: Pick<Call, 'gone'> = {}): ApprovalFacts {
    this.#inbox.sweep();
    const { by, note, paths } = this.request;
    let { state } = this.request;
    if (this.#expiry) state = this.#expiry.hasPassed ? 'expired' : 'approved';
    // It is left for the agent's next call: nothing runs for a caller that has gone.
    else if (state === 'approved' && gone?.aborted === true) state = 'waiting';
    return { state, by, note, havePathsMoved: !isDeepStrictEqual(paths, this.#paths.ofCall(tool, args)) };
  }

  use(): void {
    if (this.#expiry) return;
    this.#inbox.use(this.request);
    this.#expiry = new Deadline(APPROVAL_LASTS_MS);
  }
}
