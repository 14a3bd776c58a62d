import { existsSync, statSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, resolve } from 'node:path';
import type { GrantKind } from '#shared/program-grants.ts';
import { catalogEntryOf } from '#shared/upstream/catalog/server-catalog.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import type { StdioLaunch } from '../../runtime/connections/stdio/command.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import { isProgram, PATH_VARIABLE } from '../../runtime/sandbox/own-files.ts';
import { SYSTEM_FOLDERS } from '../../runtime/sandbox/plan.ts';

const READ_ONLY_FLAG = /^--read-?only(?:=true)?$/i;
const ONLY_READ =
  /\.(?:pem|crt|cer|ya?ml|toml|ini|conf|cfg|tgz|whl|zip)$|(?:config|settings)[\w.-]*\.jsonc?$/i;
const NOT_A_GRANT = /^(?:HOME|TMPDIR|SHELL|XDG_\w+)$/;
/** Their clients know nothing of proxies, so the connection cannot be asked about when it opens. */
const DATABASE_PORTS: Record<string, number> = {
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  mariadb: 3306,
  redis: 6379,
  rediss: 6379,
  mongodb: 27_017,
  amqp: 5672,
  bolt: 7687,
  neo4j: 7687,
};

type Proposal = Record<GrantKind, string[]>;

/** The folders, hosts and secret files that a launch names. Its references must be filled in already. */
export function proposeGrants(
  launch: StdioLaunch,
  roots: ServerConfig['roots'],
  sandbox: OsSandbox,
): Proposal {
  const proposal: Proposal = {
    read: [],
    write: [],
    secretFiles: [],
    hosts: [...(catalogEntryOf(launch)?.hosts ?? [])],
  };
  const words = [
    ...launch.args.map((arg) => arg.replace(/^--?[\w-]+=/, '')),
    ...launch.env
      .filter(({ name }) => !PATH_VARIABLE.test(name) && !NOT_A_GRANT.test(name))
      .map(({ value }) => value),
  ];
  const isBridge = words.some((word) => /(?:^|\/)mcp-(?:remote|proxy)\b/.test(word));
  proposal.hosts.push(...words.flatMap((word) => hostIn(word, isBridge) ?? []));

  const isReadOnly = launch.args.some((arg) => READ_ONLY_FLAG.test(arg));
  for (const word of [
    ...words.flatMap((each) => [each, ...(each.includes(',') ? each.split(',') : [])]),
    ...roots,
    launch.cwd ?? '',
  ]) {
    const path = pathIn(word, launch.cwd, sandbox.userFolder);
    if (path === undefined || problemWithGrant(realPathOf(path), sandbox) !== undefined) continue;
    const isSecret = sandbox.secretList.holding(realPathOf(path)) !== undefined;
    if (isSecret) proposal.secretFiles.push(realPathOf(path));
    const grant = isSecret ? undefined : grantFor(realPathOf(path), sandbox);
    if (grant) proposal[grant.writes && !isReadOnly ? 'write' : 'read'].push(grant.path);
  }
  return proposal;
}

/** Why a folder cannot be granted, if it cannot. */
export function problemWithGrant(path: string, { dataFolder }: OsSandbox): string | undefined {
  if (
    dirname(path) === path ||
    ['/proc', '/dev', '/run', '/sys'].some(
      (folder) => isWithin(folder, path) && !path.startsWith('/run/media/'),
    )
  )
    return 'it belongs to the system. Name the folders that the server needs, or use --no-sandbox';
  const isPrivate = isWithin(dataFolder, path) && !isWithin(resolve(dataFolder, 'workspace'), path);
  return isPrivate ? "it is Gatehouse's own data" : undefined;
}

function hostIn(word: string, isBridge: boolean): string | undefined {
  const url = URL.parse(word);
  const scheme = url?.protocol.replace(/\+.*|:$/, '') ?? '';
  if (!url || !/^[\w.-]+$/.test(url.hostname)) return undefined;
  if (isBridge && /^https?$/.test(scheme)) return url.host;
  return Object.hasOwn(DATABASE_PORTS, scheme)
    ? `${url.hostname}:${url.port || DATABASE_PORTS[scheme]}`
    : undefined;
}

function pathIn(word: string, cwd: string | null, userFolder: string): string | undefined {
  const path = word.replace(/^(?:sqlite\w*|file):\/*(?=\/)/, '').replace(/^~(?=$|\/)/, () => userFolder);
  if (path.length > 1024 || path.includes('\n')) return undefined;
  if (isAbsolute(path)) return path;
  return cwd !== null && /^\.\.?(?:$|\/)/.test(path) ? resolve(cwd, path) : undefined;
}

/** A data file comes with its folder, since programs write a journal or a temporary file beside it. */
function grantFor(path: string, sandbox: OsSandbox): { path: string; writes: boolean } | undefined {
  const { userFolder, dataFolder } = sandbox;
  const isExcluded =
    SYSTEM_FOLDERS.some((folder) => isWithin(folder, path) && folder !== '/opt') || isProgram(path);
  const folder = dirname(path);
  if (isExcluded || !existsSync(folder)) return undefined;
  const stats = statSync(path, { throwIfNoEntry: false });
  const isBroad =
    isWithin(folder, userFolder) || isWithin(folder, dataFolder) || lineageOf(folder).length <= 2;
  // What is not there yet, and has no extension, may as well be the path of a URL.
  if (!stats && extname(path) === '') return undefined;
  if (stats?.isDirectory()) return { path, writes: true };
  if (ONLY_READ.test(basename(path))) return { path, writes: false };
  return { path: isBroad ? path : folder, writes: true };
}
