import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { gatehouse } from './cli.ts';
import { scratchFolder } from './host.ts';

/** Writes a set-up file, given as text or as its value, and returns its path. */
export function setUpFile(content) {
  const path = join(scratchFolder(), 'gatehouse.yaml');
  writeFileSync(path, typeof content === 'string' ? content : stringify(content));
  return path;
}

/** A person with a home folder and a data folder of their own. */
export function colleague() {
  const [user, home] = [join(scratchFolder(), 'user'), scratchFolder()];
  mkdirSync(join(user, 'shop'), { recursive: true });
  const run = (args, { env, ...options } = {}) =>
    gatehouse(home, args, { ...options, env: { HOME: user, ...env } });
  return { user, home, run };
}

/** Plans and applies through a control client. */
export async function applySetUp(control, content) {
  const source = { name: 'team.yaml', text: typeof content === 'string' ? content : stringify(content) };
  const plan = await control.config.plan.query(source);
  return { ...plan, ...(await control.config.write.mutate({ ...source, basis: plan.basis })) };
}

export async function exportOf(host) {
  return (await host.control.config.export.query()).file;
}
