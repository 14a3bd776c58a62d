import type { Denial } from '#shared/program-grants.ts';
import { logFailure } from '../../base/user-error.ts';
import { hostOf, listingOf, portOf } from '../network/host-entries.ts';
import { listenersOn } from '../network/listeners.ts';
import type { CallGuard, ProgramEvents, RunningCalls } from './call-guard.ts';
import { directConnectionsIn, fileDenialsIn } from './denials.ts';
import { connectionDenial, isLoopbackName } from './egress.ts';
import type { Layout, Machine, Program } from './make-plan.ts';

const MOST_KEPT = 3;

interface DenialReporterParts {
  program: Program;
  layout: Layout;
  machine: Machine;
  calls: RunningCalls;
  events: ProgramEvents;
  ownPort: () => number | null;
}

/** Tells the running call, and the program's owner, what its sandbox refused. */
export class DenialReporter {
  /** What it was refused outside any call, which may be why it ended. */
  readonly outsideCalls: Denial[] = [];
  readonly #parts: DenialReporterParts;

  constructor(parts: DenialReporterParts) {
    this.#parts = parts;
  }

  /** Reads what the program said went wrong. The text is the program's to choose, so nothing in it may throw. */
  explain(text: string, call?: CallGuard): void {
    try {
      for (const denial of [...this.#ofFiles(text, call), ...this.#ofConnections(text)])
        this.report(denial, call);
    } catch (error) {
      logFailure("read a program's errors", error);
    }
  }

  /** With calls of several agents under way, none is told of what may be another's. */
  report(denial: Denial, known?: CallGuard): void {
    const { calls, events } = this.#parts;
    const call = known ?? (calls.current.size === 1 ? [...calls.current][0] : undefined);
    const kept = this.outsideCalls;
    if (call) call.onDenial(denial);
    else if (kept.length < MOST_KEPT && !kept.some(({ text }) => text === denial.text)) kept.push(denial);
    events.onDenial(denial, call !== undefined);
  }

  #ofFiles(text: string, call: CallGuard | undefined): Denial[] {
    const { program, layout, machine } = this.#parts;
    const paths = call?.paths() ?? [];
    const folders = [...paths, program.command.cwd, ...layout.changeable].slice(0, 4);
    return fileDenialsIn({ text, paths, folders, effect: call?.effect }, layout, machine);
  }

  #ofConnections(text: string): Denial[] {
    const { program, layout, ownPort } = this.#parts;
    if (layout.hasDirectNetwork) return [];
    return directConnectionsIn(text).flatMap((host) => {
      const url = URL.parse(`https://${host}`);
      if (!url || listingOf(url, program.grants.hosts) === 'exact') return [];
      const isLoopback = isLoopbackName(hostOf(url));
      if (isLoopback && listenersOn(portOf(url)).length === 0) return [];
      return connectionDenial(host, isLoopback && portOf(url) === ownPort());
    });
  }
}
