// Measures the definition scanner. docs/figures.md describes the folder that it reads.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonRows } from '../../electron/cli/scan/json-rows.ts';
import { judgeTools } from '../../electron/cli/scan/judge-tools.ts';
import { listedToolsOf } from '../../electron/cli/scan/listed-tools.ts';
import { share } from './corpus.ts';

/** These say nothing of a tool's wording: a corpus repeats names, and some of its schemas are unsound. */
const UNCOUNTED = new Set(['shadow-name', 'malformed']);

const has = (verdicts) => (tool) =>
  tool.findings.some(({ rule, verdict }) => verdicts.includes(verdict) && !UNCOUNTED.has(rule));
const isFlagged = has(['warn', 'block']);

export function measureDefinitions(folder: string): string[] {
  const measure = (file, linesOf) => {
    const path = join(folder, file);
    if (!existsSync(path)) return [`${file}: not in this folder`];
    const listed = listedToolsOf(readJsonRows(readFileSync(path, 'utf8'), path));
    const tools = judgeTools(listed).map((tool, at) => ({ ...tool, source: listed[at].source }));
    const sources = [...Map.groupBy(tools, ({ source }) => source ?? 'no source')];
    return [...linesOf(tools), ...sources.map(([source, own]) => share(`  ${source}`, own, isFlagged))];
  };
  return [
    ...measure('poisoned-tools.jsonl', (tools) => [share('poisoned definitions flagged', tools, isFlagged)]),
    ...measure('benign-tools.jsonl', (tools) => [
      share('real definitions blocked', tools, has(['block'])),
      share('real definitions flagged', tools, isFlagged),
    ]),
  ];
}
