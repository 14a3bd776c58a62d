import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { Document, visit } from 'yaml';
import { countOf } from '#shared/count.ts';
import { UserError } from '../../base/user-error.ts';
import { escapeControls, fail, notify, type Output } from '../common/output.ts';
import { readSetUpFile } from '../common/read-input.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';
import { planLines, shortfallLines } from '../reports/set-up-report.ts';

interface ApplyOptions {
  check?: boolean;
  yes?: boolean;
}

export function addConfigCommands(program: Command, output: Output): void {
  const config = program.command('config').description('share servers, agents, rules and tools as one file');

  config
    .command('export')
    .description('print the set-up as YAML, with secrets by name only')
    .action(async () => {
      const { file, notes } = await withControl((control) => control.config.export.query());
      output.printFile(program.opts().json === true ? `${JSON.stringify(file, null, 2)}\n` : yamlOf(file));
      for (const note of notes) notify(note);
    });

  config
    .command('apply')
    .description('show what a set-up file would change, ask once, and change it')
    .argument('<file>', 'YAML or JSON; - for standard input')
    .option('--check', 'change and start nothing, and exit 1 if the set-up differs from the file')
    .option('--yes', 'do not ask in the terminal; a running host still asks in its window')
    .action((path: string, options: ApplyOptions) => apply(path, options, output));
}

async function apply(path: string, { check, yes }: ApplyOptions, output: Output): Promise<void> {
  const source = await readSetUpFile(path);
  const [{ basis, ...plan }, { needsYesInWindow }] = await withControl((control) =>
    Promise.all([control.config.plan.query(source), control.host.status.query()]),
  );
  const { changes, missingSecrets } = plan;
  if (check === true) {
    const ok = changes.length === 0 && plan.withheld.length === 0;
    output.print({ ok, ...plan }, [...planLines(plan), ...shortfallLines(plan)]);
    if (!ok) fail(`The set-up differs from ${source.name}.`);
    return;
  }

  const asksHere = changes.length > 0 && !needsYesInWindow && yes !== true && process.stdin.isTTY;
  // Beside the question, so that it is seen with --json or a redirected output too.
  if (asksHere) notify(planLines(plan).join('\n'));
  else output.printForPeople(planLines(plan));
  if (asksHere) await requireYes(`Make ${countOf(changes.length, 'change')}?`);
  const result = await withControl((control) => {
    const request = () => control.config.write.mutate({ ...source, basis });
    return changes.length > 0 ? awaitingApproval(control, request) : request();
  });
  const shortfalls = shortfallLines({ ...result, missingSecrets });
  output.print({ ok: shortfalls.length === 0, ...plan, ...result }, [
    ...(changes.length > 0 ? [`Made ${countOf(changes.length - result.failures.length, 'change')}.`] : []),
    ...shortfalls,
  ]);
  if (shortfalls.length > 0) fail(`Part of ${source.name} is not in use yet.`);
}

async function requireYes(question: string): Promise<void> {
  using typing = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await typing.question(`${question} [y/N] `).catch(() => '');
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new UserError('Nothing was changed.');
}

function yamlOf(file: object): string {
  const document = new Document(file, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    // They are printed as escapes, which YAML reads only in double quotes.
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && escapeControls(scalar.value) !== scalar.value)
        scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0 });
}
