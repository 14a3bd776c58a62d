import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { Command } from 'commander';
import { LONGEST_SECRET_BYTES, secretNameProblem } from '#shared/secret-names.ts';
import { usersOfSecret } from '#shared/secret-users.ts';
import { UserError } from '../../base/user-error.ts';
import { table, type Output } from '../common/output.ts';
import { readText } from '../common/read-input.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

export function addSecretCommands(program: Command, output: Output): void {
  const secret = program.command('secret').description('keep the values that tools name as ${NAME}');

  secret
    .command('set <name>')
    .description('store a secret, read from standard input so that it stays out of your shell history')
    .action(async (name: string) => {
      const problem = secretNameProblem(name);
      if (problem !== undefined) throw new UserError(`${problem}.`);
      const value = await readValue(name);
      await withControl((control) =>
        awaitingApproval(control, () => control.secrets.set.mutate({ name, value })),
      );
      output.print({ name, stored: true }, `Stored ${name}.`);
    });

  secret
    .command('list')
    .description('list the names in the vault; values are never shown')
    .option('--all', 'also the names that tools take from the environment, or lack')
    .action(async ({ all = false }: { all?: boolean }) => {
      const secrets = (await withControl((control) => control.secrets.list.query())).filter(
        ({ updatedAt }) => all || updatedAt !== null,
      );
      const rows = secrets.map((each) => [
        each.name,
        each.source ?? 'missing',
        usersOfSecret(each).join(', '),
      ]);
      output.print(
        secrets,
        table(
          ['NAME', 'FROM', 'USED BY'],
          rows,
          'The vault is empty. Add to it with "gatehouse secret set NAME".',
        ),
      );
    });

  secret
    .command('remove <name>')
    .description('delete a secret')
    .action(async (name: string) => {
      await withControl((control) => control.secrets.remove.mutate({ name }));
      output.print({ name, removed: true }, `Removed ${name}.`);
    });
}

async function readValue(name: string): Promise<string> {
  // `echo` and editors end with a line break that is no part of the value.
  if (!process.stdin.isTTY)
    return (await readText(process.stdin, 'standard input', LONGEST_SECRET_BYTES)).replace(/[\r\n]+$/, '');
  process.stderr.write(`Value for ${name} (not shown): `);
  using typing = createInterface({
    input: process.stdin,
    output: new Writable({ write: (_chunk, _encoding, done) => done() }),
    terminal: true,
  });
  return await typing.question('').finally(() => process.stderr.write('\n'));
}
