import { postureOf, type Posture } from '../posture.ts';
import type { ToolDefinition } from '../tool-definition.ts';
import type { SecretView } from '../tool-views.ts';
import type { ImportOptions, Operation } from './operation.ts';
import { writeModule, type ImportedTool } from './write-module.ts';

interface Host {
  secrets: SecretView[];
  read(source: ImportedTool['source']): Promise<ToolDefinition>;
  /** Returns the draft's key or the file's path. */
  save(tool: ToolDefinition): Promise<string>;
  setSecret(secret: { name: string; value: string }): Promise<unknown>;
}

export interface ImportResult {
  imported: (Pick<Posture, 'inherent' | 'effective' | 'effect'> & {
    id: string;
    name: string;
    host: string;
    savedAs: string;
  })[];
  skipped: { id: string; reason: string }[];
  storedSecrets: string[];
  missingSecrets: string[];
}

/** Saves each operation as a tool. One that fails does not stop the others. */
export async function importOperations(
  operations: Operation[],
  options: ImportOptions,
  host: Host,
): Promise<ImportResult> {
  const result: ImportResult = { imported: [], skipped: [], storedSecrets: [], missingSecrets: [] };
  const taken = host.secrets.map(({ name }) => name);
  const known = new Set(host.secrets.filter(({ source }) => source !== null).map(({ name }) => name));
  for (const operation of operations) {
    const { id, name } = operation;
    try {
      const { source, keys } = writeModule(operation, options, taken);
      const tool = await host.read(source);
      const savedAs = await host.save(tool);
      const { inherent, effective, effect } = postureOf(tool);
      result.imported.push({
        id,
        name,
        inherent,
        effective,
        effect,
        host: tool.grants.hostsAllow.join(),
        savedAs,
      });
      for (const { secret, value } of keys) {
        if (value !== undefined) {
          await host.setSecret({ name: secret, value });
          result.storedSecrets.push(secret);
        } else if (!known.has(secret)) result.missingSecrets.push(secret);
        known.add(secret);
      }
    } catch (error) {
      result.skipped.push({ id, reason: error instanceof Error ? error.message : String(error) });
    }
  }
  return result;
}
