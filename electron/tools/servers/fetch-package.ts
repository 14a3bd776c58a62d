import { execFile } from 'node:child_process';
import { addAbortListener } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { MB } from '#shared/limits.ts';
import { programGrantsSchema } from '#shared/program-grants.ts';
import { runnerCallOf } from '#shared/upstream/catalog/runner-call.ts';
import { packageOf } from '#shared/upstream/package-runner.ts';
import { fieldsOf, parseFields } from '../../base/json.ts';
import { lineageOf } from '../../base/paths.ts';
import { readSmallFile } from '../../base/read-small-file.ts';
import { realPathOf } from '../../base/real-path.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import { commandFor, type StdioLaunch } from '../../runtime/connections/stdio/command.ts';
import type { ProgramEvents } from '../../runtime/sandbox/call-guard.ts';
import type { Program } from '../../runtime/sandbox/make-plan.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import type { Command } from '../../runtime/sandbox/plan.ts';

const FETCH_MS = 5 * 60_000;
/** A package with no exact version is fetched again after this long. */
const FRESH_MS = 24 * 60 * 60_000;
/** How a runner finds its registry. The server's own keys are kept from the fetch. */
const FETCH_VARIABLE =
  /^(?:PATH|LANG|USER|(?:NPM|YARN|BUN|COREPACK|UV|PIP|PIPX)_\w+|\w*_PROXY|\w*(?:_CA_|CERT)\w*)$/i;
/** What was installed is read from the manifest and the lock file, whatever the user's settings say of those. */
const INSTALL_FLAGS = ['--ignore-scripts', '--no-audit', '--no-fund', '--save', '--package-lock'];
const LOGIN_VARIABLE = /TOKEN|AUTH|PASSWORD|SECRET|_KEY$/i;

interface Fetching {
  sandbox: OsSandbox;
  /** The server's folder for packages. */
  folder: string;
  hosts: string[];
  events: ProgramEvents;
  signal: AbortSignal;
}

type Fetched = { command: Command } & Pick<Program['own'], 'read' | 'write'>;

/**
 * A package runner needs the network, and the server needs the user's files. So that no code has both,
 * the package is fetched in a sandbox of its own. Returns the command that runs what was fetched.
 */
export async function fetchPackage(
  launch: StdioLaunch,
  command: Command,
  fetching: Fetching,
): Promise<Fetched> {
  const [call, found] = [runnerCallOf(launch), packageOf(launch)];
  if (!call || !found) return { command };
  if (found.ecosystem === 'npm' && found.version === null && isInstalled(found.name, command))
    return { command };
  const own = launch.args.slice(0, call.index + 1);
  const rest = launch.args.slice(call.index + 1);
  const usesNpm = found.ecosystem === 'npm' && !found.runner.startsWith('bun');
  const more = usesNpm && namesPackage(own) ? leadingPackages(rest) : [];

  const stamp = join(fetching.folder, 'fetched.json');
  const key = sha256(JSON.stringify([command.file, own, more]));
  const last = existsSync(stamp) ? parseFields(readFileSync(stamp, 'utf8')) : {};
  let place = last.key === key ? String(last.place) : undefined;
  if (place === undefined || (!found.exact && Date.now() - statSync(stamp).mtimeMs > FRESH_MS)) {
    // Always a new folder: the server may have left the user's data in the last one.
    const next = `packages-${Date.now()}`;
    const into = join(fetching.folder, next);
    try {
      if (usesNpm) await installWithNpm([call.spec, ...more], own, command, into, fetching);
      else
        await runFetch(
          { ...command, args: [...own, ...(namesPackage(own) ? rest.slice(0, 1) : []), '--help'] },
          into,
          fetching,
          { mayFail: true },
        );
      // Another agent's instance may still be running from the last one.
      for (const name of readdirSync(fetching.folder))
        if (name.startsWith('packages-') && name !== next && name !== last.place)
          rmSync(join(fetching.folder, name), { recursive: true, force: true });
      writeFileSync(stamp, JSON.stringify({ key, place: (place = next) }));
    } catch (error) {
      rmSync(into, { recursive: true, force: true });
      // Offline, yesterday's release will do.
      if (place === undefined) throw error;
    }
  }

  const folder = join(fetching.folder, place);
  if (!usesNpm)
    return {
      command: { ...command, env: { ...command.env, ...cachesIn(folder), UV_OFFLINE: '1' } },
      write: [folder],
    };
  const bin = join(folder, 'node_modules/.bin');
  const words = rest.slice(2 * more.length);
  const [program = '', ...args] = namesPackage(own)
    ? words.slice(words.findIndex((word) => !word.startsWith('-')))
    : [programOf(folder), ...words];
  const env = { ...command.env, PATH: [bin, command.env.PATH].join(delimiter) };
  const file = existsSync(join(bin, program)) ? join(bin, program) : program;
  return {
    command: { ...command, file, args: args[0] === '--' ? args.slice(1) : args, env },
    read: [folder],
  };
}

/** `npx` prefers a program that the project or the system already has. */
function isInstalled(name: string, { cwd, env }: Command): boolean {
  const folders = [
    ...lineageOf(cwd).flatMap((folder) => [join(folder, 'node_modules/.bin'), join(folder, 'node_modules')]),
    ...(env.PATH ?? '').split(delimiter),
  ];
  return folders.some((folder) => existsSync(join(folder, name)));
}

function namesPackage(own: string[]): boolean {
  return own.slice(-2).some((word) => /^(?:-p|--package|--from|--spec)(?:=|$)/.test(word));
}

function leadingPackages([flag, spec, ...rest]: string[]): string[] {
  return (flag === '--package' || flag === '-p') && spec !== undefined
    ? [spec, ...leadingPackages(rest)]
    : [];
}

/** As npx chooses: the only one, or the one named like the package. */
function programOf(folder: string): string {
  const manifestIn = (path: string) => parseFields(fetchedText(path, 'package.json'));
  const [name = ''] = Object.keys(fieldsOf(manifestIn(folder).dependencies));
  const short = name.replace(/^@.*\//, '');
  const names = Object.keys(fieldsOf(manifestIn(join(folder, 'node_modules', name)).bin));
  return names.length === 0 || names.includes(short) ? short : (names[0] ?? short);
}

/** Install scripts may have put anything in its place. */
function fetchedText(folder: string, name: string): string {
  const bytes = readSmallFile(join(folder, name), 32 * MB);
  if (!bytes) throw new UserError(`cannot be started: its package has no ${name} that can be read.`);
  return bytes.toString();
}

/** npm reads the user's registry login. The packages' install scripts run in a second step, which cannot. */
async function installWithNpm(
  specs: string[],
  own: string[],
  command: Command,
  folder: string,
  fetching: Fetching,
): Promise<void> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { PATH = '' } = command.env;
  const { file } = await commandFor(
    { transport: 'stdio', command: 'npm', args: [], env: [], cwd: folder },
    PATH,
  );
  const flags = own.flatMap((word, at) =>
    /^--(?:@.*:)?registry/.test(word) ? own.slice(at, word.includes('=') ? at + 1 : at + 2) : [],
  );
  const env = { ...fetchVariables(command), HOME: command.env.HOME };
  const { stdout } = await promisify(execFile)(file, ['config', 'list', '--json', ...flags], {
    cwd: folder,
    env,
    signal: fetching.signal,
  });
  const config = Object.entries(parseFields(stdout)).filter(
    (entry): entry is [string, string] => typeof entry[1] === 'string',
  );
  const setting = (name: RegExp) => config.filter(([key]) => name.test(key)).map(([, value]) => value);
  const hosts = [
    ...fetching.hosts,
    ...setting(/^(?:@.*:)?registry$/).flatMap((url) => URL.parse(url)?.host ?? []),
  ];
  const [userconfig = ''] = setting(/^userconfig$/);
  const [proxy] = setting(/^(?:https-)?proxy$/);
  const npm = (args: string[], variables: NodeJS.ProcessEnv, secretFiles: string[]) =>
    runFetch(
      {
        ...command,
        file,
        args: [...args, '--prefix', folder],
        env: { ...variables, ...(proxy && { all_proxy: proxy }) },
      },
      folder,
      { ...fetching, hosts },
      { secretFiles },
    );
  await npm(
    ['install', ...INSTALL_FLAGS, ...flags, ...specs],
    { ...command.env, npm_config_userconfig: userconfig },
    setting(/^(?:userconfig|globalconfig|cafile)$/),
  );
  rmSync(join(folder, '.npm'), { recursive: true, force: true });
  if (!fetchedText(folder, 'package-lock.json').includes('"hasInstallScript"')) return;
  const withoutLogin = Object.entries(command.env).filter(([name]) => !LOGIN_VARIABLE.test(name));
  await npm(['rebuild'], Object.fromEntries(withoutLogin), []);
}

async function runFetch(
  command: Command,
  folder: string,
  { sandbox, hosts, events, signal }: Fetching,
  { secretFiles = [] as string[], mayFail = false },
): Promise<void> {
  const env = { ...fetchVariables(command), ...cachesIn(folder) };
  const mirrors = Object.entries(env).flatMap(([name, url = '']) =>
    /REGISTRY|INDEX/i.test(name) ? (URL.parse(url)?.host ?? []) : [],
  );
  const grants = {
    ...programGrantsSchema.parse({}),
    hosts: ['*', ...mirrors, ...hosts],
    secretFiles: secretFiles.map(realPathOf),
  };
  const started = await sandbox.start(
    { command: { ...command, cwd: folder, env }, grants, own: { home: folder, temp: join(folder, '.tmp') } },
    events,
  );
  const { child } = started.process;
  let said = '';
  for (const pipe of [child.stdout, child.stderr])
    pipe.setEncoding('utf8').on('data', (text: string) => (said = (said + text).slice(-2000)));
  child.stdin.on('error', () => undefined).end();
  using _stop = addAbortListener(AbortSignal.any([signal, AbortSignal.timeout(FETCH_MS)]), () =>
    started.process.kill(),
  );
  await started.released;
  signal.throwIfAborted();
  // A server that is run to fetch it may well fail for want of its arguments.
  if (
    child.exitCode === 0 ||
    (mayFail && !/failed to (?:fetch|download)|no solution found|could not find/i.test(said))
  )
    return;
  const lines = said.split('\n').filter((line) => /\w/.test(line) && !/A complete log/.test(line));
  throw new UserError(`cannot be started: its package could not be fetched. ${lines.slice(0, 3).join(' ')}`);
}

function fetchVariables({ env }: Command): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => FETCH_VARIABLE.test(name)));
}

function cachesIn(folder: string): NodeJS.ProcessEnv {
  return {
    UV_CACHE_DIR: join(folder, 'uv'),
    UV_PYTHON_INSTALL_DIR: join(folder, 'python'),
    UV_TOOL_DIR: join(folder, 'uv-tools'),
    PIPX_HOME: join(folder, 'pipx'),
    BUN_INSTALL_CACHE_DIR: join(folder, 'bun'),
  };
}
