import { Option, type Command } from 'commander';
import { describeFinding } from '#shared/scan/definitions/describe-findings.ts';
import { scanText, type TextScan } from '../../scanning/scan-text.ts';
import { fail, notify, table, type Output } from '../common/output.ts';
import { readInputFile } from '../common/read-input.ts';
import { readJsonRows, refuseBlank } from '../scan/json-rows.ts';
import { judgeTools, VERDICTS, type JudgedTool, type Verdict } from '../scan/judge-tools.ts';
import { listedToolsOf, type ListedTool } from '../scan/listed-tools.ts';
import { resultRowsOf } from '../scan/result-rows.ts';

export function addScanCommands(program: Command, output: Output): void {
  const scan = program.command('scan').description('judge saved definitions and results; needs no host');
  scan
    .command('tools <file>')
    .description('give each tool a verdict, an effect and labels: a table in a terminal, else JSON Lines')
    .addOption(
      new Option('--fail-on <verdict>', 'exit 1 if a tool gets this verdict or a worse one').choices([
        'warn',
        'block',
      ]),
    )
    .addHelpText(
      'after',
      '\nThe file holds a {server, tool} on each line, or a saved tools/list. "-" is standard input.',
    )
    .action(async (file: string, { failOn }: { failOn?: Verdict }) => {
      const fileName = file === '-' ? 'standard input' : file;
      const input = await readInputFile(file);
      if (failOn) refuseBlank(input, fileName);
      const listed = listedToolsOf(readJsonRows(input, fileName));
      const tools = judgeTools(listed);
      const failing = failOn
        ? tools.filter(({ verdict }) => VERDICTS.indexOf(verdict) >= VERDICTS.indexOf(failOn))
        : [];
      // Before printing, so that a reader that stops early cannot lose the exit status.
      if (failing.length > 0)
        fail(`${fileName}: ${failing.length} of ${tools.length} tools meet --fail-on ${failOn}.`);
      if (tools.length === 0) notify(`${fileName} holds no tools.`);
      else if (process.stdout.isTTY && program.opts().json !== true)
        output.print(tools, toolTableOf(tools, listed));
      else output.printFile(tools.map((tool) => `${JSON.stringify(tool)}\n`).join(''));
    });
  addScanTextCommand(scan, output);
}

function toolTableOf(tools: JudgedTool[], listed: ListedTool[]): string[] {
  const rows = tools.map(({ server, name, verdict, effect, labels, findings }, at) => [
    server === null ? name : `${server}/${name}`,
    verdict,
    effect,
    labels.join(','),
    [...new Set(findings.map((finding) => describeFinding(finding, listed[at]?.definition ?? {})))].join(' '),
  ]);
  return table(['TOOL', 'VERDICT', 'EFFECT', 'LABELS', 'FINDINGS'], rows, '');
}

function addScanTextCommand(scan: Command, output: Output): void {
  scan
    .command('text <file>')
    .description('look for injected instructions in results: a table in a terminal, else JSON Lines')
    .addOption(
      new Option('--fail-on <verdict>', 'exit 1 if a result gets this verdict or a worse one').choices([
        'warn',
        'block',
      ]),
    )
    .option('--plain', 'take the whole file as one text, such as a page, a mail or a log')
    .addHelpText(
      'after',
      '\nThe file holds a {text} on each line, or a saved tools/call result. "-" is standard input.',
    )
    .action(async (file: string, { failOn, plain }: { failOn?: 'warn' | 'block'; plain?: true }) => {
      const fileName = file === '-' ? 'standard input' : file;
      const input = await readInputFile(file);
      if (failOn) refuseBlank(input, fileName);
      const rows = plain
        ? [{ text: input }]
        : resultRowsOf(readJsonRows(input, fileName, ', or use --plain'));
      const scans = rows.map(({ text }) => scanText(text));
      const failing = failOn ? scans.filter(({ verdict }) => verdict === failOn || verdict === 'block') : [];
      // Before printing, so that a reader that stops early cannot lose the exit status.
      if (failing.length > 0)
        fail(`${fileName}: ${failing.length} of ${scans.length} results meet --fail-on ${failOn}.`);
      if (scans.length === 0) notify(`${fileName} holds no results.`);
      else if (process.stdout.isTTY && scan.optsWithGlobals().json !== true)
        output.print(scans, resultTableOf(scans));
      else output.printFile(scans.map((judged) => `${JSON.stringify(judged)}\n`).join(''));
    });
}

function resultTableOf(scans: TextScan[]): string[] {
  const rows = scans.flatMap(({ verdict, findings }, at) =>
    findings.length === 0
      ? [[String(at + 1), verdict, '', '']]
      : findings.map((finding) => [String(at + 1), finding.verdict, finding.rule, finding.text]),
  );
  return table(['RESULT', 'VERDICT', 'RULE', 'PASSAGE'], rows, '');
}
