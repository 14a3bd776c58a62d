import { isDeepStrictEqual } from 'node:util';
import { postureOf } from '#shared/posture.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import type { ToolDetail, ToolState, ToolSummary } from '#shared/tool-views.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { hasOsSandbox } from '../../runtime/sandbox/availability.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import type { DraftAuthor } from './draft-authors.ts';
import { localId, missingSecretsOf } from './local-tool.ts';
import type { WrittenTool } from './written-tools.ts';

/** A local tool, written or built in, with what the ledger or the integrity check made of it. */
export interface CatalogEntry extends WrittenTool {
  builtIn: boolean;
  published: { definition: ToolDefinition; fingerprint: string } | null;
  /** Set, with `published` null, when the stored tool is not the one that was accepted. */
  tampering: string | null;
  /** It was published under a name that a later version of Gatehouse gave to a built-in. */
  displaced?: boolean;
  author?: DraftAuthor | undefined;
}

/** The name that agents know, which a draft may be about to change. */
export function nameOf(entry: CatalogEntry): string {
  return entry.publishedName ?? entry.draft.name;
}

export function withheldOf(entry: CatalogEntry, vault: Vault): RunnableTool['withheld'] {
  if (entry.tampering !== null) return { reason: entry.tampering, changed: entry.enabled };
  if (!entry.published) return { reason: 'It is a draft. Test and publish it.', changed: false };
  if (entry.displaced === true)
    return { reason: 'A built-in tool has its name now. Publish it under another.', changed: false };
  if (!entry.enabled) return { reason: 'It is disabled.', changed: false };
  const missing = missingSecretsOf(entry.published.definition, vault);
  return missing === undefined ? null : { reason: missing, changed: false };
}

export function summaryOf(entry: CatalogEntry, vault: Vault): ToolSummary {
  const { key, draft, published, builtIn, enabled, updatedAt } = entry;
  const shown = published?.definition ?? draft;
  return {
    key,
    id: localId(nameOf(entry)),
    name: nameOf(entry),
    description: shown.description,
    category: shown.category,
    tags: shown.tags,
    builtIn,
    ...(entry.author && { draftedBy: entry.author.name }),
    state: stateOf(entry),
    enabled,
    edited: !isDeepStrictEqual(draft, shown),
    withheld: withheldOf(entry, vault)?.reason ?? null,
    fingerprint: published?.fingerprint ?? null,
    updatedAt,
    ...postureOf(shown, hasOsSandbox),
  };
}

export function detailOf(entry: CatalogEntry, vault: Vault): ToolDetail {
  const { draft, published, allowedSecrets } = entry;
  return { ...summaryOf(entry, vault), draft, published: published?.definition ?? null, allowedSecrets };
}

function stateOf({ tampering, published }: CatalogEntry): ToolState {
  if (tampering !== null) return 'REVOKED_TAMPERED';
  return published ? 'ACTIVE' : 'DRAFT';
}
