import type { Conditions, Verdict } from '#shared/user-rules.ts';
import { conditionEntries } from '#shared/user-rules.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { SafeText } from '../../ui/safe-text.tsx';

export const VERDICT_WORDS: Record<Verdict, string> = { allow: 'Allow', ask: 'Ask', deny: 'Deny' };
const TONES: Record<Verdict, Tone> = { allow: 'ok', ask: 'warn', deny: 'danger' };

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return (
    <Badge tone={TONES[verdict]} className="w-12 justify-center">
      {VERDICT_WORDS[verdict]}
    </Badge>
  );
}

export function ConditionList({ conditions }: { conditions: Conditions }) {
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-3 font-mono text-xs/5">
      {conditionEntries(conditions).map(([name, values]) => (
        <div key={name} className="contents">
          <dt className="min-w-16 text-faint">
            <SafeText text={name} />
          </dt>
          <dd className="min-w-0 wrap-anywhere">
            <SafeText text={values.join(', ')} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
