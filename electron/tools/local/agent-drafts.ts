import { setImmediate } from 'node:timers/promises';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import type { LocalPass } from '#shared/tool-views.ts';
import { cutText } from '../../audit/abridge.ts';
import { UserError } from '../../base/user-error.ts';
import type { RunContext, RunnableTool, ToolRun } from '../../runtime/runnable-tool.ts';
import { runLocalPass } from './local-pass.ts';
import type { Runtime } from './local-tool.ts';
import { readModule } from './read-module.ts';
import { runOffline } from './run-offline.ts';

export const DRAFTING_TOOL = 'tool_draft';

const MOST_TESTS = 20;
const LARGEST_DEFINITION = 256 * 1024;
const LONGEST_MS = 30_000;

type Store = (draft: ToolDefinition, agent: NonNullable<RunContext['agent']>) => void;

/** Completes the built-in `tool_draft`, whose sandboxed code only checks and unwraps the source. */
export function withDrafting(builtIn: RunnableTool, runtime: Runtime, store: Store): RunnableTool {
  const { listing, posture } = builtIn;
  return {
    ...builtIn,
    posture: { ...posture, effect: 'write' },
    listing: { ...listing, annotations: { ...listing.annotations, readOnlyHint: false } },
    async run(args, context) {
      const unwrapped = await builtIn.run(args, context);
      if (unwrapped.report?.ok !== true) return unwrapped;
      const timeout = AbortSignal.timeout(LONGEST_MS);
      const signal = AbortSignal.any([context.signal, timeout]);
      try {
        if (!context.agent) throw new UserError('Only an agent can write a draft this way.');
        const draft = await readDraft(unwrapped.report.text, runtime, signal);
        const pass = await runLocalPass(draft, async (given, fixtures = {}) => {
          // Schemas are checked on the host's own thread, so other work and the time limit need a turn between tests.
          await setImmediate();
          if (signal.aborted) throw new UserError('It was stopped.');
          // Through the gate it would count as a person's test run, and its paths would be looked up on the real disk.
          return runOffline(draft, given, fixtures, runtime.sandbox, signal);
        });
        if (signal.aborted) throw new UserError('It was stopped.');
        store(draft, context.agent);
        return answer('ok', describePass(draft.name, pass));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const why = timeout.aborted ? `It took over ${LONGEST_MS / 1000} seconds.` : error.message;
        return answer('error', `No draft was saved. ${why}`);
      }
    },
  };
}

async function readDraft(code: string, { sandbox }: Runtime, signal: AbortSignal): Promise<ToolDefinition> {
  const module = { entry: 'tool.ts', files: {}, packages: [], bundle: '' };
  const draft = await readModule(sandbox, { code, module }, signal);
  if (draft.tests.length > MOST_TESTS) throw new UserError(`tests: give at most ${MOST_TESTS}.`);
  // Short code can compute a long definition.
  if (JSON.stringify(draft).length > LARGEST_DEFINITION)
    throw new UserError(`With its schemas and tests it is over ${LARGEST_DEFINITION / 1024} KB.`);
  return draft;
}

function describePass(name: string, { passed, cases }: LocalPass): string {
  const lines = cases.map(({ name: test, failure, run }) =>
    [
      failure === null ? `passed: ${test}` : `FAILED: ${test}: ${cutText(failure, 1200)}`,
      ...(failure === null ? [] : (run.report?.accesses ?? [])).flatMap(({ fix }) =>
        fix ? [`  It needs these grants: ${JSON.stringify(fix.change)}`] : [],
      ),
    ].join('\n'),
  );
  const next = passed
    ? 'It cannot be called until a person reviews and publishes it in the Tools screen of Gatehouse.'
    : 'Fix it, and send the whole file again.';
  return [`Saved the draft ${name}.`, ...lines, next].join('\n');
}

function answer(outcome: ToolRun['outcome'], text: string): ToolRun {
  return { outcome, result: { content: [{ type: 'text', text }] } };
}
