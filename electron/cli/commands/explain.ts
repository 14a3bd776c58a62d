import type { Command } from 'commander';
import type { Arguments } from '#shared/tool-definition.ts';
import { parseArguments } from '../common/option-values.ts';
import { oneLine, type Output } from '../common/output.ts';
import { withControl } from '../common/with-control.ts';

export function addExplainCommand(program: Command, output: Output): void {
  program
    .command('explain <tool>')
    .description('say whether a call would be allowed, need approval or be denied, and why; runs nothing')
    .option('--agent <name>', 'who would make the call', 'default')
    .option(
      '--args <json>',
      'its arguments; without them, the rules about arguments are left out',
      parseArguments,
    )
    .action(async (tool: string, { agent, args }: { agent: string; args?: Arguments }) => {
      const explained = await withControl((control) =>
        control.agents.explain.query({ name: agent, tool, arguments: args && JSON.stringify(args) }),
      );
      const lines = explained.reasons.map(
        ({ rule, watched, message }) => `  ${rule}${watched ? ' (only recorded)' : ''}: ${oneLine(message)}`,
      );
      output.print(explained, [
        explained.decision,
        ...(lines.length > 0 ? lines : ['  No rule denies it or asks about it.']),
      ]);
    });
}
