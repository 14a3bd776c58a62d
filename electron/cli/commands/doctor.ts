import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Finding } from '../../api/control/views/doctor.ts';
import { messageOf } from '../../base/user-error.ts';
import { checkDisk } from '../../storage/disk-check.ts';
import { resolveHome } from '../../storage/home.ts';
import { table, type Output } from '../common/output.ts';
import { withControl } from '../common/with-control.ts';

export function addDoctorCommand(program: Command, output: Output): void {
  program
    .command('doctor')
    .description('check this installation; exits 1 if something is broken')
    .action(async () => {
      const checks = await withControl((control) => control.host.doctor.query()).catch(unopened);
      const ok = checks.every(({ status }) => status !== 'fail');
      output.print(
        { ok, checks },
        table(
          ['CHECK', 'STATUS', 'DETAIL'],
          checks.map(({ check, status, detail }) => [check, status, detail]),
          '',
        ),
      );
      if (!ok) process.exitCode = 1;
    });
}

/** A home that cannot be opened is what this command is for, so that is a finding too. */
function unopened(error: unknown): (Omit<Finding, 'check'> & { check: 'home' | 'disk' })[] {
  const home = resolveHome();
  const disk = existsSync(home) ? checkDisk(home) : undefined;
  return [
    { check: 'home', status: 'fail', detail: messageOf(error) },
    ...(disk?.status === 'fail' ? [{ check: 'disk' as const, ...disk }] : []),
  ];
}
