import { isAbsolute } from 'node:path';
import { placesIn } from '#shared/argument-places.ts';
import type { Effect } from '#shared/posture.ts';
import type { Denial } from '#shared/program-grants.ts';
import { messageOf, logFailure } from '../../base/user-error.ts';
import type { ConnectionFacts } from '../../policy/facts.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';
import type { CallGuard, Verdict } from '../../runtime/sandbox/call-guard.ts';
import type { ProtectedChange } from '../../runtime/sandbox/protected-files.ts';
import { AUTHOR } from '../../state/agents/identities.ts';
import { addressesIn } from '../../state/exposure/following.ts';
import type { Notice } from '../call.ts';
import { isBrowsersOwn, type Page, type BrowserPages } from './browser-pages.ts';
import { type ConnectionJudge, type RunningCall } from './connections.ts';
import type { ProtectedChanges } from './protected-changes.ts';

const MOST_NOTICES = 8;
/** Made once, since the default reason takes a stack trace for every call. */
const ENDED = new DOMException('The call has ended.', 'AbortError');

/** Follows what a sandboxed program does in one call, and gathers what its agent must be told of that. */
export class CallWatch implements CallGuard, Disposable {
  effect: Effect;
  readonly #running: RunningCall;
  readonly #judge: ConnectionJudge;
  readonly #changes: ProtectedChanges;
  readonly #page: Page | undefined;
  readonly #ended = new AbortController();
  readonly #notices = new Map<string, Notice>();
  /** A program opens many connections to one host, and a person is asked once. */
  readonly #verdicts = new Map<string, Promise<Verdict>>();

  constructor(
    running: Omit<RunningCall, 'ended'>,
    judge: ConnectionJudge,
    changes: ProtectedChanges,
    pages: BrowserPages,
  ) {
    const { permit } = running;
    this.effect = permit.tool.posture.effect;
    this.#running = { ...running, ended: this.#ended.signal };
    this.#judge = judge;
    this.#changes = changes;
    this.#page = permit.tool.machine?.isBrowser ? pages.enter(permit, this.#namedHosts()[0]) : undefined;
  }

  paths(): string[] {
    return Array.from(placesIn(this.#running.permit.args))
      .filter(({ text, isProse }) => !isProse && isAbsolute(text))
      .map(({ text }) => text)
      .slice(0, 20);
  }

  expects(host: string): boolean {
    return this.#verdicts.has(host) || this.#namedHosts().includes(host);
  }

  isRuled(connection: ConnectionFacts): boolean {
    return this.#judge.isRuled(connection, this.#running.permit);
  }

  refusalOf(command: string[]): string | undefined {
    return this.#judge.refusalOf(command, this.#running);
  }

  async judgeConnection(connection: ConnectionFacts): Promise<Verdict> {
    const { host, isPrivate } = connection;
    const page = this.#page;
    const isBrowser = this.#running.permit.tool.machine?.isBrowser === true;
    if (isBrowser && host !== page?.host && isBrowsersOwn(host)) return 'ignored';
    // A link is judged again if its name turns out to be private.
    const isRejudged = isPrivate && this.#running.permit.isLink && !this.#ended.signal.aborted;
    if (page && (host !== page.host || (page.opened && !isRejudged))) {
      // What a page brings in waits for the page itself.
      const isOpen = (await page.opened) === true;
      if (!isOpen && host !== page.host && !isPrivate) return 'ignored';
      const mayRead =
        isOpen && (!page.isTyped || (await this.#verdicts.get(page.host)) instanceof AbortSignal);
      if (mayRead && (host === page.host || !isPrivate)) return this.#forPage(connection, page);
    }
    if (this.#ended.signal.aborted || (isBrowser && !page && !isPrivate))
      return isBrowser ? 'ignored' : 'denied';

    const key = isRejudged ? `private ${host}` : host;
    const verdict = this.#verdicts.get(key) ?? this.#ask(connection);
    this.#verdicts.set(key, verdict);
    if (page?.host === host && !page.isTyped) {
      page.wasRuled = this.isRuled(connection);
      page.opened = verdict.then((given) => given instanceof AbortSignal);
      return (await page.opened) ? page.lease : verdict;
    }
    return verdict;
  }

  onDenial({ text, grant }: Denial): void {
    const { source, client } = this.#running.permit.tool;
    const advice =
      !grant || source === 'local' || (client && grant.kind === 'secretFiles')
        ? 'Do not work around this.'
        : (client?.advice ?? "The user can grant it on the server's page in Gatehouse.");
    this.#note(
      { outcome: 'blocked', text: `${text} was denied by its sandbox. ${advice}`, onlyIfFailed: true },
      `${text} was denied`,
    );
  }

  onPutBack(change: ProtectedChange): void {
    const { permit } = this.#running;
    const paths = change.files
      .slice(0, 10)
      .map(({ path }) => path)
      .join(', ');
    const waits = this.#changes.hold(change, permit, this.#running.record.callId);
    const next = waits
      ? "The change waits for the user's approval in the Gatehouse window, and is made once they give it. Do not repeat it."
      : 'Tell the user.';
    const text =
      change.failure === undefined
        ? `It changed the protected ${paths}, which was put back. ${next}`
        : `It changed the protected ${paths}, which could not be put back. Tell the user.`;
    this.#note({ outcome: 'blocked', text }, `A change to ${paths} was put back`);
  }

  /** From now on a change to a protected file is judged at once, and not when the call ends. */
  detach(): void {
    this.effect = 'read';
  }

  /** Ends the call's connections, and returns what happened in it. */
  async finish(): Promise<Notice[]> {
    this.#ended.abort(ENDED);
    if (this.#verdicts.size > 0) await Promise.all(this.#verdicts.values());
    return [...this.#notices.values()];
  }

  [Symbol.dispose](): void {
    this.#ended.abort(ENDED);
  }

  #forPage(connection: ConnectionFacts, page: Page): Verdict {
    const { decision } = this.#judge.decide(
      {
        ...connection,
        isForOpenPage: true,
        isNamedInApproval: page.wasRuled && connection.host === page.host,
      },
      { ...this.#running.permit, args: {} },
    );
    if (decision !== 'allow') return 'ignored';
    return page.isTyped ? this.#ended.signal : page.lease;
  }

  async #ask(connection: ConnectionFacts): Promise<Verdict> {
    const { permit } = this.#running;
    const { host } = connection;
    const isNamed = this.#namedHosts().includes(host);
    const facts = {
      ...connection,
      isInCall: permit.principal !== AUTHOR,
      isLink: permit.isLink && isNamed,
      isNamedInApproval: permit.isApproved && (isNamed || host === this.#page?.host),
    };
    const notice = await this.#judge.judge(facts, this.#running).catch((error: unknown): Notice => ({
      outcome: 'blocked',
      text: `Its connection to ${host} was denied. ${messageOf(error)}`,
    }));
    if (!notice) return this.#ended.signal;
    // A browser takes the proxy's refusal for a page, and a careless server for a message sent.
    const isPurpose =
      isNamed || placesIn(permit.args).some(({ role, isProse }) => role === 'recipient' && !isProse);
    this.#note(
      { ...notice, onlyIfFailed: notice.outcome !== 'pending' && !isPurpose },
      notice.outcome === 'blocked' ? notice.text : undefined,
    );
    return 'not-approved';
  }

  #note(notice: Notice, signal: string | undefined): void {
    if (this.#notices.has(notice.text) || this.#notices.size >= MOST_NOTICES) return;
    this.#notices.set(notice.text, notice);
    try {
      if (signal !== undefined) this.#running.record.signal('sandbox-block', signal);
    } catch (error) {
      logFailure('record a denied access', error);
    }
  }

  #namedHosts(): string[] {
    return addressesIn(this.#running.permit.args).map((address) => {
      const url = new URL(address);
      return `${hostOf(url)}:${portOf(url)}`;
    });
  }
}
