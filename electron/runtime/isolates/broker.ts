import type { CallScope } from './call-scope.ts';
import { admitCommand, runCommand } from './commands/run-command.ts';
import { createFileActions } from './files/file-actions.ts';
import { recordedCommands } from './fixtures.ts';
import { createGuardedFetch } from './network/guarded-fetch.ts';
import { requestSchema, type Answer } from './requests.ts';

export interface Broker {
  answer(request: unknown, body: Buffer): Promise<Answer>;
  /** Resolves when no file action or program is under way. */
  settled(): Promise<unknown>;
}

/** Takes the requests of one call to the guard of their kind. */
export function createBroker(scope: CallScope): Broker {
  const fileAction = createFileActions(scope);
  const guardedFetch = createGuardedFetch(scope);
  const recorded = scope.fixtures && recordedCommands(scope.fixtures);
  let last: Promise<unknown> = Promise.resolve();

  // One at a time, so that a call cannot race its own checks.
  function serially(perform: () => Promise<Answer>): Promise<Answer> {
    const answer = last.then(() => {
      scope.ended.throwIfAborted();
      return perform();
    });
    last = answer.catch(() => undefined);
    return answer;
  }

  return {
    settled: () => last,
    async answer(unchecked, body) {
      const { data: request, error } = requestSchema.safeParse(unchecked);
      if (error) throw new Error(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`)[0]);
      if (request.kind === 'fetch') return guardedFetch(request, body);
      if (request.kind === 'file') {
        const { kind, action, path, to } = request;
        const target = to === undefined ? path : `${path} → ${to}`;
        return scope.record.track({ kind, action, target }, () => serially(() => fileAction(request, body)));
      }
      const target = [request.program, ...request.args]
        .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word)))
        .join(' ');
      return scope.record.track({ kind: 'command', action: 'exec', target }, () =>
        serially(async () => {
          if (!recorded) return runCommand(scope, request, body);
          admitCommand(scope.grants, request);
          return recorded(request);
        }),
      );
    },
  };
}
