import { highest, type Level, type Reason } from '../../levels.ts';
import type { SandboxView } from '../../program-grants.ts';
import { catalogEntryOf } from '../catalog/server-catalog.ts';
import { packageOf } from '../package-runner.ts';
import type { Launch } from '../server-config.ts';
import { serverAddressOf } from './server-address.ts';

export interface ServerRisk {
  level: Level;
  reasons: Reason[];
  /** What each of its tools inherits. A tool's level follows from what it does with the grants, and not from those. */
  toolReasons: Reason[];
  /** It is sandboxed and has no host, so each connection is judged as it opens. */
  isContained: boolean;
  /** These add to the level of each tool that is not a read, and not to the server's own. */
  nonReadFloors: Reason[];
}

interface ServerFacts {
  launch: Launch;
  vouched: boolean;
  /** Null without an OAuth sign-in. */
  oauthScopes: string[] | null;
  /** For a program. Missing until the host has worked it out. */
  sandbox?: SandboxView | undefined;
}

const SIGN_IN = 'Sign in, or add its key as a secret header';
const PRIVILEGED_WORD =
  /^(?:\*|admin(?:istrator)?|superuser|root|sudo|owner|delete|destroy|all|full(?:access|control)?|everything)$/;

export function serverRiskOf(facts: ServerFacts): ServerRisk {
  const { launch, sandbox } = facts;
  const { reasons, floors } =
    launch.transport === 'stdio'
      ? { reasons: programReasons(launch, sandbox), floors: [] }
      : addressRisk(launch, facts);
  const granted = launch.transport === 'stdio' && sandbox ? grantReasons(sandbox) : [];
  const all = [...granted, ...reasons.filter(({ text }) => !granted.some((other) => other.text === text))];
  return {
    level: highest(all.map((reason) => reason.level)),
    reasons: all.toSorted((a, b) => b.level.localeCompare(a.level)),
    toolReasons: reasons,
    isContained: sandbox?.enforced === true && sandbox.hosts.length === 0,
    nonReadFloors: [...floors, ...scopeFloors(facts.oauthScopes ?? [])],
  };
}

/** The same levels as for a sandboxed tool's grants. */
function grantReasons({ off, wide, read, write, hosts, secretFiles }: SandboxView): Reason[] {
  if (off)
    return [{ level: 'L4', text: off.text, ...(off.cause === 'chosen' && { remedy: 'Enable its sandbox' }) }];
  const remedy = wide ? 'Narrow its grants to what its launch names' : 'Remove what it does not need';
  const reasonFor = (level: Level, start: string, values: string[]): Reason[] =>
    values.length > 0 ? [{ level, text: `${start} ${values.join(', ')}`, remedy }] : [];
  return [
    ...reasonFor('L4', 'Can write files in', write),
    ...reasonFor('L4', 'Can read the secrets in', secretFiles),
    ...reasonFor('L3', 'Can read files in', read),
    ...(hosts.includes('*')
      ? reasonFor('L4', 'Can connect to', [wide ? 'any address' : 'any public host'])
      : reasonFor('L3', 'Can connect to', hosts)),
  ];
}

/** Where nobody chose to go without a sandbox, a higher level for every read would only teach people to approve. */
function programReasons(launch: Launch, sandbox: SandboxView | undefined): Reason[] {
  const text =
    sandbox?.off?.text ?? `Runs as a program on this machine${sandbox ? ', in the OS sandbox' : ''}`;
  const reasons: Reason[] = [{ level: sandbox?.off?.cause === 'chosen' ? 'L4' : 'L1', text }];
  const found = packageOf(launch);
  if (found && !found.exact) {
    reasons.push({
      level: 'L2',
      text: `${found.runner} may fetch another release of ${found.name} at any launch`,
      remedy: 'Pin an exact version',
    });
  }
  return reasons;
}

function addressRisk(
  launch: Exclude<Launch, { transport: 'stdio' }>,
  { vouched, oauthScopes }: ServerFacts,
): { reasons: Reason[]; floors: Reason[] } {
  const { place, plainHttp, holdsCredential } = serverAddressOf(launch.url);
  if (place === 'loopback')
    return { reasons: [{ level: 'L1', text: 'Listens on this machine' }], floors: [] };
  const known = catalogEntryOf(launch) !== undefined;
  const hasCredentials =
    oauthScopes !== null ||
    holdsCredential ||
    launch.headers.some(({ secret, value }) => secret && !/^(?:bearer|basic|token)?$/i.test(value.trim()));
  const reasons: Reason[] = [
    { level: 'L2', text: 'Runs on another machine, which sees all that is sent to it' },
  ];
  if (place === 'private') reasons.push({ level: 'L3', text: 'Is on a private network' });
  else if (!known) reasons.push({ level: 'L3', text: 'Is not in the catalog' });
  if (hasCredentials) {
    if (plainHttp)
      reasons.push({ level: 'L4', text: 'Gets credentials over plain http', remedy: 'Use https' });
    return { reasons, floors: [] };
  }
  if (!known && !vouched) {
    const remedy = `${SIGN_IN}; or mark it as a known server (vouch for it) if you know who runs it`;
    reasons.push(floor('Is remote and unknown, and has no credentials (no-auth-unknown)', remedy));
  }
  const write = floor('Is not a read, on a remote server with no credentials (no-auth-write)', SIGN_IN);
  return { reasons, floors: [write] };
}

function scopeFloors(scopes: string[]): Reason[] {
  const privileged = scopes.filter(isPrivileged);
  if (privileged.length === 0) return [];
  const text = `Is not a read, and the sign-in grants ${privileged.join(', ')} (privileged-scope)`;
  return [floor(text, 'Sign in again with narrower scopes')];
}

function isPrivileged(scope: string): boolean {
  const words = scope
    .replace(/^https?:\/\/[^/]*/, '')
    .toLowerCase()
    .split(/[^a-z*]+/);
  // `User.Read.All` and `read:*` cover everything, but only to read it.
  const onlyReads =
    words.some((word) => /^(?:read(?:only|basic)?|view)$/.test(word)) &&
    !words.some((word) => /write|delete|manage/.test(word));
  return !onlyReads && words.some((word) => PRIVILEGED_WORD.test(word));
}

function floor(text: string, remedy: string): Reason {
  return { level: 'L5', text, remedy, mark: 'floor' };
}
