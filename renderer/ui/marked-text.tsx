import { SafeText } from './safe-text.tsx';

export interface Passage {
  start: number;
  end: number;
  title?: string;
}

/** Others' text with some passages highlighted. They may overlap, and come in any order. */
export function MarkedText({ text, passages }: { text: string; passages: Passage[] }) {
  const pieces = [];
  let done = 0;
  for (const { start, end, title } of passages.toSorted((a, b) => a.start - b.start)) {
    const from = Math.max(start, done);
    if (Math.min(end, text.length) <= from) continue;
    pieces.push(
      <SafeText key={`before ${from}`} text={text.slice(done, from)} />,
      <mark
        key={from}
        data-passage
        title={title}
        className="rounded-xs bg-l3-fill/25 text-ink underline decoration-l3-fill decoration-2 underline-offset-3 [&_mark]:bg-surface"
      >
        <SafeText text={text.slice(from, end)} />
      </mark>,
    );
    done = end;
  }
  return (
    <span className="whitespace-pre-wrap wrap-anywhere">
      {pieces}
      <SafeText text={text.slice(done)} />
    </span>
  );
}
