import { highest, type Level, type Reason } from '../../levels.ts';
import { catalogEntryOf } from '../catalog/server-catalog.ts';
import { packageOf } from '../package-runner.ts';
import type { Launch } from '../server-config.ts';
import { serverAddressOf } from './server-address.ts';

export interface ServerRisk {
  level: Level;
  reasons: Reason[];
  /** These add to the level of each tool that is not a read, and not to the server's own. */
  nonReadFloors: Reason[];
}

interface ServerFacts {
  launch: Launch;
  vouched: boolean;
  /** Null without an OAuth sign-in. */
  oauthScopes: string[] | null;
}

const SIGN_IN = 'Sign in, or add its key as a secret header';
const PRIVILEGED_WORD =
  /^(?:\*|admin(?:istrator)?|superuser|root|sudo|owner|delete|destroy|all|full(?:access|control)?|everything)$/;

export function serverRiskOf(facts: ServerFacts): ServerRisk {
  const { launch } = facts;
  const { reasons, floors } =
    launch.transport === 'stdio'
      ? { reasons: programReasons(launch), floors: [] }
      : addressRisk(launch, facts);
  return {
    level: highest(reasons.map((reason) => reason.level)),
    reasons: reasons.toSorted((a, b) => b.level.localeCompare(a.level)),
    nonReadFloors: [...floors, ...scopeFloors(facts.oauthScopes ?? [])],
  };
}

function programReasons(launch: Launch): Reason[] {
  const reasons: Reason[] = [{ level: 'L1', text: 'Runs as a program on this machine, outside the sandbox' }];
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
