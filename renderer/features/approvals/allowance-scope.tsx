import { describeBoundary, type Aim, type Boundary } from '#shared/boundary.ts';
import { SafeText } from '../../ui/safe-text.tsx';

/** Where an allowance holds, to follow the names of its tools. A command's arguments are the caller's to show. */
export function AllowanceScope({ boundary, leadsTo }: { boundary: Boundary; leadsTo?: string[] }) {
  const valuesOf = (wanted: Aim['kind']) =>
    boundary.filter(({ kind }) => kind === wanted).map(({ value }) => value);
  const places = boundary.filter(({ kind }) => !['command', 'server', 'tool', 'target'].includes(kind));
  const targets = valuesOf('target').map((target) => target.replace('=', ' is '));
  const clauses = [
    ['with', valuesOf('command').length > 0 ? 'exactly these arguments' : ''],
    ['within', describeBoundary(places, leadsTo)],
    [targets.length > 0 ? 'on the server' : 'anywhere on the server', valuesOf('server').join(' and ')],
    ['where', targets.join(' and ')],
  ] as const;
  return clauses
    .filter(([, text]) => text !== '')
    .map(([lead, text], index) => (
      <span key={lead} className="text-soft">
        {index > 0 && ', '}
        {lead} <SafeText text={text} className="font-medium text-ink" />
      </span>
    ));
}
