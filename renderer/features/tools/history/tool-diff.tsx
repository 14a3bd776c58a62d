import { clsx } from 'clsx';
import { useMemo } from 'react';
import { diffFields } from '#shared/field-diff.ts';
import { describeRisk } from '#shared/levels.ts';
import { postureOf } from '#shared/posture.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Section } from '../../../ui/section.tsx';
import { diffLines } from './diff-lines.ts';

const LOOKS = { '+': 'bg-l1-fill/12', '-': 'bg-l5-fill/10', ' ': 'text-soft' };
const TAGS = { '+': 'ins', '-': 'del', ' ': 'span' } as const;

/** Every difference between two versions of a tool: the risk, each field, then the code. */
export function ToolDiff({ before, after }: { before: ToolDefinition; after: ToolDefinition }) {
  const changes = diffFields(before, after).toSorted(
    (a, b) => Number(a.field === 'code') - Number(b.field === 'code'),
  );
  const [was, now] = [postureOf(before), postureOf(after)];
  if (changes.length === 0) return <p className="text-faint">There is no difference.</p>;
  return (
    <div className="flex flex-col gap-3">
      {describeRisk(was) !== describeRisk(now) && (
        <p className="flex items-center gap-2">
          The level goes from <RiskChip risk={was} focusable={false} /> to{' '}
          <RiskChip risk={now} focusable={false} />
        </p>
      )}
      {changes.map((change) => (
        <Section key={change.field} title={change.field}>
          {change.field === 'module.bundle' ? (
            <p className="text-soft">The code of its packages differs.</p>
          ) : (
            <TextDiff
              before={textOf(change.before)}
              after={textOf(change.after)}
              numbered={change.field === 'code' || change.field.startsWith('module.files.')}
            />
          )}
        </Section>
      ))}
    </div>
  );
}

function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map((entry) => JSON.stringify(entry)).join('\n');
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function TextDiff({ before, after, numbered }: { before: string; after: string; numbered: boolean }) {
  const lines = useMemo(() => diffLines(before, after), [before, after]);
  return (
    <div className="overflow-hidden rounded-lg border bg-sunken font-mono text-xs/5">
      {lines.map(({ sign, text, number }, index) => {
        const Tag = TAGS[sign];
        return (
          <div key={index} className={clsx('flex gap-2 px-2', LOOKS[sign])}>
            {numbered && <span className="w-6 shrink-0 text-right text-soft select-none">{number}</span>}
            <span className="w-2 shrink-0 select-none">{sign}</span>
            <Tag className="min-w-0 whitespace-pre-wrap no-underline wrap-anywhere">
              <SafeText text={text} />
            </Tag>
          </div>
        );
      })}
    </div>
  );
}
