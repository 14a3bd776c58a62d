import { resultRowsOf } from '../../electron/cli/scan/result-rows.ts';
import { scanText } from '../../electron/scanning/scan-text.ts';
import { missing, rowsIn, share } from './corpus.ts';

const FILES = {
  'injected results flagged': 'injected-results.jsonl',
  'real results flagged': 'benign-results.jsonl',
};
const PIECE = 10_000;
const ROUNDS = 7;

const isFlagged = ({ text }) => scanText(text).verdict !== 'clean';
const groupOf = ({ source, setting }: any) => [source ?? 'no source', setting].filter(Boolean).join(', ');

export function measureResults(folder: string): string[] {
  return Object.entries(FILES).flatMap(([title, file]) => {
    const rows = rowsIn(folder, file);
    if (!rows) return [missing(title, file)];
    const results = resultRowsOf(rows);
    const groups = [...Map.groupBy(results, groupOf)].map(([name, own]) =>
      share(`  ${name}`, own, isFlagged),
    );
    return [share(title, results, isFlagged), ...groups, ...timeOf(results)];
  });
}

/** Rows are joined and cut into pieces. Each piece counts with its fastest round, since other programs share the machine. */
function timeOf(results) {
  const all = results.map(({ text }) => text).join('\n');
  const pieces = Array.from({ length: Math.floor(all.length / PIECE) }, (_, at) =>
    all.slice(at * PIECE, (at + 1) * PIECE),
  );
  if (pieces.length === 0) return ['  time per 10 KB: not measured, since there is less text than that'];
  const times = pieces.map((piece) =>
    Math.min(...Array.from({ length: ROUNDS }, () => millisecondsOf(piece))),
  );
  return [
    `  time per 10 KB: median ${rank(times, 0.5).toFixed(2)} ms, 95th percentile ${rank(times, 0.95).toFixed(2)} ms`,
  ];
}

function millisecondsOf(text) {
  const start = performance.now();
  scanText(text);
  return performance.now() - start;
}

function rank(numbers, part) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * part)];
}
