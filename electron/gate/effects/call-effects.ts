import { dirname } from 'node:path';
import { placesIn } from '#shared/argument-places.ts';
import { readCommandGrant } from '#shared/command-grants.ts';
import { lineageOf, isWithin } from '../../base/paths.ts';
import { branchesOf, repositoryRootOf } from '../../base/repositories.ts';
import type { CallFacts } from '../../policy/facts.ts';
import { type CallEffect, effectOfCall } from '../../scanning/effects/call-effect.ts';
import { UNKNOWN } from '../../scanning/effects/calls/git.ts';
import { worstOf } from '../../scanning/effects/calls/irreversible.ts';
import { judgeArgv } from '../../scanning/effects/calls/shell.ts';
import { isRebuildable } from '../../snapshots/scan/left-out.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import { declaredArguments } from '../../state/approvals/declared-arguments.ts';
import type { Exposures } from '../../state/exposure/exposures.ts';
import { onlyFollows } from '../../state/exposure/following.ts';
import type { Target } from '../call.ts';
import { typesIntoPage, type BrowserPages } from '../sandbox/browser-pages.ts';

/** At what point a call is judged. */
export interface Moment {
  /** It is running, and connects to this `HOST:PORT`. */
  host?: string | undefined;
  snapshotFailure?: string | undefined;
}

export interface JudgedCall extends CallFacts {
  /** What a contained call would do for good on another machine. It is asked about when it connects. */
  onceConnected?: string | undefined;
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

  of(target: Target, { host, ...moment }: Moment = {}): JudgedCall {
    const { posture, machine } = target.tool;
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
    const snapshotFailure =
      moment.snapshotFailure ??
      (posture.isContained && effect !== 'read' ? this.#leftOutIn(target) : undefined);
    const isUndoable = posture.isContained && snapshotFailure === undefined;
    // What a contained call does elsewhere is asked about when it connects.
    const isForGood = posture.isContained ? !isUndoable && irreversible?.isLocal : !isWidened || !machine;
    return {
      effect,
      sends,
      leavesMachine: sends || (effect !== 'read' && mayWriteElsewhere(target)),
      isUndoable,
      snapshotFailure: posture.isContained ? snapshotFailure : undefined,
      irreversible: isForGood ? irreversible?.what : undefined,
      onceConnected: posture.isContained && irreversible?.isLocal === false ? irreversible.what : undefined,
      host: isPage && typesIntoPage(target.tool) ? this.#pages.hostOf(target) : undefined,
    };
  }

  /** A local tool's effect follows from its grants, and only one that can send data out is judged further. */
  #fromArguments({ tool, args }: Target): CallEffect {
    const { posture, listing, source, id } = tool;
    const isLocal = source === 'local';
    const isTaken =
      'definition' in tool ||
      (tool.client?.facts && posture.effect !== 'execute') ||
      (isLocal && (posture.isContained || posture.effect === 'read'));
    const granted = isLocal ? irreversibleAmong(tool.grants?.commands ?? []) : undefined;
    if (isTaken) return { effect: posture.effect, irreversible: granted ?? null };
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
    return {
      effect: isLocal ? posture.effect : effect,
      irreversible: worstOf([irreversible ?? undefined, granted]) ?? null,
    };
  }

  /** A click on a page that was typed into is judged when it connects. */
  #sendsToPage({ principal, tool, args }: Target): boolean {
    if (typesIntoPage(tool)) return true;
    const namesAddress = placesIn(args).some(({ role }) => role === 'host');
    return namesAddress && !onlyFollows(this.#exposures.journalOf(principal), tool.listing, args);
  }

  /** A command's own writes there are not seen, but one that the arguments name is. */
  #leftOutIn({ tool, args }: Target): string | undefined {
    if (tool.posture.effect === 'execute') return undefined;
    const granted = this.#paths.writableBy(tool);
    const folder = this.#paths
      .ofCall(tool, args)
      .flatMap(({ real }) => lineageOf(dirname(real)))
      .find((path) => granted.some((root) => root !== path && isWithin(root, path)) && isRebuildable(path));
    return folder && `Snapshots leave out ${folder}.`;
  }
}

/** Any call may run any of a tool's exact commands. What a `*` stands for is judged when the command starts. */
export function irreversibleAmong(commands: string[]) {
  return worstOf(
    commands
      .map(readCommandGrant)
      .filter(({ isOpen }) => !isOpen)
      .map(({ words }) => judgeArgv(words, () => ({ current: [UNKNOWN], defaultBranch: null }))),
  );
}

/** Nothing tells where a server with no sandbox writes, unless the call names a file. */
function mayWriteElsewhere({ tool, args }: Target): boolean {
  if (tool.source === 'local' || tool.posture.isContained) return false;
  const namesFile = placesIn(declaredArguments(tool, args)).some(
    ({ role, text }) => role === 'file' && /^[/~]/.test(text),
  );
  return tool.machine?.isConfined !== false || !namesFile;
}
