import type { Effect } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { effectOfCall } from '../../scanning/effects/call-effect.ts';
import { UNKNOWN } from '../../scanning/effects/calls/git.ts';
import { plainReadsIn } from '../../scanning/effects/calls/plain-reads.ts';
import { judgeArgv } from '../../scanning/effects/calls/shell.ts';

const DESTROYS = /delete|discard|reset|force|cannot be checked/;
const ADMINISTERS = /permissions|visibility|credentials|payment/;

/** What a call that runs a command, code or a query may do, so that a rule against deletes holds for `rm` too. */
export function possibleEffectsOf(
  { listing }: RunnableTool,
  args: Arguments,
  lines: string[],
  commands: string[][],
): Effect[] {
  const reads = lines.flatMap((line) => plainReadsIn(line) ?? []);
  if (reads.length > 0 && reads.length === commands.length) return ['execute', 'read'];
  const whole = effectOfCall({
    ...listing,
    args,
    effect: 'execute',
    isContained: false,
    isReadOnlyConnection: false,
  });
  // The call as a whole is judged by its worst command alone.
  const each = commands.map((words) => judgeArgv(words, () => ({ current: [UNKNOWN], defaultBranch: null })));
  const found = [whole.irreversible, ...each].map((one) => one?.what).join();
  const effects: Effect[] = ['execute', 'read', 'write'];
  if (DESTROYS.test(found)) effects.push('destroy');
  if (ADMINISTERS.test(found)) effects.push('admin');
  return effects;
}
