import { InvalidArgumentError, type Command } from 'commander';
import { countOf } from '#shared/count.ts';
import { mistakesError } from '../../policy/user-rules/read-yaml.ts';
import { fail, table, type Output } from '../common/output.ts';
import { readInputFile } from '../common/read-input.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

export function addRulesCommands(program: Command, output: Output): void {
  const rules = program
    .command('rules')
    .description('allow, ask about or deny calls ahead of time, with a YAML file');
  const read = async (name: string) => ({ name, text: await readInputFile(name) });
  const warnOf = (patterns: string[]) =>
    output.aside(patterns.map((pattern) => `No tool here matches ${pattern}.`));

  rules
    .command('check <file>')
    .description('find mistakes and run the examples; exits 1 on a wrong one')
    .action(async (name: string) => {
      const file = await read(name);
      const checked = await withControl((control) => control.rules.check.query(file));
      output.print(
        checked,
        checked.ok
          ? `No mistakes in ${name}: ${countOf(checked.rules, 'rule')}, ${countOf(checked.examples, 'example')}.`
          : [],
      );
      if (checked.ok) warnOf(checked.unknownTools);
      else fail(mistakesError(name, checked.mistakes).message);
    });

  rules
    .command('apply <file>')
    .description('replace all your rules with those in the file; needs approval if that allows more')
    .action(async (name: string) => {
      const file = await read(name);
      const applied = await withControl((control) =>
        awaitingApproval(control, () => control.rules.replace.mutate(file)),
      );
      output.print(applied, [
        ...applied.widenings,
        applied.changed ? `Applied ${countOf(applied.rules, 'rule')}.` : 'These rules are already applied.',
      ]);
      warnOf(applied.unknownTools);
    });

  rules
    .command('show')
    .description('print the rules that apply, as a file')
    .action(async () => {
      const { text, rules: applied } = await withControl((control) => control.rules.get.query());
      output.print({ rules: applied }, text.replaceAll('\r\n', '\n').trimEnd());
    });

  rules
    .command('replay <file>')
    .description(
      'list the logged calls that the rules in the file would have decided differently; changes nothing',
    )
    .option('--days <number>', 'how far back to look (default: 30)', daysOf)
    .action(async (name: string, { days }: { days?: number }) => {
      const file = await read(name);
      const replayed = await withControl((control) => control.rules.replay.query({ ...file, days }));
      const rows = replayed.changes.map(({ at, agent, tool, host, before, after, rule }) => [
        at,
        agent,
        host === null ? tool : `${tool} to ${host}`,
        before,
        after,
        rule ?? '-',
      ]);
      const header = ['TIME', 'AGENT', 'TOOL', 'WAS', 'WOULD BE', 'RULE'];
      output.print(replayed, [
        ...(rows.length > 0 ? table(header, rows, '') : []),
        `${replayed.changed} of ${countOf(replayed.calls, 'call')} would have been decided differently.`,
      ]);
    });
}

function daysOf(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Give a number of days above 0.');
  return Number(text);
}
