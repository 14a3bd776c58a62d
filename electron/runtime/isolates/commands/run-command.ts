import { mkdir, mkdtempDisposable, stat } from 'node:fs/promises';
import { constants } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { covers, entryFor, isNarrow, readCommandGrant } from '#shared/command-grants.ts';
import type { Grants } from '#shared/grants.ts';
import { describeBytes, MB } from '#shared/limits.ts';
import { NO_PROGRAM_GRANTS } from '#shared/program-grants.ts';
import { AccessDenied } from '../../../base/access-denied.ts';
import { isWithin, resolveLinks } from '../../../base/paths.ts';
import { branchesOf, repositoryRootOf } from '../../../base/repositories.ts';
import { UNKNOWN } from '../../../scanning/effects/calls/git.ts';
import { judgeArgv } from '../../../scanning/effects/calls/shell.ts';
import { homePaths } from '../../../storage/home.ts';
import { findProgram, foldersOfPath, isBareName } from '../../processes/find-program.ts';
import { ProcessTree } from '../../processes/process-tree.ts';
import type { Command } from '../../sandbox/plan.ts';
import type { CallScope } from '../call-scope.ts';
import { openFileRoot } from '../files/file-root.ts';
import type { Answer, CommandRequest } from '../requests.ts';

const MOST_OUTPUT_BYTES = 10 * MB;
/** How long after a program's end its output is awaited, if a process that left its group holds the pipes. */
const DRAIN_MS = 500;
const INHERITED = ['HOME', 'LANG', 'TMPDIR', 'SystemRoot', 'USERPROFILE', 'TEMP', 'TMP', 'PATHEXT'];

export async function runCommand(
  scope: CallScope,
  { program, args }: CommandRequest,
  input: Buffer,
): Promise<Answer> {
  const { grants, options, ended } = scope;
  const root = await openFileRoot(options, grants.fsBasePath);
  admitCommand(grants, { program, args }, root.path);
  const refusal = scope.guard?.refusalOf([program, ...args]);
  if (refusal !== undefined) throw new AccessDenied(refusal);
  const cwd = await root.admit('.', 'read');
  if (!(await stat(cwd).catch(() => null))?.isDirectory())
    throw new Error(`The tool's root, ${cwd}, is not a folder`);

  const untrusted = [cwd, await resolveLinks(resolve(options.workspace))];
  const { file, folders } = await findTrustedProgram(program, untrusted);
  const places = await Promise.all([resolveLinks(file), resolveLinks(dirname(file))]);
  // A program can write in the root even if the tool's own code cannot.
  if (places.some((place) => isWithin(cwd, place))) {
    throw new AccessDenied(
      `${program} is inside the tool's root, where the tool could replace it with any program.`,
    );
  }

  ended.throwIfAborted();
  const env = {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    // An empty PATH would mean the current folder.
    PATH: folders.join(delimiter) || undefined,
    ...(process.platform === 'win32' && { NoDefaultCurrentDirectoryInExePath: '1' }),
  };
  const value =
    options.osSandbox.problem === undefined
      ? await runInSandbox({ file, args, cwd, env }, input, scope)
      : await collect(new ProcessTree(file, args, { cwd, env }), input, ended);
  return { value, detail: `exit code ${value.code}` };
}

/** Throws the denial unless the grants cover the command. Without its `folder`, a push may be from any branch. */
export function admitCommand(
  { commands }: Grants,
  { program, args }: Pick<CommandRequest, 'program' | 'args'>,
  folder?: string,
): void {
  // Also keeps the meaning of an entry that names a program on PATH with a space in its name.
  if (commands.includes(program)) return;
  const command = [program, ...args];
  const covering = commands.map(readCommandGrant).filter((grant) => covers(grant, command));
  // The gate judges an exact entry before the call, and a person approves each call of a tool with a wide one.
  if (covering.some((grant) => !grant.isOpen || !isNarrow(grant))) return;
  const irreversible = covering.length > 0 ? judgeArgv(command, () => branchesIn(folder)) : undefined;
  if (covering.length > 0 && irreversible?.isLocal !== false) return;

  const entry = entryFor(command);
  const isRunnable = program.trim() !== '' && (isAbsolute(program) || !/[/\\]/.test(program));
  const helps = isRunnable && !(irreversible && readCommandGrant(entry).isOpen);
  const label = `Allow running ${entry}${entry === program ? ' with any arguments' : ''}`;
  throw new AccessDenied(
    irreversible
      ? `"${entry}" is ${irreversible.what}, which cannot be taken back, so a * does not cover it. List it in full among the tool's commands.`
      : `safety.exec needs "${entry}" among the tool's commands.`,
    helps ? { label, change: { commands: [...commands, entry] } } : undefined,
  );
}

function branchesIn(folder: string | undefined) {
  const root = folder === undefined ? undefined : repositoryRootOf(folder);
  const found = root === undefined ? undefined : branchesOf(root);
  return { current: [found?.branch ?? UNKNOWN], defaultBranch: found?.defaultBranch ?? null };
}

/** Searches the host's PATH, without what lies in or links into the `untrusted` folders, where tools put files. */
async function findTrustedProgram(program: string, untrusted: string[]) {
  const isName = isBareName(program);
  if (!isName && !isAbsolute(program))
    throw new Error(
      `Name "${program}" by its absolute path: a relative one would run whatever file is there`,
    );
  const isTrusted = (path: string) => !untrusted.some((root) => isWithin(root, path));
  const folders = (await Promise.all(foldersOfPath(process.env.PATH).map(resolveLinks))).filter(isTrusted);
  const accept = async (file: string) => !isName || isTrusted(await resolveLinks(file));
  const file = await findProgram(program, { folders, accept });
  if (file !== undefined) return { file, folders };
  throw new Error(
    isName
      ? `${program} is not on PATH outside the tool's root. Install it, or name it by its absolute path`
      : `${program} is not a program that can be run`,
  );
}

/** The program gets the tool's root and its hosts, and a home folder that ends with it. */
async function runInSandbox(command: Command, input: Buffer, { grants, options, guard, ended }: CallScope) {
  const { servers } = homePaths(options.home);
  await mkdir(servers, { recursive: true, mode: 0o700 });
  await using own = await mkdtempDisposable(join(servers, '.command-'));
  // A read-only tool may only GET, which cannot be told of a program's connections.
  const hosts = grants.readOnly
    ? []
    : { blocked: [], allowlist: grants.hostsAllow, strict: ['*'], open: ['*'] }[grants.networkMode];
  const program = await options.osSandbox.start(
    {
      command,
      grants: { ...NO_PROGRAM_GRANTS, write: [command.cwd], hosts },
      own: { home: join(own.path, 'home'), temp: join(own.path, 'tmp') },
    },
    { onDenial() {}, onPutBack: (change) => guard?.onPutBack(change) },
  );
  const run = () => collect(program.process, input, ended).finally(() => program.released);
  return await (guard ? program.during(guard, run) : run());
}

function collect(tree: Pick<ProcessTree, 'child' | 'kill'>, input: Buffer, ended: AbortSignal) {
  const { child } = tree;
  const {
    promise,
    resolve: finish,
    reject,
  } = Promise.withResolvers<{ code: number; stdout: string; stderr: string }>();
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let size = 0;
  let failure: unknown;

  function stop(reason: unknown): void {
    failure ??= reason;
    tree.kill();
    closePipes();
  }
  function closePipes(): void {
    for (const pipe of child.stdio) pipe?.destroy();
  }
  const keepIn = (chunks: Buffer[]) => (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MOST_OUTPUT_BYTES) chunks.push(chunk);
    else
      stop(
        new AccessDenied(`The program wrote more than ${describeBytes(MOST_OUTPUT_BYTES)} and was stopped.`),
      );
  };
  const onEnded = () => stop(ended.reason);

  ended.addEventListener('abort', onEnded);
  if (ended.aborted) onEnded();
  child.stdout?.on('data', keepIn(stdout));
  child.stderr?.on('data', keepIn(stderr));
  // A program need not read its input.
  child.stdin?.on('error', () => undefined).end(input);
  child.on('error', reject);
  child.on('exit', () => setTimeout(closePipes, DRAIN_MS).unref());
  child.on('close', (code, signal) => {
    ended.removeEventListener('abort', onEnded);
    if (failure !== undefined) return reject(failure);
    finish({
      code: code ?? 128 + (signal ? constants.signals[signal] : 0),
      stdout: Buffer.concat(stdout).toString(),
      stderr: Buffer.concat(stderr).toString(),
    });
  });
  return promise;
}
