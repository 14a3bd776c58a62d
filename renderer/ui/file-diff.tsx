import { clsx } from 'clsx';
import { SafeText } from './safe-text.tsx';

/** An element for each line of a longer diff would freeze the window. */
export const MOST_STYLED_LINES = 2000;

const LOOKS: Record<string, { Tag: 'ins' | 'del'; look: string }> = {
  '+': { Tag: 'ins', look: 'bg-l1-fill/12' },
  '-': { Tag: 'del', look: 'bg-l5-fill/10' },
};

export function FileDiff({ path, diff }: { path: string; diff: string }) {
  if (diff === '') return null;
  return (
    <figure className="overflow-hidden rounded-lg border bg-sunken">
      <figcaption className="border-b px-2 py-1 font-mono text-xs/5 text-soft wrap-anywhere">
        <SafeText text={path} />
      </figcaption>
      <DiffLines diff={diff} />
    </figure>
  );
}

/** The hunks of a unified diff of one file. A line with no marker is a remark on it. */
export function DiffLines({ diff }: { diff: string }) {
  const lines = diff.split('\n');
  if (lines.length > MOST_STYLED_LINES)
    return (
      <SafeText text={diff} className="block px-2 font-mono text-xs/5 whitespace-pre-wrap wrap-anywhere" />
    );
  return (
    <div className="font-mono text-xs/5">
      {lines.map((line, index) => {
        if (line.startsWith('@@')) return index > 0 && <hr key={index} className="my-1 border-dashed" />;
        if (/^[^ +\\-]/.test(line))
          return (
            <SafeText key={index} text={line} className="block px-2 font-sans text-warn wrap-anywhere" />
          );
        const { Tag = 'span', look = 'text-soft' } = LOOKS[line.charAt(0)] ?? {};
        return (
          <div key={index} className={clsx('flex gap-2 px-2', look)}>
            <span className="w-2 shrink-0 whitespace-pre select-none">{line.charAt(0)}</span>
            <Tag className="min-w-0 whitespace-pre-wrap no-underline wrap-anywhere">
              <SafeText text={line.slice(1)} />
            </Tag>
          </div>
        );
      })}
    </div>
  );
}
