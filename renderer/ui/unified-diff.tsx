import { FileDiff, MOST_STYLED_LINES } from './file-diff.tsx';
import { TextBlock } from './value-viewer.tsx';

const HUNK = /^@@ -\d+(?:,(\d+))? /;
const NO_FILE = '/dev/null';

/** A unified diff of one or more files. */
export function UnifiedDiff({ diff }: { diff: string }) {
  if (diff.split('\n').length > MOST_STYLED_LINES) return <TextBlock text={diff} />;
  return (
    <div className="flex flex-col gap-2">
      {filesIn(diff).map(({ title, lines }, index) => (
        <FileDiff key={index} path={title} diff={lines.join('\n') || '(no change to its text)'} />
      ))}
    </div>
  );
}

/** The files that a diff changes, in one line. A hidden folder stays with the name, as in `.git/config`. */
export function changedFilesOf(diff: string): string {
  return filesIn(diff)
    .map(({ title }) => /(?<=^|[/\\])(?:\.\w+[/\\])?[^/\\]*$/.exec(title)?.[0] ?? title)
    .join(', ');
}

/** Counts each hunk's old lines, so that a file's own text cannot pass for the start of another file. */
function filesIn(diff: string): { title: string; lines: string[] }[] {
  const files: ReturnType<typeof filesIn> = [];
  const lines = diff.replace(/\n$/, '').split('\n');
  let oldLinesLeft = 0;
  for (let index = 0; index < lines.length; index++) {
    const [line = '', next = ''] = [lines[index], lines[index + 1]];
    if (oldLinesLeft === 0 && line.startsWith('--- ') && next.startsWith('+++ ')) {
      files.push({ title: titleOf(line.slice(4), next.slice(4)), lines: [] });
      index++;
      continue;
    }
    const hunk = HUNK.exec(line);
    if (hunk) oldLinesLeft = Number(hunk[1] ?? 1);
    else if (oldLinesLeft > 0 && /^[ -]/.test(line)) oldLinesLeft--;
    if (files.length === 0) files.push({ title: '', lines: [] });
    files.at(-1)?.lines.push(line);
  }
  return files;
}

function titleOf(before: string, after: string): string {
  if (before === NO_FILE) return `${after} (new)`;
  return after === NO_FILE ? `${before} (deleted)` : after;
}
