import { clsx } from 'clsx';
import { isRecord } from '#shared/is-record.ts';
import { MarkedText, type Passage } from './marked-text.tsx';
import { SafeText } from './safe-text.tsx';

const MOST_REPEATS_MARKED = 100;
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

interface Mark {
  text: string;
  title: string;
}

interface ValueViewerProps {
  value: unknown;
  empty?: string;
  /** Highlighted wherever an object's fields hold them. */
  marks?: Mark[];
}

/** Any JSON value, whole: nothing is folded or cut. An object is a row for each field. */
export function ValueViewer({ value, empty = 'None', marks = [] }: ValueViewerProps) {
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
            <FieldValue value={field} marks={marks} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function FieldValue({ value, marks }: { value: unknown; marks: Mark[] }) {
  const isString = typeof value === 'string';
  const text = isString ? value : JSON.stringify(value, null, 2);
  const passages = marks.flatMap(({ text: marked, title }) =>
    passagesOf(isString ? marked : JSON.stringify(marked).slice(1, -1), text, title),
  );
  // The quotes tell "1" from 1, and show where a string with trailing blank lines ends.
  return (
    <span
      className={clsx(
        isString && "before:text-mark before:content-['“'] after:text-mark after:content-['”']",
      )}
    >
      {passages.length > 0 ? <MarkedText text={text} passages={passages} /> : <SafeText text={text} />}
    </span>
  );
}

function passagesOf(marked: string, text: string, title: string): Passage[] {
  const passages: Passage[] = [];
  let start = text.indexOf(marked);
  while (start >= 0 && passages.length < MOST_REPEATS_MARKED) {
    passages.push({ start, end: start + marked.length, title });
    start = text.indexOf(marked, start + marked.length);
  }
  return passages;
}
