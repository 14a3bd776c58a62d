import { placesIn } from '#shared/argument-places.ts';
import type { CallFacts } from '../../policy/facts.ts';
import { type CallEffect, effectOfCall } from '../../scanning/effects/call-effect.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import type { Exposures } from '../../state/exposure/exposures.ts';
import { onlyFollows } from '../../state/exposure/following.ts';
import type { Target } from '../call.ts';
import { typesIntoPage, type BrowserPages } from '../sandbox/browser-pages.ts';
import { branchesOf, repositoryRootOf } from './repositories.ts';

/** At what point a call is judged. */
export interface Moment {
  /** It is running, and connects to this `HOST:PORT`. */
  host?: string | undefined;
  snapshotFailure?: string | undefined;
}

export interface JudgedCall extends CallFacts {
  /** The `HOST:PORT` that it connects to, or of the page that it types into. */
  host?: string | undefined;
}

/** Works out what one call does, from its arguments and its sandbox. */
export class CallEffects {
  readonly #paths: CallPaths;
  readonly #pages: BrowserPages;
  readonly #exposures: Exposures;

  constructor(paths: CallPaths, pages: BrowserPages, exposures: Exposures) {
    this.#paths = paths;
    this.#pages = pages;
    this.#exposures = exposures;
  }

  of(target: Target, { host, snapshotFailure }: Moment = {}): JudgedCall {
    const { posture, machine, source } = target.tool;
    const { effect, irreversible } = this.#fromArguments(target);
    if (host !== undefined) {
      // A delete in a contained server seems local until that server connects.
      const what = irreversible?.what;
      return { effect, sends: true, leavesMachine: true, isUndoable: false, irreversible: what, host };
    }

    const isPage = posture.isContained && machine?.isBrowser === true;
    const isWidened = posture.effect === 'read' && effect !== 'read';
    const isNarrowed = posture.effect !== 'read' && effect === 'read';
    const namesHost = () => placesIn(target.args).some(({ role }) => role === 'host');
    const sends = isPage
      ? this.#sendsToPage(target)
      : posture.labels.includes('outbound') && (!isNarrowed || namesHost());
    const isUndoable = posture.isContained && snapshotFailure === undefined;
    // What a contained call does elsewhere is asked about when it connects.
    const isForGood = posture.isContained ? !isUndoable && irreversible?.isLocal : !isWidened || !machine;
    return {
      effect,
      sends,
      leavesMachine:
        sends ||
        (effect !== 'read' &&
          source !== 'local' &&
          machine?.isConfined !== true &&
          !this.#namesFiles(target)),
      isUndoable,
      snapshotFailure: posture.isContained ? snapshotFailure : undefined,
      irreversible: isForGood ? irreversible?.what : undefined,
      host: isPage && typesIntoPage(target.tool) ? this.#pages.hostOf(target) : undefined,
    };
  }

  /** A local tool's effect follows from its grants, and only one that can send data out is judged further. */
  #fromArguments({ tool, args }: Target): CallEffect {
    const { posture, listing, source, id } = tool;
    const isLocal = source === 'local';
    const isTaken = 'definition' in tool || (isLocal && (posture.isContained || posture.effect === 'read'));
    if (isTaken) return { effect: posture.effect, irreversible: null };
    const { effect, irreversible } = effectOfCall({
      name: id.slice(source.length + 1),
      description: listing.description,
      inputSchema: listing.inputSchema,
      effect: posture.effect,
      args,
      isContained: posture.isContained,
      isReadOnlyConnection: tool.isReadOnlyConnection === true,
      repository: () => {
        const named = this.#paths.ofCall(tool, args).flatMap(({ real }) => repositoryRootOf(real) ?? []);
        const [root, another] = new Set(named);
        return root !== undefined && another === undefined ? branchesOf(root) : undefined;
      },
    });
    return { effect: isLocal ? posture.effect : effect, irreversible };
  }

  /** A click on a page that was typed into is judged when it connects. */
  #sendsToPage({ principal, tool, args }: Target): boolean {
    if (typesIntoPage(tool)) return true;
    const namesAddress = placesIn(args).some(({ role }) => role === 'host');
    return namesAddress && !onlyFollows(this.#exposures.journalOf(principal), tool.listing, args);
  }

  #namesFiles({ tool, args }: Target): boolean {
    return (
      tool.machine !== undefined &&
      placesIn(args).some(({ role, text }) => role === 'file' && /^[/~]/.test(text))
    );
  }
}
