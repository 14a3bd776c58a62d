import { watchFile } from 'node:fs';
import type { Command } from 'commander';
import { diffLines } from 'diff';
import { countOf } from '#shared/count.ts';
import type { PassCase } from '#shared/tool-views.ts';
import { messageOf } from '../../base/user-error.ts';
import { valueOf } from '../../tools/local/local-pass.ts';
import { loadTools } from '../authoring/load-tools.ts';
import { scaffoldTool } from '../authoring/scaffold.ts';
import { notify, oneLine, type Output } from '../common/output.ts';
import { describeFixes } from './tool-file.ts';

const POLL_MS = 200;
const MOST_DIFF_LINES = 200;

/** The `tool` commands for writing one. */
export function addToolAuthoringCommands(tool: Command, output: Output): void {
  tool
    .command('new <name>')
    .description('write NAME.ts, a tool to start from, and its types')
    .action((name: string) => {
      const [file, types] = scaffoldTool(name);
      output.print({ file, types }, [
        `Wrote ${file} and ${types}. Try "gatehouse tool test ${file}".`,
        'For zod\'s types in your editor, run "npm install zod".',
      ]);
    });

  tool
    .command('test <files...>')
    .description(
      "run each tool's tests offline, with no real file, host, program or secret; exits 1 on a failure",
    )
    .action(async (files: string[]) => {
      if (!(await testFiles(files, output))) process.exitCode = 1;
    });

  tool
    .command('dev <file>')
    .description("run a tool's tests again whenever you save it or a file that it imports")
    .action(async (file: string) => {
      const watched = new Set<string>();
      let saved = Promise.withResolvers<void>();
      // By name and not by handle, since editors save by putting another file in its place.
      const watch = (path: string) => {
        if (!watched.has(path))
          watchFile(path, { interval: POLL_MS }, (now, before) => {
            // A missing file is reported once at the start.
            if (now.mtimeMs !== 0 || before.mtimeMs !== 0) saved.resolve();
          });
        watched.add(path);
      };
      for (;;) {
        await testFiles([file], output, watch);
        notify('Waiting for a change. Ctrl+C ends this.');
        await saved.promise;
        saved = Promise.withResolvers();
      }
    });
}

async function testFiles(files: string[], output: Output, onFile?: (path: string) => void): Promise<boolean> {
  await using bench = (await import('../authoring/test-bench.ts')).openTestBench();
  const errors: string[] = [];
  const cases: object[] = [];
  let failed = 0;
  for (const file of files) {
    try {
      const read = await loadTools(file, bench, onFile);
      errors.push(...read.errors.map((error) => `${file}: ${error}`));
      for (const tool of read.tools) {
        const pass = await bench.test(tool);
        for (const each of pass.cases) {
          const { name, failure, run, mismatch } = each;
          const ok = failure === null;
          if (!ok) failed++;
          cases.push({
            file,
            tool: tool.name,
            name,
            ok,
            failure,
            result: run.outcome === 'ok' ? valueOf(run) : null,
            ...mismatch,
          });
          const details = ok
            ? []
            : [...describeFailure(each), ...describeFixes(run.report?.accesses ?? [], tool)];
          output.printForPeople([
            `${ok ? 'ok  ' : 'FAIL'}  ${tool.name}  ${oneLine(name)}`,
            ...details.map((line) => `      ${line}`),
          ]);
        }
      }
    } catch (error) {
      errors.push(
        files.length > 1 && !messageOf(error).includes(file)
          ? `${file}: ${messageOf(error)}`
          : messageOf(error),
      );
    }
  }
  if (cases.length + errors.length === 0) errors.push('There is no tool to test.');
  for (const error of errors) notify(`error: ${error}`);
  const ok = failed + errors.length === 0;
  output.print(
    { ok, cases, errors },
    cases.length > 0 ? `${cases.length - failed} of ${countOf(cases.length, 'test')} passed.` : [],
  );
  return ok;
}

function describeFailure({ failure, mismatch, run }: PassCase): string[] {
  const logs = run.report?.logs.map(({ text }) => `console: ${text}`) ?? [];
  const lines = mismatch
    ? ['- expected, + got', ...differenceOf(mismatch.expected, mismatch.actual)]
    : [failure ?? ''];
  return [...lines, ...logs].flatMap((line) => line.split('\n'));
}

function differenceOf(expected: unknown, actual: unknown): string[] {
  const areTexts = typeof expected === 'string' && typeof actual === 'string';
  const textOf = (value: unknown) => `${areTexts ? String(value) : JSON.stringify(value, null, 2)}\n`;
  const [before, after] = [textOf(expected), textOf(actual)];
  const changes = diffLines(before, after, { timeout: 1000 }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return changes.flatMap(({ value, added, removed }) => {
    const lines = value.slice(0, -1).split('\n');
    if (added || removed)
      return lines.slice(0, MOST_DIFF_LINES).map((line) => `${added ? '+' : '-'} ${line}`);
    return (lines.length > 7 ? [...lines.slice(0, 3), '…', ...lines.slice(-3)] : lines).map(
      (line) => `  ${line}`,
    );
  });
}
