import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { diffFields } from '#shared/field-diff.ts';
import type { GrantFix } from '#shared/grants.ts';
import { describeRisk } from '#shared/levels.ts';
import { postureOf, realEffectsOf } from '#shared/posture.ts';
import type { Access } from '#shared/sandbox-report.ts';
import { warningsOf } from '#shared/scan/definitions/scan-local-tool.ts';
import type { Arguments, ToolDefinition } from '#shared/tool-definition.ts';
import type { ToolSummary } from '#shared/tool-views.ts';
import { describePackages } from '../../base/tool-imports.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { hasOsSandbox } from '../../runtime/sandbox/availability.ts';
import { valueOf } from '../../tools/local/local-pass.ts';
import { loadTools } from '../authoring/load-tools.ts';
import { parseArguments } from '../common/option-values.ts';
import { fail, notify, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

/** The `tool` commands that take tool files. */
export function addToolFileCommands(tool: Command, output: Output): void {
  tool
    .command('risk <file>')
    .description('show the level of each tool in a file, and why')
    .action((file: string) => showRisk(file, output));

  tool
    .command('run <file>')
    .description('run one tool in the sandbox; its changes to files go to a scratch folder')
    .option('--args <json>', 'the arguments (default: its test values)', parseArguments)
    .option('--record <file>', 'save the HTTP replies in this new JSON file, for a test to use')
    .action((file: string, options: RunOptions) => run(file, options, output));

  tool
    .command('add <files...>')
    .description('store the tools in these files as drafts')
    .option('--publish', 'run the Local Pass, and expose what passes')
    .action((files: string[], { publish = false }: { publish?: boolean }) => add(files, publish, output));
}

async function showRisk(file: string, output: Output): Promise<void> {
  const risks = (await readTools(file)).map((tool) => ({
    name: tool.name,
    ...postureOf(tool, hasOsSandbox),
    ...(tool.module && { packages: tool.module.packages }),
  }));
  output.print(
    risks.map((risk) => ({ ...risk, reasons: risk.reasons.map(({ level, text }) => `${level}: ${text}`) })),
    risks.flatMap((risk) => [
      `${risk.name}  ${describeRisk(risk)}${risk.approval === 'none' ? '' : `  (approval: ${risk.approval})`}`,
      ...risk.reasons.map(({ level, text }) => `  ${level}  ${text}`),
      ...(risk.packages?.length ? [`  Packages: ${describePackages(risk.packages)}`] : []),
    ]),
  );
}

interface RunOptions {
  args?: Arguments;
  record?: string;
}

async function run(file: string, { args, record }: RunOptions, output: Output): Promise<void> {
  try {
    const { tools, errors } = await (record === undefined ? loadTools(file) : loadToRecord(file, record));
    const [tool] = tools;
    if (!tool || errors.length > 0) throw new UserError(`${file}: ${errors.join('; ') || 'holds no tool'}`);
    if (tools.length > 1)
      throw new UserError(`${file}: holds ${tools.length} tools, and "tool run" takes a file with one`);
    warnOfRealEffects(tool);
    const testRun = await withControl((control) =>
      awaitingApproval(control, () =>
        control.toolFiles.run.mutate({
          tool,
          arguments: args && JSON.stringify(args),
          records: record !== undefined,
        }),
      ),
    );
    const { outcome, text, report, durationMs } = testRun;
    if (record !== undefined && report)
      writeFileSync(record, `${JSON.stringify(report.replies ?? [], null, 2)}\n`);
    const ok = outcome === 'ok';
    const logs = report?.logs.map((line) => line.text) ?? [];
    const accesses = report?.accesses ?? [];
    output.aside([...logs.map((line) => `console: ${line}`), ...describeAccesses(accesses, tool, text)]);
    output.print(
      {
        ok,
        result: ok ? valueOf(testRun) : null,
        error: ok ? null : text,
        logs,
        outcome,
        accesses,
        durationMs,
      },
      ok ? text : '',
    );
    if (!ok) fail(`${tool.name}: ${text}`);
  } catch (error) {
    output.print({ ok: false, result: null, error: messageOf(error), logs: [] }, '');
    throw error;
  }
}

/** The tool's tests may already import the file that is about to be recorded. */
async function loadToRecord(file: string, record: string): ReturnType<typeof loadTools> {
  if (existsSync(record)) throw new UserError(`${record} exists already. Delete it, or name another file.`);
  mkdirSync(dirname(record), { recursive: true });
  writeFileSync(record, '[]\n', { flag: 'wx' });
  return loadTools(file).finally(() => rmSync(record));
}

async function add(files: string[], publish: boolean, output: Output): Promise<void> {
  const tools: ToolDefinition[] = [];
  for (const file of files) tools.push(...(await readTools(file)));
  if (publish) for (const tool of tools.filter(({ module }) => !module)) warnOfRealEffects(tool);
  const { added, refused, stored } = await withControl(async (control) => ({
    ...(await awaitingApproval(control, () => control.toolFiles.add.mutate({ tools, publish }))),
    stored: await control.tools.list.query(),
  }));
  output.print(
    added,
    added.map((tool) => {
      const now = stored.find(({ key }) => key === tool.key);
      return `${tool.name}  ${describeRisk(tool)}  ${tool.state === 'ACTIVE' ? describePublished(tool.agents, now) : describeDraft(now)}`;
    }),
  );
  if (!publish && added.length > 0) output.aside(['Add --publish to test it and offer it to agents.']);
  for (const refusal of refused) fail(refusal);
  for (const { name, error } of added) if (error !== null) fail(`${name}: ${error}`);
}

function describePublished(agents: string[], tool: ToolSummary | undefined): string {
  if (tool?.enabled === true && tool.withheld !== null) return `published, but withheld. ${tool.withheld}`;
  if (agents.length > 0)
    return `published for the ${agents.length === 1 ? 'agent' : 'agents'} ${agents.join(', ')}`;
  return tool?.enabled === false
    ? `published, but disabled: see "gatehouse tool enable ${tool.name}"`
    : 'published, but available to no agent: check their tools and caps';
}

function describeDraft(tool: ToolSummary | undefined): string {
  return `saved as a draft${tool?.withheld === null ? '; agents keep the published version' : ''}`;
}

/** Reports what is wrong with a file, and goes on with the tools that are fine. */
async function readTools(file: string): Promise<ToolDefinition[]> {
  try {
    const { tools, errors } = await loadTools(file);
    for (const error of errors) fail(`${file}: ${error}`);
    // With no host, or a trusted terminal, no window shows these.
    for (const warning of tools.flatMap(warningsOf)) notify(`warning: ${warning}`);
    return tools;
  } catch (error) {
    fail(messageOf(error));
    return [];
  }
}

function warnOfRealEffects({ name, grants }: ToolDefinition): void {
  for (const effect of realEffectsOf(grants)) notify(`Test run of ${name}: ${effect}`);
}

/** The grants that a tool file keeps in `x-gatehouse`. The others are in `sandboxOverrides`. */
const OWN_GRANTS = new Set(['readOnly', 'readPaths', 'commands']);

/** What a test run reached, and what to add to the tool file for what it could not. `ending` is printed elsewhere. */
function describeAccesses(accesses: Access[], tool: ToolDefinition, ending: string): string[] {
  const { grants } = tool;
  const touchedFiles = accesses.some(({ kind, status }) => kind === 'file' && status === 'ok');
  return [
    ...accesses.map(({ action, target, status, detail }) => {
      const repeated = status !== 'ok' && ending.includes(detail);
      return `${status}: ${action} ${target}${repeated ? '' : ` (${detail})`}`;
    }),
    ...describeFixes(accesses, tool),
    ...(touchedFiles && (grants.fileWrite || grants.destructive)
      ? ['This was a test: its file changes went to a scratch folder.']
      : []),
  ];
}

export function describeFixes(accesses: Access[], tool: ToolDefinition): string[] {
  return [...new Set(accesses.flatMap(({ fix }) => (fix ? [describeFix(fix, tool)] : [])))];
}

function describeFix({ label, change }: GrantFix, { grants, module }: ToolDefinition): string {
  const sectionOf = (field: string) => (OWN_GRANTS.has(field) ? 'x-gatehouse' : 'sandboxOverrides');
  const fields = diffFields(grants, { ...grants, ...change }).map(
    ({ field, after }) => `${module ? 'grants' : sectionOf(field)}.${field} to ${JSON.stringify(after)}`,
  );
  return `${label}: set ${fields.join(', ')}`;
}
