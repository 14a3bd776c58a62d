import type { Decider } from '#shared/approval-views.ts';
import { describeRisk } from '#shared/levels.ts';
import { postureOf } from '#shared/posture.ts';
import { describeFinding } from '#shared/scan/definitions/describe-findings.ts';
import { scanLocalTool, shownToModel } from '#shared/scan/definitions/scan-local-tool.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import type { ToolVersion } from '#shared/tool-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { UserError } from '../../base/user-error.ts';
import type { ToolsByName, RunnableTool } from '../../runtime/runnable-tool.ts';
import type { Database } from '../../storage/database.ts';
import type { SealedRecords } from '../../storage/sealed-records.ts';
import { writeRow } from '../../storage/sealed-rows.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { DRAFTING_TOOL, withDrafting } from './agent-drafts.ts';
import type { BuiltIn } from './built-ins.ts';
import { nameOf, withheldOf, type CatalogEntry } from './catalog-entry.ts';
import { readAuthor, writeAuthor } from './draft-authors.ts';
import { loadEntries } from './load-entries.ts';
import { localFingerprint, localId, offerLocalTool, type Runtime } from './local-tool.ts';
import {
  deleteWrittenTool,
  keepVersion,
  newWrittenTool,
  storeWrittenTool,
  versionsOf,
} from './written-tools.ts';

const MOST_DRAFTS_OF_AN_AGENT = 10;

interface CatalogParts extends Runtime {
  records: SealedRecords;
  database: Database;
  ledger: Ledger;
  audit: AuditLog;
  changes: Changes;
  builtIns: BuiltIn[];
  /** The server whose accepted tool is exposed under this name, if any. */
  serverHolding(name: string): string | undefined;
}

/** The local tools. Agents are served from memory, from what was checked at start-up or published since. */
export class Catalog {
  readonly #parts: CatalogParts;
  readonly #entries: Map<string, CatalogEntry>;
  #offer: ToolsByName | undefined;

  constructor(parts: CatalogParts) {
    this.#parts = parts;
    this.#entries = new Map(
      loadEntries(parts.database, parts.ledger, parts.builtIns).map((entry) => [
        entry.key,
        { ...entry, author: entry.publishedName === null ? readAuthor(parts.records, entry.key) : undefined },
      ]),
    );
    parts.changes.listen(['secrets'], () => this.#offerChanged());
  }

  offer(): ToolsByName {
    if (this.#offer) return this.#offer;
    const offer = new Map<string, RunnableTool>();
    // Built-ins come first, and a name is never handed out twice.
    for (const entry of this.#entries.values()) {
      if (entry.publishedName === null || offer.has(entry.publishedName)) continue;
      const { definition, fingerprint } = entry.published ?? {
        definition: { ...entry.draft, name: entry.publishedName },
        fingerprint: '',
      };
      const withheld = withheldOf(entry, this.#parts.vault);
      const tool = offerLocalTool(definition, { fingerprint, withheld, scratch: false }, this.#parts);
      offer.set(
        entry.publishedName,
        entry.builtIn && entry.publishedName === DRAFTING_TOOL
          ? withDrafting(tool, this.#parts, (draft, agent) => this.#storeAgentDraft(draft, agent))
          : tool,
      );
    }
    return (this.#offer = offer);
  }

  all(): CatalogEntry[] {
    return [...this.#entries.values()].toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)));
  }

  get(key: string): CatalogEntry {
    const entry = this.#entries.get(key);
    if (!entry) throw new UserError('That tool no longer exists.');
    return entry;
  }

  /** In any letter case, since clients and people mix names up that differ in no more. A published tool comes before a draft. */
  find(name: string): CatalogEntry | undefined {
    const named = [...this.#entries.values()].filter(
      (entry) => nameOf(entry).toLowerCase() === name.toLowerCase(),
    );
    return named.find((entry) => entry.publishedName !== null) ?? named[0];
  }

  /** Why the tool with this key (null for a new one) cannot be published under the name, if it cannot. */
  nameConflict(name: string, key: string | null): string | undefined {
    const server = this.#parts.serverHolding(name);
    if (server !== undefined) return `${name} is a tool of the server ${server}; pick another name`;
    const holder = this.find(name);
    if (!holder || holder.key === key || holder.publishedName === null) return undefined;
    return `${holder.publishedName} is ${holder.builtIn ? 'a built-in tool' : 'already published'}; pick another name`;
  }

  history(key: string): ToolVersion[] {
    return versionsOf(this.#parts.database, key);
  }

  /** A copy of an agent's draft needs the same review, and that agent cannot replace it. */
  create(draft: ToolDefinition, copyOf?: string): CatalogEntry {
    const original = copyOf === undefined ? undefined : this.get(copyOf);
    const author = original?.author && { ...original.author, isTakenOver: true };
    return this.#storeDraft({
      ...newWrittenTool(draft),
      builtIn: false,
      published: null,
      tampering: null,
      author,
    });
  }

  saveDraft(key: string, draft: ToolDefinition): CatalogEntry {
    const entry = this.#written(key);
    const author = entry.author && { ...entry.author, isTakenOver: true };
    return this.#storeDraft({ ...entry, draft, author, updatedAt: Date.now() });
  }

  /** For code that the author did not just type: the old draft goes to the history, and secrets are asked for anew. */
  replaceDraft(key: string, draft: ToolDefinition): CatalogEntry {
    const entry = this.#written(key);
    keepVersion(this.#parts.database, key, 'draft', entry.draft);
    // The agent's code stays in the history, and so does the need to review it.
    const author = entry.author && { ...entry.author, isTakenOver: true };
    return this.#storeDraft({ ...entry, draft, author, allowedSecrets: [], updatedAt: Date.now() });
  }

  allowSecrets(key: string, names: string[], by: Decider): void {
    const entry = this.#written(key);
    const allowedSecrets = [...new Set([...entry.allowedSecrets, ...names])];
    if (allowedSecrets.length === entry.allowedSecrets.length) return;
    const tool = nameOf(entry);
    const summary = `Allowed ${tool} to read ${names.join(', ')}`;
    const change = { before: entry.allowedSecrets, after: allowedSecrets };
    this.#parts.audit.changePolicy({ action: 'tool.allow-secrets', summary, tool, by, ...change }, () => {
      this.#storeDraft({ ...entry, allowedSecrets });
    });
  }

  /** Only for a definition that has just passed its Local Pass. */
  publish(key: string, definition: ToolDefinition, by: Decider): void {
    const { database, ledger, audit } = this.#parts;
    const before = this.#written(key);
    const { name } = definition;
    const conflict = this.nameConflict(name, key);
    if (conflict !== undefined) throw new UserError(`name: ${conflict}`);
    const block = scanLocalTool(definition).find(({ verdict }) => verdict === 'block');
    if (block)
      throw new UserError(
        `Its text cannot be shown to a model. ${describeFinding(block, shownToModel(definition))}`,
      );
    const published = { definition, fingerprint: localFingerprint(definition) };
    const entry = {
      ...before,
      publishedName: name,
      published,
      tampering: null,
      displaced: false,
      author: undefined,
      updatedAt: Date.now(),
    };
    const summary = `Published ${name} (${describeRisk(postureOf(definition))})`;
    audit.changePolicy(
      { action: 'tool.publish', summary, tool: name, by, before: policyOf(before), after: policyOf(entry) },
      () => {
        if (before.publishedName !== null) ledger.forget(localId(before.publishedName));
        ledger.accept(localId(name), published);
        keepVersion(database, key, 'published', definition);
        writeAuthor(this.#parts.records, key, undefined);
        storeWrittenTool(database, entry);
      },
    );
    this.#entries.set(key, entry);
    this.#offerChanged();
  }

  setEnabled(key: string, enabled: boolean, by: Decider): void {
    const { database, audit } = this.#parts;
    const entry = { ...this.get(key), enabled };
    const tool = nameOf(entry);
    const action = enabled ? 'tool.enable' : 'tool.disable';
    const summary = `Switched ${tool} ${enabled ? 'on' : 'off'}`;
    const change = { before: { enabled: this.get(key).enabled }, after: { enabled } };
    audit.changePolicy({ action, summary, tool, by, ...change }, () => {
      if (entry.builtIn) writeRow(database, 'built_in_switches', { name: tool, enabled: Number(enabled) });
      else storeWrittenTool(database, entry);
    });
    this.#entries.set(key, entry);
    this.#offerChanged();
  }

  remove(key: string, by: Decider): void {
    const { database, ledger, audit } = this.#parts;
    const entry = this.#written(key);
    const tool = nameOf(entry);
    const summary = `Removed ${tool === '' ? 'an unnamed draft' : tool}`;
    audit.changePolicy(
      { action: 'tool.remove', summary, tool, by, before: policyOf(entry), after: null },
      () => {
        if (entry.publishedName !== null) ledger.forget(localId(entry.publishedName));
        deleteWrittenTool(database, key);
        writeAuthor(this.#parts.records, key, undefined);
      },
    );
    this.#entries.delete(key);
    this.#offerChanged();
  }

  #written(key: string): CatalogEntry {
    const entry = this.get(key);
    if (entry.builtIn)
      throw new UserError(
        `${nameOf(entry)} is built in. It can be disabled or copied, but not changed or removed.`,
      );
    return entry;
  }

  /** It replaces only a draft that is still this agent's own, and adds nothing to the history. */
  #storeAgentDraft(draft: ToolDefinition, { id, name }: { id: string; name: string }): void {
    const own = this.all().filter(({ author }) => author?.id === id && !author.isTakenOver);
    const existing = this.find(draft.name);
    if ((existing && !own.includes(existing)) || this.nameConflict(draft.name, null) !== undefined)
      throw new UserError(`name: ${draft.name} is taken, or a person has edited it; pick another name.`);
    if (!existing && own.length >= MOST_DRAFTS_OF_AN_AGENT)
      throw new UserError(
        `You have ${own.length} drafts already. A person must first publish or remove one.`,
      );
    this.#storeDraft({
      ...(existing ?? { ...newWrittenTool(draft), builtIn: false, published: null, tampering: null }),
      draft,
      author: { id, name, isTakenOver: false },
      allowedSecrets: [],
      updatedAt: Date.now(),
    });
  }

  #storeDraft(entry: CatalogEntry): CatalogEntry {
    const { database, records } = this.#parts;
    database.transaction(() => {
      storeWrittenTool(database, entry);
      if (entry.author) writeAuthor(records, entry.key, entry.author);
    })();
    this.#entries.set(entry.key, entry);
    this.#parts.changes.announce('tools');
    return entry;
  }

  #offerChanged(): void {
    this.#offer = undefined;
    this.#parts.changes.announce('tools');
  }
}

function policyOf({ published }: CatalogEntry) {
  if (!published) return null;
  const { inherent, approval } = postureOf(published.definition);
  return { fingerprint: published.fingerprint, inherent, approval, grants: published.definition.grants };
}
