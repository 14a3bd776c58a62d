import { postureOf } from '#shared/posture.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import { toolDefinitionSchema } from '#shared/tool-definition.ts';
import type { Database } from '../../storage/database.ts';
import { readRows } from '../../storage/sealed-rows.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { DRAFTING_TOOL } from './agent-drafts.ts';
import type { BuiltIn } from './built-ins.ts';
import type { CatalogEntry } from './catalog-entry.ts';
import { localId } from './local-tool.ts';
import { loadWrittenTools, type WrittenTool } from './written-tools.ts';

/** Every local tool, checked against what was accepted or pinned. Each one that differs is reported. */
export function loadEntries(database: Database, ledger: Ledger, builtIns: BuiltIn[]): CatalogEntry[] {
  const switches = readRows<{ name: string; enabled: number }>(database, 'built_in_switches');
  const chosen = new Map(switches.map(({ name, enabled }) => [name, enabled === 1]));
  const reserved = new Set(builtIns.map(({ definition }) => definition.name.toLowerCase()));
  return database.transaction(() => [
    ...builtIns.map((builtIn) => builtInEntry(builtIn, chosen.get(builtIn.definition.name), ledger)),
    ...loadWrittenTools(database).map((tool) => ({
      ...writtenEntry(tool, ledger),
      displaced: reserved.has(tool.publishedName?.toLowerCase() ?? ''),
    })),
  ])();
}

function builtInEntry(
  { definition, fingerprint, tampering }: BuiltIn,
  chosen: boolean | undefined,
  ledger: Ledger,
): CatalogEntry {
  const { name } = definition;
  const key = `built-in:${name}`;
  if (tampering === null) ledger.clearMismatch(key);
  else
    ledger.reportMismatch({
      id: key,
      tool: name,
      found: fingerprint,
      summary: `The built-in ${name} is withheld. ${tampering}.`,
    });
  return {
    key,
    builtIn: true,
    draft: definition,
    publishedName: name,
    published: tampering === null ? { definition, fingerprint } : null,
    tampering: tampering === null ? null : `${tampering}. Reinstall Gatehouse to restore it.`,
    // What a tampered tool says of its own level cannot decide whether agents had it.
    enabled:
      chosen ?? (name !== DRAFTING_TOOL && (tampering !== null || postureOf(definition).inherent === 'L0')),
    allowedSecrets: secretNamesOf(definition),
    createdAt: 0,
    updatedAt: 0,
  };
}

function writtenEntry(tool: WrittenTool, ledger: Ledger): CatalogEntry {
  const entry = { ...tool, builtIn: false, published: null, tampering: null };
  if (tool.publishedName === null) return entry;
  const id = localId(tool.publishedName);
  const accepted = ledger.accepted(id);
  if (accepted) {
    ledger.clearMismatch(id);
    return {
      ...entry,
      published: {
        fingerprint: accepted.fingerprint,
        definition: toolDefinitionSchema.parse(accepted.definition),
      },
    };
  }
  const tampering = 'The stored tool is not the one that passed: it was changed outside Gatehouse.';
  ledger.reportMismatch({
    id,
    tool: tool.publishedName,
    found: 'unsealed',
    summary: `${tool.publishedName} is withheld. ${tampering}`,
  });
  // Whoever changed it could have changed what it is allowed to read, too.
  return {
    ...entry,
    allowedSecrets: [],
    tampering: `${tampering} Read its code and grants, then publish it again.`,
  };
}
