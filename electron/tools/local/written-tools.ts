import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { BLANK_TOOL, toolDefinitionSchema, type ToolDefinition } from '#shared/tool-definition.ts';
import type { ToolVersion } from '#shared/tool-views.ts';
import type { Database } from '../../storage/database.ts';
import { deleteRow, readRows, writeRow } from '../../storage/sealed-rows.ts';
import { localFingerprint } from './local-tool.ts';

/** A tool that the user wrote or imported. What agents get is in the ledger, under `publishedName`. */
export interface WrittenTool {
  key: string;
  draft: ToolDefinition;
  publishedName: string | null;
  enabled: boolean;
  allowedSecrets: string[];
  createdAt: number;
  updatedAt: number;
}

interface ToolRow {
  key: string;
  draft: string;
  published_name: string | null;
  enabled: number;
  allowed_secrets: string;
  created_at: number;
  updated_at: number;
}

export function newWrittenTool(draft: ToolDefinition): WrittenTool {
  const now = Date.now();
  return {
    key: randomUUID(),
    draft,
    publishedName: null,
    enabled: true,
    allowedSecrets: [],
    createdAt: now,
    updatedAt: now,
  };
}

export function loadWrittenTools(database: Database): WrittenTool[] {
  return readRows<ToolRow>(database, 'tools')
    .toSorted((a, b) => a.created_at - b.created_at)
    .map((row) => ({
      key: row.key,
      draft: storedDefinition(row.draft, row.published_name ?? ''),
      publishedName: row.published_name,
      enabled: row.enabled === 1,
      allowedSecrets: z.array(z.string()).parse(JSON.parse(row.allowed_secrets)),
      createdAt: row.created_at,
      updatedAt: row.updated_at,
    }));
}

export function storeWrittenTool(database: Database, tool: WrittenTool): void {
  writeRow(database, 'tools', {
    key: tool.key,
    draft: JSON.stringify(tool.draft),
    published_name: tool.publishedName,
    enabled: Number(tool.enabled),
    allowed_secrets: JSON.stringify(tool.allowedSecrets),
    created_at: tool.createdAt,
    updated_at: tool.updatedAt,
  });
}

export function deleteWrittenTool(database: Database, key: string): void {
  deleteRow(database, 'tools', { key });
}

/** Adds to a tool's history. A draft that is already there, or a version that is the latest, is not added again. */
export function keepVersion(
  database: Database,
  key: string,
  kind: ToolVersion['kind'],
  tool: ToolDefinition,
): void {
  const definition = JSON.stringify(tool);
  const known = database
    .prepare(
      `SELECT 1 FROM tool_versions WHERE tool_key = :key AND definition = :definition AND (:kind = 'draft'
       OR id = (SELECT max(id) FROM tool_versions WHERE tool_key = :key AND kind = 'published'))`,
    )
    .get({ key, definition, kind });
  if (known !== undefined) return;
  database
    .prepare('INSERT INTO tool_versions (tool_key, kind, at, definition) VALUES (?, ?, ?, ?)')
    .run(key, kind, Date.now(), definition);
}

/** Newest first. */
export function versionsOf(database: Database, key: string): ToolVersion[] {
  return database
    .prepare<[string], Pick<ToolVersion, 'id' | 'kind' | 'at'> & { definition: string }>(
      'SELECT id, kind, at, definition FROM tool_versions WHERE tool_key = ? ORDER BY id DESC',
    )
    .all(key)
    .map(({ id, kind, at, definition: json }) => {
      const definition = storedDefinition(json, '');
      return { id, kind, at, definition, fingerprint: localFingerprint(definition) };
    });
}

/** One damaged row must not keep the host from starting, and its text is left for the author to rescue. */
function storedDefinition(json: string, name: string): ToolDefinition {
  try {
    return toolDefinitionSchema.parse(JSON.parse(json));
  } catch {
    return {
      ...BLANK_TOOL,
      name,
      description: 'The stored tool was damaged. What is left of it is in the code.',
      code: json,
    };
  }
}
