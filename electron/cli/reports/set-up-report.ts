import { countOf } from '#shared/count.ts';
import type { MissingSecret, Withheld } from '../../api/control/set-up/shortfalls.ts';
import type { RunSummary } from '../../app/unattended-run.ts';
import { oneLine } from '../common/output.ts';

interface ShownPlan {
  changes: { title: string; details: string[]; warnings?: string[] | undefined }[];
  kept: string[];
}

interface Shortfalls {
  failures?: string[];
  withheld: Withheld[];
  missingSecrets: MissingSecret[];
}

export function planLines({ changes, kept }: ShownPlan): string[] {
  return [
    ...changes.flatMap(({ title, details, warnings = [] }) => [
      oneLine(title),
      ...[...details, ...warnings.map((text) => `Warning: ${text}`)].map((line) => `  ${withinLine(line)}`),
    ]),
    ...(changes.length === 0 ? ['Nothing to change.'] : []),
    ...(kept.length > 0 ? [oneLine(`Not in the file, and kept: ${kept.join(', ')}.`)] : []),
  ];
}

/** Empty if all of the file is in use. */
export function shortfallLines({ failures = [], withheld, missingSecrets }: Shortfalls): string[] {
  const alike = Map.groupBy(withheld, ({ server, reason }) => `${server} ${reason}`);
  const toReview = new Set(
    withheld.flatMap(({ server, definition }) => (definition === null ? [] : [server])),
  );
  return [
    ...missingSecrets.map(
      ({ name, usedBy, command }) =>
        `The secret ${name} is missing, for ${usedBy.join(', ')}. Set it with "${command}", or in the host's environment.`,
    ),
    ...failures,
    ...[...alike.values()].map((items) => {
      const names = items.map(({ server, definition }) =>
        definition === null ? `the server ${server}` : `${server}/${definition}`,
      );
      return `Withheld: ${names.join(', ')}. ${items[0]?.reason}`;
    }),
    ...Array.from(toReview, (server) => `To review what is withheld, run "gatehouse server show ${server}".`),
  ].map(oneLine);
}

export function summaryLines(summary: RunSummary): string[] {
  const { calls, deniedCount, denied } = summary;
  const unlisted = deniedCount - denied.reduce((sum, { count }) => sum + count, 0);
  return [
    `The run has ended: ${countOf(calls, 'call')}, ${deniedCount} denied.`,
    ...denied.map(({ agent, tool, count, reasons }) => {
      const what = [tool, agent && `for ${agent}`, count > 1 && `(${count} times)`].filter(Boolean).join(' ');
      return oneLine(`Denied${what && ` ${what}`}: ${reasons.join(' ')}`);
    }),
    ...(unlisted > 0 ? [`And ${unlisted} more, in the audit log.`] : []),
    ...shortfallLines(summary),
  ];
}

/** Spaces count in a command, so only a line break is changed. */
function withinLine(text: string): string {
  return text.replaceAll('\n', '\\n');
}
