// The server that `gatehouse tool export --server` writes. It is bundled into the worker folder.
// oxlint-disable typescript/no-deprecated -- a 2025 client states its capabilities only once
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import {
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type CallToolResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import envPaths from 'env-paths';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import { secretNameProblem, secretNamesOf } from '#shared/secret-names.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { ExactServer } from '../../api/mcp/exact-server.ts';
import { fieldsOf } from '../../base/json.ts';
import { realPathOf } from '../../base/real-path.ts';
import { maskFailuresWith, messageOf, UserError } from '../../base/user-error.ts';
import { LONGEST_MESSAGE } from '../../gate/ask-in-client.ts';
import { describeReason } from '../../policy/decide.ts';
import { createSandbox } from '../../runtime/isolates/sandbox.ts';
import { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import { Mask } from '../../scanning/masking/mask.ts';
import { homePaths } from '../../storage/home.ts';
import { offerLocalTool } from '../../tools/local/local-tool.ts';
import { decideCall } from './decide-call.ts';
import { MANIFEST_FILE, manifestSchema, RUNTIME_FOLDER, type Manifest } from './manifest.ts';
import { Questions } from './questions.ts';
import { Roots } from './roots.ts';
import { runCall } from './run-call.ts';

const USAGE = 'Options: --workspace DIR, and --allow TOOL, which can be repeated. See README.md.';

/** Called by the package's `server.cjs`, once that has checked the version of Node. */
export function serve(packageFolder: string): void {
  try {
    start(packageFolder);
  } catch (error) {
    process.stderr.write(`The server cannot start. ${messageOf(error)}\n${USAGE}\n`);
    process.exitCode = 1;
  }
}

function start(packageFolder: string): void {
  const manifest = readManifest(join(packageFolder, MANIFEST_FILE));
  const { home, workspace, allowed } = readOptions(manifest);
  const mask = new Mask();
  maskFailuresWith((text) => mask.text(text));
  const vault = environmentVault(mask);
  const place = {
    home,
    nodePath: process.execPath,
    workerDir: join(packageFolder, RUNTIME_FOLDER),
    ownPort: () => null,
  };
  const osSandbox = new OsSandbox(place);
  const sandbox = createSandbox({ ...place, workspace, osSandbox, limits: DEFAULT_LIMITS });
  const roots = new Roots({ home, workspace, packageFolder });
  const questions = new Questions();
  const tools = manifest.tools.map((definition) => ({
    definition,
    tool: offerLocalTool(definition, { fingerprint: '', withheld: null, scratch: false }, { sandbox, vault }),
    // This also teaches the mask every secret before any tool runs.
    missing: secretNamesOf(definition).filter((name) => vault.resolve(name) === undefined),
  }));
  const failure = (text: string): CallToolResult => ({
    isError: true,
    content: [{ type: 'text', text: mask.text(text) }],
  });

  async function call(server: ExactServer, name: string, context: ServerContext) {
    const found = tools.find(({ definition }) => definition.name === name);
    if (!found) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${name}`);
    const { definition, tool, missing } = found;
    const problem =
      missing.length > 0
        ? `It needs ${missing.join(', ')} in the server's environment.`
        : await roots.problemWith(definition.grants);
    if (problem !== undefined) return failure(`${name} did not run. ${problem}`);

    const args = server.argumentsOf(context);
    const isApproved = questions.answerIn(context, [name, args]);
    if (isApproved === false)
      return failure(`The user did not approve ${name}, so it did not run. Do not work around this.`);
    const standing = { isAllowed: allowed.includes(name), isApproved: isApproved === true };
    const { decision, reasons } = decideCall(tool, args, mask, standing);
    if (decision === 'allow') {
      const result = await runCall(tool, args, mask, context.mcpReq.signal).catch((error: unknown) =>
        failure(messageOf(error)),
      );
      return server.projectCallToolResult(result, tool.listing.outputSchema);
    }

    const why = reasons
      .map((reason) => (reason.rule === 'confirm' ? 'Each call needs approval.' : describeReason(reason)))
      .join(' ');
    if (decision === 'deny') return failure(why);
    const message = [
      `Run ${name} (${tool.posture.inherent})? This server has no undo.`,
      why,
      JSON.stringify(mask.fields(args), null, 2),
    ]
      .map((paragraph) => revealHidden(paragraph))
      .join('\n\n');
    if (canElicit(server, context) && message.length <= LONGEST_MESSAGE)
      return questions.ask([name, args], message);
    const obstacle = canElicit(server, context)
      ? 'The arguments are too long to show in a question.'
      : 'This client cannot ask for approval.';
    return failure(`${name} did not run. ${why} ${obstacle} Tell the user to see the server's README.`);
  }

  serveStdio(() => {
    const { name, version } = manifest;
    const server = new ExactServer({ name, version }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: tools.map(({ tool }) => tool.listing) }));
    server.setRequestHandler('tools/call', ({ params }, context) => call(server, params.name, context));
    return server;
  });

  async function stop(): Promise<void> {
    await sandbox.close();
    // A program's changes to protected files are put back as it is released.
    await osSandbox.released();
    process.exit();
  }
  process.stdin.once('end', () => void stop());
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void stop());
}

function readManifest(file: string): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')));
  } catch {
    throw new UserError(`${file} is missing or damaged. Export the tools again.`);
  }
}

function readOptions({ id, tools }: Manifest) {
  const { values } = parseArgs({
    options: { workspace: { type: 'string' }, allow: { type: 'string', multiple: true } },
  });
  const allowed = values.allow ?? [];
  const unknown = allowed.find((name) => !tools.some((tool) => tool.name === name));
  if (unknown !== undefined) throw new UserError(`--allow names ${unknown}, which is not one of its tools.`);

  const home = join(envPaths('gatehouse-servers', { suffix: '' }).data, id);
  const own = homePaths(home).workspace;
  mkdirSync(own, { recursive: true, mode: 0o700 });
  // No shell expands a client's config.
  const workspace = resolve(values.workspace?.replace(/^~(?=$|[/\\])/, () => homedir()) ?? own);
  if (values.workspace === '' || statSync(workspace, { throwIfNoEntry: false })?.isDirectory() !== true)
    throw new UserError(`The workspace "${values.workspace}" is not a folder.`);
  return { home, workspace: realPathOf(workspace), allowed };
}

function environmentVault(mask: Mask) {
  function peek(name: string): string | undefined {
    const value = secretNameProblem(name) === undefined ? process.env[name] : undefined;
    return value?.trim() === '' ? undefined : value;
  }
  function resolveSecret(name: string, holder?: string): string | undefined {
    const value = peek(name);
    if (value !== undefined) mask.learn(name, value, holder);
    return value;
  }
  return { peek, resolve: resolveSecret };
}

function canElicit(server: ExactServer, { mcpReq }: ServerContext): boolean {
  const capabilities = fieldsOf(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY];
  const { elicitation } = fieldsOf(capabilities ?? server.getClientCapabilities());
  const { form, url } = fieldsOf(elicitation);
  return elicitation !== undefined && (form !== undefined || url === undefined);
}
