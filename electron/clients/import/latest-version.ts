import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { readJsonc } from '#shared/jsonc.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { commandFor } from '../../runtime/connections/stdio/command.ts';

const PATIENCE_MS = 30_000;

/** The names come from others' configs, so nothing passes that a program could take for a flag, a path or a URL. */
export const packageQuerySchema = z.object({
  ecosystem: z.enum(['npm', 'pypi'], 'only npm and PyPI packages can be looked up; type the version'),
  name: z.string().regex(/^(?:@\w[\w.-]*\/)?\w[\w.-]*$/, 'is not the name of a package in a registry'),
  /** The tag or range that the config has. */
  version: z
    .string()
    .regex(/^(?!\.)[\w.^~<>=!*, -]+$/, 'is not a tag or a range')
    .nullish(),
});
type PackageQuery = z.infer<typeof packageQuerySchema>;

interface Where {
  /** The user's own, so that their programs and their registry settings apply. */
  environment: Record<string, string | undefined>;
  /** One that no tool can write to: both programs read settings from it. */
  cwd: string;
  signal: AbortSignal;
}

/** The release that a launch would fetch now. It asks the user's `npm` or `uv`, and runs nothing of the package. */
export async function latestVersion(
  { ecosystem, name, version }: PackageQuery,
  where: Where,
): Promise<string> {
  const found =
    ecosystem === 'npm'
      ? await askNpm(name, version ?? 'latest', where)
      : await askUv(name, version ?? 'latest', where);
  if (found === undefined || !/^\d[\w.!+-]*$/.test(found))
    throw new UserError(`No release of ${name} was found. Check its name, or type the version.`);
  return found;
}

async function askNpm(name: string, range: string, where: Where): Promise<string | undefined> {
  const answer = readJsonc(await run('npm', ['view', `${name}@${range}`, 'version', '--json'], '', where));
  // A range gives a list.
  return [answer.ok ? answer.value : []]
    .flat()
    .filter((item) => typeof item === 'string')
    .toSorted(new Intl.Collator('en', { numeric: true }).compare)
    .at(-1);
}

async function askUv(name: string, range: string, where: Where): Promise<string | undefined> {
  const requirement = name + (range === 'latest' ? '' : range.replace(/^(?=\d)/, '=='));
  // Building a source release to learn its version would run its code.
  const args = [
    'pip',
    'compile',
    '-',
    '--no-deps',
    '--no-build',
    '--no-header',
    '--no-annotate',
    '--color=never',
  ];
  return /^[\w.-]+==(\S+)/m.exec(await run('uv', args, `${requirement}\n`, where))?.[1];
}

async function run(
  program: string,
  args: string[],
  input: string,
  { environment, cwd, signal }: Where,
): Promise<string> {
  try {
    const command = await commandFor(
      { transport: 'stdio', command: program, args, env: [], cwd },
      environment.PATH,
    );
    const child = spawn(command.file, command.args, {
      ...command.options,
      env: { ...environment, PATH: command.options.env.PATH },
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    child.stdin.on('error', () => {}).end(input);
    const [printed] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (child.exitCode === 0) return printed;
  } catch (error) {
    const cause =
      error instanceof UserError
        ? 'is not installed, or not on your PATH'
        : `gave no answer (${messageOf(error)})`;
    throw new UserError(`${program} ${cause}. Type the version instead.`);
  }
  // Its own message may hold the credentials of a private registry.
  throw new UserError(
    `${program} could not look the package up. Check its name and your connection, or type the version.`,
  );
}
