import { clsx } from 'clsx';
import { isRecord } from '#shared/is-record.ts';
import { SafeText } from './safe-text.tsx';

const BOX = 'rounded-lg border bg-sunken font-mono text-xs/5';
const TEXT = 'whitespace-pre-wrap wrap-anywhere';

/** Others' text in a box, whole and wrapped: a result, a snippet, code. */
export function TextBlock({ text, className }: { text: string; className?: string }) {
  return (
    <pre className={clsx(BOX, TEXT, 'px-3 py-2', className)}>
      <SafeText text={text} />
    </pre>
  );
}

/** Any JSON value, whole: nothing is folded or cut. An object is a row for each field. */
export function ValueViewer({ value, empty = 'None' }: { value: unknown; empty?: string }) {
  if (typeof value === 'string') return <TextBlock text={value} />;
  if (value === undefined) return <p className="text-faint">{empty}</p>;
  if (!isRecord(value)) {
    return <TextBlock text={JSON.stringify(value, null, 2)} />;
  }
  const fields: [string, unknown][] = Object.entries(value);
  if (fields.length === 0) return <p className="text-faint">{empty}</p>;
  return (
    <dl className={clsx(BOX, 'grid grid-cols-[fit-content(35%)_minmax(0,1fr)] divide-y')}>
      {fields.map(([name, field]) => (
        <div key={name} className="col-span-2 grid grid-cols-subgrid gap-4 px-3 py-1.5">
          <dt className={clsx(TEXT, 'text-faint')}>
            <SafeText text={name} />
          </dt>
          <dd className={TEXT}>
            <FieldValue value={field} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function FieldValue({ value }: { value: unknown }) {
  if (typeof value !== 'string') return <SafeText text={JSON.stringify(value, null, 2)} />;
  // The quotes tell "1" from 1, and show where a string with trailing blank lines ends.
  return (
    <SafeText
      text={value}
      className="before:text-mark before:content-['“'] after:text-mark after:content-['”']"
    />
  );
}
