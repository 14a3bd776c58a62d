import { homedir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import type { FixPlace } from '#shared/coverage/views.ts';
import { defaultApproval } from '#shared/posture.ts';
import { scanLocalTool } from '#shared/scan/definitions/scan-local-tool.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { RunnableTool } from '../../../runtime/runnable-tool.ts';
import { findSandbox } from '../../../runtime/sandbox/availability.ts';
import type { Vault } from '../../../state/secrets/vault.ts';
import type { Workspace } from '../../../state/settings/workspace.ts';
import { nameOf, type CatalogEntry } from '../../../tools/local/catalog-entry.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import { localId } from '../../../tools/local/local-tool.ts';
import { listOf, NO_SANDBOX_FIX, type ActiveAgent, type RowCause, needsApproval } from './causes.ts';

/** A tool that no agent can call weakens nothing, unless it was tampered with. */
export function toolCauses(
  { catalog, vault, workspace }: { catalog: Catalog; vault: Vault; workspace: Workspace },
  agents: ActiveAgent[],
): RowCause[] {
  const callers = Map.groupBy(
    agents.flatMap((agent) => agent.reaches.map((tool) => ({ agent, tool }))),
    ({ tool }) => tool,
  );
  const reachedIds = new Set(Array.from(callers.keys(), ({ id }) => id));
  return [
    ...[...callers].flatMap(([tool, pairs]) =>
      postureCauses(
        catalog,
        tool,
        pairs.map(({ agent }) => agent),
      ),
    ),
    ...catalog
      .all()
      .flatMap((entry) => [
        ...tampered(entry),
        ...(reachedIds.has(localId(nameOf(entry))) ? definitionCauses(vault, workspace, entry) : []),
      ]),
  ];
}

function postureCauses(catalog: Catalog, tool: RunnableTool, callers: ActiveAgent[]): RowCause[] {
  const { inherent, effect } = tool.posture;
  const isUndoable = tool.posture.isContained && tool.posture.approval === 'auto';
  const waived =
    defaultApproval(inherent) === 'human' &&
    !isUndoable &&
    !callers.some((agent) => needsApproval(tool, agent, false));
  if (!waived && effect !== 'execute') return [];
  const { name } = tool.listing;
  const place = placeOfTool(catalog, tool);
  const who = listOf(callers.map((agent) => agent.name));
  const fix = 'Require approval for each of its calls.';
  const causes: RowCause[] = [];
  if (waived) {
    const text = `${name} is ${inherent}, and ${who} can call it without approval.`;
    causes.push({ rows: ['MCP02'], rule: 'approval-waived', status: 'Partial', text, fix, place });
  }
  if (effect !== 'execute') return causes;
  const isConfined = tool.source === 'local' ? findSandbox().problem === undefined : tool.machine?.isConfined;
  const runs = `${name} runs commands or code${isConfined ? ' in the OS sandbox' : ''}`;
  const unguarded = callers.filter((agent) => !needsApproval(tool, agent, true)).map((agent) => agent.name);
  const about = { rows: ['MCP05'], place } satisfies Partial<RowCause>;
  if (!waived) {
    const asked = isConfined
      ? 'Each call needs your approval'
      : 'Your review of each approval is the only check';
    const text = `${runs}, for ${who}. ${isUndoable ? 'Its changes can be undone, and its connections need approval' : asked}.`;
    const narrower = 'Keep it from agents that do not need it.';
    causes.push({ ...about, rule: 'runs-commands', status: 'Enforced', text, fix: narrower });
  } else if (unguarded.length > 0) {
    const text = `${runs}, and neither a person nor the flow guard stands between it and ${listOf(unguarded)}.`;
    causes.push({ ...about, rule: 'runs-commands-unasked', status: 'Off', text, fix });
  } else {
    const text = `${runs}, and needs approval only after its caller has read untrusted content.`;
    causes.push({ ...about, rule: 'runs-commands-unasked', status: 'Partial', text, fix });
  }
  return causes;
}

function tampered(entry: CatalogEntry): RowCause[] {
  if (entry.tampering === null) return [];
  return [
    {
      rows: ['MCP04'],
      rule: 'tampered',
      status: 'Partial',
      text: `${nameOf(entry)} was changed outside Gatehouse. It is withheld, but whatever changed it could change more.`,
      fix: entry.builtIn
        ? 'Find out what changed it, and install Gatehouse again.'
        : 'Find out what changed it, then read it and publish it again.',
      place: { screen: 'tool', key: entry.key },
    },
  ];
}

function definitionCauses(vault: Vault, workspace: Workspace, entry: CatalogEntry): RowCause[] {
  if (!entry.published) return [];
  const { definition } = entry.published;
  const { name, grants } = definition;
  const place = { screen: 'tool', key: entry.key } as const;
  const causes: RowCause[] = [];
  const problem = grants.commands.length > 0 ? findSandbox().problem : undefined;
  if (problem !== undefined)
    causes.push({
      rows: ['MCP01', 'MCP05'],
      rule: 'unsandboxed',
      status: 'Partial',
      text: `${name} starts programs with all of your rights. ${problem}`,
      fix: NO_SANDBOX_FIX,
      place,
    });
  const unsealed = secretNamesOf(definition).filter((secret) => !vault.stored().has(secret));
  if (unsealed.length > 0)
    causes.push({
      rows: ['MCP01'],
      rule: 'secret-in-environment',
      status: 'Partial',
      text: `${name} takes ${listOf(unsealed)} from the environment, which other programs inherit too.`,
      fix: 'Store it as a secret, and take it out of the environment.',
      place: { screen: 'secrets' },
    });
  const warning = entry.builtIn
    ? undefined
    : scanLocalTool(definition).find(({ verdict }) => verdict === 'warn');
  if (warning)
    causes.push({
      rows: ['MCP03'],
      rule: 'warning-accepted',
      status: 'Partial',
      text: `${name} is served despite a warning. ${warning.text}`,
      fix: 'Reword it, and publish it again.',
      place,
    });
  const root = resolve(workspace.path, (grants.fsBasePath ?? '.').replace(/^~(?=$|[/\\])/, homedir));
  if (grants.fileRead && holdsHomeFolder(root))
    causes.push({
      rows: ['MCP10'],
      rule: 'whole-home-folder',
      status: 'Partial',
      text: `${name} can read all of ${root}, where your keys and other private files are.`,
      fix: 'Give it the one folder that it needs.',
      place,
    });
  return causes;
}

export function holdsHomeFolder(folder: string): boolean {
  const way = relative(folder, homedir());
  return isAbsolute(folder) && !isAbsolute(way) && way.split(sep)[0] !== '..';
}

function placeOfTool(catalog: Catalog, { id, source }: RunnableTool): FixPlace | null {
  if (source !== 'local') return { screen: 'server', name: source, tool: id.slice(source.length + 1) };
  const entry = catalog.all().find((each) => each.published && localId(nameOf(each)) === id);
  return entry ? { screen: 'tool', key: entry.key } : null;
}
