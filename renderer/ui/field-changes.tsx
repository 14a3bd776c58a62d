import { clsx } from 'clsx';
import { diffWordsWithSpace } from 'diff';
import { useMemo } from 'react';
import type { FieldChange } from '#shared/field-diff.ts';
import { SafeText } from './safe-text.tsx';

const GIVE_UP_AFTER_MS = 100;

const SIDES = [
  { sign: '−', Tag: 'del', skips: 'added', row: 'bg-l5-fill/7', words: 'bg-l5-fill/20' },
  { sign: '+', Tag: 'ins', skips: 'removed', row: 'bg-l1-fill/8', words: 'bg-l1-fill/25' },
] as const;

/** Each field that differs, before and after and in full, with the words that differ picked out. */
export function FieldChanges({ changes }: { changes: FieldChange[] }) {
  return (
    <ul aria-label="Changes" className="flex flex-col gap-2">
      {changes.map((change, index) => (
        <Change key={index} {...change} />
      ))}
    </ul>
  );
}

function Change({ field, before, after }: FieldChange) {
  const parts = useMemo(() => {
    // Where the type changed, the quotes are what tells "1" from 1.
    const bare = [before, after].every((value) => value === undefined || typeof value === 'string');
    const [was = '', now = ''] = [before, after].map((value) =>
      bare && typeof value === 'string' ? value : JSON.stringify(value, null, 2),
    );
    return (
      diffWordsWithSpace(was, now, { timeout: GIVE_UP_AFTER_MS }) ?? [
        { value: was, added: false, removed: true },
        { value: now, added: true, removed: false },
      ]
    );
  }, [before, after]);

  return (
    <li className="overflow-hidden rounded-lg border font-mono text-xs/5">
      <p className="border-b bg-sunken px-2.5 py-0.5 text-soft wrap-anywhere">
        <SafeText text={field} />
        <span className="font-sans text-faint">
          {before === undefined && ' was added'}
          {after === undefined && ' was removed'}
        </span>
      </p>
      {SIDES.map(
        ({ sign, Tag, skips, row, words }) =>
          (Tag === 'del' ? before : after) !== undefined && (
            <div key={sign} className={clsx('flex gap-2 px-2.5 py-1', row)}>
              <span className="select-none">{sign}</span>
              <p className="min-w-0 whitespace-pre-wrap wrap-anywhere">
                {parts.map((part, index) => {
                  if (part[skips]) return null;
                  const text = <SafeText key={index} text={part.value} />;
                  return part.added || part.removed ? (
                    <Tag key={index} className={clsx('rounded-xs no-underline [&_mark]:bg-surface', words)}>
                      {text}
                    </Tag>
                  ) : (
                    text
                  );
                })}
              </p>
            </div>
          ),
      )}
    </li>
  );
}
