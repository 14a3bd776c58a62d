import { readdirSync } from 'node:fs';
import type { Command } from 'commander';
import { resolveHome } from '../../storage/home.ts';
import type { Output } from '../common/output.ts';

const AFTER_A_BACKUP =
  'Every call is paused, and every agent counts as having read untrusted content. Look over "gatehouse agent list", then run "gatehouse resume".';

export function addRecoveryCommands(program: Command, output: Output): void {
  program
    .command('restore')
    .description('go back to a backup of the database, keeping the audit log; stop Gatehouse first')
    .argument('[file]', 'a backup, or a copy of gatehouse.db (default: the last backup)')
    .action(async (file?: string) => {
      const { restoreHome } = await import('../../app/recovery/restore.ts');
      const restored = await restoreHome(resolveHome(), file);
      const { from, madeAt, setAside, losses } = restored;
      const replaced =
        readdirSync(setAside).length > 0
          ? `What it replaced is in ${setAside}.`
          : 'There was no database to set aside.';
      output.print(restored, [
        `Restored ${from}, made at ${madeAt}. ${replaced}`,
        losses.length === 0 ? 'The audit log is whole.' : 'The audit log goes on, and records these losses:',
        ...losses.map((loss) => `  ${loss}`),
        ...(restored.wasSealed ? [] : ['This copy had no seals, so nothing shows whether it was edited.']),
        AFTER_A_BACKUP,
      ]);
    });

  program
    .command('move-key')
    .description("move the encryption key from its file to the system's key store; stop Gatehouse first")
    .action(async () => {
      const { moveKey } = await import('../../app/recovery/move-key.ts');
      const result = await moveKey(resolveHome());
      output.print(result, [
        result.moved
          ? "The key is now in the system's key store. Earlier copies of the data folder still hold it."
          : "The key is in the system's key store already.",
      ]);
    });

  program
    .command('reset-key')
    .description('replace a key that is lost for good; secrets and servers must be entered again')
    .argument('[file]', 'a backup to start from, if the database is damaged too')
    .action(async (file?: string) => {
      const { resetKey } = await import('../../app/recovery/reset-key.ts');
      const reset = await resetKey(resolveHome(), file);
      const list = (what: string, names: string[]) =>
        names.length > 0 ? [`  ${what}: ${names.join(', ')}`] : [];
      output.print(reset, [
        `The data folder has a new encryption key and a new audit log. The old database is in ${reset.setAside}.`,
        ...list('Secrets to set again', reset.secrets),
        ...list('Servers to add again', reset.servers),
        ...list('Tools to read and publish again', reset.tools),
        ...(reset.chats > 0 ? [`  Chats that can no longer be read: ${reset.chats}`] : []),
        'Without the old key, nothing shows whether agents or settings were edited. Look them over.',
        ...(file === undefined ? [] : [AFTER_A_BACKUP]),
      ]);
    });
}
