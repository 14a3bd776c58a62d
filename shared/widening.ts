import type { AgentProfile, FlowGuardSetting } from './agent-profile.ts';
import { countOf } from './count.ts';
import { isAbove } from './levels.ts';
import { matches, matchesAny } from './patterns.ts';

const LOOSENESS: Record<FlowGuardSetting, number> = { strict: 0, balanced: 1, watch: 2 };

/** Each way in which `after` allows more than `before`, also for tools that do not exist yet. */
export function wideningsOf(before: AgentProfile, after: AgentProfile): string[] {
  return [
    ...reachWidenings(before, after),
    ...paceWidenings(before, after),
    ...trustWidenings(before, after),
  ];
}

function reachWidenings(before: AgentProfile, after: AgentProfile): string[] {
  const notCoveredBy = (covering: string[], patterns: string[]) =>
    patterns.filter((pattern) => !matchesAny(covering, pattern));
  const scopes = before.scopes && (after.scopes ? notCoveredBy(before.scopes, after.scopes) : null);
  const newAboveCap = after.aboveCap.filter(
    ({ tool, fingerprint, level }) =>
      !before.aboveCap.some(
        (old) => old.tool === tool && old.fingerprint === fingerprint && !isAbove(level, old.level),
      ),
  );
  return [
    ...notCoveredBy(before.tools, after.tools).map((pattern) => `It may use ${pattern}.`),
    ...notCoveredBy(after.except, before.except).map((pattern) => `It is no longer blocked from ${pattern}.`),
    ...(before.scopes && !scopes ? ['Scopes no longer limit it.'] : []),
    ...(scopes ?? []).map((scope) => `It gets the scope ${scope}.`),
    ...(isAbove(after.maxRisk, before.maxRisk)
      ? [`Its cap rises from ${before.maxRisk} to ${after.maxRisk}.`]
      : []),
    ...newAboveCap.map(
      ({ tool, level }) => `${tool} (${level}) is allowed above its cap until that tool changes.`,
    ),
  ];
}

function paceWidenings(before: AgentProfile, after: AgentProfile): string[] {
  const loosened = before.toolRates.filter(
    (old) =>
      !after.toolRates.some(
        ({ tools, perMinute }) => matches(tools, old.tools) && perMinute <= old.perMinute,
      ),
  );
  return [
    after.ratePerMinute > before.ratePerMinute &&
      `Its rate rises from ${before.ratePerMinute} to ${after.ratePerMinute} calls a minute.`,
    after.maxConcurrent > before.maxConcurrent &&
      `It may run ${after.maxConcurrent} calls at once instead of ${before.maxConcurrent}.`,
    ...loosened.map(
      ({ tools, perMinute }) => `${tools} is no longer limited to ${countOf(perMinute, 'call')} a minute.`,
    ),
  ].filter((text) => text !== false);
}

function trustWidenings(before: AgentProfile, after: AgentProfile): string[] {
  const lastsLonger = (after.expiresAt ?? Infinity) > (before.expiresAt ?? Infinity);
  return [
    LOOSENESS[after.flowGuard] > LOOSENESS[before.flowGuard] &&
      `Its flow guard loosens from ${before.flowGuard} to ${after.flowGuard}.`,
    after.trustedStart &&
      !before.trustedStart &&
      'It is trusted until a tool gives it untrusted content, whatever its chat holds.',
    before.maskCredentials &&
      !after.maskCredentials &&
      'Credentials in results are no longer hidden from it.',
    after.elicit &&
      !before.elicit &&
      'Its own client may approve its calls below L5, without showing them to you.',
    lastsLonger &&
      (after.expiresAt === null
        ? 'It no longer expires.'
        : `It lasts until ${new Date(after.expiresAt).toISOString()}.`),
    ...after.subjects
      .filter((subject) => !before.subjects.includes(subject))
      .map((subject) => `Access tokens for the subject ${subject} act as it.`),
  ].filter((text) => text !== false);
}
