import type { ChainVerdict } from '../../../audit/chain-watch.ts';
import type { AccessTokens } from '../../../state/agents/access-tokens.ts';
import type { Settings } from '../../../state/settings/settings.ts';
import { homePaths } from '../../../storage/home.ts';
import type { HomeKeys } from '../../../storage/seal.ts';
import { DAY_MS, type RowCause } from './causes.ts';

const LEAST_RETENTION_DAYS = 30;

interface HostInputs {
  home: string;
  keyKeptIn: HomeKeys['keptIn'];
  accessTokens: AccessTokens;
  settings: Settings;
}

export function* hostCauses(
  { home, keyKeptIn, accessTokens, settings }: HostInputs,
  trustsTerminal: boolean,
): Generator<RowCause> {
  if (keyKeptIn === 'file') {
    const about = {
      rule: 'key-in-file',
      fix: `Unlock the system's key store, stop Gatehouse and run "gatehouse move-key". Until then, keep the data folder out of backups and synced folders.`,
      place: null,
    };
    yield {
      ...about,
      rows: ['MCP01'],
      status: 'Partial',
      text: `The encryption key is in ${homePaths(home).key} and not in a system key store, so a copy of the data folder opens every secret.`,
    };
    yield {
      ...about,
      rows: ['MCP08'],
      status: 'Enforced',
      text: "The chain's key lies in a file beside the log, so it shows tampering only by someone who cannot read that file.",
    };
  }
  if (trustsTerminal)
    yield {
      rows: ['MCP02', 'MCP06', 'MCP07'],
      rule: 'trust-terminal',
      status: 'Partial',
      text: 'The host trusts the terminal, so an agent with a shell can approve its own calls and widen its own access.',
      fix: 'Start Gatehouse without --trust-terminal.',
      place: null,
    };
  const issuer = accessTokens.issuer();
  if (issuer?.ignoreScopes === true)
    yield {
      rows: ['MCP07'],
      rule: 'scopes-ignored',
      status: 'Partial',
      text: `The scopes in tokens from ${issuer.issuer} are ignored, so each token gets its agent's whole profile.`,
      fix: 'Have the issuer grant scopes of the form SOURCE:EFFECT, and stop ignoring them.',
      place: { screen: 'agents' },
    };
  const { days } = settings.values.retention;
  if (days !== null && days < LEAST_RETENTION_DAYS)
    yield {
      rows: ['MCP08'],
      rule: 'short-retention',
      status: 'Partial',
      text: `The log is kept for ${days === 1 ? 'a day' : `${days} days`}, and a breach is often noticed later than that.`,
      fix: `Keep it for at least ${LEAST_RETENTION_DAYS} days.`,
      place: { screen: 'retention' },
    };
}

export function chainCauses(verdict: ChainVerdict | null, isFresh: boolean): RowCause[] {
  const about = { rows: ['MCP08'], place: { screen: 'activity' } } satisfies Partial<RowCause>;
  if (verdict?.ok === false) {
    const text = `The audit chain is broken. ${verdict.cause ?? ''}`.trim();
    const fix = 'Export a copy as evidence, find out what changed it, and do not rely on rows from there on.';
    return [{ ...about, rule: 'chain-broken', status: 'Off', text, fix }];
  }
  const fix = 'Verify it in Activity, or with "gatehouse audit verify".';
  if (verdict && Date.now() - verdict.at < DAY_MS) {
    const text = `The audit chain was intact at ${new Date(verdict.at).toLocaleString()}. A change since then shows at the next verification.`;
    return isFresh ? [] : [{ ...about, rule: 'chain-verified-earlier', status: 'Enforced', text, fix }];
  }
  const text = 'The audit chain has not been verified in the last day.';
  return [{ ...about, rule: 'chain-unverified', status: 'Partial', text, fix }];
}
